"""Smooth, count, cut and label."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING

import numpy as np

from rima._atomic import StrPath
from rima._core import threshold as core
from rima._layout import in_c_order
from rima._threads import thread_count
from rima.image.levels import Array, Scale, to_bins, to_levels
from rima.image.reading import load
from rima.image.result import Channel, ImageSegmentation
from rima.image.settings import METHODS, ImageSettings
from rima.kernels import classify

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def segment_image(
    source: ArrayLike | StrPath,
    method: str | None = None,
    classes: int | None = None,
    threads: int | None = None,
    *,
    settings: ImageSettings | StrPath | None = None,
    channel_axis: int | None = None,
) -> ImageSegmentation:
    """Part an image into classes of brightness.

    Args:
        source: a picture's path, or an array (rows, columns) or (rows, columns, 3 or 4) of
            integers or floats. Colour is made grey, unless `channel_axis` is given.
        method: "gunmm" (the default, unless the settings name another), "plateau", "mixture" or
            "otsu".
        classes: their number. By default the histogram's shape decides, and "otsu" takes two.
        threads: all cores by default. The result does not depend on it.
        settings: an `ImageSettings`, or the path of a saved one.
        channel_axis: gives each channel along this axis its own thresholds. `labels` then numbers
            the combinations that occur.

    Source: Teodorescu and Rusu, "Image Segmentation Based on G-UN-MMs and Heuristics".

    >>> segment_image(np.repeat([[40, 40, 200, 200]], 3, axis=0)).thresholds
    array([120])
    """
    method, settings, parameters = resolve(method, classes, settings)
    threads = thread_count(threads)
    image = load(source, channel_axis)
    if channel_axis is None:
        labels, channel = _segment_plane(image, method, settings, parameters, threads)
        return ImageSegmentation(labels, [channel], None, method, settings)
    labels, combinations = np.zeros(image.shape[:2], np.uint8), np.zeros((1, 0), np.intp)
    channels = []
    for plane in np.moveaxis(image, -1, 0):
        own_labels, channel = _segment_plane(plane, method, settings, parameters, threads)
        labels, combinations = _combine(labels, combinations, own_labels)
        channels.append(channel)
    return ImageSegmentation(labels, channels, combinations, method, settings)


def resolve(
    method: str | None, classes: int | None, settings: ImageSettings | StrPath | None
) -> tuple[str, ImageSettings, core.Parameters]:
    """The method and settings that a call's arguments amount to."""
    if settings is not None and not isinstance(settings, ImageSettings):
        settings = ImageSettings.load(settings)
    return _resolve(method, classes, settings)


# Checking the settings would take longer than segmenting a small image.
@functools.lru_cache(maxsize=64, typed=True)
def _resolve(
    method: str | None, classes: int | None, settings: ImageSettings | None
) -> tuple[str, ImageSettings, core.Parameters]:
    settings = settings or ImageSettings()
    method = (settings.method or "gunmm") if method is None else method
    classes = settings.classes if classes is None else classes
    chosen = dataclasses.replace(settings, method=method, classes=classes)
    if settings.method not in (None, method):
        raise ValueError(f"the settings are for the method {settings.method}, not {method}")
    if settings.strict and method != "plateau":
        raise ValueError(f"strict is a variant of the method plateau, not of {method}")
    return method, chosen, core.Parameters(chosen)


def _segment_plane(
    image: Array, method: str, settings: ImageSettings, parameters: core.Parameters, threads: int
) -> tuple[Array, Channel]:
    plane, transposed = in_c_order(image)
    levels, scale = to_levels(plane, method)
    smoothing = settings.smoothing or METHODS[method]
    if smoothing == "none":
        smoothed, counts = levels, core.count(levels, threads)
    else:
        smoothed = np.empty(levels.shape, levels.dtype)
        counts, scrambled = core.smooth(levels, smoothing == "median_mean", smoothed, threads)
        if scrambled and method == "gunmm" and settings.smoothing is None:
            raw_counts = core.count(levels, threads)
            if _erases_classes(levels, raw_counts, smoothed, threads):
                smoothing, smoothed, counts = "none", levels, raw_counts
    histogram, scale = to_bins(counts, scale, method)
    if settings.classes and (found := int(np.count_nonzero(histogram))) < settings.classes:
        raise ValueError(
            f"the image has {found} different level{'s' * (found > 1)}"
            f"{'' if smoothing == 'none' else ' after smoothing'}, "
            f"too few for {settings.classes} classes"
        )
    cuts = core.cuts(histogram, method, parameters)
    last_levels = scale.last_level(cuts[0])
    if smoothed.itemsize == 1 and smoothed is not plane:
        labels = smoothed
        core.classify_in_place(labels, bytes(last_levels))
    else:
        labels = np.empty(smoothed.shape, np.uint8)
        core.classify(smoothed, np.array(last_levels, smoothed.dtype), labels, threads)
    return labels.T if transposed else labels, Channel(histogram, scale, *cuts)


def _erases_classes(levels: Array, counts: Array, smoothed: Array, threads: int) -> bool:
    """Whether the levels form clear humps, and smoothing moved over a quarter to another one.

    The darkest and the brightest level do not count, since salt and pepper are meant to go.
    """
    histogram, scale = to_bins(counts, Scale(), "gunmm")
    defaults = resolve(None, None, None)[2]
    if not core.has_clear_humps(histogram, defaults):
        return False
    cuts = scale.last_level(core.cuts(histogram, "gunmm", defaults)[0])
    moved = classify(levels, cuts, threads=threads) != classify(smoothed, cuts, threads=threads)
    moved &= (levels > levels.min()) & (levels < levels.max())
    return bool(4 * np.count_nonzero(moved) > moved.size)


def _combine(labels: Array, combinations: Array, more: Array) -> tuple[Array, Array]:
    """Split the classes so far by one more channel's, and number those that occur."""
    classes = int(more.max()) + 1
    possible = len(combinations) * classes
    codes = labels.astype(np.min_scalar_type(possible)) * classes + more
    occurs = np.zeros(possible, bool)
    occurs[codes] = True
    earlier, added = np.divmod(np.flatnonzero(occurs), classes)
    numbers = (np.cumsum(occurs) - 1).astype(np.min_scalar_type(len(added) - 1))
    return numbers.take(codes), np.column_stack([combinations[earlier], added])
