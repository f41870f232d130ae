"""Decoding from any frame on, exactly."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain, dropwhile, islice
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING

import av
import numpy as np

from rima.io import packets
from rima.io.blocks import map_on_threads
from rima.io.packets import PacketTable

if TYPE_CHECKING:
    from av.container import InputContainer
    from av.video.codeccontext import VideoCodecContext
    from av.video.stream import VideoStream

# H.264 and HEVC store a frame at most 16 places from where it is shown.
_REORDERING = 16
# Codecs that FFmpeg decodes on one thread only, although each of their frames stands alone.
_UNTHREADED = ("mjpeg",)


class _NoStartError(Exception):
    """The packet is marked as a key frame, but gives no picture by itself (intra refresh)."""


def decode(
    path: Path, table: PacketTable | None, start: int, stop: int, threads: int
) -> Generator[av.VideoFrame]:
    """The frames from `start` up to `stop`. Only starting after frame 0 needs the table."""
    try:
        yield from _decode(path, table, start, stop, threads, may_jump=True)
    except _NoStartError:
        yield from _decode(path, table, start, stop, threads, may_jump=False)


def _decode(
    path: Path, table: PacketTable | None, start: int, stop: int, threads: int, *, may_jump: bool
) -> Generator[av.VideoFrame]:
    with packets.open_container(path) as container, ExitStack() as cleanup:
        codec = container.streams.video[0].codec_context
        reordered = bool(codec.has_b_frames)
        lead = reordered * _REORDERING
        key = _key_before(table, start - lead) if table is not None and may_jump else 0
        # After a jump, frames that lean on earlier ones may fail, and that is no damage.
        strict = not (key and reordered)
        # The palette comes with the first packet only, and the decoder remembers it.
        needs_palette = key and codec.format is not None and codec.format.has_palette
        decoder = _ready(container, 1 if needs_palette else threads, strict, cleanup)
        number, source = 0, packets.whole_packets(container)
        try:
            if needs_palette:
                decoder.decode(next(source))
            if table is not None:
                source = _packets_from(container, path, table, key) if key else source
                number, source = table.frames_before(key), _none_skipped(source, table, key)
            if threads > 1 and codec.name in _UNTHREADED:
                others = (
                    cleanup.enter_context(packets.open_container(path)) for _ in range(1, threads)
                )
                decoders = [decoder, *(_ready(other, 1, strict, cleanup) for other in others)]
                decoding = _side_by_side(decoders, source)
            else:
                decoding = _in_turn(decoder, source, key)
            frames: Iterator[av.VideoFrame] = cleanup.enter_context(closing(decoding))
            if table is not None and key and codec.name not in _UNTHREADED:
                number, frames = _place(frames, table, key, lead)
            for frame in frames:
                if number >= start:
                    if frame.is_corrupt:
                        raise ValueError(f"is damaged at frame {number}")
                    yield frame
                number += 1
                if number >= stop:
                    break
        except av.FFmpegError as error:
            raise ValueError(f"is damaged near frame {number}: {error.strerror}") from None


def _ready(
    container: InputContainer, threads: int, strict: bool, cleanup: ExitStack
) -> VideoCodecContext:
    """The container's decoder, set to fail on damage rather than hide it."""
    decoder = container.streams.video[0].codec_context
    decoder.thread_type, decoder.thread_count = "AUTO", threads
    checks = "crccheck+explode" if strict else "crccheck"
    decoder.options = {**packets.DECODER_LIMITS, "err_detect": checks}
    # Its threads must be at rest before it is freed.
    cleanup.callback(lambda: decoder.flush_buffers() if decoder.is_open else None)
    return decoder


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


def _none_skipped(
    source: Iterator[av.Packet[VideoStream]], table: PacketTable, first: int
) -> Iterator[av.Packet[VideoStream]]:
    """FFmpeg steps over a damaged chunk of an AVI, which would shift every later frame."""
    places = table.position
    for number, packet in enumerate(source, first):
        if number + 1 < len(places) and places[number] < places[number + 1] <= (packet.pos or 0):
            raise ValueError(f"is damaged: frame {table.frames_before(number)} is missing")
        yield packet


def _side_by_side(
    decoders: list[VideoCodecContext], source: Iterator[av.Packet[VideoStream]]
) -> Generator[av.VideoFrame]:
    """Decode packets that stand alone, with a thread for each decoder."""
    idle: SimpleQueue[VideoCodecContext] = SimpleQueue()
    for decoder in decoders:
        idle.put(decoder)

    def decode_one(packet: av.Packet[VideoStream]) -> list[av.VideoFrame]:
        decoder = idle.get()
        try:
            return decoder.decode(packet)
        finally:
            idle.put(decoder)

    with closing(map_on_threads(decode_one, source, len(decoders))) as decoded:
        yield from chain.from_iterable(decoded)


def _in_turn(
    decoder: VideoCodecContext, source: Iterator[av.Packet[VideoStream]], first: int
) -> Generator[av.VideoFrame]:
    """Decode packets. Each frame's `pts` is the number of the packet that it came from."""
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
    frames: Iterator[av.VideoFrame], table: PacketTable, key: int, lead: int
) -> tuple[int, Iterator[av.VideoFrame]]:
    """The number of the key frame, and the frames from it on.

    Packets right after a key frame may hold frames that are shown before it. They end at the
    lowest packet that gives a frame after it.
    """
    try:
        if (first := next((f for f in islice(frames, lead + 1) if f.pts == key), None)) is None:
            raise _NoStartError
        opening = [first, *islice(frames, lead + 1 if lead else 0)]
    except av.FFmpegError:
        raise _NoStartError from None
    no_later = len(table.position) if lead else key + 1
    following = min((frame.pts or 0 for frame in opening[1:]), default=no_later)
    return table.frames_before(following) - 1, chain(opening, frames)
