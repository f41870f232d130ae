"""The settings of the default method."""

import dataclasses
from typing import ClassVar

from rima._settings import Settings

EDGE_LEVELS = (0.15, 0.75)
SENSITIVITIES = (0.01, 100.0)


@dataclasses.dataclass(frozen=True)
class AdaptiveSettings(Settings):
    """What a user may set for `method="adaptive"`; `rima.calibrate` finds both from marked frames.

    edge_level
        Where the edge lies between the glottis's floor (0) and the folds (1), from 0.15 to 0.75.
        A higher level gives wider masks.
    sensitivity
        How readily a faint or tiny dark patch counts as open, from 0.01 to 100.
    """

    kind: ClassVar[str] = "adaptive"

    edge_level: float = 0.5
    sensitivity: float = 1.0

    def __post_init__(self) -> None:
        for name, (low, high) in (("edge_level", EDGE_LEVELS), ("sensitivity", SENSITIVITIES)):
            value = getattr(self, name)
            if isinstance(value, str | bool | None) or not low <= value <= high:
                raise ValueError(f"{name} must be a number from {low} to {high:g}, got {value!r}")
            object.__setattr__(self, name, float(value))
