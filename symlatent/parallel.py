"""Running one function over many inputs on all cores, with results in input order."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Value], items: Iterable[Item], *, jobs: int, chunk: int = 1
) -> Iterator[Value]:
    """Like `map`, reading `items` only a little ahead. Workers are killed if it is abandoned."""
    if jobs <= 1:
        yield from map(function, items)
        return
    from concurrent.futures import Future, ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_leave_interrupts_to_parent)
    pending: deque[Future[list[Value]]] = deque()
    remaining = iter(items)
    try:
        while batch := list(islice(remaining, chunk)):
            pending.append(pool.submit(_apply, function, batch))
            if len(pending) >= 8 * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BaseException:
        for worker in list((pool._processes or {}).values()):  # public only from Python 3.14
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _apply(function: Callable[[Item], Value], batch: list[Item]) -> list[Value]:
    return [function(item) for item in batch]


def _leave_interrupts_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
