"""A small U-Net of separable convolutions, from the floats that the core takes."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

_DOWN, _UP = 1, 2
_OUTPUTS = 16


def run_network(floats: NDArray[Any], picture: ArrayLike) -> NDArray[np.float64]:
    """The cells (rows, columns, 16) for a picture (rows, columns, 3)."""
    rest = np.asarray(floats, float)

    def take(*shape: int) -> NDArray[np.float64]:
        nonlocal rest
        taken, rest = np.split(rest, [np.prod(shape)])
        return taken.reshape(shape)

    row_stride, column_stride, channels, layers = map(int, take(4))
    stem = take(row_stride + 2, column_stride + 2, 3, channels)
    windows = _windows(np.asarray(picture, float), *stem.shape[:2])[::row_stride, ::column_stride]
    cells, finer = np.maximum(np.tensordot(windows, stem, 3) + take(channels), 0), []
    for _ in range(layers):
        step, channels = map(int, take(2))
        if step == _DOWN:
            finer.append(cells)
        elif step == _UP:
            rows, columns, _ = finer[-1].shape
            cells = finer.pop() + cells.repeat(2, 0).repeat(2, 1)[:rows, :columns]
        stride, inputs = 2 if step == _DOWN else 1, cells.shape[2]
        windows = _windows(cells, 3, 3)[::stride, ::stride]
        filtered = np.einsum("rcijk,ijk->rck", windows, take(3, 3, inputs))
        mixed = filtered @ take(inputs, channels) + take(channels)
        cells = np.maximum(mixed + cells if step != _DOWN and inputs == channels else mixed, 0)
    return np.asarray(cells @ take(channels, _OUTPUTS) + take(_OUTPUTS))


def _windows(cells: NDArray[np.float64], rows: int, columns: int) -> NDArray[np.float64]:
    """(row, column, row in the window, column in the window, channel), inside a border of 0."""
    bordered = np.pad(cells, ((1, 1), (1, 1), (0, 0)))
    return sliding_window_view(bordered, (rows, columns, cells.shape[2]))[:, :, 0]
