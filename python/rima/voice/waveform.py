"""The measures of a glottal area waveform."""

from __future__ import annotations

import math
import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from rima.glottis.limits import checked_fps
from rima.glottis.result import Segmentation
from rima.voice._signal import median
from rima.voice.cycles import decibels, find_cycles
from rima.voice.measures import DEFINITIONS, SIDE_MEASURES, Measure, Measured, as_table, summarise

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import ArrayLike, NDArray

    from rima.voice._signal import Floats
    from rima.voice.cycles import Events

OPEN_LEVEL = 0.05
LOWEST_HZ, HIGHEST_HZ = 50, 1000
# Jitter takes single cycles past the limits of pitch.
_PITCH_MARGIN = 1.1
# 50 Hz at 10,000 frames/s.
_LONGEST_PERIOD_WITHOUT_RATE = 200
_FEWEST_FRAMES = 9
_NO_RATE = "no capture rate: give fps (--fps)"
_NAMES = [name for name in DEFINITIONS if name not in SIDE_MEASURES]
_TIMES = ("start_frame", "peak_frame", "end_frame", "start_s", "period_s")

Stretch = tuple[int | None, int | None] | slice


class Waveform(Measured):
    """A glottal area waveform, its cycles and its measures.

    Each measure's mean is an attribute, such as `f0_hz`, `open_quotient`, `speed_quotient`,
    `gap_index`, `jitter_percent` or `shimmer_db`. One that can't be had is NaN, and `reasons` says
    why.

    Attributes:
        area: (frames,), the waveform.
        fps: The capture rate, or None.
        first_frame: The number of the first frame in the source.
        open_level: The share of a cycle's amplitude above which the glottis counts as open.
        stretch: The frames that were searched for voice, as (start, stop).
        voiced: The (start, stop) of each stretch of frames that the measures cover.
        cycles: A structured array: each cycle's times, which fall between frames, and measures.
        measures: By name, the mean, deviation, number of cycles, unit and reason.
    """

    def __init__(
        self,
        area: Floats,
        fps: float | None,
        first_frame: int,
        open_level: float,
        stretch: tuple[int, int],
        find_lengths: Callable[[], Floats | None],
    ) -> None:
        self.area, self.fps, self.first_frame = area, fps, first_frame
        self.open_level, self.stretch = open_level, stretch
        searched = area[stretch[0] - first_frame : stretch[1] - first_frame]
        found = _voiced_cycles(searched, fps, open_level)
        self.voiced: list[tuple[int, int]] = []
        self._events: Events | None = None
        if isinstance(found, str):
            self.measures = {name: Measure.lacking(name, found) for name in _NAMES}
            self.cycles = as_table(dict.fromkeys([*_TIMES, *_NAMES], np.empty(0)))
            return
        for name in ("start", "middle", "opens", "peaks", "closes"):
            found[name] += stretch[0]
        self._events = found
        start, period, rate = found["start"], found["period"], fps or math.nan
        times = start, found["peaks"], start + period, start / rate, period / rate
        length_px = find_lengths()
        lengths = None if length_px is None else np.interp(found["peaks"], self.frames, length_px)
        columns, self.measures = _measures(found, fps, lengths)
        self.cycles = as_table(dict(zip(_TIMES, times, strict=True)) | columns)
        firsts = np.flatnonzero(~found["follows"])
        for first, last in zip(firsts, np.roll(firsts, -1) - 1, strict=True):
            begins, ends = round(start[first]), round(start[last] + period[last])
            self.voiced.append((max(begins, stretch[0]), min(ends, stretch[1])))

    @property
    def frames(self) -> NDArray[np.int64]:
        """Each frame's number in the source."""
        return np.arange(len(self.area), dtype=np.int64) + self.first_frame

    @property
    def time_s(self) -> Floats:
        """Each frame's time; NaN if the capture rate is unknown."""
        return self.frames / (self.fps or math.nan)

    def __repr__(self) -> str:
        pitch = self.measures["f0_hz"].reason or f"{self.f0_hz:.1f} Hz"
        return f"<Waveform: {len(self.area)} frames, {len(self.cycles)} cycles, {pitch}>"


