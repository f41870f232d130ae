"""What the finder and the outliner are shown, and what their answers mean."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import shared
from rima.reference.adaptive.pose import PATCH, Pose
from rima.reference.adaptive.shared import Array, Box, binned, centres, k, windows
from rima.reference.network import run_network

_THRESHOLD = 6


class Peak(NamedTuple):
    """The mean of the cells around the hottest, weighted by their heat."""

    logit: float
    down: float
    across: float
    log_length: float
    log_breadth: float
    tilt: float
    threshold: float
    open: float
    quality: float


def _peaks(cells: Array) -> Iterator[Peak]:
    cells = cells[..., : len(Peak._fields)].copy()
    cells[..., 1:3] = centres(*cells.shape[:2]) + 2 * cells[..., 1:3]
    heat = cells[..., 0].copy()
    while np.isfinite(heat).any():
        around = tuple(slice(max(at - 2, 0), at + 3) for at in divmod(heat.argmax(), heat.shape[1]))
        weights = np.exp(heat[around] - heat.max())
        means = np.tensordot(weights, cells[around], 2) / weights.sum()
        yield Peak(heat.max() + np.log(weights.sum()), *means[1:])
        heat[around] = -np.inf


def _view(box: Box, shape: tuple[int, ...]) -> tuple[Array, Array, int]:
    """The corners of the box with what lies around it, and the factor that shrinks that to 128."""
    first, last = np.reshape(box, (2, 2))
    margin = max(last - first) // 2
    first, last = np.maximum(first - margin, 0), np.minimum(last + margin, shape)
    return first, last, -(-max(last - first) // 128)


def overview(frame: Array, box: Box) -> tuple[Array, float] | None:
    """What the finder sees over its mean, and that mean; None if that is too small for it."""
    first, last, factor = _view(box, frame.shape)
    if min(last - first) // factor < 8:
        return None
    small = binned(frame[first[0] : last[0], first[1] : last[1]], factor, factor)
    return small / (small.mean() + k.DARKEST), small.mean() + k.DARKEST


def propose(frame: Array, others: Array, box: Box, turns: int) -> list[tuple[Pose, float]]:
    """The finder's two likeliest poses and their logits, after so many quarter turns."""
    views = [view[0] for each in (frame, *others) if (view := overview(each, box))]
    if not views:
        return []
    levels, (first, _, factor) = views[0], _view(box, frame.shape)
    total, count = (
        windows(np.pad(part, 7), 7, 7).sum(axis=(2, 3)) for part in (levels, 0 * levels + 1)
    )
    local = total / count + k.DAMPING
    tone, detail = levels / (levels + 1), (levels + k.DAMPING) / local - 1
    roughness = np.minimum(abs(np.diff(detail.ravel())), k.EDGE).mean()
    tone -= tone.mean()
    unit = 1.5 * abs(detail).mean() + 0.06
    motion = 2 * np.std(views[1:], axis=0) / (local * unit)
    inputs = (
        tone / (2 * abs(tone).mean() + 0.02),
        np.clip(detail / unit, -3, 3),
        np.minimum(motion, 3),
    )
    turned = np.rot90(np.stack(inputs, -1), turns)

    angle, proposals = turns * np.pi / 2, []
    back = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    for _, peak in zip(range(2), _peaks(run_network(shared.FINDER, turned)), strict=False):
        from_middle = (
            8 * np.array([peak.down, peak.across]) - np.divide(turned.shape[:2], 2)
        ) @ back
        centre = first + factor * (from_middle + np.divide(levels.shape, 2))
        length, breadth = 32 * factor * np.exp([peak.log_length, peak.log_breadth])
        logit = peak.logit - k.ROUGHNESS_COST * max(roughness - k.SMOOTH, 0)
        proposals.append((Pose(centre, peak.tilt - angle, length, breadth), logit))
    return proposals


def most_active(frames: Array, box: Box) -> Pose | None:
    """The pose of what varies most in the shrunk frames, from its moments."""
    views = [view[0] for frame in frames if (view := overview(frame, box))]
    activity = (
        np.var(views, axis=0) / (np.mean(views, axis=0) + k.DAMPING) ** 2 if views else np.zeros(1)
    )
    if (least := k.ACTIVE_SHARE * activity.max()) <= k.LEAST_ACTIVITY:
        return None
    places, weights = (
        centres(*activity.shape).reshape(-1, 2),
        np.maximum(activity - least, 0).ravel(),
    )
    (down, mixed), (_, across) = covariance = np.cov(places.T, aweights=weights, ddof=0)
    first, _, factor = _view(box, frames.shape[1:])
    length = 4 * factor * np.sqrt(max(*np.linalg.eigvalsh(covariance), 0))
    centre, tilt = (
        first + factor * np.average(places, 0, weights),
        np.arctan2(2 * mixed, down - across) / 2,
    )
    return Pose(centre, tilt, length, k.BREADTH_PER_LENGTH * length)


