"""The measures by name, and their summary over cycles."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats


class Definition(NamedTuple):
    """What a measure is called and what it needs."""

    label: str
    unit: str = ""
    frames_per_cycle: int = 8
    cycles: int = 1
    needs_rate: bool = False


DEFINITIONS = {
    "f0_hz": Definition("Fundamental frequency", "Hz", 3, needs_rate=True),
    "open_quotient": Definition("Open quotient"),
    "closing_quotient": Definition("Closing quotient"),
    "speed_quotient": Definition("Speed quotient"),
    "rate_quotient": Definition("Rate quotient"),
    "gap_index": Definition("Glottal gap index", "", 6),
    "amplitude_px": Definition("Amplitude of the area", "px", 6),
    "declination_rate_px_per_s": Definition(
        "Maximum area declination rate", "px/s", needs_rate=True
    ),
    "normalised_declination_rate": Definition("Normalised declination rate"),
    "amplitude_quotient_s": Definition("Amplitude quotient", "s", needs_rate=True),
    "stiffness_per_s": Definition("Stiffness", "1/s", needs_rate=True),
    "amplitude_to_length_px": Definition("Amplitude-to-length ratio", "px", 6),
    "jitter_percent": Definition("Jitter", "%", 6, 3),
    "shimmer_db": Definition("Shimmer", "dB", 6, 3),
    "shimmer_percent": Definition("Shimmer", "%", 6, 3),
    "time_periodicity": Definition("Time periodicity", "", 6, 3),
    "amplitude_periodicity": Definition("Amplitude periodicity", "", 6, 3),
    "hnr_db": Definition("Harmonics-to-noise ratio", "dB", 6),
    "phase_asymmetry": Definition("Phase asymmetry"),
    "amplitude_symmetry": Definition("Amplitude symmetry", "", 6),
    "spatial_symmetry": Definition("Spatial symmetry", "", 6),
}
SIDE_MEASURES = ("phase_asymmetry", "amplitude_symmetry", "spatial_symmetry")


class Measure(NamedTuple):
    """A measure over the voiced cycles. If `mean` is NaN, `reason` says why."""

    mean: float
    deviation: float
    cycles: int
    unit: str
    reason: str | None

    @classmethod
    def lacking(cls, name: str, reason: str) -> Measure:
        """The measure that could not be had."""
        return cls(math.nan, math.nan, 0, DEFINITIONS[name].unit, reason)


def summarise(
    columns: Mapping[str, Floats], frames_per_cycle: Floats, reasons: Mapping[str, str]
) -> tuple[dict[str, Floats], dict[str, Measure]]:
    """Blank each measure in the cycles where it can't be had, and average it over the rest."""
    kept, measures = {}, {}
    for name, values in columns.items():
        needs = DEFINITIONS[name]
        resolved = frames_per_cycle >= needs.frames_per_cycle - 0.05
        known = resolved & np.isfinite(values)
        count, reason = int(known.sum()), reasons.get(name)
        if reason is None and resolved.mean() < 0.5:
            usual = np.median(frames_per_cycle)
            reason = f"too few frames a cycle: {usual:.1f}, and it needs {needs.frames_per_cycle}"
        elif reason is None and count < needs.cycles:
            reason = f"too few cycles: it needs {needs.cycles + 1} in a row"
        kept[name] = np.where(known & (reason is None), values, np.nan)
        if reason is None:
            mean = float(values[known].mean())
            deviation = float(values[known].std(ddof=1)) if count > 1 else math.nan
            measures[name] = Measure(mean, deviation, count, needs.unit, None)
        else:
            measures[name] = Measure.lacking(name, reason)
    return kept, measures


def as_table(columns: Mapping[str, Floats]) -> NDArray[np.void]:
    """The columns as a structured array."""
    rows = np.column_stack(list(columns.values()))
    return rows.view([(name, np.float64) for name in columns])[:, 0]


class Measured:
    """A result whose measures' means are also its attributes."""

    measures: dict[str, Measure]

    @property
    def reasons(self) -> dict[str, str]:
        """Why each measure that is NaN could not be had."""
        return {name: each.reason for name, each in self.measures.items() if each.reason}

    def __getattr__(self, name: str) -> Any:
        if name in vars(self).get("measures", ()):
            return self.measures[name].mean
        raise AttributeError(f"{type(self).__name__} has no attribute or measure {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.measures]
