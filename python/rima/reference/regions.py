"""Connected components."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["label"]


def label(input: ArrayLike, structure: ArrayLike | None = None) -> tuple[NDArray[np.int32], int]:
    """Number the connected groups of non-zero elements from 1, in reading order."""
    mask = np.pad(np.asarray(input) != 0, 1)
    steps = np.indices((3,) * mask.ndim).reshape(mask.ndim, -1).T - 1
    touching = np.abs(steps).sum(axis=1) == 1 if structure is None else np.ravel(structure) != 0
    places = np.flatnonzero(mask)
    strides = np.cumprod([1, *mask.shape[:0:-1]])[::-1]
    around = places[:, None] + steps[touching] @ strides
    own, side = np.nonzero(mask.ravel()[around])
    other = np.searchsorted(places, around[own, side])

    # Each element points at the first one that it knows to be in its group.
    first = np.arange(len(places))
    while (first[own] != first[other]).any():
        np.minimum.at(first, first[own], first[other])
        while (first != first[first]).any():
            first = first[first]
    groups, numbers = np.unique(first, return_inverse=True)
    labels = np.zeros(mask.shape, np.int32)
    labels[mask] = numbers + 1
    return labels[(slice(1, -1),) * mask.ndim], len(groups)
