"""The two networks, and the file in which the core takes their weights."""

from enum import IntEnum
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# The core works on vectors of this many channels.
LANES = 16
INPUTS = 3


class Step(IntEnum):
    """How a layer's grid of cells relates to the one before."""

    SAME = 0
    DOWN = 1
    UP = 2


SAME, DOWN, UP = Step


class Output(IntEnum):
    """What each cell says. Only the outliner is taught the last three."""

    HEAT = 0
    DOWN = 1
    ACROSS = 2
    LOG_LENGTH = 3
    LOG_BREADTH = 4
    TILT = 5
    THRESHOLD = 6
    OPEN = 7
    QUALITY = 8


class Separable(nn.Module):
    """A 3x3 filter on each channel, then a mix of the channels."""

    def __init__(self, step: Step, inputs: int, outputs: int) -> None:
        super().__init__()
        self.step, self.is_residual = step, step != DOWN and inputs == outputs
        self.spatial = nn.Conv2d(
            inputs, inputs, 3, 1 + (step == DOWN), 1, groups=inputs, bias=False
        )
        self.mix = nn.Conv2d(inputs, outputs, 1, bias=False)
        self.norm = nn.BatchNorm2d(outputs)
        nn.init.constant_(self.norm.weight, 0.4 if self.is_residual else 1)

    def forward(self, x: Tensor) -> Tensor:
        y = self.norm(self.mix(self.spatial(x)))
        return F.relu_(y + x if self.is_residual else y)


class Network(nn.Module):
    """A small U-Net. Each step up adds the cells from before the latest step down."""

    def __init__(
        self, stride: tuple[int, int], channels: int, layers: list[tuple[Step, int]]
    ) -> None:
        super().__init__()
        self.stem = nn.Conv2d(
            INPUTS, channels, (stride[0] + 2, stride[1] + 2), stride, 1, bias=False
        )
        self.norm = nn.BatchNorm2d(channels)
        self.layers = nn.ModuleList()
        for step, outputs in layers:
            self.layers.append(Separable(step, channels, outputs))
            channels = outputs
        self.head = nn.Conv2d(channels, LANES, 1)
        nn.init.normal_(self.head.weight, std=0.01)
        nn.init.zeros_(self.head.bias)
        self.head.bias.data[Output.HEAT] = -5

    def forward(self, x: Tensor) -> Tensor:
        x, finer = F.relu_(self.norm(self.stem(x))), []
        for layer in self.layers:
            if layer.step == DOWN:
                finer.append(x)
            elif layer.step == UP:
                skip = finer.pop()
                x = skip + F.interpolate(x, skip.shape[2:])
            x = layer(x)
        return self.head(x)

    @torch.no_grad()
    def save(self, path: Path) -> None:
        """Write the floats that `rust/core/src/kernels/network` describes."""

        def folded(convolution: nn.Conv2d, norm: nn.BatchNorm2d) -> list[Tensor]:
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            return [
                convolution.weight.permute(2, 3, 1, 0) * gain,
                norm.bias - gain * norm.running_mean,
            ]

        header = [*self.stem.stride, self.stem.out_channels, len(self.layers)]
        parts = [torch.tensor(header), *folded(self.stem, self.norm)]
        for layer in self.layers:
            parts += [torch.tensor([layer.step, layer.mix.out_channels])]
            parts += [layer.spatial.weight.permute(2, 3, 1, 0), *folded(layer.mix, layer.norm)]
        parts += [self.head.weight.permute(2, 3, 1, 0), self.head.bias]
        floats = torch.cat([part.cpu().float().flatten() for part in parts])
        # Subnormal numbers are slow, and some processors flush them.
        floats[floats.abs() < 1e-6] = 0
        path.write_bytes(floats.numpy().astype("<f4").tobytes())


def finder() -> Network:
    """From a shrunk frame to cells of 8x8 pixels."""
    down = [(DOWN, 32), (SAME, 32), (DOWN, 48), (SAME, 48), (DOWN, 64), (SAME, 64), (SAME, 64)]
    return Network((2, 2), 16, [*down, (DOWN, 64), (SAME, 64), (UP, 48), (UP, 48), (SAME, 48)])


def outliner() -> Network:
    """From an upright patch to cells of 2x4 pixels."""
    down = [(SAME, 32), (DOWN, 48), (SAME, 48), (DOWN, 64), (SAME, 64), (SAME, 64), (SAME, 64)]
    return Network((2, 4), 32, [*down, (SAME, 48), (UP, 32), (SAME, 32), (UP, 32)])
