"""One block's model: locate the glottis, outline it roughly, then measure noise and levels."""

import math
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import classify
from rima.reference.adaptive import constants as k
from rima.reference.adaptive.cells import UNIT, Grid, Samples, sample
from rima.reference.adaptive.filters import Array, whole
from rima.reference.adaptive.locate import Region, Sighting, by_shape, by_vibration, spread
from rima.reference.adaptive.patch import Axis, Box, Levels, Patch, Size, grown
from rima.reference.adaptive.scene import Scene


class Model(NamedTuple):
    """Where a glottis is and how it looks."""

    strength: float
    axis: Axis
    zone: Box
    size: Size
    levels: Levels
    weights: Array
    """For each cell, how much a dark pixel there speaks for the glottis."""
    scene: Scene


class _Outline(NamedTuple):
    frames: Array
    open_cells: Array
    axis: Axis
    size: Size
    swing: float
    is_edge: bool


def final_patch(axis: Axis, zone: Box, size: Size, bounds: Box, frame: tuple[int, ...]) -> Patch:
    """The patch for a glottis of known size."""
    return Patch(axis, zone, size, k.GAP * size.width + k.GAP_PIXELS, bounds, frame)


def _ridges(region: Region) -> Array:
    """The direction of a map's ridges, as the spread of points along them."""
    padded = np.pad(region.heights, 1)
    down, right = padded[2:, 1:-1] - padded[:-2, 1:-1], padded[1:-1, 2:] - padded[1:-1, :-2]
    products = right * right, down * down, -right * down
    return np.array([(region.weights * product).sum() for product in products], float)


def _length(zone: Box, axis: Axis, grid: Grid) -> float:
    return (zone[2] - zone[0] - 1) * axis.stretch + grid.cell


