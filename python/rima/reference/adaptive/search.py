"""The best pose among those that the finder proposes and the outliner corrects."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rima.reference.adaptive.networks import Prediction, propose
from rima.reference.adaptive.pose import Pose
from rima.reference.adaptive.shared import Array, Box, k, sigmoid


class Candidate(NamedTuple):
    """A pose, the logit for it, the quarter turns in which it was seen, and the frame."""

    pose: Pose
    logit: float
    turns: int
    frame: Array


def unproposed(pose: Pose | None, frame: Array) -> Iterator[Candidate]:
    """A pose that is not the finder's, if it could be a glottis."""
    if pose and pose.fits(frame.shape):
        yield Candidate(pose, 0, -round(pose.tilt / (np.pi / 2)) % 4, frame)


def candidates(
    frame: Array, others: Array, box: Box, all_turns: Sequence[int]
) -> Iterator[Candidate]:
    for turns in all_turns:
        for pose, logit in propose(frame, others, box, turns):
            if logit > k.HOPELESS and pose.fits(frame.shape):
                yield Candidate(
                    pose, logit - k.TURN_COST * (turns not in (0, all_turns[0])), turns, frame
                )


def best_of(
    candidates: Iterable[Candidate],
    judge: Callable[[Array, Pose], tuple[Prediction, float]],
    box: Box,
    least: float,
) -> Candidate | None:
    """The first candidate that is sure, or else the best that scores above `least`."""
    best = None
    for pose, logit, turns, frame in candidates:
        for _ in range(int(k.CORRECTIONS)):
            prediction, vibration = judge(frame, pose)
            pose = prediction.corrected
            is_possible = prediction.peak.logit > k.HOPELESS and pose.fits(frame.shape)
            if not is_possible or prediction.pose_error <= 0.5:
                break
        score = (
            prediction.peak.logit
            + k.FINDER_SHARE * logit
            + (k.OPEN_BONUS + k.QUALITY_SHARE * prediction.peak.quality)
            * sigmoid(prediction.peak.open)
            + k.VIBRATION_BONUS * vibration
        )
        if is_possible and score > least and pose.touches(box):
            best, least = Candidate(pose, score, turns, frame), score
            if score > k.SURE_SCORE:
                break
    return best
