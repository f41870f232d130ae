"""Gaussian mixtures."""

import math
import operator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rima._core import kernels

__all__ = ["GaussianMixture", "fit_gmm"]

MAX_COMPONENTS = 32


class GaussianMixture(NamedTuple):
    """Components with the lowest mean first, the rounds of EM, and whether it converged."""

    weights: NDArray[np.float64]
    means: NDArray[np.float64]
    variances: NDArray[np.float64]
    iterations: int
    converged: bool


def fit_gmm(
    samples: ArrayLike,
    components: int = 2,
    *,
    min_variance: float = 0.0,
    tolerance: float = 1e-3,
    max_iterations: int = 100,
) -> GaussianMixture:
    """Fit a mixture of Gaussians to numbers by expectation and maximisation. Nothing is random.

    Args:
        samples: (n,) or (n, 1) finite numbers.
        components: from 1 to 32.
        min_variance: a floor under each variance. No deviation falls below a billionth of the
            samples' range in any case.
        tolerance: stop when a round changes no weight by this much, and no mean or deviation by
            this many deviations.
        max_iterations: the most rounds.

    >>> fit_gmm([0, 2, 50, 54], 2).means.round(6)
    array([ 1., 52.])
    """
    values = np.asarray(samples)
    if values.dtype.kind not in "buif":
        raise TypeError(f"samples must be real numbers, got {values.dtype}")
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise ValueError(f"samples must have the shape (n,) or (n, 1), got {values.shape}")
    if not 1 <= operator.index(components) <= MAX_COMPONENTS:
        raise ValueError(f"components must be from 1 to {MAX_COMPONENTS}, got {components}")
    for name, value in [
        ("min_variance", min_variance),
        ("tolerance", tolerance),
        ("max_iterations", max_iterations),
    ]:
        if not 0 <= value < math.inf:
            raise ValueError(f"{name} must be finite and at least 0, got {value}")
    values = np.require(values.reshape(-1), np.float64, ["C", "A"])
    parts, rounds, converged = kernels.fit_gmm(
        values, components, min_variance, tolerance, max_iterations
    )
    weights, means, variances = np.array(parts).T
    return GaussianMixture(weights, means, variances, rounds, converged)
