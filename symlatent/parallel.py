"""Running one function over many inputs on all cores, with results in input order."""

import os
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")

_MOST_DEATHS_IN_A_ROW = 3


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Value], items: Iterable[Item], *, jobs: int, chunk: int = 1
) -> Iterator[Value]:
    """Like `map`, reading `items` only a little ahead. Workers are killed if it is abandoned.

    When a worker dies, the unfinished items run again in new ones, so `function` must bear that.
    """
    if jobs <= 1:
        yield from map(function, items)
        return
    from concurrent.futures.process import BrokenProcessPool

    remaining = iter(items)
    batches = iter(lambda: list(islice(remaining, chunk)), [])
    unfinished: deque[list[Item]] = deque()
    deaths = 0
    while True:
        try:
            with closing(_in_one_pool(function, batches, unfinished, jobs)) as results:
                for values in results:
                    deaths = 0
                    yield from values
            return
        except BrokenProcessPool:
            deaths += 1
            if deaths == _MOST_DEATHS_IN_A_ROW:
                raise


def _in_one_pool(
    function: Callable[[Item], Value],
    batches: Iterator[list[Item]],
    unfinished: deque[list[Item]],
    jobs: int,
) -> Generator[list[Value], None, None]:
    """A batch stays in `unfinished` until its results are handed on, so another pool can go on."""
    from concurrent.futures import ProcessPoolExecutor

    pool = ProcessPoolExecutor(jobs, initializer=_follow_parent)
    try:
        pending = deque(pool.submit(_apply, function, batch) for batch in unfinished)
        while True:
            for batch in islice(batches, 8 * jobs - len(pending)):
                unfinished.append(batch)
                pending.append(pool.submit(_apply, function, batch))
            if not pending:
                return
            values = pending.popleft().result()
            unfinished.popleft()
            yield values
    except BaseException:
        for worker in list((pool._processes or {}).values()):  # public only from Python 3.14
            worker.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _apply(function: Callable[[Item], Value], batch: list[Item]) -> list[Value]:
    return [function(item) for item in batch]


def _follow_parent() -> None:
    """Leave interrupts to the parent, and end when it does, even if it is killed."""
    from multiprocessing import parent_process
    from threading import Thread

    def wait() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
