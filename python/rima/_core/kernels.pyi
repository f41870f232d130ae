from typing import Any

from numpy.typing import NDArray

__all__ = ["to_grey"]

def to_grey(frames: NDArray[Any], out: NDArray[Any]) -> None: ...
