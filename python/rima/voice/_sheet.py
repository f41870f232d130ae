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

_MISSING = {"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "#div/0!", "#value!", "#num!"}
_SUMMARIES = {"mean", "average", "median", "sum", "total", "min", "max", "sd", "std", "stdev"}
_NUMBER = re.compile(r"[+-]?[.,]?\d[\d.,]*([eE][+-]?\d+)?|[+-]?(?i:inf|infinity)")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,]\d{3})+")
_UNIT = re.compile(
    r"[(\[].*[)\]]|.*(pixel|second|frame).*|a\.u\.|[^\W\d]{1,4}\^?2?|[-#]?", re.IGNORECASE
)
_WITH_UNIT = re.compile(r"(.*\d)\s*([mu\xb5\u03bc]?s|m?sec|(?:px|pixels?|mm)(?:\^?2|²)?)")
# The apostrophes and spaces that part thousands.
_THOUSANDS = re.compile(r"['\u2019 \xa0\u202f](?<=\d.)(?=\d{3}(?!\d))")
_SPACED_NUMBERS = re.compile(r'("?([-+.,\deE]*\d|(?i:nan?))"?( +|$)){2,}')
_MOST_TITLE_ROWS = 100


def _respelt(text: str) -> str:
    return _THOUSANDS.sub("", text.replace("\u2212", "-"))


def _is_number(cell: str) -> bool:
    with_unit = _WITH_UNIT.fullmatch(cell)
    return bool(_NUMBER.fullmatch(_respelt(with_unit[1] if with_unit else cell)))


def _is_text(row: list[str]) -> bool:
    return not any(map(_is_number, row)) and not all(cell.lower() in _MISSING for cell in row)


def _separator(text: str) -> str:
    """The mark that most of the last lines hold."""
    lines = [line.strip(" ") for line in text[-4000:].splitlines() if line.strip()][-20:]
    spaced = [line for line in lines if _SPACED_NUMBERS.fullmatch(line)]
    # "1 234" is one number, unless what stands before the space counts the rows.
    if 2 * len(spaced) > len(lines) and (
        not all(map(_is_number, spaced)) or len({line.split()[0] for line in spaced}) == len(spaced)
    ):
        return " "
    in_most = (mark for mark in "\t;|," if 2 * sum(mark in line for line in lines) > len(lines))
    return next(in_most, ",")


def _header(top: list[list[str]], is_name: Callable[[str], bool]) -> tuple[list[str], int]:
    """The columns' names with their units, and the index of the first row under them."""
    if top and top[0] == ["", "0"]:  # As pandas names a series that has no name.
        return top[0], 1
    wordy = [index for index, row in enumerate(top) if _is_text(row)]
    named = [index for index in wordy if any(map(is_name, top[index]))]
    # The header is the last row that names a known column; under it may come a row of units.
    first = named[-1] + 1 if named else min(set(range(len(top) + 1)).difference(wordy))
    header = top[first - 1] if first else []
    below = top[first] if first < len(top) else []
    if (first in wordy or below.count("-") > 1) and all(map(_UNIT.fullmatch, below)):
        units = iter(below)
        return [f"{name} {next(units, '')}".strip() for name in header], first + 1
    if first in wordy and not any(header[1:]) and len(header[0].split()) > 2:
        header, skipped = _header(top[first:], is_name)  # A title, such as "Area over time".
        first += skipped
    return header, first


class Sheet:
    """A header and the rows under it, without titles, comments and empty rows.

    Attributes:
        header: The columns' names; empty if there are none.
        lines: Each row's line in the file.
        columns: The indices of the columns that hold numbers.
    """

    def __init__(self, text: str, is_name: Callable[[str], bool]) -> None:
        self._separator = _separator(text)
        self._units: dict[int, str] = {}
        self._split(text, is_name)
        if self._separator == "," and len(self.header) == 1 and self.columns == [0, 1]:
            self._separator = ";"  # It is one column, with decimal commas.
            self._split(text, is_name)

    def _split(self, text: str, is_name: Callable[[str], bool]) -> None:
        if self._separator == " ":  # A unit in brackets belongs to the name before it.
            text = re.sub(
                r"(?<! ) ++(?=[(\[])|^# ++(?=.*+\n *+[-\d])", "", text, flags=re.MULTILINE
            )
        # pandas writes a missing value in a single column as "".
        lines = io.StringIO(text, newline=None)
        source = ("nan" if line.strip() == '""' else line for line in lines)
        reader = csv.reader(source, delimiter=self._separator, skipinitialspace=True)
        rows = [
            (reader.line_num, list(map(str.strip, row))) for row in reader if "".join(row).strip()
        ]
        self.header, first = _header([row for _, row in rows[:_MOST_TITLE_ROWS]], is_name)
        rows = [(line, row) for line, row in rows[first:] if row[0][:2] not in ("# ", "#")]
        self.lines, self._rows = [line for line, _ in rows], [row for _, row in rows]
        sample = self._rows[:: max(len(rows) // 200, 1)]
        self.columns = sorted(
            {at for row in sample for at, cell in enumerate(row) if _is_number(cell)}
        )
        if not self.columns:
            raise ValueError("holds no numbers parted by commas, semicolons, tabs or spaces")
        self._check_rows()
        for column in self.columns:
            self._move_unit_to_header(column)

    def _check_rows(self) -> None:
        names, first = len(self.header), list(filter(None, self._rows[0]))
        if first == ["-"]:
            raise ValueError(
                f"line {self.lines[0]}: is '-' a unit or a frame? Remove it, or write NaN there"
            )
        if self._separator == " " and names and len(first) != len(list(filter(None, self.header))):
            raise ValueError("its header does not fit its columns: part them by commas or tabs")
        for line, row in zip(self.lines, self._rows, strict=True):
            if names > 1 and any(row[names:]):
                raise ValueError(f"line {line} has more cells than the header has names")
        for line, row in zip(self.lines[-10:], self._rows[-10:], strict=True):
            if row[0].lower().rstrip(":") in _SUMMARIES:
                raise ValueError(f"line {line}: {row[0]!r} is no frame: remove that row")

    def _move_unit_to_header(self, column: int) -> None:
        """Read "0.25 ms" as 0.25 in a column of ms, if no cell has another unit."""
        rows = [row for row in self._rows if column < len(row)]
        if not any(_WITH_UNIT.fullmatch(row[column]) for row in rows[:_MOST_TITLE_ROWS]):
            return
        found = [(row, match) for row in rows if (match := _WITH_UNIT.fullmatch(row[column]))]
        if len(units := {match[2] for _, match in found}) > 1:
            raise ValueError(f"column {column + 1} mixes units: {', '.join(sorted(units))}")
        for row, match in found:
            row[column] = match[1]
        self._units[column] = units.pop()

    def name(self, column: int) -> str:
        """A column's name, or nothing."""
        return self.header[column] if column < len(self.header) else ""

    def unit(self, column: int) -> str:
        """The words that give a column's unit: those in its cells, or else its name."""
        return self._units.get(column) or self.name(column)

    def numbers(self, column: int, *, counting: bool = False) -> Floats:
        """A column's values, NaN where it has none. In a `counting` one, 1,000 is a thousand."""
        cells = [row[column] if column < len(row) else "" for row in self._rows]
        cells = _respelt("\0".join(cells)).split("\0")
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
