"""Arrays in a memory layout that the core reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def readable(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself or, if it is misaligned, byte-swapped or runs backwards, a copy."""
    if array.flags.aligned and array.dtype.isnative and min(array.strides) >= 0:
        return array
    return np.array(array, array.dtype.newbyteorder("="), order="C")


def readable_frames(frames: NDArray[Any]) -> NDArray[Any]:
    """The same for (frames, rows, columns[, colours]), whose colours may run backwards."""
    if frames.ndim == 4 and frames.strides[3] < 0:
        stored = frames[..., ::-1]
        if readable(stored) is stored:
            return frames
    return readable(frames)


def in_c_order(array: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """The array or its transpose, copied only if neither is contiguous; and whether transposed."""
    transposed = array.flags.f_contiguous and not array.flags.c_contiguous
    array = array.T if transposed else array
    if not (array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative):
        array = np.array(array, array.dtype.newbyteorder("="), order="C")
    return array, transposed
