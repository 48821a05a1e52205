"""The standing scheduler: the dispatcher, and the duties that only an unattended service has."""

import gc
import logging
import signal
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from gridpress.errors import Problem
from models import waking
from models.database import service_engine, try_a_turn
from models.pipeline import presence
from models.settings import Settings
from models.tasks import queued_destination_tests
from publishing.delivery.destinations import try_out
from publishing.settings.addresses import address_of
from scheduler.alerts import Alerts, send_test
from scheduler.backups import Backups
from scheduler.delivery import Courier
from scheduler.dispatcher import Dispatcher, Duty
from scheduler.ordering import refill_stock
from workers.runner import Task

log = logging.getLogger(__name__)

_RETRY_SECONDS = 2
_GATHERING_SECONDS = 0.25
"""Changes that come in a burst are followed together."""


def run_scheduler(settings: Settings, find_problems: Callable[[Engine], Sequence[Problem]]) -> None:
    """Work until Ctrl-C or SIGTERM."""
    # Its tries outlast a pass, so it has connections of its own.
    courier = Courier(service_engine(settings), settings)
    duties = [
        Dispatcher(settings, temporary=False),
        DestinationTester(settings),
        Chore("stock", settings, refill_stock),
        Chore("deliveries", settings, lambda _: courier.make_a_pass()),
        Backups(settings),
        Alerts(settings, find_problems),
    ]
    gc.freeze()  # A delivery makes objects by the ten thousand, and so sets off full collections.
    with suppress(KeyboardInterrupt), ExitStack() as running:
        for duty in duties:
            duty.start()
            running.callback(duty.stop)
        while True:
            signal.pause()
    log.info("scheduler stopped")


class Chore(Duty):
    """Calls a function after each change and every few seconds, in one scheduler at a time.

    The function may return the seconds within which it must be called again. After one lease
    another scheduler may begin, lest a frozen one stop all. So calls must be safe to overlap.
    """

    def __init__(
        self, name: str, settings: Settings, task: Callable[[Engine], float | None]
    ) -> None:
        super().__init__(name, settings, _RETRY_SECONDS)
        self._task = task

    def work(self, engine: Engine) -> None:
        with presence.own_session(engine) as session:
            with session.begin():
                waking.listen(session, waking.CHANGES)
            while not self.stopping.is_set():
                pause = self._take_a_turn(session)
                self.all_is_well()
                if session.invalidated:
                    return
                self.stopping.wait(_GATHERING_SECONDS)
                waking.sleep(session, pause - _GATHERING_SECONDS, self.stopping)

    def _take_a_turn(self, session: Connection) -> float:
        """Return how long to sleep. The turn lasts as long as the session's transaction."""
        if not try_a_turn(session, self.name):
            session.rollback()
            return _RETRY_SECONDS  # The other may die before it has seen what woke us.
        due_in = self._task(session.engine)
        with suppress(DBAPIError):  # It took over a lease, and Postgres has ended the session.
            session.rollback()
        return waking.REST_SECONDS if due_in is None else min(due_in, waking.REST_SECONDS)


class DestinationTester(Duty):
    """Runs the tests of a destination or of alerts, as only a scheduler has what those need.

    Each has a thread of its own, for it may hang. The one who asked keeps the deadline.
    """

    def __init__(self, settings: Settings) -> None:
        super().__init__("tests", settings, 1)

    def work(self, engine: Engine) -> None:
        with presence.own_session(engine) as session:
            with session.begin():
                waking.listen(session, waking.TESTER)
            self.all_is_well()
            while not self.stopping.is_set():
                with session.begin():
                    asked = queued_destination_tests(session)
                for task_id in asked:
                    task = Task(
                        engine, task_id, uuid4().hex, self.settings.lease_seconds, self._try
                    )
                    threading.Thread(target=task.run, daemon=True).start()
                waking.sleep(session, waking.REST_SECONDS, self.stopping)

    def _try(self, task: Task) -> dict[str, Any]:
        if "destination" not in task.options:
            return send_test(self.settings)._asdict()
        return try_out(address_of(task.options["destination"]), self.settings)._asdict()
