"""What the commands share: options, progress, and how a study is shown."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rima._optional import needed_for
from rima.cli.failures import print_failure
from rima.io.errors import printable

if TYPE_CHECKING:
    from rima.study import Outcome, Progress, Study

DEFAULT_OUT = Path("rima-results")

Out = Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for results.")]
Fps = Annotated[
    float | None,
    typer.Option(metavar="N", help="The capture rate in frames/s, if the files don't give it."),
]
Threads = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="How many cores to use.  [default: all]")
]

_RATE_SOURCES = {
    "user": "the user",
    "sidecar": "the sidecar file",
    "timestamps": "the frames' timestamps",
    "header": "the camera's header",
    "container": "the container",
}


def frame_range(text: str, option: str) -> slice:
    """`A:B`, as Python slices."""
    if not (match := re.fullmatch(r"(-?\d{1,12})?:(-?\d{1,12})?", text.strip())):
        raise ValueError(f"{option} must be A:B, such as 100:400, 100: or :400, not {text}")
    return slice(*(int(end) if end else None for end in match.groups()))


def rate_text(fps: float | None, source: str | None) -> str:
    """A capture rate and where it came from."""
    if fps is None:
        return "unknown, so times and hertz stay empty; --fps supplies it"
    return f"{fps:.6g} frames/s, from {_RATE_SOURCES.get(source or '', source)}"


def fact_lines(facts: Iterable[tuple[str, str]]) -> str:
    """Names and values in two columns."""
    return "\n".join(printable(f"  {name:<22} {value}") for name, value in facts)


def run_study(
    study: Study,
    show: Callable[[Outcome], str],
    *,
    threads: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Run a study, print `show` of each result and one line for each failure, and write the table.

    If an input failed, the command then exits with status 1.
    """
    total, done, failed, reused = len(study.inputs), 0, 0, 0
    with progress_bar() as bar:

        def within_input(frames_done: int, frames: int) -> None:
            bar(done * frames + frames_done, total * frames)

        for outcome in study.run(threads, scheduler, within_input):
            done, reused = done + 1, reused + outcome.reused
            if outcome.error:
                failed += 1
                print_failure(outcome.error, outcome.trace)
            else:
                print("\n".join(map(printable, show(outcome).split("\n"))), flush=True)
            bar(done, total)
    table = study.write_table()
    if total > 1 or reused or table.name != study.table:
        counts = f"{total - failed - reused} done, {reused} up to date, {failed} failed"
        print(printable(f"{table}: {counts}"))
    if failed:
        raise typer.Exit(1)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A function of (done, total) that draws a bar, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    with needed_for("the progress bar"):
        from rich import progress
        from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
