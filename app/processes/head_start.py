"""Lets a command's worker load its libraries while the command itself is still starting.

The process is started before anybody knows the servers' addresses. It then waits for one line on
standard input, with its arguments and environment, and becomes an ordinary child.
"""

import gc
import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from app.processes.embedded.locks import is_locked

_SLOW_TO_LOAD = ("app.processes.servers", "workers.worker", "gridpress.generating.generate")
_waiting: list["subprocess.Popen[bytes]"] = []


@contextmanager
def head_start(workers: int | None) -> Iterator[None]:
    """Start that process, if a command with this `--workers` is sure to want one."""
    if workers or (workers is None and _is_alone()):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, "worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        _waiting.append(process)
    try:
        yield
    finally:
        while _waiting:
            with _waiting.pop() as unwanted:
                unwanted.kill()


def _is_alone() -> bool:
    from models.settings import Settings

    settings = Settings.load()
    users = settings.home / "run" / "users.lock"
    with suppress(OSError):  # Opening the home will say what is wrong with it.
        return not settings.database_url and not (users.exists() and is_locked(users))
    return False


def take_over(
    arguments: Sequence[str], environment: Mapping[str, str]
) -> "subprocess.Popen[bytes] | None":
    """The process that has had a head start, now told what to do. Its standard error is a pipe."""
    if not _waiting:
        return None
    process = _waiting.pop()
    assert process.stdin
    # One that has died is found out, and replaced, like any other child.
    with suppress(BrokenPipeError):
        os.write(process.stdin.fileno(), f"{json.dumps([arguments, environment])}\n".encode())
    return process


def _wait_and_run() -> None:
    gc.disable()  # Imports make little garbage.
    for module in _SLOW_TO_LOAD:
        import_module(module)
    from app.cli.main import main

    gc.enable()
    if line := sys.stdin.buffer.readline():
        sys.argv[1:], environment = json.loads(line)
        os.environ.clear()
        os.environ.update(environment)
        main()


if __name__ == "__main__":
    _wait_and_run()
