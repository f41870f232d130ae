"""The median filter."""

import functools
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import ArrayLike, DTypeLike, NDArray

from rima._core import threshold as core
from rima._layout import in_c_order
from rima._threads import thread_count

__all__ = ["median_filter"]

Array = NDArray[Any]
# The footprint over all axes, its reach before the element along each, and whether that is usual.
_Window = tuple[Array, list[int], bool]

_UNSIGNED = {size: np.dtype(f"u{size}") for size in (1, 2, 4, 8)}
# SciPy's names for the borders, and NumPy's.
_PADDING: dict[str, Any] = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "constant": "constant",
    "grid-constant": "constant",
    "nearest": "edge",
    "mirror": "reflect",
    "wrap": "wrap",
    "grid-wrap": "wrap",
}


def median_filter(
    input: ArrayLike,
    size: int | Sequence[int] | None = None,
    footprint: ArrayLike | None = None,
    output: Array | DTypeLike | None = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int | Sequence[int] = 0,
    *,
    axes: int | Sequence[int] | None = None,
    threads: int | None = None,
) -> Array:
    """The median around each element, as `scipy.ndimage.median_filter` gives it.

    Args:
        input: booleans, integers or floats without NaN, of any number of dimensions.
        size: the window's length along every axis, or along each. It may cover 65,536 elements.
        footprint: instead of `size`, an array that is true where the window is.
        output: the result's type, or an array to write it into.
        mode: what lies beyond the edges: "reflect", "constant", "nearest", "mirror" or "wrap".
        cval: the value there, for "constant".
        origin: moves the window towards lower indices.
        axes: the axes to filter along, all by default.
        threads: all cores by default.

    >>> median_filter([1, 9, 2, 3, 0], 3)
    array([1, 2, 3, 2, 0])
    """
    image = np.asarray(input)
    if image.dtype.kind not in "buif" or image.itemsize > 8:
        raise TypeError(f"input must be booleans or real numbers, got {image.dtype}")
    if not isinstance(mode, str) or mode not in _PADDING:
        raise ValueError(f"mode must be one of {', '.join(_PADDING)}, got {mode!r}")
    if type(size) is int and type(origin) is int and footprint is None and axes is None:
        window, before, centred = _cube(image.ndim, size, origin)
    else:
        window, before, centred = _window(image.ndim, size, footprint, origin, axes)
    # One element beyond the edge, "nearest" is the same as "reflect".
    reflects = _PADDING[mode] == "symmetric" or (
        mode == "nearest" and max(window.shape, default=0) <= 3
    )
    if image.size == 0 or image.ndim == 0:
        result = image.copy()
    elif image.ndim == 2 and centred and reflects:
        result = _filter_plane(image, window, thread_count(threads))
    else:
        margins = [(first, n - 1 - first) for first, n in zip(before, window.shape, strict=True)]
        filling: dict[str, Any] = {}
        if _PADDING[mode] == "constant":
            filling["constant_values"] = _representable(cval, image.dtype)
        padded = np.pad(image, margins, _PADDING[mode], **filling)
        result = _filter_padded(padded, window, thread_count(threads))
    if not isinstance(output, np.ndarray):
        return result if output is None else result.astype(output, copy=False)
    if output.shape != image.shape:
        raise ValueError(f"output must have the shape {image.shape}, got {output.shape}")
    np.copyto(output, result, casting="unsafe")
    return output


def _representable(cval: float, dtype: np.dtype[Any]) -> float:
    if dtype.kind != "f":
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if not low <= cval <= high or (dtype.kind == "b" and cval % 1):
            raise ValueError(f"cval must be a value of the input's type, {dtype}, got {cval}")
    return cval


def _for_each(name: str, values: Any, count: int) -> list[int]:
    listed = list(values) if np.iterable(values) else [values] * count
    if len(listed) != count:
        raise ValueError(f"{name} must have one value for each of {count} axes, got {values}")
    return [operator.index(value) for value in listed]


