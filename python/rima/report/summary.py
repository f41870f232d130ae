"""The measures as plain data and as text."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from rima._atomic import StrPath, replacing
from rima.voice import Measure, Vibration, Waveform
from rima.voice.measures import DEFINITIONS

Result = Waveform | Vibration

_IN_TERMINAL = (
    "f0_hz",
    "open_quotient",
    "speed_quotient",
    "gap_index",
    "jitter_percent",
    "shimmer_db",
    "amplitude_symmetry",
)
# The side of the picture on which the patient's left lies, by quarter turns from upright.
_LEFT_SIDES = ("right", "top", "left", "bottom")
_SOURCES = {
    "closure": "found from where the folds meet, and following them",
    "user": "given by the user",
}


def waveform_of(result: Result) -> Waveform:
    """The part of a result that the area alone gives."""
    return result.waveform if isinstance(result, Vibration) else result


def all_measures(result: Result) -> dict[str, Measure]:
    """Every measure, so that all tables have the same columns."""
    return {
        name: result.measures.get(name) or Measure.lacking(name, "it needs masks, not only areas")
        for name in DEFINITIONS
    }


def describe_midline(result: Result) -> dict[str, Any] | None:
    """The midline, where it came from, and what is assumed about left and right."""
    if not isinstance(result, Vibration) or result.midline_source == "none":
        return None
    side = _LEFT_SIDES[(round(result.tilt_deg / 90) + 2 * result.mirrored) % 4]
    orientation = f"The patient's left fold is towards the picture's {side}"
    if not result.sides_are_certain:
        orientation = (
            "Left and right may be swapped: the glottis lies across the direction in which the "
            f"posterior end is assumed ({result.posterior})"
        )
    elif result.posterior:
        orientation += f", assuming that the posterior end is at its {result.posterior}"
    return {
        "posterior_row_column": result.midline[0].round(2).tolist(),
        "anterior_row_column": result.midline[1].round(2).tolist(),
        "length_px": round(result.length_px, 2),
        "tilt_deg": round(result.tilt_deg, 2),
        "source": result.midline_source,
        "source_in_words": _SOURCES[result.midline_source],
        "orientation": orientation + ("; the picture is mirrored." if result.mirrored else "."),
    }


def sections(result: Result) -> dict[str, Any]:
    """The result's parts of `summary.json`."""
    wave = waveform_of(result)
    settings: dict[str, Any] = {"open_level": wave.open_level, "searched_frames": wave.stretch}
    if isinstance(result, Vibration):
        settings |= {"posterior": result.posterior, "mirrored": result.mirrored}
    return {
        "measures": {name: each._asdict() for name, each in all_measures(result).items()},
        "voiced": {
            "cycles": len(wave.cycles),
            "frames": sum(stop - start for start, stop in wave.voiced),
            "stretches": wave.voiced,
        },
        "midline": describe_midline(result),
        "measure_settings": settings,
    }


def cohort_row(result: Result) -> dict[str, Any]:
    """The result's cells of `cohort.csv`. A column's name ends in its unit."""
    wave, measures, midline = waveform_of(result), all_measures(result), describe_midline(result)
    lacking: dict[str, list[str]] = {}
    for name, measure in measures.items():
        if measure.reason:
            lacking.setdefault(measure.reason, []).append(name)
    return {
        "cycles": len(wave.cycles),
        "voiced_start_frame": wave.voiced[0][0] if wave.voiced else None,
        "voiced_stop_frame": wave.voiced[-1][1] if wave.voiced else None,
        **{name: measure.mean for name, measure in measures.items()},
        **{f"sd_{name}": measure.deviation for name, measure in measures.items()},
        "open_level": wave.open_level,
        **{
            f"midline_{key}": midline and midline[key]
            for key in ("length_px", "tilt_deg", "source")
        },
        "orientation": midline and midline["orientation"],
        "not_measured": " | ".join(
            f"{' '.join(names) if wave.voiced else 'all'}: {reason}"
            for reason, names in lacking.items()
        ),
    }


def figure(value: float | None, unit: str = "") -> str:
    """A number with the digits worth reading."""
    if value is None or math.isnan(value):
        return "–"
    size = abs(value) if unit != "s" else -1
    digits = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 10 else 3 if size >= 0 else 6
    return f"{value:z,.{digits}f}"


def cycle_count(count: int) -> str:
    """A number of cycles, in words."""
    return "1 cycle" if count == 1 else f"{count:,} cycles"


def terminal_lines(row: Mapping[str, Any]) -> list[str]:
    """A short table of a row of `cohort.csv`."""
    lacking = [part.partition(": ")[::2] for part in row["not_measured"].split(" | ")]
    reasons = {name: reason for names, reason in lacking for name in names.split()}
    if not row["cycles"]:
        return [f"  No voice measures: {lacking[0][1]}"]
    voiced = f"frames {row['voiced_start_frame']}:{row['voiced_stop_frame']}"
    lines = [f"  {'Voiced':<23}{cycle_count(row['cycles'])} in {voiced}"]
    for name in _IN_TERMINAL:
        label, unit = DEFINITIONS[name][:2]
        value = f"{figure(row[name])} {unit}".strip()
        value += f" (SD {figure(row[f'sd_{name}'])})" if row["cycles"] > 1 else ""
        lines.append(f"  {label:<23}{reasons.get(name, value)}")
    return lines


def write_cycles(path: StrPath, result: Result) -> None:
    """Write a CSV file with a row for each voiced cycle. NaN is an empty cell."""
    names = result.cycles.dtype.names or ()
    # Times grow through a long recording, so they need more digits.
    cells = ",".join("%.10g" if name.endswith(("_frame", "start_s")) else "%.6g" for name in names)
    rows = "".join([cells % cycle + "\n" for cycle in result.cycles.tolist()]).replace("nan", "")
    with replacing(path) as partial:
        partial.write_bytes(f"{','.join(names)}\n{rows}".encode())
