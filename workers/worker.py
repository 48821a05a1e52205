"""A worker: one Celery main process, with a pool of children that run jobs."""

import gc
import logging
import os
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from celery import shared_task, signals
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning, WorkerLostError
from celery.worker.consumer import Consumer
from celery.worker.state import maybe_shutdown
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from gridpress.errors import GridpressError
from gridpress.generating.request import Request
from models.database import database_name, service_engine
from models.failures import describe_failure, first_line, start_logging
from models.pipeline.batches import requests_in_flight
from models.pipeline.presence import own_session, report_in, this_process
from models.settings import Settings
from models.waking import Interruption, sleep, wake
from workers.broker import RUN_JOB, make_app, queues_of, task_queue_of
from workers.runner import JobRunner

log = logging.getLogger(__name__)

_NICENESS = 5
_PAUSE_SECONDS = 1


class _Presence(threading.Thread):
    """Tells the database, for as long as the process lives, how many jobs it can take."""

    def __init__(self, engine: Engine, lease_seconds: float, *, temporary: bool) -> None:
        super().__init__(daemon=True)
        self._engine = engine
        self._lease_seconds = lease_seconds
        self._temporary = temporary
        self._slots = 0
        self._ready = Interruption()

    def offer(self, slots: int) -> None:
        self._slots = slots
        self._ready.set()

    def run(self) -> None:
        while True:
            with suppress(DBAPIError), own_session(self._engine, self._lease_seconds) as session:
                while not self._ready.is_set():
                    self._report(session, self._ready)
                wake(session)
                while True:
                    self._report(session)
            time.sleep(0.5)

    def _report(self, session: Connection, *until: Interruption) -> None:
        report_in(session, "worker", self._slots, temporary=self._temporary)
        session.commit()
        sleep(session, self._lease_seconds / 4, *until)


class _Consumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, connection: Any) -> Any:
        """Call a lost broker every few seconds. Celery would come to wait half a minute."""

        def complain(error: Exception, pause: float) -> None:
            if pause == 0:
                log.error("held up", extra={"error": describe_failure(error)})

        return connection.ensure_connection(
            complain, interval_start=0, interval_step=1, interval_max=3, callback=maybe_shutdown
        )

    def on_connection_error_after_connected(self, error: Exception) -> None:
        """A broker may take the call and then refuse the work. Celery would call back at once."""
        # It would also write a page about an option that Gridpress leaves off. An earlier filter
        # would not hold, as Celery sets its own when the worker starts.
        warnings.simplefilter("ignore", CPendingDeprecationWarning)
        super().on_connection_error_after_connected(error)
        log.error("held up", extra={"error": describe_failure(error)})
        time.sleep(_PAUSE_SECONDS)


def run_worker(settings: Settings, slots: int, *, temporary: bool, tasks_module: str) -> int:
    """Run jobs until SIGTERM or Ctrl-C, finish those in hand, and return the exit status.

    The kernels are made ready before the pool forks: all of them or, for a `temporary` worker that
    somebody is waiting for, only those of the unfinished batches. Such a one takes none of the
    desk's tasks, which `tasks_module` runs.
    """
    assert settings.broker_url
    # Where the pool's children are spawned rather than forked, this is all they are told.
    os.environ.update(settings.as_environment())
    engine = service_engine(settings)
    with engine.connect() as connection:
        database = database_name(connection)
        expected = requests_in_flight(connection) if temporary else None
    presence = _Presence(engine, settings.lease_seconds, temporary=temporary)
    presence.start()
    _prepare(expected)
    # A batch can wait for the processor, where a reader or an editor on this machine cannot.
    os.nice(_NICENESS)
    detached = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN

    def ready(**_: Any) -> None:
        # Celery would answer a hang-up by running its command line again.
        signal.signal(
            signal.SIGHUP, signal.SIG_IGN if detached else signal.getsignal(signal.SIGTERM)
        )
        presence.offer(slots)
        log.info("worker ready", extra={"slots": slots})

    signals.worker_ready.connect(ready)
    # Celery's advice on running as root concerns pickled messages, and options that we lack.
    warnings.simplefilter("ignore", SecurityWarning)
    app = make_app(settings.broker_url, __name__, tasks_module)
    app.set_current()
    gc.freeze()  # Celery collects garbage before each fork, at a tenth of a second each time.
    worker = app.Worker(
        hostname=this_process(),
        queues=[*queues_of(database), *(() if temporary else [task_queue_of(database)])],
        concurrency=slots,
        pool="prefork",
        consumer_cls=_Consumer,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    worker.start()
    log.info("worker stopped")
    return int(worker.exitcode or 0)


def _prepare(expected: Iterable[Request] | None) -> None:
    from gridpress.generating.generate import prepare

    if expected is None:
        prepare()
    for request in expected or ():
        prepare(request)


@cache
def _runners_of(pid: int) -> Callable[[int, str], JobRunner]:
    """One engine to a process: a connection that crossed a fork would get another's answers."""
    settings = Settings.load()
    return partial(JobRunner, service_engine(settings), lease_seconds=settings.lease_seconds)


def _run_job(message: Any, job_id: int) -> None:
    _runners_of(os.getpid())(job_id, message.request.id).run()


def _record_crash(
    sender: Any, task_id: str, exception: BaseException, args: list[int], **_: Any
) -> None:
    """In the main process: note how a child died, as the child cannot."""
    if sender.name == RUN_JOB and isinstance(exception, WorkerLostError):
        cause = first_line(exception).partition(" Job:")[0]
        log.error("job crashed", extra={"job": args[0], "error": cause})
        record = _runners_of(os.getpid())(args[0], task_id).record_failure
        threading.Thread(target=record, args=[GridpressError(cause)], daemon=True).start()


run_job = shared_task(name=RUN_JOB, bind=True)(_run_job)
signals.task_failure.connect(_record_crash)
signals.setup_logging.connect(lambda **_: start_logging(), weak=False)
