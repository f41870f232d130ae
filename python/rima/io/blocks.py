"""From a reader's pieces to blocks of one size, made ready on another thread."""

from __future__ import annotations

import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from itertools import islice, takewhile
from typing import Any, TypeVar

import numpy as np

Frames = np.ndarray[Any, np.dtype[Any]]
Item = TypeVar("Item")
Result = TypeVar("Result")

# Handing work to a thread costs about as much as decoding a small frame.
_BATCH = 8


def regroup(pieces: Iterable[Frames], size: int) -> Generator[Frames]:
    """The same frames in blocks of `size`. A piece that is a whole block is not copied."""
    spare: list[Frames] = []
    block, filled = None, 0
    for piece in pieces:
        if block is None and len(piece) == size and piece[0].flags.c_contiguous:
            yield piece
            continue
        while len(piece):
            if block is None:
                block, filled = _borrow(spare, (size, *piece.shape[1:]), piece.dtype), 0
            count = min(len(piece), size - filled)
            block[filled : filled + count] = piece[:count]
            piece, filled = piece[count:], filled + count
            if filled == size:
                yield block
                block = None
    if block is not None:
        yield block[:filled]


def _borrow(spare: list[Frames], shape: tuple[int, ...], dtype: np.dtype[Any]) -> Frames:
    """An array whose memory returns to `spare` once no view of it is left.

    Fresh memory costs as much to touch as a frame costs to copy.
    """
    memory = spare.pop() if spare else np.empty(shape, dtype)
    lent = np.frombuffer(memory.data, dtype)
    weakref.finalize(lent, spare.append, memory)
    return lent.reshape(shape)


def ahead(
    pieces: Generator[Frames], group: Callable[[Iterable[Frames]], Iterator[Frames]]
) -> Generator[Frames]:
    """Yield `group(pieces)`, while a thread works on the next block."""
    import threading
    from concurrent.futures import ThreadPoolExecutor

    # Checked at every piece, so that Ctrl-C need not wait for a whole block to be decoded.
    abandoned = threading.Event()
    blocks = group(takewhile(lambda _: not abandoned.is_set(), pieces))
    reader = ThreadPoolExecutor(1, thread_name_prefix="rima-reader")
    # The reader keeps a block until the caller is done with it, and so is the one to unmap it.
    handed: deque[Frames | None] = deque()

    def read_next() -> None:
        while len(handed) > 1:
            handed.popleft()
        handed.append(next(blocks, None))

    try:
        reader.submit(read_next).result()
        while (block := handed[-1]) is not None:
            coming = reader.submit(read_next)
            yield block
            coming.result()
    finally:
        abandoned.set()
        reader.shutdown()
        pieces.close()


def map_on_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Generator[Result]:
    """`map`, in order, working only a little ahead of the caller."""
    from concurrent.futures import Future, ThreadPoolExecutor

    if threads == 1:
        yield from map(function, items)
        return
    items = iter(items)
    coming: deque[Future[list[Result]]] = deque()
    with ThreadPoolExecutor(threads, thread_name_prefix="rima-decoder") as pool:
        while batch := list(islice(items, _BATCH)):
            coming.append(pool.submit(list, map(function, batch)))
            if len(coming) > threads + 1:
                yield from coming.popleft().result()
        while coming:
            yield from coming.popleft().result()
