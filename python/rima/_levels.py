"""The one rule by which a recording of any numbers becomes 8- or 16-bit grey levels.

uint8 and uint16 stay as they are. For any other type, black is 0, or the lowest value if that is
negative. Whole numbers that then fit 8 bits, or else 16, keep their steps. Anything else is
stretched so that the highest value becomes 65,535, and rounded. The rule looks at the whole
recording, so it gives the same levels however that is cut into blocks.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Temporary arrays of this many values stay in the processor's cache.
_PIECE_VALUES = 1 << 16
# A smaller span cannot be stretched in float32, and counts as none.
_FLAT_SPAN = 1e-33


def is_levels(dtype: np.dtype[Any]) -> bool:
    """Whether this is uint8 or uint16, in either byte order."""
    return dtype.kind == "u" and dtype.itemsize <= 2


def level_converter(blocks: Iterable[NDArray[Any]]) -> Callable[[NDArray[Any]], NDArray[Any]]:
    """Look through all blocks of a recording, and return the function that converts any of them."""
    black, highest, whole = 0.0, -math.inf, True
    for block in blocks:
        if block.dtype.kind not in "uif":
            raise TypeError(f"frames must hold integers or floats, got {block.dtype}")
        for piece in (block[frames] for frames in _pieces(block)):
            low, high = float(piece.min()), float(piece.max())
            if not math.isfinite(low) or not math.isfinite(high):
                raise ValueError(f"the frames hold {'NaN' if math.isnan(low) else 'infinity'}")
            black, highest = min(black, low), max(highest, high)
            whole = whole and (piece.dtype.kind != "f" or bool((np.rint(piece) == piece).all()))
    # Halves, since the span of two finite floats can overflow.
    half_span = highest / 2 - black / 2
    keeps_steps = (whole and half_span <= 65535 / 2) or half_span < _FLAT_SPAN
    dtype = np.uint8 if keeps_steps and half_span <= 255 / 2 else np.uint16
    scale = 1.0 if keeps_steps else 65535 / 2 / half_span

    def convert(block: NDArray[Any]) -> NDArray[Any]:
        if keeps_steps and black == 0:
            return block.astype(dtype, order="C")
        levels = np.empty(block.shape, dtype)
        for frames in _pieces(block):
            values = np.multiply(block[frames], scale, dtype=np.result_type(block, np.float32))
            if black:
                values -= black * scale
            levels[frames] = np.rint(values, out=values)
        return levels

    return convert


def _pieces(block: NDArray[Any]) -> Iterator[slice]:
    step = max(_PIECE_VALUES // math.prod(block.shape[1:]), 1)
    return (slice(start, start + step) for start in range(0, len(block), step))
