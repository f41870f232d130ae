"""Filters that return only the pixels whose whole window lies in the image."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]


def whole(value: float) -> int:
    """To the nearest whole number, halves up; 0 if negative."""
    return max(int(value + 0.5), 0)


def _extreme(image: Array, rows: int, columns: int, reduce: Any) -> Array:
    image = reduce(sliding_window_view(image, 2 * rows + 1, axis=0), axis=-1)
    return np.asarray(reduce(sliding_window_view(image, 2 * columns + 1, axis=1), axis=-1))


def erode(image: Array, rows: int, columns: int) -> Array:
    """The minimum within these radii."""
    return _extreme(image, rows, columns, np.min)


def dilate(image: Array, rows: int, columns: int) -> Array:
    """The maximum within these radii."""
    return _extreme(image, rows, columns, np.max)


def blur(image: Array, step: int, axis: int) -> Array:
    """Weights of 1, 2 and 1, `step` apart."""
    image = np.moveaxis(image, axis, 0)
    sides = (image[: -2 * step] + image[2 * step :]) // 2
    return np.asarray(np.moveaxis((sides + image[step:-step] + 1) // 2, 0, axis))


def halve(upper: Array, lower: Array) -> Array:
    """The means of 2 by 2 pixels, given the upper and the lower rows."""
    means = (upper + lower + 1) // 2
    return np.asarray((means[:, ::2] + means[:, 1::2]) // 2)


def middle(image: Array, shape: tuple[int, ...]) -> Array:
    """The central part of this shape."""
    top, left = ((have - want) // 2 for have, want in zip(image.shape, shape, strict=True))
    return image[top : top + shape[0], left : left + shape[1]]


def ramp(levels: Array, black: float, span: float) -> Array:
    """The 16-bit levels from `black` to `black + span` as 0 to 255, rounded as the core does."""
    slope, top = 255 / max(span, 1), min(whole(span) + 1, 65535)
    shift = 16 - top.bit_length()
    above = np.clip(levels - min(whole(black), 65535), 0, top) << shift
    gain, lift = whole(slope * (65536 >> shift)), min(whole(-black * slope), 255)
    return np.asarray(np.minimum((above * gain >> 16) + lift, 255))
