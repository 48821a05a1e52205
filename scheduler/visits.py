"""One paper's visit to one destination, in threads of its own, with a deadline.

Visits stay in this process. It alone has the folders and the secrets, and in a worker a server
that hangs would take up one of the few slots that all papers and batches share.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from models.failures import describe_failure, explain_failure
from models.publishing.deliveries import (
    StoredDestination,
    open_destination,
    update_destination,
)
from models.settings import Settings
from publishing.delivery.destinations import (
    Destination,
    DestinationError,
    FileStore,
    destination_at,
)
from publishing.delivery.ledger import Begin
from publishing.delivery.papers import ServedPaper
from publishing.delivery.reconciling import Sent
from publishing.delivery.standing import URL_TAKEN_FOR_A_FOLDER
from publishing.delivery.unattended import send_due
from publishing.delivery.watch import Watch
from publishing.settings.addresses import Address
from scheduler.turns import TurnLostError, Turns

log = logging.getLogger(__name__)

SLOW_SECONDS = 5
"""After such a wait the destination shows as behind, though the visit goes on."""
_FIRST_PAUSE = 5
_LONGEST_PAUSE, _LONGEST_PAUSE_FOR_A_FOLDER = 300, 20
_POLL_SECONDS, _OWN_UP_SECONDS = 0.1, 0.5
_LONGEST_CAUSE = 600

OnSent = Callable[[str, Address, Sent], None]
"""Is given the paper's slug, too."""


def pause_after(failures: int, address: Address) -> timedelta:
    """A server may lock out whoever keeps failing to log in. A folder does not mind."""
    longest = _LONGEST_PAUSE_FOR_A_FOLDER if address.is_folder else _LONGEST_PAUSE
    return timedelta(seconds=min(_FIRST_PAUSE * 2 ** (failures - 1), longest))


def cause_of(error: Exception, destination: Destination | None, settings: Settings) -> str:
    """One line that may be shown, whatever a server has answered."""
    known = destination and destination.cause_of(error)
    cause = settings.without_secrets(known or describe_failure(error))
    return "".join(c if c.isprintable() else " " for c in cause[:_LONGEST_CAUSE])


@dataclass(eq=False)
class Visit:
    engine: Engine
    settings: Settings
    turns: Turns
    on_sent: OnSent
    paper: ServedPaper
    address: Address

    def __post_init__(self) -> None:
        self.settled = threading.Event()
        """Set once the outcome is recorded. A thread that is stuck on a disk may outlast that."""
        self.thread = threading.Thread(target=self._run, daemon=True)
        self._about = {"publication": self.paper.row.slug, "destination": str(self.address)}
        self._topic = f"delivery {self.paper.row.id} {self.address}"
        self._started = time.monotonic()
        self._watch = Watch()
        self._destination: Destination | None = None
        self._problem: str | None = None

    def _run(self) -> None:
        try:
            self._take_turn()
        except Exception as error:
            cause, unexpected = describe_failure(error), explain_failure(error) is None
            log.error("held up", extra=self._about | {"error": cause}, exc_info=unexpected)
            self.settled.set()
            self._own_up()
        finally:
            self.settled.set()

    def _take_turn(self) -> None:
        """Whoever has it may be at work on an older state, so wait, but not for one that hangs."""
        while True:
            with self.turns.take(self._topic) as begin:
                if begin:
                    return self._visit(begin)
            if time.monotonic() > self._started + self.settings.delivery_seconds:
                return None
            time.sleep(_POLL_SECONDS)

    def _own_up(self) -> None:
        """A file that was on its way as the turn was lost may have landed on top of a later one.

        A folder's own lock prevents that, and a message replaces nothing.
        """
        place, files = self._destination, self._watch.on_their_way
        while files and isinstance(place, FileStore) and not place.keeps_files:
            with suppress(DBAPIError, TurnLostError), self.turns.take(self._topic) as begin:
                if begin:
                    stored = self._open(begin)
                    doubts = [*stored.in_doubt, *files]
                    with begin() as connection:
                        update_destination(connection, stored.id, in_doubt=doubts, tried_for=None)
                    return
            time.sleep(_OWN_UP_SECONDS)

    def _visit(self, begin: Begin) -> None:
        stored = self._open(begin)
        self._watch = watch = Watch()
        worker = threading.Thread(target=self._work, args=(begin, stored, watch), daemon=True)
        worker.start()
        try:
            deadline = self.settings.delivery_seconds
            while worker.is_alive() and watch.waited() < deadline * watch.patience:
                if watch.waited() >= SLOW_SECONDS and not stored.problem:
                    stored = self._note(begin, stored, f"{watch.cause}; still waiting")
                worker.join(_POLL_SECONDS)
            watch.given_up = late = worker.is_alive()
            deadline *= watch.patience
            problem = f"{watch.cause}; gave up after {deadline:g} s" if late else self._problem
            self._conclude(begin, stored, problem)
            self.settled.set()
        finally:
            watch.given_up = True
            if self._destination and worker.is_alive():
                self._destination.interrupt()
            # Until it has ended it might still write, so nobody else may have the turn.
            worker.join()

    def _open(self, begin: Begin) -> StoredDestination:
        paper = self.paper
        with begin() as connection:
            stored = open_destination(connection, paper.row.id, str(self.address), is_client=True)
            since = stored.since or paper.publication.today(paper.now)
            return update_destination(connection, stored.id, since=since)

    def _work(self, begin: Begin, stored: StoredDestination, watch: Watch) -> None:
        @contextmanager
        def untimed() -> Iterator[Connection]:
            """The ledger may be slow, as all visits share its session."""
            with watch.paused(), begin() as connection:
                yield connection

        slug = self.paper.row.slug
        try:
            if self.address.is_url_taken_for_a_folder:
                raise DestinationError(URL_TAKEN_FOR_A_FOLDER)
            with watch.own_work():
                self._destination = place = destination_at(self.address, self.settings)
            for sent in send_due(self.engine, untimed, slug, stored, place, watch, self.paper.now):
                self.on_sent(slug, self.address, sent)
        except Exception as error:
            known = self._destination and self._destination.cause_of(error)
            self._problem = cause_of(error, self._destination, self.settings)
            if not (known or explain_failure(error) or watch.given_up or stored.problem):
                log.error("delivery failed", extra=self._about, exc_info=True)
        finally:
            if self._destination:
                self._destination.close()

    def _conclude(self, begin: Begin, stored: StoredDestination, problem: str | None) -> None:
        failures = stored.failures + 1 if problem else 0
        ended = self.paper.now + timedelta(seconds=time.monotonic() - self._started)
        retry_at = ended + pause_after(failures, self.address) if problem else None
        state = self.paper.state
        self._note(begin, stored, problem, failures=failures, retry_at=retry_at, tried_for=state)

    def _note(
        self, begin: Begin, before: StoredDestination, problem: str | None, **values: object
    ) -> StoredDestination:
        with begin() as connection:
            stored = update_destination(connection, before.id, problem=problem, **values)
        if problem and problem != before.problem:
            success = stored.delivered_at.isoformat() if stored.delivered_at else None
            about = self._about | {"last_success": success}
            log.error("delivery stopped: %s", problem, extra=about)
        elif before.problem and not problem:
            log.info("delivery goes on", extra=self._about)
        return stored
