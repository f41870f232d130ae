"""The waveform between its frames.

Each cycle is sampled at other phases than its neighbours, so together they show their common shape
more finely than the camera does. That shape is moved, stretched and scaled to fit each opening,
which times it to a small part of a frame. What the fit leaves over is then added back, so that
every cycle keeps its own form.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from rima.voice._signal import bridged, median, moving_mean, steadied

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats

_KNOTS = 144
# A cycle starts where the common shape has risen by this share of its height.
_START_LEVEL = 0.02
# How far a pulse is expected to differ from its neighbours: in floor, height, place and width.
_EXPECTED_SPREAD = np.array([0.1, 0.5, 0.2, 0.05])
_LONGEST_STEP = np.array([0.25, 0.25, 0.04, 0.08])
# A period this near a whole number of frames is sampled at the same phases for many cycles.
_SAME_PHASES = 0.02
_KNOT = np.arange(_KNOTS)
_NEXT, _PREVIOUS = (_KNOT + 1) % _KNOTS, _KNOT - 1
_KNOT_PHASES = _KNOT / _KNOTS - 0.5


def _knots(phase: Floats) -> tuple[NDArray[np.intp], Floats]:
    """The knot before each phase, and the share of the way to the next."""
    place = (phase + 0.5) * _KNOTS
    before = np.floor(place)
    return (before - _KNOTS * np.floor(before / _KNOTS)).astype(np.intp), place - before


def _shape_at(shape: Floats, knots: tuple[NDArray[np.intp], Floats]) -> Floats:
    before, share = knots
    return shape.take(before) + share * (shape[_NEXT] - shape).take(before)


def _common_shape(phase: Floats, height: Floats, weight: Floats, stiffness: float) -> Floats:
    """The periodic spline through all pulses' samples, by penalised least squares."""
    before, share = _knots(phase.ravel())
    height, weight, rest = height.ravel(), weight.ravel(), 1 - share

    def summed(terms: Floats) -> Floats:
        return np.asarray(np.bincount(before, weight * terms, _KNOTS), np.float64)

    own = summed(rest**2) + summed(share**2)[_PREVIOUS] + 6 * stiffness + 1e-9
    normal = np.diag(own)
    normal[_KNOT, _NEXT] = normal[_NEXT, _KNOT] = summed(rest * share) - 4 * stiffness
    normal[_PREVIOUS, _NEXT] = normal[_NEXT, _PREVIOUS] = stiffness
    pull = summed(rest * height) + summed(share * height)[_PREVIOUS]
    return np.asarray(np.linalg.solve(normal, pull), np.float64)


def _middle_of_closure(shape: Floats) -> float:
    """The phase, from 0 to 1, in the middle of the shape's lowest stretch."""
    lowness = np.maximum(shape.min() + 0.1 * np.ptp(shape) - shape, 0)
    return float(np.angle(lowness @ np.exp(2j * np.pi * _KNOT_PHASES)) / (2 * np.pi) % 1)


