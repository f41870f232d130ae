"""Where the folds meet, followed through a recording."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rima._core import geometry
from rima.voice._signal import median, neighbours, window_starts

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from rima.glottis.masks import Masks
    from rima.voice._signal import Floats

# The step (row, column) towards the anterior end, by the side on which the posterior end lies.
POSTERIOR_SIDES = {"top": (1, 0), "bottom": (-1, 0), "left": (0, 1), "right": (0, -1)}
# These keep a trend in time, and those in width, at 0 where the frames can't show it.
_CAUTION = np.diag([1e-12, 300.0, 0.01, 0.1])


class _Openings(NamedTuple):
    """Each mask as the bar with the same moments. Empty masks have no size."""

    centre: Floats
    angle: Floats
    length: Floats
    width: Floats

    @classmethod
    def of(cls, masks: Masks) -> _Openings:
        moments = geometry.moments(masks)
        rows, both, columns = moments[:, 3:].T
        mean, difference = (rows + columns) / 2, np.hypot((rows - columns) / 2, both)
        length, width = np.sqrt(12 * np.maximum([mean + difference, mean - difference], 0))
        return cls(moments[:, 1:3], np.arctan2(2 * both, rows - columns) / 2, length, width)


def _weighted_median(values: Floats, weights: Floats) -> Floats:
    """The median of each row."""
    order = np.argsort(values, axis=1)
    below = np.cumsum(np.take_along_axis(weights, order, axis=1), axis=1)
    middle = np.argmax(below >= below[:, -1:] / 2, axis=1)[:, None]
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=1), axis=1)


def _wrapped(angle: Floats) -> Floats:
    """The difference between two lines' angles, within a quarter turn."""
    return angle - np.pi * np.rint(angle / np.pi)


def _trend(values: Floats, terms: Floats, weights: Floats, tolerance: float) -> Floats:
    """Each window's coefficients of the terms, with far outliers given little weight."""
    error = values - _weighted_median(values, weights)
    for _ in range(2):
        scale = tolerance + 3 * _weighted_median(abs(error), weights)
        weighted = terms * (weights / (1 + (error / scale) ** 2) ** 2)[:, None]
        fit = np.linalg.solve(
            weighted @ terms.swapaxes(1, 2) + _CAUTION, weighted @ values[..., None]
        )
        error = values - (fit * terms).sum(axis=1)
    return np.asarray(fit[..., 0])


