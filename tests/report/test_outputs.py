import csv
import json
import tracemalloc

import av
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

import rima
from rima import report
from rima.io.tables import plain
from rima.report.excerpt import Excerpt
from rima.report.outputs import MeasureOptions, write_measures
from rima.report.summary import terminal_lines

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def made():
    return rima.simulate_larynx(300, (81, 65), length=0.8, tilt_deg=10, amplitude_asymmetry=0.4)


@pytest.fixture(scope="module")
def vibration(made):
    return rima.measure_vibration(made.masks, made.fps)


def yellow(picture):
    red, green, blue = np.moveaxis(np.asarray(picture, int), -1, 0)
    return (np.minimum(red, green) > blue + 60) & (abs(red - green) < 30)


def test_the_tables_agree(tmp_path, made):
    segmentation = rima.Segmentation.from_masks(made.masks, made.fps)
    sections, row = write_measures(tmp_path, segmentation, None, MeasureOptions(report=False), "a")
    assert [path.name for path in tmp_path.iterdir()] == ["cycles.csv"]
    cycles = list(csv.DictReader((tmp_path / "cycles.csv").read_text().splitlines()))
    pitch = json.loads(json.dumps(plain(sections), allow_nan=False))["measures"]["f0_hz"]
    assert (pitch["unit"], pitch["cycles"], pitch["mean"]) == ("Hz", len(cycles), row["f0_hz"])
    assert [float(cycle["f0_hz"]) for cycle in cycles] == pytest.approx([190] * len(cycles), 0.01)
    assert cycles[0]["jitter_percent"] == ""
    assert "left fold is towards the picture's right" in row["orientation"]
    assert "190.0 Hz" in terminal_lines(row)[1]


@pytest.mark.parametrize("case", ["one frame", "shut", "not found", "no rate", "area", "flat area"])
def test_every_kind_of_result_gets_its_files(tmp_path, made, case):
    masks = made.masks[:1] if case == "one frame" else made.masks & (case in ("no rate", "area"))
    source = rima.Segmentation.from_masks(masks, None if case == "no rate" else made.fps)
    source.method = "adaptive"
    if case == "not found":
        source.area[:] = np.nan
    if "area" in case:
        source = rima.measure_waveform(source)
    _, row = write_measures(tmp_path, source, made.video, MeasureOptions(), "a")
    assert {path.suffix for path in tmp_path.iterdir()} == {".csv", ".html", ".png"}
    reason = row["not_measured"].split(" | ")[0].partition(": ")[2].partition(":")[0]
    assert reason in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "nan" not in " ".join(terminal_lines(row)).split()


def test_the_picture_has_outlines(tmp_path, made, vibration):
    report.write_waveform_picture(tmp_path / "a.png", vibration, made.video)
    with Image.open(tmp_path / "a.png") as picture:
        assert yellow(picture)[-230:].sum() > 300


def test_the_overlay_outlines_every_frame(tmp_path, made):
    segmentation = rima.Segmentation.from_masks(made.masks[5:45])
    segmentation.first_frame = 5
    report.write_overlay(tmp_path / "a.mp4", segmentation, made.video)
    with av.open(tmp_path / "a.mp4") as video:
        marks = [yellow(frame.to_ndarray(format="rgb24")).sum() for frame in video.decode(video=0)]
    assert (np.array(marks) > 0).tolist() == (segmentation.area > 0).tolist()


def test_a_report_on_noise_stays_small(tmp_path):
    rng = np.random.default_rng(0)
    video = rng.integers(0, 2, (90, 224, 224), np.uint8) * 255
    masks = rima.Masks.from_dense(rng.random(video.shape) < 0.3)
    segmentation = rima.Segmentation.from_masks(masks, 4000)
    segmentation.method = "adaptive"
    report.write_report(tmp_path / "noise.html", rima.measure_vibration(segmentation), video)
    assert (tmp_path / "noise.html").stat().st_size < 5e6


def test_a_long_recordings_report_is_small_and_needs_little_memory(tmp_path):
    area = np.sin(np.arange(100_000) / 5) ** 2
    area[np.random.default_rng(0).random(len(area)) < 0.1] = np.nan
    wave = rima.measure_waveform(area, 4000)
    tracemalloc.start()
    report.write_report(tmp_path / "long.html", wave)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (tmp_path / "long.html").stat().st_size < 2e5
    assert peak < 2e7


def test_plots_draw_on_the_axis_given(made, vibration):
    figure, stretch = Figure(), (100, 200)
    axes = figure.subplots(5)
    drawn = [
        report.plot_waveform(vibration, axes[0], stretch=stretch),
        report.plot_pvg(vibration, axes[1], stretch=stretch),
        report.plot_gvg(vibration, axes[2], stretch=stretch),
        report.plot_kymogram(vibration.kymogram(made.video), axes[3]),
        report.plot_outline(vibration, made.video, 7, axes[4]),
    ]
    figure.draw_without_rendering()
    assert drawn == list(axes)
    assert np.array_equal(axes[0].lines[0].get_ydata(), made.area[100:200])
    assert np.array_equal(axes[1].images[0].get_array(), vibration.pvg[100:200].T)
    assert np.array_equal(axes[2].images[0].get_array(), vibration.gvg[100:200].T)
    assert axes[3].get_xlim()[1] == pytest.approx(299.5 / made.fps)
    assert np.array_equal(axes[4].images[0].get_array(), made.video[7])


def test_frames_not_found_do_not_crowd_out_doubtful_outlines():
    made = rima.simulate_larynx(400, (64, 64))
    segmentation = rima.Segmentation.from_masks(made.masks, made.fps)
    segmentation.method = "adaptive"
    segmentation.area[:200], segmentation.confidence[:200] = np.nan, 0
    segmentation.confidence[333] = 0.3
    stills = Excerpt(rima.measure_vibration(segmentation), made.video).doubtful()
    assert [still.frame < 200 for still in stills] == [True] * 2 + [False] * 4
    assert stills[2].frame == 333