def _with_other_parts(region: Region, axis: Axis, grid: Grid) -> Array:
    """The region's weights, and those of strong cells in line with it."""
    zone = axis.zone_of(*grid.centres(region.weights))
    top, left, bottom, right = grown(zone, whole(k.OTHER_REACH * _length(zone, axis, grid)), 0)
    along, across = axis.sheared(*grid.centres(np.ones(grid.shape)))
    in_line = (top <= along) & (along < bottom) & (left <= across) & (across < right)
    peak = round(region.height * UNIT)
    joins = in_line.reshape(grid.shape) & (region.heights > int(k.OTHER_PART * peak))
    return np.where(joins, np.minimum(255 * region.heights // peak, 255), region.weights)


def _visited(frames: Array) -> Array:
    """The three most open samples, and about 16 across the cycle."""
    return np.concatenate([frames[:2], frames[2 :: math.ceil(len(frames) / 16)]])


def _gauge(
    patch: Patch, frames: Array, core: Array, before: Levels, vibrating: bool
) -> Levels | None:
    """The levels in the zone's `core`."""
    rows, columns = np.nonzero((core & patch.in_bounds)[patch.bin // 2 :: patch.bin])
    if not len(rows):
        return None
    every = 1
    while len(rows[::every]) > min(1024, patch.room // 16):
        every *= 2
    rows, columns = rows[::every] * patch.bin + patch.bin // 2, columns[::every]
    between = rows[:, None], np.minimum(columns[:, None] + np.arange(every), core.shape[1] - 1)

    seen = [classify.reflectance(patch, frame, before) for frame in frames]
    tissues = np.array([one.tissue[rows, columns] for one in seen])
    points = np.minimum([one.pixels[rows, columns] for one in seen], tissues)
    darkest = np.minimum(points.min(axis=1), [one.pixels[between].min() for one in seen])
    means = 256 * tissues.sum(axis=1) // len(rows)
    typical = np.sort(means)[len(seen) // 2]
    tissue, darkest = float(typical) / 256, np.sort(darkest[means >= typical - typical // 4])
    darkest = darkest[darkest <= darkest[0] + k.FLOOR_BAND * max(tissue - darkest[0], 0)]
    floor = float(darkest[int(k.FLOOR_RANK * len(darkest))])
    if vibrating:
        swings = np.ptp(points, axis=0) ** 2
        middles = float(swings @ (points.max(axis=0) + points.min(axis=0))) / max(swings.sum(), 1)
        tissue = min(tissue, floor + k.SWING_SHARE * (middles - floor - floor))
    return Levels(before.level_of(floor), before.level_of(tissue)) if tissue - floor >= 2 else None


def _outline(
    patch: Patch, frames: Array, weights: Array, levels: Levels, grid: Grid
) -> _Outline | None:
    """What rough masks tell."""
    found, cells, lengths, widths, areas, total = [], [], [], [], [], np.zeros(3)
    for frame in frames:
        seen = classify.reflectance(patch, frame, levels)
        rough = classify.glottis(patch, seen, weights, k.SEARCH_EDGE_LEVEL, k.SEARCH_SENSITIVITY)
        areas.append(rough[0].sum() if rough else 0)
        if rough is None or not (mask := rough[0]).any():
            continue
        _, starts, stops = classify.runs_of(mask)
        found.append(frame)
        cells.append(np.zeros(grid.shape, bool))
        cells[-1][grid.index(patch.rows[mask], patch.columns[mask])] = True
        lengths.append(mask.any(axis=1).sum())
        widths.append(np.sort(stops - starts)[int(k.WIDTH_RANK * len(starts))])
        total += spread(patch.rows[mask], patch.columns[mask], mask[mask])
    if not found:
        return None
    rows, width = (float(np.sort(values)[max(len(found) - 2, 0)]) for values in (lengths, widths))
    size = Size(max(rows * patch.axis.stretch, 5.0 * grid.cell), width, 0.0)
    is_edge = rows > max(
        k.EDGE_SPAN * patch.axis.turn(*frames.shape[1:])[0], k.EDGE_SLENDER * width
    )
    least, most = np.sort(areas)[[len(areas) // 8, -1 - len(areas) // 8]]
    axis, swing = Axis.of(total, k.OUTLINE_BIAS), 1 - least / max(most, 1)
    return _Outline(np.array(found), np.sum(cells, axis=0), axis, size, swing, is_edge)


def model_of(block: Array, roi: Box | None) -> Model | None:
    """The glottis in a block, if there is one."""
    shape = block.shape[1:]
    grid, bounds = Grid(*shape), roi or (0, 0, shape[0], shape[1])
    if min(grid.shape) < 3 or (samples := sample(block, grid)) is None:
        return None
    box = np.zeros(grid.shape, bool)
    (top, bottom), (left, right) = grid.index(*(np.reshape(bounds, (2, 2)) - [[0], [1]]).T)
    box[top : bottom + 1, left : right + 1] = True
    if sighting := by_vibration(samples, box, roi is not None):
        model = _measured(block, samples, sighting, bounds, roi is not None)
        if model is None or model.strength > 1:
            return model
    sighting = by_shape(samples, box, roi is not None)
    return sighting and _measured(block, samples, sighting, bounds, roi is not None)


def _measured(
    block: Array, samples: Samples, sighting: Sighting, bounds: Box, boxed: bool
) -> Model | None:
    shape = block.shape[1:]
    grid = Grid(*shape)
    frames = block[np.array(samples.frames)[sighting.order]]

    axis = Axis.of(_ridges(sighting.region), k.REGION_BIAS)
    active = _with_other_parts(sighting.region, axis, grid)
    zone = axis.zone_of(*grid.centres(active))
    length = _length(zone, axis, grid)
    levels: Levels | None = Levels(samples.black, samples.white)
    for _ in range(3):
        wide = grown(
            zone, whole(k.SEARCH_ALONG * length), whole(k.SEARCH_ACROSS * length + grid.cell)
        )
        size = Size(length, k.SEARCH_WIDTH * length, k.SEARCH_NOISE)
        patch = Patch(axis, wide, size, k.SEARCH_GAP * length + grid.cell, bounds, shape)
        if not patch.fits or levels is None:
            return None
        core = np.maximum(active - whole(255 * k.CORE), 0)[grid.index(patch.rows, patch.columns)]
        levels = _gauge(
            patch, frames[:: math.ceil(len(frames) / 11)], core > 0, levels, sighting.vibrating
        )
        outline = levels and _outline(patch, _visited(frames), 2 * core, levels, grid)
        if levels is None or outline is None or (outline.is_edge and not boxed):
            return None
        axis, size = outline.axis, outline.size
        visited = grid.centres(
            (outline.open_cells > int(k.VISITED * len(outline.frames))) | (active > 0)
        )
        margins = whole(k.ZONE_ALONG * size.length), whole(k.ZONE_ACROSS * size.width)
        zone = grown(axis.zone_of(*visited), margins[0] + grid.cell, margins[1] + grid.cell)
        if not (patch := final_patch(axis, zone, size, bounds, shape)).fits:
            return None
        if size.length <= k.OUTGROWN * length:
            break
        length = size.length
    assert levels is not None and outline is not None

    margins = whole(size.length * k.SCENE_ALONG), whole(size.length * k.SCENE_ACROSS)
    top, left, bottom, right = np.clip(grown(Axis().zone_of(*visited), *margins), 0, 2 * shape)
    scene = Scene((top, left, bottom, right), outline.frames, levels, grid, outline.open_cells > 0)
    lasting = outline.open_cells > int(k.LASTING * len(outline.frames))
    least = np.where(outline.open_cells > 0, whole(255 * k.WEIGHT_FROM), whole(255 * k.UNSEEN_FROM))
    weights = np.where(lasting, 255, np.maximum(active - least, 0))
    patch.size = size._replace(noise=classify.noise(patch, frames[-1], levels))
    core = weights[grid.index(patch.rows, patch.columns)] > whole(255 * (k.CORE - k.WEIGHT_FROM))
    strength = sighting.strength
    if sighting.vibrating:
        strength *= max(min(outline.swing / k.FULL_SWING, 1) ** 2, k.LEAST_SWING_CUE)
    if strength > 1:
        levels = _gauge(patch, _visited(frames), core, levels, sighting.vibrating)
    return levels and Model(strength, axis, zone, patch.size, levels, weights, scene)
