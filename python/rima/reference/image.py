"""Segmenting a still image by its histogram."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rima.reference import gunmm, gunmm_mixture
from rima.reference.grey import to_grey
from rima.reference.median import median_filter
from rima.reference.thresholds import (
    Array,
    apply_rules,
    classify,
    drop_light_classes,
    find_plateaus,
    partition,
)

__all__ = ["segment_image"]

DEFAULTS: dict[str, Any] = {
    "classes": None,
    "max_classes": 256,
    "smoothing": None,
    "smallest_class": 0.01,
    "window": 24,
    "step": 1,
    "tolerance": 1 / 3,
    "strict": False,
    "strict_length": 0.15,
    "valley_depth": 0.4,
    "valley_pull": 0.5,
    "balance": 1.75,
    "epsilon": 0.02,
    "max_components": 8,
}
SMOOTHING = {
    "gunmm": "median_twice",
    "plateau": "median_mean",
    "mixture": "median_mean",
    "otsu": "none",
}


def segment_image(
    image: ArrayLike,
    method: str = "gunmm",
    classes: int | None = None,
    *,
    settings: Any = None,
    channel_axis: int | None = None,
) -> SimpleNamespace:
    """`.labels` and `.thresholds`, and for "mixture" `.error`. `settings` is read by attribute."""
    chosen = SimpleNamespace(
        **{name: getattr(settings, name, value) for name, value in DEFAULTS.items()}
    )
    chosen.classes = classes or chosen.classes
    image = np.asarray(image)
    if channel_axis is not None:
        planes = np.moveaxis(image, channel_axis, 0)
        each = [segment_image(plane, method, settings=chosen) for plane in planes]
        combinations = np.stack([result.labels.ravel() for result in each], axis=1)
        labels = np.unique(combinations, axis=0, return_inverse=True)[1].reshape(planes.shape[1:])
        return SimpleNamespace(labels=labels, thresholds=[result.thresholds for result in each])

    levels, low, step = to_levels(to_grey(image) if image.ndim == 3 else image, method)
    smoothed = smooth(levels, chosen.smoothing or SMOOTHING[method])
    if method == "gunmm" and chosen.smoothing is None and erases_classes(levels, smoothed):
        smoothed = levels
    last_levels, error = cut_levels(smoothed, method, chosen)
    thresholds = low + (last_levels if step is None else (last_levels + 0.5) * step)
    return SimpleNamespace(
        labels=classify(smoothed, last_levels), thresholds=thresholds, error=error
    )


def to_levels(image: Array, method: str) -> tuple[Array, Any, float | None]:
    """Integers from 0 to at most 65,535, the value of level 0 and, if it was changed, the step."""
    low, high = image.min().item(), image.max().item()
    if image.dtype.kind != "f" and high - low < 2**16:
        low = 0 if low >= 0 and high < 2**16 else low
        return image.astype(np.int64) - low, low, None
    if method == "plateau" and low >= 0 and high <= 1:
        low, high = 0, 1
    span = float(high - low) or 1.0
    levels = np.rint((image.astype(np.float64) - low) * (65535 / span))
    return levels.astype(np.int64), low, span / 65535


def smooth(levels: Array, smoothing: str) -> Array:
    """A 3x3 median, then a 3x3 mean or another median."""
    if smoothing == "none":
        return levels
    median = median_filter(levels, 3)
    if smoothing == "median_twice":
        return median_filter(median, 3)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(median, 1, mode="edge"), (3, 3))
    return np.asarray((around.sum(axis=(2, 3)) + 4) // 9)


def erases_classes(levels: Array, smoothed: Array) -> bool:
    """Whether neighbours are unrelated, so that smoothing moves pixels between clear humps."""
    grid = np.arange(256).reshape(16, 16)
    places = grid * levels.shape[0] // 256, grid.T * levels.shape[1] // 256
    if 3 * np.mean((levels[places] - smoothed[places]) ** 2) <= levels[places].var():
        return False
    defaults = SimpleNamespace(**DEFAULTS)
    if not gunmm.has_clear_humps(histogram(levels, "gunmm")[0], defaults):
        return False
    cuts = cut_levels(levels, "gunmm", defaults)[0]
    is_impulse = (levels == levels.min()) | (levels == levels.max())
    return bool(np.mean((classify(levels, cuts) != classify(smoothed, cuts)) & ~is_impulse) > 1 / 4)


def cut_levels(levels: Array, method: str, settings: Any) -> tuple[Array, float]:
    """The last level of each class but the brightest, and the mixture's error."""
    counts, first, width = histogram(levels, method)
    cuts, error = choose_cuts(counts, method, settings)
    return first + (np.array(cuts, np.int64) + 1) * width - 1, error


def histogram(levels: Array, method: str) -> tuple[Array, int, int]:
    """The counts that a method reads, and their `binning`."""
    first, width = binning(levels, method)
    return np.bincount((levels.ravel() - first) // width, minlength=256), first, width


def binning(levels: Array, method: str) -> tuple[int, int]:
    """The first level of the histogram, and the levels in each of its bins."""
    low, high = int(levels.min()), int(levels.max())
    if high < 256 or method == "otsu" or (method == "gunmm" and len(np.unique(levels)) <= 4096):
        return 0, 1
    if method == "plateau":
        return 0, 2 ** (high.bit_length() - 8)
    return low, -(-(high + 1 - low) // (4096 if method == "gunmm" else 256))


def choose_cuts(counts: Array, method: str, settings: Any) -> tuple[list[int], float]:
    """The last bin of each class but the brightest, and the mixture's error."""
    if method == "gunmm":
        return gunmm.thresholds(counts, settings.classes, settings), np.nan
    if method == "otsu":
        levels = np.flatnonzero(counts)
        classes = settings.classes or min(2, len(levels), settings.max_classes)
        return levels[partition(levels - levels[0], counts[levels], classes)].tolist(), np.nan
    if method == "mixture":
        terms, error = gunmm_mixture.fit(counts, settings)
        cuts = gunmm_mixture.cuts(counts, terms)
    else:
        names = ("window", "step", "tolerance", "strict", "strict_length")
        plateaus = find_plateaus(counts, **{name: getattr(settings, name) for name in names})
        cuts, error = apply_rules(counts, plateaus, settings.tolerance), np.nan
    return adjust(
        counts, drop_light_classes(counts, cuts, settings.smallest_class), settings
    ), error


def adjust(counts: Array, cuts: list[int], settings: Any) -> list[int]:
    """Keep or add the cuts that leave the least variance, for the number of classes asked for."""
    levels = np.flatnonzero(counts)
    # By the index of the level below; of two cuts between the same levels, the lower stays.
    found = {
        int(np.sum(levels <= cut)) - 1: cut
        for cut in reversed(cuts)
        if levels[0] <= cut < levels[-1]
    }
    classes = settings.classes or min(len(found) + 1, settings.max_classes)
    costs = np.zeros(len(levels) - 1)
    if classes <= len(found):
        costs[[point not in found for point in range(len(costs))]] = np.inf
    apart = [(point, point + 1) for point in found if classes > len(found)]
    points = partition(levels - levels[0], counts[levels], classes, costs, apart)
    return [found.get(point, int(levels[point])) for point in points]
