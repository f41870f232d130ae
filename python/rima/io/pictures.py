"""Frames that are pictures of their own: the files of a folder, or the pages of a TIFF."""

from __future__ import annotations

import io
import re
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._optional import needed_for
from rima.io.blocks import Frames, map_on_threads
from rima.io.errors import file_size, mixed_sizes, reading
from rima.io.limits import MAX_FRAME_SIDE, check_frame_size
from rima.io.listing import TIFF_SIGNATURES, list_pictures
from rima.io.pixels import SampleVideo

if TYPE_CHECKING:
    from PIL.Image import Image

_LARGEST_PICTURE_BYTES = 9 * MAX_FRAME_SIDE**2  # Four 16-bit channels, and headers.
_PLAIN_MODES = {"1", "L", "LA", "RGB", "RGBA", "I", "I;16", "I;16B", "F"}


class PictureFiles(SampleVideo):
    """A file for each frame: those of a folder in natural order, or one alone."""

    def __init__(self, path: Path, threads: int) -> None:
        is_folder = path.is_dir()
        self._files = list_pictures(path.absolute()) if is_folder else [path.absolute()]
        if not self._files:
            raise ValueError("holds no recording, and no PNG, BMP, JPEG or TIFF pictures")
        # With nothing to decompress, threads would only wait for one another.
        self._threads = 1 if self._files[0].suffix.lower() == ".bmp" else threads
        self._first = first = read_picture(self._files[0])
        shape = (first.shape[0], first.shape[1])
        format = "folder of pictures" if is_folder else "picture"
        super().__init__(path, format, len(self._files), shape, first.dtype)
        if doubt := _doubt_about_order([file.name for file in self._files]):
            self.notes.append(doubt)

    def _samples(self, start: int, stop: int, size: int) -> Generator[Frames]:
        def read(file: Path) -> Frames:
            return like_first(read_picture(file), self._first, file.name)

        return map_on_threads(read, self._files[start:stop], self._threads)


def _doubt_about_order(names: list[str]) -> str | None:
    parts = [re.fullmatch(r"(.*?)(\d*)(\D*)", name.casefold(), re.DOTALL) for name in names]
    patterns = [(part[1], bool(part[2]), part[3]) for part in parts if part]
    numbered: dict[tuple[str, str], str] = {}
    for name, part in zip(names, parts, strict=True):
        if part and part[2] and (twin := numbered.setdefault((part[1], part[2]), name)) != name:
            raise ValueError(
                f"holds two pictures of one frame, {twin} and {name}: "
                "give each series, such as the frames and their masks, its own folder"
            )
    for name, pattern in zip(names, patterns, strict=True):
        if pattern != patterns[0]:
            return f"{name} is not named like {names[0]}, but is taken for a frame too"
    steps = np.diff([float(part[2] or 0) for part in parts if part])
    if len(steps) and np.ptp(steps):
        jump = int(np.argmax(steps))
        return f"frames may be missing: the numbers jump from {names[jump]} to {names[jump + 1]}"
    return None


def like_first(picture: Frames, first: Frames, name: str) -> Frames:
    """The picture as a piece of one frame, if it has the size and depth of the first."""
    if picture.shape[:2] != first.shape[:2]:
        raise mixed_sizes(name, picture.shape, first.shape)
    if _depth(picture.dtype) != _depth(first.dtype):
        raise ValueError(
            f"has frames of mixed depths: {name} is {picture.dtype}, but the first is {first.dtype}"
        )
    return picture[None]


def _depth(dtype: np.dtype[Any]) -> tuple[str, int]:
    return dtype.kind.replace("b", "u"), dtype.itemsize


def read_picture(path: Path) -> Frames:
    with reading(path):
        if file_size(path) > _LARGEST_PICTURE_BYTES:
            raise ValueError("is too large to be one frame")
        data = path.read_bytes()  # At once: every further call would hand over the GIL again.
        if data.startswith(TIFF_SIGNATURES):
            from rima.io.tiff import read_single_page

            return read_single_page(data)
        with open_picture(io.BytesIO(data), "PNG", "BMP", "JPEG") as picture:
            check_frame_size(picture.height, picture.width)
            picture.decodermaxblock = len(data)  # type: ignore[attr-defined]
            is_deep_colour = picture.format == "PNG" and data[24] == 16 and data[25] != 0
            return read_deep_png(data) if is_deep_colour else samples_of(picture)


def open_picture(file: Path | io.BytesIO, *formats: str) -> Image:
    """Open a picture of one of Pillow's `formats`, whatever its suffix."""
    with needed_for("reading pictures"):
        from PIL import Image, UnidentifiedImageError

    try:
        return Image.open(file, formats=formats)
    except UnidentifiedImageError:
        raise ValueError("is damaged, or not a PNG, BMP, JPEG or TIFF picture") from None


def samples_of(picture: Image) -> Frames:
    """(rows, columns) of grey, or (rows, columns, channels)."""
    return np.asarray(picture if picture.mode in _PLAIN_MODES else picture.convert("RGB"))


def read_deep_png(data: bytes) -> Frames:
    """Pillow would keep only the upper 8 bits of 16-bit colour."""
    with needed_for("reading 16-bit colour PNG"):
        import av

    decoder = av.CodecContext.create("png", "r")
    decoder.thread_count = 1
    (frame,) = decoder.decode(av.Packet(data))
    samples: Frames = frame.to_ndarray(format="rgb48be")
    return samples
