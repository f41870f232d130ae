"""Temporal total variation."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima._core import kernels
from rima._layout import readable_frames

__all__ = ["temporal_tv"]


def temporal_tv(video: ArrayLike) -> NDArray[np.uint32] | NDArray[np.uint64]:
    """Each pixel's summed absolute change from one frame to the next (Koç and Çiloğlu, eq. 1).

    `video` is uint8 or uint16, (frames, rows, columns) or with a last axis of RGB or RGBA. The
    result is (rows, columns) uint32, or uint64 if there are so many frames that it could overflow.

    >>> temporal_tv(np.array([[[0, 7]], [[5, 7]], [[1, 7]]], np.uint8))
    array([[9, 0]], dtype=uint32)
    """
    frames = np.asarray(video)
    if frames.ndim < 3 or frames.shape[3:] not in ((), (3,), (4,)):
        raise ValueError(f"video must be (frames, rows, columns[, 3 or 4]), got {frames.shape}")
    if frames.dtype.kind != "u" or frames.itemsize > 2:
        raise TypeError(f"video must be uint8 or uint16, got {frames.dtype}")
    if len(frames) < 2:
        raise ValueError(f"too few frames: at least 2 are needed, got {len(frames)}")
    # Pixels are independent, so read them in the order in which they lie in memory.
    for axis in range(3):
        if frames.strides[axis] < 0:
            sums = temporal_tv(np.flip(frames, axis))
            return np.flip(sums, axis - 1) if axis else sums
    if frames.strides[2] > frames.strides[1]:
        return temporal_tv(frames.swapaxes(1, 2)).T
    safe = (2**32 - 1) // (256**frames.itemsize - 1)
    if len(frames) - 1 <= safe:
        return _sums(frames)
    total = np.zeros(frames.shape[1:3], np.uint64)
    for first in range(0, len(frames) - 1, safe):
        total += _sums(frames[first : first + safe + 1])
    return total


def _sums(frames: NDArray[np.generic]) -> NDArray[np.uint32]:
    sums = np.empty(frames.shape[1:3], np.uint32)
    count, rows, columns = frames.shape[:3]
    if frames.size and frames[0].flags.c_contiguous:
        # Each row has a fixed cost, so short ones are laid end to end.
        joined = max(n for n in range(1, 17) if rows % n == 0 and (n - 1) * columns < 2048)
        frames = frames.reshape(count, rows // joined, -1, *frames.shape[3:])
    kernels.temporal_tv(readable_frames(frames), sums.reshape(-1))
    return sums
