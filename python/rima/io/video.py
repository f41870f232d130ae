"""A recording on disk, read a block at a time."""

from __future__ import annotations

import math
import operator
import sys
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from rima.io.blocks import Frames, ahead, regroup
from rima.io.errors import reading
from rima.io.limits import check_frame_count, check_frame_size

UNEVENLY_TIMED = "its frames are unevenly timed, so some may have been dropped"
_ITERATION_BLOCK = 32
_READ_AHEAD_PIXELS = 2**25


class Video(ABC):
    """Grey frames, uint8 or uint16, that stay on disk until they are asked for.

    `rima.open_video` makes one. It keeps no file open, so it needs no closing, and threads
    may share it.

    Attributes:
        path: The file, or the folder of pictures.
        format: The kind of file, in words.
        frame_shape: (rows, columns).
        bit_depth: Values lie below `2 ** bit_depth`.
        estimated_frames: The length as far as the headers tell, which costs no reading.
        fps: The capture rate in frames/s, or None if it is not known.
        fps_source: "user", "sidecar", "timestamps", "header" or "container"; None without a rate.
        notes: What a user should know about how this file was read.
    """

    def __init__(
        self, path: Path, format: str, frames: int, frame_shape: tuple[int, int], bit_depth: int
    ) -> None:
        check_frame_size(*frame_shape)
        check_frame_count(frames)
        self.path = path
        self.format = format
        self.frame_shape = frame_shape
        self.bit_depth = bit_depth
        self.estimated_frames = frames
        self.fps: float | None = None
        self.fps_source: str | None = None
        self.notes: list[str] = []
        self._recent: tuple[range, Frames] = range(0), np.empty(0)

    @abstractmethod
    def _read(self, start: int, stop: int, size: int) -> Generator[Frames]:
        """Frames from `start` up to `stop` or the end, in pieces of at most `size`."""

    def _count(self) -> int:
        return self.estimated_frames

    @property
    def dtype(self) -> np.dtype[Any]:
        """uint8 or uint16."""
        return np.dtype(np.uint8 if self.bit_depth <= 8 else np.uint16)

    @property
    def shape(self) -> tuple[int, int, int]:
        """(frames, rows, columns)."""
        return (len(self), *self.frame_shape)

    def __len__(self) -> int:
        with reading(self.path):
            return self._count()

    def blocks(self, size: int, start: int = 0, stop: int | None = None) -> Generator[Frames]:
        """Yield arrays of `size` frames; the last may be shorter.

        Each frame is decoded once, on another thread, while the caller works on the block before.
        A block may be a read-only view of the file.
        """
        if size < 1 or start < 0 or (stop is not None and stop < 0):
            raise ValueError(
                f"blocks need a size above 0 and no negative frame, got {size}, {start}, {stop}"
            )
        stop = sys.maxsize if stop is None else stop
        return ahead(self._named_read(start, stop, size), lambda pieces: regroup(pieces, size))

    def _named_read(self, start: int, stop: int, size: int) -> Generator[Frames]:
        if start < stop:
            with reading(self.path):
                yield from self._read(start, stop, size)

    def __iter__(self) -> Iterator[Frames]:
        for block in self.blocks(_ITERATION_BLOCK):
            yield from block.copy()

    def __getitem__(self, index: int | slice) -> Frames:
        """A frame (rows, columns), or for a slice an array (frames, rows, columns)."""
        if isinstance(index, slice):
            return self._take(range(len(self))[index])
        number = operator.index(index)
        if not -len(self) <= number < len(self):
            raise IndexError(f"{self.path} has {len(self)} frames, so no frame {number}")
        number %= len(self)
        numbers, frames = self._recent
        if number not in numbers:
            # A loop over the indices reads ever further ahead, or each frame would cost a seek.
            most = max(1, _READ_AHEAD_PIXELS // math.prod(self.frame_shape))
            count = min(4 * len(numbers), most) if numbers and number == numbers.stop else 1
            numbers = range(len(self))[number : number + count]
            frames = self._take(numbers)
            self._recent = numbers, frames
        return np.array(frames[number - numbers.start])

    def _take(self, numbers: range) -> Frames:
        taken = np.empty((len(numbers), *self.frame_shape), self.dtype)
        if not numbers:
            return taken
        rising, target = (numbers, taken) if numbers.step > 0 else (numbers[::-1], taken[::-1])
        seen = filled = 0
        for piece in self._named_read(rising[0], rising[-1] + 1, _ITERATION_BLOCK):
            wanted = piece[-seen % rising.step :: rising.step]
            target[filled : filled + len(wanted)] = wanted
            seen += len(piece)
            filled += len(wanted)
        return taken

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Frames:
        if copy is False:
            raise ValueError("a Video cannot become an array without being read")
        return np.asarray(self[:], dtype)

    def __repr__(self) -> str:
        rows, columns = self.frame_shape
        return f"<Video {str(self.path)!r}: {rows} x {columns}, {self.dtype}, fps={self.fps}>"
