"""One picture of the waveform with a few outlined frames."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rima._atomic import StrPath, replacing
from rima._optional import needed_for
from rima.report import charts, drawing
from rima.report.excerpt import Excerpt, Still

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageDraw import ImageDraw

    from rima.report.summary import Result
    from rima.voice.kymogram import Frames

_WIDTH, _LEFT, _RIGHT, _CHART_HEIGHT, _CHART_STEP = 1280, 80, 1256, 190, 270
_STILLS, _GAP = 6, 8
_STILL_SIDE = (_RIGHT - _LEFT + _GAP) // _STILLS - _GAP


def _draw_chart(pen: ImageDraw, chart: charts.Chart, top: int) -> None:
    corner, size = np.array([_LEFT, top]), np.array([_RIGHT - _LEFT, _CHART_HEIGHT])
    bottom = top + _CHART_HEIGHT

    def across(share: float) -> float:
        return _LEFT + share * (_RIGHT - _LEFT)

    for start, stop, colour in chart.bands:
        pen.rectangle((across(start), top, across(stop), bottom), colour)
    for share in chart.rules:
        pen.line((across(share), top, across(share), bottom), drawing.FAINT)
    for points, colour in chart.lines:
        thickness = 2 if len(chart.frames) < 700 else 1
        pen.line((corner + points * size).ravel().tolist(), colour, thickness)
    pen.rectangle((_LEFT, top, _RIGHT, bottom), outline=drawing.FAINT)
    for share, text in chart.x_ticks:
        pen.line((across(share), bottom, across(share), bottom + 4), drawing.FAINT)
        pen.text((across(share), bottom + 6), text, drawing.INK, anchor="ma")
    for share, text in chart.y_ticks:
        pen.text((_LEFT - 8, top + share * _CHART_HEIGHT), text, drawing.INK, anchor="rm")
    pen.text((across(0.5), bottom + 26), chart.x_label, drawing.INK, anchor="ma")
    pen.text((_LEFT, top - 6), chart.y_label, drawing.INK, anchor="ld")
    right: float = _RIGHT
    for name, colour in reversed(chart.legend.items()):
        pen.text((right, top - 6), name, drawing.INK, anchor="rd")
        right -= pen.textlength(name) + 36
        pen.rectangle((right + 18, top - 20, right + 30, top - 8), colour)


def _outlined(still: Still) -> Image:
    from PIL import Image

    # Each pixel of the result keeps the outline if any of those it covers has it.
    size = np.array(still.picture.shape[::-1]) * _STILL_SIDE // max(still.picture.shape)
    columns, rows = np.maximum(size, 1).tolist()
    picture = Image.fromarray(still.picture).resize((columns, rows)).convert("RGB")
    edge = Image.fromarray(still.outline).convert("L").resize(picture.size, Image.Resampling.BOX)
    picture.paste(drawing.OUTLINE, mask=edge.point(lambda level: min(2 * level, 255)))
    return picture


def draw_picture(path: StrPath, excerpt: Excerpt) -> None:
    """Write the picture of an excerpt."""
    with needed_for("the waveform picture"):
        from PIL import Image, ImageDraw, ImageFont

    shown = [charts.detail(excerpt)]
    if len(excerpt.frames) < len(excerpt.wave.area):
        shown.insert(0, charts.overview(excerpt))
    top = 20 + len(shown) * _CHART_STEP
    canvas = Image.new("RGB", (_WIDTH, top + (_STILL_SIDE + 40 if excerpt.stills else 0)), "white")
    pen = ImageDraw.Draw(canvas)
    pen.font = ImageFont.load_default(15)
    for index, chart in enumerate(shown):
        _draw_chart(pen, chart, 36 + index * _CHART_STEP)

    one_cycle = excerpt.frames.start + 2 + (excerpt.period or np.inf)
    stills = [still for still in excerpt.stills if still.frame < one_cycle]
    for place, index in enumerate(np.linspace(0, len(stills) - 1, min(_STILLS, len(stills)))):
        still, left = stills[round(index)], _LEFT + place * (_STILL_SIDE + _GAP)
        canvas.paste(_outlined(still), (left, top))
        pen.text(
            (left, top + _STILL_SIDE + 6), f"Frame {still.frame}: {still.caption}", drawing.INK
        )
    with replacing(path) as partial:
        canvas.save(partial, compress_level=2)


def write_waveform_picture(path: StrPath, result: Result, video: Frames | None = None) -> None:
    """Write a picture of the waveform, with outlined frames from one cycle.

    Args:
        path: The file, usually a PNG.
        result: What `measure_vibration` or `measure_waveform` returned.
        video: The recording that was segmented. Without it, the masks stand in for the frames.
    """
    draw_picture(path, Excerpt(result, video))
