"""Phantom `.cine`: headers and timestamps. Plain grey is mapped; FFmpeg decodes the rest."""

from __future__ import annotations

import struct
from collections.abc import Generator
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np

from rima.io.blocks import Frames
from rima.io.limits import check_frame_count, check_frame_size
from rima.io.raw import Layout, RawVideo, check_length
from rima.io.video import UNEVENLY_TIMED, Video

# Places within the file's header, and within the camera's set-up.
_COMPRESSION, _COUNT_AND_OFFSETS = 4, 20
_MARK, _FLIPS, _RATE, _ROTATION, _BITS = 140, 756, 768, 884, 896
_TIMES_TAG = 1002
_MOST_TAGS = 1000
_PIECE_FRAMES = 32
_TICKS_PER_SECOND = 2**32
# Cameras round their timestamps to a microsecond.
_TIMESTAMP_ERROR = 1.5e-6


class CineHeader(NamedTuple):
    """What rima takes from the headers."""

    offsets: Frames | None  # Where each frame's pixels start, if they are plain grey.
    layout: Layout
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
        columns, rows, pixel_bits, packing, image_bytes = _fields(file, bitmap + 4, "<2i2xH2I")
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
        (compression,) = _fields(file, _COMPRESSION, "<H")
        (annotation_bytes,) = _fields(file, int(offsets[0]), "<I")
    layout = Layout(np.dtype("<u2" if pixel_bits == 16 else "u1"), (rows, columns))
    is_plain = (
        (compression, packing, annotation_bytes, image_bytes) == (0, 0, 8, layout.size)
        and pixel_bits in (8, 16)
        and np.all(np.diff(offsets) == 8 + layout.size)
        and offsets[-1] + 8 + layout.size == size
    )
    turns = {90: 1, -90: 3}.get(rotation, 0)
    plain = offsets + 8 if is_plain else None
    return CineHeader(plain, layout, rate, bits, flip_horizontal, flip_vertical, turns, times)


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
        if size < 8 or start + size > end or (tag == _TIMES_TAG and size != 8 + 8 * frames):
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


class CineVideo(Video):
    """Flipped and turned as the file says, with values at the camera's own depth."""

    def __init__(self, path: Path, threads: int) -> None:
        self._header = header = read_header(path)
        stored: Video
        if header.offsets is None:
            from rima.io.container import ContainerVideo

            stored = ContainerVideo(path, threads)
        else:
            stored = RawVideo(path, "", header.offsets, header.layout)
        depth = header.bit_depth if 8 < header.bit_depth < stored.bit_depth else stored.bit_depth
        # FFmpeg applies the vertical flip alone, and moves values to the top bits. As stored, the
        # bottom row comes first.
        self._shift = stored.bit_depth - depth if header.offsets is None else 0
        self._row_step = 1 if header.offsets is None or header.flip_vertical else -1
        self._stored = stored
        shape = stored.frame_shape[::-1] if header.quarter_turns else stored.frame_shape
        super().__init__(path, "Phantom cine", len(stored), shape, depth)
        self.fps, self.fps_source = capture_rate(header) or (None, None)
        if self.fps is None:
            self.notes.append(UNEVENLY_TIMED)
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
        column_step = -1 if self._header.flip_horizontal else 1
        for piece in self._stored._read(start, stop, min(size, _PIECE_FRAMES)):
            piece = (piece >> self._shift if self._shift else piece)[
                :, :: self._row_step, ::column_step
            ]
            yield np.rot90(piece, self._header.quarter_turns, (1, 2))
