"""From stored samples to grey frames."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import numpy as np

from rima import kernels
from rima._levels import is_levels, level_converter
from rima.io.blocks import Frames
from rima.io.video import Video


def grey(samples: Frames) -> Frames:
    """Frames (n, rows, columns) of 1-, 8- or 16-bit samples, perhaps with an axis of channels.

    It is a view where that is possible.
    """
    if samples.dtype.kind == "b":
        samples = (samples != 0) * np.uint8(255)
    elif not samples.dtype.isnative:
        samples = samples.astype(np.uint16)
    if samples.ndim == 3:
        return samples
    return samples[..., 0] if samples.shape[3] < 3 else kernels.to_grey(samples)


def _without_alpha(samples: Frames) -> Frames:
    return samples if samples.ndim == 3 else samples[..., : 1 if samples.shape[3] < 3 else 3]


class SampleVideo(Video):
    """A recording stored as numbers of any type, which become levels as those of an array do.

    Floats and signed or wide integers are all looked at once, on opening, to find their range.
    """

    def __init__(
        self,
        path: Path,
        format: str,
        frames: int,
        frame_shape: tuple[int, int],
        stored_type: np.dtype[Any],
    ) -> None:
        if stored_type.kind not in "buif":
            raise ValueError(f"holds values of type {stored_type}, not grey levels")
        super().__init__(path, format, frames, frame_shape, 8 * stored_type.itemsize)
        self._to_levels: Callable[[Frames], Frames] | None = None
        if not is_levels(stored_type) and stored_type.kind != "b":
            self._to_levels = level_converter(map(_without_alpha, self._samples(0, frames, 16)))
            self.bit_depth = 8 * self._to_levels(np.zeros((0, 1, 1), stored_type)).itemsize

    @abstractmethod
    def _samples(self, start: int, stop: int, size: int) -> Generator[Frames]:
        """What `_read` yields, but as it is stored."""

    def _read(self, start: int, stop: int, size: int) -> Generator[Frames]:
        for samples in self._samples(start, stop, size):
            yield grey(self._to_levels(_without_alpha(samples)) if self._to_levels else samples)
