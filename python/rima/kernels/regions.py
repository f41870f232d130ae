"""Connected components."""

import functools
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rima._core import kernels
from rima._layout import readable

__all__ = ["label"]

# A structure has 3 ** dimensions elements.
MAX_DIMENSIONS = 12
_BYTE = np.dtype(np.uint8)


# To a type checker an array passes for a type, since it has a `dtype`.
@overload
def label(  # type: ignore[overload-overlap]
    input: ArrayLike, structure: ArrayLike | None, output: NDArray[Any]
) -> int: ...
@overload
def label(  # type: ignore[overload-overlap]
    input: ArrayLike, structure: ArrayLike | None = None, *, output: NDArray[Any]
) -> int: ...
@overload
def label(
    input: ArrayLike, structure: ArrayLike | None = None, output: DTypeLike | None = None
) -> tuple[NDArray[Any], int]: ...
def label(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: NDArray[Any] | DTypeLike | None = None,
) -> tuple[NDArray[Any], int] | int:
    """Number the connected groups of non-zero elements, as `scipy.ndimage.label` does.

    Args:
        input: real numbers or booleans, of up to 12 dimensions.
        structure: which of the 3 x 3 x ... elements around one are its neighbours. It must be
            symmetric about its centre. By default, those that share a side.
        output: the type of the labels (int32 by default), or an array to write them into.

    Returns:
        The labels, from 1 in reading order, and their count; with an array as `output`, the count.

    >>> label([[1, 0, 1], [0, 1, 1]])
    (array([[1, 0, 2],
           [0, 2, 2]], dtype=int32), 2)
    """
    mask = np.asarray(input)
    if mask.dtype.kind not in "buif":
        raise TypeError(f"input must be booleans or real numbers, got {mask.dtype}")
    if mask.ndim > MAX_DIMENSIONS:
        raise ValueError(f"input may have {MAX_DIMENSIONS} dimensions, got {mask.ndim}")
    around = _cross(mask.ndim) if structure is None else np.asarray(structure, bool)
    if around.shape != (3,) * mask.ndim:
        raise ValueError(f"structure must have the shape {(3,) * mask.ndim}, got {around.shape}")
    if not isinstance(output, np.ndarray):
        labels, count = _label(mask, around)
        if output is None and mask.size < 2**31 - 2:
            return labels, count
        dtype = np.dtype(np.intp if output is None else output)
        _check_room(dtype, count)
        return labels.astype(dtype, copy=False), count
    if output.shape != mask.shape:
        raise ValueError(f"output must have the input's shape {mask.shape}, got {output.shape}")
    if output.ndim > 1:
        # SciPy reads along the axis on which the output's elements lie closest.
        strides = [stride if stride > 0 else np.inf for stride in output.strides]
        axis = int(np.argmin(strides))
        mask, around, output = (np.moveaxis(array, axis, -1) for array in (mask, around, output))
    labels, count = _label(mask, around)
    _check_room(output.dtype, count)
    output[...] = labels
    return count


def _label(mask: NDArray[Any], around: NDArray[np.bool_]) -> tuple[NDArray[np.int32], int]:
    if mask.ndim == 0 or mask.size == 0:
        return np.asarray(mask != 0, np.int32), int(mask.any())
    lines, transposed = mask, False
    if mask.dtype != _BYTE:
        # Whether an integer is zero depends on neither its sign nor its byte order.
        if mask.itemsize == 2 and mask.dtype.kind != "f":
            lines = readable(mask.view(np.uint16))
        else:
            lines = (mask if mask.itemsize == 1 else mask != 0).view(_BYTE)
    if not lines.flags.c_contiguous:
        transposed = lines.ndim == 2 and abs(lines.strides[0]) < abs(lines.strides[1])
        lines = readable(lines.T if transposed else lines)
    frames = lines[None] if lines.ndim == 2 else lines.reshape(-1, *(1, *lines.shape)[-2:])
    labels = np.empty(mask.shape, np.int32)
    return labels, kernels.label(frames, transposed, around.tobytes(), labels)


@functools.cache
def _cross(dimensions: int) -> NDArray[np.bool_]:
    return np.asarray(np.abs(np.indices((3,) * dimensions) - 1).sum(axis=0) <= 1)


def _check_room(dtype: np.dtype[Any], count: int) -> None:
    if dtype.kind not in "buif":
        raise TypeError(f"output must hold real numbers, got {dtype}")
    last_two = np.array([max(count - 1, 0), count])
    with np.errstate(over="ignore"):
        if (last_two.astype(dtype) != last_two).any():
            # SciPy raises this type too.
            raise RuntimeError(f"insufficient bit-depth: {dtype} cannot hold {count} labels")
