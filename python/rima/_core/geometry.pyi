import numpy as np
from numpy.typing import NDArray

from rima.glottis.masks import Masks

__all__ = ["edges", "moments", "sides"]

def moments(masks: Masks) -> NDArray[np.float64]: ...
def sides(masks: Masks, midlines: NDArray[np.float64]) -> NDArray[np.float64]: ...
def edges(masks: Masks, midlines: NDArray[np.float64], positions: int) -> NDArray[np.float32]: ...
