"""What frames, capture rates and boxes may be."""

import math
import numbers
import operator
from collections.abc import Sequence

MAX_FRAME_SIDE = 8192

Box = tuple[int, int, int, int]


def checked_frame_shape(shape: Sequence[int]) -> tuple[int, int]:
    """(rows, columns) as plain integers."""
    try:
        rows, columns = map(operator.index, shape)
    except (TypeError, ValueError):
        raise ValueError(f"a frame's shape must be (rows, columns), got {shape!r}") from None
    if not (1 <= rows <= MAX_FRAME_SIDE and 1 <= columns <= MAX_FRAME_SIDE):
        raise ValueError(
            f"frames must have 1 to {MAX_FRAME_SIDE} rows and columns, got {rows}x{columns}"
        )
    return rows, columns


def checked_fps(fps: float | None) -> float | None:
    """The capture rate as a plain float, or None if it is unknown."""
    if fps is None:
        return None
    if isinstance(fps, bool) or not isinstance(fps, numbers.Real):
        raise TypeError(f"fps must be a number of frames a second, got {fps!r}")
    if not 0 < float(fps) < math.inf:
        raise ValueError(f"fps must be positive and finite, got {fps}")
    return float(fps)


def checked_box(roi: Sequence[int] | None, frame_shape: tuple[int, int]) -> Box | None:
    """(top, left, bottom, right) as plain integers, if that holds a pixel and lies in the frame."""
    if roi is None:
        return None
    try:
        top, left, bottom, right = map(operator.index, roi)
    except (TypeError, ValueError):
        raise ValueError(
            f"roi must be a box of four integers (top, left, bottom, right), got {roi!r}"
        ) from None
    rows, columns = frame_shape
    if not (0 <= top < bottom <= rows and 0 <= left < right <= columns):
        raise ValueError(
            f"roi: the box (top {top}, left {left}, bottom {bottom}, right {right}) is empty or "
            f"outside the frame of {rows} rows and {columns} columns"
        )
    return top, left, bottom, right
