"""Folders of results. A hidden record in each says whose it is and what rima wrote there."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from rima._atomic import replacing
from rima.io.tables import write_json

FORMAT_VERSION = 1
RECORD = ".rima.json"
TABLES_RECORD = ".rima-tables.json"
_PARTIAL = ".rima-partial-"
_LONGEST_NAME_BYTES = 200


def digest(data: bytes) -> str:
    """What stands for some bytes in a record."""
    return hashlib.sha256(data).hexdigest()[:32]


def _file_digest(path: Path) -> str | None:
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


@dataclass(frozen=True)
class Record:
    """`files` gives each file's digests: two while one version replaces another."""

    owner: str = ""
    files: dict[str, list[str]] = field(default_factory=dict)
    job: str | None = None  # Stands for the input's state and the settings, once all is written.
    table: str = ""
    row: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Record | None:
        """The record in this file, if it holds one."""
        try:
            match json.loads(path.read_bytes()):
                case {
                    "format_version": 1,
                    "owner": str(owner),
                    "files": dict(files),
                    "job": str() | None as job,
                    "table": str(table),
                    "row": dict(row),
                } if all(_is_entry(*entry) for entry in files.items()):
                    return cls(owner, files, job, table, row)
        except (OSError, ValueError, RecursionError):
            pass
        return None

    def write(self, path: Path) -> None:
        """Store the record."""
        write_json(path, {"format_version": FORMAT_VERSION, **asdict(self)})

    def wrote(self, path: Path) -> bool:
        """Whether the file is still as rima wrote it."""
        return _file_digest(path) in self.files.get(path.name, ())

    def expecting(self, digests: dict[str, list[str]]) -> Record:
        """The record for the time during which these files take the place of the present ones."""
        files = {name: self.files.get(name, []) + new for name, new in digests.items()}
        return replace(self, files=self.files | files, job=None)


def _is_entry(name: str, digests: object) -> bool:
    return Path(name).name == name != ".." and isinstance(digests, list)


def numbered(stem: str, suffix: str = "") -> Iterator[str]:
    """`a`, `a-2`, `a-3` and so on."""
    yield f"{stem}{suffix}"
    yield from (f"{stem}-{number}{suffix}" for number in count(2))


def folder_name(stem: str) -> str:
    """A name that is neither hidden nor too long."""
    name = os.fsencode(stem)[:_LONGEST_NAME_BYTES].decode(errors="ignore")
    return name.lstrip(".").rstrip(". ") or "input"


def finished(folder: Path, job: str) -> Record | None:
    """The folder's record, if this very job has left all its files there."""
    record = Record.read(folder / RECORD)
    if record and record.job == job and all(record.wrote(folder / name) for name in record.files):
        return record
    return None


def mark_outdated(folder: Path, owner: str) -> None:
    """Keep earlier results that could not be redone, but no longer as a row of the table."""
    record = Record.read(folder / RECORD)
    if record and record.owner == owner:
        with suppress(OSError):
            replace(record, job=None).write(folder / RECORD)


@contextmanager
def staging(out: Path, owner: str) -> Iterator[Path]:
    """A hidden folder in which results are made before they are published."""
    folder = out / f"{_PARTIAL}{owner}-{os.urandom(4).hex()}"
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove_leftovers(out: Path, owners: set[str]) -> None:
    """Remove what killed runs on these inputs had half made."""
    for folder in out.glob(f"{_PARTIAL}*-*"):
        if folder.name.removeprefix(_PARTIAL).partition("-")[0] in owners:
            shutil.rmtree(folder, ignore_errors=True)


def publish(staged: Path, wanted: Path, record: Record) -> Path:
    """Move staged results to the wanted folder or, if another has taken it, to the next free."""
    files = {path.name: [_file_digest(path) or ""] for path in staged.iterdir()}
    record = replace(record, files=files)
    record.write(staged / RECORD)
    names = numbered(wanted.name)
    while True:
        folder = wanted.with_name(next(names))
        earlier = Record.read(folder / RECORD)
        if earlier and earlier.owner == record.owner:
            _renew(folder, earlier, staged, record)
            return folder
        try:
            return staged.rename(folder)  # It fails on a file, and on a folder with anything in it.
        except OSError:
            if not os.path.lexists(folder):
                raise


def _renew(folder: Path, earlier: Record, staged: Path, record: Record) -> None:
    """Replace earlier results. At no moment do old and new files stand side by side."""
    for name in record.files.keys() - earlier.files.keys():
        if os.path.lexists(folder / name):
            raise FileExistsError(f"{folder / name} is in the way, and rima did not write it")
    earlier.expecting(record.files).write(folder / RECORD)
    for leftover in folder.glob(f"{_PARTIAL}*"):
        leftover.unlink()
    for path in (folder / name for name in earlier.files):
        if earlier.wrote(path):
            path.unlink()
        elif os.path.lexists(path):
            kept = (folder / name for name in numbered(f"{path.stem}-edited", path.suffix))
            path.rename(next(free for free in kept if not os.path.lexists(free)))
    for name in (*record.files, RECORD):
        (staged / name).replace(folder / name)


def write_table(wanted: Path, content: bytes) -> Path:
    """Write a table under the wanted name or, if that file is a user's, under the next free."""
    record_path = wanted.with_name(TABLES_RECORD)
    record = Record.read(record_path) or Record()
    paths = map(wanted.with_name, numbered(wanted.stem, wanted.suffix))
    path = next(path for path in paths if not os.path.lexists(path) or record.wrote(path))
    written = {path.name: [digest(content)]}
    record.expecting(written).write(record_path)
    with replacing(path) as partial:
        partial.write_bytes(content)
    replace(record, files=record.files | written).write(record_path)
    return path
