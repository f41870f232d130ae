"""Colour to grey."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima._core import kernels
from rima._layout import readable_frames

__all__ = ["to_grey"]


def to_grey(rgb: ArrayLike) -> NDArray[Any]:
    """Grey levels from (..., 3 or 4) red, green, blue and an alpha that is not read.

    The rule is ITU-R BT.601 luma, `(19595 R + 38470 G + 7471 B) / 65536`, rounded to nearest for
    uint8 and uint16, as in Pillow's mode "L", and not rounded for floats. The type is kept.

    >>> to_grey(np.array([[255, 0, 0], [9, 9, 9]], np.uint8))
    array([76,  9], dtype=uint8)
    """
    colours = np.asarray(rgb)
    if colours.shape[-1:] not in ((3,), (4,)):
        raise ValueError(f"the last axis must hold 3 or 4 channels, got shape {colours.shape}")
    if colours.dtype.kind == "f":
        red, green, blue = (colours[..., channel] for channel in range(3))
        # Written about green, so that a grey pixel keeps its level exactly.
        return np.asarray(green + 19595 / 65536 * (red - green) + 7471 / 65536 * (blue - green))
    if colours.dtype.kind != "u" or colours.itemsize > 2:
        raise TypeError(f"colours must be uint8, uint16 or floats, got {colours.dtype}")
    grey = np.empty(colours.shape[:-1], colours.dtype.char)
    if grey.size:
        frames = readable_frames(colours.reshape(-1, *(1, 1, *colours.shape)[-3:]))
        kernels.to_grey(frames, grey.reshape(-1))
    return grey
