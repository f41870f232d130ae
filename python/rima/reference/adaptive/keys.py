"""Key frames, whose outlines serve the frames that resemble them."""

import numpy as np

from rima.reference.adaptive.networks import Look
from rima.reference.adaptive.outline import Outline
from rima.reference.adaptive.pose import PATCH, Pose
from rima.reference.adaptive.shared import Array, binned, k

WHOLE_PATCH = np.array([[0, 0], [PATCH, PATCH]])


class Keys:
    """The keys of one pose. Signatures and outlines are kept over the signature's light."""

    def __init__(self, pose: Pose) -> None:
        self._pose = pose
        self._signatures: list[Array] = []
        self._outlines: list[Outline] = []
        self._nearly_open = np.zeros((PATCH // 2, PATCH // 2), bool)

    @property
    def extent(self) -> Array:
        """The corners, in the patch, around all that is open or nearly so in any key."""
        bins = np.argwhere(self._nearly_open)
        if not len(bins):
            return WHOLE_PATCH
        corners = [bins.min(axis=0) - k.EXTENT_MARGIN, bins.max(axis=0) + 1 + k.EXTENT_MARGIN]
        return np.asarray(np.clip(2 * np.array(corners), 0, PATCH))

    def lack(self, frame: Array) -> bool:
        distances = self._square_distances(self._signature(frame)[0])
        return len(distances) < k.MOST_KEYS and all(distances > k.KEY_SPACING**2)

    def add(self, frame: Array, look: Look, outline: Outline) -> None:
        signature, light = self._signature(frame)
        self._signatures.append(signature)
        self._outlines.append(outline.scaled(1 / light))
        bins = look.light + look.contrast * binned(look.patch, 2, 2)
        self._nearly_open |= bins < outline.thresholds + k.NEARLY_OPEN * look.contrast

    def blend(self, frame: Array) -> Outline | None:
        """The weighted mean of the outlines, if one of the keys is near enough."""
        signature, light = self._signature(frame)
        distances = self._square_distances(signature)
        if all(distances > k.KEY_REACH**2):
            return None
        nearness = np.maximum(1 - (distances - distances.min()) / k.KEY_BLEND**2, 0)
        weights = nearness**2 / (distances + k.KEY_NOISE**2)
        fields = zip(*self._outlines, strict=True)
        return Outline(*(np.average(field, 0, weights) for field in fields)).scaled(light)

    def _signature(self, frame: Array) -> tuple[Array, float]:
        signature = self._pose.signature(frame)
        light = signature.mean() + k.DARKEST
        return signature / light, light

    def _square_distances(self, signature: Array) -> Array:
        keys = zip(self._signatures, self._outlines, strict=True)
        return np.array([np.mean((signature - own) ** 2) / key.contrast**2 for own, key in keys])
