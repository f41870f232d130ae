"""Gaussian mixtures."""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

__all__ = ["fit_gmm"]

Floats = NDArray[np.float64]


class GaussianMixture(NamedTuple):
    """Components with the lowest mean first, the rounds of EM, and whether it converged."""

    weights: Floats
    means: Floats
    variances: Floats
    iterations: int = 0
    converged: bool = False


def fit_gmm(
    samples: ArrayLike,
    components: int = 2,
    *,
    min_variance: float = 0.0,
    tolerance: float = 1e-3,
    max_iterations: int = 100,
) -> GaussianMixture:
    """EM on the means of bins or, if a component is too narrow for them, on the samples."""
    values = np.asarray(samples, np.float64).ravel()
    lowest, span = values.min(), np.ptp(values) or 1.0
    values = values - lowest
    floor = max(min_variance, (1e-9 * span) ** 2)

    def fit(points: Floats, counts: Floats) -> GaussianMixture:
        first = start(points, counts, components, floor)
        found = improve(first, points, counts, floor, tolerance, max_iterations)
        return found._replace(means=found.means + lowest)

    for size in (256, 4096):
        bins = np.rint(values * ((size - 1) / span)).astype(int)
        counts, sums = np.bincount(bins).astype(float), np.bincount(bins, values)
        if len(values) > size and np.count_nonzero(counts) >= components:
            coarse = fit(sums[counts > 0] / counts[counts > 0], counts[counts > 0])
            if np.sqrt(coarse.variances.min()) >= 2 * span / size:
                return coarse
    distinct, repeats = np.unique(values, return_counts=True)
    return fit(distinct, repeats.astype(float))


def start(points: Floats, counts: Floats, components: int, floor: float) -> GaussianMixture:
    """Classes made by cutting, again and again, where a cut saves the most squared error."""
    borders = [0, len(points)]
    for _ in range(components - 1):
        saved = np.full(len(points), -1.0)
        for low, high in itertools.pairwise(borders):
            x, n = points[low:high], counts[low:high]
            below = np.cumsum(n)
            pull = np.cumsum(n * (x - np.cumsum(n * x)[-1] / below[-1]))[:-1]
            saved[low + 1 : high] = pull**2 * below[-1] / (below * (below[-1] - below))[:-1]
        borders = sorted([*borders, int(saved.argmax())])
    classes = np.repeat(np.eye(components), np.diff(borders), axis=1)
    return _maximise(classes * counts, points, floor)


def improve(
    mixture: GaussianMixture,
    points: Floats,
    counts: Floats,
    floor: float,
    tolerance: float,
    rounds: int,
) -> GaussianMixture:
    """Rounds of EM, until the mixture has all but stopped changing."""
    done, converged = 0, False
    while done < rounds and not converged:
        old, logs = mixture, log_densities(mixture, points)
        densities = np.exp(np.maximum(logs - logs.max(axis=0), -200))
        mixture = _maximise(counts * densities / densities.sum(axis=0), points, floor)
        deviations = np.sqrt(mixture.variances)
        changes = [
            mixture.weights - old.weights,
            (mixture.means - old.means) / deviations,
            (deviations - np.sqrt(old.variances)) / deviations,
        ]
        done, converged = done + 1, bool(np.abs(changes).max() < tolerance)
    order = np.argsort(mixture.means)
    weights, means, variances = (values[order] for values in mixture[:3])
    return GaussianMixture(weights, means, variances, done, converged)


def log_densities(mixture: GaussianMixture, points: Floats) -> Floats:
    """ln(w N(x | mean, variance)), as (components, points)."""
    weights, means, variances = (values[:, None] for values in mixture[:3])
    peaks = np.log(weights / np.sqrt(2 * np.pi * variances))
    return np.asarray(peaks - (points - means) ** 2 / (2 * variances))


def _maximise(shares: Floats, points: Floats, floor: float) -> GaussianMixture:
    totals = shares.sum(axis=1)
    means = shares @ points / totals
    variances = (shares * (points - means[:, None]) ** 2).sum(axis=1) / totals
    return GaussianMixture(totals / totals.sum(), means, np.maximum(variances, floor))
