"""Work on a user's font, picture or PDF, in a process with a cap on its time and memory.

A file of 2 KB can ask a library for endless work or memory, or crash it. Then only that process
ends, and the file is refused.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from gridpress.errors import RequestError

T = TypeVar("T")

MOST_MEGABYTES = 1536
MOST_SECONDS = 10
"""Of the processor's time, so that a busy machine refuses no more than an idle one."""
_SECONDS_PER_MEGABYTE = 3
"""A large file has so many more."""
_SLOWEST = 10
"""How many times as long it may take by the clock."""

_turns = threading.Semaphore(2)
"""Many requests at once must not multiply the memory."""


def capped(work: Callable[..., T], data: bytes, *arguments: object) -> T:
    """The result of `work(data, *arguments)`, which must be a module's own function."""
    seconds = MOST_SECONDS + _SECONDS_PER_MEGABYTE * len(data) // 2**20
    too_slow = f"takes over {seconds} s to draw; save a simpler copy"
    # Each of NumPy's threads would set aside a share of the memory.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    try:
        with _turns:
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__, str(seconds)],
                input=pickle.dumps((work, data, *arguments)),
                capture_output=True,
                timeout=seconds * _SLOWEST,
                env=environment,
            )
    except subprocess.TimeoutExpired:
        raise RequestError(too_slow) from None
    if done.returncode == -signal.SIGXCPU:
        raise RequestError(too_slow)
    if done.returncode:
        words = f"is damaged, or needs over {MOST_MEGABYTES:,} MB of memory to draw"
        raise RequestError(f"{words}; save a simpler copy") from RuntimeError(done.stderr[-2000:])
    result: T | RequestError = pickle.loads(done.stdout)
    if isinstance(result, RequestError):
        raise result
    return result


def _work_within(seconds: int) -> None:
    limits = {
        resource.RLIMIT_CPU: seconds,
        resource.RLIMIT_AS: MOST_MEGABYTES * 2**20,
        resource.RLIMIT_CORE: 0,
    }
    for limit, most in limits.items():
        with suppress(ValueError):  # The system's own limit is lower, or it takes none.
            resource.setrlimit(limit, (most, resource.getrlimit(limit)[1]))
    work, *arguments = pickle.load(sys.stdin.buffer)
    try:
        result = work(*arguments)
    except RequestError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _work_within(int(sys.argv[1]))
