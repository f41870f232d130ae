import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from rima import kernels, reference
from strategies import layouts, seeds

lengths = st.integers(1, 200) | st.sampled_from([63, 64, 65, 128])
shapes = st.tuples(st.integers(1, 80), lengths) | st.builds(
    lambda leading, last: (*leading, last), st.lists(st.integers(1, 5), max_size=3), lengths
)
dtypes = st.sampled_from([bool, "u1", "i1", "u2", "i2", "i4", "u8", "f4", "f8"])


@st.composite
def cases(draw):
    shape, rng = draw(shapes), np.random.default_rng(draw(seeds))
    field = rng.random(shape)
    if draw(st.booleans()):
        field = ndimage.uniform_filter(field, 5)
    mask = field >= np.quantile(field, draw(st.sampled_from([0, 0.1, 0.4, 0.5, 0.6, 0.95])))
    values = (mask * rng.choice([1, 2, -128, 256], shape)).astype(draw(dtypes))
    scattered = rng.random((3,) * len(shape)) < 0.3
    structures = [None, np.ones_like(scattered), scattered | np.flip(scattered)]
    return draw(layouts)(values), structures[draw(st.integers(0, 2))]


@settings(max_examples=120)
@given(cases())
def test_equals_scipy_and_the_reference(simd_level, case):
    labels, count = kernels.label(*case)
    for expected in (reference.label(*case), ndimage.label(*case)):
        np.testing.assert_array_equal(labels, expected[0], strict=True)
        assert count == expected[1]


@given(cases(), layouts, st.sampled_from(["i4", "u8", "f8"]))
def test_an_output_array_is_filled_as_scipy_fills_it(case, layout, dtype):
    ours, theirs = (layout(np.full(case[0].shape, 7, dtype)) for _ in range(2))
    ours.flags.writeable = theirs.flags.writeable = True
    assert kernels.label(*case, output=ours) == ndimage.label(*case, output=theirs)
    np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize(
    "mask",
    [0, 3, [], np.zeros((0, 4)), np.zeros((3, 3)), [np.nan, -0.0, 0.5], np.ones((2, 70_000))],
)
def test_edge_cases_equal_scipy(mask):
    (labels, count), (expected, expected_count) = kernels.label(mask), ndimage.label(mask)
    np.testing.assert_array_equal(labels, expected, strict=True)
    assert count == expected_count


def test_labelling_in_place():
    mask = np.array([[5, 0, 5], [0, 5, 5]], np.uint8)
    assert kernels.label(mask, output=mask) == 2
    assert mask.tolist() == [[1, 0, 2], [0, 2, 2]]


def test_the_output_type_must_hold_the_count():
    dots = np.arange(512) % 2
    labels, count = kernels.label(dots[:510], output=np.uint8)
    assert (labels.dtype, labels.max(), count) == (np.uint8, 255, 255)
    with pytest.raises(RuntimeError, match="uint8 cannot hold 256 labels"):
        kernels.label(dots, output=np.uint8)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"structure": np.ones((5, 5))}, ValueError, r"shape \(3, 3\)"),
        ({"structure": np.triu(np.ones((3, 3)))}, ValueError, "symmetric"),
        ({"output": np.zeros((2, 2), int)}, ValueError, "input's shape"),
        ({"connectivity": 2}, TypeError, "connectivity"),
        ({"input": np.ones((3, 3), complex)}, TypeError, "complex"),
    ],
)
def test_bad_input_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        kernels.label(**{"input": np.ones((3, 3)), **arguments})
