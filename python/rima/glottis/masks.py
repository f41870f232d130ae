"""A recording's masks, kept as runs and made dense only when asked."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from rima.glottis.limits import checked_frame_shape

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike, NDArray

# Long recordings are worked on in pieces of about this many pixels, to bound temporary arrays.
_PIECE_PIXELS = 1 << 22


class Masks:
    """A sequence of boolean masks of one shape.

    `masks[i]` is one frame's array, `masks[a:b]` another `Masks`, and `np.asarray(masks)` the
    whole (frames, rows, columns) array.

    `runs` is (n, 3) uint16: the row, first column and one past the last column of each stretch of
    set pixels. Frame i has `runs[offsets[i]:offsets[i + 1]]`, in reading order, and they neither
    overlap nor abut.
    """

    __slots__ = ("frame_shape", "offsets", "runs")
    runs: NDArray[np.uint16]
    offsets: NDArray[np.int64]
    frame_shape: tuple[int, int]

    def __init__(self, runs: ArrayLike, offsets: ArrayLike, frame_shape: Sequence[int]) -> None:
        runs, offsets = np.asarray(runs), np.asarray(offsets)
        self.frame_shape = checked_frame_shape(frame_shape)
        _check_runs(runs, offsets, self.frame_shape)
        self.runs = np.ascontiguousarray(runs, np.uint16)
        self.offsets = np.ascontiguousarray(offsets, np.int64)

    @classmethod
    def _unchecked(
        cls, runs: NDArray[np.uint16], offsets: NDArray[np.int64], frame_shape: tuple[int, int]
    ) -> Masks:
        masks = cls.__new__(cls)
        masks.runs, masks.offsets, masks.frame_shape = runs, offsets, frame_shape
        return masks

    @classmethod
    def from_dense(cls, masks: ArrayLike | Iterable[ArrayLike]) -> Masks:
        """Masks from a (frames, rows, columns) array, or from such blocks or single frames in
        turn. A pixel is set where it is not zero."""
        if isinstance(masks, Masks):
            return masks
        if isinstance(masks, Iterable) and not isinstance(masks, np.ndarray):
            blocks = (b[None] if b.ndim == 2 else b for b in map(np.asarray, masks))
        else:
            blocks = (np.asarray(whole) for whole in [masks])
        return cls.concatenate(part for block in blocks for part in _encoded(block))

    @classmethod
    def concatenate(cls, parts: Iterable[Masks]) -> Masks:
        """The frames of all `parts`, in order."""
        parts = list(parts)
        shapes = sorted({part.frame_shape for part in parts})
        if len(shapes) != 1:
            raise ValueError(f"masks must have one frame shape, got {shapes or 'no masks'}")
        counts = np.concatenate([[0], *(np.diff(part.offsets) for part in parts)])
        runs = np.concatenate([part.runs for part in parts])
        return cls._unchecked(runs, np.cumsum(counts, dtype=np.int64), shapes[0])

    @property
    def shape(self) -> tuple[int, int, int]:
        """(frames, rows, columns)."""
        return (len(self), *self.frame_shape)

    @property
    def area(self) -> NDArray[np.int64]:
        """The number of set pixels in each frame."""
        before = np.zeros(len(self.runs) + 1, np.int64)
        np.subtract(self.runs[:, 2], self.runs[:, 1], out=before[1:])
        return np.diff(np.cumsum(before, out=before)[self.offsets])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> NDArray[np.bool_]: ...
    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> Masks: ...
    def __getitem__(self, index: Any) -> NDArray[np.bool_] | Masks:
        if isinstance(index, tuple):
            raise TypeError("masks take one index, the frame: use masks[i][rows, columns]")
        if isinstance(index, slice):
            start, stop, step = index.indices(len(self))
            if step != 1:
                return self._picked(np.arange(start, stop, step))
            offsets = self.offsets[start : max(start, stop) + 1]
            runs = self.runs[offsets[0] : offsets[-1]]
            return self._unchecked(runs, offsets - offsets[0], self.frame_shape)
        if np.ndim(index) == 1:
            return self._picked(np.arange(len(self))[index])
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no mask {index} among {len(self)}")
        frame = operator.index(index) % len(self)
        mask: NDArray[np.bool_] = np.asarray(self[frame : frame + 1])[0]
        return mask

    def __iter__(self) -> Iterator[NDArray[np.bool_]]:
        return (self[frame] for frame in range(len(self)))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("masks are stored as runs, so a dense array is always a copy")
        rows, columns = self.frame_shape
        dense = np.zeros(self.shape, bool if dtype is None else dtype)
        for piece in _pieces(self.shape):
            part = self[piece]
            row, start, stop = part.runs.T.astype(np.int64)
            frame = np.repeat(np.arange(len(part)), np.diff(part.offsets))
            first = (frame * rows + row) * columns + start
            dense[piece].reshape(-1)[_ranges(first, stop - start)] = True
        return dense

    def __repr__(self) -> str:
        return "<Masks: {} frames of {}x{}>".format(*self.shape)

    def _picked(self, frames: NDArray[np.int64]) -> Masks:
        first = self.offsets[frames]
        counts = self.offsets[frames + 1] - first
        offsets = np.concatenate([[0], np.cumsum(counts)])
        return self._unchecked(self.runs[_ranges(first, counts)], offsets, self.frame_shape)


def _ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges that begin at `starts`, one after another."""
    shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return np.asarray(shifts + np.arange(len(shifts)), np.int64)


