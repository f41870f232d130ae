from typing import Any

import numpy as np
from numpy.typing import NDArray

__all__ = ["fit_gmm", "label", "temporal_tv", "to_grey"]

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
