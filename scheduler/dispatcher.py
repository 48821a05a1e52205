"""The dispatcher: it sends jobs and tasks to the workers, and repairs what a crash left behind.

It goes round and round, outlasts any outage, and any step may be cut short and done again. One
scheduler leads, and the others stand by.
"""

import heapq
import logging
import threading
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import timedelta

from sqlalchemy import Connection, Engine

from models import tables, tasks, waking
from models.database import database_name, service_engine
from models.failures import describe_failure, explain_failure
from models.pipeline import jobs, presence
from models.pipeline.batches import end_batch, outdated_reason, quota_of
from models.pipeline.leases import forget_lost_messages
from models.pipeline.storing import batches_to_store, store_next
from models.settings import Settings
from workers.broker import Broker

log = logging.getLogger(__name__)

ROUND_SECONDS = 1
"""Between repairs, while any batch or task is unfinished."""
UNCLAIMED_FOR = timedelta(seconds=2)
"""How long a message may be out of the broker and not claimed, before it counts as lost."""
WINDOW_PER_SLOT = 20
"""How far a batch may run ahead of a job that is late. It covers about one lease."""
_RETRY_SECONDS = 0.5
_STANDBY_SECONDS = 0.25
_STORING_SECONDS = 0.4


class Duty(threading.Thread, ABC):
    """Does its work again and again, whatever goes wrong, until it is stopped."""

    def __init__(self, name: str, settings: Settings, pause: float) -> None:
        super().__init__(name=name, daemon=True)
        self.settings = settings
        self.trouble: Exception | None = None
        """What stands in the way of the work at present."""
        self.stopping = waking.Interruption()
        self._pause = pause

    @abstractmethod
    def work(self, engine: Engine) -> None: ...

    def run(self) -> None:
        engine = service_engine(self.settings)
        while not self.stopping.is_set():
            try:
                self.work(engine)
            except Exception as error:
                self._note(error)
            self.stopping.wait(self._pause)
        engine.dispose()

    def stop(self) -> None:
        self.stopping.set()
        # One that hangs on a dead network is left behind; nothing depends on its last round.
        self.join(timeout=5)

    def all_is_well(self) -> None:
        if self.trouble:
            log.info("working again", extra={"duty": self.name})
        self.trouble = None

    def _note(self, error: Exception) -> None:
        cause = describe_failure(error)
        if self.trouble is None or describe_failure(self.trouble) != cause:
            unexpected = explain_failure(error) is None
            log.error("held up", extra={"duty": self.name, "error": cause}, exc_info=unexpected)
        self.trouble = error


class Dispatcher(Duty):
    """It works while it holds the lead.

    The lock and the work share one session. A leader that freezes or is cut off loses both at once.
    """

    def __init__(self, settings: Settings, *, temporary: bool) -> None:
        super().__init__("jobs", settings, _RETRY_SECONDS)
        self._temporary = temporary

    def work(self, engine: Engine) -> None:
        assert self.settings.broker_url
        with presence.own_session(engine, self.settings.lease_seconds) as session:
            if not self._stand_by(session):
                return
            with session.begin():
                presence.report_in(session, "scheduler", temporary=self._temporary)
                waking.listen(session, waking.DISPATCHER)
                broker = Broker(self.settings.broker_url, database_name(session))
            if not self.trouble:
                log.info("scheduler leading")
            with closing(broker):
                self._lead(session, broker)

    def _stand_by(self, session: Connection) -> bool:
        first = True
        while not self.stopping.is_set():
            with session.begin():
                if presence.try_to_hold(session, "scheduler"):
                    return True
                presence.report_in(session, "standby", temporary=self._temporary)
            if first:
                log.info("scheduler standing by")
            first = False
            self.all_is_well()
            self.stopping.wait(_STANDBY_SECONDS)
        return False

    def _lead(self, session: Connection, broker: Broker) -> None:
        # A session that is silent for a lease is ended.
        rest = min(waking.REST_SECONDS, self.settings.lease_seconds / 4)
        next_repair = 0.0
        while not self.stopping.is_set():
            if repairs := time.monotonic() >= next_repair:
                reconcile(session)
                _find_lost_jobs(session, broker)
                next_repair = time.monotonic() + min(ROUND_SECONDS, rest)
            has_work = _send_jobs(session, broker)
            if repairs or not has_work:  # Not after each of a fleet's jobs.
                has_work |= _send_tasks(session, broker)
            self.all_is_well()
            pause = next_repair - time.monotonic() if has_work else rest
            waking.sleep(session, pause, self.stopping)


