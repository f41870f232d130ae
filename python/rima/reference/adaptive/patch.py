"""The part of a frame around the glottis, sheared so that the glottis runs straight down it."""

import copy
import math
from typing import Any, NamedTuple, Self

import numpy as np

from rima.reference.adaptive import constants as k
from rima.reference.adaptive.filters import Array, halve, ramp, whole

FLOOR, CONTRAST = 32, 160
Box = tuple[int, int, int, int]


class Levels(NamedTuple):
    """The glottis's floor and the folds' brightness, on a scale of 16 bits."""

    floor: float
    tissue: float

    @property
    def contrast(self) -> float:
        return self.tissue - self.floor

    def to_bytes(self, levels: Array) -> Array:
        per_byte = self.contrast / CONTRAST
        return ramp(levels, self.floor - FLOOR * per_byte, 255 * per_byte)

    def level_of(self, byte: float) -> float:
        return self.floor + (byte + 0.5 - FLOOR) * self.contrast / CONTRAST


class Size(NamedTuple):
    """The glottis when most open, in pixels; and the noise over the contrast."""

    length: float
    width: float
    noise: float


class Axis(NamedTuple):
    """The glottis's direction."""

    sideways: bool = False
    slope: int = 0
    """The step across for each step along, in 256ths."""

    @classmethod
    def of(cls, spread: Array, bias: float) -> Self:
        rows, columns, both = spread.tolist()
        upright = rows - columns + bias * (rows + columns)
        run = abs(upright) + math.sqrt(upright**2 + (2 * both) ** 2)
        return cls(upright < 0, math.floor(256 * 2 * both / run + 0.5) if run > 0 else 0)

    @property
    def stretch(self) -> float:
        return math.sqrt(65_536 + self.slope**2) / 256

    def turn(self, first: Any, second: Any) -> tuple[Any, Any]:
        return (second, first) if self.sideways else (first, second)

    def shear(self, along: Array) -> Array:
        return np.asarray((self.slope * along + 128) >> 8)

    def sheared(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        along, across = self.turn(rows, columns)
        return along, across - self.shear(along)

    def zone_of(self, rows: Array, columns: Array) -> Box:
        """The smallest sheared box that holds the pixels."""
        along, across = self.sheared(rows, columns)
        return int(along.min()), int(across.min()), int(along.max()) + 1, int(across.max()) + 1


def grown(box: Box, along: int, across: int) -> Box:
    """The box with margins."""
    return box[0] - along, box[1] - across, box[2] + along, box[3] + across


class Patch:
    """A zone in whole bins of `bin` rows by 2 columns, and the sizes of its filters."""

    def __init__(
        self, axis: Axis, zone: Box, size: Size, gap: float, bounds: Box, frame: tuple[int, ...]
    ) -> None:
        self.axis, self.size = axis, size
        self.bin = max(whole(size.length / axis.stretch / k.BINS), 2)
        self.speck, self.gap = whole(k.SPECK / 2 * size.length), max(whole(gap / 2), 1)
        self.near, self.spread, self.grain = (
            max(whole(share * size.length), 1) for share in (k.NEAR / 2, k.SPREAD / 2, k.GRAIN)
        )
        top = max(zone[0], axis.turn(*bounds[:2])[0]) // self.bin * self.bin
        bottom = -(-min(max(zone[2], 0), axis.turn(*bounds[2:])[0]) // self.bin) * self.bin
        left, right = zone[1] & ~1, (zone[3] + 1) & ~1

        # The core's memory is fixed, so it narrows a patch that would not fit.
        self.room = frame[0] * frame[1] * 5 // 4 + 1024
        longest_line = max(min(self.room // 16, 4096), *frame)
        while top < bottom and left < right:
            reach = max(2 * (self.gap + self.speck), self.near, 5 * self.spread)
            self.margin = 3 + 2 * k.TISSUE_BINS, reach
            line = right - left + 4 * reach
            bins = ((bottom - top) // self.bin + 2 * self.margin[0]) * line
            pixels = (bottom - top + 8 * self.grain) * (right - left + 6 * self.grain)
            if max(bins, pixels) <= self.room and line <= longest_line:
                break
            trim = 2 + 2 * ((right - left) // 64)
            self.gap, left, right = self.gap - self.gap // 8, left + trim, right - trim

        self._bounds, self.fits = bounds, top < bottom and left < right
        self._lay((top, left, bottom, right))

    def _lay(self, zone: Box) -> None:
        self.zone, (self.rows, self.columns) = zone, self._places(zone)
        top, left, bottom, right = self._bounds
        self.in_bounds = (top <= self.rows) & (self.rows < bottom)
        self.in_bounds &= (left <= self.columns) & (self.columns < right)

    def moved(self, shift: tuple[int, int]) -> Self:
        """The patch on a larynx that has moved by so many rows and columns."""
        along, across = map(int, self.axis.sheared(*np.array(shift)))
        (top, left, bottom, right), moved = self.zone, copy.copy(self)
        moved._lay((top + along, left + across, bottom + along, right + across))
        return moved

    def _places(self, zone: Box) -> tuple[Array, Array]:
        along, across = np.meshgrid(np.arange(*zone[::2]), np.arange(*zone[1::2]), indexing="ij")
        return self.axis.turn(along, across + self.axis.shear(along))

    def _take(self, frame: Array, zone: Box) -> Array:
        rows, columns = self._places(zone)
        taken = frame[rows.clip(0, len(frame) - 1), columns.clip(0, frame.shape[1] - 1)]
        return np.asarray(taken, np.int64)

    def read(self, frame: Array, levels: Levels) -> tuple[Array, Array]:
        """The zone's pixels and its bins, each with their margins, as bytes."""
        pixels = self._take(frame, grown(self.zone, 4 * self.grain, 3 * self.grain))
        wide = self._take(frame, grown(self.zone, self.bin * self.margin[0], 2 * self.margin[1]))
        upper, lower = self.bin // 4, self.bin - 1 - self.bin // 4
        bins = halve(wide[upper :: self.bin], wide[lower :: self.bin])
        shift = 16 - 8 * frame.itemsize
        return levels.to_bytes(pixels << shift), levels.to_bytes(bins << shift)
