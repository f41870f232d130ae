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
