"""Hypothesis strategies that many tests share."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32 - 1)
pixel_types = st.sampled_from([np.uint8, np.uint16])


def _sliced(array):
    every_other = (slice(None, None, 2),) * array.ndim
    view = np.zeros([2 * size for size in array.shape], array.dtype)[every_other]
    view[...] = array
    return view


def _reversed(array):
    return np.flip(np.flip(array).copy())


def _read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


# Functions that give the same values in another memory layout.
layouts = st.sampled_from([np.ascontiguousarray, np.asfortranarray, _sliced, _reversed, _read_only])


@st.composite
def integer_arrays(draw, shapes, dtypes=pixel_types):
    """Arrays in any layout: over the whole range, of few levels, of extremes, or constant."""
    shape, dtype = draw(shapes), draw(dtypes)
    rng = np.random.default_rng(draw(seeds))
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    levels = draw(st.sampled_from([None, [0, 1, 2, 3], [low, high], [high]]))
    if levels is None:
        array = rng.integers(low, high, shape, dtype, endpoint=True)
    else:
        array = rng.choice(np.array(levels, dtype), shape)
    return draw(layouts)(array)
