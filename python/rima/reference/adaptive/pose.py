"""Where a glottis lies, and the upright patch that goes with it."""

from typing import NamedTuple, Self

import numpy as np

from rima.reference.adaptive.shared import Array, Box, centres, interpolated, k

PATCH = 64


class Pose(NamedTuple):
    """The centre (row, column), the angle from straight down, and the size in pixels."""

    centre: Array
    tilt: float
    length: float
    breadth: float

    @classmethod
    def filling(cls, box: Box) -> Self:
        first, last = np.reshape(box, (2, 2))
        rows, columns = last - first
        length = 0.8 * max(rows, columns)
        breadth = max(k.BREADTH_PER_LENGTH * length, min(rows, columns))
        return cls((first + last) / 2, 0 if rows >= columns else np.pi / 2, length, breadth)

    @property
    def axes(self) -> Array:
        """The steps in the frame for one row, and for one column, of the patch."""
        cos, sin = np.cos(self.tilt), np.sin(self.tilt)
        spans = np.array([[k.PATCH_LENGTHS * self.length], [self.breadth]])
        return np.asarray(spans * [[cos, sin], [-sin, cos]] / PATCH)

    def to_frame(self, places: Array) -> Array:
        return np.asarray(self.centre + (places - PATCH / 2) @ self.axes)

    def to_patch(self, places: Array) -> Array:
        return np.asarray((places - self.centre) @ np.linalg.inv(self.axes) + PATCH / 2)

    def fits(self, shape: tuple[int, ...]) -> bool:
        return all(k.SHORTEST <= size <= 2 * max(shape) for size in (self.length, self.breadth))

    def touches(self, box: Box) -> bool:
        """Whether the midline comes into the box, or the patch covers its middle."""
        first, last = np.reshape(box, (2, 2))
        midline = self.to_frame(PATCH / 2 + np.outer([-0.5, 0, 0.5], [PATCH / k.PATCH_LENGTHS, 0]))
        comes_in = ((first <= midline) & (midline < last)).all(axis=1).any()
        return bool(comes_in) or self.covers((first + last) / 2)

    def covers(self, place: Array) -> bool:
        return bool((abs(self.to_patch(place) - PATCH / 2) < PATCH / 2).all())

    def shifted(self, shift: Array) -> Self:
        """Moved by so many rows and columns of its patch."""
        return self._replace(centre=self.to_frame(PATCH / 2 + shift))

    def smoothed(self, frame: Array) -> Array:
        """The frame under weights of 1, 2 and 1 along the glottis, to the nearest 45°."""
        angle = round(self.tilt / (np.pi / 4)) * np.pi / 4
        grain = max(round(self.length / k.GRAIN_LENGTH), 1)
        down, across = grain * round(np.cos(angle)), grain * round(np.sin(angle))
        padded, (rows, columns) = np.pad(frame.astype(float), grain, "edge"), frame.shape
        before, after = (
            padded[grain + side * down :, grain + side * across :][:rows, :columns]
            for side in (-1, 1)
        )
        return np.asarray(frame / 2 + (before + after) / 4)

    def patch(self, frame: Array) -> Array:
        return interpolated(self.smoothed(frame), self.to_frame(centres(PATCH, PATCH)))

    def signature(self, smoothed: Array) -> Array:
        """The middle of the patch, coarse along the glottis and fine across it."""
        places = (centres(24, 32) - 0.5) * (2, 1) + (9, 16.5)
        samples = interpolated(smoothed, self.to_frame(places))
        return np.asarray((samples[::2] + samples[1::2]) / 2)
