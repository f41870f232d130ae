from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "BLOCK_FRAMES",
    "FEWEST_FRAMES",
    "SHORT_BLOCK_FRAMES",
    "PlanarInspector",
    "Segmenter",
    "adaptive_constants",
    "network_weights",
    "run_network",
]
BLOCK_FRAMES: int
FEWEST_FRAMES: int
SHORT_BLOCK_FRAMES: int

# The method's name, its settings, the frames' shape, the box and the bits of a pixel.
_Task: TypeAlias = tuple[str, object, tuple[int, int], tuple[int, int, int, int] | None, int]

@final
class Segmenter:
    @staticmethod
    def batch(task: _Task, threads: int) -> Segmenter: ...
    @staticmethod
    def live(task: _Task, warmup_frames: int) -> Segmenter: ...
    def push(self, frames: NDArray[Any]) -> None: ...
    def finish(self) -> None: ...
    def take(
        self,
    ) -> tuple[NDArray[np.uint16], NDArray[np.int64], NDArray[np.float64], NDArray[np.float32]]: ...

@final
class PlanarInspector:
    def __new__(cls, task: _Task) -> PlanarInspector: ...
    def push(self, block: NDArray[Any]) -> dict[str, Any]: ...

def adaptive_constants() -> dict[str, float]: ...
def network_weights() -> list[NDArray[np.float32]]: ...
def run_network(
    floats: NDArray[np.float32], picture: NDArray[np.float32]
) -> NDArray[np.float32]: ...
