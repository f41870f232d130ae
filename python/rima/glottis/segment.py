"""From a recording to its glottal area waveform."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

from rima._atomic import StrPath
from rima._core.glottis import Segmenter
from rima._settings import Settings
from rima._threads import thread_count
from rima.glottis.limits import checked_box, checked_fps
from rima.glottis.masks import Masks
from rima.glottis.methods import fewest_frames, settings_for
from rima.glottis.result import Segmentation
from rima.glottis.sources import ArraySource, VideoSource, too_few_frames
from rima.io import Video, open_video

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def segment_glottis(
    source: ArrayLike | Video | StrPath,
    fps: float | None = None,
    method: str = "adaptive",
    roi: Sequence[int] | None = None,
    threads: int | None = None,
    *,
    frames: slice | None = None,
    settings: Settings | StrPath | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Segmentation:
    """Find the glottis in every frame of a recording.

    Args:
        source: an array (frames, rows, columns), or with a last axis of RGB or RGBA; a `Video`; or
            the path of a recording or of one picture. It is read a block at a time. One frame is
            enough for the default method.
        fps: the capture rate. It overrides a file's own, and only sets the result's time axis.
        method: "adaptive", "planar" or "rayleigh".
        roi: a box (top, left, bottom, right) that holds the glottis; bottom and right are excluded.
        threads: by default one for each core. The result is the same for any number.
        frames: a slice of consecutive frames to segment; by default all.
        settings: the method's settings, or the path of saved ones.
        progress: called now and then with the frames done and the frames in all.

    Example:
        >>> import rima
        >>> result = rima.segment_glottis(rima.simulate_larynx(100).video, fps=4000)
        >>> result.area.shape, result.masks[0].shape
        ((100,), (256, 256))
    """
    chosen, threads, fps = settings_for(method, settings), thread_count(threads), checked_fps(fps)
    fps_source = None if fps is None else "user"
    if isinstance(source, str | os.PathLike):
        source = open_video(source, fps=fps, threads=threads)
    if isinstance(source, Video) and fps is None:
        fps, fps_source = source.fps, source.fps_source
    reader = (
        VideoSource(source, frames) if isinstance(source, Video) else ArraySource(source, frames)
    )
    box = checked_box(roi, reader.frame_shape)

    segmenter, done = None, 0
    with closing(reader.pieces(threads)) as pieces:
        for piece in pieces:
            done += len(piece)
            if done < fewest_frames(method):
                break
            task = (method, chosen, reader.frame_shape, box, 8 * piece.itemsize)
            segmenter = segmenter or Segmenter.batch(task, threads)
            segmenter.push(piece)
            # Otherwise this piece would live on while the next is made.
            del piece
            if progress and done < reader.expected_frames:
                progress(done, reader.expected_frames)
    if segmenter is None:
        error = too_few_frames(done, frames, fewest_frames(method))
        raise ValueError(f"{source.path}: {error}") if isinstance(source, Video) else error
    if progress:
        progress(done, done)

    runs, offsets, area, confidence = segmenter.take()
    return Segmentation(
        Masks._unchecked(runs, offsets, reader.frame_shape),
        area,
        confidence,
        method=method,
        settings=chosen.as_dict(),
        roi=box,
        first_frame=reader.first_frame,
        fps=fps,
        fps_source=fps_source,
    )
