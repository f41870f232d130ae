"""What a folder holds, in the order that people expect."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from rima._atomic import StrPath

TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
TIFF_SUFFIXES = frozenset({".tif", ".tiff"})
PICTURE_SUFFIXES = frozenset({".png", ".bmp", ".jpg", ".jpeg", *TIFF_SUFFIXES})
HEADER_SUFFIXES = (".cihx", ".cih")


def natural_key(name: StrPath) -> tuple[list[str | int], str]:
    """A key that sorts `2` before `10`, whatever the letter case."""
    parts = re.split(r"(\d+)", str(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(name)


def list_folder(folder: Path, suffixes: Collection[str] = ("",)) -> list[Path]:
    """The entries in natural order, without hidden ones such as macOS's `._*`."""
    endings = tuple(suffixes)
    names = os.listdir(folder)  # noqa: PTH208  # Paths are slow to make, and most may be dropped.
    wanted = (name for name in names if name[0] != "." and name.lower().endswith(endings))
    return [folder / name for name in sorted(wanted, key=natural_key)]


def list_pictures(folder: Path) -> list[Path]:
    """The PNG, BMP, JPEG and TIFF files, in natural order."""
    return list_folder(folder, PICTURE_SUFFIXES)


def beside(path: Path, *suffixes: str) -> Path | None:
    """The first file with the name of `path` and one of these suffixes, in either case."""
    named = path.resolve() if path.is_dir() else path.with_suffix("")
    for suffix in suffixes:
        for spelling in (suffix, suffix.upper(), suffix.title()):
            if os.path.isfile(sibling := f"{named}{spelling}"):  # noqa: PTH113  # Never raises.
                return Path(sibling)
    return None


def meta_file(path: Path) -> Path | None:
    """A recording's `.meta`. OpenHSV writes one for `a.mp4` and `a_lossless.mp4` together."""
    twin = path.parent / path.name.replace("_lossless.", ".")
    return beside(path, ".meta") or beside(twin, ".meta")


def photron_header(path: Path) -> Path | None:
    """The header beside a recording, or the only one among a folder's pictures."""
    within = list_folder(path, HEADER_SUFFIXES) if path.is_dir() else []
    headers = {file.stem: file for file in within}
    return headers.popitem()[1] if len(headers) == 1 else beside(path, *HEADER_SUFFIXES)


def described_by(header: Path) -> Path | None:
    """The recording that a Photron header belongs to."""
    return beside(header, ".mraw", ".avi", ".mp4", ".mov")
