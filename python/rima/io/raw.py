"""Uncompressed frames at known places in a file, mapped a window at a time."""

from __future__ import annotations

import math
import mmap
import os
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from rima.io.blocks import Frames
from rima.io.limits import check_frame_count, check_frame_size
from rima.io.pixels import SampleVideo

# Frames that need converting are taken in pieces that stay in the processor's cache.
_CONVERSION_BYTES = 2**20
# A window reaches over gaps between frames only while it stays near the size of the frames.
_LARGEST_GAP = 2**16


class Layout(NamedTuple):
    """How one frame is stored."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    row_bytes: int | None = None  # Only where rows are padded.

    @property
    def size(self) -> int:
        """Bytes from the first sample to the end of the last row."""
        return self.shape[0] * self.strides[0]

    @property
    def strides(self) -> tuple[int, ...]:
        """NumPy's strides."""
        tight = [self.dtype.itemsize * math.prod(self.shape[axis:]) for axis in (1, 2, 3)]
        return (self.row_bytes or tight[0], *tight[1 : len(self.shape)])


class RawVideo(SampleVideo):
    """Frames at byte `offsets`. `unpack` makes samples of stored frames that are not yet so."""

    def __init__(
        self,
        path: Path,
        format: str,
        offsets: range | Frames,
        layout: Layout,
        *,
        unpack: Callable[[Frames], Frames] | None = None,
        frame_shape: tuple[int, int] | None = None,
    ) -> None:
        frame_shape = frame_shape or (layout.shape[0], layout.shape[1])
        check_frame_size(*frame_shape)
        check_frame_count(len(offsets))
        last_place = path.stat().st_size - layout.size
        if isinstance(offsets, range):
            check_length(len(offsets), len(range(offsets.start, last_place + 1, offsets.step)))
            offsets = np.arange(offsets.start, offsets.stop, offsets.step)
        check_length(len(offsets), int(np.sum(offsets <= last_place)))
        self._file = path.absolute()
        self._offsets = offsets
        self._layout = layout
        self._unpack = unpack
        super().__init__(path, format, len(offsets), frame_shape, layout.dtype)

    def _samples(self, start: int, stop: int, size: int) -> Generator[Frames]:
        offsets, layout, step = self._offsets[start:stop], self._layout, size
        if self._unpack or layout.dtype not in (np.uint8, np.uint16) or len(layout.shape) > 2:
            step = max(1, _CONVERSION_BYTES // layout.size)
            size = min(size, 16 * step)
        with self._file.open("rb") as file:
            for first in range(0, len(offsets), size):
                for stored in self._windows(file, offsets[first : first + size]):
                    parts = (stored[part : part + step] for part in range(0, len(stored), step))
                    yield from map(self._unpack, parts) if self._unpack else parts

    def _windows(self, file: BinaryIO, offsets: Frames) -> Generator[Frames]:
        """Views of the frames, one for each stretch that is evenly spaced."""
        layout = self._layout
        while len(offsets):
            steps = np.diff(offsets)
            stride = int(steps[0]) if len(steps) else layout.size
            if layout.size <= stride <= layout.size + _LARGEST_GAP:
                count = 1 + int(np.argmax(np.append(steps != stride, True)))
            else:
                count, stride = 1, layout.size
            memory = window(file, int(offsets[0]), (count - 1) * stride + layout.size)
            shape, strides = (count, *layout.shape), (stride, *layout.strides)
            yield np.ndarray(shape, layout.dtype, memory, strides=strides)
            offsets = offsets[count:]


def window(file: BinaryIO, offset: int, size: int, *, preload: bool = True) -> memoryview:
    """Part of a file, mapped until its last view is dropped."""
    if offset + size > os.fstat(file.fileno()).st_size:
        raise ValueError("the file has become shorter since it was opened")
    lead = offset % mmap.ALLOCATIONGRANULARITY
    options: dict[str, int] = {"access": mmap.ACCESS_READ}
    if preload and hasattr(mmap, "MAP_POPULATE"):
        # The reading thread then waits for the disk, and the segmenting threads never do.
        options = {"flags": mmap.MAP_SHARED | mmap.MAP_POPULATE, "prot": mmap.PROT_READ}
    return memoryview(mmap.mmap(file.fileno(), lead + size, offset=offset - lead, **options))[lead:]


def check_length(promised: int, held: int) -> None:
    """Refuse a file that holds fewer frames than its header says."""
    if held < promised:
        raise ValueError(
            f"is cut off or damaged: its header promises {promised:,} frames, but it holds {held:,}"
        )
