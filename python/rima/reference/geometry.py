"""A mask's moments, sides and edges, pixel by pixel. A pixel is a unit square.

A midline is (posterior, anterior), each (row, column). Its positive side is the picture's right
when the posterior end is at the top.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

__all__ = ["mask_edges", "mask_moments", "mask_sides"]

_CORNERS = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, 0.5], [0.5, -0.5]])


def mask_moments(mask: ArrayLike) -> NDArray[np.float64]:
    """Area, mean row, mean column, row variance, covariance, column variance; zeros if empty."""
    pixels = np.argwhere(mask)
    if not len(pixels):
        return np.zeros(6)
    offsets = pixels - pixels.mean(axis=0)
    spread = offsets.T @ offsets / len(pixels) + np.eye(2) / 12
    return np.array([len(pixels), *pixels.mean(axis=0), *spread[np.triu_indices(2)]])


def _outlines(
    mask: ArrayLike, midline: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64], float]:
    """Each pixel's four corners in turn, along and across the midline; and its length."""
    posterior, anterior = np.asarray(midline, float)
    length = float(np.hypot(*(anterior - posterior)))
    cos, sin = (anterior - posterior) / length
    corners = np.argwhere(mask)[:, None] + _CORNERS - posterior
    return corners @ [cos, sin], corners @ [-sin, cos], length


def mask_sides(mask: ArrayLike, midline: ArrayLike) -> NDArray[np.float64]:
    """The areas on the positive and negative side, and the least and greatest distance along."""
    along, across, _ = _outlines(mask, midline)
    # Green's theorem: the area is the integral of max(across, 0) around each square.
    start, stop = across, np.roll(across, -1, axis=1)
    high, low = np.maximum(start, stop), np.minimum(start, stop)
    crosses = (low < 0) & (high > 0)
    cut = high**2 / (2 * np.where(crosses, high - low, 1))
    mean_height = np.where(crosses, cut, np.maximum(start + stop, 0) / 2)
    positive = abs((mean_height * (np.roll(along, -1, axis=1) - along)).sum())
    reach = along.min(initial=np.inf), along.max(initial=-np.inf)
    return np.array([positive, len(along) - positive, *reach])


def mask_edges(mask: ArrayLike, midline: ArrayLike, positions: int) -> NDArray[np.float64]:
    """(positions, 2): the mask's reach to the positive and the negative side, 0 where it is shut.

    The positions are the middles of equal parts of the midline.
    """
    along, across, length = _outlines(mask, midline)
    next_along, next_across = np.roll(along, -1, axis=1), np.roll(across, -1, axis=1)
    edges = np.zeros((positions, 2))
    for index, place in enumerate((np.arange(positions) + 0.5) * length / positions):
        cut = (along < place) != (next_along < place)
        if cut.any():
            share = (place - along[cut]) / (next_along - along)[cut]
            met = across[cut] + share * (next_across - across)[cut]
            edges[index] = met.max(), -met.min()
    return edges
