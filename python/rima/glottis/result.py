"""What segmenting a recording gives, and its file."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._atomic import StrPath
from rima._faults import is_broken_code
from rima.glottis.limits import Box, checked_box, checked_fps
from rima.glottis.masks import Masks

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_STATUSES = np.array(["open", "closed", "not_found"])


class Segmentation:
    """The glottis in each of a stretch of consecutive frames.

    Attributes:
        area: (frames,) float64, in pixels: 0 where closed, NaN where nothing was measured.
        confidence: (frames,) float32, from 0 to 1. For the default method it is the IoU that the
            mask is expected to have; for the others it only ranks frames.
        masks: boolean masks at the frame's full size, made on demand.
        first_frame: the first frame's number in the source.
        fps: the capture rate, or None if it is unknown.
        fps_source: where that rate came from.
        method: the method's name, or "masks" for masks that were made elsewhere.
        settings: the method's settings, by name.
        roi: the box that the user gave, or None.
    """

    def __init__(
        self,
        masks: Masks,
        area: NDArray[np.float64],
        confidence: NDArray[np.float32],
        *,
        method: str,
        settings: dict[str, Any],
        roi: Box | None = None,
        first_frame: int = 0,
        fps: float | None = None,
        fps_source: str | None = None,
    ) -> None:
        self.masks, self.area, self.confidence = masks, area, confidence
        self.method, self.settings, self.roi = method, settings, roi
        self.first_frame, self.fps, self.fps_source = first_frame, fps, fps_source

    @classmethod
    def from_masks(
        cls, masks: Masks | ArrayLike | Iterable[ArrayLike], fps: float | None = None
    ) -> Segmentation:
        """A result from masks that were made elsewhere. An empty mask counts as closed."""
        fps, masks = checked_fps(fps), Masks.from_dense(masks)
        return cls(
            masks,
            masks.area.astype(np.float64),
            np.ones(len(masks), np.float32),
            method="masks",
            settings={},
            fps=fps,
            fps_source=None if fps is None else "user",
        )

    @classmethod
    def concatenate(cls, parts: Iterable[Segmentation]) -> Segmentation:
        """One result from parts that follow one another, such as those of a stream."""
        parts = list(parts)
        masks = Masks.concatenate(part.masks for part in parts)
        first = parts[0]
        expected = first.first_frame
        for part in parts:
            if part.first_frame != expected:
                raise ValueError(f"a part starts at frame {part.first_frame}, not at {expected}")
            if (part.method, part.settings, part.fps) != (first.method, first.settings, first.fps):
                raise ValueError("the parts differ in method, settings or capture rate")
            expected += len(part)
        area = np.concatenate([part.area for part in parts])
        confidence = np.concatenate([part.confidence for part in parts])
        return cls(masks, area, confidence, **first._about())

    @cached_property
    def status(self) -> NDArray[np.str_]:
        """For each frame, "open", "closed" or "not_found"."""
        status: NDArray[np.str_] = _STATUSES[(self.area == 0) + 2 * np.isnan(self.area)]
        return status

    @property
    def frames(self) -> NDArray[np.int64]:
        """Each frame's number in the source."""
        return np.arange(self.first_frame, self.first_frame + len(self), dtype=np.int64)

    @property
    def time_s(self) -> NDArray[np.float64]:
        """Each frame's time since the source's first frame; NaN if the capture rate is unknown."""
        return self.frames / (self.fps or np.nan)

    def save(self, path: StrPath) -> None:
        """Write an `.npz` file that `load_segmentation` reads. It appears whole or not at all."""
        from rima.glottis import archive

        arrays = (self.masks.runs, self.masks.offsets, self.area, self.confidence)
        archive.write(path, {"frame_shape": self.masks.frame_shape, **self._about()}, arrays)

    def __len__(self) -> int:
        return len(self.area)

    def __repr__(self) -> str:
        status = self.status
        counts = ", ".join(f"{np.count_nonzero(status == name)} {name}" for name in _STATUSES)
        return "<Segmentation: {} frames of {}x{} ({})>".format(*self.masks.shape, counts)

    def _about(self) -> dict[str, Any]:
        names = ("method", "settings", "roi", "first_frame", "fps", "fps_source")
        return {name: getattr(self, name) for name in names}


def load_segmentation(path: StrPath) -> Segmentation:
    """Read what `Segmentation.save` wrote. Nothing is unpickled, and damage is a `ValueError`."""
    from rima.glottis import archive

    try:
        return _checked(*archive.read(path))
    except (ValueError, TypeError, OverflowError) as error:
        if is_broken_code(error):
            raise
        raise ValueError(f"{path}: cannot be read as a segmentation: {error}") from None


def _checked(about: dict[str, Any], arrays: list[NDArray[Any]]) -> Segmentation:
    runs, offsets, area, confidence = arrays
    match about:
        case {
            "frame_shape": list(frame_shape),
            "method": str(method),
            "settings": dict(settings),
            "roi": roi,
            "first_frame": int(first_frame),
            "fps": fps,
            "fps_source": str() | None as fps_source,
        } if 0 <= first_frame < 2**53:
            masks = Masks(runs, offsets, frame_shape)
        case _:
            raise ValueError("its description is incomplete")
    if not area.shape == confidence.shape == (len(masks),):
        raise ValueError("its arrays differ in their number of frames")
    if (np.where(np.isnan(area), 0, area) != masks.area).any():
        raise ValueError("its areas are not those of its masks")
    if not ((confidence >= 0) & (confidence <= 1)).all():
        raise ValueError("a confidence is outside 0 to 1")
    return Segmentation(
        masks,
        area,
        confidence,
        method=method,
        settings=settings,
        roi=checked_box(roi, masks.frame_shape),
        first_frame=first_frame,
        fps=checked_fps(fps),
        fps_source=fps_source,
    )
