"""How near a segmentation comes to the user's own masks."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rima.glottis.marks import Marks, marked_frames
from rima.glottis.masks import Masks
from rima.glottis.result import Segmentation

if TYPE_CHECKING:
    from numpy.typing import NDArray


class Score(NamedTuple):
    """A value for each marked frame. A frame that was not found counts as an empty mask."""

    frames: NDArray[np.int64]
    iou: NDArray[np.float64]
    """Intersection over union; 1 where both masks are empty."""
    area: NDArray[np.float64]
    """rima's area; NaN where the glottis was not found."""
    marked_area: NDArray[np.int64]

    @property
    def mean_iou(self) -> float:
        """The mean over all marked frames."""
        return float(self.iou.mean())

    @property
    def open_iou(self) -> float:
        """The mean over the frames marked as open; NaN if there are none."""
        is_open = self.marked_area > 0
        return float(self.iou[is_open].mean()) if is_open.any() else float("nan")

    @property
    def area_mse(self) -> float:
        """The mean squared error of the area, in pixels squared."""
        return float(np.mean((np.nan_to_num(self.area) - self.marked_area) ** 2))


def score(segmentation: Segmentation, marks: Marks, *, name: str | None = None) -> Score:
    """Compare a segmentation with masks of some or all of its frames.

    Args:
        segmentation: from `segment_glottis` or `load_segmentation`.
        marks: a mask for each frame; a mapping from frame numbers to masks; or a folder of
            pictures, bright on black, each with its frame number last in its name. Frames count
            from 0 in the recording.
        name: in a folder that serves several recordings, take the pictures `<name>_<number>`.

    Example:
        >>> import rima
        >>> larynx = rima.simulate_larynx(60)
        >>> rima.score(rima.segment_glottis(larynx.video), larynx.masks).mean_iou > 0.8
        True
    """
    first = segmentation.first_frame
    frames = range(first, first + len(segmentation))
    return compare(
        segmentation, *marked_frames(marks, frames, segmentation.masks.frame_shape, name)
    )


def compare(segmentation: Segmentation, frames: NDArray[np.int64], marked: Masks) -> Score:
    """The score on `frames`, whose masks are `marked`."""
    index = frames - segmentation.first_frame
    found = segmentation.masks[index]
    shared = _shared_pixels(found, marked)
    union = found.area + marked.area - shared
    iou = np.where(union > 0, shared / np.maximum(union, 1), 1.0)
    return Score(frames, iou, segmentation.area[index], marked.area)


def _shared_pixels(first: Masks, second: Masks) -> NDArray[np.float64]:
    """Each frame's intersection, from the runs laid end to end on one line."""
    rows, columns = first.frame_shape

    def laid_out(masks: Masks) -> tuple[NDArray[Any], NDArray[Any]]:
        frame = np.repeat(np.arange(len(masks)), np.diff(masks.offsets))
        row = frame * rows + masks.runs[:, 0]
        return frame, row[:, None] * (columns + 1) + masks.runs[:, 1:]

    (frame, spans), (_, others) = laid_out(first), laid_out(second)
    if not len(others):
        return np.zeros(len(first))
    covered = np.repeat(np.concatenate([[0], np.cumsum(np.diff(others))]), 2)[1:-1]
    before = np.interp(spans, others.ravel(), covered)
    return np.bincount(frame, before[:, 1] - before[:, 0], len(first)).astype(np.float64)
