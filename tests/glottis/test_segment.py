"""The driver: blocks, threads, kinds of input, and errors. Each method has its own tests."""

import multiprocessing
import os
import signal
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import rima
from agreement import checked_against_reference
from rima._layout import readable_frames
from rima.glottis.methods import SETTINGS
from strategies import layouts

methods = pytest.mark.parametrize("method", SETTINGS)


@pytest.fixture(scope="module")
def video():
    return rima.simulate_larynx(1250, (56, 48), length=0.6, drift_px=4, fading=0.3).video


def assert_same(found, expected):
    assert np.nansum(expected.area) > 0
    assert_array_equal(found.area, expected.area)
    assert_array_equal(found.confidence, expected.confidence)
    assert_array_equal(found.masks.runs, expected.masks.runs)
    assert_array_equal(found.masks.offsets, expected.masks.offsets)


@methods
@pytest.mark.parametrize("length", [2, 301, 399, 400])
def test_blocks_are_the_references(video, method, length):
    checked_against_reference(video[:length], method=method)


@methods
def test_any_number_of_threads_gives_the_same(video, method):
    expected = rima.segment_glottis(video, method=method, threads=1)
    for threads in (2, 3, 10**6):
        assert_same(rima.segment_glottis(video, method=method, threads=threads), expected)


@methods
@pytest.mark.parametrize("frames", [None, slice(7, 930), slice(-650, None), slice(1200, 9999)])
def test_a_file_gives_what_its_array_does(video, tmp_path, method, frames):
    np.save(tmp_path / "video.npy", video)
    expected = rima.segment_glottis(video[frames or slice(None)], method=method)
    mapped = np.load(tmp_path / "video.npy", mmap_mode="r")
    for source in (video, mapped, tmp_path / "video.npy", rima.open_video(tmp_path / "video.npy")):
        found = rima.segment_glottis(source, 4000, method, threads=1, frames=frames)
        assert_same(found, expected)
        assert_array_equal(found.time_s, np.arange(len(video))[frames or slice(None)] / 4000)
        assert found.fps_source == "user"


@methods
@settings(max_examples=25)
@given(
    layout=layouts,
    dtype=st.sampled_from(["u1", "<i2", ">i4", "u8", "f2", "<f4", ">f8"]),
    channels=st.sampled_from([None, 1, 3, 4]),
)
def test_the_same_levels_in_any_form_give_the_same(video, method, layout, dtype, channels):
    frames = video[:320] if channels is None else video[:320, ..., None].repeat(channels, 3)
    found = rima.segment_glottis(layout(frames.astype(dtype)), method=method)
    assert_same(found, rima.segment_glottis(video[:320], method=method))


