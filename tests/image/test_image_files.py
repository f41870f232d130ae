import csv
import json
import math
import struct

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from rima import compress_image, read_image, segment_image
from rima.cli import main

TRUTH = np.repeat([[0, 1, 2]], 20, axis=1).repeat(40, axis=0)
GREY = np.random.default_rng(0).normal(40 + 80 * TRUTH, 4).astype(np.uint8)
COLOUR = np.dstack([GREY, GREY[::-1], 255 - GREY])


def run(*arguments):
    with pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return ending.value.code


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(
    ("name", "options"),
    [("a.png", {}), ("a.jpg", {}), ("a.tif", {}), ("a.tif", {"compression": "tiff_lzw"})],
)
def test_pictures_are_turned_as_exif_says(tmp_path, orientation, name, options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(COLOUR).save(tmp_path / name, exif=exif, **options)
    with Image.open(tmp_path / name) as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture))
    assert expected.shape[:2] == ((60, 40) if orientation > 4 else (40, 60))
    np.testing.assert_array_equal(read_image(tmp_path / name), expected)


@pytest.mark.parametrize(
    ("mode", "name"),
    [
        ("L", "a.BMP"),
        ("LA", "a.png"),
        ("RGBA", "a.png"),
        ("RGBA", "a.tif"),
        ("LA", "a.tif"),
        ("CMYK", "a.tif"),
        ("L", "a.pgm"),
    ],
)
def test_every_mode_gives_the_same_labels(tmp_path, mode, name):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name)
    np.testing.assert_array_equal(segment_image(tmp_path / name).labels, TRUTH)


@pytest.mark.parametrize("name", ["a.png", "a.gif", "a.tif"])
def test_a_palette_is_looked_up(tmp_path, name):
    picture = Image.fromarray(TRUTH.astype(np.uint8))
    picture.putpalette([200] * 3 + [100] * 3 + [0] * 3)
    picture.save(tmp_path / name)
    np.testing.assert_array_equal(segment_image(tmp_path / name).labels, 2 - TRUTH)
    with pytest.raises(TypeError, match="palette"):
        segment_image(picture)


def test_depth_is_kept(tmp_path):
    deep, floats = COLOUR.astype(np.uint16) + 1000, GREY.astype(np.float32) / 7 - 3
    cv2.imwrite(tmp_path / "colour.png", deep[..., ::-1])
    cv2.imwrite(tmp_path / "grey.png", deep[..., 0])
    tifffile.imwrite(tmp_path / "colour.tif", deep, byteorder=">")
    tifffile.imwrite(tmp_path / "floats.tif", floats)
    np.save(tmp_path / "floats.npy", floats)
    for path in tmp_path.iterdir():
        expected = {"colour": deep, "grey": deep[..., 0], "floats": floats}[path.stem]
        np.testing.assert_array_equal(read_image(path), expected)
        np.testing.assert_array_equal(segment_image(path).labels, segment_image(expected).labels)


@pytest.mark.parametrize("planarconfig", [None, "separate"])
def test_bands_are_read_only_as_channels(tmp_path, planarconfig):
    path = tmp_path / "bands.tif"
    tifffile.imwrite(
        path, np.stack([GREY] * 3), photometric="minisblack", planarconfig=planarconfig
    )
    with pytest.raises(ValueError, match="channel_axis"):
        segment_image(path)
    result = segment_image(path, channel_axis=-1)
    assert len(result.channels) == 3
    np.testing.assert_array_equal(result.labels, TRUTH)


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".tif", ".bmp"])
@pytest.mark.parametrize("kept", [0, 0.01, 0.6])
def test_a_cut_off_file_is_refused_by_name(tmp_path, suffix, kept):
    path = tmp_path / f"broken{suffix}"
    Image.fromarray(COLOUR).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="broken"):
        segment_image(path)


