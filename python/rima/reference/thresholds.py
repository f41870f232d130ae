"""Thresholds from a histogram: Otsu's, and the plateau scan of Teodorescu and Rusu."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["classify", "find_plateaus", "threshold_multiotsu", "threshold_otsu"]

Array = NDArray[Any]


def classify(image: ArrayLike, thresholds: ArrayLike) -> NDArray[np.uint8]:
    """The number of thresholds below each pixel."""
    above = np.asarray(image)[..., np.newaxis] > np.asarray(thresholds)
    return np.asarray(above.sum(axis=-1), np.uint8)


def threshold_otsu(image: ArrayLike) -> Any:
    """The level that parts an integer image into the two classes of least variance."""
    levels = np.unique(image)
    return levels[0] if len(levels) == 1 else threshold_multiotsu(image, 2)[0]


def threshold_multiotsu(image: ArrayLike, classes: int = 3) -> Array:
    """The levels that part an integer image into the classes of least variance."""
    levels, counts = np.unique(image, return_counts=True)
    return np.asarray(levels[partition(levels - float(levels[0]), counts, classes)])


def partition(
    positions: Array,
    weights: Array,
    classes: int,
    cut_costs: Array | None = None,
    apart: Sequence[tuple[int, int]] = (),
) -> list[int]:
    """The last point of each class but the top one, by trying every start for every class.

    A cut after point i costs `cut_costs[i]`, and no class holds both points of a pair in `apart`.
    """
    size = len(weights)
    if size < classes:
        raise ValueError(f"{size} different levels cannot make {classes} classes")
    mass, moment = (np.cumsum([0.0, *values]) for values in (weights, weights * positions))
    start, stop = np.indices((size + 1, size + 1))
    allowed = start < stop
    for low, high in apart:
        allowed &= (start > low) | (stop <= high)
    gain = np.full(start.shape, -np.inf)
    gain[allowed] = (moment[stop] - moment[start])[allowed] ** 2
    gain[allowed] /= (mass[stop] - mass[start])[allowed]
    costs = np.zeros(size + 1) if cut_costs is None else np.array([0, *cut_costs, 0])
    best, starts = gain[0], []
    for _ in range(classes - 1):
        totals = (best - costs)[:, np.newaxis] + gain
        best = totals.max(axis=0)
        starts.append(totals.argmax(axis=0))
    stops = [size]
    for start_by_stop in reversed(starts):
        stops.append(int(start_by_stop[stops[-1]]))
    return [stop - 1 for stop in reversed(stops[1:])]


def windows(values: Array, size: int) -> Array:
    """Every stretch of `size` values."""
    return np.lib.stride_tricks.sliding_window_view(values, size)


def smooth_histogram(histogram: Array) -> Array:
    """The running median of five bins, then its running sum of five."""
    median = np.sort(windows(np.pad(histogram, 2, mode="edge"), 5))[:, 2]
    return np.asarray(windows(np.pad(median, 2, mode="edge"), 5).sum(axis=1))


def scan(heights: Array, limit: float, window: int, step: int) -> list[tuple[int, int]]:
    """Windows whose range is under `limit`, joined where they share a bin."""
    plateaus: list[tuple[int, int]] = []
    for first in range(0, len(heights) - window + 1, step):
        if np.ptp(heights[first : first + window]) < limit:
            joins = plateaus and first <= plateaus[-1][1]
            plateaus.append((plateaus.pop()[0] if joins else first, first + window - 1))
    return plateaus


def strict_scan(heights: Array, limit: float, length: int) -> list[tuple[int, int]]:
    """The paper's conditions i to iii: the longest flat intervals, from the lowest level up."""
    plateaus, first = [], 0
    while first < len(heights):
        rest = heights[first:]
        flat = int(np.sum(np.maximum.accumulate(rest) - np.minimum.accumulate(rest) < limit))
        if flat >= length:
            plateaus.append((first, first + flat - 1))
        first += flat if flat >= length else 1
    return plateaus


def find_plateaus(
    histogram: ArrayLike,
    *,
    window: int = 24,
    step: int = 1,
    tolerance: float = 1 / 3,
    strict: bool = False,
    strict_length: float = 0.15,
) -> NDArray[np.intp]:
    """The first and last bin of each stretch where the smoothed histogram is nearly constant."""
    counts = np.asarray(histogram, np.int64)
    heights, limit = smooth_histogram(counts), tolerance * (5 * counts.sum()) / len(counts)
    if strict:
        plateaus = strict_scan(heights, limit, int(np.ceil(strict_length * len(counts))))
    else:
        plateaus = scan(heights, limit, window, step)
    return np.array(plateaus, np.intp).reshape(-1, 2)


def apply_rules(counts: Array, plateaus: Array, tolerance: float) -> list[int]:
    """Thresholds at the ends of the plateaus, after the paper's rules 1 and 2."""
    heights, top = smooth_histogram(counts), len(counts) - 1
    margin = tolerance * (5 * counts.sum()) / len(counts) / 2
    # Gap i lies before plateau i, strictly between these two bins.
    edges = [-1, *plateaus.ravel().tolist(), top + 1]
    gaps = list(zip(edges[::2], edges[1::2], strict=True))

    def kind(before: int, after: int) -> str:
        inside = heights[before + 1 : after]
        left, right = heights[max(before, 0)], heights[min(after, top)]
        if not inside.size:
            return "empty"
        if inside.max() - max(left, right) > margin:
            return "hump"
        if min(left, right) - inside.min() > margin:
            return "valley"
        return "rising" if right > left else "falling"

    kinds = [kind(*gap) for gap in gaps]
    summit = [False, *(pair == ("rising", "falling") for pair in pairwise(kinds)), False]
    cuts = set()
    for index, (before, after) in enumerate(gaps):
        if summit[index]:
            cuts.add(after - 1)
        elif summit[index + 1]:
            cuts.add(before)
        elif kinds[index] != "hump" and 0 < index < len(plateaus):
            cuts.add((before + after) // 2)
        else:
            cuts |= {before, after - 1}
    return sorted(cut for cut in cuts if 0 <= cut < top)


def drop_light_classes(counts: Array, cuts: list[int], smallest: float) -> list[int]:
    """Give each class of at most `smallest` of the pixels to its neighbours, the lightest first."""
    cuts = list(cuts)
    while cuts:
        sizes = np.add.reduceat(counts, [0, *(cut + 1 for cut in cuts)])
        lightest = int(sizes.argmin())
        if sizes[lightest] > smallest * counts.sum():
            break
        if 0 < lightest < len(cuts):
            cuts[lightest - 1 : lightest + 1] = [(cuts[lightest - 1] + cuts[lightest]) // 2]
        else:
            del cuts[min(lightest, len(cuts) - 1)]
    return cuts
