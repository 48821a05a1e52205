"""The workers that a waiting command starts for itself when no others are alive."""

import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from app.processes.children import GRACE_SECONDS, Child, stop_children
from app.processes.servers import Servers
from gridpress import compiling
from gridpress.errors import GridpressError
from models.pipeline.batches import unfinished_batches
from models.pipeline.jobs import release_jobs
from models.pipeline.presence import live_workers, process_name, try_to_hold
from workers.worker import default_slots

_ABSENCE_SECONDS = 2.5
"""Longer than a live worker needs to report in again after the database has restarted."""
_MOST_FAILURES = 4


class Crew:
    def __init__(
        self, servers: Servers, slots: int | None, announce: Callable[[str], None]
    ) -> None:
        """With `slots`, exactly so many workers are started, whatever else is running."""
        self._servers = servers
        self._slots = slots
        self._announce = announce
        self._worker: Child | None = None
        self._others_seen = float("-inf")
        self._last_words = ""

    def tend(self, session: Connection) -> None:
        if self._worker is None and self._is_needed(session):
            slots = str(self._slots or default_slots())
            if self._slots is None and not self._servers.home:
                self._announce(f"No worker is running, so this command starts {slots} of its own.")
            arguments = ["worker", "--workers", slots, "--temporary"]
            self._worker = Child(arguments, self._servers.settings, self._hear)
        if self._worker:
            self._worker.keep_alive()
            if self._worker.failures >= _MOST_FAILURES:
                raise GridpressError(f"the workers keep dying: {self._last_words or 'killed'}")

    def _is_needed(self, session: Connection) -> bool:
        if self._slots is not None:
            return self._slots > 0
        if live_workers(session):
            self._others_seen = time.monotonic()
        # Of several waiting commands, one runs the workers for all.
        absent = time.monotonic() - self._others_seen > _ABSENCE_SECONDS
        return absent and try_to_hold(session, "crew")

    def _hear(self, line: str) -> None:
        """Of the worker's log, the person waiting needs only what explains a long wait."""
        if '"event": "compiling' in line:
            compiling.announce()
        elif not line.startswith("{"):
            self._last_words = line.removeprefix("gridpress: ")

    def dismiss(self) -> None:
        if self._worker:
            stop_children([self._worker], GRACE_SECONDS if self._may_be_busy() else 0)

    def cut_short(self) -> None:
        """End the workers at once. Their jobs are queued again, and need not wait out a lease."""
        if self._worker:
            names = list(map(process_name, self._worker.descendants()))
            stop_children([self._worker], 0)
            self._worker = None
            with suppress(DBAPIError), self._servers.engine.begin() as connection:
                release_jobs(connection, names)

    def _may_be_busy(self) -> bool:
        with suppress(DBAPIError), self._servers.engine.connect() as connection:
            return bool(unfinished_batches(connection))
        return False
