import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from rima import reference
from rima.kernels import median_filter
from strategies import integer_arrays, layouts, seeds

unsigned = st.sampled_from([np.uint8, np.uint16, np.uint32, np.uint64])
shapes = st.tuples(st.integers(1, 20), st.sampled_from([1, 2, 5, 18, 33, 66, 67, 130, 300]))
sizes = st.just(3) | st.integers(1, 9) | st.tuples(st.integers(1, 19), st.integers(1, 6))


@given(integer_arrays(shapes, unsigned), sizes)
def test_equals_the_reference(simd_level, image, size):
    filtered = median_filter(image, size)
    assert filtered.dtype == image.dtype
    np.testing.assert_array_equal(filtered, reference.median_filter(image, size))


@settings(max_examples=200)
@given(
    seeds,
    st.integers(1, 4),
    st.sampled_from(["?", "u1", "i1", ">u2", "i2", "i4", "i8", "f4", "f8"]),
    st.sampled_from(["reflect", "constant", "nearest", "mirror", "wrap"]),
    layouts,
    st.booleans(),
    st.booleans(),
)
def test_equals_scipy(seed, ndim, dtype, mode, layout, with_footprint, shifted):
    rng = np.random.default_rng(seed)
    values = rng.normal(0, 40, rng.integers(4, 9, ndim))
    image = layout(
        (values > 0 if dtype == "?" else np.abs(values) if "u" in dtype else values).astype(dtype)
    )
    size = rng.integers(1, 5, ndim)
    options = {"size": tuple(size), "mode": mode, "cval": 1}
    # In one dimension SciPy does not read the footprint's values.
    if with_footprint and ndim > 1:
        options["footprint"] = rng.random(options.pop("size")) < 0.6
        options["footprint"].flat[0] = True
    if shifted:
        options["origin"] = [int(rng.integers(n)) - n // 2 for n in size]
    expected = ndimage.median_filter(image.astype(image.dtype.newbyteorder("=")), **options)
    np.testing.assert_array_equal(median_filter(image, **options), expected, strict=True)


@given(integer_arrays(shapes, unsigned), st.integers(30, 700))
def test_long_windows_within_a_row_equal_the_reference(image, length):
    expected = reference.median_filter(image, (1, length))
    np.testing.assert_array_equal(median_filter(image, (1, length)), expected)


def test_axes_and_output_are_scipys():
    image = np.random.default_rng(0).integers(0, 256, (9, 11, 3), np.uint8)
    expected = ndimage.median_filter(image, (3, 5), axes=(0, 1))
    np.testing.assert_array_equal(median_filter(image, (3, 5), axes=(0, 1)), expected)
    assert median_filter(image, 3, output=np.float32).dtype == np.float32
    assert median_filter(image, (3, 5), axes=(0, 1), output=image) is image
    np.testing.assert_array_equal(image, expected)


def test_infinities_and_empty_arrays():
    image = np.array([[-np.inf, 1, np.inf, np.inf, -2, -np.inf, -np.inf]])
    np.testing.assert_array_equal(median_filter(image, 3), ndimage.median_filter(image, 3))
    assert median_filter(np.zeros((0, 4)), 3).shape == (0, 4)


def test_threads_change_nothing():
    image = np.random.default_rng(0).integers(0, 2**32, (701, 403), np.uint32)
    np.testing.assert_array_equal(
        median_filter(image, 9, threads=3), median_filter(image, 9, threads=1)
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "either size or footprint"),
        ({"size": 3, "footprint": np.ones((3, 3))}, "either size or footprint"),
        ({"size": 0}, "window must cover"),
        ({"size": 10**6}, "window must cover"),
        ({"size": (3, 3, 3)}, "each of 2 axes"),
        ({"size": (3, 5), "axes": (1, 0)}, "rising order"),
        ({"size": 3, "mode": "bounce"}, "mode must be"),
        ({"size": 3, "origin": 2}, "origin"),
        ({"size": 3, "mode": "constant", "cval": -1}, "cval"),
        ({"size": 3, "output": np.zeros(3)}, "output must have"),
        ({"footprint": np.zeros((3, 3))}, "at least one true"),
        ({"size": 3, "input": [[1, np.nan]]}, "NaN"),
        ({"size": 3, "input": [[1j]]}, "real numbers"),
    ],
)
def test_refusals_name_the_cause(arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        median_filter(**{"input": np.zeros((4, 4), np.uint8), **arguments})


@pytest.mark.parametrize("dtype", ["u1", "u2", "f4", "i8"])
@pytest.mark.parametrize("shape", [(3, 4), (9, 257), (22, 600)])
def test_the_5x5_window_equals_scipys_across_strips(simd_level, shape, dtype):
    image = np.random.default_rng(0).uniform(0, 255, shape).astype(dtype)
    np.testing.assert_array_equal(median_filter(image, 5), ndimage.median_filter(image, 5))