def _window(ndim: int, size: Any, footprint: Any, origin: Any, axes: Any) -> _Window:
    if (size is None) == (footprint is None):
        raise ValueError("give either size or footprint")
    axes = range(ndim) if axes is None else normalize_axis_tuple(axes, ndim, "axes")
    # SciPy would pair the lengths with the sorted axes, which is seldom what was meant.
    if list(axes) != sorted(axes) and (size is None or np.ptp(size)):
        raise ValueError(f"unless the window is a cube, axes must be in rising order, got {axes}")
    lengths = _for_each("the window", np.shape(footprint) if size is None else size, len(axes))
    if min(lengths, default=1) < 1 or math.prod(lengths) > core.MAX_WINDOW:
        raise ValueError(f"the window must cover 1 to {core.MAX_WINDOW:,} elements, got {lengths}")
    shape, before = [1] * ndim, [0] * ndim
    for axis, length, shift in zip(
        axes, lengths, _for_each("origin", origin, len(axes)), strict=True
    ):
        shape[axis], before[axis] = length, length // 2 + shift
        if not 0 <= before[axis] < length:
            raise ValueError(f"the origin {origin} lies outside the window")
    window = np.ones(shape, bool) if footprint is None else np.reshape(footprint, shape) != 0
    return window, before, before == [length // 2 for length in shape]


# Working out the window takes longer than filtering a small image.
@functools.lru_cache(maxsize=16)
def _cube(ndim: int, size: int, origin: int) -> _Window:
    return _window(ndim, size, None, origin, None)


def _filter_padded(padded: Array, window: Array, threads: int) -> Array:
    """Every whole window's median, by laying any number of dimensions out as one plane."""
    if padded.ndim == 1:
        return np.asarray(_filter_padded(padded[None], window[None], threads)[0])
    # The two axes along which the window is longest become the plane's. The window's elements
    # along the others lie side by side in its columns, and their planes one below the other.
    order = np.argsort(window.shape, kind="stable")
    order[-2:].sort()
    padded, window = padded.transpose(order), window.transpose(order)
    *others, rows, columns = window.shape
    depth = math.prod(others)
    layers = np.lib.stride_tricks.sliding_window_view(padded, (*others, 1, 1))
    flat_window = np.moveaxis(window.reshape(depth, rows, columns), 0, -1).reshape(rows, -1)
    plane = _filter_plane(layers.reshape(-1, padded.shape[-1] * depth), flat_window, threads)
    planes = plane.reshape(*layers.shape[: padded.ndim - 1], -1)
    centres = planes[..., rows // 2 :, columns * depth // 2 :: depth]
    whole = centres[..., : padded.shape[-2] - rows + 1, : padded.shape[-1] - columns + 1]
    return np.ascontiguousarray(whole.transpose(np.argsort(order)))


def _filter_plane(image: Array, window: Array, threads: int) -> Array:
    plane, transposed = in_c_order(image)
    kind, unsigned = plane.dtype.kind, _UNSIGNED[plane.itemsize]
    if kind == "f" and np.isnan(plane.max()):
        raise ValueError("input holds NaN, which has no place in an order: replace it first")
    # Without a minus sign, numbers of any type are in the same order as their bits.
    keys = plane.view(unsigned)
    signed = kind in "if" and plane.view(f"i{plane.itemsize}").min() < 0
    if signed:
        sign = keys.dtype.type(1 << (8 * plane.itemsize - 1))
        keys = (_flip_negative(keys) if kind == "f" else keys) ^ sign
    out = np.empty(keys.shape, unsigned)
    core.median(keys, np.ascontiguousarray(window.T if transposed else window), out, threads)
    if signed:
        out = _flip_negative(out ^ sign) if kind == "f" else out ^ sign
    return (out.T if transposed else out).view(plane.dtype)


def _flip_negative(bits: Array) -> Array:
    """Swap the sign and magnitude of floats for the two's complement of integers, or back."""
    all_ones = bits.view(f"i{bits.itemsize}") >> (8 * bits.itemsize - 1)
    return np.asarray(bits ^ (all_ones.view(bits.dtype) >> 1))
