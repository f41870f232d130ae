"""Where the waveform repeats, how fast, and roughly where each opening lies."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rima.voice._signal import median, moving_mean, neighbours, steadied, stretches, window_starts

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats

_LAGS_PER_FRAME = 4
_LEAST_SIMILARITY = 0.5
# A shorter lag is the period if it is nearly as good as the best.
_NEARLY = 0.1
# Vibration this much weaker than that nearby is taken for none.
_FAINT = 0.1
_WINDOWS_AT_ONCE = 128
# Folds that are within this share of their swing from the lowest level for so much of the time
# have a closed phase. A sine is there for a fifth of the time.
_SHUT_LEVEL, _SHUT_SHARE = 0.1, 0.3


class Openings(NamedTuple):
    """One entry for each turn of the fundamental, whether the folds vibrate there or not."""

    centre: Floats
    period: Floats
    vibrating: NDArray[np.bool_]


def _similarity(windows: Floats, longest: int) -> Floats:
    """1 - sum (x - y)^2 / sum (x^2 + y^2) between each window and itself at every lag."""
    size = windows.shape[1]
    padded = 1 << (size + longest).bit_length()
    windows = windows - windows.mean(axis=1, keepdims=True)
    power = np.abs(np.fft.rfft(windows, padded)) ** 2
    power[:, -1] /= 2
    lags = np.arange(longest * _LAGS_PER_FRAME) // _LAGS_PER_FRAME
    products = np.fft.irfft(power, padded * _LAGS_PER_FRAME)[:, : len(lags)] * _LAGS_PER_FRAME
    energy = np.cumsum(windows**2 + windows[:, ::-1] ** 2, axis=1)
    return np.asarray(2 * products / (energy[:, size - 1 - lags] + 1e-12))


def _closures_repeat(areas: Floats, longest: int) -> NDArray[np.bool_]:
    """The lags at which each window has the same closed phases, however far it opens between."""
    low = areas.min(axis=1, keepdims=True)
    scaled = (areas - low) / (areas.max(axis=1, keepdims=True) - low + 1e-12)
    shuts = (scaled < _SHUT_LEVEL).mean(axis=1, keepdims=True) > _SHUT_SHARE
    similarity = _similarity(np.minimum(scaled, 3 * _SHUT_LEVEL), longest)
    return np.asarray(shuts & (similarity > 1 - 1.5 * _NEARLY))


def _periods(windows: Floats, areas: Floats, longest: int) -> Floats:
    """Each window's period in frames, or NaN. `windows` are the `areas` without slow changes."""
    similarity = _similarity(windows, longest)
    inner, lags = similarity[:, 1:-1], np.arange(1, similarity.shape[1] - 1) / _LAGS_PER_FRAME
    # A slow change is like itself at every short lag. Vibration is unlike itself first.
    peaks = (inner > similarity[:, :-2]) & (inner >= similarity[:, 2:])
    peaks &= np.logical_or.accumulate(inner < 0, axis=1)
    heights = np.where(peaks, inner, -1)
    best = heights.max(axis=1, keepdims=True)
    # Harmonics above half the capture rate lower the peaks of short periods.
    good = heights >= np.maximum(best - _NEARLY - (2.5 / lags) ** 2, 0.6 * best)
    # High and low openings in turn repeat best in pairs, but each is a cycle of the folds.
    shorter = (heights > 0.25) & ~np.logical_or.accumulate(good, axis=1)
    if (doubtful := shorter.any(axis=1)).any():
        good[doubtful] |= shorter[doubtful] & _closures_repeat(areas[doubtful], longest)[:, 1:-1]
    return np.where(best[:, 0] >= _LEAST_SIMILARITY, lags[good.argmax(axis=1)], np.nan)


def _evened(times: Floats) -> Floats:
    """The times without the slight unevenness that comes from where the frames happen to fall."""
    trend = np.append(0, np.cumsum(moving_mean(np.diff(times), 15)))
    return np.asarray(trend + steadied(times - trend, 11, 0.02 * np.gradient(times)))


def find_openings(area: Floats, longest_period: float) -> Openings | None:
    """Follow the fundamental of a waveform without NaN; None if it repeats nowhere."""
    frames = np.arange(len(area))
    size = min(round(2.5 * longest_period), len(area))
    ripple = area - moving_mean(area, longest_period)
    starts = window_starts(len(area), size, max(size // 4, 1))
    longest = min(round(longest_period) + 1, size // 2)
    parts = np.split(starts, range(_WINDOWS_AT_ONCE, len(starts), _WINDOWS_AT_ONCE))
    windows = (part[:, None] + frames[:size] for part in parts)
    periods = np.concatenate([_periods(ripple[each], area[each], longest) for each in windows])
    repeats, middles = ~np.isnan(periods), starts + size / 2
    if not repeats.any():
        return None
    steady = median(neighbours(periods[repeats], 2))
    period = np.interp(frames, middles[repeats], steady)

    # The fundamental's phase rises once a cycle, however many peaks the cycle has.
    expected = 2 * np.pi * np.cumsum(1 / period)
    ripple = area - moving_mean(area, period)
    fundamental = moving_mean(moving_mean(ripple * np.exp(-1j * expected), period), period)
    turns = np.maximum.accumulate(expected + np.unwrap(np.angle(fundamental))) / (2 * np.pi)
    whole = np.arange(np.ceil(turns[0]), turns[-1])
    if len(whole) < 2:
        return None
    centre = np.interp(whole, turns, frames)
    strength = np.abs(fundamental)
    strongest = neighbours(np.maximum.reduceat(strength, starts), 4).max(axis=1)
    vibrating = np.interp(centre, frames, strength) > _FAINT * np.interp(centre, starts, strongest)
    vibrating &= np.interp(centre, middles, repeats) > 0
    # The turns in a pause and at its edges are irregular, and must not move the others.
    for start, stop in stretches(vibrating):
        steady_part = slice(start + 2 * (start > 0), stop - 2 * (stop < len(centre)))
        if steady_part.stop - steady_part.start > 1:
            centre[steady_part] = _evened(centre[steady_part])
    spacing = median(neighbours(np.gradient(centre), 2))
    expected_spacing = np.interp(centre, frames, period)
    vibrating &= (spacing < 1.5 * expected_spacing) & (expected_spacing < 1.5 * spacing)
    return Openings(centre, spacing, vibrating)
