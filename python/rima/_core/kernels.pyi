from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "fit_gmm",
    "label",
    "temporal_tv",
    "to_grey",
    "unpack_blue_first",
    "unpack_palette",
    "unpack_twelve_bits",
]

def fit_gmm(
    samples: NDArray[np.float64],
    components: int,
    min_variance: float,
    tolerance: float,
    iterations: int,
) -> tuple[list[list[float]], int, bool]: ...
def label(
    mask: NDArray[Any], transposed: bool, structure: bytes, out: NDArray[np.int32]
) -> int: ...
def temporal_tv(frames: NDArray[Any], out: NDArray[np.uint32]) -> None: ...
def to_grey(frames: NDArray[Any], out: NDArray[Any]) -> None: ...
def unpack_blue_first(stored: NDArray[np.uint8], channels: int, out: NDArray[np.uint8]) -> None: ...
def unpack_palette(stored: NDArray[np.uint8], levels: bytes, out: NDArray[np.uint8]) -> None: ...
def unpack_twelve_bits(stored: NDArray[np.uint8], out: NDArray[np.uint16]) -> None: ...
