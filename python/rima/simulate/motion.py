"""How the folds and the endoscope move."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rima.simulate.parameters import LarynxParameters

if TYPE_CHECKING:
    from numpy.typing import NDArray


def pulse(
    phase: NDArray[np.float64], open_quotient: float, speed_quotient: float
) -> NDArray[np.float64]:
    """One cycle of height 1 over phases 0 to 1: two quarter sines, then closed."""
    closing = open_quotient / (1 + speed_quotient)
    rise = np.minimum(phase / (open_quotient - closing), (open_quotient - phase) / closing)
    return np.asarray(np.sin(np.pi / 2 * np.clip(rise, 0, 1)))


def fold_excursions(
    frames: int, larynx: LarynxParameters, rng: np.random.Generator
) -> NDArray[np.float64]:
    """(frames, 2): the left and the right fold's shares of the greatest width."""
    elapsed = np.arange(frames) * larynx.f0_hz / larynx.fps + 1 + rng.random()
    cycles = 2 * int(elapsed[-1]) + 4
    # Two normal draws of deviation s differ by 2 s / sqrt(pi) on average.
    spread = np.sqrt(np.pi) / 200 * np.array([[larynx.jitter_percent], [larynx.shimmer_percent]])
    periods, heights = np.maximum(1 + spread * rng.standard_normal((2, cycles)), 0.5)
    phase = np.interp(elapsed, np.cumsum(periods) - periods, np.arange(cycles))
    sides = np.array([1, -1])
    cycle, within = np.divmod(phase[:, None] - sides * larynx.phase_asymmetry / 2, 1)
    shape = pulse(within, larynx.open_quotient, larynx.speed_quotient)
    shares = (1 + sides * larynx.amplitude_asymmetry) / 2 * (1 - larynx.gap)
    return np.asarray(shape * heights[cycle.astype(int)] * shares)


def drift_path(frames: int, distance: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """(frames, 2): a gently bent path of (row, column) shifts, halfway along at zero."""
    progress = np.linspace(-0.5, 0.5, frames)
    path = (progress + 0.1j * np.sin(2 * np.pi * progress)) * np.exp(2j * np.pi * rng.random())
    return np.column_stack([distance * path.real, distance * path.imag])
