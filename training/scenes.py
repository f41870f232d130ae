"""Whole recordings of a few frames, with the truth about them."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

import camera
from canvas import FRAMES, Canvas, Draws, bump, step
from clutter import clutter
from folds import abduction, folds
from throat import Throat

# A close view's pixels, and the lengths of the folds that it spans down and across.
CLOSE_SHAPE, CLOSE_SPAN = (96, 96), (1.9, 0.82)
# A pose's breadth is this share of its length, or this many times the opening's width.
BREADTH_PER_LENGTH, BREADTH_PER_WIDTH = 0.6, 1.6


class Scenes(NamedTuple):
    """A batch of recordings. Lengths are in lengths of the folds, from the canvas's middle.

    Attributes:
        levels: (scenes, frames, rows, columns), uint8.
        masks: The same, with 255 where a person would mark the glottis. One pixel for a whole view.
        pitch: (scenes, 2), from row to row and from column to column.
        pose: (scenes, frames, 5): the y, x, tilt, length and breadth of the glottis in view.
        seen: (scenes,), 1 if the glottis is in view, 0 if not, and 0.5 if that is unclear.
        faint: (scenes, frames), 1 if the frame alone hardly shows where the folds are.
    """

    levels: Tensor
    masks: Tensor
    pitch: Tensor
    pose: Tensor
    seen: Tensor
    faint: Tensor


class _Larynx(NamedTuple):
    picture: Tensor
    opening: Tensor
    width: Tensor
    midline: Tensor
    tilt: Tensor
    plain: Tensor


def whole_views(count: int, shape: tuple[int, int], kind: str) -> Scenes:
    """Shrunk frames, as the finder sees them. `kind` is "larynx" or "clutter"."""
    draw = Draws(count)
    length = (draw.log_uniform(7, 125) * draw.log_uniform(10, 125)).sqrt() * max(shape) / 120
    length = length.lerp(draw.uniform(0.5, 1) * shape[0], draw.chance(0.12)).clamp(min=9)
    canvas = Canvas(shape, (1 / length, 1 / length))
    view = camera.field_of_view(canvas, 0.55 if kind == "larynx" else 0.15)
    # The finder is shown each quarter turn of a frame, and should answer to the upright one.
    sideways = draw.chance(0.08)
    tilt = (0.22 * draw.normal()).lerp(draw.uniform(-0.95, 0.95), draw.chance(0.35))
    tilt = tilt.lerp(draw.sign() * draw.uniform(1.3, 1.85), sideways)
    if kind == "larynx":
        place = canvas.anywhere(0.5)
        place = [
            a.lerp(b, draw.chance(0.25)) for a, b in zip(place, canvas.anywhere(), strict=True)
        ]
        larynx = _larynx(
            canvas, tilt, place, abduction(draw), whole=True, hidden=0.06, blocked=0.07
        )
    else:
        larynx = _nothing(canvas)
    focus = canvas.pitch[0] * draw.log_uniform(0.3, 0.9) * (1 + draw.chance(0.1))
    picture = canvas.blur(camera.shaken(canvas, larynx.picture) * view, focus, focus)
    noise = draw.log_uniform(0.002, 0.035) * (1 + draw.chance(0.05) * draw.uniform(0, 6))
    noise = noise * (1 - larynx.plain * draw.chance(0.5))
    levels = camera.record(canvas, picture, 0.7 * canvas.pitch[0], torch.ones(()), noise, kind)
    levels, clear = camera.burnt_in(canvas, levels, 0.3)
    pose, seen = _truth(canvas, larynx, clear * view)
    seen = seen * (1 - sideways.flatten())
    return _batch(canvas, levels, _openness(larynx.opening), pose, seen, larynx)


def close_views(count: int, kind: str) -> Scenes:
    """For the outliner. `kind` is "larynx", "blocked", "clutter" or "elsewhere" in the throat."""
    draw = Draws(count)
    abducted = abduction(draw)
    across = (CLOSE_SPAN[1] * (1 + 0.3 * draw.uniform(0, 1) ** 3)).maximum(3.6 * abducted + 0.25)
    canvas = Canvas(
        CLOSE_SHAPE, (0 * across + CLOSE_SPAN[0] / CLOSE_SHAPE[0], across / CLOSE_SHAPE[1])
    )
    if kind == "larynx":
        larynx = _larynx(
            canvas,
            0.03 * draw.normal(),
            (0.0, 0.0),
            abducted,
            whole=False,
            hidden=0.04,
            blocked=0.0,
        )
    elif kind == "blocked":
        aside = draw.sign() * draw.uniform(0, 0.45) * draw.chance(0.8)
        larynx = _larynx(
            canvas,
            0.15 * draw.normal(),
            (0.2 * draw.normal(), aside),
            abducted,
            whole=False,
            hidden=0.0,
            blocked=1.0,
        )
    elif kind == "elsewhere":
        towards, far = draw.uniform(0, 2 * math.pi), draw.log_uniform(1, 2.5)
        place = 1.4 * far * towards.cos(), 0.7 * far * towards.sin()
        tilt = (0.3 * draw.normal()).lerp(draw.uniform(0, 2 * math.pi), draw.chance(0.6))
        larynx = _larynx(
            canvas, tilt, place, abducted, whole=True, hidden=0.15, blocked=0.0, pit=0.6
        )
    else:
        larynx = _nothing(canvas)

    pixel = 1 / (draw.log_uniform(16, 190) * draw.log_uniform(35, 190)).sqrt()
    focus = (pixel * draw.log_uniform(0.35, 2.6)).minimum(draw.uniform(0.02, 0.035))
    # The core smooths along the glottis, and interpolates between pixels.
    down, across = (focus.square() + share * pixel.square() for share in (0.65, 0.12))
    view = 1 - (1 - camera.field_of_view(canvas, 0.08)) * step(canvas.y.abs() - 0.25, 0.01)
    picture = canvas.blur(larynx.picture * view, down.sqrt(), across.sqrt())
    noise = draw.log_uniform(0.003, 0.05) * (1 + draw.chance(0.05) * draw.uniform(0, 2))
    noise = noise * (1 - larynx.plain * draw.chance(0.5))
    levels = camera.record(
        canvas, picture.expand(-1, FRAMES, -1, -1), pixel, draw.uniform(1.4, 2.2), noise, kind
    )
    levels, clear = camera.burnt_in(canvas, levels, 0.07 if kind == "larynx" else 0.3)

    # The core repeats a frame's last row and column beyond it.
    for axis, side in enumerate(CLOSE_SHAPE):
        index = torch.arange(side).view((-1, 1) if axis == 0 else (1, -1))
        first, last = (draw.chance(0.07) * draw.uniform(0, 0.36) * side for _ in range(2))
        within = index.maximum(first.long()).minimum(side - 1 - last.long())
        levels, clear = levels.gather(2 + axis, within.expand_as(levels)), clear * (within == index)

    # People outline a blurred slit at half its own depth, and leave out a faint one.
    blurred = canvas.blur(larynx.opening * view, focus, focus)
    depth = F.max_pool2d(blurred, (1, 13), 1, (0, 6)).clamp(min=0.47)
    masks = (5 * (blurred / depth - 0.55) + 0.5).clamp(0, 1) * clear
    pose, seen = _truth(canvas, larynx, clear * view)
    return _batch(canvas, levels, masks, pose, seen if kind == "larynx" else (seen > 0) / 2, larynx)


def _larynx(
    canvas: Canvas,
    tilt: Tensor,
    place: tuple[Tensor | float, ...] | list[Tensor],
    abducted: Tensor,
    *,
    whole: bool,
    hidden: float,
    blocked: float,
    pit: float = 0.0,
) -> _Larynx:
    u, v = canvas.turned(tilt, *place)
    u, v = u + 0.5 + canvas.uniform(0, 0.025) * canvas.field(0.15), v
    v = v + canvas.uniform(0, 0.012) * canvas.field(0.18)
    plain = canvas.chance(0.05) * (pit == 0)
    below = folds(canvas, u, v, abducted, plain)
    throat = Throat(canvas, u, v)
    throat.larynx(below.reach, abducted)
    if whole:
        throat.pharynx(abducted)
    throat.hide(canvas.chance(hidden))
    if pit:
        throat.pit(canvas.chance(pit))
    throat.surface()
    throat.block(canvas.chance(blocked), abducted)
    ramp = (0.1 * canvas.normal() * u + 0.1 * canvas.normal() * v).clamp(-1, 1).exp()
    picture = below.picture * throat.light.lerp(ramp, plain) + throat.own * (1 - plain)
    clear = throat.clear.maximum(plain)
    band = canvas.pitch[1] + 0.3 * abducted
    midline = bump(v, band) / (1.7725 * band) * ((u > 0) & (u < 1)) * clear
    return _Larynx(picture, below.opening * clear, below.width, midline, tilt, plain)


def _openness(opening: Tensor) -> Tensor:
    """The finder draws no mask, so one pixel says whether a frame is near its widest."""
    areas = opening.sum((2, 3), True)
    return (areas > 0.7 * areas.amax(1, True)).float()


def _nothing(canvas: Canvas) -> _Larynx:
    picture = clutter(canvas)
    none = torch.zeros_like(picture).expand(-1, FRAMES, -1, -1)
    return _Larynx(picture, none, none, none[:, :1], *none[:, :1, :1, :1].expand(2, -1, -1, -1, -1))


def _truth(canvas: Canvas, larynx: _Larynx, clear: Tensor) -> tuple[Tensor, Tensor]:
    """The pose of the part of the glottis that is in view, and whether that is enough."""
    weights = larynx.midline * clear * (canvas.pitch[0] * canvas.pitch[1])
    share = weights.sum((2, 3), True)

    def mean(values: Tensor) -> Tensor:
        return (weights * values).sum((2, 3), True) / share.clamp(min=1e-6)

    y, x = mean(canvas.y), mean(canvas.x)
    along, _ = canvas.turned(larynx.tilt, y, x)
    width = (larynx.width * larynx.opening * clear).amax((2, 3), True)
    length = (12 * mean(along.square())).sqrt().maximum(0.6 * width).clamp(min=0.35)
    breadth = (BREADTH_PER_LENGTH * length).maximum(BREADTH_PER_WIDTH * width)
    pose = torch.cat(torch.broadcast_tensors(y, x, larynx.tilt, length, breadth), -1)[:, :, 0]
    return pose, ((share > 0.04).float() + (share > 0.3)).flatten() / 2


def _salience(canvas: Canvas, levels: Tensor, larynx: _Larynx) -> Tensor:
    """How much more the midline stands out from what is beside it than other places do."""
    around = 0.09 + larynx.width.amax((1, 2, 3), True) / 2
    fine, broad = canvas.blur(levels, 0.03, 0.012), canvas.blur(levels, 0.03, around)
    contrast = (fine - broad).abs() / (broad + 0.2 * levels.mean((2, 3), True) + 1e-3)
    on_midline = (contrast * F.normalize(larynx.midline, 1, (2, 3))).sum((2, 3), True)
    return on_midline / contrast.mean((2, 3), True).clamp(0.006, 0.04)


def _batch(
    canvas: Canvas, levels: Tensor, masks: Tensor, pose: Tensor, seen: Tensor, larynx: _Larynx
) -> Scenes:
    faint = larynx.plain.maximum(_salience(canvas, levels, larynx) < 1.1)
    levels, masks = ((255 * part).round().byte() for part in (levels, masks))
    pitch = torch.cat(canvas.pitch, 1).flatten(1)
    return Scenes(levels, masks, pitch, pose, seen, faint.flatten(1))