@pytest.mark.parametrize(
    "convert",
    [
        lambda video: video / 255,
        lambda video: (video.astype(np.uint16) << 4).astype(">u2"),
        lambda video: video.astype(np.int32) << 4,
        lambda video: video.astype(np.int64) << 20,
        lambda video: video.astype(np.int16) - 60,
        lambda video: (video - np.float32(40.5)) * np.float32(1e30),
        lambda video: np.stack([video // 3, video // 2, video], axis=3)[..., ::-1],
        lambda video: np.stack([video // 3, video // 2, video, video], axis=3)[..., 2::-1],
        lambda video: np.stack([video, video / 2, video / 3, video * np.nan], axis=3),
    ],
)
def test_other_numbers_follow_the_references_rule(video, convert):
    frames = convert(video[:60])
    found = rima.segment_glottis(frames, method="planar")
    expected = rima.reference.segment_glottis(frames, method="planar")
    assert_array_equal(found.masks, expected.masks)
    assert np.nansum(found.area) > 0


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("channels", [3, 4])
def test_reversed_colours_are_read_in_place(simd_level, video, dtype, order, channels):
    wide = video[:40].repeat(4, axis=2)
    colours = np.stack([wide, wide // 3, wide // 2, wide][-channels:], axis=3)
    rgb = np.asarray(colours, dtype, order=order)[..., ::-1]
    assert readable_frames(rgb) is rgb
    grey = rima.reference.grey.to_grey(rgb)
    assert_same(*(rima.segment_glottis(frames, method="planar") for frames in (rgb, grey)))


def test_the_rule_does_not_depend_on_pieces(video):
    frames = np.concatenate([video, video]) / 255
    frames[-1, 0, 0] = 2
    levels = np.rint(frames / 2 * 65535).astype(np.uint16)
    assert_same(rima.segment_glottis(frames), rima.segment_glottis(levels))


def test_a_list_of_frames_is_a_recording(video):
    assert_same(rima.segment_glottis(list(video[:90])), rima.segment_glottis(video[:90]))


@pytest.mark.parametrize(("dtype", "most"), [("u1", 1e6), (">u2", 50e6), ("f4", 30e6)])
def test_a_long_recording_is_not_copied_whole(dtype, most):
    frames = np.broadcast_to(np.zeros((128, 256), dtype), (3000, 128, 256))
    tracemalloc.start()
    result = rima.segment_glottis(frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(result) == 3000
    assert peak < most


def test_settings_and_the_box_are_kept(video, tmp_path):
    chosen = rima.AdaptiveSettings(edge_level=0.6)
    chosen.save(tmp_path / "camera.json")
    arguments = {"roi": np.array([5, 6, 50, 40])}
    found = rima.segment_glottis(video[:50], settings=tmp_path / "camera.json", **arguments)
    assert_same(found, rima.segment_glottis(video[:50], settings=chosen, **arguments))
    found.save(tmp_path / "result.npz")
    loaded = rima.load_segmentation(tmp_path / "result.npz")
    assert (loaded.settings, loaded.roi) == (chosen.as_dict(), (5, 6, 50, 40))


def test_progress_rises_to_the_total(video):
    calls = []
    rima.segment_glottis(
        np.concatenate([video] * 4), threads=1, progress=lambda *c: calls.append(c)
    )
    assert len(calls) > 1
    assert calls == sorted(set(calls))
    assert calls[-1] == (5000, 5000)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork()")
def test_threads_work_after_a_fork(video):
    expected = rima.segment_glottis(video, threads=2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        found = pool.apply_async(rima.segment_glottis, [video], {"threads": 2}).get(60)
    assert_same(found, expected)


def test_ctrl_c_ends_a_long_run_early(video):
    frames, done = np.broadcast_to(video[0], (10**7, *video.shape[1:])), [0]
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, signal.raise_signal, [signal.SIGINT]).start()
            rima.segment_glottis(frames, progress=lambda count, _: done.append(count))
    finally:
        signal.signal(signal.SIGINT, before)
    assert done[-1] < len(frames) / 2


def with_value(value):
    frames = np.ones((400, 8, 8))
    frames[-1, 3, 3] = value
    return frames


blank = np.zeros((10, 20, 30), np.uint8)


@pytest.mark.parametrize(
    ("source", "arguments", "error", "cause"),
    [
        (blank[:1], {"method": "planar"}, ValueError, "too few frames: .* at least 2, got 1"),
        (blank[:0], {}, ValueError, "too few frames"),
        ([], {}, ValueError, "too few frames"),
        (blank, {"frames": slice(50, None)}, ValueError, "got 0 in the range 50:"),
        (blank[0], {}, ValueError, r"shape .* got \(20, 30\): for one picture"),
        (np.zeros((64, 64, 3), np.uint8), {}, ValueError, "one colour picture"),
        (np.zeros((9, 9, 9, 2), np.uint8), {}, ValueError, "shape"),
        (np.zeros(9), {}, ValueError, "shape"),
        (np.array(9), {}, ValueError, "shape"),
        (blank[:, :0], {}, ValueError, "rows and columns, got 0x30"),
        (np.broadcast_to(0.5, (300, 10**5, 10**5)), {}, ValueError, "1 to 8192 rows"),
        ([blank[0], blank[0, 1:]], {}, ValueError, "differ in shape"),
        (blank.astype(bool), {}, TypeError, "integers or floats, got bool"),
        (blank.astype(complex), {}, TypeError, "got complex"),
        (blank.astype(object), {}, TypeError, "got object"),
        (None, {}, TypeError, "got NoneType"),
        (iter(blank), {}, TypeError, "GlottisStream"),
        (with_value(np.nan), {}, ValueError, "NaN"),
        (with_value(-np.inf), {}, ValueError, "infinity"),
        ("missing.avi", {}, FileNotFoundError, r"missing\.avi"),
        (blank, {"roi": (0, 0, 21, 30)}, ValueError, "outside the frame"),
        (blank, {"roi": (-1, 0, 5, 5)}, ValueError, "outside the frame"),
        (blank, {"roi": (5, 5, 5, 9)}, ValueError, "empty"),
        (blank, {"roi": (1.5, 2, 5, 9)}, ValueError, "four integers"),
        (blank, {"method": "unet"}, ValueError, "one of adaptive, planar, rayleigh"),
        (blank, {"settings": {"edge_level": 1}}, TypeError, "AdaptiveSettings"),
        (blank, {"fps": 0}, ValueError, "fps"),
        (blank, {"fps": "4000"}, TypeError, "fps"),
        (blank, {"threads": 0}, ValueError, "threads"),
        (blank, {"frames": slice(0, 9, 2)}, ValueError, "consecutive"),
        (blank, {"frames": 5}, TypeError, "slice"),
    ],
)
def test_bad_input_is_named(source, arguments, error, cause):
    with pytest.raises(error, match=cause):
        rima.segment_glottis(source, **arguments)


def test_a_file_of_one_frame_is_named(tmp_path):
    np.save(tmp_path / "one.npy", blank[:1])
    with pytest.raises(ValueError, match=r"one\.npy: too few frames"):
        rima.segment_glottis(tmp_path / "one.npy", method="planar")
