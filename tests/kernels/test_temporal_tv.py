import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rima import kernels, reference
from strategies import integer_arrays

grey = st.tuples(st.integers(2, 20), st.integers(1, 9), st.integers(1, 150))
colour = st.tuples(st.integers(2, 11), st.integers(1, 4), st.integers(1, 150), st.integers(3, 4))


@given(integer_arrays(grey | colour))
def test_equals_the_reference(simd_level, video):
    sums = kernels.temporal_tv(video)
    assert sums.dtype == np.uint32
    np.testing.assert_array_equal(sums, reference.temporal_tv(video))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, ">u2"])
@pytest.mark.parametrize("shape", [(18, 301, 259), (3, 2, 70_000)])
def test_frames_larger_than_the_cache(dtype, shape):
    video = np.random.default_rng(0).integers(0, 256, shape).astype(dtype)
    np.testing.assert_array_equal(kernels.temporal_tv(video), reference.temporal_tv(video))


@pytest.mark.parametrize("frames", [65_538, 65_539, 140_000])
def test_a_long_recording_does_not_overflow(frames):
    video = np.zeros((frames, 1, 1), np.uint16)
    video[::2] = 65_535
    assert kernels.temporal_tv(video).tolist() == [[(frames - 1) * 65_535]]


@pytest.mark.parametrize(
    ("video", "error", "cause"),
    [
        (np.zeros((1, 4, 4), np.uint8), ValueError, "too few frames"),
        (np.zeros((4, 4), np.uint8), ValueError, "frames, rows, columns"),
        (np.zeros((4, 4, 4, 2), np.uint8), ValueError, "frames, rows, columns"),
        (np.zeros((4, 0, 4), np.uint8), ValueError, "at least one row"),
        (np.zeros((4, 4, 4)), TypeError, "float64"),
    ],
)
def test_bad_input_is_named(video, error, cause):
    with pytest.raises(error, match=cause):
        kernels.temporal_tv(video)
