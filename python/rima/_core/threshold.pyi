from typing import Any, Self, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MAX_WINDOW",
    "Parameters",
    "classify",
    "classify_in_place",
    "count",
    "cuts",
    "exact_classes",
    "has_clear_humps",
    "many_classes",
    "median",
    "otsu_level",
    "plateaus",
    "quantise",
    "smooth",
    "two_classes",
]

MAX_WINDOW: int

@final
class Parameters:
    def __new__(cls, settings: object) -> Self: ...

def median(
    image: NDArray[Any], footprint: NDArray[np.bool], out: NDArray[Any], threads: int
) -> None: ...
def count(pixels: NDArray[Any], threads: int) -> NDArray[np.uint64]: ...
def smooth(
    image: NDArray[Any], mean: bool, out: NDArray[Any], threads: int
) -> tuple[NDArray[np.uint64], bool]: ...
def otsu_level(pixels: NDArray[Any], threads: int) -> int | None: ...
def has_clear_humps(histogram: NDArray[np.uint64], parameters: Parameters) -> bool: ...
def classify(
    pixels: NDArray[Any], thresholds: NDArray[Any], out: NDArray[np.uint8], threads: int
) -> None: ...
def classify_in_place(pixels: NDArray[np.uint8], thresholds: bytes) -> None: ...
def cuts(
    histogram: NDArray[np.uint64], method: str, parameters: Parameters
) -> tuple[list[int], list[list[int]], list[tuple[bool, float, float, float]], float]: ...
def quantise(values: NDArray[Any], low: float, scale: float, out: NDArray[np.uint16]) -> None: ...
def plateaus(
    histogram: NDArray[np.uint64],
    window: int,
    step: int,
    tolerance: float,
    strict: bool,
    strict_length: float,
) -> list[list[int]]: ...
def two_classes(levels: NDArray[np.float64], counts: NDArray[np.float64], single: bool) -> int: ...
def many_classes(shares: NDArray[np.float32], classes: int) -> list[int] | None: ...
def exact_classes(
    levels: NDArray[np.float64], counts: NDArray[np.float64], classes: int
) -> list[int]: ...
