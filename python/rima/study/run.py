"""A study: a folder of results for each input, and one table of them all."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import rima
from rima._faults import trace_of
from rima._threads import thread_count
from rima.io.errors import describe, explain
from rima.io.listing import natural_key
from rima.io.tables import csv_bytes, plain
from rima.study import folders
from rima.study.folders import RECORD, Record
from rima.study.inputs import state_of

Row = dict[str, Any]
Progress = Callable[[int, int], None]
_LEADING_COLUMNS = ("input", "folder", "status", "error")


class Workplace(NamedTuple):
    """What the work on one input is given."""

    folder: Path  # Empty. Its files are published together if the work returns.
    threads: int
    progress: Progress | None
    name: str  # The input as the user named it.


# Reads an input, writes files, and returns its row of the table. It must survive pickling.
Work = Callable[[Path, Workplace], Row]


class Outcome(NamedTuple):
    """What became of one input."""

    input: Path
    folder: Path | None = None
    row: Row | None = None
    error: str | None = None
    reused: bool = False
    trace: str = ""  # The error's traceback, as text, which can leave a worker process.


@dataclass(frozen=True)
class _Task:
    work: Work
    input: Path
    source: Path  # Absolute, as is the folder: a worker may stand anywhere.
    folder: Path
    record: Record

    def __call__(self, threads: int, progress: Progress | None = None) -> Outcome:
        try:
            with folders.staging(self.folder.parent, self.record.owner) as staged:
                place = Workplace(staged, threads, progress, str(self.input))
                row = plain({"input": self.input, **self.work(self.source, place)})
                folder = folders.publish(staged, self.folder, replace(self.record, row=row))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in Rust is no Exception.
            return self.failure(error)
        return Outcome(self.input, folder, row)

    def failure(self, error: BaseException) -> Outcome:
        folders.mark_outdated(self.folder, self.record.owner)
        cause = explain(error).replace(str(self.source), str(self.input))
        name = describe(ValueError(self.input))
        line = cause if cause.startswith(name) else f"{name}: {cause}"
        return Outcome(self.input, error=line, trace=trace_of(error))


@dataclass
class Study:
    """One piece of work for each input.

    Attributes:
        command: Results of different commands never share a folder.
        settings: Everything beside the input that the results depend on. A change redoes them.
        table: The file name of the table in `out`.
        stem: Gives the name that an input's folder should have.
    """

    command: str
    work: Work
    inputs: Sequence[Path]
    out: Path
    settings: Mapping[str, Any]
    table: str = "cohort.csv"
    stem: Callable[[Path], str] | None = None
    _outcomes: dict[Path, Outcome] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.inputs = list({_place(path): path for path in self.inputs}.values())

    def run(
        self,
        threads: int | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Iterator[Outcome]:
        """Yield each input's outcome once it is known. `progress` follows this process's work."""
        cores = thread_count(threads)
        if self.out.exists() and not self.out.is_dir():
            raise NotADirectoryError(f"{self.out} is a file, so it cannot take the results")
        self.out.mkdir(parents=True, exist_ok=True)
        tasks = list(self._tasks())
        owners = {task.record.owner for task in tasks}
        folders.remove_leftovers(self.out, owners)
        pending = []
        for task in tasks:
            if record := folders.finished(task.folder, task.record.job or ""):
                yield self._note(Outcome(task.input, task.folder, record.row, reused=True))
            else:
                pending.append(task)

        try:
            if scheduler is None and min(cores, len(pending)) <= 1:
                yield from (self._note(task(cores, progress)) for task in pending)
            elif pending:
                yield from map(self._note, _spread(pending, threads, scheduler))
        finally:
            folders.remove_leftovers(self.out, owners)

    def write_table(self) -> Path:
        """Write a row for each input, and for each that earlier runs left in `out`."""
        rows = [_table_row(self._outcomes[path]) for path in self.inputs]
        owners = {self._owner(path) for path in self.inputs}
        earlier = [
            _table_row(Outcome(Path(str(record.row.get("input"))), folder, record.row))
            for folder, record in self._records()
            if record.table == self.table and record.job and record.owner not in owners
        ]
        if earlier:
            rows = sorted(earlier + rows, key=lambda row: natural_key(row["input"]))
        columns = list(dict.fromkeys(name for row in rows for name in (*_LEADING_COLUMNS, *row)))
        content = csv_bytes(columns, ([row.get(name) for name in columns] for row in rows))
        return folders.write_table(self.out / self.table, content)

    def _note(self, outcome: Outcome) -> Outcome:
        if outcome.folder:
            outcome = outcome._replace(folder=self.out / outcome.folder.name)
        self._outcomes[outcome.input] = outcome
        return outcome

    def _owner(self, path: Path) -> str:
        return folders.digest(ascii((self.command, str(_place(path)))).encode())

    def _records(self) -> Iterator[tuple[Path, Record]]:
        for folder in sorted(self.out.iterdir(), key=natural_key):
            if not folder.name.startswith(".") and (record := Record.read(folder / RECORD)):
                yield folder, record

    def _tasks(self) -> Iterator[_Task]:
        """Folders are named here, before any work, so that names never depend on timing."""
        known: dict[str, str] = {}
        for folder, record in self._records():
            known.setdefault(record.owner, folder.name)
        present = (entry for entry in self.out.iterdir() if not _is_empty_folder(entry))
        taken = {self.table.casefold(), *(entry.name.casefold() for entry in present)}
        names: dict[str, Iterator[str]] = {}
        for path in self.inputs:
            owner, source = self._owner(path), _place(path)
            if owner not in known:
                stem = source.name if source.is_dir() else source.stem
                stem = folders.folder_name(self.stem(source) if self.stem else stem)
                candidates = names.setdefault(stem, folders.numbered(stem))
                known[owner] = next(name for name in candidates if name.casefold() not in taken)
                taken.add(known[owner].casefold())
            job = json.dumps(plain([rima.__version__, self.settings, state_of(source)]))
            record = Record(owner, job=folders.digest(job.encode()), table=self.table)
            yield _Task(self.work, path, source, self.out.absolute() / known[owner], record)


def _spread(tasks: list[_Task], threads: int | None, scheduler: str | None) -> Iterator[Outcome]:
    from rima.study import executors

    if scheduler is None:
        workers = min(thread_count(threads), len(tasks))
        each = thread_count(threads) // workers
        results = executors.in_processes([partial(task, each) for task in tasks], workers)
    else:
        results = executors.on_cluster([partial(task, threads or 1) for task in tasks], scheduler)
    for index, result in results:
        yield tasks[index].failure(result) if isinstance(result, BaseException) else result


def _place(path: Path) -> Path:
    """Where an input is, however it was named. Two links to one file remain two inputs."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name


def _is_empty_folder(path: Path) -> bool:
    try:
        return not path.is_symlink() and next(path.iterdir(), None) is None
    except OSError:
        return False


def _table_row(outcome: Outcome) -> Row:
    return {
        **(outcome.row or {}),
        "input": str(outcome.input),
        "folder": outcome.folder and outcome.folder.name,
        "status": "failed" if outcome.error else "ok",
        "error": outcome.error,
    }
