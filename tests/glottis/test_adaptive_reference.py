"""The adaptive method: the core against the reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rima
from agreement import checked_against_reference
from rima._core import simd
from strategies import integer_arrays, layouts, seeds


@st.composite
def larynges(draw):
    return rima.simulate_larynx(
        draw(st.sampled_from([9, 1, 2, 35])),
        (draw(st.integers(61, 150)), draw(st.integers(61, 150))),
        seed=draw(seeds),
        f0_hz=draw(st.sampled_from([310, 530])),
        length=draw(st.sampled_from([0.5, 0.8])),
        width=draw(st.sampled_from([0.16, 0.08, 0.5])),
        tilt_deg=draw(st.integers(-180, 180)),
        gap=draw(st.sampled_from([0.3, 0.6])),
        drift_px=draw(st.sampled_from([0, 12])),
        noise=draw(st.sampled_from([2, 0, 9])),
        bits=draw(st.sampled_from([8, 10, 16])),
    )


@st.composite
def boxes(draw, shape):
    """Each holds the middle of the frame."""
    top, left = (draw(st.integers(0, size // 2)) for size in shape)
    bottom, right = (draw(st.integers(size // 2 + 1, size)) for size in shape)
    return top, left, bottom, right


chosen_settings = st.builds(
    rima.AdaptiveSettings, st.sampled_from([0.5, 0.15, 0.75]), st.sampled_from([1, 0.01, 100])
)


def test_larynges_agree_and_are_the_same_at_each_simd_level():
    is_outlined = []

    @settings(max_examples=30)
    @given(larynges(), layouts, chosen_settings, st.data())
    def check(larynx, layout, chosen, data):
        arguments = {
            "roi": data.draw(st.none() | boxes(larynx.video.shape[1:])),
            "settings": chosen,
        }
        expected = checked_against_reference(layout(larynx.video), **arguments)
        is_outlined.append("open" in expected.status)
        # The last is the best, which other tests expect to find chosen.
        for level in simd.available():
            simd.select(level)
            found = rima.segment_glottis(layout(larynx.video), **arguments)
            np.testing.assert_array_equal(found.masks.runs, expected.masks.runs)
            np.testing.assert_array_equal(found.confidence, expected.confidence)

    check()
    assert np.mean(is_outlined) > 0.6


@settings(max_examples=15)
@given(
    integer_arrays(st.tuples(st.integers(1, 4), st.integers(1, 45), st.integers(1, 45))), st.data()
)
def test_any_array_agrees(simd_level, video, data):
    checked_against_reference(video, roi=data.draw(st.none() | boxes(video.shape[1:])))


@pytest.mark.parametrize("shape", [(600, 610), (1201, 703)])
def test_large_frames_agree(shape):
    larynx = rima.simulate_larynx(3, shape, f0_hz=700, tilt_deg=-30, gap=0.2)
    assert "open" in checked_against_reference(larynx.video).status


def test_frames_unlike_their_block_agree():
    voice = rima.simulate_larynx(320, (72, 72), length=0.6, drift_px=3, fading=0.3).video
    voice[100:104] = np.roll(voice[100:104], 17, axis=2)
    voice[150:153] = 90
    voice[200:221, 10:62, 22:50] //= 2
    blank = np.full((100, 72, 72), 60, np.uint8)
    found = checked_against_reference(np.concatenate([voice[:300], blank, voice[300:]]))
    assert {*found.status[150:153], *found.status[300:400]} == {"not_found"}
    assert "not_found" not in found.status[np.r_[:150, 400:420]]


def test_real_clips_agree(data):
    for clip in ("2", "13", "365", "505"):
        video = rima.open_video(data / f"bagls/clips/{clip}.mp4")[:]
        assert "open" in checked_against_reference(video).status
