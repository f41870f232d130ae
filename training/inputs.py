"""What each network is shown, as the core makes it."""

import torch
import torch.nn.functional as F
from torch import Tensor

PATCH = 64
# A patch spans this many times its pose's length, and its breadth once.
PATCH_LENGTHS = 1.6


def finder_inputs(frames: Tensor, alone: Tensor) -> Tensor:
    """The first frame's level and detail, and how the frames vary."""
    frames = frames / (frames.mean((2, 3), True) + 1e-3)
    frame = frames[:, :1]
    local = box_mean(frame, 7) + 0.15
    level = frame / (frame + 1)
    level = level - level.mean((2, 3), True)
    level = level / (2 * level.abs().mean((2, 3), True) + 0.02)
    detail = (frame + 0.15) / local - 1
    unit = 1.5 * detail.abs().mean((2, 3), True) + 0.06
    motion = (1 - alone) * 2 * _deviation(frames) / (local * unit)
    return torch.cat([level, (detail / unit).clamp(-3, 3), motion.clamp(max=3)], 1)


def outliner_inputs(patch: Tensor, context: Tensor, alone: Tensor, floor_known: Tensor) -> Tensor:
    """The patch, its usual look and its variation. The surroundings are 0 and the floor near -1."""
    patches = torch.cat([patch, context], 1)
    patches = patches / (patches[..., 12:52, 12:52].mean((2, 3), True) + 1e-3)
    floors = F.avg_pool2d(patches[..., 12:52, 24:40], (4, 2)).amin((2, 3), True)
    floor = floors[:, :1].lerp(floors.amin(1, True), floor_known)
    patches = (patches - 1) / ((1 - floor).clamp(min=0) + 0.15)
    patch, context = patches[:, :1], patches[:, 1:]
    usual, motion = context.mean(1, True).lerp(patch, alone), (1 - alone) * 2 * _deviation(context)
    return torch.cat([patch, usual, motion], 1).clamp(-2, 2)


def upright_patches(
    frames: Tensor, pose: Tensor, pitch: Tensor, mirror: Tensor, flip: Tensor
) -> Tensor:
    y, x, tilt, length, breadth = pose.split(1, 1)
    steps = (torch.arange(PATCH) + 0.5) / PATCH - 0.5
    along, across = flip * PATCH_LENGTHS * length * steps[:, None], mirror * breadth * steps
    half = (pitch * torch.tensor(frames.shape[2:]) / 2)[..., None, None]
    y = (y + along * tilt.cos()) / half[:, :1] - across * (tilt.sin() / half[:, :1])
    x = (x + along * tilt.sin()) / half[:, 1:] + across * (tilt.cos() / half[:, 1:])
    grid = torch.stack([x[:, 0], y[:, 0]], -1)
    return F.grid_sample(frames, grid, padding_mode="reflection", align_corners=False)


def _deviation(frames: Tensor) -> Tensor:
    changes = frames - frames.mean(1, True)
    return (changes * changes).mean(1, True).sqrt()


def box_mean(picture: Tensor, radius: int) -> Tensor:
    """The mean of the part of a square that lies in the picture."""
    rows, columns = (
        F.normalize(((torch.arange(side)[:, None] - torch.arange(side)).abs() <= radius).float(), 1)
        for side in picture.shape[2:]
    )
    return rows @ picture @ columns.T