@pytest.mark.parametrize(("classes", "bits"), [(1, 1), (2, 1), (3, 2), (4, 2), (5, 4), (17, 8)])
def test_compression_reports_what_it_wrote(tmp_path, classes, bits):
    path = tmp_path / "small.png"
    report = compress_image(GREY, path, segment_image(GREY, "otsu", classes))
    assert report.bits == path.read_bytes()[24] == bits
    assert (report.bit_ratio, report.ratio) == (8 / bits, GREY.size / path.stat().st_size)
    restored = read_image(path)[..., 0]
    assert len(np.unique(restored)) == classes
    assert report.psnr_db == pytest.approx(cv2.PSNR(GREY, restored))


def test_compression_keeps_colours_and_spares_its_source(tmp_path):
    image = np.array([[255, 0, 0], [0, 130, 0], [9, 9, 200]], np.uint8)[TRUTH]
    report = compress_image(image, tmp_path / "a.png", channel_axis=-1)
    assert (report.bit_ratio, report.psnr_db) == (12, math.inf)
    np.testing.assert_array_equal(read_image(tmp_path / "a.png"), image)
    with pytest.raises(ValueError, match="is the source"):
        compress_image(tmp_path / "a.png", tmp_path / "a.png")


def test_the_command_writes_labels_thresholds_and_a_figure(tmp_path, capsys):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    assert (
        run(
            "image", tmp_path / "a.png", "-o", tmp_path / "out", "--method", "mixture", "--compress"
        )
        == 0
    )
    folder, expected = tmp_path / "out" / "a", segment_image(GREY, "mixture")
    np.testing.assert_array_equal(read_image(folder / "labels.png"), expected.labels)
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["thresholds"] == expected.thresholds.tolist()
    assert summary["compression"]["file_bytes"] == (folder / "compressed.png").stat().st_size
    assert read_image(folder / "figure.png").shape == (400, 1300, 3)
    assert f"{expected.classes} classes" in capsys.readouterr().out


def test_the_command_goes_on_past_a_bad_file_and_keeps_namesakes_apart(tmp_path, capsys):
    Image.fromarray(GREY).save(tmp_path / "a.png")
    Image.fromarray(COLOUR).save(tmp_path / "a.tif")
    (tmp_path / "b.png").write_text("not a picture")
    options = ["--classes", 2, "--channels", "--no-figure", "--threads", 1]
    assert run("image", tmp_path, "-o", tmp_path / "out", *options) == 1
    rows = list(csv.DictReader((tmp_path / "out" / "images.csv").read_text().splitlines()))
    assert [(row["folder"], row["status"]) for row in rows] == [
        ("a", "ok"),
        ("a-2", "ok"),
        ("", "failed"),
    ]
    assert rows[1]["thresholds"].count("|") == 2
    assert "b.png" in capsys.readouterr().err


@pytest.mark.parametrize("bands", [False, True])
@pytest.mark.parametrize("fault", ["loop", "cut"])
def test_a_broken_chain_of_pages_is_refused(tmp_path, fault, bands):
    path = tmp_path / "a.tif"
    with tifffile.TiffWriter(path, byteorder="<") as writer:
        for page in range(3):
            writer.write(GREY, metadata=None, subfiletype=int(page > 0))
    np.testing.assert_array_equal(read_image(path, bands=bands), GREY)
    with tifffile.TiffFile(path) as tiff:
        second, last = tiff.pages[1].offset, tiff.pages[2]
        pointer = last.offset + 2 + 12 * len(last.tags)
    damaged = bytearray(path.read_bytes())
    struct.pack_into("<I", damaged, pointer, second if fault == "loop" else 2**30)
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match="cut off or damaged"):
        read_image(path, bands=bands)


def test_a_tiff_without_pixels_is_refused_by_name(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", GREY, metadata=None)
    with tifffile.TiffFile(tmp_path / "a.tif", mode="r+b") as tiff:
        tiff.pages.first.tags["ImageWidth"].overwrite(0)
    with pytest.raises(ValueError, match=r"a\.tif"):
        segment_image(tmp_path / "a.tif")


def test_a_picture_may_be_wider_than_a_frame(tmp_path):
    wide = np.tile(GREY[:3], 150)
    tifffile.imwrite(tmp_path / "a.tif", wide)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif"), wide)
