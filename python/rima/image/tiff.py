"""A TIFF as one picture, which may have bands."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rima._optional import needed_for
from rima.image.levels import Array
from rima.image.reading import MAX_CHANNELS
from rima.io.limits import MAX_IMAGE_PIXELS, check_image_size
from rima.io.pictures import like_first, open_picture
from rima.io.tiff import check_tags, declared_frames, decode_page, open_file, places_of_pages

with needed_for("reading TIFF"):
    from tifffile import EXTRASAMPLE, PHOTOMETRIC, TiffPage

if TYPE_CHECKING:
    from PIL.Image import Image

_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)
_MAX_SAMPLES = 4 * MAX_IMAGE_PIXELS


def read_tiff(path: Path, *, bands: bool) -> tuple[Array, object]:
    """The samples without alpha, and the orientation that is left to apply."""
    with open_file(path) as tiff, ExitStack() as stack:
        pages: list[TiffPage] = []
        if not tiff.pages:
            raise ValueError("is cut off or damaged: it has no first page")
        for number in range(len(places_of_pages(path, tiff))):
            page = tiff.pages.get(number).aspage()
            if not pages or not page.is_reduced:
                check_tags(page)
                pages.append(page)
            _check_size(pages, bands=bands)
        if declared_frames(tiff, pages[0]) > len(pages):
            raise ValueError("is a stack of several frames, not one picture")
        turned_by_pillow = False

        def in_pillow() -> "Image":
            nonlocal turned_by_pillow
            turned_by_pillow = True
            return stack.enter_context(open_picture(path, "TIFF"))

        layers = [_without_alpha(decode_page(page, in_pillow), page) for page in pages]
        orientation = None if turned_by_pillow else pages[0].tags.valueof("Orientation")
    if len(layers) > 1:
        layers = [like_first(layer, layers[0], "a later page")[0] for layer in layers]
        return np.dstack(layers), orientation
    return layers[0], orientation


def _check_size(pages: list[TiffPage], *, bands: bool) -> None:
    page = pages[-1]
    check_image_size(page.imagelength, page.imagewidth)
    if page.imagedepth > 1:
        raise ValueError(f"holds a volume of shape {page.shape}, not a picture")
    channels = sum(page.samplesperpixel - _has_alpha(page) for page in pages)
    if not bands and (len(pages) > 1 or (channels > 1 and page.photometric in _GREY)):
        raise ValueError(
            "holds several pages or bands: give channel_axis=-1 (--channels) to use them all"
        )
    if channels > MAX_CHANNELS or sum(page.size for page in pages) > _MAX_SAMPLES:
        raise ValueError(f"is past the limit of {MAX_CHANNELS} bands or {_MAX_SAMPLES:,} samples")


def _has_alpha(page: TiffPage) -> bool:
    return page.extrasamples[-1:] in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))


def _without_alpha(samples: Array, page: TiffPage) -> Array:
    if _has_alpha(page) and samples.shape[2:] == (page.samplesperpixel,):
        return samples[..., 0] if page.samplesperpixel == 2 else samples[..., :-1]
    return samples
