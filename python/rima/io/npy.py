"""NumPy's `.npy`. Only the header is parsed, so nothing is ever unpickled."""

from __future__ import annotations

import math
from collections.abc import Generator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from rima.io.blocks import Frames
from rima.io.limits import check_frame_count, check_frame_size
from rima.io.pixels import SampleVideo
from rima.io.raw import Layout, RawVideo, check_length, window
from rima.io.video import Video

_FORMAT = "NumPy array"


def open_npy(path: Path) -> Video:
    """An array of (frames, rows, columns) or (frames, rows, columns, channels)."""
    with path.open("rb") as file:
        first_version = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0
        shape, fortran_order, dtype = read_header(file)
        offset = file.tell()
    if dtype.hasobject:
        raise ValueError("holds pickled Python objects, which rima never loads")
    if dtype.itemsize == 0:
        raise ValueError(f"holds values of type {dtype}, not grey levels")
    if len(shape) < 3 or shape[3:] not in [(), (1,), (3,), (4,)]:
        raise ValueError(
            f"holds an array of shape {shape}, not (frames, rows, columns) "
            "or (frames, rows, columns, 3 or 4)"
        )
    check_frame_size(shape[1], shape[2])
    check_frame_count(shape[0])
    layout = Layout(dtype, shape[1:])
    check_length(shape[0], (path.stat().st_size - offset) // layout.size)
    if fortran_order:
        return _FortranVideo(path, offset, shape, dtype)
    offsets = range(offset, offset + shape[0] * layout.size, layout.size)
    return RawVideo(path, _FORMAT, offsets, layout)


class _FortranVideo(SampleVideo):
    """Stored with time running fastest, so that every frame is spread over the whole file."""

    def __init__(
        self, path: Path, offset: int, shape: tuple[int, ...], dtype: np.dtype[Any]
    ) -> None:
        self._file = path.absolute()
        self._offset = offset
        self._stored_shape = shape
        self._stored_type = dtype
        super().__init__(path, _FORMAT, shape[0], (shape[1], shape[2]), dtype)

    def _samples(self, start: int, stop: int, size: int) -> Generator[Frames]:
        frames, rows, *rest = self._stored_shape
        dtype, stop = self._stored_type, min(stop, frames)
        column_bytes = frames * rows * dtype.itemsize
        with self._file.open("rb") as file:
            for first in range(start, stop, size):
                last = min(first + size, stop)
                columns = np.empty((math.prod(rest), rows, last - first), dtype)
                for index, column in enumerate(columns):
                    place = self._offset + index * column_bytes
                    stored = np.frombuffer(window(file, place, column_bytes, preload=False), dtype)
                    column[...] = stored.reshape(rows, frames)[:, first:last]
                yield columns.reshape(*rest[::-1], rows, -1).T
