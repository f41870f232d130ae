"""A block's samples as coarse cells, and the maps made from them."""

from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import constants as k
from rima.reference.adaptive.filters import Array, dilate, erode, halve, ramp

UNIT = 4096
_SAMPLES = 32


class Grid:
    """The cells of a frame, without the outermost ring."""

    def __init__(self, rows: int, columns: int) -> None:
        self.cell = 2 if rows * columns < 128 * 128 else 4
        while rows * columns // self.cell**2 > 20_000:
            self.cell *= 2
        self.shape = max(rows // self.cell - 2, 0), max(columns // self.cell - 2, 0)

    def index(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """The cells nearest to pixels."""
        return (
            np.clip(rows // self.cell - 1, 0, self.shape[0] - 1),
            np.clip(columns // self.cell - 1, 0, self.shape[1] - 1),
        )

    def centres(self, cells: Array) -> tuple[Array, Array]:
        """The middle pixels of the cells that are not 0."""
        rows, columns = (np.array(np.nonzero(cells)) + 1) * self.cell + self.cell // 2
        return rows, columns

    def shrink(self, frame: Array) -> Array:
        """A frame's cells, with the highlights taken out at half their size."""
        side, (rows, columns) = self.cell // 2, (2 * size + 4 for size in self.shape)
        frame = frame[: rows * side, : columns * side].astype(np.int64)
        if side == 2:
            frame = halve(frame[::2], frame[1::2])
        else:
            frame = frame.reshape(rows, side, columns, side).sum(axis=(1, 3)) // side**2
        opened = dilate(erode(frame, 1, 1), 1, 1)
        return halve(opened[::2], opened[1::2])


class Samples(NamedTuple):
    """The surveyed frames that show something."""

    frames: list[int]
    cells: Array
    """As bytes from `black` to `white`."""
    black: float
    white: float
    lit: np.float32
    """The typical byte of lit tissue."""


def sample(block: Array, grid: Grid) -> Samples | None:
    """Shrink one frame from each of equal stretches of the block."""
    count = min(len(block), _SAMPLES)
    edges = np.arange(count + 1) * len(block) // count
    frames = edges[:-1] + (np.arange(count) * 40_503 % 65_536 * np.diff(edges) >> 16)
    cells = np.array([grid.shrink(block[frame]) for frame in frames])

    def structure(image: Array) -> float:
        above, below = image[:-2], image[2:]
        mean_product = float(above.sum()) * float(below.sum()) / above.size
        return (float((above * below).sum()) - mean_product) / above.size

    structures = [structure(image) for image in cells]
    if (least := sum(max(value, 0) for value in structures) / count / 16) == 0:
        return None
    cells <<= 16 - 8 * block.itemsize
    sums = cells.sum(axis=(1, 2))
    richest = sums[np.argmax(structures)]
    kept = (np.array(structures) > least) | (abs(sums - richest) < richest // 32)
    cells = cells[kept]
    black = float(cells.min())
    above = max(float((cells - cells.min()).sum()), 1)
    lit = (above / cells.size + float(((cells - cells.min()) ** 2).sum()) / above) / 2
    white = min(float(cells.max()), black + k.WHITE_OVER_LIT * lit)
    span = max(white - black, 1)
    lit_byte = np.float32(max(255 * (black + lit - black) / span, 1))
    return Samples(frames[kept].tolist(), ramp(cells, black, span), black, white, lit_byte)


def tissue(cells: Array, radius: int) -> Array:
    """The closing, with black beyond the grid."""
    return erode(dilate(np.pad(cells, 2 * radius), radius, radius), radius, radius)


def variance(stack: Array) -> Array:
    """Over the first axis, times the square of its length."""
    return np.asarray(len(stack) * (stack**2).sum(axis=0) - stack.sum(axis=0) ** 2)


def activity(samples: Samples) -> Array:
    """How much each cell's relative darkness varies, as far as its brightness does too."""
    damping = np.float32(k.ACTIVITY_DAMPING) * samples.lit + np.float32(2)
    total = np.zeros(samples.cells.shape[1:], np.int64)
    for radius, share in ((1, 1.0), (3, k.WIDE_ACTIVITY)):
        closed = np.array([tissue(cells, radius) for cells in samples.cells])
        least = np.minimum(variance(closed - samples.cells), variance(samples.cells))
        scale = np.float32(share) * UNIT / np.float32(len(closed))
        divisor = closed.max(axis=0).astype(np.float32) + damping
        total += (scale * np.sqrt(least.astype(np.float32)) / divisor).astype(np.int64)
    return total


def valleys(cells: Array, lit: np.float32) -> tuple[Array, float]:
    """How like an opening each cell is, and the scene's fine texture."""
    damping = np.float32(k.VALLEY_DAMPING) * lit + np.float32(2)
    scales = []
    for radius in (1, 3, 7):
        closed = tissue(cells, radius).astype(np.float32)
        depth = (closed - cells.astype(np.float32)) / (closed + damping)
        scales.append((depth * depth * np.minimum(closed, lit) * (UNIT / lit)).astype(np.int64))
    return np.sum(scales, axis=0), float(scales[0].sum()) / cells.size / UNIT
