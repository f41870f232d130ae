"""Small tools for waveforms."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Floats = NDArray[np.float64]


def bridged(values: Floats) -> Floats:
    """The values with straight lines across their NaNs. At least one must be a number."""
    known = np.flatnonzero(~np.isnan(values))
    if len(known) == len(values):
        return values
    return np.interp(np.arange(len(values)), known, values[known])


def median(values: Floats) -> Floats:
    """The middle value along the last axis. On few values `np.median` takes ten times as long."""
    return np.sort(values)[..., values.shape[-1] // 2]


def moving_mean(values: Floats, width: Floats | float) -> Floats:
    """The mean over `width` samples around each, which may be fractional and vary.

    Near the ends the window keeps its width and is no longer centred.
    """
    count = len(values)
    borders, sums = np.arange(count + 1.0), np.concatenate([[0], np.cumsum(values)])
    width = np.minimum(width, count)
    start = np.clip(borders[:-1] + 0.5 - width / 2, 0, count - width)
    total = np.interp(start + width, borders, sums) - np.interp(start, borders, sums)
    return np.asarray(total / width)


def steadied(values: Floats, width: int, most: Floats) -> Floats:
    """The values moved towards those of their neighbours, each by `most` at most."""
    return values + np.clip(moving_mean(moving_mean(values, width), width) - values, -most, most)


def window_starts(count: int, size: int, hop: int) -> NDArray[np.int64]:
    """Where evenly spread windows start, at most `hop` apart, that cover `count` samples."""
    return np.linspace(0, count - size, -((size - count) // hop) + 1).round().astype(np.int64)


def neighbours(values: Floats, reach: int) -> Floats:
    """(n, 2 reach + 1): each value with those around it, the ends being repeated."""
    around = np.arange(len(values))[:, None] + np.arange(-reach, reach + 1)
    return values.take(around, mode="clip")


def stretches(flags: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(n, 2): the start and stop of each stretch of true flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