class Pulses:
    """Neighbouring openings, each from closure to closure. Times are in frames.

    Attributes:
        middle, period: The stretch of time that belongs to each pulse.
        frames, samples, known: (pulses, n): frames around it, their areas, and which are its own.
        shape: The common shape over phases -0.5 to 0.5, from 0 to 1.
        floor, height, centre, width: The fit, floor + height * shape((t - centre) / width).
    """

    def __init__(self, area: Floats, centre: Floats, period: Floats) -> None:
        self.area, self.period = area, period
        self._gather(centre)
        self._learn_shape(noise=0.05)
        self._gather(centre + (_middle_of_closure(self.shape) - 0.5) * period)
        # Where all cycles are sampled at the same phases, a supple shape would explain errors of
        # timing by a step at each frame. So the pulses are first timed by a stiff one.
        frames = float(median(period))
        if abs(frames - round(frames)) < _SAME_PHASES:
            for _ in range(3):
                self._learn_shape(0, 0.005 * len(period) * (_KNOTS / frames) ** 3)
                self._refit()
        self._learn_shape(noise=0)
        # With few frames a cycle, the shape and the fits take longer to settle.
        for _ in range(2 if median(period) > 12 else 5):
            self._learn_shape(self._refit())
        self._refit()

    def _gather(self, middle: Floats) -> None:
        self.middle, self.centre, self.width = middle, middle, self.period
        first = np.ceil(middle - self.period / 2).astype(np.intp)
        self.frames = first[:, None] + np.arange(int(self.period.max()) + 1)
        own = self.frames < (middle + self.period / 2)[:, None]
        samples = self._area_at(self.frames)
        self.known = own & ~np.isnan(samples)
        self._shares = self.known / np.maximum(self.known.sum(axis=1, keepdims=True), 1)
        self.missing = (own & ~self.known).sum(axis=1)
        self.samples = np.where(self.known, samples, 0)
        # Levels that depended on where a pulse's frames fall would warp the common shape.
        mean = self._mean(self.samples)
        deviation = np.sqrt(self._mean((self.samples - mean[:, None]) ** 2)) + 1e-12
        partial = self.missing > self.missing.min()
        mean, deviation = (bridged(np.where(partial, np.nan, level)) for level in (mean, deviation))
        self.floor, self.height = (
            steadied(level, 15, 0.2 * deviation) for level in (mean, deviation)
        )

    def _area_at(self, frames: NDArray[np.intp]) -> Floats:
        inside = (frames >= 0) & (frames < len(self.area))
        return np.where(inside, self.area.take(frames, mode="clip"), np.nan)

    def _mean(self, values: Floats) -> Floats:
        return np.asarray(np.vecdot(values, self._shares))

    def _scaled(self) -> tuple[Floats, Floats]:
        """The samples in the shape's own terms: phase and height."""
        phase = (self.frames - self.centre[:, None]) / self.width[:, None]
        return phase, (self.samples - self.floor[:, None]) / self.height[:, None]

    def _learn_shape(self, noise: float, least_stiffness: float = 0.05) -> None:
        trust = np.minimum(self.height / median(self.height), 1) ** 2 / (1 + self.missing) ** 2
        stiffness = least_stiffness + (noise / 0.0025) ** 2
        shape = _common_shape(*self._scaled(), self.known * trust[:, None], stiffness)
        low, span = shape.min(), np.ptp(shape) + 1e-12
        self.shape = (shape - low) / span
        self.floor, self.height = self.floor + low * self.height, span * self.height

    def _refit(self) -> float:
        """One Gauss-Newton step for every pulse. Returns the typical misfit over the height."""
        phase, height = self._scaled()
        knots = _knots(phase)
        fitted = _shape_at(self.shape, knots)
        fall = _shape_at((self.shape[_PREVIOUS] - self.shape[_NEXT]) * _KNOTS / 2, knots)
        error = (height - fitted) * self.known
        noise = float(np.sqrt(median(self._mean(error**2))))
        slopes = np.stack([np.ones_like(fall), fitted, fall, fall * phase], axis=1)
        # The shape is least sure at its corners, which fall between its knots.
        bend = abs(self.shape[_PREVIOUS] - 2 * self.shape + self.shape[_NEXT])
        doubt = _shape_at(bend + bend[_PREVIOUS] + bend[_NEXT], knots) / (3 * noise + 2e-3)
        weighted = slopes * (self.known / (1 + doubt**2))[:, None]
        caution = (noise**2 + (0.02 / self.period[:, None]) ** 2) / _EXPECTED_SPREAD**2
        pull = weighted @ error[..., None]
        pull[:, 3, 0] -= caution[:, 3] * np.log(self.width / self.period)
        normal = weighted @ slopes.swapaxes(1, 2) + caution[:, None] * np.eye(4)
        step = np.linalg.solve(normal, pull)[..., 0]
        lift, growth, shift, stretch = step.clip(-_LONGEST_STEP, _LONGEST_STEP).T
        self.floor, self.height = self.floor + lift * self.height, self.height * (1 + growth)
        self.centre, self.width = self.centre + shift * self.width, self.width * (1 + stretch)
        return noise

    def fit_at(self, times: Floats | NDArray[np.intp]) -> Floats:
        """Each pulse's fit at its own row of times."""
        shape = _shape_at(self.shape, _knots((times - self.centre[:, None]) / self.width[:, None]))
        return self.floor[:, None] + self.height[:, None] * shape

    def starts(self) -> Floats:
        """When each opening begins."""
        risen = int(np.argmax(self.shape > 0.25))
        low = self.shape[: risen + 1]
        start = np.flatnonzero(low <= low.min() + _START_LEVEL)[-1]
        return np.asarray(self.centre + _KNOT_PHASES[start] * self.width)

    def explained(self) -> Floats:
        """The share of each pulse's variance that its fit explains."""
        variance = self._mean((self.samples - self._mean(self.samples)[:, None]) ** 2)
        return 1 - (self._mean((self.samples - self.fit_at(self.frames)) ** 2) + 1e-20) / (
            variance + 1e-20
        )

    def likeness_to_previous(self, lag: Floats) -> Floats:
        """The normalised autocorrelation of each pulse with the waveform `lag` frames before."""
        whole = np.rint(lag).astype(np.intp)[:, None]
        # Only the fit is moved by the part of a frame: interpolating would smooth the noise away.
        earlier = self._area_at(self.frames - whole)
        earlier += self.fit_at(self.frames) - self.fit_at(self.frames + lag[:, None] - whole)
        both = self.known & ~np.isnan(earlier)
        mean = self._mean(self.samples)[:, None]
        now, earlier = np.where(both, self.samples - mean, 0), np.where(both, earlier - mean, 0)
        energy = (now**2 + earlier**2).sum(axis=1)
        return np.asarray(2 * (now * earlier).sum(axis=1) / (energy + 1e-20))

    def between_frames(self) -> Callable[[Floats], Floats]:
        """A function that gives each pulse's area at its own row of times."""
        order = np.argsort(self.frames[self.known], kind="stable")
        frames, samples = self.frames[self.known][order], self.samples[self.known][order]
        rest = samples - self.fit_at(self.frames)[self.known][order]
        # What no neighbour shares is mostly noise, unless it lasts from frame to frame.
        lasting = (rest[1:] * rest[:-1]).sum() / ((rest**2).sum() + 1e-20)
        rest *= np.clip(0.25 + 2.5 * lasting, 0.25, 1)
        rest = moving_mean(rest, max(float(median(self.period)) / 12, 1))
        # Where the folds rest shut the frames show the level, and a spline would swing below it.
        lowest = np.where(self.known, self.samples, np.inf).min(axis=1, keepdims=True)
        above = np.where(self.known, self.samples - lowest, np.inf) / self.height[:, None]
        at_rest, near_rest = (above == 0).sum(axis=1), (above < 0.02).sum(axis=1)
        rests = ((at_rest > 1) | (near_rest > np.maximum(0.14 * self.period, 2)))[:, None]

        def area_at(times: Floats) -> Floats:
            area = self.fit_at(times) + np.interp(times, frames, rest)
            shut = (area < lowest) | (np.interp(times, frames, samples) <= lowest)
            return np.where(rests & shut, lowest, area)

        return area_at
