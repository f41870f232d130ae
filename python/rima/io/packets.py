"""Where a container keeps each frame, and whether it keeps them all."""

from __future__ import annotations

import os
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rima._optional import needed_for
from rima.io.blocks import Frames
from rima.io.limits import MAX_FRAME_SIDE, MAX_FRAMES, check_frame_count
from rima.io.raw import check_length

with needed_for("reading a video"):
    import av

if TYPE_CHECKING:
    from collections.abc import Iterator

    from av.container import InputContainer
    from av.video.stream import VideoStream

AVI, MOV, MATROSKA, GIF, CINE = "avi", "mov", "matroska", "gif", "cine"
# Playlists, scripts and patterns are formats to FFmpeg too. Those left out here are refused
# before their first line is obeyed.
_FORMATS = ",".join([AVI, MOV, MATROSKA, GIF, CINE])
# An AVI's index points at the header of a chunk, and its packets at the data.
CHUNK_HEADER = 8
DECODER_LIMITS = {"max_pixels": str((MAX_FRAME_SIDE + 64) ** 2)}


def open_container(path: Path) -> InputContainer:
    """Open a file that holds a video, and nothing that it points to."""
    try:
        container = av.open(
            f"file:{path}",
            options=DECODER_LIMITS,
            container_options={"format_whitelist": _FORMATS, "protocol_whitelist": "file"},
        )
    except (FileNotFoundError, PermissionError):
        raise
    except av.FFmpegError:
        raise ValueError("is cut off or damaged: its headers cannot be read") from None
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise ValueError("holds no video that can be decoded")
    return container


def kind_of(container: InputContainer) -> str:
    """One of this module's names for formats."""
    return container.format.name.partition(",")[0]


class PacketTable(NamedTuple):
    """A value for each packet of a stream, in the file's order."""

    position: Frames
    size: Frames
    timestamp: Frames
    is_key: Frames
    is_hidden: Frames  # Cut away by an edit list, but perhaps needed to decode the others.

    @classmethod
    def of(cls, rows: Iterator[tuple[int, int, int, bool, bool]]) -> PacketTable:
        """The table with these rows."""
        table = np.fromiter(rows, np.dtype((np.int64, 5)))
        position, size, timestamp, is_key, is_hidden = table.T
        check_frame_count(int(np.sum(is_hidden == 0)))
        return cls(position, size, timestamp, is_key != 0, is_hidden != 0)

    def frames_before(self, packet: int | None = None) -> int:
        """How many frames the packets before this one give; by default, all packets."""
        return int(np.sum(~self.is_hidden[:packet]))


def read_index(container: InputContainer, file_size: int) -> PacketTable | None:
    """The table from the file's own index, if that lists every packet."""
    stream, kind = container.streams.video[0], kind_of(container)
    entries = stream.index_entries
    if kind in (MATROSKA, GIF) or (kind != CINE and stream.frames < 1) or len(entries) == 0:
        return None
    check_frame_count(len(entries))
    table = PacketTable.of(
        (entry.pos, entry.size, entry.timestamp, entry.is_keyframe, entry.is_discard)
        for entry in entries
    )
    if kind == AVI and not _reaches_declared_end(stream, table.timestamp):
        return None
    check_length(len(entries), int(np.sum(table.position + table.size <= file_size)))
    return table


def scan(container: InputContainer) -> PacketTable:
    """The table from reading every packet, without decoding any."""
    stream = container.streams.video[0]
    # Matroska stores, and seeks by, the time at which a frame is shown.
    time = attrgetter("pts" if kind_of(container) == MATROSKA else "dts")
    table = PacketTable.of(
        (packet.pos or 0, packet.size, time(packet) or packet.pts or 0, *_flags(packet))
        for packet in whole_packets(container)
    )
    if kind_of(container) == AVI and not _reaches_declared_end(stream, table.timestamp):
        check_length(stream.frames, len(table.timestamp))
    return table


def _flags(packet: av.Packet[VideoStream]) -> tuple[bool, bool]:
    return packet.is_keyframe, packet.is_discard


def _reaches_declared_end(stream: VideoStream, timestamps: Frames) -> bool:
    """An AVI's declared length counts ticks of its clock, and not every tick has a frame."""
    step = int(np.ceil(np.median(np.diff(timestamps)))) if len(timestamps) > 1 else 1
    return bool(timestamps[-1] + step >= stream.frames)


def whole_packets(container: InputContainer) -> Iterator[av.Packet[VideoStream]]:
    """The video's packets from the current place on, refusing any sign that some are lost."""
    stream = container.streams.video[0]
    for number, packet in enumerate(container.demux(stream)):
        if packet.is_corrupt:
            raise ValueError("is cut off or damaged: a frame is incomplete")
        if number > MAX_FRAMES:
            check_frame_count(number)
        if packet.size:
            yield packet


def check_gif_ending(path: Path) -> None:
    """Refuse a cut-off GIF, which has no index to give it away."""
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 4096))
        if not file.read().rstrip(b"\0\r\n ").endswith(b"\0;"):
            raise ValueError("is cut off: the mark that ends a GIF is missing")
