"""The core's own constants and weights, and the few array operations that every stage uses."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rima._core.glottis import adaptive_constants, network_weights

Array = NDArray[Any]
Box = tuple[int, int, int, int]

k = SimpleNamespace(**adaptive_constants())
FINDER, OUTLINER = network_weights()


def binned(picture: Array, rows: int, columns: int) -> Array:
    """The means of whole rectangles of this size."""
    height, width = picture.shape[0] // rows, picture.shape[1] // columns
    whole = picture[: height * rows, : width * columns]
    return np.asarray(whole.reshape(height, rows, width, columns).mean(axis=(1, 3)))


def windows(picture: Array, rows: int, columns: int) -> Array:
    """The rectangles of these radii that fit in the picture, on two further axes."""
    return sliding_window_view(picture, (2 * rows + 1, 2 * columns + 1))


def interpolated(picture: Array, places: Array) -> Array:
    """Bilinear. `places` is (..., 2), and pixel i covers i to i + 1. The edge repeats."""
    last = np.subtract(picture.shape, 1)
    places = np.clip(places - 0.5, 0, last)
    top, left = np.moveaxis(places.astype(int), -1, 0)
    down, across = np.moveaxis(places % 1, -1, 0)
    bottom, right = np.minimum(top + 1, last[0]), np.minimum(left + 1, last[1])
    upper = picture[top, left] * (1 - across) + picture[top, right] * across
    lower = picture[bottom, left] * (1 - across) + picture[bottom, right] * across
    return np.asarray(upper * (1 - down) + lower * down)


def centres(rows: int, columns: int) -> Array:
    """The place of each pixel's middle, (rows, columns, 2)."""
    return np.moveaxis(np.indices((rows, columns)), 0, -1) + 0.5


def sigmoid(logit: float) -> float:
    """The probability that goes with a logit."""
    return float(0.5 + 0.5 * np.tanh(logit / 2))
