"""The larynx as the endoscope sees it.

Places are in glottal lengths: `along` is 0 at the posterior end and 1 at the anterior, and `across`
is 0 on the midline and positive on the patient's left.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from rima.simulate.parameters import LarynxParameters

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Picture = NDArray[np.floating[Any]]


def opening_profiles(along: Picture) -> tuple[Picture, Picture]:
    """The widths of the vibrating spindle, at most 1, and of a posterior gap of the same area."""
    inside = np.clip(along, 0, 1)
    spindle = 4 * inside**0.8 * (1 - inside**0.8)
    wedge = np.sqrt(np.minimum(inside / 0.08, 1)) * np.maximum(1 - inside / 0.8, 0)
    return spindle, 1.83 * wedge


def blurred(picture: Picture, deviation: float) -> Picture:
    """The picture under a Gaussian blur."""
    rows, columns = (blur_matrix(size, deviation) for size in picture.shape)
    return rows @ picture @ columns.T


def blur_matrix(size: int, deviation: float) -> Picture:
    """The matrix that blurs a column of `size` pixels."""
    distance = np.subtract.outer(np.arange(size), np.arange(size)) / max(deviation, 1e-3)
    weights = np.where(abs(distance) < 4, np.exp(-0.5 * distance**2), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def _step(distance: Picture, softness: float) -> Picture:
    return np.asarray(0.5 + 0.5 * np.tanh(distance / softness))


def _ridge(distance: Picture, width: float) -> Picture:
    return np.exp(-np.minimum((distance / width) ** 2, 30))


def _over(below: Picture, above: Picture, cover: Picture) -> Picture:
    return below + (above - below) * cover


def tissue(along: Picture, across: Picture, length_px: float, rng: np.random.Generator) -> Picture:
    """The closed larynx's brightness, about 1 on the folds."""

    def mottle(size: float) -> Picture:
        field = blurred(rng.standard_normal(along.shape, np.float32), size * length_px)
        return np.asarray((field - field.mean()) / field.std())

    # No larynx is symmetric, but the midline stays straight.
    aside = abs(across) * (1 + 0.07 * mottle(0.25))
    ahead = along + 0.1 * np.minimum(aside, 0.5) * mottle(0.25)

    ventricular_folds = 0.3 + 0.42 * _ridge(np.hypot(aside - 0.42, 0.5 * (ahead - 0.5)), 0.3)
    fold_rim = 0.27 * np.sqrt(np.maximum(1 - ((ahead - 0.38) / 0.74) ** 2, 0)) - aside
    folds = 1.04 - 2.4 * np.minimum(aside, 0.3) ** 2 - 0.35 * np.clip(along - 0.5, -1, 1) ** 2
    scene = _over(ventricular_folds, folds, _step(fold_rim - 0.01, 0.025))
    ventricles = _ridge(fold_rim, 0.035) * _ridge(ahead - 0.55, 0.5)
    contact = _ridge(across, 0.012) * _ridge(along - 0.5, 0.55)
    scene *= 1 - 0.3 * ventricles - 0.12 * contact

    # The arytenoids, and the aryepiglottic folds that run forward from them.
    behind = 0.9 * np.maximum(aside - 0.14, 0) ** 1.25 - 0.07 - ahead
    arytenoids = _ridge(np.hypot(aside - 0.27, ahead + 0.24), 0.24)
    wall = (0.4 + 0.42 * _ridge(behind - 0.16, 0.26) + 0.3 * arytenoids) * (
        1 - 0.3 * _ridge(across, 0.04)
    )
    scene = _over(scene * (1 - 0.3 * _ridge(behind, 0.09)), wall, _step(behind, 0.025))

    before = ahead - 1.3 + 0.4 * aside**2
    epiglottis = 0.55 + 0.65 * _ridge(before - 0.13, 0.16)
    scene = _over(scene * (1 - 0.4 * _ridge(before, 0.14)), epiglottis, _step(before, 0.025))
    return np.asarray(scene * (1 + 0.035 * mottle(0.06) + 0.018 * mottle(0.015)))


def highlights(
    along: Picture, across: Picture, larynx: LarynxParameters, rng: np.random.Generator
) -> Picture:
    """Specular spots on the folds and around them, clear of the opening."""
    spots = np.zeros_like(along)
    for _ in range(larynx.highlights):
        side = int(rng.choice([-1, 1]))
        clear = larynx.width * (1 + side * larynx.amplitude_asymmetry) / 2 + 0.05
        place = rng.uniform(-0.5, 1.2), side * (clear + rng.exponential(0.16))
        distance = np.hypot((along - place[0]) / rng.uniform(1, 2), across - place[1])
        spots += rng.uniform(0.6, 2.5) * _ridge(distance, rng.uniform(0.007, 0.016))
    return spots


def illumination(shape: tuple[int, int], ramp: float) -> Picture:
    """The light on each pixel: a vignette, the endoscope's round field, and a ramp."""
    rows, columns = (np.arange(size, dtype=np.float32) - (size - 1) / 2 for size in shape)
    reach = max(0.62 * min(shape), 0.42 * max(shape))
    radius = np.hypot(rows[:, None], columns) / reach
    field = 0.03 + 0.97 * _step(1 - radius, 0.012) / (1 + 0.7 * radius**2)
    return np.asarray(field * (1 + ramp * 2 * rows[:, None] / shape[0]), np.float32)
