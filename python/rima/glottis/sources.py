"""Arrays and files as pieces of frames that the core can read."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._core.glottis import BLOCK_FRAMES
from rima._layout import readable_frames
from rima._levels import is_levels, level_converter
from rima.glottis.limits import checked_frame_shape

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.io import Video

# A piece is at least one block. Beyond that, one that must be read or copied stays below this,
_OWNED_BYTES = 1 << 25
# and a view gives each thread this many pixels or blocks: little enough to answer Ctrl-C soon.
_THREAD_PIXELS, _THREAD_BLOCKS = 1 << 28, 8
# With this many rows and columns, a last axis of 3 or 4 means a picture and no recording.
_PICTURE_SIDE = 64


class ArraySource:
    """The chosen frames of an array, or of anything that slices as one does (a list of frames, an
    HDF5 data set), which is read a piece at a time."""

    def __init__(self, array: Any, frames: slice | None) -> None:
        if isinstance(array, bytes | dict) or not hasattr(array, "__getitem__"):
            raise TypeError(
                f"the source must be an array of frames, a Video or a path, got "
                f"{type(array).__name__}; GlottisStream takes frames one at a time"
            )
        if getattr(array, "shape", None) == ():
            raise ValueError("frames must have the shape (frames, rows, columns), got one number")
        self._array = array
        self._numbers = range(len(array))[_checked_range(frames)]
        self.first_frame, self.expected_frames = self._numbers.start, len(self._numbers)
        self._first = np.asarray(array[:1])
        if len(array):
            self.frame_shape = _frame_shape((len(array), *self._first.shape[1:]))
        if not self.expected_frames:
            raise too_few_frames(0, frames, 1)

    def pieces(self, threads: int) -> Generator[NDArray[Any]]:
        """The frames as uint8 or uint16, in whole blocks but for the last piece."""
        first = colours(self._first)
        in_place = isinstance(self._array, np.ndarray) and readable_frames(first) is first
        if in_place and is_levels(first.dtype):
            blocks = _THREAD_PIXELS // (BLOCK_FRAMES * first[0].size)
            size = BLOCK_FRAMES * threads * min(max(blocks, 1), _THREAD_BLOCKS)
        else:
            size = _owned_frames(first.nbytes)
        if is_levels(first.dtype):
            yield from map(readable_frames, self._slices(size))
        else:
            yield from map(level_converter(self._slices(size)), self._slices(size))

    def _slices(self, size: int) -> Iterator[NDArray[Any]]:
        for start in self._numbers[::size]:
            frames = self._array[start : min(start + size, self._numbers.stop)]
            for frame in map(np.asarray, frames if isinstance(frames, list | tuple) else ()):
                if (frame.shape, frame.dtype) != (self._first.shape[1:], self._first.dtype):
                    raise ValueError(
                        f"the frames differ in shape or type: the first is {self._first.shape[1:]} "
                        f"{self._first.dtype}, a later one {frame.shape} {frame.dtype}"
                    )
            yield colours(np.asarray(frames))


class VideoSource:
    """The chosen frames of a file."""

    def __init__(self, video: Video, frames: slice | None) -> None:
        chosen = _checked_range(frames)
        # The true length can cost a pass over the file, so only counting from the end asks for it.
        if min(chosen.start or 0, chosen.stop or 0) < 0:
            chosen = slice(*chosen.indices(len(video)))
        self._video, self._stop = video, chosen.stop
        self.frame_shape = checked_frame_shape(video.frame_shape)
        self.first_frame = chosen.start or 0
        self.expected_frames = len(range(video.estimated_frames)[chosen])

    def pieces(self, threads: int) -> Generator[NDArray[Any]]:
        """The frames, in whole blocks but for the last piece."""
        rows, columns = self.frame_shape
        size = _owned_frames(rows * columns * self._video.dtype.itemsize)
        size = min(size, BLOCK_FRAMES * threads)
        yield from self._video.blocks(size, self.first_frame, self._stop)


def too_few_frames(found: int, frames: slice | None, needed: int) -> ValueError:
    """The error for a recording, or a chosen range of it, that is too short."""
    where = f" in the range {frames.start}:{frames.stop}".replace("None", "") if frames else ""
    return ValueError(f"too few frames: the method needs at least {needed}, got {found}{where}")


def colours(frames: NDArray[Any]) -> NDArray[Any]:
    """A view with no alpha channel, and no axis of channels if it is grey."""
    if frames.ndim == 3:
        return frames
    return frames[..., 0] if frames.shape[3] == 1 else frames[..., :3]


def _owned_frames(frame_bytes: int) -> int:
    return BLOCK_FRAMES * min(max(_OWNED_BYTES // (BLOCK_FRAMES * frame_bytes), 1), _THREAD_BLOCKS)


def _checked_range(frames: slice | None) -> slice:
    if frames is None:
        return slice(None)
    if not isinstance(frames, slice):
        raise TypeError(f"frames must be a slice such as slice(100, 400), got {frames!r}")
    if frames.indices(0)[2] != 1:
        raise ValueError(f"frames must be consecutive, got a step of {frames.step}")
    return slice(*(None if end is None else int(end) for end in (frames.start, frames.stop)))


def _frame_shape(shape: tuple[int, ...]) -> tuple[int, int]:
    wanted = "frames must have the shape (frames, rows, columns) or (frames, rows, columns, 3 or 4)"
    match shape:
        case (_, _):
            raise ValueError(f"{wanted}, got {shape}: for one picture, pass picture[None]")
        case (rows, columns, 3 | 4) if min(rows, columns) >= _PICTURE_SIDE:
            raise ValueError(f"{wanted}, got {shape}: for one colour picture, pass picture[None]")
        case (_, _, _) | (_, _, _, 1 | 3 | 4):
            return checked_frame_shape(shape[1:3])
    raise ValueError(f"{wanted}, got {shape}")
