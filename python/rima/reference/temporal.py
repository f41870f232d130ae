"""Temporal total variation."""

import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima.reference.grey import to_grey

__all__ = ["temporal_tv"]


def temporal_tv(video: ArrayLike) -> NDArray[np.int64]:
    """Koç and Çiloğlu's eq. 1: the sum over n of |I(n + 1) - I(n)|."""
    frames = np.asarray(video)
    frames = to_grey(frames) if frames.ndim == 4 else frames
    total = np.zeros(frames.shape[1:], np.int64)
    for before, after in itertools.pairwise(frames):
        total += np.abs(after.astype(np.int32) - before)
    return total