def _voiced_cycles(area: Floats, fps: float | None, open_level: float) -> Events | str:
    """The cycles' events, or why there are none."""
    longest = _LONGEST_PERIOD_WITHOUT_RATE if fps is None else _PITCH_MARGIN * fps / LOWEST_HZ
    fewest = DEFINITIONS["f0_hz"].frames_per_cycle
    too_short = f"too few cycles: {len(area)} frames do not show two like cycles"
    if longest < fewest:
        return f"too few frames a cycle: {fps:g} frames/s is too slow for {LOWEST_HZ} Hz and above"
    if len(area) < _FEWEST_FRAMES:
        return too_short
    if np.isnan(area).all():
        return "the glottis was not found in any frame"
    if np.nanmin(area) == np.nanmax(area):
        return "no vibration: the area never changes"
    scale = np.nanmax(abs(area))
    events = find_cycles(area / scale, min(longest, len(area)), open_level)
    if events is None:
        if np.isnan(area).mean() > 0.1:
            return "no vibration in whole cycles: the glottis was not found in many frames"
        if len(area) < 4 * longest:
            return too_short
        too_fast = f", or too few frames a cycle: it needs {fewest}"
        return "no vibration" + (too_fast if fps and fps < fewest * HIGHEST_HZ else " was found")
    usual = float(median(events["usual_period"]))
    if usual < fewest - 0.05:
        return f"too few frames a cycle: {usual:.1f}, and it needs {fewest}"
    if fps is not None and fps / usual > _PITCH_MARGIN * HIGHEST_HZ:
        return f"no vibration from {LOWEST_HZ} to {HIGHEST_HZ} Hz: the area repeats faster"
    for name in ("low", "high", "fastest_fall", "fastest_change"):
        events[name] *= scale
    return events


def _measures(
    events: Events, fps: float | None, length_px: Floats | None
) -> tuple[dict[str, Floats], dict[str, Measure]]:
    period, amplitude = events["period"], events["high"] - events["low"]
    opening, closing = events["peaks"] - events["opens"], events["closes"] - events["peaks"]
    last_period, last_amplitude = (
        np.where(events["follows"], np.roll(values, 1), np.nan) for values in (period, amplitude)
    )
    rate, fall = fps or math.nan, events["fastest_fall"]
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = {
            "f0_hz": rate / period,
            "open_quotient": np.minimum((opening + closing) / period, 1),
            "closing_quotient": closing / period,
            "speed_quotient": opening / closing,
            "rate_quotient": (period - closing) / closing,
            "gap_index": np.maximum(events["low"], 0) / events["high"],
            "amplitude_px": amplitude,
            "declination_rate_px_per_s": fall * rate,
            "normalised_declination_rate": fall * period / amplitude,
            "amplitude_quotient_s": amplitude / (fall * rate),
            "stiffness_per_s": events["fastest_change"] * rate / amplitude,
            "amplitude_to_length_px": amplitude / (math.nan if length_px is None else length_px),
            "jitter_percent": 100 * abs(period - last_period) / period.mean(),
            "shimmer_db": 20 * abs(np.log10(amplitude / last_amplitude)),
            "shimmer_percent": 100 * abs(amplitude - last_amplitude) / amplitude.mean(),
            "time_periodicity": smaller_over_larger(period, last_period),
            "amplitude_periodicity": smaller_over_larger(amplitude, last_amplitude),
            "hnr_db": decibels(events["likeness"]),
        }
    reasons = {name: _NO_RATE for name in _NAMES if fps is None and DEFINITIONS[name].needs_rate}
    if length_px is None:
        reasons["amplitude_to_length_px"] = "no glottal length: it needs masks, or length_px"
    if median(events["low"] / amplitude) < -0.2:
        reasons["gap_index"] = "the waveform goes well below 0, so its zero is not closure"
    columns, measures = summarise(columns, events["usual_period"], reasons)
    # The means of reciprocals and of logarithms would grow with the noise.
    pooled = {"f0_hz": rate / period.mean(), "hnr_db": decibels(events["likeness"].mean())}
    for name, mean in pooled.items():
        if measures[name].reason is None:
            measures[name] = measures[name]._replace(mean=float(mean))
    return columns, measures


