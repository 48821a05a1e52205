"""Spreads a stream of work over several cores, in order and in constant memory."""

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from gridpress.errors import GridpressError

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_BY_DEFAULT = 64
"""Each slot takes a connection, and a stock Postgres allows a hundred."""
SECONDS_ALONE = 1.0
"""Other processes take about this long to start, so less work than that is done without them."""

_SECONDS_PER_CHUNK = 0.1
_LARGEST_CHUNK = 200
_CHUNKS_PER_WORKER = 4


def default_slots() -> int:
    """One for each core that this process may use."""
    from celery.utils.sysinfo import cpu_budget  # The processes below need no Celery.

    return min(int(cpu_budget(use_cgroup_quota=True).count), MOST_BY_DEFAULT)


def map_in_order(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    prepare: Callable[[], object] = lambda: None,
) -> Generator[Result, None, None]:
    """`map`, with `workers` processes if the work is long enough. All must be picklable.

    `prepare` runs before they start, to compile once what each would otherwise compile itself.
    """
    remaining = iter(items)
    # The first item is not timed, as it loads the engine.
    yield from map(function, islice(remaining, 1))
    started = time.monotonic()
    for done, item in enumerate(remaining):
        if workers > 1 and time.monotonic() - started >= SECONDS_ALONE:
            size = int(done * _SECONDS_PER_CHUNK / (time.monotonic() - started or 1))
            size = max(1, min(size, _LARGEST_CHUNK))
            prepare()
            yield from _in_parallel(function, chain([item], remaining), workers, size)
            return
        yield function(item)


def _in_parallel(
    function: Callable[[Item], Result], items: Iterator[Item], workers: int, chunk_size: int
) -> Iterator[Result]:
    # Spawned, as forked workers would share the database's connections and the servers' locks.
    context = multiprocessing.get_context("spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(workers, context, initializer=_watch, initargs=(lifeline,))
    pending: deque[Future[list[Result]]] = deque()
    try:
        while chunk := list(islice(items, chunk_size)):
            pending.append(pool.submit(_map_chunk, function, chunk))
            if len(pending) >= workers * _CHUNKS_PER_WORKER:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenProcessPool:
        raise GridpressError("a worker process died; run the command again") from None
    finally:
        our_end.close()
        pool.shutdown()
        lifeline.close()


def _watch(lifeline: Connection) -> None:
    """End this worker when the other end closes, as it does even if its owner is killed."""

    def end_with_owner() -> None:
        wait([lifeline])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=end_with_owner, daemon=True).start()


def _map_chunk(function: Callable[[Item], Result], chunk: list[Item]) -> list[Result]:
    return [function(item) for item in chunk]