def _light(patch: Array) -> float:
    return float(patch[12:52, 12:52].mean() + k.DARKEST)


def _midline(relative: Array) -> Array:
    return relative[12:52, 24:40]


def _difference_at_sides(*patches: Array) -> float:
    sides = (binned(patch[:, np.r_[:16, 48:64]], 4, 4) for patch in patches)
    a, b = (side / (side.mean() + k.DARKEST) for side in sides)
    return float(np.sqrt(np.mean((a - b) ** 2)))


class Context(NamedTuple):
    """What a block's frames show at one pose, over their light."""

    usual: Array
    deviation: Array
    floor: float
    light: float
    most_open: Array
    vibration: float
    unrest: float

    def has_sides_of(self, frame: Array, pose: Pose) -> bool:
        patch = pose.patch(frame)
        limit = k.SAME_SIDES + min(self.unrest, k.LIKE_SIDES) * (self.vibration > 1)
        return bool(_difference_at_sides(patch / _light(patch), self.usual) < limit)


def gather(pose: Pose, anchor: Array, others: Array) -> Context:
    """The context of `anchor` and of those others that show the same scene."""
    frames, lights = [], []
    patches: list[Array] = []
    for frame in (anchor, *others):
        patch = pose.patch(frame)
        patch /= (light := _light(patch))
        first = patches[0] if patches else patch
        covariance = np.mean((patch - patch.mean()) * (first - first.mean()))
        correlates = covariance > k.SAME_SCENE * patch.std() * first.std()
        if correlates or _difference_at_sides(patch, first) < k.LIKE_SIDES:
            frames.append(frame)
            lights.append(light)
            patches.append(patch)
    floor = min(binned(_midline(patch), 4, 2).min() for patch in patches)
    midlines = np.array([_midline(patch).mean() for patch in patches])
    usual, deviation, light = (
        np.mean(patches, axis=0),
        np.std(patches, axis=0),
        sum(lights) / len(lights),
    )
    unrest = (
        np.mean([_difference_at_sides(patch, patches[0]) for patch in patches]) + k.LEAST_UNREST
    )
    swing = min(np.ptp(midlines), abs(np.diff(midlines[1:])).sum() - np.ptp(midlines))
    vibration = np.clip(swing / (k.VIBRATION_SWING * unrest) - 1, 0, k.MOST_VIBRATION)
    return Context(usual, deviation, floor, light, frames[midlines.argmin()], vibration, unrest)


class Prediction(NamedTuple):
    """The outliner's answer. Its pictures and its floor are depths: (level - light) / contrast."""

    peak: Peak
    corrected: Pose
    pose_error: float
    light: float
    contrast: float
    floor: float
    patch: Array
    thresholds: Array


def predict(frame: Array, pose: Pose, known: Context | float) -> Prediction:
    """Run the outliner. `known` is the block's context, or its floor alone."""
    patch = pose.patch(frame)
    light = _light(patch)
    patch /= light
    usual, deviation, floor = known[:3] if isinstance(known, Context) else (patch, 0 * patch, known)
    floor = min(floor, binned(_midline(patch), 4, 2).min())
    contrast = max(1 - floor, 0) + k.DAMPING
    inputs = np.stack([patch - 1, usual - 1, 2 * deviation], -1) / contrast
    cells = run_network(shared.OUTLINER, inputs.clip(-2, 2))
    peak = next(_peaks(cells))._replace(logit=np.logaddexp.reduce(cells[..., 0], axis=None))

    shares = np.divide([peak.down, peak.across], cells.shape[:2]) - (k.POSTERIOR_SHIFT, 0)
    length, breadth = pose.length * np.exp(peak.log_length), pose.breadth * np.exp(peak.log_breadth)
    corrected = Pose(pose.to_frame(PATCH * shares), pose.tilt + peak.tilt, length, breadth)
    pose_error = max(
        abs(shares[0] - 0.5) * k.PATCH_LENGTHS / k.OFF_ALONG,
        abs(shares[1] - 0.5) / k.OFF_ACROSS,
        abs(peak.tilt) / k.OFF_TILT,
        max(abs(peak.log_length), peak.log_breadth, -peak.log_breadth / 2) / k.OFF_SIZE,
    )
    depths = (floor - 1) / contrast, inputs[..., 0], cells[..., _THRESHOLD] - 0.5
    return Prediction(peak, corrected, pose_error, light, contrast * light, *depths)
