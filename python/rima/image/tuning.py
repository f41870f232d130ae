"""The paper's supervised procedure: parameters chosen on images that people have segmented."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from rima._atomic import StrPath
from rima.image.levels import Array
from rima.image.reading import load, read_image
from rima.image.scores import SCORES, score_image, truths
from rima.image.segment import resolve, segment_image
from rima.image.settings import ImageSettings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_MAX_CLASSES = {"max_classes": (2, 3, 4, 6, 256)}
_SMOOTHING = {"smoothing": ("median_twice", "median_mean", "none")}
_SMALLEST = {"smallest_class": (0.002, 0.01, 0.03, 0.1)}
_CANDIDATES: dict[str, dict[str, Sequence[Any]]] = {
    "gunmm": {
        **_MAX_CLASSES,
        "balance": (0, 1, 1.75, 3),
        "valley_pull": (0, 0.25, 0.5, 1),
        "valley_depth": (0.2, 0.4, 0.6),
        **_SMOOTHING,
    },
    "plateau": {
        **_MAX_CLASSES,
        "tolerance": (1 / 12, 1 / 6, 1 / 3, 2 / 3, 4 / 3),
        "window": (8, 12, 16, 24, 32),
        "strict_length": (0.05, 0.1, 0.15, 0.25),
        **_SMALLEST,
    },
    "mixture": {**_MAX_CLASSES, "epsilon": (0.005, 0.01, 0.02, 0.05, 0.1), **_SMALLEST},
    "otsu": {"classes": (2, 3, 4, 5, 6), **_SMOOTHING},
}
_PASSES = 2
# A smaller gain on the examples says nothing about other images.
_LEAST_GAIN = 0.002


def tune_image(
    images: Sequence[ArrayLike | StrPath],
    segmentations: Sequence[Any],
    method: str | None = None,
    classes: int | None = None,
    *,
    score: str | None = None,
    settings: ImageSettings | StrPath | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> ImageSettings:
    """The settings under which a method agrees best with people, found one parameter at a time.

    Args:
        images: arrays or paths, as for `segment_image`.
        segmentations: for each image a map with one value or colour for each region, its path, or a
            list of several people's.
        method: as for `segment_image`.
        classes: fixes the number of classes.
        score: "pri", "covering" or "dice", as in `score_image`. By default Dice if every map is a
            mask of two values, else the mean of PRI and covering. Dice implies two classes.
        settings: where to start. The result scores no worse on the examples.
        progress: called with the settings tried and their total.
    """
    if not len(images) == len(segmentations) > 0:
        raise ValueError(f"got {len(images)} images and {len(segmentations)} segmentations")
    if score not in (None, *SCORES):
        raise ValueError(f"score must be one of {', '.join(SCORES)}, got {score!r}")
    greys = [load(image, None) for image in images]
    people = [
        truths(_maps(maps), grey.shape) for maps, grey in zip(segmentations, greys, strict=True)
    ]
    if score is None and all(_is_mask(maps) for maps in people):
        score = "dice"
    method, best, _ = resolve(method, classes, settings)
    if score == "dice" and best.classes is None:
        best = dataclasses.replace(best, classes=2)
    evaluate = _Evaluation(greys, people, [score] if score else ["pri", "covering"])
    best_score = evaluate(best)

    fixed = {"classes", "max_classes"} if best.classes else set()
    fixed.add("window" if best.strict else "strict_length")
    candidates = [
        (name, values) for name, values in _CANDIDATES[method].items() if name not in fixed
    ]
    trials = _PASSES * [{name: value} for name, values in candidates for value in values]
    for done, change in enumerate(trials, 1):
        trial = dataclasses.replace(best, **change)
        try:
            if (trial_score := evaluate(trial)) > best_score + _LEAST_GAIN:
                best, best_score = trial, trial_score
        except ValueError:
            pass  # An image has too few levels for this trial.
        if progress:
            progress(done, len(trials))
    return best


class _Evaluation:
    """The mean score of some settings. Many give the same thresholds, which are scored once."""

    def __init__(self, greys: list[Array], people: list[Array], names: list[str]) -> None:
        self._greys, self._people, self._names = greys, people, names
        self._known: dict[object, float] = {}

    def __call__(self, settings: ImageSettings) -> float:
        scores = np.array([self._of_image(index, settings) for index in range(len(self._greys))])
        if np.isnan(scores).all():
            raise ValueError("Dice needs a mask with both zero and non-zero pixels")
        return float(np.nanmean(scores))

    def _of_image(self, index: int, settings: ImageSettings) -> float:
        result = segment_image(self._greys[index], settings=settings)
        key = (index, settings.smoothing, *result.thresholds.tolist())
        if key not in self._known:
            scores = score_image(result.labels, self._people[index])
            self._known[key] = float(np.mean([scores[name] for name in self._names]))
        return self._known[key]


def _is_mask(maps: Array) -> bool:
    return bool(np.all((maps == 0) | (maps == maps.max())))


def _maps(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return [_maps(each) for each in given]
    if not isinstance(given, str | os.PathLike):
        return given
    # Two colours may have the same grey, so their bits are joined.
    picture = np.atleast_3d(read_image(given))
    if picture.shape[2] == 1:
        return picture[..., 0]
    return picture[..., :3].astype(np.int64) @ [1 << 32, 1 << 16, 1]