class _Windows:
    """The overlapping stretches of frames in which the glottis opens."""

    def __init__(self, opens: Floats, size: int) -> None:
        self.count, size = len(opens), min(size, len(opens))
        frames = window_starts(self.count, size, max(size // 2, 1))[:, None] + np.arange(size)
        # Specks on shut folds don't show where the glottis is.
        longest = opens[frames].max(axis=1)
        self.frames = frames[longest >= 0.3 * median(longest[longest > 0])]
        self.times = self.frames - self.frames.mean(axis=1, keepdims=True)

    def blend(self, values: Floats) -> Floats:
        """One value for each frame from those of the windows, held across frames outside them."""
        frames = self.frames.ravel()
        share = np.broadcast_to(self.times.max() + 1 - abs(self.times), self.frames.shape)
        total = np.bincount(frames, share.ravel())
        covered = np.flatnonzero(total)
        blended = np.bincount(frames, (share * values).ravel())[covered] / total[covered]
        return np.interp(np.arange(self.count), covered, blended)


def _narrowest(width: Floats, found: NDArray[np.bool_]) -> Floats:
    """The width at closure in each window, where a few frames may be wrong."""
    low = np.sort(np.where(found, width, np.inf), axis=1)[:, [width.shape[1] // 50]]
    return np.where(np.isinf(low), 0, low)


def _rough_tilt(angle: Floats, weights: Floats, posterior: str) -> Floats:
    """Each window's mean angle, all pointing away from the same, posterior end."""
    rough = np.angle(np.vecdot(weights, np.exp(2j * angle)))[:, None] / 2
    overall = np.angle(np.exp(2j * rough).sum()) / 2
    if np.dot([np.cos(overall), np.sin(overall)], POSTERIOR_SIDES[posterior]) < 0:
        overall += np.pi
    return np.asarray(overall + _wrapped(rough - overall))


def _meeting_line(
    bars: _Openings, windows: _Windows, found: NDArray[np.bool_], posterior: str
) -> tuple[Floats, Floats]:
    """For each frame, a point on the line where the folds meet, and the unit step along it.

    The middle of an opening lies on the side of the fold that moves more, and the further the wider
    it is. So its place and angle are fitted, in each window, as a trend in time and in width, and
    read off at the narrowest width that the window reaches.
    """
    centre, angle, length, width = (values[windows.frames] for values in bars)
    # A long, narrow opening shows the line best.
    usual_length = _weighted_median(length, length)
    fullness = np.minimum(length / usual_length, 1) ** 2
    weights = fullness * (1 - width / (length + 1e-9) + 1e-6) ** 2
    weights /= 1 + (width / (0.1 * usual_length + 1)) ** 2
    wider = width - _narrowest(width, found[windows.frames])
    # Where one fold lags, the middle lies to one side in opening and to the other in closing.
    opening = np.sign(np.diff(neighbours(bars.width * bars.length, 1)[:, ::2]))[windows.frames, 0]
    terms = np.stack([np.ones_like(width), windows.times, wider, wider * opening], axis=1)

    rough = _rough_tilt(angle, weights, posterior)
    tilt = rough + _trend(_wrapped(angle - rough), terms, weights, 0.02)[:, :1]
    cos, sin = np.cos(tilt), np.sin(tilt)
    along = centre[..., 0] * cos + centre[..., 1] * sin
    across = centre[..., 1] * cos - centre[..., 0] * sin
    nearness = 1 / (1 + np.square(wider / (0.25 * _weighted_median(wider, length) + 0.3)) ** 2)
    aside = _trend(across, terms, weights * nearness / nearness.mean(axis=1, keepdims=True), 1)
    ahead = _trend(along, terms, fullness * fullness**2, 1)
    across = aside[:, :1] + aside[:, 1:2] * windows.times
    along = along.mean(axis=1, keepdims=True, where=length > 0) + ahead[:, 1:2] * windows.times
    points = along * cos - across * sin, along * sin + across * cos
    tilt = windows.blend(tilt)
    axis = np.column_stack([np.cos(tilt), np.sin(tilt)])
    return np.column_stack([windows.blend(part) for part in points]), axis


def track_midline(
    masks: Masks, found: NDArray[np.bool_], posterior: str, window: int
) -> tuple[Floats, Floats]:
    """Each frame's posterior and anterior point, and the areas on the two sides of that line.

    The points are NaN if no mask has a pixel.
    """
    if not masks.runs.size:
        return np.full((len(masks), 2, 2), np.nan), np.zeros((len(masks), 2))
    bars = _Openings.of(masks)
    windows = _Windows(bars.length, window)
    point, axis = _meeting_line(bars, windows, found, posterior)
    areas, reach = np.hsplit(geometry.sides(masks, np.hstack([point, point + axis])), 2)
    # The ends are those of the longer openings, but not of a few frames with a stray speck.
    outwards = np.sort(reach[windows.frames] * [-1, 1], axis=1)
    rank = -1 - np.count_nonzero(bars.length[windows.frames], axis=1) // 5
    ends = outwards[np.arange(len(rank)), rank] * [-1, 1]
    ends = np.column_stack([windows.blend(end[:, None]) for end in ends.T])
    return point[:, None] + ends[..., None] * axis[:, None], areas


def checked_posterior(posterior: str) -> str:
    """The name of a side of the picture."""
    if posterior not in POSTERIOR_SIDES:
        raise ValueError(f"posterior must be top, bottom, left or right, got {posterior!r}")
    return posterior


def checked_midline(midline: ArrayLike, frames: int, shape: tuple[int, int]) -> Floats:
    """(frames, 2, 2) from the user's one line, or line for each frame."""
    rule = "a midline must be (posterior, anterior), each (row, column), or such a pair per frame"
    try:
        points = np.array(midline, np.float64)
    except (TypeError, ValueError):
        raise ValueError(f"{rule}; got {midline!r:.80}") from None
    if points.shape not in ((2, 2), (frames, 2, 2)):
        raise ValueError(f"{rule}; got the shape {points.shape}")
    # An end may be out of view, as when the arytenoids hide it.
    if not (abs(points / shape - 0.5) <= 1.5).all():
        raise ValueError("the midline is NaN or far outside the {}x{} frame".format(*shape))
    if (np.linalg.norm(points[..., 1, :] - points[..., 0, :], axis=-1) < 1).any():
        raise ValueError("the midline's two points must be at least a pixel apart")
    return np.ascontiguousarray(np.broadcast_to(points, (frames, 2, 2)))
