"""From the outliner's answer to a mask: the edge rule, the parts and the confidence."""

from typing import NamedTuple, Self

import numpy as np

from rima.reference.adaptive.networks import Context, Prediction
from rima.reference.adaptive.pose import Pose
from rima.reference.adaptive.shared import (
    Array,
    Box,
    binned,
    centres,
    interpolated,
    k,
    sigmoid,
    windows,
)
from rima.reference.regions import label


class Outline(NamedTuple):
    """A threshold for each 2x2 pixels of a patch; its light and contrast; two logits."""

    thresholds: Array
    light: float
    contrast: float
    logit: float
    open: float

    def scaled(self, gain: float) -> Self:
        """Under `gain` times the light."""
        return self._replace(
            thresholds=gain * self.thresholds,
            light=gain * self.light,
            contrast=gain * self.contrast,
        )


def drawn(prediction: Prediction, edge_level: float, context: Context | None = None) -> Outline:
    """The outliner's thresholds, moved towards those of the edge rule."""
    bins = binned(prediction.patch, 2, 2).clip(-2, 6)
    learned = interpolated(prediction.thresholds, centres(*bins.shape) / (1, 2)) - k.MARKING_DEPTH
    gap = min(int(k.GAP * (bins < learned).sum(axis=1).max() + k.GAP_BINS), 18)

    def padded(rows: int, columns: int) -> Array:
        return np.pad(bins, ((rows, rows), (columns, columns)), "edge")

    without_highlights = windows(padded(2, 2 * gap + 2), 0, 1).min(axis=(2, 3))
    filled = windows(without_highlights, 1, 1 + gap).max(axis=(2, 3))
    tissue = windows(filled, 1, gap).min(axis=(2, 3))
    darkest = windows(padded(1, int(k.NEAR_BINS)), 1, int(k.NEAR_BINS)).min(axis=(2, 3))
    mean = padded(0, 6)
    for step in (1, 2, 3):
        mean = (mean[:, : -2 * step] + 2 * mean[:, step:-step] + mean[:, 2 * step :]) / 4

    span = max(np.sort(tissue[6:26, 16])[12] - prediction.floor, k.LEAST_SPAN)
    walls, tissue = tissue, np.minimum(tissue, prediction.floor + k.BRIGHTEST_TISSUE * span)
    shares = (k.MEAN_SHARE, mean), (k.DARKEST_SHARE, darkest), (k.FLOOR_SHARE, prediction.floor)
    rule = tissue - sum(share * np.maximum(tissue - level, 0) for share, level in shares)
    most = np.where(darkest < prediction.floor - k.BLACKER, 0, k.RULE_RAISES)
    change = k.RULE_SHARE * np.clip(rule - learned, -k.RULE_LOWERS, most)
    if context:
        # Where the block shows that the folds part, the rule may add a thin slit.
        gain = prediction.light / prediction.contrast
        usual = gain * (binned(context.usual, 2, 2) - 1)
        deviation = gain * np.sqrt(binned(context.deviation**2, 2, 2))
        is_swept = usual - k.SWEPT_REACH * deviation < prediction.floor + k.SWEPT_LEVEL * span
        is_swept &= (deviation > k.SWEPT_DEVIATION) & (most > 0)
        swept = k.SWEPT_SHARE * (np.minimum(rule, walls - k.VALLEY * span) - learned)
        change = np.where(is_swept, np.maximum(change, swept), change)
    depths = np.maximum(learned + change + (edge_level - 0.5) * span, -2)
    logits = prediction.peak.logit, prediction.peak.open
    return Outline(
        prediction.light + prediction.contrast * depths,
        prediction.light,
        prediction.contrast,
        *logits,
    )


def depths_below(frame: Array, pose: Pose, outline: Outline, extent: Array, box: Box) -> Array:
    """How far each pixel lies below its threshold; -inf outside the extent or the box."""
    pixels = centres(*frame.shape)
    places = pose.to_patch(pixels)
    inside = (
        (places > extent[0]) & (places < extent[1]) & (pixels > box[:2]) & (pixels < box[2:])
    ).all(axis=2)
    depths = np.full(frame.shape, -np.inf)
    thresholds = interpolated(outline.thresholds, places[inside] / 2)
    depths[inside] = (thresholds - pose.smoothed(frame)[inside]) / outline.contrast
    return depths


def parts(depths: Array, pose: Pose, sensitivity: float) -> Array | None:
    """The parts with enough evidence, or None for a mess of specks."""
    below = depths > 0
    runs = np.diff(below.astype(int), prepend=0).clip(0).sum()
    if runs > min(below.size // 16, 64 * len(below)) + len(below):
        return None
    labels, count = label(below, np.ones((3, 3)))
    evidence = np.bincount(labels[below], np.minimum(depths[below], k.EVIDENCE_DEPTH), count + 1)
    evidence = evidence * sensitivity / (pose.length / k.USUAL_LENGTH) ** 2
    return np.asarray((evidence > k.PART_EVIDENCE)[labels] & (evidence.max() > k.MAIN_EVIDENCE))


def cues(is_open: bool, depths: Array, outline: Outline) -> dict[str, float]:
    """What the confidence is made of, by the name of each cue's weight."""
    certain, possible = (depths > k.STABILITY_DEPTH).sum(), (depths > -k.STABILITY_DEPTH).sum()
    if not is_open:
        return {
            "CLOSED_BIAS": 1,
            "CLOSED_PER_OPENNESS": outline.open,
            "CLOSED_PER_NEAR_MISS": np.log1p(possible),
        }
    return {
        "OPEN_BIAS": 1,
        "OPEN_PER_STABILITY": certain / max(possible, 1),
        "OPEN_PER_PRESENCE": outline.logit,
    }


def confidence(cues: dict[str, float]) -> float:
    return sigmoid(sum(getattr(k, name) * cue for name, cue in cues.items()))
