"""Whether a frame still shows the larynx that the model was made on, where, and how brightly."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import constants as k
from rima.reference.adaptive.cells import Grid
from rima.reference.adaptive.filters import Array
from rima.reference.adaptive.patch import Box, Levels

_SIDE, _MEAN = 8, 512
f32 = np.float32


class Likeness(NamedTuple):
    """How a frame compares with the scene."""

    mismatch: float
    """The distance from the nearest view, over the most allowed."""
    exposure: float
    shift: tuple[int, int]


class Scene:
    """8 by 8 means around the glottis, from the frames in which it was seen open."""

    def __init__(self, box: Box, frames: Array, levels: Levels, grid: Grid, opens: Array) -> None:
        top, left, bottom, right = box
        self._rows = top + (2 * np.arange(_SIDE) + 1) * (bottom - top) // (2 * _SIDE)
        self._box, self._width = box, (width := max((right - left) // _SIDE, 1))
        columns = left + np.arange(_SIDE * width).reshape(_SIDE, width)
        crossed = opens[grid.index(self._rows[:, None, None], columns)].any(axis=2)
        lines, parts = np.nonzero(~crossed & (columns[:, 0] < right))
        self._places = self._rows[lines, None], columns[parts]

        self._views, lights, grains = map(np.array, zip(*map(self._look, frames), strict=True))
        self._light, self._grain = sum(lights), sum(grains)
        self._detail = abs(self._views - _MEAN).sum() / len(frames)
        tolerance = _MEAN * levels.contrast / levels.tissue * k.SCENE_NOISE
        self._least_detail = len(lines) * tolerance + 1
        steps = [self._nearest(self._views[n], n) for n in range(1, len(frames))]
        self._unrest = sum(steps) / len(frames)

    def _look(
        self, frame: Array, shift: tuple[int, int] = (0, 0)
    ) -> tuple[Array, np.float32, np.float32]:
        (rows, columns), (down, right) = self._places, shift
        sums = frame[rows + down, columns + right].sum(axis=1, dtype=np.int64)
        light = f32(1 + sums.sum())
        view = np.minimum(sums.astype(f32) * (f32(_MEAN * len(sums)) / light), 8 * _MEAN)
        lines = frame[self._rows + down, self._box[1] + right : self._box[3] + right]
        steps = abs(np.diff(lines.astype(np.int64))).sum()
        return view.astype(np.int64), light, f32(steps) / light + f32(0.01)

    def _nearest(self, view: Array, among: int | None = None) -> int:
        return int(abs(self._views[:among] - view).sum(axis=1).min())

    def compare(self, frame: Array) -> Likeness:
        """At the scene's place or, if that fits badly, at the best place nearby."""
        best = unmoved = self._compare_at(frame, (0, 0))
        step = self._width if k.MOVED_MISMATCH < unmoved.mismatch < math.inf else 0
        for _ in range(k.SHIFT_ROUNDS):
            if not step:
                break
            row, column = start = best.shift
            for down, right in itertools.product((-step, 0, step), repeat=2):
                shift = row + down, column + right
                corners = np.reshape(self._box, (2, 2)) + shift
                if (corners >= 0).all() and (corners <= frame.shape).all():
                    best = min(best, self._compare_at(frame, shift), key=lambda one: one.mismatch)
            step = step // 2 if best.shift == start else step
        is_better = best.mismatch < min(k.MOVED_GAIN * unmoved.mismatch, k.MOVED_MISMATCH)
        return best if is_better else unmoved

    def _compare_at(self, frame: Array, shift: tuple[int, int]) -> Likeness:
        (view, light, grain), count = self._look(frame, shift), len(self._views)
        detail = max(self._detail, self._least_detail)
        is_blank = detail > self._least_detail and abs(view - _MEAN).sum() < detail / 4
        is_noise = grain * count > k.SCENE_GRAIN * self._grain
        limit = k.SCENE_CHANGE * detail + k.SCENE_UNREST * self._unrest
        mismatch = math.inf if is_blank or is_noise else self._nearest(view) / limit
        return Likeness(mismatch, float(light * f32(count) / self._light), shift)
