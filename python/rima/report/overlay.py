"""The recording with the glottis outlined, as a video."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from rima._atomic import StrPath, replacing
from rima._optional import needed_for
from rima.report import drawing
from rima.report.excerpt import frames_to_show
from rima.voice import Vibration

if TYPE_CHECKING:
    from rima.glottis import Segmentation
    from rima.voice.kymogram import Frames

_PLAYBACK_FPS = 25
# Smaller frames are doubled: H.264 keeps colour at half size, which would smear the outline.
_DOUBLED_UP_TO = 320


def _pictures(result: Vibration | Segmentation, video: Frames | None) -> Iterator[drawing.Bytes]:
    """Each frame in RGB, with its marks."""
    segmentation = result.segmentation if isinstance(result, Vibration) else result
    shape = np.array(segmentation.masks.frame_shape)
    white, index = 0.0, 0
    for block in frames_to_show(segmentation, video, 0, len(segmentation)):
        # A recording may begin in the dark, so white follows the brightest block so far.
        white = max(white, drawing.white_level(block[::8, ::2, ::2]))
        masks = np.asarray(segmentation.masks[index : index + len(block)])
        for frame, mask in zip(block, masks, strict=True):
            picture = np.stack([drawing.to_screen(frame, white)] * 3, axis=-1)
            if np.isnan(segmentation.area[index]):
                picture[:2] = picture[-2:] = drawing.rgb(drawing.LEFT)
                picture[:, :2] = picture[:, -2:] = drawing.rgb(drawing.LEFT)
            elif isinstance(result, Vibration) and result.midline_source != "none":
                posterior, anterior = result.midlines[index]
                dots = np.rint(np.linspace(posterior, anterior, 16)).astype(int)
                dots = dots[((dots >= 0) & (dots < shape)).all(axis=1)]
                picture[tuple(dots.T)] = drawing.rgb(drawing.MIDLINE)
            picture.reshape(-1, 3)[np.flatnonzero(drawing.outline(mask))] = drawing.rgb(
                drawing.OUTLINE
            )
            yield picture
            index += 1


def write_overlay(
    path: StrPath, result: Vibration | Segmentation, video: Frames | None = None
) -> None:
    """Write an H.264 video of every frame with its outline, to be played at 25 frames/s.

    A frame in which the glottis was not found has an orange border.

    Args:
        path: The file, usually an MP4.
        result: A `Segmentation`, or a `Vibration`, whose midline is drawn too.
        video: The recording that was segmented. Without it, the masks stand in for the frames.
    """
    with needed_for("the overlay video"):
        import av

    with replacing(path) as partial, av.open(str(partial.absolute()), "w") as container:
        stream = container.add_stream("h264", _PLAYBACK_FPS, {"preset": "superfast", "crf": "22"})
        codec = stream.codec_context
        for index, picture in enumerate(_pictures(result, video)):
            if not index:
                zoom = 2 if max(picture.shape) <= _DOUBLED_UP_TO else 1
                # H.264 needs even sides.
                codec.height, codec.width = ((zoom * side + 1) & ~1 for side in picture.shape[:2])
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame = frame.reformat(codec.width, codec.height, "yuv420p", interpolation="POINT")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
