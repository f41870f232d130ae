"""The cycles of a waveform, and the events within each."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rima.voice._signal import (
    bridged,
    median,
    moving_mean,
    neighbours,
    steadied,
    stretches,
    window_starts,
)
from rima.voice.pitch import Openings, find_openings
from rima.voice.pulses import Pulses

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats

    Events = dict[str, NDArray[Any]]
    Flags = NDArray[np.bool_]

_FRAMES_PER_SHAPE = 4000
_POINTS = 96
# Slopes are taken over a 32nd of a cycle, so that they mean the same at every capture rate.
_SLOPE_POINTS = _POINTS // 32
_FLAT = 0.002
_MOST_MISSING = 1 / 6
_LEAST_EXPLAINED = 0.5
# A ripple below this share of the area is no vibration.
_LEAST_SWING = 0.005
# Noise repeats now and then by chance. A stretch is voiced if its cycles' harmonics-to-noise
# ratios add up to this, and it has two at least.
_LEAST_EVIDENCE_DB = 28.0
_OPENINGS_IN_A_CLIP, _LEAST_PERIOD_IN_A_CLIP = 4, 7


def decibels(likeness: Floats) -> Floats:
    """The harmonics-to-noise ratio that a normalised autocorrelation gives, within 60 dB of 0."""
    likeness = np.clip(likeness, 1e-6, 1 - 1e-6)
    return 10 * np.log10(likeness / (1 - likeness))


def _rise(curves: Floats, open_level: float) -> Floats:
    """The point at which each curve, scaled from 0 to 1, passes the level on its way up.

    One that starts above the level opens at its lowest point.
    """
    point, pulse = np.arange(curves.shape[1]), np.arange(len(curves))
    before = point <= np.argmax(curves > max(open_level, 0.25), axis=1)[:, None]
    lowest = np.where(before, curves, 1).min(axis=1)
    level = np.maximum(lowest, open_level)
    last = np.where(before & (curves <= level[:, None]), point, 0).max(axis=1).clip(max=_POINTS - 1)
    below, above = curves[pulse, last], curves[pulse, last + 1]
    return np.asarray(last + (level - below) / np.maximum(above - below, 1e-12))


def _summit(curves: Floats) -> Floats:
    """The point of each curve's peak; of a top that is flat to within `_FLAT`, its middle."""
    point = np.arange(curves.shape[1])
    near = abs(point - curves.argmax(axis=1)[:, None]) < _POINTS / 8
    top = np.maximum(curves - (curves.max(axis=1, keepdims=True) - _FLAT), 0) * near
    return np.asarray(np.vecdot(top, point) / top.sum(axis=1))


def _events(pulses: Pulses, open_level: float) -> Events:
    """What each pulse shows, in frames and in the area's unit."""
    area_at, step = pulses.between_frames(), pulses.period / _POINTS
    beginning = pulses.middle - pulses.period / 2
    curves = area_at(beginning[:, None] + step[:, None] * np.arange(_POINTS + 1))
    low, high = curves.min(axis=1), curves.max(axis=1)
    span = (high - low + 1e-12)[:, None]
    scaled = (curves - low[:, None]) / span
    slopes = curves[:, _SLOPE_POINTS:] - curves[:, :-_SLOPE_POINTS]
    # The speed quotient needs the peak more finely than the other events.
    before_peak = beginning + step * (_summit(scaled) - 1)
    top = area_at(before_peak[:, None] + step[:, None] * np.arange(9) / 4)
    return {
        "start": pulses.starts(),
        "middle": pulses.middle,
        "usual_period": pulses.period,
        "opens": beginning + step * _rise(scaled, open_level),
        "peaks": before_peak + step * _summit((top - top[:, :1]) / span) / 4,
        "closes": beginning + step * (_POINTS - _rise(scaled[:, ::-1], open_level)),
        "low": low,
        "high": np.maximum(high, top.max(axis=1)),
        "fastest_fall": -slopes.min(axis=1) / (_SLOPE_POINTS * step),
        "fastest_change": abs(slopes).max(axis=1) / (_SLOPE_POINTS * step),
    }


def _block(area: Floats, openings: Openings, chosen: NDArray[np.intp], open_level: float) -> Events:
    """The events of the chosen openings, with what ties each to the next."""
    pulses = Pulses(area, openings.centre[chosen], openings.period[chosen])
    events = _events(pulses, open_level)
    period = np.diff(events["start"], append=np.nan)
    # The lag is the pitch around the cycle, not its own period, so that jitter counts as noise.
    lags = np.where(np.diff(chosen, append=-1) == 1, period, pulses.period)
    lag = np.sort(neighbours(np.pad(lags, 3, "reflect"), 3)[3:-3], axis=1)[:, 2:-2].mean(axis=1)
    return events | {
        "period": period,
        "likeness": np.roll(pulses.likeness_to_previous(np.roll(lag, 1)), -1),
        "whole": pulses.missing <= _MOST_MISSING * pulses.period,
        "fits": (pulses.explained() > _LEAST_EXPLAINED) & (events["fastest_fall"] > 0),
    }


