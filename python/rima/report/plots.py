"""Plots on a matplotlib axis. Each draws on `ax`, or on a new figure, and returns the axis."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rima._optional import needed_for
from rima.report import drawing
from rima.report.excerpt import frames_to_show
from rima.report.summary import Result, waveform_of
from rima.voice import Kymogram, Vibration, Waveform
from rima.voice.vibration import phonovibrogram
from rima.voice.waveform import Stretch, checked_stretch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from numpy.typing import NDArray

    from rima.voice.kymogram import Frames


def _axis(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    with needed_for("plotting"):
        from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def _frames(wave: Waveform, stretch: Stretch | None) -> NDArray[np.int64]:
    return np.arange(*checked_stretch(stretch, wave.first_frame, len(wave.area)))


def _time_label(fps: float | None) -> str:
    return "Time (s)" if fps else "Frame"


def plot_waveform(
    result: Result, ax: Axes | None = None, *, stretch: Stretch | None = None
) -> Axes:
    """The area over time with a tick at each cycle's start, and each side's area if it is known."""
    ax, wave = _axis(ax), waveform_of(result)
    frames, rate = _frames(wave, stretch), wave.fps or 1
    own = frames - wave.first_frame
    ax.plot(frames / rate, wave.area[own], color=drawing.INK, label="area")
    if isinstance(result, Vibration):
        ax.plot(frames / rate, result.left_area[own], color=drawing.LEFT, label="left")
        ax.plot(frames / rate, result.right_area[own], color=drawing.RIGHT, label="right")
        ax.legend(loc="upper right")
    starts = wave.cycles["start_frame"]
    starts = starts[(starts >= frames[0]) & (starts <= frames[-1])]
    ax.vlines(starts / rate, 0, 0.03, colors=drawing.FAINT, transform=ax.get_xaxis_transform())
    ax.set(xlabel=_time_label(wave.fps), ylabel="Area (px)")
    return ax


def _show(
    ax: Axes,
    values: NDArray[Any],
    frames: NDArray[np.int64],
    fps: float | None,
    bottom_and_top: tuple[float, float],
    **style: Any,
) -> None:
    left, right = (np.array([frames[0] - 0.5, frames[-1] + 0.5]) / (fps or 1)).tolist()
    ax.imshow(values.T, extent=(left, right, *bottom_and_top), aspect="auto", **style)
    ax.set_xlabel(_time_label(fps))


def _show_edges(
    ax: Axes, vibration: Vibration, values: NDArray[Any], stretch: Stretch | None, *, signed: bool
) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    colours = drawing.EDGE_COLOURS if signed else drawing.EDGE_COLOURS[2:]
    scale = LinearSegmentedColormap.from_list("edges", colours).with_extremes(bad=drawing.NOT_FOUND)
    most = float(np.fmax.reduce(abs(values), axis=None, initial=1))
    wave, top = vibration.waveform, -1 if signed else 0
    style = {"cmap": scale, "vmin": top * most, "vmax": most}
    _show(ax, values, _frames(wave, stretch), wave.fps, (1, top), **style)
    ax.figure.colorbar(ax.images[-1], ax=ax, label="px")


def plot_pvg(
    vibration: Vibration, ax: Axes | None = None, *, stretch: Stretch | None = None
) -> Axes:
    """The phonovibrogram: the left fold above and the right below, posterior in the middle."""
    ax = _axis(ax)
    _show_edges(ax, vibration, phonovibrogram(*vibration.edges(stretch)), stretch, signed=True)
    ax.set_yticks([-1, -0.5, 0, 0.5, 1], ["anterior", "left", "posterior", "right", "anterior"])
    return ax


def plot_gvg(
    vibration: Vibration, ax: Axes | None = None, *, stretch: Stretch | None = None
) -> Axes:
    """The glottovibrogram: the width of the opening along the glottis."""
    ax = _axis(ax)
    _show_edges(ax, vibration, np.add(*vibration.edges(stretch)), stretch, signed=False)
    ax.set_yticks([0, 1], ["posterior", "anterior"])
    return ax


def plot_kymogram(kymogram: Kymogram, ax: Axes | None = None) -> Axes:
    """What `Vibration.kymogram` returned, with the patient's left above."""
    ax, reach = _axis(ax), float(kymogram.across_px[0]) + 0.5
    _show(ax, kymogram.levels, kymogram.frames, kymogram.fps, (-reach, reach), cmap="gray")
    ax.set_ylabel("To the left of the midline (px)")
    return ax


def plot_outline(
    vibration: Vibration, video: Frames | None, frame: int, ax: Axes | None = None
) -> Axes:
    """One frame, by its number in the source, with the glottis's outline and the midline."""
    segmentation = vibration.segmentation
    index = int(_frames(vibration.waveform, (frame, frame + 1))[0]) - segmentation.first_frame
    (picture,) = (
        block[0].copy() for block in frames_to_show(segmentation, video, index, index + 1)
    )
    ax, mask = _axis(ax), segmentation.masks[index]
    ax.imshow(picture, cmap="gray")
    if mask.any() and not mask.all():
        ax.contour(mask, [0.5], colors=drawing.OUTLINE, linewidths=1)
    ax.plot(*vibration.midlines[index].T[::-1], "--", color=drawing.MIDLINE, linewidth=1)
    ax.set_axis_off()
    return ax
