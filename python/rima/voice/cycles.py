"""The cycles of a waveform, and the events within each."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rima.voice._signal import bridged, moving_mean, stretches
from rima.voice.pitch import Openings, find_openings
from rima.voice.pulses import Pulses

if TYPE_CHECKING:
    from rima.voice._signal import Floats

    Events = dict[str, Floats]

_FRAMES_PER_SHAPE = 2400
_POINTS = 128
# Slopes are taken over a 32nd of a cycle, so that they mean the same at every capture rate.
_SLOPE_POINTS = _POINTS // 32
_MOST_MISSING = 1 / 8
_LEAST_EXPLAINED = 0.5
# A ripple below this share of the area is no vibration.
_LEAST_SWING = 0.005
# Noise repeats now and then by chance. A stretch is voiced if its cycles' harmonics-to-noise
# ratios add up to this, and it has two at least.
_LEAST_EVIDENCE_DB = 28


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
    """The point of each curve's peak; of a flat top, its middle."""
    point = np.arange(curves.shape[1])
    near = abs(point - curves.argmax(axis=1)[:, None]) < _POINTS / 8
    top = np.maximum(curves - 0.998, 0) * near + 1e-20
    return np.asarray(top @ point / top.sum(axis=1))


def _events(pulses: Pulses, open_level: float) -> Events:
    """What each pulse shows, in frames and in the area's unit."""
    curves, step = pulses.curves(_POINTS), pulses.period / _POINTS
    low, high = curves.min(axis=1), curves.max(axis=1)
    scaled = (curves - low[:, None]) / (high - low + 1e-20)[:, None]
    slopes = curves[:, _SLOPE_POINTS:] - curves[:, :-_SLOPE_POINTS]
    beginning = pulses.middle - pulses.period / 2
    return {
        "start": pulses.starts(),
        "middle": pulses.middle,
        "usual_period": pulses.period,
        "opens": beginning + step * _rise(scaled, open_level),
        "peaks": beginning + step * _summit(scaled),
        "closes": beginning + step * (_POINTS - _rise(scaled[:, ::-1], open_level)),
        "low": low,
        "high": high,
        "fastest_fall": -slopes.min(axis=1) / (_SLOPE_POINTS * step),
        "fastest_change": abs(slopes).max(axis=1) / (_SLOPE_POINTS * step),
    }


def _swing(pulses: Pulses) -> Floats:
    """The lesser of each pulse's rise and fall in the frames themselves: 0 for steps of drift."""
    samples = np.where(pulses.known, pulses.samples, np.nan)
    rise, fall = (samples - np.fmin.accumulate(s, axis=1)[:, ::way] for s, way in
                  ((samples, 1), (samples[:, ::-1], -1)))  # fmt: skip
    return np.asarray(np.fmin(np.fmax.reduce(rise, axis=1), np.fmax.reduce(fall, axis=1)))


def _block(area: Floats, openings: Openings, chosen: Floats, open_level: float) -> Events:
    """The events of the chosen openings, with what ties each to the next."""
    pulses = Pulses(area, openings.centre[chosen], openings.period[chosen])
    events = _events(pulses, open_level)
    whole = pulses.missing <= _MOST_MISSING * pulses.period
    real = (pulses.explained() > _LEAST_EXPLAINED) & (events["fastest_fall"] > 0)
    real &= _swing(pulses) > _LEAST_SWING * abs(events["high"])
    period = np.diff(events["start"], append=np.nan)
    # The lag is the pitch around the cycle, not its own period, so that jitter counts as noise.
    follows = (np.diff(chosen, append=-1) == 1) & whole & np.roll(whole, -1)
    lag = moving_mean(np.where(follows, period, pulses.period), 5)
    likeness = np.roll(pulses.likeness_to_previous(np.roll(lag, 1)), -1)
    return events | {"period": period, "likeness": likeness, "whole": whole, "real": real}


def find_cycles(area: Floats, longest_period: float, open_level: float) -> Events | None:
    """The voiced cycles of a waveform of magnitude near 1, or None if it has none.

    A cycle runs from the start of one opening to that of the next. "follows" says whether it comes
    straight after the cycle listed before it.
    """
    openings = find_openings(bridged(area), longest_period)
    if openings is None:
        return None
    seen = ~np.isnan(area[np.rint(openings.centre).astype(int)[:, None] + np.array([0])]).all(
        axis=1
    )
    seen |= np.interp(openings.centre, np.arange(len(area)), moving_mean(np.isnan(area), 8)) < 0.5
    candidates = np.flatnonzero(openings.vibrating & seen)
    if len(candidates) < 3:
        return None
    blocks = min(int(openings.period[candidates].sum() / _FRAMES_PER_SHAPE), len(candidates) // 24)
    count = len(openings.centre)
    events: Events = {}
    for part in np.array_split(np.arange(len(candidates)), blocks + 1):
        # With the next block's first opening, both ends of every period come from one shape.
        chosen = candidates[part[0] : part[-1] + 2]
        for name, values in _block(area, openings, chosen, open_level).items():
            if name not in events:
                events[name] = np.zeros(count, values.dtype)
            events[name][chosen] = values

    whole, real = events.pop("whole"), events.pop("real")
    # The opening at which the voice starts or stops may be only a part of one.
    silent = np.pad(seen & (~openings.vibrating | whole & ~real), 1)
    usable = whole & real & ~silent[:-2] & ~silent[2:]
    ratio = events["period"] / np.maximum(events["usual_period"], 1)
    voiced = usable & np.append(usable[1:], False) & (ratio > 0.5) & (ratio < 1.5)
    evidence = decibels(events["likeness"]).clip(0)
    for start, stop in stretches(voiced):
        if stop - start < 2 or evidence[start:stop].sum() < _LEAST_EVIDENCE_DB:
            voiced[start:stop] = False
    if not voiced.any():
        return None
    events["follows"] = np.append(False, voiced[:-1])
    return {name: values[voiced] for name, values in events.items()}
