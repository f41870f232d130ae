"""How the two folds differ in each cycle."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rima.voice._signal import bridged
from rima.voice.waveform import smaller_over_larger

if TYPE_CHECKING:
    from rima.voice._signal import Floats

_POINTS = 48
# A fold that moves less than this share of the other has no peak to time.
LEAST_SYMMETRY_FOR_PHASE = 0.1


def _side(area: Floats, times: Floats) -> tuple[Floats, Floats, Floats]:
    """One side's amplitude, the phase of its peak and its summed area, in each cycle."""
    curves = np.interp(times, np.arange(len(area)), bridged(area))
    low, high = curves.min(axis=1, keepdims=True), curves.max(axis=1, keepdims=True)
    # The middle of the top is timed between frames, even where whole pixels flatten it.
    top = np.maximum(curves - (high - 0.15 * (high - low)), 0)
    turn = 2 * np.pi * np.arange(_POINTS) / _POINTS
    peak = np.arctan2(top @ np.sin(turn), top @ np.cos(turn)) / (2 * np.pi)
    return (high - low)[:, 0], peak, curves.sum(axis=1)


def symmetry(left: Floats, right: Floats, middle: Floats, period: Floats) -> dict[str, Floats]:
    """The side measures of the cycles whose openings lie around the frames `middle`."""
    times = middle[:, None] + period[:, None] * (np.arange(_POINTS) / _POINTS - 0.5)
    amplitudes, peaks, sums = zip(_side(left, times), _side(right, times), strict=True)
    with np.errstate(invalid="ignore"):
        alike = smaller_over_larger(*amplitudes)
        lag = (peaks[0] - peaks[1] + 0.5) % 1 - 0.5
        return {
            "phase_asymmetry": np.where(alike >= LEAST_SYMMETRY_FOR_PHASE, lag, np.nan),
            "amplitude_symmetry": alike,
            "spatial_symmetry": (sums[0] - sums[1]) / (sums[0] + sums[1]),
        }
