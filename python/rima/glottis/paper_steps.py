"""The intermediate results of the method `planar`, to read and to plot."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rima._atomic import StrPath
from rima._core.glottis import BLOCK_FRAMES, FEWEST_FRAMES, SHORT_BLOCK_FRAMES, PlanarInspector
from rima._optional import needed_for
from rima.glottis.limits import checked_box
from rima.glottis.methods import settings_for
from rima.glottis.paper import PlanarSettings
from rima.glottis.sources import ArraySource, VideoSource, too_few_frames
from rima.io import Video, open_video
from rima.kernels.grey import to_grey

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike, NDArray


class Reflectance(NamedTuple):
    """The reflectance of the slice image, where 1 is its mean, and the mixture fitted to it.

    Attributes:
        illumination: L(y) in grey levels, for each row of the box.
        centres: The reflectance at the middle of each bin.
        histogram: Each bin's share, with what is kept of earlier blocks.
        weights, means, variances: Of the glottis's Gaussian, then the other's.
        threshold: The reflectance below which a pixel is glottis.
    """

    illumination: NDArray[np.float64]
    centres: NDArray[np.float64]
    histogram: NDArray[np.float64]
    weights: NDArray[np.float64]
    means: NDArray[np.float64]
    variances: NDArray[np.float64]
    threshold: float


class PlanarSteps(NamedTuple):
    """What `planar` made of one block. A result that it did not reach is None.

    Attributes:
        frames: The block's frame numbers in the source.
        variation: The temporal total variation (eq. 1), of the frame's size; 0 outside a `roi`.
        filtered: The same after the median filter.
        variation_threshold: Where that was cut.
        box: (top, left, bottom, right); None if no region lies above the threshold.
        column: The column of the vertical slice.
        slice_image: The vertical slice image, (frames, rows of the box).
        reflectance: The light, the histogram and the mixture; None if the slice shows no motion.
    """

    frames: range
    variation: NDArray[np.uint32]
    filtered: NDArray[np.uint32]
    variation_threshold: float
    box: tuple[int, int, int, int] | None
    column: int | None
    slice_image: NDArray[Any] | None
    reflectance: Reflectance | None

    def plot_variation(self, ax: Axes | None = None) -> Axes:
        """The filtered variation image, with the box and the slice's column."""
        ax = _labelled(ax, "Temporal variation", "Column", "Row")
        ax.imshow(self.filtered, cmap="magma")
        if self.box and self.column is not None:
            top, left, bottom, right = np.subtract(self.box, 0.5)
            ax.plot([left, right, right, left, left], [top, top, bottom, bottom, top], "c", lw=1)
            ax.plot([self.column] * 2, [top, bottom], "c:", lw=1)
        return ax

    def plot_slice(self, ax: Axes | None = None) -> Axes:
        """The vertical slice image."""
        ax = _labelled(ax, "Vertical slice image", "Frame", "Row")
        if self.box is None or self.slice_image is None:
            return _not_found(ax)
        left, right = self.frames.start - 0.5, self.frames.stop - 0.5
        extent = (left, right, self.box[2] - 0.5, self.box[0] - 0.5)
        ax.imshow(self.slice_image.T, cmap="gray", aspect="auto", extent=extent)
        return ax

    def plot_illumination(self, ax: Axes | None = None) -> Axes:
        """Each row's mean along the slice, and the line through them."""
        ax = _labelled(ax, "Illumination", "Row", "Grey level")
        if self.box is None or self.slice_image is None or self.reflectance is None:
            return _not_found(ax)
        rows = np.arange(self.box[0], self.box[2])
        ax.plot(rows, self.slice_image.mean(axis=0), ".", label="Mean of the slice")
        ax.plot(rows, self.reflectance.illumination, label="L(y)")
        ax.legend()
        return ax

    def plot_mixture(self, ax: Axes | None = None) -> Axes:
        """The reflectance histogram, the two densities and the threshold."""
        ax = _labelled(ax, "Mixture", "Reflectance", "Density")
        if self.reflectance is None:
            return _not_found(ax)
        _, centres, histogram, weights, means, variances, threshold = self.reflectance
        width = centres[1] - centres[0]
        x = np.linspace(0, centres[histogram > 0].max() + width, 1000)
        ax.fill_between(centres, histogram / width, step="mid", color="0.8")
        for name, weight, mean, variance in zip(
            ("Glottis", "Other"), weights, means, variances, strict=True
        ):
            bell = np.exp(-((x - mean) ** 2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)
            ax.plot(x, weight * bell, label=name)
        ax.axvline(threshold, color="k", linestyle=":", label="Threshold")
        ax.set(xlim=(0, x[-1]), ylim=(0, None))
        ax.legend()
        return ax

    def plot(self) -> Figure:
        """All four plots in a new figure."""
        figure, axes = _pyplot().subplots(2, 2, figsize=(10, 7), layout="constrained")
        plots = (self.plot_variation, self.plot_slice, self.plot_illumination, self.plot_mixture)
        for plot, ax in zip(plots, axes.flat, strict=True):
            plot(ax)
        return figure  # type: ignore[no-any-return]


def inspect_planar(
    source: ArrayLike | Video | StrPath,
    roi: Sequence[int] | None = None,
    *,
    frames: slice | None = None,
    settings: PlanarSettings | StrPath | None = None,
) -> list[PlanarSteps]:
    """What `segment_glottis(..., method="planar")` makes of each block, given the same arguments.

    Each result holds two images of the frame's size, so choose `frames` in a long recording.

    Example:
        >>> import rima
        >>> [steps] = rima.inspect_planar(rima.simulate_larynx(100).video)
        >>> steps.variation.shape, len(steps.slice_image)
        ((256, 256), 100)
    """
    chosen = settings_for("planar", settings)
    if isinstance(source, str | os.PathLike):
        source = open_video(source)
    reader = (
        VideoSource(source, frames) if isinstance(source, Video) else ArraySource(source, frames)
    )
    box = checked_box(roi, reader.frame_shape)
    inspector, results, first = None, [], reader.first_frame
    for block in _blocks(reader):
        if len(block) < (SHORT_BLOCK_FRAMES if inspector else FEWEST_FRAMES):
            break
        task = ("planar", chosen, reader.frame_shape, box, 8 * block.itemsize)
        inspector = inspector or PlanarInspector(task)
        results.append(_steps(inspector.push(block), block, first, box))
        first += len(block)
    if not results:
        raise too_few_frames(reader.expected_frames, frames, FEWEST_FRAMES)
    return results


def _blocks(reader: ArraySource | VideoSource) -> Iterator[NDArray[Any]]:
    with closing(reader.pieces(1)) as pieces:
        for piece in pieces:
            for start in range(0, len(piece), BLOCK_FRAMES):
                yield piece[start : start + BLOCK_FRAMES]


def _steps(
    found: dict[str, Any], block: NDArray[Any], first: int, roi: Sequence[int] | None
) -> PlanarSteps:
    top, left, bottom, right = roi or (0, 0, *block.shape[1:3])
    images = np.zeros((2, *block.shape[1:3]), np.uint32)
    for image, name in zip(images, ("variation", "filtered"), strict=True):
        image[top:bottom, left:right] = found[name].reshape(bottom - top, right - left)
    box, column, slice_image, reflectance = found.get("box"), found.get("column"), None, None
    if box:
        cut = block[:, box[0] : box[2], column]
        slice_image = to_grey(cut) if block.ndim == 4 else cut.copy()
    if "mixture" in found:
        weights, means, variances = np.transpose(found["mixture"])
        light, centres, histogram = found["illumination"], found["reflectances"], found["histogram"]
        reflectance = Reflectance(
            light, centres, histogram, weights, means, variances, found["threshold"]
        )
    frames, threshold = range(first, first + len(block)), found["variation_threshold"]
    return PlanarSteps(
        frames, images[0], images[1], threshold, box, column, slice_image, reflectance
    )


def _pyplot() -> Any:
    with needed_for("Plotting"):
        from matplotlib import pyplot
    return pyplot


def _labelled(ax: Axes | None, title: str, across: str, up: str) -> Axes:
    axes: Axes = ax or _pyplot().subplots()[1]
    axes.set(title=title, xlabel=across, ylabel=up)
    return axes


def _not_found(ax: Axes) -> Axes:
    ax.text(0.5, 0.5, "No glottis found", ha="center", va="center", transform=ax.transAxes)
    return ax
