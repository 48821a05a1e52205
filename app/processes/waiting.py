"""Seeing batches through to their end, with or without a running service."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from app.processes.crew import Crew
from app.processes.servers import Servers
from models.database import will_pass
from models.failures import describe_failure
from models.pipeline.batches import Batch, get_batches
from models.pipeline.jobs import jobs_running
from models.pipeline.presence import live_workers, own_session
from scheduler.dispatcher import Dispatcher

_POLL_SECONDS = 0.1
_CHECK_SECONDS = 0.5
OUTAGE_LEASES = 4
"""A server that is away for longer than this many leases ends the wait."""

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

    A scheduler stands by meanwhile, and workers are started if there are none (see `Crew`). The
    batches lose nothing if the wait is cut short.
    """
    dispatcher = Dispatcher(servers.need_broker(), temporary=True)
    crew = Crew(servers, workers, announce)
    with ExitStack() as running:
        running.callback(crew.dismiss)
        dispatcher.start()
        running.callback(dispatcher.stop)
        watch = _Watch(servers, dispatcher, crew, announce, no_crew=workers == 0)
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
                crew.cut_short()
                raise


class _Watch:
    """Makes sure that the wait is never silent about why nothing happens."""

    def __init__(
        self,
        servers: Servers,
        dispatcher: Dispatcher,
        crew: Crew,
        announce: Callable[[str], None],
        *,
        no_crew: bool,
    ) -> None:
        self._servers = servers
        self._dispatcher = dispatcher
        self._crew = crew
        self._announce = announce
        self._no_crew = no_crew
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
        next_check = 0.0
        while True:
            batches = get_batches(session, batch_ids)
            on_progress(batches)
            if all(batch.finished_at for batch in batches):
                return batches
            if time.monotonic() >= next_check:
                self._check(session, batches)
                next_check = time.monotonic() + _CHECK_SECONDS
            time.sleep(_POLL_SECONDS)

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
        self._servers.revive()
        self._crew.tend(session)
        if trouble := self._dispatcher.trouble:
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
        elif now - self._hindered_since > self._lease or (self._no_crew and hindrance == NO_WORKER):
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
