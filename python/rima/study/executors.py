"""Where tasks run: here, in other processes, or on a Dask cluster."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from rima._optional import needed_for

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Result = TypeVar("Result")
_CONNECTION_SECONDS = 10


def in_processes(
    tasks: Sequence[Callable[[], Result]], workers: int
) -> Iterator[tuple[int, Result | BaseException]]:
    """Yield each task's index and result as it ends. One that crashes takes no other with it."""
    waiting = dict(enumerate(tasks))
    alone = False
    while waiting:
        # A crash breaks the whole pool. Tasks start in order, so the first ones are the suspects.
        batch = dict([next(iter(waiting.items()))]) if alone else dict(waiting)
        with _process_pool(min(workers, len(batch))) as pool:
            for index, result in _results(pool, batch):
                if alone or not isinstance(result, BrokenExecutor):
                    del waiting[index]
                    yield index, result
        alone = not alone


def on_cluster(
    tasks: Sequence[Callable[[], Result]], scheduler: str
) -> Iterator[tuple[int, Result | BaseException]]:
    """The same on Dask, which itself gives a lost worker's tasks to the others."""
    with needed_for("--scheduler"):
        from distributed import Client

    try:
        client = Client(scheduler, timeout=_CONNECTION_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ConnectionError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield from _results(client.get_executor(pure=False), dict(enumerate(tasks)))  # type: ignore[no-untyped-call]


def _results(
    executor: Executor, tasks: dict[int, Callable[[], Result]]
) -> Iterator[tuple[int, Result | BaseException]]:
    futures = {}
    with suppress(BrokenExecutor):
        for index, task in tasks.items():
            futures[executor.submit(task)] = index
    for future in as_completed(futures):
        try:
            result: Result | BaseException = future.result()
        except Exception as error:
            result = error
        yield futures[future], result


@contextmanager
def _process_pool(workers: int) -> Iterator[Executor]:
    """Processes that end with this block, or with this process however it ends."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_start_worker, initargs=(lifeline,))
    with lifeline, pool, held:
        yield pool


def _start_worker(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with suppress(OSError):
            lifeline.poll(None)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_parent, daemon=True).start()
