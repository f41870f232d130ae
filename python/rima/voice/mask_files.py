"""Masks that another tool saved as pictures or as a video."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rima.glottis import Masks, Segmentation
from rima.io.errors import reading

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.io import Video

_BLOCK_PIXELS = 1 << 22
# Levels up to this are the numbers of classes, not shades.
_HIGHEST_LABEL = 8


def _grey_share(block: NDArray[Any], brightest: int) -> float:
    """The share of the pixels that are neither dark nor bright, if they outnumber the bright."""
    lit, bright = (np.count_nonzero(block > int(share * brightest)) for share in (0.1, 0.7))
    return (lit - bright) / block.size if lit > 2 * bright else 0


def _cut(video: Video, brightest: int) -> Masks | int:
    """The masks, cut at half the brightest level; or a higher one, if a block proves it wrong."""
    rows, columns = video.frame_shape
    parts: list[Masks] = []
    grey, several_labels = 0.0, False
    for block in video.blocks(max(_BLOCK_PIXELS // (rows * columns), 1)):
        if (top := int(block.max())) > 1.25 * brightest:
            if any(part.runs.size for part in parts):
                return top
            brightest = top
        if brightest <= _HIGHEST_LABEL:
            several_labels |= bool(((block > 0) & (block != brightest)).any())
        grey += _grey_share(block[::4], brightest) * len(block)
        parts.append(Masks.from_dense(block > brightest // 2))
    masks = Masks.concatenate(parts)
    if grey > 0.02 * len(masks):
        raise ValueError("holds grey pictures, not masks: `rima glottis` segments a recording")
    if several_labels:
        raise ValueError("holds several labels: save the glottis alone, bright on black")
    if masks.area.mean() > rows * columns / 2:
        raise ValueError("is mostly bright: in masks the glottis must be bright on black")
    return masks


def read_masks(video: Video) -> Segmentation:
    """Take an opened video, TIFF stack or folder of pictures as masks of the glottis.

    The glottis is what is brighter than half the brightest level, so that 0 and 1, 0 and 255, and
    the ripples of lossy compression all do.
    """
    with reading(video.path):
        if video.path.is_dir() and video.notes:
            raise ValueError(f"{video.notes[0]}. Cycles can be timed only with one mask a frame")
        masks: Masks | int = 0
        while isinstance(masks, int):
            masks = _cut(video, masks)
    segmentation = Segmentation.from_masks(masks, video.fps)
    segmentation.fps_source = video.fps_source
    return segmentation
