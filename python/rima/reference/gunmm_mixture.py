"""The Gauss and uniform noise mixed model of Teodorescu and Rusu, fitted to a histogram."""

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


def refine(target: Array, terms: list[Term]) -> tuple[list[Term], float]:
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
                terms[index] = Term(False, weight, mean, max(deviation, NARROWEST))
    residual = target - densities(terms, len(target)).sum(axis=0)
    return terms, float(residual @ residual / (target @ target))


def fit(counts: Array, settings: Any) -> tuple[list[Term], float]:
    """Add the better of a Gaussian and a uniform until the error is below ε."""
    target = windows(np.pad(counts, 2, mode="symmetric"), 5).sum(axis=1) / (5 * counts.sum())
    terms: list[Term] = []
    error = 1.0
    while len(terms) < settings.max_components and (
        error >= settings.epsilon or len(terms) < (settings.classes or 1)
    ):
        if not (block := best_block(target, terms)):
            break
        deviation = max((block.b - block.a + 1) / 2.8, NARROWEST)
        bell = Term(False, block.weight, (block.a + block.b) / 2, deviation)
        fits = [refine(target, [*terms, new]) for new in (bell, block)]
        terms, error = min(fits, key=lambda fit: fit[1])
    return terms, error


def cuts(counts: Array, terms: list[Term]) -> list[int]:
    """Midway between neighbouring levels that have different likeliest terms."""
    parts = densities(terms, len(counts))
    levels = np.flatnonzero((counts > 0) & (parts.max(axis=0) > FLOOR))
    changes = np.flatnonzero(np.diff(parts.argmax(axis=0)[levels]))
    return [int(levels[change] + levels[change + 1]) // 2 for change in changes]
