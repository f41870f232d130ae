"""The settings of the methods `planar` and `rayleigh`."""

import dataclasses
import numbers
from typing import ClassVar

import numpy as np

from rima._settings import Settings


@dataclasses.dataclass(frozen=True)
class PlanarSettings(Settings):
    """What Koç and Çiloğlu's method leaves to its user. `rayleigh` finds its box in the same way.

    Attributes:
        contrast_transform: Whether the glottis is located after the contrast transform (eq. 7).
        k: The variation image is cut at μ + kσ of its row and column maxima. Lower is a larger box.
        median_size: The side of the median filter on the variation image. 1 turns it off.
        history: The share of the last block's reflectance histogram that the next one keeps.
            At 0 each block is fitted afresh. `rayleigh` has no such histogram.
    """

    kind: ClassVar[str] = "planar"

    contrast_transform: bool = True
    k: float = 1.0
    median_size: int = 9
    history: float = 0.25

    def __post_init__(self) -> None:
        for name, accepted, plain, wording in [
            ("contrast_transform", (bool, np.bool_), bool, "True or False"),
            ("k", (numbers.Real,), float, "a number"),
            ("median_size", (numbers.Integral,), int, "a whole number"),
            ("history", (numbers.Real,), float, "a number"),
        ]:
            value = getattr(self, name)
            if not isinstance(value, accepted):
                raise TypeError(f"{name} must be {wording}, got {value!r}")
            # NumPy's scalars cannot be saved as JSON.
            object.__setattr__(self, name, plain(value))
        if not 0 <= self.k <= 10:
            raise ValueError(f"k must be from 0 to 10, got {self.k}")
        if self.median_size not in range(1, 32, 2):
            raise ValueError(f"median_size must be odd, from 1 to 31, got {self.median_size}")
        if not 0 <= self.history < 1:
            raise ValueError(f"history must be at least 0 and below 1, got {self.history}")
