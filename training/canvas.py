"""Random draws and smooth shapes for a batch of scenes.

Every tensor is (scenes, frames, rows, columns), with an axis of 1 wherever it does not vary.
"""

import math

import torch
from torch import Tensor

Value = Tensor | float
FRAMES = 4


def step(distance: Tensor, softness: Value) -> Tensor:
    """From 0 to 1 as `distance` passes 0."""
    return torch.sigmoid(distance / softness)


def bump(distance: Tensor, width: Value) -> Tensor:
    """1 where `distance` is 0, and near 0 beyond `width`."""
    relative = distance / width
    return decay(relative.mul_(relative))


def decay(distance: Tensor) -> Tensor:
    """exp(-distance) on the positive side. The limit keeps clear of slow, subnormal numbers."""
    return distance.clamp(0, 30).neg_().exp_()


class Draws:
    """One random number for each scene, or for each of its frames."""

    def __init__(self, scenes: int) -> None:
        self.scenes = scenes

    def uniform(self, low: Value, high: Value, frames: int = 1) -> Tensor:
        return low + (high - low) * torch.rand(self.scenes, frames, 1, 1)

    def log_uniform(self, low: float, high: float, frames: int = 1) -> Tensor:
        return self.uniform(math.log(low), math.log(high), frames).exp()

    def normal(self, frames: int = 1) -> Tensor:
        return torch.randn(self.scenes, frames, 1, 1)

    def chance(self, probability: Value, frames: int = 1) -> Tensor:
        return (self.uniform(0, 1, frames) < probability).float()

    def sign(self) -> Tensor:
        return 2 * self.chance(0.5) - 1


class Canvas(Draws):
    """A grid of pixels. Lengths are in lengths of the vocal folds.

    Attributes:
        pitch: From one row to the next, and from one column to the next.
        y, x: Each pixel's place, from the middle.
    """

    def __init__(self, shape: tuple[int, int], pitch: tuple[Tensor, Tensor]) -> None:
        super().__init__(len(pitch[0]))
        self.shape, self.pitch = shape, pitch
        self.y = (torch.arange(shape[0]) - (shape[0] - 1) / 2)[:, None] * pitch[0]
        self.x = (torch.arange(shape[1]) - (shape[1] - 1) / 2) * pitch[1]
        self._apart = [torch.arange(side)[:, None] - torch.arange(side) for side in shape]

    def blur(self, picture: Tensor, down: Value, across: Value, norm: int = 1) -> Tensor:
        """A Gaussian blur with these deviations. A `norm` of 2 keeps the strength of noise."""
        rows, columns = (
            torch.nn.functional.normalize(bump(apart, 1.414 * deviation / pitch), norm, -1)
            for apart, deviation, pitch in zip(self._apart, (down, across), self.pitch, strict=True)
        )
        return rows @ picture @ columns.mT

    def field(self, size: Value, stretch: Value = 1.0, frames: int = 1) -> Tensor:
        """Smooth noise of deviation 1, whose spots are `stretch` times as tall as they are wide."""
        white = torch.randn(self.scenes, frames, *self.shape)
        return self.blur(white, size * stretch, size, norm=2)

    def wave(self, place: Tensor, size: Value) -> Tensor:
        """Smooth noise of deviation about 1 that depends on `place` alone."""
        rates = (self.log_uniform(0.4, 2.2) / size for _ in range(3))
        return 0.8 * sum(torch.sin(rate * place + self.uniform(0, 7)) for rate in rates)

    def turned(self, angle: Tensor, y: Value = 0.0, x: Value = 0.0) -> tuple[Tensor, Tensor]:
        """Each pixel's place along and across a line through (y, x), `angle` from straight down."""
        y, x = self.y - y, self.x - x
        return y * angle.cos() + x * angle.sin(), x * angle.cos() - y * angle.sin()

    def anywhere(self, share: float = 1.0) -> tuple[Tensor, Tensor]:
        """A random place within this share of the canvas."""
        y, x = (
            share * side * pitch * self.uniform(-0.5, 0.5)
            for side, pitch in zip(self.shape, self.pitch, strict=True)
        )
        return y, x
