"""Pictures of no larynx: overlapping things with textures, patterns, and nothing at all."""

import torch
from torch import Tensor

from canvas import Canvas, step


def clutter(canvas: Canvas) -> Tensor:
    """Brightness, about 1. Shapes hide one another, as things do in a photograph."""
    between, lognormal, chance = canvas.uniform, canvas.log_uniform, canvas.chance
    span, pixel = canvas.shape[0] * canvas.pitch[0], canvas.pitch[1]
    fine = canvas.field(pixel * lognormal(0.4, 3), lognormal(0.4, 4))
    medium = canvas.field(span * lognormal(0.012, 0.05), lognormal(0.4, 4))
    broad = canvas.field(span * lognormal(0.06, 0.25))
    rough, crisp = lognormal(0.04, 0.45), lognormal(0.15, 2)

    def material(along: Tensor, across: Tensor) -> Tensor:
        stripes = torch.sin(
            across / (span * lognormal(0.004, 0.04)) + between(0, 3) * (medium + 2 * broad)
        )
        texture = (
            between(0, 1) * fine + canvas.normal() * 0.6 * medium + canvas.normal() * 0.6 * broad
        )
        texture = texture + chance(0.2) * between(0, 1) / rough * (3 * stripes + 1).clamp(-1, 1)
        slope = (canvas.normal() * along + canvas.normal() * across) / span
        return lognormal(0.08, 1.8) * (rough * texture + 0.6 * slope).clamp(-3, 1.5).exp()

    picture, crowd = material(*canvas.turned(between(0, 7))), between(0.1, 1.3)
    for layer in range(12):
        # The last are tall and near the middle, where a glottis would be.
        angle = between(0, 7) if layer < 9 else 0.3 * canvas.normal()
        along, across = canvas.turned(angle, *canvas.anywhere(1 if layer < 9 else 0.5))
        long = span * lognormal(0.06, 1) * (1 - layer / 18)
        wide = long * lognormal(0.05, 1)
        across = across + canvas.normal() * 0.3 * along.square() / long
        taper = 1 + chance(0.35) * between(-1, 1) * (along / long).clamp(-0.95, 0.95)
        a, b = along.abs() / long, across.abs() / (wide * taper)
        outline = torch.hypot(a, b).lerp(a.maximum(b), chance(0.4))
        ragged = between(0, 0.3) * medium + between(0, 0.12) * fine + between(0, 0.4) * broad
        alpha = chance(crowd) * step((1 - outline + ragged) * wide, pixel * crisp)
        picture = picture.lerp(material(along, across), alpha)
    blobs = step(medium + 0.3 * fine + 0.5 * broad - between(0, 2), lognormal(0.05, 0.5))
    picture = picture * (1 + chance(0.4) * between(-0.85, 0.8) * blobs)
    return picture.lerp(torch.ones(()), chance(0.15) * between(0.9, 1.1).clamp(max=1))
