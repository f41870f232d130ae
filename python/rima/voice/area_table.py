"""An area waveform from a CSV file."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rima._atomic import StrPath
from rima.io.errors import file_size, reading
from rima.voice._sheet import Sheet

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from rima.voice._signal import Floats

MAX_TABLE_BYTES = 64 * 2**20
# Times that give a lower rate are those of playback.
_CAPTURE_RATES = (500, 200_000)
_SECONDS = dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3)
_SECONDS |= dict.fromkeys(("us", "μs", "microseconds"), 1e-6)
_ROLES = {
    "side": {"left", "right"},
    "area": {"area", "areas", "gaw"},
    "time": {"time", "t", "timestamp", "seconds"},
    "frame": {"frame", "frames", "index", "sample", "n", "no", "nr"},
}


class AreaTable(NamedTuple):
    """A waveform, NaN where the table has no value, and the capture rate that its times give."""

    area: Floats
    fps: float | None
    first_frame: int


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def _role(name: str) -> str | None:
    return next((role for role, words in _ROLES.items() if words & _words(name)), None)


def _roles(sheet: Sheet) -> dict[int, str | None]:
    """What each column of numbers holds, by its name or else by its always rising."""
    roles = {column: _role(sheet.name(column)) for column in sheet.columns}
    for column in sheet.columns[:-1][:2]:
        # pandas, R and ImageJ number the rows in a first column without a name.
        is_index = not (column or sheet.name(column) or {"frame", "time"} & {*roles.values()})
        if roles[column] is None and (is_index or "area" not in roles.values()):
            steps = np.diff(sheet.numbers(column, counting=True))
            if (steps > 0).all():
                timed = _words(sheet.unit(column)) & _SECONDS.keys()
                counts = steps.size and steps.min() == 1 and not timed
                roles[column] = "frame" if counts else "unnamed time"
    return roles


def _area_column(sheet: Sheet, roles: dict[int, str | None], wanted: str | None) -> int:
    names = [sheet.name(column) or str(column + 1) for column in range(max(roles) + 1)]
    if wanted is None:
        found = [column for column, name in enumerate(sheet.header) if _role(name) == "area"]
        found = [column for column in found if sheet.name(column).casefold() == "area"] or found
        found = found or [column for column, role in roles.items() if role is None]
    else:
        keys = {column: (names[column].casefold(), str(column + 1)) for column in roles}
        found = [column for column in roles if wanted.strip().casefold() in keys[column]]
    if len(found) != 1:
        listed = ", ".join(names[column] for column in roles)
        cause = (
            "it is not clear which is the area" if wanted is None else f"none is just {wanted!r}"
        )
        raise ValueError(f"of its columns ({listed:.200}), {cause}: name one with --column")
    return found[0]


def _refuse(sheet: Sheet, faulty: NDArray[np.bool_], cause: str) -> None:
    if faulty.any():
        raise ValueError(f"line {sheet.lines[int(faulty.argmax())]}: {cause}")


def _frames_by_number(sheet: Sheet, numbers: Floats) -> Floats:
    _refuse(sheet, ~(abs(numbers) < 2**53) | (numbers != numbers.round()), "no whole frame number")
    _refuse(sheet, np.diff(numbers, prepend=-1) <= 0, "frame numbers must rise, from 0 or later")
    if len(numbers) > 1 and np.diff(numbers).min() > 1:
        raise ValueError("its frame numbers skip frames; number the rows 0, 1, 2 instead")
    return numbers


def _is_even(frames: Floats, times: Floats) -> bool:
    """Whether the times lie on a straight line, as far as their rounding shows."""
    slope, start = np.polyfit(frames - frames[0], times - times[0], 1)
    error = abs(times - times[0] - start - slope * (frames - frames[0])).max()
    units = 10.0 ** -np.arange(10)
    unit = next((u for u in units if abs(times / u - np.rint(times / u)).max() < 1e-4), 0)
    return bool(slope > 0 and error <= 0.1 * slope + 0.55 * unit)


def _frames_by_time(sheet: Sheet, times: Floats) -> Floats:
    """Frame numbers from 0, with room for rows that were left out."""
    _refuse(sheet, ~np.isfinite(times), "the time is missing")
    frames, steps = np.arange(len(times), dtype=np.float64), np.diff(times)
    if len(times) < 3:
        return frames
    # Rounding makes many steps longer than the usual one. Rows that were left out make few.
    has_holes = 0 < (steps > 1.5 * np.median(steps)).mean() < 0.03 and steps.min() > 0
    if not has_holes and _is_even(frames, times):
        return frames
    _refuse(sheet, np.append(False, steps <= 0), "times must rise")
    frames[1:] = np.cumsum(np.rint(steps / steps[steps < 1.5 * np.median(steps)].mean()))
    if not _is_even(frames, times) or not np.diff(frames).all():
        raise ValueError("its times are not evenly spaced")
    return frames


def _rate(frames: Floats, times: Floats, name: str) -> float | None:
    frames, times = frames[np.isfinite(times)], times[np.isfinite(times)]
    if len(times) < 3 or not _is_even(frames, times):
        return None
    unit = next((_SECONDS[word] for word in _words(name) if word in _SECONDS), 1)
    rate = float(f"{1 / (np.polyfit(frames - frames[0], times, 1)[0] * unit):.6g}")
    return rate if _CAPTURE_RATES[0] <= rate <= _CAPTURE_RATES[1] else None


def _table(sheet: Sheet, wanted: str | None) -> AreaTable:
    roles = _roles(sheet)
    column = _area_column(sheet, roles, wanted)
    area = sheet.numbers(column)
    _refuse(sheet, np.isinf(area), "the area is infinite")
    first = {role: at for at, role in reversed(roles.items()) if at != column}
    clock = first.get("time", first.get("unnamed time"))
    times = None if clock is None else sheet.numbers(clock)
    if "frame" in first:
        frames = _frames_by_number(sheet, sheet.numbers(first["frame"], counting=True))
    elif times is not None:
        frames = _frames_by_time(sheet, times)
    else:
        frames, steps = np.arange(len(area), dtype=np.float64), np.diff(sheet.lines)
        uneven = np.append(False, steps != steps.min(initial=2))
        _refuse(sheet, uneven, "is the empty row above a frame? Write NaN there, or remove it")
    count = int(frames[-1] - frames[0]) + 1
    if count > 10 * len(area) + 100_000:
        raise ValueError(f"its {len(area)} rows lie over {count} frames")
    whole = np.full(count, np.nan)
    whole[(frames - frames[0]).astype(int)] = area
    fps = None if clock is None or times is None else _rate(frames, times, sheet.unit(clock))
    return AreaTable(whole, fps, int(frames[0]))


def read_area(path: StrPath, column: str | None = None) -> AreaTable:
    """Read an area waveform from a CSV file, with a row for each frame.

    Args:
        path: The file. Titles, empty rows, semicolons, tabs and decimal commas are understood.
        column: The area's column, by name or by number from 1. By default it is the one called
            "area" or "GAW", or the only one that is neither frame nor time.
    """
    path = Path(path)
    with reading(path):
        if file_size(path) > MAX_TABLE_BYTES:
            raise ValueError(f"is past the limit of {MAX_TABLE_BYTES:,} bytes for a table")
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data), "replace")
        if "\0" in text:
            raise ValueError("is not text: save the table as CSV")
        return _table(Sheet(text, lambda name: _role(name) is not None), column)
