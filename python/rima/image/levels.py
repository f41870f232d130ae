"""From an image's values to the integer levels that the core counts, and back."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rima._core import threshold as core

Array = NDArray[Any]

_TOP = 2**16 - 1
_PAPER_BINS = 256
_MOST_LEVELS = 4096


class Scale(NamedTuple):
    """Bin `i` holds `width` levels from `first + i * width` on. A level is `low + level * step`."""

    low: float = 0
    step: float = 1
    first: int = 0
    width: int = 1

    def last_level(self, bins: list[int]) -> list[int]:
        """The brightest level in each bin."""
        return [self.first + (bin + 1) * self.width - 1 for bin in bins]

    def threshold(self, bins: list[int]) -> Array:
        """The value that parts each bin from the next: whole for integers that kept their step."""
        levels = np.array(self.last_level(bins), np.int64)
        if isinstance(self.step, int):
            return levels + self.low if self.low else levels
        return self.low + (levels + 0.5) * self.step

    def centre(self, bins: Any) -> Any:
        """The value at the middle of a bin."""
        return self.low + (self.first + (bins + 0.5) * self.width - 0.5) * self.step


def to_levels(plane: Array, method: str) -> tuple[Array, Scale]:
    """A C-ordered plane as uint8 or uint16."""
    if plane.dtype.char in "BH":
        return plane, Scale()
    low, high = plane.min().item(), plane.max().item()
    if plane.dtype.kind != "f" and high - low <= _TOP and high < 2**63:
        low = 0 if 0 <= low <= high <= _TOP else low
        narrow: Any = np.uint8 if high - low < 256 else np.uint16
        return plane.astype(narrow) - narrow(low % (np.iinfo(narrow).max + 1)), Scale(low)
    if not np.isfinite([low, high]).all():
        raise ValueError("the image holds NaN or infinity: replace those pixels first")
    if method == "plateau" and 0 <= low <= high <= 1:
        low, high = 0, 1  # Its window is a fixed part of the whole scale.
    low, span = float(low), float(high - low) or 1.0
    if not 1e-300 < span < 1e300:
        raise ValueError(f"the image's range, {low} to {high}, is too extreme: rescale it first")
    levels = np.empty(plane.shape, np.uint16)
    values = plane if plane.dtype.char in "fd" else plane.astype(np.float64)
    core.quantise(values, low, _TOP / span, levels)
    return levels, Scale(low, span / _TOP)


def to_bins(counts: Array, scale: Scale, method: str) -> tuple[Array, Scale]:
    """The count of each level as the histogram that a method reads."""
    if len(counts) == _PAPER_BINS or method == "otsu":
        return counts, scale
    if method == "plateau":
        first, width, bins = 0, 1 << max((len(counts) - 1).bit_length() - 8, 0), _PAPER_BINS
    elif method == "gunmm" and np.count_nonzero(counts) <= _MOST_LEVELS:
        return counts, scale
    else:
        first = int(np.argmax(counts > 0)) if len(counts) > _PAPER_BINS else 0
        bins = _MOST_LEVELS if method == "gunmm" else _PAPER_BINS
        width = -(-(len(counts) - first) // bins)
    sums = np.add.reduceat(counts, np.arange(first, len(counts), width))
    histogram = np.zeros(bins, np.uint64)
    histogram[: len(sums)] = sums
    return histogram, scale._replace(first=first, width=width)