def _all_events(area: Floats, openings: Openings, wanted: Flags, open_level: float) -> Events:
    """The events of every opening, block by block; zeros for those that are not wanted."""
    candidates = np.flatnonzero(wanted)
    frames = openings.period[candidates].sum()
    blocks = 1 + min(int(frames / _FRAMES_PER_SHAPE), len(candidates) // 24)
    events: Events = {}
    for part in np.array_split(np.arange(len(candidates)), blocks):
        # With the next block's first opening, both ends of every period come from one shape.
        chosen = candidates[part[0] : part[-1] + 2]
        for name, values in _block(area, openings, chosen, open_level).items():
            events.setdefault(name, np.zeros(len(wanted), values.dtype))[chosen] = values
    return events


def _without_spikes(area: Floats, window: int) -> Floats:
    """NaN in the odd frame that is twice as high as the cycles around: its mask has leaked."""
    size = min(window, len(area))
    starts = window_starts(len(area), size, size)
    low, high = np.sort(bridged(area)[starts[:, None] + np.arange(size)]).T[[0, -1 - size // 40]]
    fence = neighbours(2 * high - low, 1).max(axis=1)
    return np.where(area > np.interp(np.arange(len(area)), starts + size / 2, fence), np.nan, area)


def _troughs(area: Floats, openings: Openings) -> tuple[Floats, Floats]:
    """The lowest area after each opening, and the lesser of its rise and its fall."""
    centres = openings.centre.astype(np.intp)
    lows = np.minimum.reduceat(area, np.append(0, centres))
    highs = np.maximum.reduceat(area, np.append(0, (centres[1:] + centres[:-1]) // 2))
    # The recording may begin or end within an opening.
    lows[0], lows[-1] = lows[:2].min(), lows[-2:].min()
    return lows[1:], highs - np.maximum(lows[1:], lows[:-1])


def _baseline(
    lows: Floats, swing: Floats, openings: Openings, wanted: Flags
) -> tuple[Floats, Floats]:
    """The times and the levels of the closures: a lasting gap, and its drift."""
    between = np.flatnonzero(wanted[:-1] & wanted[1:])
    levels = median(neighbours(lows[between], 2))
    times = (openings.centre[between] + openings.centre[between + 1]) / 2
    return times, steadied(levels, 5, 0.03 * swing[between])


def _away_from(silent: Flags) -> Flags:
    """The openings with voice on both sides. Where it starts or stops, one may be only a part."""
    near = silent.copy()
    near[:-2] |= silent[1:-1]
    near[2:] |= silent[1:-1]
    return ~near


def _voiced(events: Events, openings: Openings) -> Flags:
    """Which openings begin a cycle that is to be measured."""
    whole, fits = events["whole"], events["fits"]
    usable = whole & fits & _away_from(whole & ~fits)
    ratio = events["period"] / np.maximum(events["usual_period"], 1)
    ended, fewest, least_evidence = np.append(usable[1:], False), 2, _LEAST_EVIDENCE_DB
    if len(usable) <= _OPENINGS_IN_A_CLIP and openings.period.min() >= _LEAST_PERIOD_IN_A_CLIP:
        # A clip has no cycle to spare: one will do, and the next need only begin.
        ended[-2], fewest, least_evidence = fits[-1], 1, 0.6 * _LEAST_EVIDENCE_DB
    voiced = usable & ended & (ratio > 0.5) & (ratio < 1.5)
    evidence = decibels(events["likeness"]).clip(0)
    for start, stop in stretches(voiced):
        if stop - start < fewest or evidence[start:stop].sum() < least_evidence:
            voiced[start:stop] = False
    return np.asarray(voiced)


def find_cycles(area: Floats, longest_period: float, open_level: float) -> Events | None:
    """The voiced cycles of a waveform of magnitude near 1, or None if it has none.

    A cycle runs from the start of one opening to that of the next. "follows" says whether it comes
    straight after the cycle listed before it.
    """
    area = _without_spikes(area, round(4 * longest_period))
    frames, unbroken = np.arange(len(area)), bridged(area)
    openings = find_openings(unbroken, longest_period)
    if openings is None:
        return None
    seen = np.interp(openings.centre, frames, moving_mean(np.isnan(area) * 1.0, 8)) < 0.5
    lows, swing = _troughs(unbroken, openings)
    # Drift in whole pixels makes even steps, but it never turns back.
    moves = openings.vibrating & (swing > _LEAST_SWING * abs(lows))
    wanted = seen & _away_from(seen & ~moves)
    if np.count_nonzero(wanted[:-1] & wanted[1:]) < 1:
        return None
    baseline = _baseline(lows, swing, openings, wanted)
    # Rounding keeps equal areas equal.
    levelled = (area - np.interp(frames, *baseline)).round(12)
    events = _all_events(levelled, openings, wanted, open_level)
    for name in ("low", "high"):
        events[name] += np.interp(openings.centre, *baseline)

    voiced = _voiced(events, openings)
    if not voiced.any():
        return None
    events["follows"] = np.append(False, voiced[:-1])
    return {name: values[voiced] for name, values in events.items()}
