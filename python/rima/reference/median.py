"""The median filter."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["median_filter"]


def median_filter(image: ArrayLike, size: int | tuple[int, ...]) -> NDArray[Any]:
    """The middle value of each window (the upper of two), with the image reflected at its edges."""
    image = np.asarray(image)
    window = tuple(int(length) for length in np.broadcast_to(size, image.ndim))
    padded = np.pad(image, [(n // 2, (n - 1) // 2) for n in window], mode="symmetric")
    values = np.lib.stride_tricks.sliding_window_view(padded, window).reshape(*image.shape, -1)
    middle = values.shape[-1] // 2
    return np.partition(values, middle, axis=-1)[..., middle].copy()
