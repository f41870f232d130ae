"""One line across the glottis, over time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from rima.glottis.masks import Masks
from rima.kernels import to_grey

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.io import Video
    from rima.voice._signal import Floats

    Frames = Video | Masks | NDArray[Any]

_BLOCK_PIXELS = 1 << 22


class Kymogram(NamedTuple):
    """The grey levels on one line across the glottis.

    Attributes:
        levels: (frames, samples) float32; NaN outside the picture.
        across_px: Each sample's distance from the midline, positive on the patient's left.
        frames: Each frame's number in the source.
        fps: The capture rate, or None.
    """

    levels: NDArray[np.float32]
    across_px: Floats
    frames: NDArray[np.int64]
    fps: float | None

    @property
    def time_s(self) -> Floats:
        """Each frame's time; NaN if the capture rate is unknown."""
        return self.frames / (self.fps or np.nan)


def grey_blocks(
    video: Frames, start: int, stop: int, shape: tuple[int, int]
) -> Iterator[NDArray[Any]]:
    """Frames `start` to `stop` in grey, a few at a time. A block lasts until the next is made."""
    seen, size = 0, max(_BLOCK_PIXELS // (shape[0] * shape[1]), 1)
    if isinstance(video, np.ndarray | Masks):
        parts = (video[first : min(first + size, stop)] for first in range(start, stop, size))
        blocks: Iterator[NDArray[Any]] = map(np.asarray, parts)
    else:
        blocks = video.blocks(size, start, stop)
    for block in blocks:
        if block.shape[1:3] != shape:
            raise ValueError(f"the masks are of {shape} frames, the video of {block.shape[1:3]}")
        seen += len(block)
        yield to_grey(block) if block.ndim == 4 else block
    if seen < stop - start:
        raise ValueError(f"the video ends before frame {stop - 1}, so the masks are not its own")


def sample_lines(frames: NDArray[Any], points: Floats) -> NDArray[np.float32]:
    """Each frame's levels at its own (samples, 2) points, by bilinear interpolation."""
    last = np.subtract(frames.shape[1:], 1)
    inside = np.asarray(((points >= 0) & (points <= last)).all(axis=2))
    points = np.where(inside[..., None], points, 0)
    corner = points.astype(np.intp)
    (top, left), (bottom, right) = corner.T, np.minimum(corner + 1, last).T
    down, across = (points - corner).T
    frame = np.arange(len(frames))
    upper = frames[frame, top, left] * (1 - across) + frames[frame, top, right] * across
    lower = frames[frame, bottom, left] * (1 - across) + frames[frame, bottom, right] * across
    return np.where(inside, (upper + down * (lower - upper)).T, np.nan).astype(np.float32)
