"""The core's geometry against the reference. It is scalar code, the same at every SIMD level."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rima import Masks
from rima._core import geometry
from rima.reference import geometry as reference
from strategies import layouts, seeds


@st.composite
def masks_and_midlines(draw):
    rng = np.random.default_rng(draw(seeds))
    shape = draw(st.tuples(st.integers(1, 4), st.integers(1, 23), st.integers(1, 31)))
    dense = draw(layouts)(rng.random(shape) < draw(st.sampled_from([0, 0.05, 0.5, 0.9, 1])))
    posterior = rng.uniform(-3, 25, (len(dense), 2))
    exact = st.sampled_from([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, 1e-12)])
    step = draw(exact | st.just(rng.normal(size=2)))
    return dense, np.stack([posterior, posterior + rng.uniform(2, 30) * np.array(step)], axis=1)


@given(masks_and_midlines())
def test_moments(case):
    dense, _ = case
    expected = [reference.mask_moments(mask) for mask in dense]
    np.testing.assert_allclose(geometry.moments(Masks.from_dense(dense)), expected, atol=1e-9)


@given(masks_and_midlines())
def test_sides(case):
    dense, lines = case
    found = geometry.sides(Masks.from_dense(dense), lines.reshape(-1, 4))
    np.testing.assert_allclose(found, list(map(reference.mask_sides, dense, lines)), atol=1e-8)


@given(masks_and_midlines(), st.integers(1, 40))
def test_edges(case, positions):
    dense, lines = case
    found = geometry.edges(Masks.from_dense(dense), lines.reshape(-1, 4), positions)
    expected = [
        reference.mask_edges(*frame, positions).ravel() for frame in zip(*case, strict=True)
    ]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_largest_frame_keeps_its_precision():
    masks = Masks([[8190, 8190, 8192], [8191, 8190, 8192]], [0, 2], (8192, 8192))
    expected = [[4, 8190.5, 8190.5, 1 / 3, 0, 1 / 3]]
    np.testing.assert_allclose(geometry.moments(masks), expected, atol=1e-6)


@pytest.mark.parametrize("line", [[1, 1, 1, 1], [0, 0, np.nan, 1], [0, 0, np.inf, 1]])
def test_a_midline_without_a_direction_is_refused(line):
    with pytest.raises(ValueError, match="two different, finite points"):
        geometry.sides(Masks.from_dense(np.ones((1, 3, 3))), np.array([line], float))
