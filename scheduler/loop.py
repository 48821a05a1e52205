"""The scheduler's threads. They outlast any outage, and a second copy of each stands by."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing

from sqlalchemy import Connection, Engine

from models.database import database_name, open_engine
from models.failures import describe_failure, explain_failure
from models.pipeline import presence
from models.settings import Settings
from scheduler.rounds import find_lost_messages, reconcile, send_jobs
from scheduler.tasks import send_tasks
from workers.broker import Broker

log = logging.getLogger(__name__)

ROUND_SECONDS = 0.5
_STOP_CHECK_SECONDS = 0.1


class Duty(threading.Thread, ABC):
    """Does its work again and again, whatever goes wrong, until it is stopped."""

    def __init__(self, name: str, settings: Settings, pause: float) -> None:
        super().__init__(name=name, daemon=True)
        self.settings = settings
        self.trouble: Exception | None = None
        """What stands in the way of the work at present."""
        self.stopping = threading.Event()
        self._pause = pause

    @abstractmethod
    def work(self, engine: Engine) -> None: ...

    def run(self) -> None:
        assert self.settings.database_url
        engine = open_engine(self.settings.database_url, patience=self.settings.lease_seconds)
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
    """Turns batches into jobs, while it holds the lead.

    The lock and the work share one session. A leader that freezes or is cut off loses both at once.
    """

    def __init__(self, settings: Settings, *, temporary: bool) -> None:
        super().__init__("jobs", settings, ROUND_SECONDS)
        self._temporary = temporary

    def work(self, engine: Engine) -> None:
        assert self.settings.broker_url
        with presence.own_session(engine, self.settings.lease_seconds) as session:
            if not self._stand_by(session):
                return
            with session.begin():
                presence.report_in(session, "scheduler", temporary=self._temporary)
                presence.listen_for_wakes(session)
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
            self.stopping.wait(ROUND_SECONDS / 2)
        return False

    def _lead(self, session: Connection, broker: Broker) -> None:
        next_repair = 0.0
        while not self.stopping.is_set():
            if time.monotonic() >= next_repair:
                reconcile(session)
                find_lost_messages(session, broker)
                send_tasks(session, broker)
                next_repair = time.monotonic() + ROUND_SECONDS
            send_jobs(session, broker)
            self.all_is_well()
            while time.monotonic() < next_repair and not self.stopping.is_set():
                if presence.was_woken(session, _STOP_CHECK_SECONDS):
                    break


class Chore(Duty):
    """Calls a function every so often, in one scheduler at a time.

    After one lease another may begin, lest a frozen one stop all. So calls must be safe to overlap.
    """

    def __init__(
        self, name: str, settings: Settings, pause: float, task: Callable[[Engine], object]
    ) -> None:
        super().__init__(name, settings, pause)
        self._task = task

    def work(self, engine: Engine) -> None:
        with presence.own_session(engine, self.settings.lease_seconds) as session:
            with session.begin():
                ours = presence.try_to_hold(session, self.name)
            if ours:
                self._task(engine)
        self.all_is_well()
