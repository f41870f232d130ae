"""Koç and Çiloğlu's method and its Rayleigh baseline, with the paper's steps and equations."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rima.reference.median import median_filter
from rima.reference.mixture import Floats, GaussianMixture, improve, log_densities, start
from rima.reference.regions import label
from rima.reference.temporal import temporal_tv

Levels = NDArray[Any]
Box = tuple[int, int, int, int]
Blocks = Iterable[tuple[Levels, Levels]]
Decision = tuple[NDArray[np.bool_], bool, float]

BINS, BINS_PER_REFLECTANCE = 512, 64
REFLECTANCES = (np.arange(BINS) + 0.5) / BINS_PER_REFLECTANCE


class Location(NamedTuple):
    """The mask of eq. 6, the vertical slice image as (frames, rows), and its coherence."""

    box: Box
    slice_image: Floats
    coherence: float


def planar(
    blocks: Blocks, roi: Box | None, history: float = 0.25, **masking: Any
) -> Iterator[Decision]:
    """Steps 1 to 23."""
    histogram, mixture = np.zeros(BINS), None
    for surveyed, served in blocks:
        location = locate(surveyed, roi, **masking)
        if location is None:
            mixture = None
            yield from map(_not_found, served)
            continue
        light = illumination(location.slice_image)
        kept = 0.0 if mixture is None else history
        histogram = (1 - kept) * reflectance_histogram(
            location.slice_image, light
        ) + kept * histogram
        histogram[histogram < 1e-9] = 0
        mixture = fit_reflectance(histogram, mixture if kept else None)
        if mixture is None:
            yield from map(_not_found, served)
            continue
        # Eq. 10. The top level of a saturated pixel says nothing of its reflectance.
        limits = np.minimum(crossing(mixture) * light, np.iinfo(served.dtype).max)[:, None]
        for frame in served:
            yield _decide(frame, location, limits)


def rayleigh(
    blocks: Blocks, roi: Box | None, history: float = 0.25, **masking: Any
) -> Iterator[Decision]:
    """Steps 1 to 10, then a threshold for each masked frame. It keeps no history."""
    for surveyed, served in blocks:
        location = locate(surveyed, roi, **masking)
        if location is None:
            yield from map(_not_found, served)
            continue
        top, left, bottom, right = location.box
        for frame in served:
            yield _decide(frame, location, rayleigh_threshold(frame[top:bottom, left:right]))


def locate(
    block: Levels,
    roi: Box | None,
    contrast_transform: bool = True,
    k: float = 1.0,
    median_size: int = 9,
) -> Location | None:
    """Steps 2 to 12, or None if nothing moves."""
    top, left, bottom, right = roi or (0, 0, *block.shape[1:])
    frames = contrast_curve(block)[block] if contrast_transform else block
    variation = temporal_tv(frames[:, top:bottom, left:right]).astype(np.uint32)
    filtered = median_filter(variation, median_size)
    maxima = np.concatenate([filtered.max(axis=0), filtered.max(axis=1)])
    threshold = maxima.mean() + k * maxima.std()
    lowered = [maxima.max() / 2] if roi and maxima.max() / 2 < threshold else []
    for cut in [*lowered, threshold]:
        rows, columns = np.nonzero(most_active_region(filtered, cut))
        if len(rows) and (location := slice_through(block, rows + top, columns + left)):
            return location
    return None


def slice_through(block: Levels, rows: Levels, columns: Levels) -> Location | None:
    """Steps 9 to 12: the box around a region and its slice, or None if that shows no motion."""
    top, left, bottom, right = rows.min(), columns.min(), rows.max() + 1, columns.max() + 1
    slice_image = block[:, top:bottom, (left + right - 1) // 2].astype(np.float64)
    light = block[:, np.arange(1, 8, 2) * block.shape[1] // 8].sum(axis=(1, 2))
    alike = coherence(slice_image, light.std() / light.mean() if light.any() else 0)
    return Location((top, left, bottom, right), slice_image, alike) if alike else None


def contrast_curve(block: Levels) -> NDArray[np.uint8]:
    """Eq. 7 by level. I_High is the 90th percentile of spaced rows, each from the next frame."""
    frames, rows, columns = block.shape
    index = np.arange(min(-(-8192 // columns), rows))
    sample = block[index % frames, (2 * index + 1) * rows // (2 * len(index))]
    high = max(int(np.sort(sample, axis=None)[(sample.size - 1) * 9 // 10]), 1)
    shift = max(high.bit_length() - 8, 0)
    levels = np.arange(np.iinfo(block.dtype).max + 1) >> shift
    table = np.floor(255 * np.minimum(levels / (high >> shift), 1) ** 1.8 + 0.5)
    return np.asarray(table, np.uint8)


def most_active_region(variation: Levels, threshold: float) -> NDArray[np.bool_]:
    """Eq. 3 and 4: the region above the threshold whose mean variation is the largest."""
    inside = variation > threshold
    labels, count = label(inside, np.ones((3, 3)))
    means = np.bincount(labels[inside] - 1, variation[inside]) / np.bincount(labels[inside] - 1)
    return np.asarray(labels == 1 + means.argmax() if count else inside)


def coherence(slice_image: Floats, flicker: float) -> float:
    """How alike neighbouring rows change over time; 0 for noise or flicker. Not in the paper."""
    frames, rows = slice_image.shape
    changes = slice_image - slice_image.mean(axis=0)
    if rows < 2 or changes.std() < max(max(0.02, 1.5 * flicker) * slice_image.mean(), 1):
        return 0.0
    alike = min(float(np.mean(changes[:, 1:] * changes[:, :-1]) / changes.var()), 1.0)
    return alike if alike > max(0.5, 4 / np.sqrt((frames - 1) * (rows - 1))) else 0.0


def illumination(slice_image: Floats) -> Floats:
    """Step 13: L(y), the least-squares line through each row's mean."""
    means = slice_image.mean(axis=0)
    y = np.arange(len(means)) - (len(means) - 1) / 2
    slope = y @ slice_image.sum(axis=0) / (len(slice_image) * (y @ y))
    return np.asarray(np.maximum(slice_image.mean() + slope * y, 1))


