"""Charts as plain shapes, which the page draws as SVG and the picture with Pillow.

Places are shares of a chart's width and height, from its top left.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from rima.report import drawing
from rima.voice import Vibration
from rima.voice._signal import stretches
from rima.voice.vibration import phonovibrogram

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from rima.report.excerpt import Excerpt
    from rima.voice import Waveform
    from rima.voice._signal import Floats

_COLUMNS = 600
_FEWEST_FOR_PITCH = 8


def _ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Round values within a range, as their share of it and their text."""
    power = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(size * power for size in (1, 2, 5, 10) if size * power * most >= high - low)
    values = np.arange(math.ceil(low / step), math.floor(high / step) + 1) * step
    return [((value - low) / (high - low), f"{value:z,.8g}") for value in values.tolist()]


class Chart:
    """Something over time, for the source's frames in `frames`."""

    def __init__(self, wave: Waveform, frames: range, label: str, low: float, high: float) -> None:
        self.frames, self.y_label, self.low, self.high = frames, label, low, high
        span = np.array([frames.start - 0.5, frames.stop - 0.5])
        scale, self.x_label = 1.0, "Frame"
        if wave.fps:
            in_ms = span[1] / wave.fps < 0.2
            scale, self.x_label = (
                (1000 / wave.fps, "Time (ms)") if in_ms else (1 / wave.fps, "Time (s)")
            )
        self.x_ticks = _ticks(span[0] * scale, span[1] * scale, 10)
        self.y_ticks = [(1 - share, text) for share, text in _ticks(low, high, 5)]
        self.bands: list[tuple[float, float, str]] = []
        self.rules: list[float] = []
        self.lines: list[tuple[Floats, str]] = []
        self.legend: dict[str, str] = {}
        self.image: drawing.Bytes | None = None

    def x(self, frames: ArrayLike) -> Floats:
        """Where frames lie."""
        return (np.asarray(frames, np.float64) - self.frames.start + 0.5) / len(self.frames)

    def add_line(self, frames: ArrayLike, values: Floats, colour: str) -> None:
        """A line, broken at NaN. Of a long one, only each column's extremes are kept."""
        x = self.x(frames)
        if len(x) > 2 * _COLUMNS:
            first = np.linspace(0, len(x), _COLUMNS, endpoint=False).astype(int)
            extremes = [extreme.reduceat(values, first) for extreme in (np.fmin, np.fmax)]
            x, values = x[first].repeat(2), np.column_stack(extremes).ravel()
        points = np.column_stack([x, (self.high - values) / (self.high - self.low)])
        for start, stop in stretches(~np.isnan(values)):
            self.lines.append((points[[start, *range(start, stop)]], colour))

    def add_band(self, flags: ArrayLike, colour: str, name: str) -> None:
        """Shade the columns in which any frame's flag is set."""
        columns = min(len(self.frames), _COLUMNS)
        first = np.linspace(0, len(self.frames), columns, endpoint=False).astype(int)
        for start, stop in stretches(np.logical_or.reduceat(np.asarray(flags), first)) / columns:
            self.bands.append((start, stop, colour))
            self.legend[name] = colour


def _area_chart(wave: Waveform, frames: range) -> Chart:
    area = wave.area[frames.start - wave.first_frame :][: len(frames)]
    low, high = np.fmin.reduce(area, initial=0), np.fmax.reduce(area, initial=0)
    margin = 0.05 * (high - low) or 1
    chart = Chart(wave, frames, "Area (px)", low - margin, high + margin)
    chart.add_line(frames, area, drawing.INK)
    return chart


def _all_frames(wave: Waveform) -> range:
    return range(wave.first_frame, wave.first_frame + len(wave.area))


