"""Every set of frames that people have marked, with the recordings that were kept aside."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import bagls
import rima

# Every third subject, in the order of their names.
_SALAZAR_ASIDE = ("FD004", "FN006", "FP005", "FP011", "MN002")


class Case(NamedTuple):
    """Frames that are segmented together, and the masks of some of them."""

    is_aside: bool
    video: np.ndarray
    marks: dict[int, np.ndarray]


def is_aside(recording: int | str) -> bool:
    """Whether a BAGLS recording was kept out of sight while the method was made."""
    return int(recording) % 3 == 0


def _stills(folder: Path) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    for mask in sorted(folder.glob("*_seg.png")):
        name = mask.name.removesuffix("_seg.png")
        yield name, bagls.grey(folder / f"{name}.png"), bagls.grey(mask) > 127


def marked_sets(data: Path) -> dict[str, list[Case]]:
    stacks = list(bagls.stacks(data))
    clips = dict(bagls.clips(data)) | dict(bagls.clips(data, "more-clips"))
    more = [(name.partition("_")[0], *pair) for name, *pair in _stills(data / "bagls/more-stills")]
    return {
        "BAGLS stacks": [
            Case(is_aside(stack.recording), stack.video, dict(enumerate(stack.masks)))
            for stack in stacks
        ],
        "Their frames, each alone": [
            Case(is_aside(stack.recording), frame[None], {0: mask})
            for stack in stacks
            for frame, mask in zip(stack.video, stack.masks, strict=True)
        ],
        "BAGLS clips": [
            Case(is_aside(name), video, marks)
            for name, video in clips.items()
            if (marks := bagls.clip_masks(data, name))
        ],
        "Further BAGLS stills, after their clips": [
            Case(is_aside(name), np.concatenate([clips[name], frame[None]]), {30: mask})
            for name, frame, mask in more
        ],
        "The same, each alone": [
            Case(is_aside(name), frame[None], {0: mask}) for name, frame, mask in more
        ],
        "Salazar's stills, each alone": [
            Case(name.startswith(_SALAZAR_ASIDE), frame[None], {0: mask})
            for name, frame, mask in _stills(data / "salazar/stills")
        ],
    }


def outcomes(cases: list[Case]) -> np.ndarray:
    """For each marked frame: whether it was kept aside, its IoU and its confidence."""
    rows = []
    for case in cases:
        found = rima.segment_glottis(case.video)
        score = rima.score(found, case.marks)
        rows += [
            (case.is_aside, *pair)
            for pair in zip(score.iou, found.confidence[score.frames], strict=True)
        ]
    return np.transpose(rows)
