"""The vocal folds and the opening between them.

`u` runs from the posterior end (0) to the anterior end (1), and `v` across from the midline.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from canvas import FRAMES, Canvas, Draws, bump, decay, step


class Folds(NamedTuple):
    """The folds with nothing above them.

    Attributes:
        picture: Their brightness, about 1.
        opening: The share of each pixel that is glottis.
        width: The opening's width at each pixel's `u`.
        reach: About how far the folds extend to each side.
    """

    picture: Tensor
    opening: Tensor
    width: Tensor
    reach: Tensor


def abduction(draw: Draws) -> Tensor:
    """How far each fold's posterior end lies from the midline: 0 in voice, more in a breath."""
    return draw.chance(0.24) * (0.02 + 0.62 * draw.uniform(0, 1) ** 1.5)


def folds(canvas: Canvas, u: Tensor, v: Tensor, abducted: Tensor, plain: Tensor) -> Folds:
    """Vibrating or still folds. Where `plain` is 1 they are a dark slit on an even ground."""
    between, lognormal, chance = canvas.uniform, canvas.log_uniform, canvas.chance
    pixel = canvas.pitch[1]
    inside = u.clamp(1e-4, 1 - 1e-4)
    process = chance(0.4) * between(0, 0.25) * bump(u - between(0.2, 0.45), between(0.06, 0.2))
    apart = abducted * (1 - inside) ** between(0.5, 1.1) * (1 - process)
    half, centre, closing = _edges(canvas, u, apart, abducted, plain)

    aside = (v - centre).abs()
    outside = aside - half
    lateral = (aside - half.clamp(min=0)).clamp(min=0)
    rounded = lognormal(0.5, 40) * v.square() / (1 + 80 * abducted)
    ends = torch.maximum(rounded - u, u - 1) * (pixel / canvas.pitch[0])
    opening = (0.5 - torch.maximum(outside, ends) / pixel).clamp(0, 1)
    opening = opening * (2 * half / pixel).clamp(0, 1)
    strands = 0 * u
    for _ in range(2):
        strand = bump(u - between(0.3, 0.9) + canvas.normal() * v, lognormal(0.006, 0.022))
        strands = strands + chance(0.13) * strand
    # Mucus breaks before the folds are far apart.
    strands = strands.clamp(max=1) * step(between(0.015, 0.07) - half, 0.004)
    opening = opening * (1 - strands)

    # The folds are rounded towards the edge. Their line of contact and lower lip are not glottis.
    along = step(u + between(0, 0.3), 0.03) * step(1.02 - u, 0.02)
    tissue = 1 - 0.55 * between(0, 1) ** 1.3 * along * decay(lateral / lognormal(0.005, 0.05))
    contact = between(0.02, 0.25) * along * (1 + 0.5 * canvas.wave(u, 0.1)).clamp(0, 1.5)
    # Behind, the line widens into a groove between the vocal processes.
    groove = chance(0.45) * step(between(0.1, 0.45) - u, 0.05) * step(u + 0.1, 0.03)
    line = bump(aside, lognormal(0.004, 0.018) + between(0, 0.025) * groove)
    tissue = tissue * (1 - (contact + between(0, 0.22) * groove).clamp(max=0.35) * line)
    lip = chance(0.4) * between(0, 0.6) * closing
    tissue = tissue * (
        1 - between(0.1, 0.4) * step(lip - outside, 0.003) * (lip / pixel).clamp(0, 1)
    )
    mucosal_wave = bump(lateral - between(0.01, 0.1, FRAMES), 0.025) * along
    tissue = tissue * (1 + between(0, 0.14) * mucosal_wave)
    reach = lognormal(0.08, 0.34) * (1 + 0.15 * canvas.normal() * v.sign()).clamp(min=0.5)
    tissue = tissue * _ground(canvas, u, (v.abs() - apart).clamp(min=0) / reach, v)

    floor = _floor(canvas, u, v, abducted).minimum(tissue * between(0.6, 0.78))
    # The walls of a narrow slit, and those below a wide one, catch some light.
    lit = between(0, 0.5) * decay(2 * half / lognormal(0.005, 0.03))
    lit = lit + chance(0.4) * between(0, 0.45) * decay(
        -outside / (0.003 + between(0.03, 0.3) * apart)
    )
    floor = floor.lerp(tissue, lit.clamp(max=0.55))
    posterior = bump(v - 0.02 * canvas.normal(), lognormal(0.03, 0.18) + abducted)
    posterior = posterior * bump(u - between(-0.15, 0.12), lognormal(0.05, 0.25))
    tissue = (tissue * (1 - chance(0.5) * between(0.1, 0.6) * posterior)).maximum(
        floor * between(1.2, 1.6)
    )
    shade = 1 - chance(0.7) * between(0.1, 0.6) * step(between(0, 0.5) - u, lognormal(0.04, 0.2))
    picture = tissue.lerp(floor, opening) * shade + _glints(canvas, u, v, lateral, along, opening)
    picture = picture + chance(0.5) * lognormal(0.1, 2) * strands * step(-outside, 0.004) * along
    picture = picture.lerp(1 - between(0.35, 1) * opening, plain)
    return Folds(picture, opening, 2 * half.clamp(min=0), reach + abducted * between(0.5, 1))


