"""The columns of numbers in a table, as spreadsheets save it."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from rima.voice._signal import Floats

_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-"}
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")
_UNIT = re.compile(r"[(\[].*[)\]]|(pixels?|[^\W\d]{1,3})\^?2?|[-#]?", re.IGNORECASE)
# A typeset minus, and the apostrophes and spaces that part thousands.
_SPELLINGS = str.maketrans("\u2212", "-", "'\u2019 \xa0\u202f")
_MOST_TITLE_ROWS = 100


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.translate(_SPELLINGS)))


def _is_text(row: list[str]) -> bool:
    return not any(map(_is_number, row)) and not all(cell.lower() in _MISSING for cell in row)


def _separator(text: str) -> str:
    """The mark that most of the last lines hold."""
    lines = [line for line in text[-4000:].splitlines() if line.strip()][-20:]
    in_most = (mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) > len(lines))
    return next(in_most, ",")


class Sheet:
    """A header and the rows under it, without titles, comments and empty rows.

    Attributes:
        header: The columns' names; empty if there are none.
        lines: Each row's line in the file.
        columns: The indices of the columns that hold numbers.
    """

    def __init__(self, text: str, is_name: Callable[[str], bool]) -> None:
        self._separator = _separator(text)
        self._split(text, is_name)
        if self._separator == "," and len(self.header) == 1 and self.columns == [0, 1]:
            self._separator = ";"  # It is one column, with decimal commas.
            self._split(text, is_name)

    def _split(self, text: str, is_name: Callable[[str], bool]) -> None:
        source = io.StringIO(text, newline=None)
        reader = csv.reader(source, delimiter=self._separator, skipinitialspace=True)
        rows = [
            (reader.line_num, list(map(str.strip, row))) for row in reader if "".join(row).strip()
        ]
        top = [row for _, row in rows[:_MOST_TITLE_ROWS]]
        wordy = [index for index, row in enumerate(top) if _is_text(row)]
        named = [index for index in wordy if any(map(is_name, top[index]))]
        # The header is the last row that names a known column; under it may come a row of units.
        first = named[-1] + 1 if named else min(set(range(len(top) + 1)).difference(wordy))
        self.header = top[first - 1] if first else []
        if first in wordy and all(map(_UNIT.fullmatch, top[first])):
            units, first = iter(top[first]), first + 1
            self.header = [f"{name} {next(units, '')}".strip() for name in self.header]
        rows = [(line, row) for line, row in rows[first:] if row[0][:2] not in ("# ", "#")]
        self.lines, self._rows = [line for line, _ in rows], [row for _, row in rows]
        sample = self._rows[:: max(len(rows) // 200, 1)]
        self.columns = sorted(
            {at for row in sample for at, cell in enumerate(row) if _is_number(cell)}
        )
        if not self.columns:
            raise ValueError("holds no numbers parted by commas, semicolons or tabs")
        for line, row in rows:
            if len(self.header) > 1 and any(row[len(self.header) :]):
                raise ValueError(f"line {line} has more cells than the header has names")

    def name(self, column: int) -> str:
        """A column's name, or nothing."""
        return self.header[column] if column < len(self.header) else ""

    def numbers(self, column: int, *, counting: bool = False) -> Floats:
        """A column's values, NaN where it has none. In a `counting` one, 1,000 is a thousand."""
        cells = [row[column] if column < len(row) else "" for row in self._rows]
        cells = "\0".join(cells).translate(_SPELLINGS).split("\0")
        decimal = self._decimal_mark(cells, counting)
        marks = {ord(mark): "." if mark == decimal else None for mark in ".,"}
        values = []
        for line, cell in zip(self.lines, cells, strict=True):
            whole, _, fraction = cell.partition(decimal or " ")
            if cell.lower() in _MISSING:
                values.append(np.nan)
            elif not _NUMBER.fullmatch(cell) or "." in fraction or "," in fraction:
                raise ValueError(f"line {line}: {cell!r:.40} is not a number")
            elif ("." in whole or "," in whole) and not _GROUPED.fullmatch(whole):
                raise ValueError(f"line {line}: {cell!r:.40} has another decimal mark than others")
            else:
                values.append(float(cell.translate(marks)))
        return np.array(values)

    def _decimal_mark(self, cells: list[str], counting: bool) -> str:
        """The column's decimal mark, or nothing if its marks part thousands."""
        marked = [index for index, cell in enumerate(cells) if "." in cell or "," in cell]
        for cell in (cells[index] for index in marked):
            if ("." in cell and "," in cell) or not _GROUPED.fullmatch(cell):
                return cell[max(cell.rfind("."), cell.rfind(","))]
        if counting or not marked:
            return ""
        # Every mark has three digits behind it. Decimals would be written so in every cell.
        example, usual = cells[marked[0]], "," if self._separator == ";" else "."
        has_plain = any(cell.isdigit() and cell.strip("0") for cell in cells)
        if usual in example and not has_plain:
            return usual
        if self._separator == "," and "," in example:
            return ""
        raise ValueError(
            f"line {self.lines[marked[0]]}: {example!r} could be a decimal or thousands; "
            "save the table without marks between thousands"
        )
