"""Grey frames of bytes that are stored in the ways of cameras and of Windows bitmaps."""

from __future__ import annotations

import numpy as np

from rima._core import kernels
from rima.io.blocks import Frames

_UNCHANGED = bytes(range(256))


def twelve_bits(stored: Frames, shape: tuple[int, ...]) -> Frames:
    """Samples (n, *shape) of bytes (n, 1, bytes), where three bytes hold two, high bits first."""
    samples = np.empty((len(stored), *shape), np.uint16)
    kernels.unpack_twelve_bits(stored, samples.reshape(-1))
    return samples


def palette_levels(colours: Frames) -> bytes | None:
    """The grey of a palette's 1,024 bytes of BGRA; None if each index is its own level."""
    levels = bitmap(colours.reshape(1, 1, 256, 4)).tobytes()
    return None if levels == _UNCHANGED else levels


def bitmap(stored: Frames, levels: bytes | None = None, *, bottom_up: bool = False) -> Frames:
    """Grey of (n, rows, columns, 3 or 4) with blue first, or of indices (n, rows, columns)."""
    grey = stored
    if stored.ndim == 4:
        grey = np.empty(stored.shape[:3], np.uint8)
        rows = stored.reshape(*stored.shape[:2], -1)
        kernels.unpack_blue_first(rows, stored.shape[3], grey.reshape(-1))
    elif levels is not None:
        grey = np.empty(stored.shape, np.uint8)
        kernels.unpack_palette(stored, levels, grey.reshape(-1))
    return grey[:, ::-1] if bottom_up else grey
