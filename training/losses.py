"""What each network is asked of a batch of scenes, and how far it is from the truth."""

import torch
import torch.nn.functional as F
from torch import Tensor

from canvas import FRAMES, Draws, bump
from inputs import PATCH, PATCH_LENGTHS, box_mean, finder_inputs, outliner_inputs, upright_patches
from networks import Network, Output
from scenes import Scenes

FINDER_CELL, OUTLINER_CELL = (8, 8), (2, 4)
POSE = slice(Output.DOWN, Output.TILT + 1)


def finder_loss(network: Network, scenes: Scenes) -> dict[str, Tensor]:
    draw = Draws(len(scenes.seen))
    mirror, alone = draw.sign()[0].item(), draw.chance(0.5)
    frames = _varied(draw, scenes.levels.flip(3) if mirror < 0 else scenes.levels)
    cells = network(_for_speed(finder_inputs(frames, alone)))

    y, x, tilt, length, breadth = scenes.pose[:, 0].unbind(1)
    pixel = scenes.pitch[:, 0]
    middle = [side / 2 for side in frames.shape[2:]]
    down, across = (
        (middle[0] + y / pixel) / FINDER_CELL[0],
        (middle[1] + mirror * x / pixel) / FINDER_CELL[1],
    )
    sizes = [(size / pixel / 32).log() for size in (length, breadth)]
    # Faint folds, or a streak on an even ground, are known only if they open and close.
    opens = scenes.masks.flatten(1).amax(1) > scenes.masks.flatten(1).amin(1)
    unmarked = scenes.faint[:, 0] * alone.flatten().maximum(~opens) * (scenes.seen > 0)
    pose = torch.stack([down, across, *sizes, mirror * tilt], 1)
    return _detection_loss(cells, pose, scenes.seen.lerp(torch.tensor(0.5), unmarked), 0.6)[0]


def outliner_loss(network: Network, scenes: Scenes) -> dict[str, Tensor]:
    draw = Draws(len(scenes.seen))
    frames = _varied(draw, scenes.levels)
    chosen = torch.arange(draw.scenes), torch.randint(FRAMES, (draw.scenes,))
    truth = scenes.pose[chosen].view(-1, 5, 1, 1)
    anywhere = torch.tensor([0, 0, 0, 0.8, 0.5]).view(5, 1, 1)
    truth = truth.where(scenes.seen.view(-1, 1, 1, 1) > 0.5, anywhere)

    # The patch lies where the finder, or the frames before, put it.
    error = draw.log_uniform(0.35, 1.3) * (1 + draw.chance(0.3))
    y, x, tilt, length, breadth = truth.split(1, 1)
    patch_pose = torch.cat(
        [
            y + 0.13 * error * length * draw.normal(),
            x + 0.09 * error * breadth * draw.normal(),
            tilt + 0.12 * error * draw.normal(),
            length * (zoom := (0.2 * error * draw.normal() - 0.03).exp()),
            breadth * zoom * (0.12 * error * draw.normal() + 0.05).exp(),
        ],
        1,
    )
    mirror, flip = draw.sign(), 1 - 2 * draw.chance(0.12)
    own = torch.stack([frames[chosen], scenes.masks[chosen] / 255], 1)
    patch, mask = upright_patches(own, patch_pose, scenes.pitch, mirror, flip).split(1, 1)

    # Meanwhile the larynx drifts or jumps, and now and then gives way to something else.
    unrest = draw.chance(0.6) * draw.log_uniform(0.003, 0.08)
    before = patch_pose.lerp(truth, draw.chance(0.35) * draw.uniform(0.7, 1))
    context = []
    for frame in frames.split(1, 1):
        moves = unrest * draw.normal(5) * torch.tensor([1.3, 1, 0.7, 0.4, 0.25]).view(5, 1, 1)
        context.append(upright_patches(frame, before + moves, scenes.pitch, mirror, flip))
    context = torch.cat(context, 1)
    foreign = draw.chance(0.04 + 0.2 * (scenes.seen.view(-1, 1, 1, 1) == 0))
    context = context.lerp(context.roll(1, 0), foreign)
    alone = draw.chance(0.4)
    inputs = outliner_inputs(patch, context, alone, 1 - alone * draw.chance(0.65))
    cells = network(_for_speed(inputs))

    off_y, off_x, off_tilt = (truth - patch_pose)[:, :3].split(1, 1)
    _, _, turn, patch_length, patch_breadth = patch_pose.split(1, 1)
    down = flip * (off_y * turn.cos() + off_x * turn.sin()) / (PATCH_LENGTHS * patch_length)
    across = mirror * (off_x * turn.cos() - off_y * turn.sin()) / patch_breadth
    place = [
        (0.5 + share) * PATCH / cell
        for share, cell in zip((down, across), OUTLINER_CELL, strict=True)
    ]
    sizes = (length / patch_length).log(), (breadth / patch_breadth).log()
    pose = torch.cat([*place, *sizes, mirror * flip * off_tilt], 1).flatten(1)

    is_open = (mask > 0.5).sum((1, 2, 3)) > 2
    never_opens = scenes.masks.flatten(1).amax(1) < 128
    unmarked = (
        scenes.faint[chosen] * alone.maximum(foreign).flatten().maximum(never_opens) * ~is_open
    )
    unmarked = unmarked.maximum(down.abs().maximum(across.abs()).flatten() > 0.42) * (
        scenes.seen > 0
    )
    losses, near = _detection_loss(cells, pose, scenes.seen.lerp(torch.tensor(0.5), unmarked), 1.0)
    weights = near.sum((1, 2, 3)) / (1 + 0.6 * error.flatten().square())
    outline, iou = _outline_loss(cells[:, Output.THRESHOLD, None], inputs[:, :1], mask)
    answers = torch.stack([is_open.float(), iou], 1)[..., None, None]
    told = cells[:, Output.OPEN : Output.QUALITY + 1]
    doubt = F.binary_cross_entropy_with_logits(told, answers.expand_as(told), reduction="none")
    return losses | {
        "pose": 2 * losses["pose"],
        "outline": 7 * (weights * outline).mean(),
        "doubt": 0.5 * (near * doubt).sum() / draw.scenes,
        "iou": ((weights * iou).sum() / weights.sum()).detach(),
    }


