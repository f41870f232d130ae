"""TIFF stacks, through tifffile. Uncompressed ones are mapped."""

from __future__ import annotations

import io
import json
import logging
import math
import struct
import threading
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._optional import needed_for
from rima.io.blocks import Frames, map_on_threads
from rima.io.errors import file_size, reading
from rima.io.limits import MAX_FRAMES, check_frame_count, check_frame_size
from rima.io.pictures import like_first, open_picture, samples_of
from rima.io.pixels import SampleVideo
from rima.io.raw import Layout, RawVideo, check_length
from rima.io.video import Video

with needed_for("reading TIFF"):
    import tifffile
    from tifffile import PHOTOMETRIC, TIFF, TiffFile, TiffFrame, TiffPage

if TYPE_CHECKING:
    from collections.abc import Callable

    from PIL.Image import Image

# tifffile logs damage and goes on. Here damage is an error, which says it once.
tifffile.logger().addHandler(logging.NullHandler())

_FORMAT = "TIFF stack"
_LEVELS = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.RGB)


def open_tiff(path: Path, threads: int) -> Video:
    """A page for each frame. Only pages are looked at: some kinds of series name other files."""
    with open_file(path) as tiff:
        first = _page(tiff)
        places = places_of_pages(path, tiff)
        frames = declared = declared_frames(tiff, first)
        # ImageJ describes only the first page of a stack above 4 GB.
        if len(places) > 1 or not _is_mappable(first):
            frames = len(places)
        check_length(declared, frames)
        check_frame_count(frames)
        if _is_mappable(first):
            start, size = first.dataoffsets[0], first.nbytes
            packed = range(start, start + frames * size, size)
            last = _page(tiff, places, len(places) - 1)
            is_packed = frames == declared and last.dataoffsets[0] == packed[len(places) - 1]
            if (offsets := packed if is_packed else _data_offsets(tiff, places)) is not None:
                dtype = np.dtype(first.dtype).newbyteorder(tiff.byteorder)
                return RawVideo(path, _FORMAT, offsets, Layout(dtype, first.shape))
    return _PagedTiff(path, places, threads)


def is_stack(path: Path) -> bool:
    """Whether this is a readable TIFF of several frames."""
    try:
        with reading(path):
            file_size(path)
            with open_file(path) as tiff:
                return _has_several_frames(tiff)
    except (ValueError, OSError):
        return False


def read_single_page(data: bytes) -> Frames:
    """The samples of a TIFF that is one frame of a folder."""
    with open_file(io.BytesIO(data)) as tiff:
        if _has_several_frames(tiff):
            raise ValueError("is a stack, not one frame: open it by itself")
        return decode_page(_page(tiff), lambda: open_picture(io.BytesIO(data), "TIFF"))


def open_file(file: Path | io.BytesIO) -> TiffFile:
    """Without the dialects for which tifffile would load every page at once."""
    return TiffFile(file, is_lsm=False, is_ndpi=False, is_scanimage=False)


def _has_several_frames(tiff: TiffFile) -> bool:
    if declared_frames(tiff, _page(tiff)) > 1:
        return True
    return bool(tiff.pages.is_multipage) and not tiff.pages.get(1).aspage().is_reduced


def places_of_pages(path: Path, tiff: TiffFile) -> list[int]:
    """Each page points to the next, and the last to 0.

    tifffile takes a broken chain for a shorter one, and can follow a looping one for ever.
    """
    layout, size = tiff.tiff, tiff.filehandle.size
    count, pointer = struct.Struct(layout.tagnoformat), struct.Struct(layout.offsetformat)
    places: dict[int, None] = {}
    place = tiff.pages.first.offset
    with path.open("rb") as file, suppress(struct.error, OverflowError, OSError, ValueError):
        while 0 < place < size and place not in places and len(places) <= MAX_FRAMES:
            file.seek(place)
            (tags,) = count.unpack(file.read(count.size))
            if tags == 0:
                break
            file.seek(tags * layout.tagsize, io.SEEK_CUR)
            places[place] = None
            (place,) = pointer.unpack(file.read(pointer.size))
    if place and len(places) <= MAX_FRAMES:
        raise ValueError(f"is cut off or damaged: its pages break off after {len(places):,}")
    return list(places)


def _page(tiff: TiffFile, places: Sequence[int] = (), number: int = 0) -> TiffPage:
    if number:
        tiff.filehandle.seek(places[number])
    elif not tiff.pages:
        raise ValueError("is cut off or damaged: it has no first page")
    page = TiffPage(tiff, number) if number else tiff.pages.first
    check_tags(page)
    check_frame_size(page.imagelength, page.imagewidth)
    if page.imagedepth > 1 or page.samplesperpixel > 4:
        raise ValueError(f"has pages of shape {page.shape}, which are not grey or colour frames")
    return page