def smaller_over_larger(one: Floats, other: Floats) -> Floats:
    """How alike two positive values are, from 0 to 1."""
    return np.minimum(one, other) / np.maximum(one, other)


def checked_stretch(stretch: Stretch | None, first_frame: int, count: int) -> tuple[int, int]:
    """(start, stop) in the source's frame numbers, within the frames at hand."""
    end = first_frame + count
    match stretch:
        case None:
            return first_frame, end
        case slice(start=start, stop=stop, step=None | 1) | (start, stop):
            start = first_frame if start is None else operator.index(start)
            stop = end if stop is None else operator.index(stop)
        case _:
            raise TypeError(f"a stretch must be (start, stop) in frames, got {stretch!r}")
    if not first_frame <= start < min(stop, end):
        raise ValueError(
            f"the stretch {start}:{stop} is empty or starts outside frames {first_frame}:{end}"
        )
    return start, min(stop, end)


def checked_open_level(open_level: float) -> float:
    """The level as a plain float."""
    if not 0 <= open_level <= 0.9:
        raise ValueError(f"the open level must be from 0 to 0.9, got {open_level}")
    return float(open_level)


def _checked_area(area: Any) -> Floats:
    values = np.asanyarray(area)
    if values.dtype.kind not in "uif":
        raise TypeError(f"the area must be numbers, got {values.dtype}")
    if values.ndim != 1:
        raise ValueError(f"the area must have one value a frame, got the shape {values.shape}")
    values = values.astype(np.float64)
    values = values.filled(np.nan) if hasattr(values, "filled") else values
    if (abs(values) > 1e100).any():
        raise ValueError("the area holds infinity or a value past 1e100; a missing value is NaN")
    return np.asarray(values)


def _checked_lengths(length_px: ArrayLike, frames: int) -> Floats:
    lengths = np.asarray(length_px, np.float64)
    if lengths.shape not in ((), (frames,)) or not (np.isfinite(lengths) & (lengths > 0)).all():
        raise ValueError("length_px must be a positive number, or one for each frame")
    return np.broadcast_to(lengths, frames)


def measure_waveform(
    area: ArrayLike | Segmentation,
    fps: float | None = None,
    *,
    open_level: float = OPEN_LEVEL,
    stretch: Stretch | None = None,
    length_px: ArrayLike | None = None,
    first_frame: int = 0,
) -> Waveform:
    """Find the cycles of a glottal area waveform, from 50 to 1,000 Hz, and measure them.

    Args:
        area: One value a frame, NaN where nothing was measured; or a `Segmentation`, which also
            supplies the capture rate and the first frame's number.
        fps: The capture rate. Without it, measures in hertz and seconds are NaN.
        open_level: The glottis is open above the cycle's minimum plus this share of its amplitude.
        stretch: The (start, stop) of the frames in which to look for voice. By default, all.
        length_px: The glottis's length, or that in each frame, for the amplitude-to-length ratio.
        first_frame: The number of the first value's frame.

    >>> area = np.maximum(np.sin(2 * np.pi * 220 * np.arange(2000) / 4000), 0)
    >>> round(measure_waveform(area, 4000).f0_hz, 1)
    220.0
    """
    if isinstance(area, Segmentation):
        first_frame, fps = area.first_frame, area.fps if fps is None else fps
        area = area.area
    values, first_frame = _checked_area(area), operator.index(first_frame)
    searched = checked_stretch(stretch, first_frame, len(values))
    level = checked_open_level(open_level)
    lengths = None if length_px is None else _checked_lengths(length_px, len(values))
    return Waveform(values, checked_fps(fps), first_frame, level, searched, lambda: lengths)