def _outline_loss(thresholds: Tensor, patch: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Each patch's loss, and its IoU. Soft IoU makes a small opening count as in the score."""
    noise = (patch.diff(2).abs() / 2).clamp(max=0.3).mean((2, 3), True)
    patch = patch.lerp(box_mean(patch, 1), (noise / 0.06).clamp(max=1))
    thresholds = F.interpolate(thresholds - 0.5, scale_factor=OUTLINER_CELL, mode="bilinear")
    # A key frame's thresholds also serve frames in which the edges lie a little aside.
    aside = Draws(len(patch)).uniform(-0.75, 0.75).round()
    thresholds = thresholds.roll(1, 3).where(
        aside > 0, thresholds.roll(-1, 3).where(aside < 0, thresholds)
    )
    logits = 16 * (thresholds - patch)

    def iou(marked: Tensor, truth: Tensor, ease: float) -> Tensor:
        shared = (marked * truth).sum((1, 2, 3))
        return (shared + ease) / ((marked + truth).sum((1, 2, 3)) - shared + ease)

    entropy = F.binary_cross_entropy_with_logits(logits, mask, reduction="none").mean((1, 2, 3))
    hard = iou((logits > 0).float(), (mask > 0.5).float(), 1)
    return 8 * entropy + 1 - iou(logits.sigmoid(), mask, 2), hard


def _detection_loss(
    cells: Tensor, pose: Tensor, seen: Tensor, spread: float
) -> tuple[dict[str, Tensor], Tensor]:
    """The loss on where the glottis is, and each cell's weight in saying what it is like.

    The heat is a softmax over the cells and one more answer, "nowhere", whose logit is 0. So the
    heat of a place is the log of the odds that the glottis is there.
    """
    pose, there, nowhere = pose[..., None, None], (seen == 1).view(-1, 1, 1, 1), seen == 0
    down = pose[:, :1] - 0.5 - torch.arange(cells.shape[2])[:, None]
    across = pose[:, 1:2] - 0.5 - torch.arange(cells.shape[3])
    distance = torch.hypot(down, across)
    target, near = (
        there * F.normalize(bump(distance, width * spread), 1, (2, 3)) for width in (1.2, 2)
    )
    heat = cells[:, Output.HEAT, None]
    total = F.softplus(heat.logsumexp((1, 2, 3)))
    place = (there.flatten() | nowhere) * total - (target * (heat - (target + 1e-9).log())).sum(
        (1, 2, 3)
    )
    wanted = torch.cat(torch.broadcast_tensors(down / 2, across / 2, *pose[:, 2:].split(1, 1)), 1)
    misses = F.smooth_l1_loss(cells[:, POSE], wanted, reduction="none", beta=0.05)
    misses = misses * torch.tensor([0.5, 1, 1.5, 1, 2.5]).view(5, 1, 1)
    # The core judges by the odds alone, which the place's own uncertainty would swamp.
    odds = heat.logsumexp((1, 2, 3))
    presence = there.flatten() * F.softplus(-odds) + 3 * nowhere * F.softplus(odds)
    losses = {
        "place": place.mean(),
        "presence": presence.mean(),
        "pose": (near * misses).sum() / len(seen),
    }
    return losses, near


def _varied(draw: Draws, levels: Tensor) -> Tensor:
    """Another camera's response, so that a scene is new each time."""
    return (levels + 0.01).log_().mul_(draw.log_uniform(0.8, 1.25)).exp_()


def _for_speed(inputs: Tensor) -> Tensor:
    return inputs.contiguous(memory_format=torch.channels_last)