def reflectance_histogram(slice_image: Floats, light: Floats) -> Floats:
    """Steps 14 and 17: each bin's share of R = I / L."""
    bins = np.minimum(slice_image * BINS_PER_REFLECTANCE / light, BINS - 1).astype(int)
    return np.bincount(bins.ravel(), minlength=BINS) / bins.size


def fit_reflectance(histogram: Floats, last: GaussianMixture | None) -> GaussianMixture | None:
    """Step 18: eq. 8 by EM, from the last block's mixture if there is one."""
    points, shares = REFLECTANCES[histogram > 0], histogram[histogram > 0]
    if len(points) < 2:
        return None
    floor = start(points, shares, 1, 0).variances[0] / 8
    return improve(last or start(points, shares, 2, floor), points, shares, floor, 1e-4, 2000)


def crossing(mixture: GaussianMixture) -> float:
    """Eq. 9: the reflectance between the two means at which both posteriors are equal."""
    low, high = mixture.means
    for _ in range(53):
        middle = (low + high) / 2
        glottis, other = log_densities(mixture, np.array([middle]))[:, 0]
        low, high = (middle, high) if glottis > other else (low, middle)
    return float(low)


def rayleigh_threshold(masked: Levels) -> int:
    """Fit p(x) = sum of w x / σ² exp(-x² / 2σ²) by EM; the first level that the brighter wins."""
    shift = max(int(masked.max()).bit_length() - 8, 0)
    levels = masked.ravel() >> shift
    counts, energy = np.bincount(levels, minlength=256), (np.arange(256) + 0.5) ** 2 / 2
    if levels.min() == levels.max():
        return 0
    dark = (np.arange(256) <= levels.mean()).astype(float)
    before = np.inf
    for _ in range(101):
        shares = counts * np.array([dark, 1 - dark])
        weights = shares.sum(axis=1)
        variances = shares @ energy / weights
        logs = np.log(weights / variances)[:, None] - energy / variances[:, None]
        dark = np.exp(logs[0] - np.logaddexp(*logs))
        if np.abs(before / variances - 1).max() < 1e-3:
            break
        before = variances
    wins = int(np.cumprod(logs[0] > logs[1]).sum())
    return min(wins << shift, int(np.iinfo(masked.dtype).max))


def _decide(frame: Levels, location: Location, limits: Floats | int) -> Decision:
    top, left, bottom, right = location.box
    across = frame[(top + bottom) // 2]
    if across.min() == across.max() or 2 * int(across.max()) < int(location.slice_image.mean()):
        return _not_found(frame)
    mask = np.zeros(frame.shape, bool)
    mask[top:bottom, left:right] = frame[top:bottom, left:right] < limits
    return mask, True, location.coherence


def _not_found(frame: Levels) -> Decision:
    return np.zeros(frame.shape, bool), False, 0.0
