"""Phantom `.cine`: FFmpeg decodes the pixels, and the headers give what it leaves out."""

from __future__ import annotations

import struct
from collections.abc import Generator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from rima.io.blocks import Frames
from rima.io.container import ContainerVideo
from rima.io.limits import check_frame_count, check_frame_size
from rima.io.raw import check_length

# The file's header, from its count of images on, and places within the camera's set-up.
_COUNT_AND_OFFSETS = 20
_MARK, _FLIPS, _RATE, _ROTATION, _BITS = 140, 756, 768, 884, 896
_TIMES_TAG = 1002
_MOST_TAGS = 1000
_TICKS_PER_SECOND = 2**32
# Cameras round their timestamps to a microsecond.
_TIMESTAMP_ERROR = 1.5e-6


class CineHeader(NamedTuple):
    """What rima takes from the headers."""

    frames: int
    rate: int
    bit_depth: int
    flip_horizontal: bool
    flip_vertical: bool
    quarter_turns: int
    times: Frames | None  # Seconds since the first frame.


def read_header(path: Path) -> CineHeader:
    """Parse the headers, and check that every frame that they promise is there."""
    size = path.stat().st_size
    with path.open("rb") as file:
        frames, bitmap, setup, index = _fields(file, _COUNT_AND_OFFSETS, "<4I")
        columns, rows, image_bytes = _fields(file, bitmap + 4, "<2i8xI")
        check_frame_size(rows, columns)
        check_frame_count(frames)
        check_length(frames, max(size - index, 0) // 8)
        offsets = np.frombuffer(_bytes(file, index, 8 * frames), "<i8")
        check_length(frames, int(np.sum((offsets > index) & (offsets <= size - 8 - image_bytes))))
        mark, setup_bytes = _fields(file, setup + _MARK, "<2sH")
        if mark != b"ST" or setup_bytes < _BITS + 4:
            raise ValueError("is damaged: the camera's set-up is missing")
        flip_horizontal, flip_vertical = map(bool, _fields(file, setup + _FLIPS, "<2I"))
        (rate,) = _fields(file, setup + _RATE, "<I")
        (rotation,) = _fields(file, setup + _ROTATION, "<i")
        (bits,) = _fields(file, setup + _BITS, "<I")
        times = _times(file, setup + setup_bytes, index, frames)
    turns = {90: 1, -90: 3}.get(rotation, 0)
    return CineHeader(frames, rate, bits, flip_horizontal, flip_vertical, turns, times)


def _bytes(file: BinaryIO, offset: int, size: int) -> bytes:
    file.seek(offset)
    data = file.read(size)
    if len(data) < size:
        raise ValueError("is cut off or damaged: its headers point past its end")
    return data


def _fields(file: BinaryIO, offset: int, layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, _bytes(file, offset, struct.calcsize(layout)))


def _times(file: BinaryIO, start: int, end: int, frames: int) -> Frames | None:
    """The timestamps, from the tagged blocks between the set-up and the index."""
    for _ in range(_MOST_TAGS):
        if start + 8 > end:
            return None
        size, tag = _fields(file, start, "<IH")
        if size < 8 or start + size > end or (tag == _TIMES_TAG and size < 8 + 8 * frames):
            break
        if tag == _TIMES_TAG:
            ticks = np.frombuffer(_bytes(file, start + 8, 8 * frames), "<u8")
            return np.asarray((ticks - ticks[0]).view(np.int64) / _TICKS_PER_SECOND)
        start += size
    raise ValueError("is damaged: the blocks that hold its timestamps make no sense")


def capture_rate(header: CineHeader) -> tuple[float, str] | None:
    """The rate and its source; None if the frames are not evenly spaced in time.

    The header's rate is the camera's, which is too high once frames were left out in saving.
    """
    times = header.times
    if times is None or len(times) < 2 or not times.any():
        return (float(header.rate), "header") if header.rate else None
    period = times[-1] / (len(times) - 1)
    if period <= 0 or np.abs(np.diff(times) - period).max() > max(period / 4, _TIMESTAMP_ERROR):
        return None
    return float(1 / period), "timestamps"


class CineVideo(ContainerVideo):
    """Flipped and turned as the file says, with values at the camera's own depth."""

    def __init__(self, path: Path, threads: int) -> None:
        self._header = header = read_header(path)
        super().__init__(path, threads)
        self.format = "Phantom cine"
        if header.quarter_turns:
            self.frame_shape = self.frame_shape[::-1]
        self._shift = 16 - header.bit_depth if 8 < header.bit_depth < self.bit_depth else 0
        self.bit_depth -= self._shift
        self.fps, self.fps_source = capture_rate(header) or (None, None)
        if self.fps is None:
            self.notes.append("its frames are unevenly timed, so some may have been dropped")
        elif abs(self.fps - header.rate) > self.fps / 100:
            self.notes.append(f"its header says {header.rate} frames/s, but its timestamps differ")
        turned = {
            "flipped top to bottom": header.flip_vertical,
            "flipped left to right": header.flip_horizontal,
            "turned by a quarter": header.quarter_turns,
        }
        if done := " and ".join(name for name, asked in turned.items() if asked):
            self.notes.append(f"it is {done}, as its header asks: check which end is posterior")

    def _read(self, start: int, stop: int, size: int) -> Generator[Frames]:
        for piece in super()._read(start, stop, size):
            # FFmpeg has applied the vertical flip alone, and moved the values to the top bits.
            piece = piece >> self._shift if self._shift else piece
            piece = piece[..., ::-1] if self._header.flip_horizontal else piece
            yield np.rot90(piece, self._header.quarter_turns, (1, 2))
