"""A recording, block by block."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima.reference import adaptive
from rima.reference.grey import to_grey
from rima.reference.paper import planar, rayleigh

__all__ = ["segment_glottis"]

BLOCK_FRAMES = 300
SHORT_BLOCK_FRAMES = 100

# Each takes the blocks, the box and its settings, and yields (mask, found, confidence) a frame.
_METHODS: dict[str, Callable[..., Iterable[tuple[NDArray[np.bool_], bool, float]]]] = {
    "adaptive": adaptive.segment,
    "planar": planar,
    "rayleigh": rayleigh,
}


class Segmentation(NamedTuple):
    """A value or a mask for each frame."""

    area: NDArray[np.float64]
    status: NDArray[np.str_]
    confidence: NDArray[np.float32]
    masks: NDArray[np.bool_]


def segment_glottis(
    source: ArrayLike,
    fps: float | None = None,
    method: str = "adaptive",
    roi: Sequence[int] | None = None,
    threads: int | None = None,
    *,
    frames: slice | None = None,
    settings: Any = None,
) -> Segmentation:
    """As `rima.segment_glottis` on an array. Neither `fps` nor `threads` changes these values."""
    video = np.asarray(source)[frames or slice(None)]
    if video.ndim not in (3, 4) or len(video) < (1 if method == "adaptive" else 2):
        raise ValueError(f"expected enough frames of rows and columns, got {video.shape}")
    video = to_grey(_levels(video[..., :3])) if video.ndim == 4 else _levels(video)
    box = None if roi is None else tuple(roi)
    decisions = _METHODS[method](_blocks(video), box, **(settings.as_dict() if settings else {}))
    masks, found, confidence = map(np.array, zip(*decisions, strict=True))
    area = np.where(found, masks.sum(axis=(1, 2)), np.nan)
    status = np.where(found, np.where(area > 0, "open", "closed"), "not_found")
    return Segmentation(area, status, confidence.astype(np.float32), masks)


def _levels(video: NDArray[Any]) -> NDArray[Any]:
    """Any numbers as uint8 or uint16."""
    if video.dtype.kind == "u" and video.itemsize <= 2:
        return video.astype(f"u{video.itemsize}", copy=False)
    if not np.isfinite(video).all():
        raise ValueError("the frames hold NaN or infinity")
    black = min(float(video.min()), 0)
    span = float(video.max()) - black
    keeps_steps = span == 0 or (span <= 65535 and (video == np.rint(video)).all())
    scale = 1 if keeps_steps else 65535 / span
    levels = np.rint(video.astype(np.result_type(video, np.float32)) * scale - black * scale)
    return np.asarray(levels, np.uint8 if keeps_steps and span <= 255 else np.uint16)


def _blocks(video: NDArray[Any]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """For each model, the frames that it is made from and the frames that it serves."""
    starts = [0, *range(BLOCK_FRAMES, len(video) - SHORT_BLOCK_FRAMES + 1, BLOCK_FRAMES)]
    for start, stop in zip(starts, [*starts[1:], len(video)], strict=True):
        yield video[start : start + BLOCK_FRAMES], video[start:stop]
