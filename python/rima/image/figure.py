"""The histogram with its plateaus, components and cuts, beside the segmented picture."""

from pathlib import Path

import numpy as np

from rima._optional import needed_for
from rima.image.compression import display_range
from rima.image.levels import Array
from rima.image.result import Channel, ImageSegmentation

with needed_for("drawing"):
    from matplotlib import colormaps
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_BARS = 256
_LONGEST_SIDE = 900
_CHANNELS_SHOWN = 4
_CUTS_NAMED = 8


def plot_histogram(axes: Axes, channel: Channel) -> None:
    """Draw the occupied part of a histogram, and what was read from it."""
    occupied, edges = np.flatnonzero(channel.histogram), channel.bin_edges
    step = int(np.gcd.reduce(np.diff(occupied))) if len(occupied) > _CUTS_NAMED else 1
    width = step * -(-(occupied[-1] + 1 - occupied[0]) // (_BARS * step))
    starts = np.arange(occupied[0], occupied[-1] + 1, width)
    bar = width * (edges[1] - edges[0])
    bar_edges = edges[occupied[0]] + bar * np.arange(len(starts) + 1)
    percent = 100 * np.add.reduceat(channel.histogram, starts) / channel.histogram.sum()
    axes.stairs(percent, bar_edges, fill=True, color="0.72", label="histogram")
    for index, (first, last) in enumerate(channel.plateaus):
        label = None if index else "plateau"
        axes.axvspan(first, last, color="tab:green", alpha=0.16, linewidth=0, label=label)
    if channel.components:
        values = np.linspace(bar_edges[0], bar_edges[-1], 800)
        curves = [100 * bar * term.density(values) for term in channel.components]
        lines = axes.plot(values, np.transpose(curves), color="tab:blue", linewidth=1)
        lines[0].set_label("component")
        axes.plot(values, np.sum(curves, axis=0), "k", linewidth=1.2, label="model")
    for index, threshold in enumerate(channel.thresholds):
        axes.axvline(threshold, color="tab:red", linewidth=1.2, label=None if index else "cut")
        if len(channel.thresholds) <= _CUTS_NAMED:
            place = axes.get_xaxis_transform()
            axes.text(
                threshold,
                1.01,
                f"{threshold:.5g}",
                transform=place,
                ha="center",
                va="bottom",
                color="tab:red",
            )
    margin = 0.02 * (bar_edges[-1] - bar_edges[0])
    axes.set(xlim=(bar_edges[0] - margin, bar_edges[-1] + margin), ylim=(0, None))
    axes.set(xlabel="level", ylabel="% of pixels")
    axes.legend(loc="best", fontsize="small", framealpha=0.7)


def class_colours(classes: int) -> Array:
    """(classes, 3) bytes, from dark to bright."""
    return np.asarray(colormaps["viridis"](np.linspace(0, 1, classes), bytes=True)[:, :3])


def save_figure(path: Path, image: Array, result: ImageSegmentation) -> None:
    """Write the image, its classes and its histograms side by side."""
    shown = result.channels[:_CHANNELS_SHOWN]
    figure = Figure(figsize=(13, max(4, 2 * len(shown))), layout="constrained")
    grid = figure.add_gridspec(len(shown), 3, width_ratios=(1, 1, 1.3))
    thinned = (slice(None, None, -(-max(result.labels.shape) // _LONGEST_SIDE)),) * 2
    black, white = display_range(image)
    picture = np.atleast_3d((image[thinned] - black) / (white - black))
    if picture.shape[2] != 3:
        picture = picture.mean(axis=2)
    classes = f"{result.classes} class{'es' * (result.classes > 1)} ({result.method})"
    coloured = class_colours(result.classes)[result.labels[thinned]]
    for column, (title, pixels) in enumerate([("image", picture), (classes, coloured)]):
        axes = figure.add_subplot(grid[:, column])
        axes.imshow(pixels, cmap="gray")
        axes.set_title(title)
        axes.set_axis_off()
    for index, channel in enumerate(shown):
        axes = figure.add_subplot(grid[index, 2])
        plot_histogram(axes, channel)
        if len(result.channels) > 1:
            axes.set_xlabel(f"level in channel {index + 1} of {len(result.channels)}")
    figure.savefig(path, dpi=100, pil_kwargs={"compress_level": 3})
