"""From the light of a scene to the levels of a recording, with all that cameras do to it."""

import torch
import torch.nn.functional as F
from torch import Tensor

from canvas import FRAMES, Canvas, step


def field_of_view(canvas: Canvas, probability: float) -> Tensor:
    """The endoscope's round field: 1 inside it."""
    span = max(canvas.shape) * canvas.pitch[0]
    y, x = canvas.anywhere(0.25)
    inside = span * canvas.uniform(0.24, 0.6) - torch.hypot(canvas.y - y, canvas.x - x)
    soft = canvas.pitch[1] * canvas.log_uniform(0.2, 2)
    return 1 - canvas.chance(probability) * step(-inside, soft)


def shaken(canvas: Canvas, picture: Tensor) -> Tensor:
    """Every frame but the first, moved by a drift or a jump."""
    distance = canvas.chance(0.55) * canvas.log_uniform(0.003, 0.3)
    later = torch.arange(FRAMES).view(-1, 1, 1) > 0
    y, x = (
        (place + later * distance * canvas.normal(FRAMES)) / (side * pitch / 2)
        for place, side, pitch in zip((canvas.y, canvas.x), canvas.shape, canvas.pitch, strict=True)
    )
    grid = torch.stack(torch.broadcast_tensors(x, y), -1).flatten(0, 1)
    frames = picture.expand(-1, FRAMES, -1, -1).flatten(0, 1)[:, None]
    moved = F.grid_sample(frames, grid, padding_mode="reflection", align_corners=False)
    return moved.view(-1, FRAMES, *canvas.shape)


def record(
    canvas: Canvas, picture: Tensor, pixel: Tensor, stretch: Tensor, noise: Tensor, kind: str
) -> Tensor:
    """Levels from 0 to 1.

    Args:
        picture: The light on the sensor.
        pixel: The width of a pixel of the sensor.
        stretch: How much further noise is smoothed down than across.
        noise: Its deviation, as a share of the brightest tissue.
        kind: The kind of scene. Clutter is seen through a clearer lens than an endoscope's.
    """
    between, lognormal, chance = canvas.uniform, canvas.log_uniform, canvas.chance
    lit = picture[:, :1, ::3, ::3].flatten(1).quantile(0.9, 1).view(-1, 1, 1, 1).clamp(min=1e-3)
    flicker = (lognormal(0.003, 0.15) * canvas.normal(FRAMES)).exp()
    # Stray light and a raised black level both take contrast away.
    haze = 0.02 * between(0, 1) + chance(0.15 if kind == "clutter" else 0.33) * lognormal(0.05, 1.6)
    picture = (picture * (flicker / lit) + haze) / (1 + haze)

    turn = 0.25 * canvas.normal()
    down, across = canvas.turned(turn)
    fibres = sum(
        torch.cos((down * angle.cos() + across * angle.sin()) / (pixel * between(0.55, 1.2)))
        for angle in between(0, 3) + torch.tensor([0, 1.047, 2.094]).view(3, 1, 1, 1, 1)
    )
    stripes = canvas.wave(across, 0.7 * pixel) + canvas.wave(across, 5 * pixel)
    stripes = stripes + between(0, 0.8) * canvas.wave(down, 1.5 * pixel)
    size = pixel * lognormal(0.35, 0.9)
    fixed = chance(0.35) * (between(0, 0.6) * stripes + between(0, 1) * canvas.field(size, stretch))
    grain = canvas.field(size, stretch, FRAMES) * picture.clamp(min=0.05) ** between(0, 0.5)
    picture = picture * (1 + chance(0.12) * between(0, 1.2) * noise * fibres)
    picture = picture + noise * (grain + fixed) / (1 + haze).sqrt()
    halo = pixel * lognormal(0.8, 2.5)
    picture = picture + chance(0.3) * between(0, 1.2) * (picture - canvas.blur(picture, halo, halo))

    exposure = (
        lognormal(0.3, 1)
        * (1 + chance(0.15) * between(0, 1.2))
        * (1 - chance(0.06) * between(0.6, 0.9))
    )
    picture = (picture * exposure - chance(0.1) * between(0, 0.15) * exposure).clamp(1e-4, 1)
    return picture ** lognormal(0.6, 1.35)


def burnt_in(canvas: Canvas, levels: Tensor, probability: float) -> tuple[Tensor, Tensor]:
    """The levels under text, bars and frames, and 1 where the scene is still seen."""
    between, lognormal, chance = canvas.uniform, canvas.log_uniform, canvas.chance
    rows, columns = canvas.shape
    y, x = torch.arange(rows)[:, None], torch.arange(columns)
    some, clear = chance(probability), torch.ones(canvas.scenes, 1, rows, columns)

    def ink() -> Tensor:
        return chance(0.6) * between(0, 1.6).clamp(max=1)

    def box(top: Tensor, left: Tensor, height: Tensor, width: Tensor) -> Tensor:
        return (((y >= top) & (y < top + height)) & ((x >= left) & (x < left + width))).float()

    for _ in range(2):
        place = rows * between(-0.2, 1), columns * between(-0.3, 1)
        size = rows * lognormal(0.04, 0.8), columns * lognormal(0.05, 1.2)
        bar = box(
            *(
                at.lerp((side - part) / 2, chance(0.2))
                for at, side, part in zip(place, canvas.shape, size, strict=True)
            ),
            *size,
        )
        border = 1 - box(
            *(side * chance(0.4) * between(0, 0.2) for side in (rows, columns)),
            *(side * between(0.7, 1.6) for side in (rows, columns)),
        )
        bar = some * chance(0.5) * bar.lerp(border, chance(0.5))
        levels, clear = levels.lerp(ink(), bar), clear * (1 - bar)

    height = lognormal(2.5, 14)
    top = (rows - height) * between(-0.4, 1.4).clamp(0.01, 0.99)
    line = box(top, columns * between(-0.3, 0.7), height, columns * between(0.2, 1.2))
    strokes = torch.rand(canvas.scenes, FRAMES, 5, 128) < 0.45
    # A counter's last digits change from frame to frame, and its other letters stay.
    strokes = torch.where(torch.arange(128) // 4 % 6 < between(-2, 6), strokes, strokes[:, :1])
    strokes = (strokes & (torch.arange(128) % 4 > 0)).float()
    size = (canvas.scenes, FRAMES, rows, -1)
    strokes = strokes.gather(2, ((y - top) * 5 / height).long().clamp(0, 4).expand(*size[:3], 128))
    strokes = strokes.gather(3, ((x * 5 / height).long() % 128).expand(size))
    text = some * chance(0.7) * between(0.5, 1) * line * strokes
    place = (
        rows * between(0, 0.7),
        columns * between(0, 0.7),
        rows * between(0.15, 0.6),
        columns * between(0.1, 0.5),
    )
    frame = box(*place) - box(place[0] + 1, place[1] + 1, place[2] - 2, place[3] - 2)
    text = text.maximum(some * chance(0.25) * between(0.3, 1) * frame)
    return levels.lerp(chance(0.7), text), clear
