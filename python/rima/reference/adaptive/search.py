"""The best pose among those that the finder proposes and the outliner corrects."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from rima.reference.adaptive.networks import Look, propose
from rima.reference.adaptive.pose import Pose
from rima.reference.adaptive.shared import Array, Box, chance, k


class Candidate(NamedTuple):
    """A pose, the odds for it, the quarter turns in which it was seen, and the frame."""

    pose: Pose
    odds: float
    turns: int
    frame: Array


def candidates(
    frame: Array, others: Array, box: Box, all_turns: Iterable[int]
) -> Iterator[Candidate]:
    for turns in all_turns:
        for pose, odds in propose(frame, others, box, turns):
            if odds > k.HOPELESS and pose.fits(frame.shape):
                yield Candidate(pose, odds - (k.TURN_COST if turns else 0), turns, frame)


def best_of(
    candidates: Iterable[Candidate], judge: Callable[[Array, Pose], Look], box: Box, least: float
) -> Candidate | None:
    """The first candidate that is sure, or else the best that scores above `least`."""
    best = None
    for pose, odds, turns, frame in candidates:
        for _ in range(int(k.CORRECTIONS)):
            look = judge(frame, pose)
            pose = look.corrected
            is_possible = look.peak.odds > k.HOPELESS and pose.fits(frame.shape)
            if not is_possible or look.off <= 0.5:
                break
        score = look.peak.odds + k.FINDER_SHARE * odds + k.OPEN_BONUS * chance(look.peak.open)
        if is_possible and score > least and pose.touches(box):
            best, least = Candidate(pose, score, turns, frame), score
            if score > k.SURE_SCORE:
                break
    return best
