import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from rima import kernels, reference
from strategies import integer_arrays

leading = st.lists(st.integers(0, 4), max_size=3)
shapes = st.builds(lambda a, *b: (*a, *b), leading, st.integers(1, 200), st.sampled_from([3, 4]))


@given(integer_arrays(shapes))
def test_equals_the_reference(simd_level, colours):
    np.testing.assert_array_equal(kernels.to_grey(colours), reference.to_grey(colours), strict=True)


def test_equals_pillow(simd_level):
    colours = np.random.default_rng(0).integers(0, 256, (301, 257, 3), np.uint8)
    expected = np.asarray(Image.fromarray(colours).convert("L"))
    planes = np.moveaxis(np.moveaxis(colours, 2, 0).copy(), 0, 2)
    for layout in (colours, planes):
        np.testing.assert_array_equal(kernels.to_grey(layout), expected)


def test_big_endian_colours_are_read_by_value():
    colours = np.array([[1000, 2, 300]], ">u2")
    assert kernels.to_grey(colours) == reference.to_grey(colours) == 334


def test_floats_are_not_rounded_and_grey_keeps_its_level():
    colours = np.random.default_rng(0).random((50, 3), np.float32)
    grey = kernels.to_grey(colours)
    np.testing.assert_allclose(grey, reference.to_grey(colours), atol=1e-6, strict=True)
    np.testing.assert_array_equal(kernels.to_grey(colours[:, [0, 0, 0]]), colours[:, 0])


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="3 or 4 channels"):
        kernels.to_grey(np.zeros((4, 5), np.uint8))
    with pytest.raises(TypeError, match="int64"):
        kernels.to_grey(np.zeros((4, 3), np.int64))
