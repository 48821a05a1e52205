"""Timing how long a destination keeps us waiting, apart from the time that we take ourselves."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from gridpress.errors import GridpressError

_NO_ANSWER = "it does not answer"
# Python computes in one thread at a time anyway. In a queue, the waiting is not blamed on servers.
_own_work = threading.Lock()


class GivenUpError(GridpressError):
    """The destination has answered after all, but too late."""


class Watch:
    """One thread works and reports to it. Another reads `waited`, and may set `given_up`."""

    def __init__(self) -> None:
        self.cause = _NO_ANSWER
        self.given_up = False
        self.patience = 1
        """How many times the usual deadline the present step may take."""
        self.on_their_way: list[str] = []
        """The files that are being sent or withdrawn, and are not confirmed yet."""
        self._since = time.monotonic()
        self._paused_at: float | None = None

    def waited(self) -> float:
        """Seconds since the last progress."""
        return (self._paused_at or time.monotonic()) - self._since

    def note_progress(self) -> None:
        self._go_on()
        self._since = time.monotonic()

    @contextmanager
    def own_work(self) -> Iterator[None]:
        """For loading and drawing. Nothing in the block may wait for a destination."""
        self._go_on()
        with self.paused(), _own_work:
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a wait that is not the destination's doing."""
        if self._paused_at:
            yield
            return
        self._paused_at = paused_at = time.monotonic()
        try:
            yield
        finally:
            self._since += time.monotonic() - paused_at
            self._paused_at = None

    @contextmanager
    def waiting_for(self, cause: str) -> Iterator[None]:
        self.cause = cause
        yield
        self.cause = _NO_ANSWER
        self.note_progress()

    @contextmanager
    def with_patience(self, patience: int) -> Iterator[None]:
        self.patience = patience
        yield
        self._since, self.patience = time.monotonic(), 1

    def _go_on(self) -> None:
        if self.given_up:
            raise GivenUpError(self.cause)
