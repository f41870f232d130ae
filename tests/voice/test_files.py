"""Waveforms and masks from other tools."""

import numpy as np
import pytest
from PIL import Image

from rima import open_video, simulate_larynx
from rima.voice.area_table import read_area
from rima.voice.mask_files import read_masks


def table(tmp_path, text, encoding="utf-8", column=None):
    path = tmp_path / "area.csv"
    path.write_bytes(text.encode(encoding))
    return read_area(path, column)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "frame,time_s,area_px,status\n0,0,0,closed\n1,,1234.5,open\n2,,,not_found\n3,,7,open\n",
        "Case 12;;\r\nRate;4000;\r\n\r\nFRAME;Area (px²);\r\n0;0;\r\n1;1.234,5;\r\n;;\r\n3;7;\r\n",
        'sep=,\n"Frame","Glottal Area"\n0,0\n1,"1,234.5"\n2,#N/A\n3,7\n\n',
        "t\tleft\tGAW\ns\tpx\tpx\n0\t0\t0\n0,001\t1\t1 234,5\n0,002\t1\t\n0,003\t2\t7\n",
        "Fläche\r0\r1234,5\rNaN\r7\r",
        "# made by a script\n0.0e+00\n1.2345e+03\nnan\n7.0e+00\n",
        "0,0\n1,1234.5\n3,7\n",
        'area\n0\n1234.5\n""\n7\n',
        ",0\n0,0\n1,1234.5\n3,7\n",
        "frame area\n0 0\n1 1234.5\n2 nan\n3 7\n",
        "Time (s)  Area (px)\n0.000  0 \n0.001  1234.5 \n0.002  NaN \n0.003  7 \n",
        "# frame area\n0.0e+00 0.0e+00\n1.0e+00 1.2345e+03\n3.0e+00 7.0e+00\n",
        "area\nsquare pixels\n0\n1 234.5\n#DIV/0!\n7\n",
        "frame,area\n-,-\n0,0 px\n1,1234.5 px\n3,7 px\n",
        "Area over time,\nBild,Fläche\n0,0\n1,1234.5\n3,7\n",
        " ,Area,%Area\n1,0,0\n2,1234.5,9\n4,7,1\n",
        ",signal\n0,0\n\n1,1234.5\n\n2,\n\n3,7\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text, encoding):
    np.testing.assert_array_equal(table(tmp_path, text, encoding).area, [0, 1234.5, np.nan, 7])


@pytest.mark.parametrize(
    ("name", "cell", "fps"),
    [
        ("time_s", lambda frame: frame / 4000, 4000),
        ("Time (s)", lambda frame: f"{frame / 4000:.4f}", 4000),
        ("Time (s)", lambda frame: f"{frame / 4000:.3f}", 4000),
        ("Time (s)", lambda frame: f"{frame / 8000:.4f}", 8000),
        ("Time [ms]", lambda frame: frame / 3, 3000),
        ("time", lambda frame: f"{frame / 4} ms", 4000),
        ("time", lambda frame: f"{frame / 4000}s", 4000),
        ("time", lambda frame: frame / 25, None),
    ],
)
def test_the_rate_comes_from_the_times_but_not_from_playback(tmp_path, name, cell, fps):
    rows = "".join(f"{cell(frame)},{frame % 7}\n" for frame in range(900))
    read = table(tmp_path, f"{name},area\n{rows}")
    assert read.fps == (fps and pytest.approx(fps, rel=1e-4))
    assert len(read.area) == 900


def test_a_row_that_was_left_out_is_a_frame_not_found(tmp_path):
    rows = "".join(f"{frame / 1000},5\n" for frame in range(200) if frame != 77)
    read = table(tmp_path, f"time,area\n{rows}")
    assert (read.fps, np.flatnonzero(np.isnan(read.area)).tolist()) == (1000, [77])