def _pieces(shape: Sequence[int]) -> Iterator[slice]:
    step = max(_PIECE_PIXELS // (shape[1] * shape[2]), 1)
    return (slice(start, start + step) for start in range(0, max(shape[0], 1), step))


def _encoded(block: NDArray[Any]) -> Iterator[Masks]:
    if block.ndim != 3:
        raise ValueError(f"masks must have the shape (frames, rows, columns), got {block.shape}")
    if block.dtype.kind not in "buif":
        raise TypeError(f"masks must be booleans or numbers, got {block.dtype}")
    shape = checked_frame_shape(block.shape[1:])
    for piece in _pieces(block.shape):
        dense = block[piece]
        if dense.dtype.kind == "f" and np.isnan(dense).any():
            raise ValueError("the masks hold NaN")
        frames, rows = np.nonzero(dense.any(axis=2))
        padded = np.zeros((len(rows), shape[1] + 2), bool)
        padded[:, 1:-1] = dense[frames, rows]
        lines, edges = np.divmod(np.flatnonzero(padded[:, 1:] != padded[:, :-1]), shape[1] + 1)
        runs = np.column_stack([rows[lines[::2]], edges[::2], edges[1::2]]).astype(np.uint16)
        offsets = np.searchsorted(frames[lines[::2]], np.arange(len(dense) + 1))
        yield Masks._unchecked(runs, offsets, shape)


def _check_runs(runs: NDArray[Any], offsets: NDArray[Any], shape: tuple[int, int]) -> None:
    if runs.dtype.kind not in "ui" or offsets.dtype.kind not in "ui":
        raise TypeError("runs and offsets must be integers")
    if runs.ndim != 2 or runs.shape[1] != 3 or offsets.ndim != 1 or not offsets.size:
        raise ValueError("runs must have the shape (n, 3), and offsets (frames + 1,)")
    if offsets[0] != 0 or offsets[-1] != len(runs) or (offsets[1:] < offsets[:-1]).any():
        raise ValueError("offsets must rise from 0 to the number of runs")
    row, start, stop = runs.T
    if ((row < 0) | (row >= shape[0]) | (start < 0) | (stop <= start) | (stop > shape[1])).any():
        raise ValueError("a run is empty or outside the frame")
    in_order = np.ones(len(runs) + 1, bool)
    in_order[1:-1] = (row[1:] > row[:-1]) | ((row[1:] == row[:-1]) & (start[1:] > stop[:-1]))
    in_order[offsets] = True
    if not in_order.all():
        raise ValueError("a frame's runs must be in reading order, and neither overlap nor abut")
