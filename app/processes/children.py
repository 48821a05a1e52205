"""Gridpress's own child processes. They are started again if they die, and end if we do."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import IO

import psutil

from app.processes.head_start import take_over
from models.settings import Settings

log = logging.getLogger(__name__)

GRACE_SECONDS = 10
"""How long a child may take to finish the jobs in hand."""
_STEADY_SECONDS = 30
_LONGEST_PAUSE = 8


class Child:
    """One role, such as `worker`, run with the given settings in a process group of its own."""

    def __init__(
        self,
        arguments: Sequence[str],
        settings: Settings,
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
        self._process = take_over(self._arguments, self._environment) or subprocess.Popen(
            # -P keeps the working folder off sys.path.
            [sys.executable, "-P", "-m", "app", *self._arguments],
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE if self._on_line else None,
            pass_fds=self._inherits,
            start_new_session=True,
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
