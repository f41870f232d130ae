"""Check an install that has NumPy and nothing else. An argument names the SIMD level to expect."""

import contextlib
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import rima
import rima.cli
from rima._core import simd


def arrays_give_the_references_answers(video):
    for method in ("adaptive", "planar", "rayleigh"):
        found = rima.segment_glottis(video, method=method)
        differing = (
            np.asarray(found.masks) != rima.reference.segment_glottis(video, method=method).masks
        )
        # The default method works in floats, so a pixel on its threshold can go either way.
        assert differing.sum(axis=(1, 2)).max() <= (8 if method == "adaptive" else 0)
        assert found.area.sum() > 0
    picture = video[5]
    assert_array_equal(
        rima.segment_image(picture).labels, rima.reference.segment_image(picture).labels
    )
    for kernel, arguments in {
        "temporal_tv": [video],
        "median_filter": [picture, 9],
        "threshold_multiotsu": [picture, 3],
    }.items():
        found, expected = (getattr(m, kernel)(*arguments) for m in (rima.kernels, rima.reference))
        assert_array_equal(found, expected)
    assert_array_equal(rima.kernels.label(picture > 99)[0], rima.reference.label(picture > 99)[0])


def a_stream_is_measured_and_saved(video, folder):
    rima.GlottisStream(video.shape[1:], 4000, warmup=60).push(video).save(folder / "result.npz")
    result = rima.load_segmentation(folder / "result.npz")
    assert abs(rima.measure_waveform(result.area, result.fps).f0_hz - 250) < 2
    assert len(rima.measure_vibration(result).left_area) == len(video)
    np.save(folder / "video.npy", video)
    assert len(rima.segment_glottis(folder / "video.npy")) == len(video)


def the_rest_names_what_to_install(folder):
    starts = {"av": b"\x1aE\xdf\xa3", "tifffile": b"II*\0", "pillow": b"\x89PNG\r\n\x1a\n"}
    for package, name, read in [
        ("av", "a.mkv", rima.segment_glottis),
        ("tifffile", "a.tif", rima.segment_glottis),
        ("pillow", "a.png", rima.segment_image),
    ]:
        (folder / name).write_bytes(starts[package] + bytes(200))
        with np.testing.assert_raises_regex(ModuleNotFoundError, f"pip install {package}"):
            read(folder / name)
    with contextlib.redirect_stderr(io.StringIO()) as message, contextlib.suppress(SystemExit):
        rima.cli.main(["demo"])
    assert "pip install typer" in message.getvalue()


if __name__ == "__main__":
    assert sys.argv[1:] in ([], [simd.current()]), simd.current()
    video = rima.simulate_larynx(120, (75, 70), f0_hz=250, length=0.6).video
    arrays_give_the_references_answers(video)
    with tempfile.TemporaryDirectory() as folder:
        a_stream_is_measured_and_saved(video, Path(folder))
        the_rest_names_what_to_install(Path(folder))
    print(f"rima works beside NumPy {np.__version__} alone, with {simd.current()}")
