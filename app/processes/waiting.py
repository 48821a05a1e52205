"""Seeing batches through to their end, with or without a running service."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from app.processes.children import GRACE_SECONDS, Child, stop_children
from app.processes.parallel import default_slots
from app.processes.servers import Servers
from gridpress import compiling
from gridpress.errors import GridpressError
from models.database import will_pass
from models.failures import describe_failure
from models.pipeline.batches import Batch, get_batches, unfinished_batches
from models.pipeline.jobs import jobs_running, release_jobs
from models.pipeline.presence import live_workers, own_session, process_name, try_to_hold
from models.waking import CHANGES, listen, sleep
from scheduler.dispatcher import Dispatcher

_CHECK_SECONDS = 0.5
OUTAGE_LEASES = 4
"""A server that is away for longer than this many leases ends the wait."""
_ABSENCE_SECONDS = 2.5
"""Longer than a live worker needs to report in again after the database has restarted."""
_MOST_FAILURES = 4

NO_WORKER = (
    "No worker is running. The batch waits for one: start `gridpress worker` or `gridpress up`."
)
WORKERS_STARTING = "The workers are still starting; the first time, they compile the engine."
WORKERS_IDLE = "Workers are running but take no jobs. Do they use the same GRIDPRESS_BROKER_URL?"


def wait_for(
    servers: Servers,
    batch_ids: Sequence[int],
    workers: int | None,
    on_progress: Callable[[list[Batch]], None],
    announce: Callable[[str], None],
) -> list[Batch]:
    """Return the batches once all have ended.

    A scheduler stands by meanwhile, and workers are started if there are none. The
    batches lose nothing if the wait is cut short.
    """
    watch = _Watch(servers, workers, announce)
    with ExitStack() as running:
        running.callback(watch.workers.dismiss)
        watch.dispatcher.start()
        running.callback(watch.dispatcher.stop)
        while True:
            try:
                with own_session(servers.engine) as session:
                    return watch.follow(session, batch_ids, on_progress)
            except DBAPIError as error:
                if not will_pass(error):
                    raise
                watch.endure(error)
                time.sleep(_CHECK_SECONDS)
            except KeyboardInterrupt:
                watch.workers.cut_short()
                raise


class _TemporaryWorkers:
    """The workers that a waiting command starts for itself when no others are alive."""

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
        return absent and try_to_hold(session, "own workers")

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


class _Watch:
    """Makes sure that the wait is never silent about why nothing happens."""

    def __init__(
        self, servers: Servers, slots: int | None, announce: Callable[[str], None]
    ) -> None:
        self.dispatcher = Dispatcher(servers.need_broker(), temporary=True)
        self.workers = _TemporaryWorkers(servers, slots, announce)
        self._servers = servers
        self._announce = announce
        self._starts_none = slots == 0
        self._lease = servers.settings.lease_seconds
        self._progress: list[int] = []
        self._hindrance: str | None = None
        self._hindered_since = 0.0
        self._away_since: float | None = None
        self._said: str | None = None

    def follow(
        self,
        session: Connection,
        batch_ids: Sequence[int],
        on_progress: Callable[[list[Batch]], None],
    ) -> list[Batch]:
        session.execution_options(isolation_level="AUTOCOMMIT")
        listen(session, CHANGES)
        next_check = 0.0
        while True:
            batches = get_batches(session, batch_ids)
            on_progress(batches)
            if all(batch.finished_at for batch in batches):
                return batches
            if time.monotonic() >= next_check:
                self._check(session, batches)
                next_check = time.monotonic() + _CHECK_SECONDS
            sleep(session, next_check - time.monotonic())

    def endure(self, error: Exception) -> None:
        self._servers.revive()
        now, self._hindrance = time.monotonic(), None
        self._away_since = self._away_since or now
        away = now - self._away_since
        if away > OUTAGE_LEASES * self._lease:
            raise error
        if away > self._lease / 5:
            self._say(f"Waiting for a server: {describe_failure(error)}", once_for="outage")

    def _check(self, session: Connection, batches: list[Batch]) -> None:
        if self._servers.need_reviving():
            self._servers.revive()
        self.workers.tend(session)
        if trouble := self.dispatcher.trouble:
            if isinstance(trouble, DBAPIError) and not will_pass(trouble):
                raise trouble
            self.endure(trouble)
            return
        now, self._away_since = time.monotonic(), None
        before, self._progress = self._progress, [batch.jobs_done for batch in batches]
        # A short job can come and go between two looks.
        hindrance = _hindrance(session) if self._progress == before else None
        # Each has a clock of its own, or the time that workers took to start would count as idle.
        if hindrance != self._hindrance:
            self._hindrance, self._hindered_since = hindrance, now
        if hindrance is None:
            self._said = None
        elif now - self._hindered_since > self._lease or (
            self._starts_none and hindrance == NO_WORKER
        ):
            self._say(hindrance)

    def _say(self, message: str, once_for: str | None = None) -> None:
        if self._said != (once_for or message):
            self._announce(message)
        self._said = once_for or message


def _hindrance(session: Connection) -> str | None:
    if jobs_running(session):
        return None
    if not (alive := live_workers(session)):
        return NO_WORKER
    return WORKERS_IDLE if any(worker.slots for worker in alive) else WORKERS_STARTING
