"""The paper's use of a segmentation: an image with one level for each class."""

from __future__ import annotations

import math
import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rima._atomic import StrPath, replacing
from rima._optional import needed_for
from rima.image.levels import Array
from rima.image.reading import load
from rima.image.result import ImageSegmentation
from rima.image.segment import segment_image

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


class Compression(NamedTuple):
    """What a palette PNG saved and lost.

    Attributes:
        bits: for each pixel, ceil(log2 classes) or the next size that PNG has: 1, 2, 4 or 8.
        bit_ratio: the bits of a pixel of the grey or colour image that was segmented, over `bits`.
        ratio: that image's bytes over the file's, PNG's own packing included.
        psnr_db: of the file's pixels against that image's. Infinite if nothing was lost.
        file_bytes: the file's size.
    """

    bits: int
    bit_ratio: float
    ratio: float
    psnr_db: float
    file_bytes: int


def compress_image(
    source: ArrayLike | StrPath,
    path: StrPath,
    segmentation: ImageSegmentation | None = None,
    *,
    channel_axis: int | None = None,
) -> Compression:
    """Write a palette PNG in which each class has its mean level.

    Args:
        source: the image, as for `segment_image`.
        path: the file to write, which may not be the source.
        segmentation: the image's classes; by default those of `segment_image`.
        channel_axis: as for `segment_image`. The palette then has the colours of an RGB image.
    """
    if (
        isinstance(source, str | os.PathLike)
        and Path(path).exists()
        and Path(path).samefile(source)
    ):
        raise ValueError(f"{path} is the source, which compressing would destroy")
    if channel_axis is None and segmentation and len(segmentation.channels) > 1:
        channel_axis = -1
    image = load(source, channel_axis)
    if segmentation is None:
        segmentation = segment_image(image, channel_axis=None if channel_axis is None else -1)
    labels, classes, planes = segmentation.labels, segmentation.classes, np.atleast_3d(image)
    if labels.shape != image.shape[:2]:
        raise ValueError(f"the labels are {labels.shape}, but the image is {image.shape[:2]}")
    if planes.shape[2] not in (1, 3) or classes > 256:
        raise ValueError(
            "a palette holds up to 256 classes of grey or RGB, "
            f"not {classes} of {planes.shape[2]} channels"
        )
    black, white = display_range(image)
    unit = (white - black) / 255
    _, means = class_means(planes, labels, classes)
    palette = np.rint((means - black) / unit).clip(0, 255).astype(np.uint8)
    bits = next(bits for bits in (1, 2, 4, 8) if classes <= 2**bits)
    with needed_for("writing pictures"):
        from PIL import Image
    picture = Image.fromarray(np.ascontiguousarray(labels))
    picture.putpalette(np.broadcast_to(palette, (classes, 3)).tobytes())
    with replacing(path) as partial:
        picture.save(partial, "PNG", bits=bits)
    squared_error = 0.0
    for band in _bands(len(planes)):
        squared_error += np.square((planes[band] - black) / unit - palette[labels[band]]).sum()
    psnr = 10 * math.log10(255**2 * image.size / squared_error) if squared_error else math.inf
    size = Path(path).stat().st_size
    return Compression(bits, 8 * image.nbytes / labels.size / bits, image.nbytes / size, psnr, size)


def display_range(image: Array) -> tuple[float, float]:
    """The values shown as black and white: the scale of 0 to 1, or of the bits in use."""
    low, high = float(image.min()), float(image.max())
    if image.dtype.kind in "fb" and low >= 0 and high <= 1:
        return 0.0, 1.0
    if image.dtype.kind != "f" and low >= 0:
        return 0.0, float(2 ** max(int(high).bit_length(), 8) - 1)
    return low, high if high > low else low + 1


def class_means(planes: Array, labels: Array, classes: int) -> tuple[Array, Array]:
    """Each class's pixels, and its mean in each channel as (classes, channels)."""
    sizes, sums = np.zeros(classes, np.int64), np.zeros((classes, planes.shape[2]))
    for band in _bands(len(planes)):
        indices = labels[band].ravel().astype(np.intp)
        sizes += np.bincount(indices, minlength=classes)
        for channel, values in enumerate(np.moveaxis(planes[band], -1, 0)):
            sums[:, channel] += np.bincount(indices, values.ravel(), classes)
    return sizes, sums / np.maximum(sizes, 1)[:, np.newaxis]


def _bands(rows: int) -> list[slice]:
    """A few rows at a time, since the arithmetic widens each pixel to 16 bytes."""
    return [slice(row, row + 128) for row in range(0, rows, 128)]
