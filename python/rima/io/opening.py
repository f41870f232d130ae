"""`open_video`: the reader for a file, and its capture rate."""

from __future__ import annotations

import math
from pathlib import Path

from rima._atomic import StrPath
from rima._threads import thread_count
from rima.io.errors import file_size, reading
from rima.io.video import Video

# Each decoding thread holds frames, and more than these gain nothing.
_MOST_THREADS = 16
_CONTAINER_SIGNATURES = (b"RIFF", b"\x1aE\xdf\xa3", b"GIF8")
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"free", b"skip", b"wide", b"pnot")
_PICTURE_SIGNATURES = (b"\x89PNG", b"\xff\xd8\xff", b"BM")


def open_video(path: StrPath, fps: float | None = None, *, threads: int | None = None) -> Video:
    """Open a recording. Its frames stay on disk until they are asked for.

    Args:
        path: An AVI, MP4, MOV, MKV, GIF, Phantom `.cine`, Photron `.mraw` (or its header), TIFF
            stack or `.npy` file, a folder of pictures, or one picture. Its content decides how it
            is read.
        fps: The capture rate in frames/s. By default it comes from a sidecar file, else from
            timestamps, else from a container that claims 500 or more. It is never guessed.
        threads: How many threads may decode. By default, one for each core.

    Raises:
        ValueError: The file is empty, cut off, damaged, too large or of another kind. Damage that
            only decoding shows is raised when those frames are read.
    """
    # The readers load on first use, which keeps `import rima` quick.
    from rima.io import listing

    path, threads = Path(path), min(thread_count(threads), _MOST_THREADS)
    if fps is not None and not 0 < fps < math.inf:
        raise ValueError(f"fps must be a positive number, got {fps}")
    with reading(path):
        is_header = path.suffix.lower() in listing.HEADER_SUFFIXES and file_size(path)
        header = path if is_header else listing.photron_header(path)
        recording = listing.described_by(path) if is_header else path
        if recording is None:
            raise ValueError(f"is only a header, and there is no {path.stem}.mraw beside it")
    with reading(recording):
        video = _reader(recording, header, threads)
        if fps is not None:
            video.fps, video.fps_source = float(fps), "user"
        elif rate := _sidecar_rate(video, header, listing.meta_file(recording)):
            video.fps, video.fps_source = rate, "sidecar"
    return video


def _reader(path: Path, header: Path | None, threads: int) -> Video:
    if path.is_dir():
        from rima.io.pictures import PictureFiles

        return PictureFiles(path, threads)
    file_size(path)
    if path.suffix.lower() == ".bld":
        raise ValueError(
            "Richard Wolf's .bld format is not public, so rima cannot read it: "
            "export the recording as AVI"
        )
    if path.suffix.lower() == ".mraw":
        from rima.io.photron import Header, open_mraw

        if header is None:
            raise ValueError(f"needs its header, {path.stem}.cihx or {path.stem}.cih, beside it")
        return open_mraw(path, Header(header))
    return _reader_by_content(path, threads)


def _reader_by_content(path: Path, threads: int) -> Video:
    from rima.io.listing import TIFF_SIGNATURES

    with path.open("rb") as file:
        head = file.read(8)
    if head.startswith(b"\x93NUMPY"):
        from rima.io.npy import open_npy

        return open_npy(path)
    if head.startswith(TIFF_SIGNATURES):
        from rima.io.tiff import open_tiff

        return open_tiff(path, threads)
    if head.startswith(b"CI,\0"):
        from rima.io.cine import CineVideo

        return CineVideo(path, threads)
    if head.startswith(_CONTAINER_SIGNATURES) or head[4:] in _FIRST_BOXES:
        from rima.io.container import ContainerVideo

        return ContainerVideo(path, threads).mapped()
    if head.startswith(_PICTURE_SIGNATURES):
        from rima.io.pictures import PictureFiles

        return PictureFiles(path, threads)
    raise ValueError(
        "is not a recording that rima can read: its content is not AVI, MP4, MOV, MKV, GIF, "
        "cine, TIFF or .npy"
    )


def _sidecar_rate(video: Video, header_file: Path | None, meta_file: Path | None) -> float | None:
    if header_file:
        from rima.io.photron import Header

        header = Header(header_file)
        header.check_against(video)
        if rate := header.capture_rate():
            return rate
    if meta_file:
        from rima.io.sidecars import rate_in_meta

        return rate_in_meta(meta_file)
    return None
