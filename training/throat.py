"""What lies above the folds: it hides them, casts shadows, and has dark places of its own."""

import math

import torch
from torch import Tensor

from canvas import Canvas, Value, bump, decay, step


class Throat:
    """Layers of tissue. Through them a picture of the folds becomes `light * picture + own`.

    Attributes:
        clear: The share of each pixel through which the folds are seen.
    """

    def __init__(self, canvas: Canvas, u: Tensor, v: Tensor) -> None:
        self.canvas, self.u, self.v = canvas, u, v
        self.light, self.own, self.clear = torch.ones_like(u), 0 * u, torch.ones_like(u)
        self._uneven = canvas.field(canvas.log_uniform(0.04, 0.15))

    def cover(
        self, inside: Tensor, there: Value, shade: float, brightness: Tensor, soft: Value = 1.0
    ) -> None:
        """Lay rounded tissue over everything so far, wherever `inside` is above 0."""
        draw = self.canvas
        inside = inside + 0.01 * draw.normal() * self._uneven
        alpha = there * step(
            inside, draw.log_uniform(0.002, 0.035).mul(soft).maximum(0.3 * draw.pitch[1])
        )
        shadow = there * draw.uniform(0, shade) * decay(-inside / draw.log_uniform(0.015, 0.2))
        rim = draw.uniform(0.05, 0.75) * decay(inside / draw.log_uniform(0.03, 0.4))
        far_side = (
            draw.chance(0.4) * draw.uniform(0, 0.6) * step(inside - draw.uniform(0.15, 0.5), 0.07)
        )
        passed = (1 - shadow) * (1 - alpha)
        self.own = self.own * passed + brightness * (1 - rim) * (1 - far_side) * alpha
        self.light, self.clear = self.light * passed, self.clear * (1 - alpha)

    def ball(self, u: Value, v: Value, along: Tensor, across: Tensor) -> Tensor:
        """About how far each pixel lies inside an ellipse with this centre and these radii."""
        radius = torch.hypot((self.u - u) / along, (self.v - v) / across)
        return (1 - radius) * along.minimum(across)

    def shade(self, factor: Tensor) -> None:
        self.light, self.own = self.light * factor, self.own * factor

    def larynx(self, reach: Tensor, abducted: Tensor) -> None:
        """The false folds, the arytenoids, the epiglottis, and now and then a growth."""
        draw, u, v = self.canvas, self.u, self.v
        between, chance, lognormal = draw.uniform, draw.chance, draw.log_uniform
        wall = between(-0.15, 0.05) - u - between(-0.15, 1) * v.abs()
        self.cover(wall, chance(0.7), 0.6, lognormal(0.45, 1.3))
        pale = lognormal(0.45, 1.3)
        for side in (-1, 1):
            across = between(0.2, 0.5)
            aside = side * (across + reach * between(0.3, 1.3))
            false_fold = self.ball(between(0.3, 0.9), aside, between(0.5, 1.1), across)
            self.cover(false_fold, chance(0.65), 0.6, pale * lognormal(0.8, 1.25))
        top, pale = between(-0.2, 0.15) + chance(0.2) * between(0, 0.4), lognormal(0.55, 1.6)
        for side in (-1, 1):
            along, across = between(0.3, 0.9), between(0.25, 0.8)
            aside = side * (across * between(0.5, 1.05) + abducted)
            arytenoid = self.ball(top - along * between(0.6, 1), aside, along, across)
            self.cover(arytenoid, chance(0.8), 0.6, pale * lognormal(0.8, 1.25))
        for side in (-1, 1):
            across = lognormal(0.1, 0.3)
            aside = side * (across + between(0.1, 0.45) + abducted)
            tubercle = self.ball(
                top + between(-0.35, 0.15), aside, across * between(1, 2.5), across
            )
            self.cover(tubercle, chance(0.5), 0.3, pale * lognormal(0.9, 1.4), 2.0)
        notch = bump(v - 0.02 * draw.normal() - 0.2 * draw.normal() * u, lognormal(0.006, 0.05))
        notch = notch * step(top - between(0, 0.2) - u, 0.02) * decay(-u * between(0, 3))
        self.shade(1 - chance(0.55) * between(0.1, 0.55) * notch * (1 - self.clear))
        growth = self.ball(
            between(0.3, 0.9), 0.05 * draw.normal(), lognormal(0.03, 0.14), lognormal(0.03, 0.12)
        )
        self.cover(growth, chance(0.08), 0.4, lognormal(0.6, 1.5))
        along = between(0.3, 0.8)
        petiole = self.ball(
            between(0.75, 1.3) + along, 0.15 * draw.normal(), along, between(0.4, 2)
        )
        self.cover(petiole, chance(0.55), 0.6, lognormal(0.4, 1.3))
        front = between(0.85, 2).lerp(between(0.4, 0.9), chance(0.15 + 0.2 * (abducted > 0)))
        curl = between(-0.1, 0.6) + chance(0.12) * between(0, 5)
        epiglottis = u - front + curl * v.square() + 0.25 * draw.normal() * v
        self.cover(
            epiglottis, chance(0.65), 0.6, lognormal(0.8, 3) * (1 + chance(0.2) * between(0, 3))
        )

    def pharynx(self, abducted: Tensor) -> None:
        """The walls of the throat, and the hollows between them."""
        draw, u, v = self.canvas, self.u, self.v
        between, chance, lognormal = draw.uniform, draw.chance, draw.log_uniform
        for _ in range(6):
            towards, far = between(0, 2 * math.pi), lognormal(0.75, 4)
            along, across = far * lognormal(0.15, 1), far * lognormal(0.15, 1)
            centre = (
                0.5 + (far + along) * towards.cos(),
                (0.6 * far + abducted + across) * towards.sin(),
            )
            self.cover(
                self.ball(*centre, along, across), chance(0.6), 0.8, lognormal(0.45, 1.5), 2.5 * far
            )
        away = step((v / (0.4 + abducted)).square() + ((u - 0.5) / 0.8).square() - 1.3, 0.2)
        for _ in range(3):
            hollow = bump(v - draw.normal() - 0.7 * draw.normal() * (u - 0.5), lognormal(0.04, 0.5))
            hollow = hollow * bump(u - between(-1.5, 2.5), lognormal(0.15, 1))
            self.shade(1 - chance(0.6) * between(0.3, 0.9) * hollow * away)

    def hide(self, there: Tensor) -> None:
        """Tissue over the whole glottis, or over most of it."""
        draw = self.canvas
        towards = draw.chance(0.6) * draw.uniform(0, 2 * math.pi) + 0.3 * draw.normal()
        inside = (self.u - 0.5) * towards.cos() + self.v * towards.sin()
        inside = inside + 0.5 * towards.cos().abs() + draw.log_uniform(0.1, 1.5) - 0.1
        self.cover(inside, there, 0.8, draw.log_uniform(0.5, 3))

    def block(self, there: Tensor, abducted: Tensor) -> None:
        """Something smooth over the glottis alone, which leaves the shadows beside the folds."""
        draw = self.canvas
        along, across = (
            (self.u - draw.uniform(0.4, 0.6)).abs(),
            (self.v - 0.03 * draw.normal()).abs(),
        )
        long, wide = draw.uniform(0.6, 0.9), abducted + draw.log_uniform(0.14, 0.45)
        box = (long - along).minimum(wide - across)
        blob = self.ball(0.5, 0.0, 1.2 * long, 1.2 * wide)
        alpha = there * step(
            box.lerp(blob, draw.chance(0.4)), draw.pitch[1] * draw.log_uniform(0.2, 2)
        )
        around = (self.light * 0.8 + self.own).mean((2, 3), True) * draw.log_uniform(0.6, 2)
        self.own = self.own.lerp(around * (1 + draw.chance(0.5) * 0.05 * self._uneven), alpha)
        self.light, self.clear = self.light * (1 - alpha), self.clear * (1 - alpha)

    def pit(self, there: Tensor) -> None:
        """A crease or hollow in the middle of the canvas. It has no folds beside it."""
        draw = self.canvas
        between, lognormal = draw.uniform, draw.log_uniform
        along, across = draw.turned(0.15 * draw.normal(), *draw.anywhere(0.15))
        across = across + 0.5 * draw.normal() * along.square() + 0.01 * self._uneven
        # One side is a steep rim, and the other a slope.
        sides = 1 + between(0.3, 0.9) * draw.sign() * across.sign()
        dark = bump(across, lognormal(0.03, 0.22) * sides) * bump(along, lognormal(0.15, 1))
        self.shade(1 - there * between(0.15, 0.8) * dark)
        self.cover(draw.sign() * across, there * draw.chance(0.5), 0.8, lognormal(0.4, 1.5))

    def surface(self) -> None:
        """Creases, mottling, vessels, uneven light, highlights and threads of saliva."""
        draw, u, v = self.canvas, self.u, self.v
        between, chance, lognormal, normal = (
            draw.uniform,
            draw.chance,
            draw.log_uniform,
            draw.normal,
        )
        off_axis = step((v / 0.1).square() + ((u - 0.5) / 0.55).square() - 1, 0.2)
        for _ in range(2):
            crease = bump(v - 0.2 * normal() - normal() * (u - 0.5), lognormal(0.008, 0.06))
            crease = crease * bump(u - between(-0.5, 1.5), lognormal(0.04, 0.3))
            self.shade(1 - chance(0.35) * between(0, 0.6) * crease * off_axis)
        rough = draw.field(lognormal(0.008, 0.05), lognormal(0.35, 1.5))
        broad = draw.field(lognormal(0.12, 0.6))
        vessels = chance(0.3) * between(0, 0.12) * bump(self._uneven + 0.15 * rough, 0.15)
        texture = lognormal(0.005, 0.07) * rough + between(0, 0.06) * self._uneven - vessels
        span = (draw.shape[0] * draw.pitch[0]).clamp(min=2) / 2
        falloff = chance(0.7) * between(0, 1.3) * (v.square() + (u - between(-0.7, 1.3)).square())
        ramp = 0.45 * normal() * (u - 0.5) + 0.4 * normal() * v
        self.shade(
            (texture + between(0, 0.22) * broad + (ramp - falloff / span) / span).clamp(-4, 2).exp()
        )
        wet = (rough + 0.8 * self._uneven + 0.4 * broad - between(2.3, 4.6)).clamp(0, 1)
        self.own = self.own + lognormal(0.3, 3) * wet * (1 - self.clear * (1 - off_axis))
        _, across = draw.turned(0.7 * normal(), *draw.anywhere())
        thread = bump(across + 0.005 * self._uneven, lognormal(0.008, 0.04))
        self.own = self.own + chance(0.05) * between(0.1, 0.6) * thread * (1 + 0.4 * rough)
