import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import rima
from strategies import layouts

SHAPE = (96, 80)
methods = pytest.mark.parametrize("method", ["adaptive", "planar"])


@pytest.fixture(scope="module")
def video():
    return rima.simulate_larynx(1500, SHAPE, length=0.6, drift_px=2, fading=0.05).video


def streamed(groups, **arguments):
    stream = rima.GlottisStream(SHAPE, **arguments)
    return rima.Segmentation.concatenate([*map(stream.push, groups), stream.finish()])


@methods
@pytest.mark.parametrize("warmup", [40, 300])
def test_only_the_warm_up_waits(video, method, warmup):
    stream = rima.GlottisStream(SHAPE, 4000, method, warmup=warmup)
    parts = [stream.push(frame) for frame in video]
    counts = [0] * (warmup - 1) + [warmup] + [1] * (len(video) - warmup)
    assert [len(part) for part in parts] == counts
    assert parts[-1].time_s.tolist() == [(len(video) - 1) / 4000]
    assert len(stream.finish()) == 0


@methods
@settings(max_examples=10)
@given(sizes=st.lists(st.integers(0, 400), min_size=1).filter(any), layout=layouts)
def test_grouping_and_layout_change_nothing(video, method, sizes, layout):
    ends = itertools.takewhile(lambda end: end < 900, itertools.accumulate(itertools.cycle(sizes)))
    groups = map(layout, np.split(video[:900], list(ends)))
    found, expected = (streamed(g, method=method, warmup=60) for g in (groups, video[:900]))
    assert_array_equal(found.masks.runs, expected.masks.runs)
    assert_array_equal(found.area, expected.area)
    assert_array_equal(found.confidence, expected.confidence)


@methods
@pytest.mark.parametrize("length", [30, 300])
def test_one_block_is_exactly_the_whole_recordings(video, method, length):
    colour = (video[:length, ..., None] * np.array([16, 8, 4])).astype(">u2")
    found = streamed(colour, method=method)
    assert_array_equal(found.masks, rima.segment_glottis(colour, method=method).masks)
    assert found.area.sum() > 0


@methods
@pytest.mark.parametrize("warmup", [40, 300])
def test_areas_are_near_the_whole_recordings(video, method, warmup):
    whole = rima.segment_glottis(video, method=method).area
    live = streamed([video], method=method, warmup=warmup).area
    assert np.abs(live - whole).sum() < 0.05 * whole.sum()


@methods
def test_the_glottis_is_found_again_in_another_place(video, method):
    moved = np.roll(video, 20, axis=2)
    found = streamed([video[:400], np.zeros_like(video[:700]), moved], method=method)
    assert np.isnan(found.area[400:1100]).all()
    expected = rima.segment_glottis(moved, method=method).area[-1200:]
    assert np.abs(found.area[-1200:] - expected).sum() < 0.1 * expected.sum()


def test_the_cameras_buffer_may_be_used_again(video):
    def through_one_buffer():
        buffer = np.empty(SHAPE, np.uint8)
        for frame in video[:700]:
            buffer[:] = frame
            yield buffer

    assert_array_equal(streamed(through_one_buffer()).area, streamed([video[:700]]).area)


def test_every_frame_gets_a_result_however_few(video):
    assert len(streamed([])) == 0
    assert streamed([video[0]]).status.tolist() == ["open"]
    lone = rima.GlottisStream(video.shape[1:], method="planar")
    lone.push(video[0])
    assert lone.finish().status.tolist() == ["not_found"]


def test_a_refused_frame_leaves_the_stream_as_it_was(video):
    stream = rima.GlottisStream((*SHAPE, 3))
    stream.push(video[:20])
    with pytest.raises(ValueError, match=r"shape \(96, 80\), got \(80, 96\)"):
        stream.push(video[0].T)
    with pytest.raises(TypeError, match="uint8 or uint16 frames, got float64"):
        stream.push(video[0] / 255)
    with pytest.raises(ValueError, match="8 and of 16 bits"):
        stream.push(video[0].astype(np.uint16))
    assert_array_equal(stream.finish().area, rima.segment_glottis(video[:20]).area)
    with pytest.raises(ValueError, match="has finished"):
        stream.push(video[0])


@pytest.mark.parametrize(
    ("shape", "arguments", "cause"),
    [
        ((96,), {}, "rows, columns"),
        (96, {}, "rows, columns"),
        ((10**5, 10**5), {}, "8192"),
        (SHAPE, {"warmup": 1}, "warmup"),
        (SHAPE, {"warmup": 301}, "warmup"),
        (SHAPE, {"roi": (0, 0, 97, 80)}, "outside the frame"),
        (SHAPE, {"method": "unet"}, "method"),
    ],
)
def test_bad_arguments_are_named(shape, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        rima.GlottisStream(shape, **arguments)