def test_a_space_parts_thousands_unless_the_rows_are_counted_before_it(tmp_path):
    assert table(tmp_path, "1 200\n1 350\n2 100\n").area.tolist() == [1200, 1350, 2100]
    assert table(tmp_path, "1 200\n2 350\n3 100\n").area.tolist() == [200, 350, 100]


def test_a_table_in_which_nothing_was_found(tmp_path):
    assert np.isnan(table(tmp_path, "frame,area\n0,\n1,\n").area).tolist() == [True, True]


def test_a_named_column_and_a_late_first_frame(tmp_path):
    text = "frame,a,b\n500,3,2\n501,1,4\n"
    for column in ("B", "3"):
        read = table(tmp_path, text, column=column)
        assert (read.area.tolist(), read.first_frame) == ([2, 4], 500)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("just words\n", "no numbers"),
        ("a,b\n3,2\n1,1\n", "--column"),
        ("frame,area\n0,1\n1,lots\n", "line 3: 'lots'"),
        ("frame,area\n0,1\n1,2\nTotal,3\n", "line 4: 'Total'"),
        ("frame,area\n0,1\n0,2\n", "line 3: frame numbers must rise"),
        ("frame,area\n0,1\n1,1\n2,1\n999999999999,2\n", "lie over"),
        ("frame,area\n0,1,5\n1,2,5\n", "line 2 has more cells"),
        ("frame;area\n0;812\n1;1.234\n", "line 3: '1.234' could be"),
        ("area\n1\n2\n\n3\n", "line 5: is the empty row"),
        ("area\n-\n1\n2\n", "line 2: is '-' a unit or a frame"),
        ("-\n1\n2\n", "line 1: is '-' a unit or a frame"),
        (",area\n,1\n,3\nMean,2\n", "line 4: 'Mean' is no frame"),
        ("time,area\n999 ms,1\n1 s,2\n", "column 1 mixes units"),
        ("frame,area\n0,1\n1,12 5\n", "line 3: '12 5' is not a number"),
        ("frame glottal area\n0 1\n1 5\n", "header does not fit"),
        ("area\ninf\n1\n", "line 2: the area is infinite"),
        ("area\n1\n1e999\n", "line 3: the area is infinite"),
        ("PK\3\4\24\0\0\0", "save the table as CSV"),
    ],
)
def test_a_doubtful_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(ValueError, match=f"area.csv: .*{cause}"):
        table(tmp_path, text)


@pytest.fixture(scope="module")
def made():
    return simulate_larynx(40, (64, 48), length=0.8)


def as_video(tmp_path, frames):
    np.save(tmp_path / "masks.npy", frames)
    return open_video(tmp_path / "masks.npy")


@pytest.mark.parametrize("level", [True, np.uint8(1), np.uint8(255), np.uint16(4095), 1.0])
def test_masks_of_any_level(tmp_path, made, level):
    read = read_masks(as_video(tmp_path, made.masks * level))
    assert np.array_equal(read.masks, made.masks)


def test_ripples_in_a_long_closed_start_are_not_taken_for_masks(tmp_path, made):
    masks = np.concatenate([np.zeros((1500, 64, 48), bool), made.masks])
    ripples = np.random.default_rng(0).integers(0, 6, masks.shape, np.uint8)
    assert np.array_equal(
        read_masks(as_video(tmp_path, masks * np.uint8(245) + ripples)).masks, masks
    )


def test_what_is_no_mask_is_refused(tmp_path, made):
    labels = made.masks * np.where(np.arange(48) < 24, 1, 2).astype(np.uint8)
    for frames, cause in (made.video, "grey"), (~made.masks, "bright"), (labels, "labels"):
        with pytest.raises(ValueError, match=cause):
            read_masks(as_video(tmp_path, frames))


def test_a_folder_that_skips_frames_is_refused(tmp_path, made):
    for frame in np.flatnonzero(made.area):
        Image.fromarray(made.masks[frame]).save(tmp_path / f"{frame}.png")
    with pytest.raises(ValueError, match="frames may be missing"):
        read_masks(open_video(tmp_path))
