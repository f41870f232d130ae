"""Key frames, whose outlines serve the frames that resemble them."""

import numpy as np

from rima.reference.adaptive.networks import Look
from rima.reference.adaptive.outline import Outline
from rima.reference.adaptive.pose import PATCH, Pose
from rima.reference.adaptive.shared import Array, binned, k

WHOLE_PATCH = np.array([[0, 0], [PATCH, PATCH]])
_STEPS = np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0]])


class Keys:
    """The keys of one pose. Signatures and outlines are kept over the signature's light."""

    def __init__(self, pose: Pose) -> None:
        self._pose = pose
        self._signatures: list[Array] = []
        self._outlines: list[Outline] = []
        self._nearly_open = np.zeros((PATCH // 2, PATCH // 2), bool)

    def __len__(self) -> int:
        return len(self._outlines)

    @property
    def extent(self) -> Array:
        """The corners, in the patch, around all that is open or nearly so in any key."""
        bins = np.argwhere(self._nearly_open)
        if not len(bins):
            return WHOLE_PATCH
        corners = [bins.min(axis=0) - k.EXTENT_MARGIN, bins.max(axis=0) + 1 + k.EXTENT_MARGIN]
        return np.asarray(np.clip(2 * np.array(corners), 0, PATCH))

    def lack(self, frame: Array) -> bool:
        distances = self._square_distances(_signature(self._pose, self._pose.smoothed(frame))[0])
        return len(distances) < k.MOST_KEYS and all(distances > k.KEY_SPACING**2)

    def add(self, frame: Array, look: Look, outline: Outline) -> None:
        signature, light = _signature(self._pose, self._pose.smoothed(frame))
        self._signatures.append(signature)
        self._outlines.append(outline.scaled(1 / light))
        bins = look.light + look.contrast * binned(look.patch, 2, 2)
        self._nearly_open |= bins < outline.thresholds + k.NEARLY_OPEN * look.contrast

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
        keys = zip(self._signatures, self._outlines, strict=True)
        return np.array([np.mean((signature - own) ** 2) / key.contrast**2 for own, key in keys])


def _signature(pose: Pose, smoothed: Array) -> tuple[Array, float]:
    signature = pose.signature(smoothed)
    light = signature.mean() + k.DARKEST
    return signature / light, light
