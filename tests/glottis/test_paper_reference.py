"""The core's `planar` and `rayleigh` against the NumPy reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rima
from strategies import integer_arrays, layouts, seeds

methods = st.sampled_from(["planar", "rayleigh"])
paper_settings = st.builds(
    rima.PlanarSettings,
    contrast_transform=st.booleans(),
    k=st.sampled_from([0, 0.5, 1]),
    median_size=st.sampled_from([1, 3, 9]),
    history=st.sampled_from([0, 0.25, 0.9]),
)


@st.composite
def slits(draw, lengths):
    """A dark ellipse that opens and shuts under a ramp of light, at any depth and in any layout."""
    rng = np.random.default_rng(draw(seeds))
    frames, rows, columns = draw(lengths), draw(st.integers(20, 45)), draw(st.integers(17, 80))
    n, y, x = np.ogrid[:frames, -1 : 1 : rows * 1j, -1 : 1 : columns * 1j]
    width = 0.4 * np.maximum(np.sin(n * rng.uniform(0.3, 1.5)) + 0.3, 0.001)
    inside = ((x - rng.uniform(-0.6, 0.6)) / width) ** 2 + (y / rng.uniform(0.4, 0.9)) ** 2 < 1
    light = (0.6 + y * rng.uniform(-0.3, 0.3)) * (1 - n / 3000)
    video = light * np.where(inside, rng.uniform(0.05, 0.6), 1) + rng.normal(0, 0.02, inside.shape)
    if draw(st.booleans()):
        video[300:600] = 0.5
    if frames < 100 and draw(st.booleans()):
        video = video[..., None] * [1.2, 0.9, 0.7]
    top = draw(st.sampled_from([255, 1023, 65535]))
    return draw(layouts)((np.clip(video, 0, 1) * top).astype(np.min_scalar_type(top)))


def assert_agree(video, **arguments):
    found = rima.segment_glottis(video, **arguments)
    expected = rima.reference.segment_glottis(video, **arguments)
    np.testing.assert_array_equal(found.status, expected.status)
    np.testing.assert_array_equal(np.asarray(found.masks), expected.masks)
    np.testing.assert_allclose(found.confidence, expected.confidence, atol=1e-6)
    return found


@settings(max_examples=25)
@given(slits(st.integers(2, 30)), methods, paper_settings, st.sampled_from([None, (3, 2, 19, 17)]))
def test_one_block(simd_level, video, method, chosen, roi):
    assert_agree(video, method=method, settings=chosen, roi=roi)


@settings(max_examples=12)
@given(slits(st.sampled_from([350, 420, 700])), paper_settings, st.integers(1, 3))
def test_several_blocks(video, chosen, threads):
    assert_agree(video, method="planar", settings=chosen, threads=threads)


tiny = st.tuples(st.integers(2, 12), st.integers(1, 12), st.integers(1, 12))


@given(integer_arrays(tiny), methods, paper_settings)
def test_noise_extremes_and_tiny_frames(video, method, chosen):
    assert_agree(video, method=method, settings=chosen)


@pytest.mark.parametrize("method", ["planar", "rayleigh"])
def test_frames_that_take_many_steps(method):
    video = rima.simulate_larynx(50, (500, 301), light_ramp=0.3).video
    assert (assert_agree(video, method=method).status == "open").any()


@pytest.mark.parametrize("method", ["planar", "rayleigh"])
@pytest.mark.parametrize("clip", [0, 26])
def test_real_clips(data, method, clip):
    assert_agree(rima.open_video(data / f"bagls/clips/{clip}.mp4")[:], method=method)
