"""Frames as a camera delivers them."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._atomic import StrPath
from rima._core.glottis import BLOCK_FRAMES, FEWEST_FRAMES, Segmenter
from rima._layout import readable_frames
from rima._levels import is_levels
from rima._settings import Settings
from rima.glottis.limits import checked_box, checked_fps, checked_frame_shape
from rima.glottis.masks import Masks
from rima.glottis.methods import settings_for
from rima.glottis.result import Segmentation
from rima.glottis.sources import colours

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_CHANNELS = ((), (1,), (3,), (4,))


class GlottisStream:
    """Segments frames as they come, in fixed memory.

    The first `warmup` frames wait for a model and are returned together. Every later frame is
    returned by the call that brings it. The results do not depend on how frames are grouped.

    Args:
        frame_shape: (rows, columns).
        fps, method, roi, settings: as for `segment_glottis`.
        warmup: the frames that the first model is made from, 2 to 300.

    Example:
        >>> import rima
        >>> stream = rima.GlottisStream((256, 256), warmup=50)
        >>> [len(stream.push(frame)) for frame in rima.simulate_larynx(52).video][-4:]
        [0, 50, 1, 1]
    """

    def __init__(
        self,
        frame_shape: Sequence[int],
        fps: float | None = None,
        method: str = "adaptive",
        roi: Sequence[int] | None = None,
        *,
        warmup: int = BLOCK_FRAMES,
        settings: Settings | StrPath | None = None,
    ) -> None:
        if np.ndim(frame_shape) == 1 and tuple(frame_shape[2:]) in _CHANNELS:
            frame_shape = frame_shape[:2]
        self.frame_shape = checked_frame_shape(frame_shape)
        if not FEWEST_FRAMES <= operator.index(warmup) <= BLOCK_FRAMES:
            raise ValueError(f"warmup must be {FEWEST_FRAMES} to {BLOCK_FRAMES}, got {warmup}")
        self._method, self._warmup, self._fps = method, warmup, checked_fps(fps)
        self._settings = settings_for(method, settings)
        self._settings_by_name = self._settings.as_dict()
        self._box = checked_box(roi, self.frame_shape)
        self._frames_returned = 0
        self._depth_is_open = True
        self._segmenter = self._new_segmenter(8)

    def push(self, frames: ArrayLike) -> Segmentation:
        """Take one frame or several, uint8 or uint16, grey or RGB. Return the frames now decided.

        The frames are not kept, so the camera may use their memory again at once.
        """
        video = self._as_video(np.asarray(frames))
        if self._depth_is_open and len(video):
            if video.itemsize == 2:
                self._segmenter = self._new_segmenter(16)
            self._depth_is_open = False
        # A block at a time, to answer Ctrl-C and to bound any copy.
        for start in range(0, len(video), BLOCK_FRAMES):
            self._segmenter.push(readable_frames(video[start : start + BLOCK_FRAMES]))
        return self._decided()

    def finish(self) -> Segmentation:
        """End the stream and free its memory. Return the frames that were still waiting."""
        self._segmenter.finish()
        self._depth_is_open = False
        return self._decided()

    def _new_segmenter(self, bits: int) -> Segmenter:
        task = (self._method, self._settings, self.frame_shape, self._box, bits)
        return Segmenter.live(task, self._warmup)

    def _as_video(self, frames: NDArray[Any]) -> NDArray[Any]:
        for video in (frames, frames[None]):
            if video.shape[1:3] == self.frame_shape and video.shape[3:] in _CHANNELS:
                break
        else:
            raise ValueError(
                f"this stream takes frames of shape {self.frame_shape}, got {frames.shape}"
            )
        if not is_levels(frames.dtype):
            raise TypeError(
                f"a stream takes uint8 or uint16 frames, got {frames.dtype}: it cannot know the "
                "range of frames to come, so scale them to one of these types"
            )
        return colours(video)

    def _decided(self) -> Segmentation:
        runs, offsets, area, confidence = self._segmenter.take()
        first_frame = self._frames_returned
        self._frames_returned += len(area)
        return Segmentation(
            Masks._unchecked(runs, offsets, self.frame_shape),
            area,
            confidence,
            method=self._method,
            settings=dict(self._settings_by_name),
            roi=self._box,
            first_frame=first_frame,
            fps=self._fps,
            fps_source=None if self._fps is None else "user",
        )
