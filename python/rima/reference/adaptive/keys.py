"""Key frames, whose outlines serve the frames that resemble them."""

import numpy as np

from rima.reference.adaptive.networks import Prediction
from rima.reference.adaptive.outline import Outline
from rima.reference.adaptive.pose import PATCH, Pose
from rima.reference.adaptive.shared import Array, binned, k

WHOLE_PATCH = np.array([[0, 0], [PATCH, PATCH]])
_MIDLINE = np.array([[6, 13], [26, 19]])
_STEPS = np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0]])


class Keys:
    """The keys of one pose. Signatures and outlines are kept over the signature's light."""

    def __init__(self, pose: Pose) -> None:
        self._pose = pose
        self._signatures: list[Array] = []
        self._outlines: list[Outline] = []
        self._square_units: list[float] = []
        self._nearly_open = np.zeros((PATCH // 2, PATCH // 2), bool)

    def __len__(self) -> int:
        return len(self._outlines)

    @property
    def extent(self) -> Array:
        """The corners, in the patch, around the midline and all that is nearly open in a key."""
        bins = np.argwhere(self._nearly_open)
        first = np.min([_MIDLINE[0], *(bins - k.EXTENT_MARGIN)], axis=0)
        last = np.max([_MIDLINE[1], *(bins + 1 + k.EXTENT_MARGIN)], axis=0)
        return np.asarray(np.clip([2 * first, 2 * last], 0, PATCH))

    def have_none_like(self, frame: Array) -> bool:
        distances = self._square_distances(_signature(self._pose, self._pose.smoothed(frame))[0])
        return len(distances) < k.MOST_KEYS and all(distances > k.KEY_SPACING**2)

    def add(self, frame: Array, prediction: Prediction, outline: Outline) -> None:
        signature, light = _signature(self._pose, self._pose.smoothed(frame))
        self._signatures.append(signature)
        self._outlines.append(outline.scaled(1 / light))
        square = (outline.contrast / light) ** 2
        self._square_units.append(
            np.clip(k.UNIT_PER_VARIANCE * signature.var(), square / 16, square)
        )
        bins = prediction.light + prediction.contrast * binned(prediction.patch, 2, 2)
        self._nearly_open |= bins < outline.thresholds + k.NEARLY_OPEN * prediction.contrast

    def follow(self, frame: Array) -> Pose | None:
        """The pose, moved downhill if need be, at which a key is within reach."""
        smoothed = self._pose.smoothed(frame)

        def distance(shift: Array) -> float:
            signature, _ = _signature(self._pose.shifted(shift), smoothed)
            return float(self._square_distances(signature).min(initial=np.inf))

        shift = np.zeros(2)
        for _ in range(int(k.FOLLOWING_STEPS) if distance(shift) > k.KEY_REACH**2 else 0):
            best = min(shift + _STEPS, key=distance)
            if (best == shift).all():
                break
            shift = best
        return self._pose.shifted(shift) if distance(shift) <= k.KEY_REACH**2 else None

    def blend(self, frame: Array, pose: Pose) -> Outline:
        """The weighted mean of the outlines."""
        signature, light = _signature(pose, pose.smoothed(frame))
        distances = self._square_distances(signature)
        nearness = np.maximum(1 - (distances - distances.min()) / k.KEY_BLEND**2, 0)
        weights = nearness**2 / (distances + k.KEY_NOISE**2)
        fields = zip(*self._outlines, strict=True)
        return Outline._make(np.average(field, 0, weights) for field in fields).scaled(light)

    def _square_distances(self, signature: Array) -> Array:
        keys = zip(self._signatures, self._square_units, strict=True)
        return np.array([np.mean((signature - own) ** 2) / unit for own, unit in keys])


def _signature(pose: Pose, smoothed: Array) -> tuple[Array, float]:
    signature = pose.signature(smoothed)
    light = signature.mean() + k.DARKEST
    return np.minimum(signature / light, k.HIGHLIGHT), light
