"""AVI, MP4, MOV, MKV and GIF, through av."""

from __future__ import annotations

from collections.abc import Generator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rima.io import packets  # isort: skip  # First, as it says what to install if av is missing.
from rima.io import decoding, greying, matroska, unpacking
from rima.io.blocks import Frames
from rima.io.errors import mixed_sizes
from rima.io.limits import check_frame_size
from rima.io.raw import Layout, RawVideo, check_length
from rima.io.video import UNEVENLY_TIMED, Video

if TYPE_CHECKING:
    import av

# A container that claims less states the speed of playback, not of capture.
LOWEST_CAPTURE_RATE = 500

_NAMES = {
    packets.AVI: "AVI",
    packets.MOV: "MP4 or MOV",
    packets.MATROSKA: "Matroska",
    packets.GIF: "GIF",
    packets.CINE: "Phantom cine",
}


class ContainerVideo(Video):
    """A file that FFmpeg decodes, turned as its players would show it."""

    def __init__(self, path: Path, threads: int) -> None:
        self._file = path.absolute()
        self._threads = threads
        with packets.open_container(self._file) as container:
            stream, kind = container.streams.video[0], packets.kind_of(container)
            decoder = stream.codec_context
            if decoder.width and decoder.height:
                check_frame_size(decoder.height, decoder.width)
            if kind == packets.GIF:
                packets.check_gif_ending(path)
            elif kind == packets.MATROSKA:
                matroska.check_ending(path)
            self._table = packets.read_index(container, path.stat().st_size)
            seconds = (container.duration or 0) / 1e6
            estimate = stream.frames or round(seconds * (stream.average_rate or 0))
            if self._table is None and (kind in (packets.AVI, packets.MATROSKA) or estimate < 1):
                self._table = packets.scan(container)
            rate, is_even = _claimed_rate(stream, kind, self._table)
            if kind == packets.MATROSKA:
                is_even = matroska.is_evenly_timed(path, container, self._packets())
            self._is_grey = greying.is_monochrome_h264(decoder)
            format = f"{_NAMES[kind]}, {decoder.name}"
            is_raw_avi = kind == packets.AVI and decoder.name == "rawvideo"

        first = self._first_frame()
        self._raw_first = first if is_raw_avi else None
        self._quarter_turns = round(first.rotation / 90) % 4
        self._stored_shape = (first.height, first.width)
        shape = (first.width, first.height) if self._quarter_turns % 2 else self._stored_shape
        frames = estimate if self._table is None else self._table.frames_before()
        super().__init__(path, format, frames, shape, greying.bit_depth(first.format))
        if not is_even:
            self.notes.append(UNEVENLY_TIMED)
        elif rate >= LOWEST_CAPTURE_RATE and not (kind == packets.AVI and _is_stand_in(path, rate)):
            self.fps, self.fps_source = rate, "container"

    def _first_frame(self) -> av.VideoFrame:
        with closing(decoding.decode(self._file, None, 0, 1, 1)) as frames:
            for frame in frames:
                return frame
        raise ValueError("holds no frames")

    def _packets(self) -> packets.PacketTable:
        if self._table is None:
            with packets.open_container(self._file) as container:
                self._table = packets.scan(container)
        return self._table

    def _count(self) -> int:
        return self._packets().frames_before()

    def _read(self, start: int, stop: int, size: int) -> Generator[Frames]:
        table = self._packets() if start else self._table
        if table is not None and start >= table.frames_before():
            return
        number, to_grey = start, None
        threads = min(self._threads, stop - start)
        with closing(decoding.decode(self._file, table, start, stop, threads)) as frames:
            for frame in frames:
                if (frame.height, frame.width) != self._stored_shape:
                    raise mixed_sizes(
                        f"frame {number}", (frame.height, frame.width), self._stored_shape
                    )
                to_grey = to_grey or greying.Greying(frame.format, is_grey=self._is_grey)
                piece = to_grey(frame)
                yield np.rot90(piece, self._quarter_turns, (1, 2)) if self._quarter_turns else piece
                number += 1
        if self._table is not None:
            check_length(min(stop, self._table.frames_before()), number)

    def mapped(self) -> Video:
        """The same recording without FFmpeg in between, if it is a plain uncompressed AVI."""
        if (first := self._raw_first) is None:
            return self
        table = self._packets()
        channels = greying.BITMAP_CHANNELS.get(first.format.name)
        row_bytes, excess = divmod(int(table.size[0]), first.height)
        if channels is None or excess or np.any(table.size != table.size[0]):
            return self
        if not 0 <= row_bytes - first.width * (channels or (1,))[0] < 4:
            return self
        layout = Layout(np.dtype(np.uint8), (*self._stored_shape, *channels), row_bytes)
        levels, bottom_up = greying.palette_levels(first), greying.is_bottom_up(first)
        unpack = partial(unpacking.bitmap, levels=levels, bottom_up=bottom_up)
        plain = not (bottom_up or channels) and levels is None
        offsets = table.position + packets.CHUNK_HEADER
        if offsets[-1] + layout.size > self._file.stat().st_size:
            return self
        raw = RawVideo(self.path, self.format, offsets, layout, unpack=None if plain else unpack)
        decoded = greying.Greying(first.format)(first)[0], self[-1]
        if not np.array_equal((raw[0], raw[-1]), decoded):
            return self
        raw.fps, raw.fps_source, raw.notes = self.fps, self.fps_source, self.notes
        return raw


def _is_stand_in(avi: Path, rate: float) -> bool:
    """FFmpeg, and so OpenCV, writes any rate above 1,000 into an AVI's stream header as 600.

    The main header's microseconds per frame then disagree with it.
    """
    with avi.open("rb") as file:
        microseconds = int.from_bytes(file.read(36)[32:], "little")
    return rate == 600 and abs(microseconds - 1e6 / rate) > 1


def _claimed_rate(
    stream: av.VideoStream, kind: str, table: packets.PacketTable | None
) -> tuple[float, bool]:
    """The container's frames per second, and whether its frames keep to one rate."""
    rate = float(stream.average_rate or 0)
    if table is None or kind not in (packets.AVI, packets.MOV) or len(table.timestamp) < 2:
        return rate, True
    steps = np.diff(table.timestamp)
    if kind == packets.AVI:
        return rate / max(int(steps[0]), 1), bool(np.ptp(steps) == 0)
    return rate, bool(np.ptp(steps) <= max(1, steps.min() // 2))
