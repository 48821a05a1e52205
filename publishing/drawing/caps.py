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
from functools import partial, wraps
from inspect import unwrap
from pkgutil import resolve_name
from typing import Any, TypeVar, cast

from gridpress.errors import RequestError

Work = TypeVar("Work", bound=Callable[..., object])

MOST_MEGABYTES = 1536
MOST_SECONDS = 10
"""Of the processor's time, so that a busy machine refuses no more than an idle one."""
_SECONDS_PER_MEGABYTE = 3
"""A large file has so many more."""
_SLOWEST = 10
"""How many times as long it may take by the clock."""

_turns = threading.Semaphore(2)
"""Many requests at once must not multiply the memory."""


def capped(work: Work) -> Work:
    """For a module's own function, whose first argument is the user's file."""
    return cast(Work, wraps(work)(partial(_run, f"{work.__module__}:{work.__name__}")))


def _run(work: str, data: bytes, *arguments: object) -> Any:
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
    if isinstance(result := pickle.loads(done.stdout), RequestError):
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
        result = unwrap(resolve_name(work))(*arguments)
    except RequestError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _work_within(int(sys.argv[1]))
