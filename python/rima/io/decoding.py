"""Decoding from any frame on, exactly, and making decoded frames grey."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING

import av
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from rima.io import packets, pixels
from rima.io.blocks import Frames
from rima.io.packets import PacketTable

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.video.stream import VideoStream

# H.264 and HEVC store a frame at most 16 places from where it is shown.
_REORDERING = 16
# FFmpeg's numbers for colour spaces whose luma has BT.601's weights, or is taken to.
_BT601_SPACES = (2, 5, 6)


def decode(
    path: Path, table: PacketTable | None, start: int, threads: int
) -> Generator[av.VideoFrame]:
    """The frames from number `start` on. Only starting after frame 0 needs the table."""
    with packets.open_container(path) as container:
        stream = container.streams.video[0]
        reordered = bool(stream.codec_context.has_b_frames)
        key = 0 if table is None else _key_before(table, start - reordered * _REORDERING)
        decoder = stream.codec_context
        decoder.thread_type, decoder.thread_count = "AUTO", threads
        # After a jump, frames that lean on earlier ones may fail, and that is no damage.
        checks = "crccheck" if key and reordered else "crccheck+explode"
        decoder.options = {**packets.DECODER_LIMITS, "err_detect": checks}

        if table is not None and key:
            if decoder.format is not None and decoder.format.has_palette:
                # The palette comes with the first packet only, and the decoder remembers it.
                decoder.thread_count = 1
                decoder.decode(next(packets.whole_packets(container)))
            frames = _frames(stream, _packets_from(container, path, table, key), key)
            number, frames = (
                _place(frames, table, key) if reordered else (table.frames_before(key), frames)
            )
        else:
            number, frames = 0, _frames(stream, packets.whole_packets(container), 0)
        try:
            for frame in frames:
                if number >= start:
                    if frame.is_corrupt:
                        raise ValueError(f"is damaged at frame {number}")
                    yield frame
                number += 1
        except av.FFmpegError as error:
            raise ValueError(f"is damaged near frame {number}: {error.strerror}") from None
        finally:
            if decoder.is_open:
                decoder.flush_buffers()  # Its threads must be at rest before it is freed.


def _key_before(table: PacketTable, frame: int) -> int:
    """The last packet, no later than `frame`, at which decoding can start."""
    shown = ~table.is_hidden
    keys = np.flatnonzero(table.is_key & shown & (np.cumsum(shown) <= frame + 1))
    return int(keys[-1]) if len(keys) else 0


def _packets_from(
    container: InputContainer, path: Path, table: PacketTable, key: int
) -> Iterator[av.Packet[VideoStream]]:
    """Seeking goes by time and may land anywhere, so the packet is known by its place on disk."""
    position = int(table.position[key])
    # One tick early: at thousands of frames a second, several share a Matroska timestamp.
    shared = table.timestamp[key - 1] == table.timestamp[key]
    container.seek(int(table.timestamp[key] - shared), stream=container.streams.video[0])
    found = dropwhile(lambda packet: (packet.pos or 0) < position, packets.whole_packets(container))
    first = next(found, None)
    if first is not None and (first.pos or 0) - position in (0, packets.CHUNK_HEADER):
        yield from chain([first], found)
    else:
        with packets.open_container(path) as again:
            yield from islice(packets.whole_packets(again), key, None)


def _frames(
    stream: VideoStream, source: Iterator[av.Packet[VideoStream]], first: int
) -> Iterator[av.VideoFrame]:
    """Decode packets. Each frame's `pts` is the number of the packet that it came from."""
    decoder = stream.codec_context
    owed = 0
    for number, packet in enumerate(source, first):
        packet.pts = number
        frames = decoder.decode(packet)
        owed += (not packet.is_discard) - len(frames)
        yield from frames
    frames = decoder.decode(None)
    yield from frames
    if first == 0 and owed > len(frames):
        raise ValueError(f"is damaged: {owed - len(frames):,} of its frames cannot be decoded")


def _place(
    frames: Iterator[av.VideoFrame], table: PacketTable, key: int
) -> tuple[int, Iterator[av.VideoFrame]]:
    """The number of the key frame, and the frames from it on.

    Packets right after a key frame may hold frames that are shown before it. They end at the
    lowest packet that gives a frame after it.
    """
    frames = dropwhile(lambda frame: frame.pts != key, frames)
    opening = list(islice(frames, _REORDERING + 2))
    following = min((frame.pts or 0 for frame in opening[1:]), default=len(table.position))
    return table.frames_before(following) - 1, chain(opening, frames)


def bit_depth(format: av.VideoFormat) -> int:
    """The bits of one sample."""
    if format.is_bayer:
        return format.bits_per_pixel
    return min(max(8, *(component.bits for component in format.components)), 16)


class Greying:
    """Makes decoded frames grey, keeping FFmpeg's converter from one frame to the next."""

    def __init__(self, format: av.VideoFormat) -> None:
        self._depth = bit_depth(format)
        self._converter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Frames:
        """An array (1, rows, columns) at the file's own depth."""
        format, deep = frame.format, self._depth > 8
        if bit_depth(format) != self._depth:
            raise ValueError("has frames of mixed bit depths")
        is_grey = format.name.startswith("gray") and "f" not in format.name
        is_colour = format.is_rgb or format.has_palette or format.is_bayer
        has_luma = not is_colour and frame.colorspace in _BT601_SPACES
        is_full = frame.color_range == ColorRange.JPEG or format.name.startswith("yuvj")
        if is_grey or (has_luma and is_full and format.name.startswith("yuv")):
            return pixels.grey(_first_plane(frame, deep))
        targets = ("gray", "gray16le") if has_luma else ("rgb24", "rgb48le")
        converted = self._converter.reformat(
            frame, format=targets[deep], dst_color_range=ColorRange.JPEG, threads=1
        )
        samples: Frames = converted.to_ndarray()[None]
        return pixels.grey(samples >> (16 - self._depth) if 8 < self._depth < 16 else samples)


def _first_plane(frame: av.VideoFrame, deep: bool) -> Frames:
    plane = frame.planes[0]
    dtype = np.dtype((">u2" if frame.format.is_big_endian else "<u2") if deep else "u1")
    strides = (abs(plane.line_size), dtype.itemsize)
    rows = np.ndarray((frame.height, frame.width), dtype, memoryview(plane), strides=strides)
    return rows[None, ::-1] if plane.line_size < 0 else rows[None]
