import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from rima import Masks
from strategies import layouts, seeds


@st.composite
def dense_masks(draw):
    shape = draw(st.tuples(st.integers(0, 6), st.integers(1, 9), st.integers(1, 19)))
    share = draw(st.sampled_from([0, 0.1, 0.5, 1]))
    return draw(layouts)(np.random.default_rng(draw(seeds)).random(shape) < share)


@given(dense_masks(), st.sampled_from([bool, np.uint8, np.float32]))
def test_runs_give_back_the_dense_masks(dense, dtype):
    masks = Masks.from_dense(dense.astype(dtype))
    assert_array_equal(np.asarray(masks), dense, strict=True)
    assert_array_equal(masks.area, dense.sum(axis=(1, 2)))
    assert_array_equal(Masks(masks.runs, masks.offsets, masks.frame_shape), dense)
    assert_array_equal(pickle.loads(pickle.dumps(masks)), dense)


@given(dense_masks(), st.slices(8))
def test_masks_are_indexed_as_an_array_is(dense, part):
    masks = Masks.from_dense(dense)
    assert_array_equal(masks[part], dense[part])
    assert_array_equal(masks[dense[:, 0, 0]], dense[dense[:, 0, 0]])
    for frame in range(-len(dense), len(dense)):
        assert_array_equal(masks[frame], dense[frame], strict=True)
    with pytest.raises(IndexError):
        masks[len(dense)]


def test_blocks_frames_and_one_long_array_agree():
    dense = np.random.default_rng(0).random((70, 256, 256)) < 0.01
    for source in (dense, list(dense), iter(np.array_split(dense, 4))):
        assert_array_equal(Masks.from_dense(source), dense)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (np.zeros((4, 4)), "shape"),
        ([], "no masks"),
        ([np.zeros((2, 2)), np.zeros((2, 3))], "one frame shape"),
        (np.full((1, 2, 2), np.nan), "NaN"),
        (np.zeros((1, 2, 9000)), "8192"),
        (np.full((1, 2, 2), "a"), "booleans or numbers"),
    ],
)
def test_bad_masks_are_refused(source, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        Masks.from_dense(source)


@pytest.mark.parametrize(
    ("runs", "offsets", "cause"),
    [
        ([[0, 1, 5]], [0, 1], "outside"),
        ([[4, 1, 2]], [0, 1], "outside"),
        ([[0, 2, 2]], [0, 1], "empty"),
        ([[0, 0, 2], [0, 2, 3]], [0, 2], "abut"),
        ([[1, 0, 2], [0, 0, 2]], [0, 2], "order"),
        ([[0, 0, 2]], [0, 2, 1], "offsets"),
    ],
)
def test_bad_runs_are_refused(runs, offsets, cause):
    with pytest.raises(ValueError, match=cause):
        Masks(runs, offsets, (4, 4))
