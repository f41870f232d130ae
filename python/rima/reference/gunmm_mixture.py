"""The Gauss and uniform noise mixed model of Teodorescu and Rusu, fitted to a histogram."""

from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from rima.reference.thresholds import Array, windows

FLOOR = 1e-6
NARROWEST = 0.5


class Term(NamedTuple):
    """A uniform over the bins `a` to `b`, or a Gaussian of mean `a` and deviation `b`."""

    is_uniform: bool
    weight: float
    a: float
    b: float


Fit = tuple[list[Term], float]


def gaussian(weight: float, mean: float, deviation: float) -> Term:
    """A Gaussian that cannot shrink to nothing."""
    return Term(False, weight, mean, max(deviation, NARROWEST))


def moments(term: Term) -> tuple[float, float]:
    """The mean and the standard deviation."""
    is_uniform, _, a, b = term
    return ((a + b) / 2, (b - a + 1) / np.sqrt(12)) if is_uniform else (a, b)


def split(terms: list[Term]) -> list[list[Term]]:
    """The terms with two Gaussians for the one that covers most, if there is any."""
    if not terms:
        return []
    index = int(np.argmax([term.weight * moments(term)[1] for term in terms]))
    weight, (mean, deviation) = terms[index].weight, moments(terms[index])
    halves = [gaussian(weight / 2, mean + k * deviation, 0.6 * deviation) for k in (-0.8, 0.8)]
    return [terms[:index] + halves + terms[index + 1 :]]


def other_kind(term: Term, size: int) -> Term:
    """A uniform in a Gaussian's place, or the reverse."""
    mean, deviation = moments(term)
    if term.is_uniform:
        return gaussian(term.weight, mean, deviation)
    first, last = (int(np.clip(mean + k * deviation + 0.5, 0, size - 1)) for k in (-1.6, 1.6))
    return Term(True, term.weight, first, last)


def better(fit: Fit, other: Fit) -> Fit:
    """The first fit, unless the other's error is clearly lower."""
    return other if other[1] < fit[1] - 1e-9 else fit


def densities(terms: list[Term], size: int) -> Array:
    """The terms of eq. 4, as (terms, bins)."""
    x = np.arange(size)
    rows = [
        weight / (b - a + 1) * ((x >= a) & (x <= b))
        if is_uniform
        else weight / (b * np.sqrt(2 * np.pi)) * np.exp(-(((x - a) / b) ** 2) / 2)
        for is_uniform, weight, a, b in terms
    ]
    return np.reshape(rows, (len(terms), size))


def best_block(target: Array, terms: list[Term]) -> Term | None:
    """The uniform that removes most of the squared error which the terms leave."""
    residual = target - densities(terms, len(target)).sum(axis=0)
    first, last = np.indices((len(target), len(target)))
    sums = np.where(last >= first, residual, 0).cumsum(axis=1)
    gains = np.where(sums > FLOOR, sums**2 / np.maximum(last - first + 1, 1), 0)
    a, b = np.unravel_index(gains.argmax(), gains.shape)
    return Term(True, sums[a, b], int(a), int(b)) if gains[a, b] else None


def refine(target: Array, terms: list[Term]) -> Fit:
    """Forty rounds of EM, with a search for the uniforms' ends after each ten; and eq. 3."""
    x = np.arange(len(target))
    for done in range(40):
        for index, term in enumerate(terms):
            if term.is_uniform and done in (10, 20, 30):
                terms[index] = best_block(target, terms[:index] + terms[index + 1 :]) or term
        parts = densities(terms, len(target))
        parts *= target / (FLOOR + parts.sum(axis=0))
        for index, (term, part) in enumerate(zip(terms, parts, strict=True)):
            terms[index] = term._replace(weight=(weight := part.sum()))
            if not term.is_uniform and weight > FLOOR:
                mean = part @ x / weight
                deviation = np.sqrt(part @ (x - mean) ** 2 / weight)
                terms[index] = gaussian(weight, mean, deviation)
    residual = target - densities(terms, len(target)).sum(axis=0)
    return terms, float(residual @ residual / (target @ target))


def fit(counts: Array, settings: Any) -> Fit:
    """Add or split a term, and try each as the other kind, until the error is below ε."""
    target = windows(np.pad(counts, 2, mode="symmetric"), 5).sum(axis=1) / (5 * counts.sum())
    terms: list[Term] = []
    error = 1.0
    while len(terms) < settings.max_components and (
        error >= settings.epsilon or len(terms) < (settings.classes or 1)
    ):
        if not (block := best_block(target, terms)):
            break
        bell = gaussian(block.weight, (block.a + block.b) / 2, (block.b - block.a + 1) / 2.8)
        grown = [[*terms, bell], [*terms, block], *split(terms)]
        terms, error = reduce(better, (refine(target, each) for each in grown))
        for index in range(len(terms)):
            other = [*terms[:index], other_kind(terms[index], len(target)), *terms[index + 1 :]]
            terms, error = better((terms, error), refine(target, other))
    return terms, error


def cuts(counts: Array, terms: list[Term]) -> list[int]:
    """Midway between neighbouring levels that have different likeliest terms."""
    parts = densities(terms, len(counts))
    levels = np.flatnonzero((counts > 0) & (parts.max(axis=0) > FLOOR))
    changes = np.flatnonzero(np.diff(parts.argmax(axis=0)[levels]))
    return [int(levels[change] + levels[change + 1]) // 2 for change in changes]
