"""The capture rate from a `.meta` file. These hold patients' names, so nothing else is taken.

For the same reason no message quotes any of their text.
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path
from typing import Any

from rima.io.errors import read_header_bytes, reading

_BAGLS = ("Sampling rate (Hz)",)
_OPENHSV = ("Video", "Frames per second [Hz]")


def rate_in_meta(path: Path) -> float | None:
    """The rate that BAGLS or OpenHSV wrote, or None if the file states none."""
    with reading(path):
        try:
            document = json.loads(read_header_bytes(path))
        except json.JSONDecodeError as error:
            cause = f"is not valid JSON (line {error.lineno})"
        except (UnicodeError, RecursionError):
            cause = "is not JSON in Unicode"
        except ValueError as error:
            cause = str(error)
        else:
            stated = [(keys[-1], _look_up(document, keys)) for keys in (_BAGLS, _OPENHSV)]
            name, value = next((entry for entry in stated if entry[1] is not None), ("", None))
            if value is None or (rate := _as_rate(value)):
                return None if value is None else rate
            cause = f"'{name}' is not a number above 0"
        raise ValueError(f"{cause}; mend this file, or give the capture rate with --fps")


def _look_up(document: Any, keys: tuple[str, ...]) -> Any:
    for key in keys:
        items = document.items() if isinstance(document, dict) else ()
        matches = (value for name, value in items if name.strip().casefold() == key.casefold())
        document = next(matches, None)
    return document


def _as_rate(value: Any) -> float | None:
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,9}(\.[0-9]{1,2})?\s*", value):
        value = float(value)
    return float(value) if type(value) in (int, float) and 0 < value < sys.maxsize else None
