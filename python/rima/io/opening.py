"""`open_video`: the reader for a file, and its capture rate."""

from __future__ import annotations

import math
from pathlib import Path

from rima._atomic import StrPath
from rima._threads import thread_count
from rima.io.errors import file_size, reading
from rima.io.video import Video


def open_video(path: StrPath, fps: float | None = None, *, threads: int | None = None) -> Video:
    """Open a recording, reading little more than its headers."""
    path, threads = Path(path), thread_count(threads)
    if fps is not None and not 0 < fps < math.inf:
        raise ValueError(f"fps must be a positive number, got {fps}")
    with reading(path):
        file_size(path)
        with path.open("rb") as file:
            head = file.read(16)
        if head.startswith(b"\x93NUMPY"):
            from rima.io.npy import open_npy

            video = open_npy(path)
        else:
            from rima.io.container import ContainerVideo

            video = ContainerVideo(path, threads).mapped()
    if fps is not None:
        video.fps, video.fps_source = float(fps), "user"
    return video
