"""CSV and JSON that spreadsheets and other programs read without surprises."""

from __future__ import annotations

import csv
import io
import json
import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rima._atomic import replacing
from rima.io.errors import printable

# Spreadsheets in many countries also start a cell after a semicolon.
_FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")


def plain(value: Any) -> Any:
    """The same data in JSON's types. NaN and infinity become None."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value


def cell(value: Any) -> str:
    """A CSV cell: empty for None and NaN, and never a formula."""
    value = plain(value)
    if value is None:
        return ""
    if isinstance(value, str):
        return _FORMULA_START.sub(r"\1'", printable(value))
    return format(value, ".10g") if isinstance(value, float) else str(value)


def csv_bytes(header: Sequence[str], rows: Iterable[Iterable[Any]]) -> bytes:
    """A table as UTF-8. Without a byte-order mark, Excel would garble all but ASCII."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)
    table = text.getvalue()
    return table.encode("ascii" if table.isascii() else "utf-8-sig")


def write_json(path: Path, value: Any) -> None:
    """Write strict JSON, whole or not at all."""
    with replacing(path) as partial:
        partial.write_text(json.dumps(plain(value), indent=2) + "\n", encoding="ascii")
