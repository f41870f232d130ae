"""Colour to grey."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["to_grey"]


def to_grey(rgb: ArrayLike) -> NDArray[Any]:
    """ITU-R BT.601 luma with weights in 65,536ths, rounded to nearest for integers."""
    colours = np.asarray(rgb)[..., :3]
    weighted = colours @ np.array([19595, 38470, 7471], np.int64)
    grey = weighted / 65536 if colours.dtype.kind == "f" else (weighted + 32768) // 65536
    return np.asarray(grey, colours.dtype)
