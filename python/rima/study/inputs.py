"""The recordings in what a user named, and whether they have changed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from rima.io.listing import (
    HEADER_SUFFIXES,
    PICTURE_SUFFIXES,
    TIFF_SUFFIXES,
    described_by,
    list_folder,
    list_pictures,
    meta_file,
    photron_header,
)
from rima.study.folders import RECORD

_READABLE = {".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".gif", ".cine", ".mraw", ".npy"}
# The others are recordings too, so each gets a row that says why it was not read.
_RECORDING_SUFFIXES = _READABLE | {".bld", ".wmv", ".mpg", ".mpeg"}
# A few pictures beside recordings are snapshots of them, and no recording of their own.
_SNAPSHOTS_PER_RECORDING = 10


def find_recordings(inputs: Iterable[Path]) -> list[Path]:
    """Files as they are; for a folder of recordings, those at any depth within it.

    A folder without any stays in the list, so that it is reported when it is opened.
    """
    return [
        recording
        for path in inputs
        for recording in (list(_within(path, set())) if path.is_dir() else []) or [path]
    ]


def _within(folder: Path, visited: set[Path]) -> Iterator[Path]:
    if folder.resolve() in visited or (folder / RECORD).exists():
        return
    visited.add(folder.resolve())
    try:
        entries = list_folder(folder)
    except OSError:
        yield folder
        return
    files = [entry for entry in entries if not entry.is_dir()]
    recordings = {file for file in files if file.suffix.lower() in _RECORDING_SUFFIXES}
    pictures = [file for file in files if file.suffix.lower() in PICTURE_SUFFIXES]
    tiffs = [file for file in pictures if file.suffix.lower() in TIFF_SUFFIXES]
    if tiffs and (_is_stack(tiffs[0]) or _is_stack(tiffs[-1])):
        recordings.update(tiffs)
        pictures = [file for file in pictures if file not in recordings]
    stems = {file.stem for file in recordings}
    headers = {
        file
        for file in files
        if file.suffix.lower() in HEADER_SUFFIXES
        and file.stem not in stems
        and not file.with_suffix("").is_dir()
    }
    within = {entry: list(_within(entry, visited)) for entry in entries if entry.is_dir()}
    others = len(recordings) + sum(map(len, within.values()))
    if len(pictures) > max(1, _SNAPSHOTS_PER_RECORDING * others):
        yield folder
    else:
        recordings |= headers  # One whose frames are missing gets a row that says so.
    for entry in entries:
        yield from [entry] if entry in recordings else within.get(entry, ())


def _is_stack(path: Path) -> bool:
    from rima.io.tiff import is_stack

    return is_stack(path)


def state_of(path: Path) -> list[tuple[str, int, int, int]]:
    """Sizes and times of every file that is read for an input."""
    try:
        files = (list_pictures(path) or list_folder(path)) if path.is_dir() else [path]
        pixels = described_by(path) if path.suffix.lower() in HEADER_SUFFIXES else None
        files += filter(None, (pixels, meta_file(path), photron_header(path)))
        return [
            (file.name, (status := file.stat()).st_size, status.st_mtime_ns, status.st_ctime_ns)
            for file in files
            if not file.is_dir()
        ]
    except OSError:
        return []  # Opening the input will say what is wrong.
