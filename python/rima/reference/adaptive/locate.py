"""Where the glottis is, and whether there is one."""

import math
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import constants as k
from rima.reference.adaptive.cells import UNIT, Samples, activity, tissue, valleys, variance
from rima.reference.adaptive.filters import Array, dilate
from rima.reference.regions import label

EIGHT = np.ones((3, 3), bool)


class Region(NamedTuple):
    """The connected cells around a peak of a map."""

    heights: Array
    """The map, smoothed, above its median."""
    weights: Array
    """From 0 outside to 255 at the peak."""
    near: Array
    height: float
    background: float
    share: float
    lead: float


class Sighting(NamedTuple):
    """A glottis that was found."""

    region: Region
    strength: float
    vibrating: bool
    order: list[int]
    """The samples, the most open first."""


def spread(rows: Array, columns: Array, weights: Array) -> Array:
    """Weighted sums of squares about the centroid: of rows, of columns, and of both."""
    total = max(float(weights.sum()), 1)
    pairs = (rows, rows), (columns, columns), (rows, columns)
    sums = [((weights * a * b).sum(), (weights * a).sum(), (weights * b).sum()) for a, b in pairs]
    return np.array([float(both) - float(a) * float(b) / total for both, a, b in sums])


def _region(cells: Array, box: Array, seeds: Array | bool = True) -> Region | None:
    padded = np.pad(cells, 1)
    across = (padded[:, :-2] + 2 * padded[:, 1:-1] + padded[:, 2:] + 2) // 4
    smooth = (across[:-2] + 2 * across[1:-1] + across[2:] + 2) // 4
    background = int(np.sort(smooth, axis=None)[smooth.size // 2])
    heights = np.maximum(smooth - background, 0) * box
    peak = (heights * seeds).argmax()
    if not (top := int((heights * seeds).max())):
        return None
    labels = label(heights > int(k.REGION * top), EIGHT)[0]
    inside = labels == labels.flat[peak]
    near = dilate(np.pad(inside, 2), 2, 2)
    return Region(
        heights,
        np.minimum(255 * heights // top, 255) * inside,
        near,
        top / UNIT,
        background / UNIT,
        float((heights[inside] ** 2).sum() / (heights**2).sum()),
        top / int(heights[~near].max(initial=1)),
    )


def _ellipse(region: Region) -> tuple[float, float]:
    """The length over the width, and the area over that of the ellipse of the same moments."""
    rows, columns = np.nonzero(region.weights)
    weights = region.weights[rows, columns]
    down, across, both = spread(rows, columns, weights)
    radius = math.sqrt(((down - across) / 2) ** 2 + both**2)
    long, short = ((down + across) / 2 + np.array([radius, -radius])) / weights.sum() + 1 / 12
    return math.sqrt(long / short), len(rows) / (4 * math.pi * math.sqrt(long * short))


def _vibration(samples: Samples, active: Region, box: Array, boxed: bool) -> Sighting | None:
    darkness = np.array([(tissue(cells, 3) - cells)[active.near] for cells in samples.cells])
    if_in_step = float(np.sqrt(variance(darkness)).astype(int).sum()) / len(darkness)
    in_step = math.sqrt(variance(darkness.sum(axis=1))) / len(darkness) / max(if_in_step, 1)
    order = np.argsort(-darkness @ active.weights[active.near], kind="stable").tolist()
    cells, texture = valleys(samples.cells[order[0]], samples.lit)
    if (valley := _region(cells, box, active.weights > 0)) is None:
        return None
    slender, fill = _ellipse(valley)
    cues = (
        (in_step / k.FULL_IN_STEP) ** 2,
        (active.height / k.FULL_ACTIVITY) ** 2,
        active.share,
        valley.height / k.FULL_VALLEY,
        max(valley.lead, k.LEAST_LEAD) / k.FULL_LEAD,
        slender / k.FULL_SLENDER,
        fill,
        k.SMOOTH / max(texture, k.SMOOTH),
    )
    strength = math.prod(min(cue, 1) for cue in cues) / k.LEAST_VIBRATION
    return Sighting(active, strength * (k.BOX_TRUST if boxed else 1), True, order)


def by_shape(samples: Samples, box: Array, boxed: bool) -> Sighting | None:
    """An open glottis in the first sample, among the cells in `box`."""
    cells, texture = valleys(samples.cells[0], samples.lit)
    if (valley := _region(cells, box)) is None:
        return None
    slender, fill = _ellipse(valley)
    around = samples.cells[0][valley.near & (valley.weights == 0)]
    walls = around.sum() / max(len(around), 1) / float(samples.lit)
    least = max(k.CLEAR_OVER_BACKGROUND * valley.background, k.CLEAR_VALLEY)
    clear = valley.height > least and texture < k.ROUGHEST
    cues = (
        valley.height**2,
        valley.lead / k.FULL_LEAD,
        valley.share / k.REST_SHARE,
        slender / k.REST_SLENDER,
        fill**2,
        walls,
        k.REST_SMOOTH / max(texture, k.REST_SMOOTH),
    )
    is_whole = valley.weights.sum() == valley.weights[1:-1, 1:-1].sum()
    strength = math.prod(min(cue, 1) for cue in cues) / k.LEAST_SHAPE * is_whole
    strength = max(strength, k.BOXED_STRENGTH) if boxed else strength
    order = list(range(len(samples.frames)))
    return Sighting(valley, strength, False, order) if clear and strength > 1 else None


def by_vibration(samples: Samples, box: Array, boxed: bool) -> Sighting | None:
    """The best of a few active regions among the cells in `box`."""
    cells, untried = activity(samples), np.ones_like(box)
    best, strength = None, 1.0
    for _ in range(k.CANDIDATES):
        active = _region(cells, box, untried)
        if active is None or active.height <= max(
            k.LEAST_ACTIVITY, k.OVER_BACKGROUND * active.background
        ):
            break
        untried &= ~active.near
        if (sighting := _vibration(samples, active, box, boxed)) and sighting.strength > strength:
            best, strength = sighting, sighting.strength
        if strength > k.CONVINCING:
            break
    return best
