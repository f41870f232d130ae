"""Still images from files and arrays."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rima._atomic import StrPath
from rima._optional import needed_for
from rima.image.levels import Array
from rima.io.errors import file_size, reading
from rima.io.limits import check_image_size
from rima.io.listing import TIFF_SIGNATURES
from rima.kernels import to_grey

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

MAX_CHANNELS = 256
_FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "PPM")
_ORIENTATION = 0x0112


def read_image(path: StrPath, *, bands: bool = False) -> Array:
    """A picture as (rows, columns) or (rows, columns, 3), at its own depth and turned upright.

    Reads PNG, JPEG, TIFF, BMP, GIF, WebP, Netpbm and `.npy`. A palette is looked up and alpha is
    left out. With `bands`, a TIFF's pages or samples become the last axis, however many they are.
    """
    path = Path(path)
    with reading(path):
        file_size(path)
        with path.open("rb") as file:
            head = file.read(26)
        if head.startswith(b"\x93NUMPY"):
            return _checked(np.asarray(np.load(path, mmap_mode="r", allow_pickle=False)))
        if head.startswith(TIFF_SIGNATURES):
            from rima.image.tiff import read_tiff

            return _checked(_upright(*read_tiff(path, bands=bands)))
        return _upright(*_read_with_pillow(path, head))


def _read_with_pillow(path: Path, head: bytes) -> tuple[Array, object]:
    from rima.io.pictures import open_picture, read_deep_png, samples_of

    with needed_for("reading pictures"):
        from PIL import Image
    try:
        opened = open_picture(path, *_FORMATS)
    except Image.DecompressionBombError as error:
        raise ValueError(f"is past Pillow's limit for a picture: {error}") from None
    with opened as picture:
        check_image_size(picture.height, picture.width)
        # Cameras add previews to a JPEG, which Pillow then calls MPO.
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise ValueError("holds several frames, not one picture")
        is_deep_colour = picture.format == "PNG" and head[24] == 16 and head[25] != 0
        if picture.mode == "P":
            samples = np.asarray(picture.convert("RGBA"))
        else:
            samples = read_deep_png(path.read_bytes()) if is_deep_colour else samples_of(picture)
        if samples.ndim == 3:
            samples = samples[..., 0] if samples.shape[2] == 2 else samples[..., :3]
        return samples, picture.getexif().get(_ORIENTATION)


def _upright(samples: Array, orientation: object) -> Array:
    """EXIF and TIFF number the eight ways in which stored rows and columns can lie."""
    if orientation in (5, 6, 7, 8):
        samples = samples.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        samples = samples[:, ::-1]
    if orientation in (3, 4, 7, 8):
        samples = samples[::-1]
    return samples


def _checked(image: Array) -> Array:
    if image.dtype.kind not in "buif":
        raise TypeError(f"an image must hold real numbers, got {image.dtype}")
    if image.ndim not in (2, 3) or image.size == 0:
        raise ValueError(
            f"an image is (rows, columns) or (rows, columns, channels), got shape {image.shape}"
        )
    return image


def load(source: ArrayLike | StrPath, channel_axis: int | None) -> Array:
    """(rows, columns) of grey or, with `channel_axis`, (rows, columns, channels)."""
    if type(source) is np.ndarray:  # First, since the other tests are slow beside a small image.
        image = _checked(source)
    elif isinstance(source, str | os.PathLike):
        image = np.atleast_3d(read_image(source, bands=channel_axis is not None))
    elif hasattr(source, "getpalette") and source.getpalette():
        raise TypeError("a palette picture holds indices, not levels: pass its path, or convert it")
    elif np.ma.is_masked(source) if hasattr(source, "mask") else False:
        raise TypeError("a masked array's mask cannot be honoured: fill those pixels first")
    else:
        image = _checked(np.asarray(source))
    if channel_axis is not None:
        if image.ndim != 3:
            raise ValueError(f"channel_axis needs an image of three axes, got shape {image.shape}")
        image = np.moveaxis(image, channel_axis, -1)
        if image.shape[2] > MAX_CHANNELS:
            raise ValueError(f"{image.shape[2]} channels are past the limit of {MAX_CHANNELS}")
    check_image_size(image.shape[0], image.shape[1])
    return image if channel_axis is not None or image.ndim == 2 else _grey(image)


def _grey(image: Array) -> Array:
    if image.shape[2] == 1:
        return image[..., 0]
    if image.shape[2] not in (3, 4):
        raise ValueError(
            f"an image of shape {image.shape} is neither grey, RGB nor RGBA: "
            "give channel_axis (--channels) to segment each of its channels"
        )
    if image.dtype.kind != "f" and image.dtype.char not in "BH":
        fits = image.min() >= 0 and image.max() < 2**16
        image = image.astype(np.uint16 if fits else np.float64)
    return to_grey(image)
