"""The `threads=` argument."""

import operator
import os


def thread_count(threads: int | None) -> int:
    """The threads to use: as asked, or one for each core that this process may run on."""
    if threads is None:
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
    if operator.index(threads) < 1:
        raise ValueError(f"threads must be at least 1, got {threads}")
    return operator.index(threads)
