"""The default method for still images: count the humps and plateaus, then place the cuts."""

from itertools import pairwise
from typing import Any

import numpy as np

from rima.reference.thresholds import Array, partition, scan

CELLS = 256
BLUR = 10
TRIMMED = 0.001
FEW_LEVELS = 8
GAUSSIAN_MISFIT = 0.07
NARROW_HUMPS = 0.18
HEAVY_PLATEAU = 0.05


class Profile:
    """The histogram stretched over the levels in use, and blurred. Its heights sum to 1."""

    def __init__(self, levels: Array, counts: Array) -> None:
        below, total = np.cumsum(counts), counts.sum()
        kept = (below > TRIMMED * total) & (total - below + counts > TRIMMED * total)
        if kept.sum() > 1:
            levels, counts = levels[kept], counts[kept]
        self.low, self.span = int(levels[0]), int(levels[-1] - levels[0])
        steps = np.sort(np.diff(levels))
        step = 0 if len(levels) == 2 else 1 if len(levels) <= FEW_LEVELS else steps[len(steps) // 2]
        self.blur = max(BLUR, -(-(CELLS - 1) * int(step) // self.span))
        cells = np.zeros(CELLS, np.int64)
        np.add.at(cells, self.cell(levels) - (self.blur - 1), counts)
        box = np.ones(self.blur, np.int64)
        self.counts = np.convolve(np.convolve(cells, box), box)
        self.heights = self.counts / self.counts.sum()

    def cell(self, levels: Array) -> Array:
        """Where levels lie in the profile, which may be beyond its ends."""
        return np.asarray((levels - self.low) * (CELLS - 1) // self.span + self.blur - 1)


def find_humps(profile: Profile, depth: float, smallest: float) -> tuple[list[int], list[int]]:
    """Peaks, and the valleys between them that are lower than both by the share `depth`."""
    heights = profile.counts
    peaks, valleys = [0], list[int]()
    lowest = None
    for cell, height in enumerate(heights):
        if lowest is None:
            if height > heights[peaks[-1]]:
                peaks[-1] = cell
            elif height < (1 - depth) * heights[peaks[-1]]:
                lowest = cell
        elif height < heights[lowest]:
            lowest = cell
        elif heights[lowest] < (1 - depth) * height:
            valleys.append(lowest)
            peaks.append(cell)
            lowest = None
    _, mean, variance = moments(profile.heights, 0, len(heights))
    while valleys:
        shares = np.add.reduceat(heights, [0, *valleys]) / heights.sum()
        stands_out = shares * (np.array(peaks) - mean) ** 2 > variance / 4
        light = np.where((shares > smallest) | stands_out, np.inf, shares)
        hump = int(light.argmin())
        if light[hump] == np.inf:
            break
        sides = [side for side in (hump - 1, hump) if 0 <= side < len(valleys)]
        side = max(sides, key=lambda side: heights[valleys[side]])
        del valleys[side], peaks[side + int(heights[peaks[side]] >= heights[peaks[side + 1]])]
    return peaks, valleys


def moments(heights: Array, start: int, stop: int) -> tuple[float, float, float]:
    """The weight, mean and variance of a stretch."""
    cells, part = np.arange(start, stop), heights[start:stop]
    weight = part.sum()
    mean = part @ cells / weight
    return weight, mean, part @ (cells - mean) ** 2 / weight


def humps_suffice(heights: Array, valleys: list[int]) -> bool:
    """Whether the humps are narrow beside their distances, or a Gaussian each fits the profile."""
    cells, model, within = np.arange(len(heights)), np.zeros(len(heights)), 0.0
    for start, stop in pairwise([0, *valleys, len(heights)]):
        weight, mean, variance = moments(heights, start, stop)
        bell = np.exp(-((cells - mean) ** 2) / (2 * variance))
        model += weight / np.sqrt(2 * np.pi * variance) * bell
        within += weight * variance
    narrow = within < NARROW_HUMPS * moments(heights, 0, len(heights))[2]
    return bool(narrow or np.abs(heights - model).sum() / 2 < GAUSSIAN_MISFIT)


def has_clear_humps(histogram: Array, settings: Any) -> bool:
    """Whether the histogram is two or more humps and nothing else."""
    levels = np.flatnonzero(histogram)
    if len(levels) == 1:
        return False
    profile = Profile(levels, histogram[levels])
    _, valleys = find_humps(profile, settings.valley_depth, settings.smallest_class)
    return bool(valleys) and humps_suffice(profile.heights, valleys)


def count_with_plateaus(profile: Profile, peaks: list[int], settings: Any) -> int:
    """A class for each hump and each heavy plateau: three or four, unless there are more humps."""
    limit = settings.tolerance * profile.counts.sum() / CELLS
    plateaus = sum(
        profile.heights[first : last + 1].sum() > HEAVY_PLATEAU
        and not any(first <= peak <= last for peak in peaks)
        for first, last in scan(profile.counts, limit, settings.window, settings.step)
    )
    return max(len(peaks), min(max(len(peaks) + int(plateaus), 3), 4))


def thresholds(histogram: Array, classes: int | None, settings: Any) -> list[int]:
    """The last bin of each class but the brightest."""
    levels = np.flatnonzero(histogram)
    counts = histogram[levels]
    if len(levels) == 1:
        return partition(levels, counts, classes or 1)
    profile = Profile(levels, counts)
    peaks, valleys = find_humps(profile, settings.valley_depth, settings.smallest_class)
    only_humps = humps_suffice(profile.heights, valleys)
    if classes is None:
        found = len(peaks) if only_humps else count_with_plateaus(profile, peaks, settings)
        classes = min(found, len(levels), settings.max_classes)

    # Between clear humps, each valley's floor gets a cut if there are enough to go round.
    apart, cells, heights = [], profile.cell(levels), profile.counts
    for valley, (left, right) in zip(valleys, pairwise(peaks), strict=True):
        bank = 4 * heights > 3 * heights[valley] + min(heights[left], heights[right])
        before, after = np.flatnonzero(bank[:valley])[-1], valley + np.argmax(bank[valley:])
        low = max(int(np.sum(cells <= before)), 1) - 1
        apart.append((low, min(max(int(np.sum(cells < after)), low + 1), len(levels) - 1)))
    if classes < len(peaks) or not only_humps:
        apart = []

    shares = counts / counts.sum()
    mean = np.cumsum(shares * levels)[-1]
    spread = np.sqrt(np.cumsum(shares * (levels - mean) ** 2)[-1])
    ranks = np.cumsum(shares) - shares / 2
    positions = (levels - mean) / spread + settings.balance * ranks
    middles = (levels[:-1] + levels[1:]) // 2
    on_profile = np.clip((cells[:-1] + cells[1:]) // 2, 0, len(heights) - 1)
    costs = settings.valley_pull * spread * (CELLS - 1) / profile.span * profile.heights[on_profile]
    return [int(middles[cut]) for cut in partition(positions, shares, classes, costs, apart)]
