"""Arrays in the C order that the core's image loops read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def in_c_order(array: NDArray[Any]) -> tuple[NDArray[Any], bool]:
    """The array or its transpose, copied only if neither is contiguous; and whether transposed."""
    transposed = array.flags.f_contiguous and not array.flags.c_contiguous
    array = array.T if transposed else array
    if not (array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative):
        array = np.array(array, array.dtype.newbyteorder("="), order="C")
    return array, transposed