def _send_jobs(connection: Connection, broker: Broker) -> bool:
    """Return whether any batch is unfinished."""
    with connection.begin():
        slots = sum(worker.slots for worker in presence.live_workers(connection))
        if planned := plan_jobs(backlogs := jobs.backlogs(connection), slots):
            jobs.add_jobs(connection, planned)
        lanes = jobs.mark_sent(connection)
    # Only after the commit, or a quick worker would not find the row.
    for job_id, lane in lanes.items():
        broker.send(job_id, lane)
    return bool(backlogs)


def plan_jobs(backlogs: Sequence[jobs.Backlog], slots: int) -> list[tuple[int, int]]:
    """The batch id and number of each job to add. It never affects what a batch holds.

    The queue is kept just long enough that no worker goes idle, so a new batch waits for little.
    Higher priority goes first; then the batch with the fewest jobs under way, or the longest wait.
    One small batch at a time needs no room in the queue, as it passes the jobs that wait there.
    """
    queued = sum(each.queued for each in backlogs)
    running = sum(each.running for each in backlogs)
    room = slots + max(slots - running, 0) - queued
    numbers = {each.id: _wanted_numbers(each, slots) for each in backlogs}
    turns = [
        (-each.priority, each.queued + each.running, each.last_job_id, each.id) for each in backlogs
    ]
    heapq.heapify(turns)
    planned: list[tuple[int, int]] = []
    while turns and len(planned) < room:
        rank, under_way, last_job_id, batch_id = heapq.heappop(turns)
        if (number := next(numbers[batch_id], None)) is not None:
            planned.append((batch_id, number))
            heapq.heappush(turns, (rank, under_way + 1, last_job_id, batch_id))
    small = [each for each in backlogs if each.is_express]
    if slots and not any(each.queued or (each.id, 0) in planned for each in small):
        waiting = sorted((-each.priority, each.id) for each in small if not each.open_numbers)
        planned += [(batch_id, 0) for _, batch_id in waiting[:1]]
    return planned


def _wanted_numbers(backlog: jobs.Backlog, slots: int) -> Iterator[int]:
    """The jobs that the batch will probably need, judging by its yield so far, and lacks."""
    per_job = backlog.stored / backlog.jobs_done if backlog.jobs_done else backlog.job_quota
    missing: float = backlog.requested - backlog.stored
    existing = set(backlog.open_numbers)
    for number in range(backlog.jobs_done, backlog.jobs_done + WINDOW_PER_SLOT * slots):
        if number not in existing:
            yield number
        missing -= min(per_job, quota_of(number, backlog.requested, backlog.job_quota))
        if missing <= 0:
            return


def _find_lost_jobs(connection: Connection, broker: Broker) -> None:
    in_broker = broker.waiting()
    with connection.begin():
        for job_id in forget_lost_messages(connection, tables.jobs, in_broker, UNCLAIMED_FOR):
            log.warning("job sent again", extra={"job": job_id})


def _send_tasks(connection: Connection, broker: Broker) -> bool:
    """Return whether any is unfinished.

    A task holds a worker's slot for long, so one slot is left to batches if there are two.
    """
    with connection.begin():
        if not tasks.any_unfinished(connection):
            return False
    in_broker = broker.tasks_waiting()
    with connection.begin():
        for task_id in tasks.requeue_silent_tasks(connection):
            log.warning("lease ran out", extra={"task": task_id})
        forget_lost_messages(connection, tables.tasks, in_broker, UNCLAIMED_FOR)
        slots = sum(each.slots for each in presence.live_workers(connection) if not each.temporary)
        due = tasks.mark_sent(connection, max(1, slots - 1) if slots else 0)
    for task_id in due:
        broker.send_task(task_id)
    return True


def reconcile(connection: Connection) -> None:
    """Repair whatever a crash left behind in the database."""
    with connection.begin():
        jobs.prune_jobs(connection)
        tasks.prune_tasks(connection)
        for job_id in jobs.requeue_silent_jobs(connection):
            log.warning("lease ran out", extra={"job": job_id})
    with connection.begin():
        for batch_id, job_id, error in jobs.hopeless_jobs(connection):
            _fail(connection, batch_id, f"job {job_id} failed {jobs.MOST_TRIES} times: {error}")
        for batch_id, version in jobs.outdated_batches(connection):
            _fail(connection, batch_id, outdated_reason(version))
        ready = batches_to_store(connection)
    _store_what_is_left(connection, deque(ready))


def _store_what_is_left(connection: Connection, ready: deque[int]) -> None:
    """Workers store after each job, so near a batch's end none may come for what is waiting."""
    until = time.monotonic() + _STORING_SECONDS
    while ready:
        batch_id = ready.popleft()
        with connection.begin():
            stored = store_next(connection, batch_id, at_once=1)
        if stored and time.monotonic() < until:
            ready.append(batch_id)


def _fail(connection: Connection, batch_id: int, reason: str) -> None:
    if end_batch(connection, batch_id, "failed", reason):
        log.error("batch failed", extra={"batch": batch_id, "error": reason})
