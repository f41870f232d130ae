"""Whether a Matroska file is whole. FFmpeg steps over a damaged part without a word."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

if TYPE_CHECKING:
    from av.container import InputContainer

    from rima.io.packets import PacketTable

# Segment, Cluster and BlockGroup hold the frames; Block and SimpleBlock are frames (RFC 9559).
_PARENTS, _BLOCKS = (0x18538067, 0x1F43B675, 0xA0), (0xA1, 0xA3)


def _element(file: BinaryIO, start: int) -> tuple[int, int, int | None]:
    """An EBML element's ID, where its content starts, and its size if stated (RFC 8794)."""
    file.seek(start)
    head = file.read(12).ljust(12, b"\xff")
    id_width = 9 - head[0].bit_length()
    if id_width > 4 or not head[id_width]:
        raise ValueError(f"is damaged at byte {start:,}")
    end = id_width + 9 - head[id_width].bit_length()
    unknown = (1 << 7 * (end - id_width)) - 1
    size = int.from_bytes(head[id_width:end]) & unknown
    return int.from_bytes(head[:id_width]), start + end, None if size == unknown else size


def check_ending(path: Path) -> int:
    """Refuse a file that is shorter than its header says. Returns where its content ends."""
    with path.open("rb") as file:
        _, content, size = _element(file, 0)
        _, content, size = _element(file, content + (size or 0))
        held = file.seek(0, os.SEEK_END)
    end = held if size is None else content + size
    if end > held:
        raise ValueError(f"is cut off: its header promises {end:,} bytes, but it holds {held:,}")
    return end


def is_evenly_timed(path: Path, container: InputContainer, table: PacketTable) -> bool:
    """False if the camera dropped frames. Frames that were lost from the file are an error."""
    stream = container.streams.video[0]
    if not stream.average_rate or not stream.time_base or not len(table.timestamp):
        return True
    tick = float(stream.time_base)
    times, longest = np.sort(table.timestamp) * tick, 1.5 / float(stream.average_rate) + tick
    step = np.diff(times).max(initial=0)
    # The file states one duration, which is the video's only if it holds nothing else.
    end = (container.duration or 0) / 1e6 if len(container.streams) == 1 else 0
    if end - times[-1] > max(longest, step + tick):
        raise ValueError(
            f"is cut off or damaged: it has no frames from {times[-1]:.3f} s to {end:.3f} s "
            "of its playing time"
        )
    if step > longest:
        _check_blocks(path, table)
    return bool(step <= longest)


def _check_blocks(path: Path, table: PacketTable) -> None:
    """Walk through the file's elements, and refuse it if FFmpeg missed one of the video's."""
    read, start, end = set(table.position.tolist()), 0, check_ending(path)
    with path.open("rb") as file:
        file.seek(int(table.position[0]))
        video_track = file.read(1)
        while start < end:
            name, content, size = _element(file, start)
            if name in _BLOCKS and content not in read:
                file.seek(content)
                if (track := file.read(1)) == video_track or track < b"\x81":
                    raise ValueError(f"is damaged at byte {start:,}")
            read.discard(content)
            start = content if name in _PARENTS else content + (size or 0)
    if read or start > end:
        raise ValueError("is damaged: the sizes of its parts do not add up")
