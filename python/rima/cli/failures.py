"""How the command shows what went wrong."""

import sys
from contextvars import ContextVar

from rima._faults import trace_of
from rima.io.errors import explain, printable

TRACEBACK_OPTION = "--traceback"
shows_tracebacks = ContextVar("shows_tracebacks", default=False)


def print_error(error: BaseException) -> None:
    """Show an error of this process."""
    print_failure(explain(error), trace_of(error))


def print_failure(line: str, trace: str) -> None:
    """One line on stderr, after the traceback if that was asked for."""
    lines = map(printable, trace.splitlines()) if shows_tracebacks.get() else ()
    print(*lines, f"rima: {line}", sep="\n", file=sys.stderr, flush=True)
