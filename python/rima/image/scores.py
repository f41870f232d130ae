"""How well an image's classes agree with people's segmentations."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rima import kernels
from rima.image.levels import Array

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

SCORES = ("pri", "covering", "dice")


def score_image(labels: ArrayLike, truth: ArrayLike | Sequence[ArrayLike]) -> dict[str, float]:
    """Scores from 0 to 1 against one person's segmentation, or their means against several.

    Args:
        labels: (rows, columns) of classes.
        truth: (rows, columns) with one value for each region, or a list of such.

    Returns:
        "pri": the share of pairs of pixels on which both agree whether they lie in one region. The
            regions of `labels` are the 4-connected parts of its classes.
        "covering": each true region's best IoU with one of those, weighted by its area.
        "dice": of the truth's non-zero pixels with the classes above, or below, the cut that suits
            them best. NaN if the truth has no zero or nothing else, and so no background.
    """
    labels = np.asarray(labels)
    if labels.ndim != 2 or labels.size < 2 or labels.dtype.kind not in "bui":
        raise ValueError(
            f"labels must be (rows, columns) of integers, got {labels.shape} {labels.dtype}"
        )
    classes, regions = numbered(labels), np.zeros(labels.shape, np.int64)
    count = 0
    for label in range(int(classes.max()) + 1):
        parts, found = kernels.label(mask := classes == label)
        regions += (parts + count - 1) * mask
        count += found
    each = [
        (*_region_scores(regions, numbered(person)), _dice(classes, person != 0))
        for person in truths(truth, labels.shape)
    ]
    return dict(zip(SCORES, np.mean(each, axis=0).tolist(), strict=True))


def truths(truth: ArrayLike | Sequence[ArrayLike], shape: tuple[int, ...]) -> Array:
    """One or several segmentations as (people, rows, columns)."""
    people = np.asarray(truth)
    if people.shape[-2:] != shape or people.ndim > 3 or people.size == 0:
        raise ValueError(f"the image is {shape}, but its true segmentation is {people.shape}")
    return people.reshape(-1, *shape)


def numbered(image: Array) -> Array:
    """The same regions, numbered from 0 in the order of their values."""
    values, starts = image.ravel(), _run_starts(image.ravel())
    numbers = np.unique(values[starts], return_inverse=True)[1]
    return np.repeat(numbers, np.diff(starts, append=values.size)).reshape(image.shape)


def _run_starts(values: Array) -> Array:
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def _region_scores(regions: Array, true_regions: Array) -> tuple[float, float]:
    true_count, pixels = int(true_regions.max()) + 1, regions.size
    pairs = (regions * true_count + true_regions).ravel()
    starts = _run_starts(pairs)
    pairs, which = np.unique(pairs[starts], return_inverse=True)
    shared = np.bincount(which, np.diff(starts, append=pixels))
    ours, theirs = np.divmod(pairs, true_count)
    sizes, true_sizes = np.bincount(ours, shared), np.bincount(theirs, shared)
    disagreements = sizes @ sizes + true_sizes @ true_sizes - 2 * shared @ shared
    best = np.zeros(true_count)
    np.maximum.at(best, theirs, shared / (sizes[ours] + true_sizes[theirs] - shared))
    return 1 - disagreements / (pixels * (pixels - 1)), float(best @ true_sizes) / pixels


def _dice(classes: Array, objects: Array) -> float:
    if objects.all() or not objects.any():
        return np.nan
    sizes = np.bincount(classes.ravel())
    hits = np.bincount(classes[objects], minlength=len(sizes))
    dark_and_bright = [(hits, sizes), (hits[::-1], sizes[::-1])]
    dice = [2 * a.cumsum()[:-1] / (b.cumsum()[:-1] + hits.sum()) for a, b in dark_and_bright]
    return float(np.max(dice, initial=0))
