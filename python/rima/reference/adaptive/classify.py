"""From a patch to the glottis in it."""

import math
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import constants as k
from rima.reference.adaptive.filters import Array, blur, dilate, erode, middle, whole
from rima.reference.adaptive.locate import EIGHT
from rima.reference.adaptive.patch import CONTRAST, FLOOR, Levels, Patch
from rima.reference.regions import label

f32 = np.float32


class Reflectance(NamedTuple):
    """Bytes for each pixel of the zone."""

    pixels: Array
    tissue: Array
    walls: Array
    mean: Array
    darkest: Array


def of_contrast(share: float) -> int:
    """A share of the contrast, in bytes."""
    return whole(share * CONTRAST)


def noise(patch: Patch, frame: Array, levels: Levels) -> float:
    """How much the profile across the axis bends from pixel to pixel, over the contrast."""
    pixels, step = patch.read(frame, levels)[0], patch.grain
    bends = abs((pixels[:, : -2 * step] + pixels[:, 2 * step :] + 1) // 2 - pixels[:, step:-step])
    bends = np.minimum(middle(bends, patch.rows.shape), of_contrast(k.NOISE_BEND))
    return float(bends.sum()) / bends.size / CONTRAST


def reflectance(patch: Patch, frame: Array, levels: Levels) -> Reflectance:
    """The smoothed zone, and what it is compared with."""
    pixels, bins = patch.read(frame, levels)
    ladder = [(-1, 1, 0), (k.SOME_NOISE, 1, 0), (k.MUCH_NOISE, 1, 1), (k.MUCH_NOISE, 2, 0)]
    for least, grains, axis in ladder + 2 * [(k.HEAVY_NOISE, 1, 1)]:
        if patch.size.noise > least:
            pixels = blur(pixels, grains * patch.grain, axis)
    if patch.size.noise > k.MUCH_NOISE:
        bins = blur(bins, 1, 0)

    opened = dilate(erode(bins, 1, patch.speck), 1, patch.speck)
    walls = erode(dilate(opened, 0, patch.gap), 0, patch.gap)
    tissue = erode(dilate(walls, k.TISSUE_BINS, 0), k.TISSUE_BINS, 0)
    darkest = erode(bins, k.NEAR_BINS, max(patch.near, patch.speck))
    mean = blur(bins, 1, 0)
    for step in (1, 2, 2):
        mean = blur(mean, step * patch.spread, 1)

    rows, columns = patch.rows.shape
    planes = (
        middle(plane, (rows // patch.bin, columns // 2)) for plane in (tissue, walls, mean, darkest)
    )
    enlarged = (plane.repeat(patch.bin, axis=0).repeat(2, axis=1) for plane in planes)
    return Reflectance(middle(pixels, (rows, columns)), *enlarged)


def threshold(seen: Reflectance, edge_level: float) -> Array:
    """A weighted mean of the tissue, the local mean, the darkest level nearby and the floor."""
    tissue = np.minimum(seen.tissue, FLOOR + of_contrast(k.MOST_DEPTH))
    depth = np.maximum(tissue - FLOOR, of_contrast(k.LEAST_DEPTH))
    drop = (
        whole(256 * k.MEAN_SHARE) * np.maximum(tissue - seen.mean, 0)
        + whole(256 * k.DARKEST_SHARE) * np.maximum(tissue - seen.darkest, 0)
        + whole(256 * (1 - edge_level - k.LOCAL_SHARE)) * depth
    )
    return np.asarray(np.minimum(tissue - drop // 256, seen.walls - of_contrast(k.VALLEY_DEPTH)))


def runs_of(mask: Array) -> tuple[Array, Array, Array]:
    """Each run's row, start and stop."""
    rows, edges = np.nonzero(np.diff(mask, prepend=False, append=False))
    return rows[::2], edges[::2], edges[1::2]


def glottis(
    patch: Patch, seen: Reflectance, weights: Array, edge_level: float, sensitivity: float
) -> tuple[Array, float] | None:
    """The zone's mask and the main part's evidence over the least; None for a mess of specks."""
    below = threshold(seen, edge_level) - seen.pixels
    dark = (below > 0) & patch.in_bounds
    rows, starts, stops = runs_of(dark)
    if len(rows) > min(patch.room // 16, dark.size // 10 + len(dark)):
        return None
    labels, count = label(dark, EIGHT)
    if not count:
        return dark, 0.0

    # A run has the weight of its middle pixel.
    run_weights = np.repeat(weights[rows, (starts + stops) // 2], stops - starts)
    depths = np.clip(below[dark] - of_contrast(k.EVIDENCE_FROM), 0, of_contrast(k.EVIDENCE_SPAN))
    evidence = np.bincount(labels[dark], depths * run_weights)[1:].astype(f32)
    places = [np.nonzero(labels == part) for part in range(1, count + 1)]
    aspect = np.array(
        [f32(np.ptp(down) + 1) / f32(np.ptp(across) + 1) for down, across in places], f32
    )
    centres = np.array(
        [f32((2 * across + 1).sum()) / f32(len(across)) / 2 for _, across in places], f32
    )
    heights = np.array([(down.min() + down.max()) / 2 for down, _ in places], f32)
    strengths = evidence * np.minimum(aspect / f32(k.SLENDER), 1)

    relative_length = patch.size.length / k.USUAL_LENGTH
    unit = 255 * CONTRAST * relative_length * math.sqrt(relative_length) / sensitivity
    main = strengths.argmax()
    clarity = float(strengths[main] / f32(k.MAIN_EVIDENCE * unit))
    reach = f32(k.IN_LINE * patch.size.width + 2) + f32(k.FAN) * abs(heights - heights[main])
    kept = (abs(centres - centres[main]) < reach) & (strengths > f32(k.PART_EVIDENCE * unit))
    mask = np.append(False, kept & (clarity > 1))[labels]

    rows, starts, stops = runs_of(mask)
    for row, next_row, stop, start in zip(rows, rows[1:], stops, starts[1:], strict=False):
        if row == next_row and start - stop <= whole(k.HOLE * patch.size.width + 2):
            mask[row, stop:start] = True
    return mask, clarity