def _edges(
    canvas: Canvas, u: Tensor, apart: Tensor, abducted: Tensor, plain: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Half the opening's width (below 0 if shut), its middle, and how fast the folds close."""
    between, lognormal, chance = canvas.uniform, canvas.log_uniform, canvas.chance
    inside = u.clamp(1e-4, 1 - 1e-4)
    still = chance(0.1 + 0.6 * (abducted > 0.08))
    quarters = torch.rand(canvas.scenes, FRAMES, 1, 1).argsort(1) + between(0, 1, FRAMES)
    phase = between(0, 7) + (1 - still) * quarters * (2 * math.pi / FRAMES)
    phase = phase - 0.9 * canvas.normal() * (inside - 0.5)
    amplitude = lognormal(0.016, 0.11) * (1 + chance(0.06) * between(0, 2))
    first, last = chance(0.5) * between(0, 0.35), 1 - chance(0.2) * between(0, 0.35)
    free = ((inside - first) / (last - first)).clamp(1e-4, 1 - 1e-4)
    bow = torch.sin(math.pi * free ** lognormal(0.4, 1.5)).clamp(min=0)
    bow = amplitude * bow ** (between(0.45, 1.1) - 0.42 * chance(0.08 + 0.4 * plain))
    chink = (1 - inside / lognormal(0.07, 0.9)).clamp(min=0) ** between(0.5, 1.5)
    chink = chance(0.6) * lognormal(0.01, 0.07) * chink
    pinhole = bump(u - between(0, 0.25), lognormal(0.015, 0.06)) ** 0.7
    chink = chink + chance(0.22) * lognormal(0.012, 0.035) * pinhole
    lump = bump(u - between(0.25, 0.8), between(0.03, 0.15))
    lump = chance(0.3) * between(0, 1.3) * (amplitude + 0.2 * abducted) * lump
    rest, skew = between(-0.25, 1.1) + chance(0.15) * between(0, 1.5), 0.45 * canvas.normal()
    ragged = between(0, 0.0025) * (1 + 2 * chance(0.1)) * (1 - plain)
    lean, edges = chance(0.25) * between(-0.7, 0.7), []
    for side in (-1, 1):
        swing = (rest + torch.sin(phase + side * skew / 2)) / (1 + rest)
        lasting = apart * (1 + side * lean) - lump * between(0, 1) - between(0, 0.003)
        lasting = lasting + ragged * canvas.wave(u, 0.04)
        moving = (between(0.55, 1) * bow * swing).clamp(min=-0.004)
        edges.append(moving + chink * (1 + between(0, 0.4) * swing) + lasting)
    left, right = edges
    return (left + right) / 2, (right - left) / 2, (-phase.cos()).clamp(min=0) * bow


def _ground(canvas: Canvas, u: Tensor, lateral: Tensor, v: Tensor) -> Tensor:
    """The pale band of each fold, whose rim is where `lateral` is 1, and the ventricles beside."""
    between, lognormal = canvas.uniform, canvas.log_uniform
    first, last = between(-0.35, 0.35), between(1, 1.35)
    ends = ((2 * u - first - last) / (last - first)).abs() ** between(2, 4)
    rim = (lateral.square() + ends).sqrt()
    # Inflamed folds are darker than what lies around them.
    ground = 1 - (between(0.05, 0.7) - 0.55 * canvas.chance(0.08)) * step(
        rim - between(0.6, 1), lognormal(0.03, 0.25)
    )
    ventricle = canvas.chance(0.6) * between(0, 0.6) * (1 + 0.4 * canvas.normal() * v.sign())
    ground = ground * (
        1 - ventricle.clamp(0, 0.8) * bump(rim - between(0.8, 1.1), lognormal(0.04, 0.25))
    )
    return ground * (between(0, 0.06) * canvas.wave(lateral + v.sign(), 0.2)).exp()


def _floor(canvas: Canvas, u: Tensor, v: Tensor, abducted: Tensor) -> Tensor:
    """What shows through the opening: darkness or, in a breath, the rings of the windpipe."""
    between, normal = canvas.uniform, canvas.normal
    mottle = between(0, 0.25) * canvas.field(canvas.log_uniform(0.03, 0.15))
    floor = between(0.08, 0.72).square() * (mottle + (0.4 * normal() + 0.2) * (u - 0.5)).exp()
    depth = torch.hypot(u - between(-0.2, 0.4), (v - 0.1 * normal()) * between(0.7, 1.6))
    rings = between(0, 0.25) * torch.sin(canvas.log_uniform(20, 70) * depth)
    windpipe = between(0, 0.45) * step(depth - between(0.15, 0.5), canvas.log_uniform(0.02, 0.2))
    wide = (8 * abducted).clamp(max=1)
    floor = floor + wide * windpipe * (1 + rings) * (1 - floor)
    # A tube, or a ridge of the wall, can be paler than the depths on both sides of it.
    ridge = torch.hypot(
        (v - 0.03 * normal()) / between(0.08, 0.3), (u - between(0.2, 0.6)) / between(0.2, 0.6)
    )
    depths = canvas.chance(0.25) * wide * between(0.3, 0.7) * step(ridge - 1, between(0.03, 0.2))
    return floor * (1 - depths)


def _glints(
    canvas: Canvas, u: Tensor, v: Tensor, lateral: Tensor, along: Tensor, opening: Tensor
) -> Tensor:
    """Highlights on the wet folds, which come and go with the vibration, and their glow."""
    between, lognormal = canvas.uniform, canvas.log_uniform
    size = lognormal(0.006, 0.022)
    wet = canvas.field(size, between(1, 3), FRAMES) + 0.6 * canvas.field(0.08)
    wet = (
        wet + between(0, 2.6) * bump(lateral - between(0.015, 0.1), lognormal(0.012, 0.05)) * along
    )
    wet = wet + canvas.chance(0.5) * between(0, 2.5) * bump(u - between(0.7, 1), 0.17) * bump(
        v, 0.15
    )
    drenched = canvas.chance(0.15)
    glints = (wet - between(2.2, 3.8) + 0.8 * drenched).clamp(0, 1) * (1 - opening)
    glints = glints * (canvas.chance(0.72) + drenched * between(1, 3))
    glints = glints * bump(lateral, 0.3) * along
    glow = between(0, 1.5) * canvas.blur(glints.clamp(max=1), 2.5 * size, 2.5 * size)
    return lognormal(0.3, 4) * glints + glow * (1 - 0.7 * opening)
