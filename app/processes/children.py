"""Gridpress's own child processes. They are started again if they die, and end if we do."""

import gc
import json
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import IO, TYPE_CHECKING, Any

import psutil

from app.processes.embedded import is_locked
from gridpress import compiling

if TYPE_CHECKING:
    from gridpress.generating.request import Request
    from models.settings import Settings

log = logging.getLogger(__name__)

GRACE_SECONDS = 10
"""How long a child may take to finish the jobs in hand."""
_STEADY_SECONDS = 30
_LONGEST_PAUSE = 8
_SLOW_TO_LOAD = ("app.processes.servers", "workers.worker", "gridpress.generating.generate")
_waiting: list["subprocess.Popen[bytes]"] = []
"""The process that has a head start, if any."""


class Child:
    """One role, such as `worker`, run with the given settings in a process group of its own."""

    def __init__(
        self,
        arguments: Sequence[str],
        settings: "Settings",
        on_line: Callable[[str], None] | None = None,
        inherits: Sequence[int] = (),
    ) -> None:
        """`on_line` receives the child's standard error, which otherwise is our own."""
        self.role = arguments[0]
        self.failures = 0
        """How often in a row it has died soon after its start."""
        self._arguments = [*arguments, "--supervised"]
        self._environment = os.environ | settings.as_environment()
        self._on_line = on_line
        self._inherits = inherits
        self._process: subprocess.Popen[bytes] | None = None
        self._started = self._next_start = 0.0

    def keep_alive(self) -> None:
        """Start the child if it is not running, with a pause that grows while it keeps dying."""
        now = time.monotonic()
        if self._process and (status := self._process.poll()) is not None:
            log.error("process died", extra={"role": self.role, "status": status})
            self._clear_away()
            self.failures = self.failures + 1 if now - self._started < _STEADY_SECONDS else 1
            self._next_start = now + min(2 ** (self.failures - 1) - 1, _LONGEST_PAUSE)
        if self._process is None and now >= self._next_start:
            self._start()

    def _start(self) -> None:
        self._started = time.monotonic()
        if _waiting:
            self._process = _waiting.pop()
            assert self._process.stdin
            orders = json.dumps([self._arguments, self._environment])
            with suppress(BrokenPipeError):  # If it has died, it is replaced like any other.
                os.write(self._process.stdin.fileno(), f"{orders}\n".encode())
        else:
            self._process = _python(
                ["app", *self._arguments],
                env=self._environment,
                stderr=subprocess.PIPE if self._on_line else None,
                pass_fds=self._inherits,
            )
        if self._on_line:
            listening = (self._process.stderr, self._on_line)
            threading.Thread(target=_relay, args=listening, daemon=True).start()

    def descendants(self) -> list[int]:
        """The ids of the processes that it has started."""
        with suppress(psutil.Error):
            if self._process:
                return [each.pid for each in psutil.Process(self._process.pid).children(True)]
        return []

    def _ask_to_stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def _wait(self, deadline: float) -> None:
        if self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(max(0, deadline - time.monotonic()))

    def _clear_away(self) -> None:
        if self._process:
            self._ask_to_stop()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            self._process = None


def stop_children(children: Iterable[Child], grace: float = GRACE_SECONDS) -> None:
    """Let them finish for `grace` seconds, or until a second Ctrl-C, then end what is left."""
    children = list(children)
    deadline = time.monotonic() + grace
    try:
        for child in children:
            child._ask_to_stop()
        for child in children:
            child._wait(deadline)
    finally:
        for child in children:
            child._clear_away()


def _python(module_and_arguments: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        # -P keeps the working folder off sys.path.
        [sys.executable, "-P", "-m", *module_and_arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        **options,
    )


def _relay(stream: IO[bytes], on_line: Callable[[str], None]) -> None:
    with stream:
        for line in stream:
            on_line(line.decode(errors="replace").rstrip())


def end_with_parent() -> None:
    """In a child: stop when standard input closes, which not even kill -9 of the parent hinders."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(GRACE_SECONDS)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def head_start(workers: int | None) -> Iterator[None]:
    """Let a command's worker load its libraries while the command itself is still starting.

    Only if a command with this `--workers` is sure to want one. It becomes the next `Child`.
    """
    if workers or (workers is None and _is_alone()):
        _waiting.append(_python(["app", "worker", "--head-start"], stderr=subprocess.PIPE))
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


def await_orders() -> None:
    """In that worker: load, and then read the arguments and the environment from one line."""
    gc.disable()  # Imports make little garbage.
    for module in _SLOW_TO_LOAD:
        import_module(module)
    gc.freeze()
    gc.enable()
    if not (line := sys.stdin.buffer.readline()):
        sys.exit()
    sys.argv[1:], environment = json.loads(line)
    os.environ.clear()
    os.environ.update(environment)


@contextmanager
def compiling_ahead(requests: Sequence["Request"]) -> Iterator[None]:
    """Compile the generator in a process of its own, while a first run creates its database.

    It begins with what a worker compiles last, so that the two share the work between two cores.
    """
    from models.settings import Settings

    # With the user's own servers, the workers may well be on other machines.
    if not requests or compiling.has_generated_before() or Settings.load().database_url:
        yield
        return
    orders = (json.dumps(request.options()) for request in requests)
    # Should it fail, the worker compiles the same, and says what is wrong.
    with _python([__name__, *orders], stderr=subprocess.DEVNULL) as helper:
        try:
            compiling.announce()
            yield
        finally:
            helper.kill()


def _compile(orders: Sequence[str]) -> None:
    from gridpress.engine.solver import load_kernels
    from gridpress.generating.generator import main_kernel
    from gridpress.generating.request import Request

    for order in orders:
        main_kernel(Request.parse(**json.loads(order))).load()
    load_kernels()


if __name__ == "__main__":
    end_with_parent()
    _compile(sys.argv[1:])
