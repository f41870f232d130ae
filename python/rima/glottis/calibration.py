"""Settings for one camera, from a few frames that the user has marked."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._atomic import StrPath
from rima._core.glottis import BLOCK_FRAMES
from rima.glottis.adaptive import AdaptiveSettings
from rima.glottis.marks import Marks, marked_frames
from rima.glottis.scoring import compare
from rima.glottis.segment import segment_glottis
from rima.glottis.sources import ArraySource
from rima.io import Video, open_video

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike

_EDGE_LEVELS = np.arange(30, 71, 2) / 100
_SENSITIVITIES = 4.0 ** np.arange(-2, 3)
# The IoU, summed over the marks, that an edge level 0.1 from the default or a sensitivity of 4 must
# gain. A few marks can favour a setting by chance.
_EDGE_PENALTY = 0.08
_SENSITIVITY_PENALTY = 0.1
# A setting that is worse by this much summed IoU has 1/e of the weight.
_CHANCE = 0.15
_LEAST_IOU = 0.2


def calibrate(
    source: ArrayLike | Video | StrPath,
    marks: Marks,
    roi: Sequence[int] | None = None,
    threads: int | None = None,
) -> AdaptiveSettings:
    """The settings with which the default method comes nearest to the user's masks.

    Five frames across the cycle are enough. The settings can be saved, and serve other recordings
    from the same camera.

    Args:
        source: a recording, as for `segment_glottis`. Only the blocks with marks are read.
        marks: the masks, as for `score`.
        roi: a box that holds the glottis.
        threads: by default one for each core.

    Example:
        >>> import rima
        >>> larynx = rima.simulate_larynx(60)
        >>> settings = rima.calibrate(larynx.video, {n: larynx.masks[n] for n in range(0, 20, 4)})
        >>> result = rima.segment_glottis(larynx.video, settings=settings)
    """
    if isinstance(source, str | os.PathLike):
        source = open_video(source, threads=threads)
    video: Any = source
    name = video.path.stem if isinstance(video, Video) else None
    shape = video.frame_shape if isinstance(video, Video) else ArraySource(video, None).frame_shape
    frames, marked = marked_frames(marks, range(len(video)), shape, name)
    if not marked.area.any():
        raise ValueError("every marked frame is closed: mark at least one open frame")

    candidates = [
        AdaptiveSettings(edge_level, sensitivity)
        for edge_level in _EDGE_LEVELS
        for sensitivity in _SENSITIVITIES
    ]
    iou = np.empty((len(candidates), len(frames)))
    for block in np.unique(frames // BLOCK_FRAMES):
        (inside,) = np.nonzero(frames // BLOCK_FRAMES == block)
        start = max(min(int(block) * BLOCK_FRAMES, len(video) - BLOCK_FRAMES), 0)
        pixels = np.asarray(video[start : start + BLOCK_FRAMES])
        for row, settings in zip(iou, candidates, strict=True):
            result = segment_glottis(pixels, roi=roi, threads=threads, settings=settings)
            row[inside] = compare(result, frames[inside] - start, marked[inside]).iou

    if iou[:, marked.area > 0].mean(axis=1).max() < _LEAST_IOU:
        raise ValueError(
            "the marks do not match the glottis that rima finds: check that they belong to this "
            "recording and that frames count from 0, or give a box around the glottis"
        )
    gains = iou.sum(axis=1) - [_penalty(settings) for settings in candidates]
    # The mean of the good settings carries over to other frames better than the best one does.
    weights = np.exp((gains - gains.max()) / _CHANCE)
    values = [(settings.edge_level, np.log(settings.sensitivity)) for settings in candidates]
    edge_level, log_sensitivity = np.average(values, axis=0, weights=weights)
    return AdaptiveSettings(round(edge_level, 3), round(np.exp(log_sensitivity), 3))


def _penalty(settings: AdaptiveSettings) -> float:
    edge_steps = (settings.edge_level - AdaptiveSettings.edge_level) / 0.1
    sensitivity_steps = float(np.log2(settings.sensitivity)) / 2
    return _EDGE_PENALTY * edge_steps**2 + _SENSITIVITY_PENALTY * sensitivity_steps**2