def overview(excerpt: Excerpt) -> Chart:
    """The whole waveform, with what is voiced, not found and shown in detail."""
    wave = excerpt.wave
    chart = _area_chart(wave, _all_frames(wave))
    voiced, shown = np.zeros((2, len(wave.area)), bool)
    for start, stop in wave.voiced:
        voiced[start - wave.first_frame : stop - wave.first_frame] = True
    shown[excerpt.own] = len(excerpt.frames) < len(wave.area)
    chart.add_band(voiced, drawing.VOICED, "voiced")
    chart.add_band(shown, drawing.SHOWN, "shown in detail")
    chart.add_band(np.isnan(wave.area), drawing.NOT_FOUND, "not found")
    return chart


def pitch(wave: Waveform) -> Chart | None:
    """Each cycle's frequency."""
    if wave.measures["f0_hz"].cycles < _FEWEST_FOR_PITCH:
        return None
    hertz, cycles = wave.cycles["f0_hz"], wave.cycles
    low, high = 0.97 * np.nanmin(hertz), 1.03 * np.nanmax(hertz)
    chart = Chart(wave, _all_frames(wave), "Pitch (Hz)", low, high)
    breaks = np.searchsorted(cycles["peak_frame"], [stop for _, stop in wave.voiced[:-1]])
    frames = np.insert(cycles["peak_frame"], breaks, cycles["peak_frame"][breaks - 1])
    hertz = np.insert(hertz, breaks, np.nan)
    chart.add_line(frames, hertz, drawing.INK)
    return chart


def detail(excerpt: Excerpt) -> Chart:
    """A few cycles of the area, and of each side's."""
    wave, result, frames = excerpt.wave, excerpt.result, excerpt.frames
    chart = _area_chart(wave, frames)
    chart.legend["area"] = drawing.INK
    if isinstance(result, Vibration):
        chart.add_line(frames, result.left_area[excerpt.own], drawing.LEFT)
        chart.add_line(frames, result.right_area[excerpt.own], drawing.RIGHT)
        chart.legend |= {"patient's left": drawing.LEFT, "patient's right": drawing.RIGHT}
    chart.add_band(np.isnan(wave.area[excerpt.own]), drawing.NOT_FOUND, "not found")
    borders = chart.x(np.append(wave.cycles["start_frame"], wave.cycles["end_frame"][-1:]))
    chart.rules = borders[(borders >= 0) & (borders <= 1)].tolist()
    if chart.rules:
        chart.legend["start of a cycle"] = drawing.FAINT
    return chart


def vibrograms(excerpt: Excerpt) -> dict[str, Chart]:
    """The phonovibrogram, glottovibrogram and kymogram, if there is a midline."""
    result, frames = excerpt.result, excerpt.frames
    if not isinstance(result, Vibration) or result.midline_source == "none":
        return {}
    left, right = result.edges((frames.start, frames.stop))

    def edge_chart(distances: ArrayLike, marks: list[str]) -> Chart:
        values = np.asarray(distances, np.float32).T
        most = max(float(np.fmax.reduce(abs(values), axis=None, initial=0)), 1)
        chart = Chart(excerpt.wave, frames, "", 0, 1)
        chart.image = drawing.colour_edges(values, most)
        chart.y_ticks = list(zip(np.linspace(0.03, 0.97, len(marks)).tolist(), marks, strict=True))
        steps = np.linspace(-most, most, len(drawing.EDGE_COLOURS))
        for step, colour in zip(steps, drawing.EDGE_COLOURS, strict=True):
            if step >= 0 or (values < 0).any():
                chart.legend[f"{step:.1f} px"] = colour
        return chart

    reach = float(excerpt.across_px[0]) + 0.5
    kymogram = Chart(excerpt.wave, frames, "To the left (px)", -reach, reach)
    kymogram.image = drawing.to_screen(excerpt.kymogram.T, drawing.white_level(excerpt.kymogram))
    sides = ["anterior", "left fold", "posterior", "right fold", "anterior"]
    return {
        "pvg": edge_chart(phonovibrogram(left, right), sides),
        "gvg": edge_chart(left + right, ["posterior", "anterior"]),
        "kymogram": kymogram,
    }
