"""The parameters of the methods for still images."""

import dataclasses
import numbers
from typing import ClassVar

from rima._core.threshold import Parameters
from rima._settings import Settings

# Each method, and how it removes noise unless the settings say otherwise.
METHODS = {
    "gunmm": "median_twice",
    "plateau": "median_mean",
    "mixture": "median_mean",
    "otsu": "none",
}


@dataclasses.dataclass(frozen=True)
class ImageSettings(Settings):
    """Each method reads the parameters that concern it.

    Attributes:
        method: the method that the settings were tuned for, and may only be used with.
        classes: the number of classes, or None to let the histogram decide.
        max_classes: the most classes that the histogram may decide on.
        smoothing: "median_twice", "median_mean" or "none"; by default the method's own.
        smallest_class: a class must hold more than this share of the pixels.
        window: the bins in the plateau scan's window.
        step: the bins from one window to the next.
        tolerance: the paper's δ. A flat stretch varies by less than this share of the mean height.
        strict: in `plateau`, a whole plateau must stay within the tolerance, not only each window.
        strict_length: the paper's θ, the shortest strict plateau as a share of the scale.
        valley_depth: in `gunmm`, how far below the lower of its peaks a valley lies, as a share.
        valley_pull: in `gunmm`, how strongly valleys attract the cuts.
        balance: in `gunmm`, how strongly classes of like size are preferred.
        epsilon: the paper's ε, the relative squared error at which `mixture` stops growing.
        max_components: the most components of `mixture`.
    """

    kind: ClassVar[str] = "image"

    method: str | None = None
    classes: int | None = None
    max_classes: int = 256
    smoothing: str | None = None
    smallest_class: float = 0.01
    window: int = 24
    step: int = 1
    tolerance: float = 1 / 3
    strict: bool = False
    strict_length: float = 0.15
    valley_depth: float = 0.4
    valley_pull: float = 0.5
    balance: float = 1.75
    epsilon: float = 0.02
    max_components: int = 8

    def __post_init__(self) -> None:
        for name, choices in ("method", [*METHODS]), ("smoothing", sorted({*METHODS.values()})):
            if (value := getattr(self, name)) not in (None, *choices):
                raise ValueError(f"{name} must be one of {', '.join(choices)}, got {value!r}")
        if not isinstance(self.strict, bool):
            raise TypeError(f"strict must be True or False, got {self.strict!r}")
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.type in (int, float) or (field.name == "classes" and value is not None):
                number = _number(field.name, value, whole=field.type is not float)
                object.__setattr__(self, field.name, number)
        Parameters(self)


def _number(name: str, value: object, *, whole: bool) -> float:
    """The value as Python's own type, so that it can be saved. The core checks its range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, got {value!r}")
    if whole and not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} must be a whole number, got {value!r}")
    if value < -(2**31) or not value < 2**31:
        raise ValueError(f"{name} is out of range: {value}")
    return max(int(float(value)), 0) if whole else float(value)
