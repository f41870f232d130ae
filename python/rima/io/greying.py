"""Grey arrays of FFmpeg's frames, at the file's own depth."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from rima.io import pixels, unpacking
from rima.io.blocks import Frames

if TYPE_CHECKING:
    import av

# The formats of Windows bitmaps, and their axis of channels.
BITMAP_CHANNELS = {"gray": (), "pal8": (), "bgr24": (3,), "bgra": (4,), "bgr0": (4,)}
# FFmpeg's numbers for colour spaces whose luma has BT.601's weights, or is taken to.
_BT601_SPACES = (2, 5, 6)
# Limited-range luma has black at 16 and white at 235.
_FULL_RANGE = bytes(min(max(round((level - 16) * 255 / 219), 0), 255) for level in range(256))
# An H.264 sequence parameter set, after its length or a start code: a profile that states its
# chroma format, two bytes, and then Exp-Golomb zeros for its number and for that format.
_MONOCHROME_SPS = re.compile(
    rb"(\x01.{7}|\0?\0\0\x01)[\x27\x47\x67][\x64\x6e\x7a\xf4]..[\xc0-\xff]", re.DOTALL
)


def bit_depth(format: av.VideoFormat) -> int:
    """The bits of one sample."""
    if format.is_bayer:
        return format.bits_per_pixel
    return min(max(8, *(component.bits for component in format.components)), 16)


def is_monochrome_h264(decoder: av.VideoCodecContext) -> bool:
    """FFmpeg encodes grey as it is, but decodes it as YUV, whose range is limited by default."""
    return decoder.name == "h264" and bool(_MONOCHROME_SPS.match(decoder.extradata or b""))


def palette_levels(frame: av.VideoFrame) -> bytes | None:
    """The grey of each index, if the frame has a palette that changes any."""
    if frame.format.name != "pal8":
        return None
    return unpacking.palette_levels(np.frombuffer(memoryview(frame.planes[1]), np.uint8))


def is_bottom_up(frame: av.VideoFrame) -> bool:
    """Whether the last row comes first in memory."""
    return frame.planes[0].line_size < 0


class Greying:
    """Converts the frames of one video, keeping FFmpeg's converter from one to the next."""

    def __init__(self, format: av.VideoFormat, *, is_grey: bool = False) -> None:
        self._is_grey = is_grey
        self._name, self._depth = format.name, bit_depth(format)
        self._converter = VideoReformatter()

    def __call__(self, frame: av.VideoFrame) -> Frames:
        """An array (1, rows, columns)."""
        format, deep = frame.format, self._depth > 8
        name = format.name
        if name != self._name and bit_depth(format) != self._depth:
            raise ValueError("has frames of mixed depths")
        if name in BITMAP_CHANNELS:
            stored = _first_plane(frame, "u1", BITMAP_CHANNELS[name])
            return unpacking.bitmap(stored, palette_levels(frame), bottom_up=is_bottom_up(frame))

        has_luma = not (format.is_rgb or format.is_bayer) and frame.colorspace in _BT601_SPACES
        is_full = frame.color_range == ColorRange.JPEG or name.startswith("yuvj")
        is_grey = name.startswith("gray") and name[4:6].isdigit() and name[4:6] != "32"
        is_grey |= self._is_grey and frame.color_range != ColorRange.MPEG
        if is_grey or (has_luma and is_full and name.startswith("yuv")):
            luma = _first_plane(frame, (">u2" if format.is_big_endian else "<u2") if deep else "u1")
            return pixels.grey(luma[:, ::-1] if is_bottom_up(frame) else luma)
        if has_luma and name.startswith("yuv") and not deep:
            luma = _first_plane(frame, "u1")
            return unpacking.bitmap(luma, _FULL_RANGE, bottom_up=is_bottom_up(frame))

        targets = ("gray", "gray16le") if has_luma else ("rgb24", "rgb48le")
        converted = self._converter.reformat(
            frame, format=targets[deep], dst_color_range=ColorRange.JPEG, threads=1
        )
        samples: Frames = converted.to_ndarray()[None]
        return pixels.grey(samples >> (16 - self._depth) if 8 < self._depth < 16 else samples)


def _first_plane(frame: av.VideoFrame, dtype: str, channels: tuple[int, ...] = ()) -> Frames:
    """A view with the rows in the order of memory."""
    plane, sample = frame.planes[0], np.dtype(dtype).itemsize
    shape = (1, frame.height, frame.width, *channels)
    strides = (0, abs(plane.line_size), *channels, sample)
    return np.ndarray(shape, dtype, memoryview(plane), strides=strides)
