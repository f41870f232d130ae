"""The default method, block by block."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive import outline as outlines
from rima.reference.adaptive.keys import WHOLE_PATCH, Keys
from rima.reference.adaptive.networks import Prediction, gather, most_active, overview, predict
from rima.reference.adaptive.outline import Outline
from rima.reference.adaptive.pose import Pose
from rima.reference.adaptive.search import Candidate, best_of, candidates, unproposed
from rima.reference.adaptive.shared import Array, Box, k, sigmoid


class _Model(NamedTuple):
    """Where a block shows the glottis, with its usual floor and light, and its keys."""

    site: Candidate
    floor: float
    light: float
    frame_light: float
    keys: Keys
    is_current: bool = True


class _Task(NamedTuple):
    box: Box
    is_boxed: bool
    edge_level: float

    @property
    def least_score(self) -> float:
        return float(k.LEAST_SCORE - self.is_boxed * k.BOX_TRUST)


def _samples(block: Array, most: float) -> Array:
    """A frame from each of equal stretches, at places that move by the golden ratio."""
    count = min(len(block), int(k.SAMPLES))
    numbers, edges = np.arange(count), np.arange(count + 1) * len(block) // count
    frames = edges[:-1] + (numbers * 40_503 % 2**16 * np.diff(edges) >> 16)
    return np.asarray(block[frames[(numbers * most + count // 2) % count < most]])


def _survey(block: Array, task: _Task) -> _Model | None:
    others, searched = _samples(block, k.CONTEXT_SAMPLES), _samples(block, k.SEARCHED_SAMPLES)

    def judge(frame: Array, pose: Pose) -> tuple[Prediction, float]:
        context = gather(pose, frame, others)
        return predict(context.most_open, pose, context), context.vibration

    def tried() -> Iterator[Candidate]:
        yield from unproposed(Pose.filling(task.box) if task.is_boxed else None, searched[0])
        for number, frame in enumerate(searched):
            if number == 1:
                yield from unproposed(most_active(others, task.box), frame)
            yield from candidates(frame, others, task.box, (0, 1, 3, 2))

    site = best_of(tried(), judge, task.box, task.least_score - k.LONE_TRUST * (len(block) == 1))
    if site is None:
        return None
    context = gather(site.pose, site.frame, others)
    keys = Keys(site.pose)
    for frame in _samples(block, k.SAMPLES):
        if keys.have_none_like(frame):
            seen = predict(frame, site.pose, context)
            least = k.KEY_LOGIT + k.SHUT_KEY_COST * sigmoid(-seen.peak.open)
            is_seen = seen.peak.logit > least and seen.pose_error < 1
            if is_seen or context.has_sides_of(frame, site.pose):
                keys.add(frame, seen, outlines.drawn(seen, task.edge_level, context))
    frame_lights = [view[1] for frame in others if (view := overview(frame, task.box))]
    return _Model(site, context.floor, context.light, sum(frame_lights) / len(others), keys)


def _joined(old: _Model | None, new: _Model | None, first: Array) -> _Model | None:
    """The model before goes on if nothing was found, or still folds that it knows."""
    if not (old and new):
        return new or (old._replace(is_current=False) if old else None)
    is_no_rival = old.site.logit > new.site.logit or old.site.pose.covers(new.site.pose.centre)
    is_still = len(new.keys) <= 1 and is_no_rival
    return old._replace(is_current=True) if is_still and old.keys.follow(first) else new


def _outline(frame: Array, model: _Model | None, task: _Task) -> tuple[Pose, Outline, Array] | None:
    """With its pose and extent: from the keys that the frame resembles, or else from a search."""
    hints, turns, floor, least = [], 0, np.inf, task.least_score
    if model:
        if pose := model.keys.follow(frame):
            return pose, model.keys.blend(frame, pose), model.keys.extent
        turns, floor = model.site.turns, model.floor
        if model.is_current:
            hints = [model.site._replace(logit=k.HINT_LOGIT, frame=frame)]
            least -= k.BLOCK_TRUST
    tried = chain(hints, candidates(frame, frame[None], task.box, [turns, 0] if turns else [0]))
    found = best_of(tried, lambda frame, pose: (predict(frame, pose, floor), 0), task.box, least)
    if found is None:
        return None
    outline = outlines.drawn(predict(frame, found.pose, floor), task.edge_level)
    return found.pose, outline, WHOLE_PATCH


def _is_shaded(frame: Array, outline: Outline, model: _Model | None, box: Box) -> bool:
    if not model or not (view := overview(frame, box)):
        return False
    return bool(
        outline.light / model.light < min(k.SHADE, k.LOCAL_SHADE * view[1] / model.frame_light)
    )


def decisions(
    blocks: Iterable[tuple[Array, Array]],
    roi: Box | None,
    edge_level: float = 0.5,
    sensitivity: float = 1.0,
) -> Iterator[tuple[Array, dict[str, float] | None]]:
    """Each frame's mask and, if the glottis was found, the cues of its confidence."""
    model = None
    for surveyed, served in blocks:
        task = _Task(roi or (0, 0, served.shape[1], served.shape[2]), roi is not None, edge_level)
        model = _joined(model, _survey(surveyed, task), surveyed[0])
        for frame in served:
            if found := _outline(frame, model, task):
                pose, outline, extent = found
                depths = outlines.depths_below(frame, pose, outline, extent, task.box)
                mask = outlines.parts(depths, pose, sensitivity)
                if mask is not None and (
                    mask.any() or not _is_shaded(frame, outline, model, task.box)
                ):
                    yield mask, outlines.cues(bool(mask.any()), depths, outline)
                    continue
            yield np.zeros(frame.shape, bool), None


def segment(
    blocks: Iterable[tuple[Array, Array]], roi: Box | None, **settings: float
) -> Iterator[tuple[Array, bool, float]]:
    """Each frame's mask, whether the glottis was found, and the confidence."""
    for mask, cues in decisions(blocks, roi, **settings):
        yield mask, cues is not None, outlines.confidence(cues) if cues else 0.0