def check_tags(page: TiffPage) -> None:
    """Refuse a page whose layout is not given in whole numbers. tifffile passes on any value."""
    sizes = (page.imagelength, page.imagewidth, page.imagedepth, page.samplesperpixel)
    starts, lengths = page.dataoffsets, page.databytecounts
    numbers = (*sizes, page.bitspersample, *starts, *lengths)
    if not all(isinstance(number, int | np.integer) and number >= 0 for number in numbers):
        raise ValueError(f"is damaged: the tags of page {page.index} make no sense")
    if not starts or len(starts) != len(lengths):
        raise ValueError(f"is cut off or damaged: the data of page {page.index} is missing")


def declared_frames(tiff: TiffFile, first: TiffPage) -> int:
    """The length that ImageJ or tifffile wrote into the first page's description."""
    axes: list[int] = []
    if first.is_imagej:
        about = tiff.imagej_metadata or {}
        axes = _counts([about.get(name, 1) for name in ("frames", "slices", "channels")])
        axes = axes if math.prod(axes) > 1 else _counts([about.get("images", 1)])
    elif (first.shaped_description or "").startswith("{"):
        shape = _counts(json.loads(first.description).get("shape"))
        while shape[-1:] == [1] and first.shape[-1] != 1:
            shape.pop()
        axes = shape[: -len(first.shape)]
    if sum(size > 1 for size in axes) > 1:
        raise ValueError(f"is a stack along several axes, {axes}: save one channel, over time")
    return int(math.prod(axes))


def _counts(stated: Any) -> list[int]:
    if not isinstance(stated, list) or not all(isinstance(count, int) for count in stated):
        raise ValueError("is damaged: its description does not give its shape in whole numbers")
    return stated


def _is_mappable(page: TiffPage) -> bool:
    return bool(page.is_final and page.photometric in _LEVELS and page.axes in ("YX", "YXS"))


def _data_offsets(tiff: TiffFile, places: list[int]) -> Frames | None:
    """Where each frame starts, if all are stored like the first."""
    first = _page(tiff)
    # A TiffFrame reads little more than where a page's data starts.
    frames = (TiffFrame(tiff, n, offset=at, keyframe=first) for n, at in enumerate(places))
    try:
        offsets = np.array([frame.dataoffsets[0] for frame in frames], np.int64)
    except (RuntimeError, ValueError, OverflowError, IndexError, struct.error):
        return None
    if offsets.min() < 0:
        return None
    # A page of another size shows as another step to the next, so each step is looked at once.
    _, examples = np.unique(np.diff(offsets), return_index=True)
    others = (_page(tiff, places, int(number)) for number in (*examples, len(places) - 1))
    alike = all(page.hash == first.hash and _is_mappable(page) for page in others)
    return offsets if alike else None


class _PagedTiff(SampleVideo):
    """Pages that are decoded one by one."""

    def __init__(self, path: Path, places: list[int], threads: int) -> None:
        self._threads = threads
        self._file = path.absolute()
        self._places = places
        (self._first,) = self._decoded(range(1))
        shape = (self._first.shape[0], self._first.shape[1])
        super().__init__(path, _FORMAT, len(places), shape, self._first.dtype)

    def _samples(self, start: int, stop: int, size: int) -> Generator[Frames]:
        numbers = range(len(self._places))[start:stop]
        for number, samples in zip(numbers, self._decoded(numbers), strict=True):
            yield like_first(samples, self._first, f"frame {number}")

    def _decoded(self, numbers: range) -> Generator[Frames]:
        with ExitStack() as files:

            @cache  # An open file has one position, so each thread needs its own.
            def opened(thread: int) -> tuple[TiffFile, Callable[[], Image]]:
                picture = cache(lambda: files.enter_context(open_picture(self._file, "TIFF")))
                return files.enter_context(open_file(self._file)), picture

            def decode(number: int) -> Frames:
                tiff, picture = opened(threading.get_ident())
                return decode_page(_page(tiff, self._places, number), picture)

            yield from map_on_threads(decode, numbers, min(self._threads, len(numbers) or 1))


def decode_page(page: TiffPage, in_pillow: Callable[[], Image]) -> Frames:
    """By itself tifffile lacks LZW, JPEG and odd depths, which Pillow has."""
    size = page.parent.filehandle.size
    strips = zip(page.dataoffsets, page.databytecounts, strict=True)
    if not all(0 < at < at + count <= size for at, count in strips):
        raise ValueError(f"is cut off or damaged: the data of page {page.index} is missing")
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if (
        page.compression in TIFF.DECOMPRESSORS
        and page.predictor in TIFF.UNPREDICTORS
        and page.bitspersample in (1, 8, 16, 32, 64)
        and (page.photometric in _LEVELS or is_inverted)
    ):
        samples = page.asarray(maxworkers=1)
        if not samples.size:
            raise ValueError(f"is damaged: page {page.index} holds no samples")
        samples = np.moveaxis(samples, 0, -1) if page.axes == "SYX" else samples
        return ~samples if is_inverted else samples
    if page.bitspersample > 8 and (page.samplesperpixel > 1 or is_inverted):
        raise ValueError("this kind of 16-bit TIFF needs one more package: pip install imagecodecs")
    picture = in_pillow()
    picture.seek(page.treeindex[0])
    return samples_of(picture)
