"""Unattended delivery: passes over every publication that has a destination or is public.

Each try at a destination has threads of its own in this process. It alone has the folders and the
secrets, and in a worker a server that hangs would take one of the few slots that batches share.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import partial
from math import inf

from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from models.database import snapshot
from models.failures import describe_failure, explain_failure
from models.hold import refuse_on_hold
from models.publishing.deliveries import (
    StoredDestination,
    open_destination,
    send_again,
    update_destination,
)
from models.publishing.publications import record_assigning
from models.refusals import OnHoldError, UnconfirmedError
from models.settings import Settings
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations import Destination, cause_of, destination_at
from publishing.delivery.dispatch import Dispatch, Sent
from publishing.delivery.ledger import Begin, Stopwatch, Turns, UnexplainedError
from publishing.delivery.plan import horizon
from publishing.delivery.status import ServedPaper, glance_at_folders, served_papers
from publishing.settings.addresses import Address
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot
from publishing.stock import Restock, ShortfallError, with_stock
from scheduler.ordering import order_missing

log = logging.getLogger(__name__)

SLOW_SECONDS = 5
"""After such a wait the destination shows as behind, though the try goes on."""
_FIRST_PAUSE = 5
_LONGEST_PAUSE, _LONGEST_PAUSE_FOR_A_FOLDER = 300, 20
_POLL_SECONDS, _OWN_UP_SECONDS = 0.1, 0.5
_STILL_WAITING = "it does not answer; still waiting"

OnSent = Callable[[str, Address, Sent], None]
"""Is given the paper's slug, too."""
OnShortfall = Callable[[ServedPaper, Mapping[Slot, int]], str | None]
"""Gives the paper's problem, if the shortfall is one."""


def log_sent(slug: str, address: Address, sent: Sent) -> None:
    file = f"{address}/{sent.file}" if address.is_folder else sent.file
    about = {"publication": slug, "destination": str(address), "file": file}
    log.info("file %s", sent.action, extra=about)


class Courier:
    """Assigns what is due, and starts a try wherever one is needed. It waits for none of them."""

    def __init__(self, engine: Engine, settings: Settings, on_sent: OnSent = log_sent) -> None:
        self._engine = engine
        self._settings = settings
        self._on_sent = on_sent
        self._turns = Turns(engine, settings.lease_seconds)
        self._attempts: dict[tuple[int, str], _Attempt] = {}

    def make_a_pass(self, now: datetime | None = None) -> None:
        """For the service. Missing puzzles are ordered, and a later pass finds them."""
        now = now or datetime.now(UTC)
        try:
            papers = self._papers(now)
        except OnHoldError:
            return
        if self._assign(papers, lambda _, missing: order_missing(self._engine, missing)):
            papers = self._papers(now)
        self._set_out(papers, at_once=False)

    def deliver_now(self, now: datetime, slugs: Collection[str], restock: Restock) -> None:
        """For a command. It has missing puzzles made, heeds no pause, and waits for the end."""
        short: set[str] = set()

        def put_off(paper: ServedPaper, missing: Mapping[Slot, int]) -> str:
            short.add(paper.row.slug)
            return str(ShortfallError(missing))

        self._assign(self._papers(now, slugs), put_off)
        papers = self._papers(now, slugs)
        self._set_out([paper for paper in papers if paper.row.slug not in short], at_once=True)
        for paper in (paper for paper in papers if paper.row.slug in short):
            slug = paper.row.slug
            with self._on_its_own(paper):
                due = partial(assign, slug=slug, through=horizon(paper.publication, now))
                with_stock(self._engine, due, restock)
                self._record(paper, None, None)
            self._set_out(self._papers(now, [slug]), at_once=True)
        self.wait()

    def wait(self) -> None:
        for attempt in self._attempts.values():
            attempt.settled.wait()

    def _papers(self, now: datetime, slugs: Collection[str] = ()) -> list[ServedPaper]:
        with snapshot(self._engine) as connection:
            refuse_on_hold(connection)
            return served_papers(connection, now, slugs)

    def _assign(self, papers: Iterable[ServedPaper], on_shortfall: OnShortfall) -> bool:
        """Whether there was any to look at."""
        looked = False
        for paper in papers:
            with self._on_its_own(paper):
                for gone in paper.destinations.keys() - map(str, paper.publication.addresses):
                    self._stop_serving(paper.destinations[gone])
                if not paper.is_unattended:
                    self._record(paper, None, None)
                elif paper.row.assigned_for != paper.state:
                    looked = True
                    self._assign_one(paper, on_shortfall)
        return looked

    def _assign_one(self, paper: ServedPaper, on_shortfall: OnShortfall) -> None:
        try:
            assign_ahead(self._engine, paper.publication, paper.now)
        except ShortfallError as shortfall:
            self._record(paper, None, on_shortfall(paper, shortfall.missing))
        except UnconfirmedError as doubt:
            advice = f"If {doubt.condition}, assign them once yourself"
            self._record(paper, None, f"{doubt.fact}. {advice}")
        else:
            self._record(paper, paper.state, None)

    def _set_out(self, papers: Sequence[ServedPaper], *, at_once: bool) -> None:
        self._attempts = {
            key: each for key, each in self._attempts.items() if each.thread.is_alive()
        }
        untouched = glance_at_folders(papers)
        for paper in papers:
            for address in paper.addresses:
                key = paper.row.id, str(address)
                stored = paper.destinations.get(str(address))
                wanted = _is_due(paper, stored, at_once) or not untouched.get(key, True)
                if wanted and key not in self._attempts:
                    self._attempts[key] = attempt = _Attempt(
                        self._engine, self._settings, self._turns, self._on_sent, paper, address
                    )
                    attempt.thread.start()

    def _stop_serving(self, stored: StoredDestination) -> None:
        blank = dict.fromkeys(["since", "tried_for", "problem", "retry_at"])
        with self._engine.begin() as connection:
            update_destination(connection, stored.id, failures=0, overwrite=False, **blank)

    @contextmanager
    def _on_its_own(self, paper: ServedPaper) -> Iterator[None]:
        """One paper's trouble, whatever it is, is recorded and does not hold up the others."""
        try:
            yield
        except Exception as error:
            problem = describe_failure(error)
            if explain_failure(error) is None and problem != paper.row.delivery_problem:
                log.error("delivery failed", extra={"publication": paper.row.slug}, exc_info=True)
            self._record(paper, None, problem)

    def _record(self, paper: ServedPaper, assigned_for: str | None, problem: str | None) -> None:
        row = paper.row
        if (assigned_for, problem) != (row.assigned_for, row.delivery_problem):
            with self._engine.begin() as connection:
                record_assigning(connection, row.slug, assigned_for, problem)
        _log_news(row.delivery_problem, problem, {"publication": row.slug})


def _log_news(before: str | None, problem: str | None, about: Mapping[str, object]) -> None:
    if problem and problem != before:
        log.error("delivery stopped: %s", problem, extra=about)
    elif before and not problem:
        log.info("delivery goes on", extra=about)


def _is_due(paper: ServedPaper, stored: StoredDestination | None, at_once: bool) -> bool:
    if stored is None or stored.tried_for != paper.state:
        return True
    return stored.retry_at is not None and (at_once or stored.retry_at <= paper.now)


def assign_ahead(engine: Engine, publication: Publication, now: datetime) -> None:
    """Assign the issues that are due. Before a ShortfallError, as many as the stock allows."""
    slug, last = publication.slug, horizon(publication, now)
    with snapshot(engine) as connection:
        calendar = read_calendar(connection, slug)
    if not (due := list(calendar.upcoming(calendar.paper(slug), last))):
        return

    def assign_through(day: date) -> None:
        with engine.begin() as connection:
            assign(connection, slug, day)

    try:
        assign_through(last)
    except ShortfallError:
        with suppress(ShortfallError):
            for day in due:
                assign_through(day)
        # This raises again, with just what is missing now.
        assign_through(last)


@dataclass(eq=False)
class _Attempt:
    """One paper's try at one destination. One thread works, and another keeps the deadline."""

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
        self._started = time.monotonic()
        self._watch = Stopwatch()
        self._destination: Destination | None = None
        self._in_conflict = False
        self._problem: str | None = None
        self._must_look_again = False

    def _run(self) -> None:
        # Papers that share a folder share its manifest, so they share the turn.
        whose = "" if self.address.is_folder else f" for {self.paper.row.id}"
        worker = None
        try:
            with self.turns.take(self.address.place + whose) as begin:
                stored = self._open(begin)
                worker = threading.Thread(target=self._work, args=(begin, stored), daemon=True)
                worker.start()
                self._supervise(begin, stored, worker)
        except Exception as error:
            cause, unexpected = describe_failure(error), explain_failure(error) is None
            log.error("held up", extra=self._about | {"error": cause}, exc_info=unexpected)
        try:
            if worker:
                self._end(stored, worker)
        finally:
            self.settled.set()

    def _open(self, begin: Begin) -> StoredDestination:
        """It is due from now until it has ended, so a kill leaves it due."""
        paper = self.paper
        with begin() as connection:
            stored = open_destination(connection, paper.row.id, str(self.address), is_client=True)
            since = stored.since or paper.publication.today(paper.now)
            return update_destination(
                connection, stored.id, since=since, tried_for=paper.state, retry_at=paper.now
            )

    def _work(self, begin: Begin, stored: StoredDestination) -> None:
        paper, watch = self.paper, self._watch
        try:
            with watch.own_work():
                self._destination = place = destination_at(self.address, self.settings)
            dispatch = Dispatch(self.engine, begin, stored, place, watch, self._cause_of)
            for sent in dispatch.send_due(paper.publication, self.address, paper.now):
                self.on_sent(paper.row.slug, self.address, sent)
            self._must_look_again = dispatch.must_look_again
        except Exception as error:
            known = self._destination and self._destination.cause_of(error)
            self._problem = self._cause_of(error)
            self._in_conflict = isinstance(error, UnexplainedError)
            if not (known or explain_failure(error) or watch.given_up or stored.problem):
                log.error("delivery failed", extra=self._about, exc_info=True)
        finally:
            if self._destination:
                self._destination.close()

    def _cause_of(self, error: Exception) -> str:
        return cause_of(error, self._destination, self.settings)

    def _supervise(self, begin: Begin, stored: StoredDestination, worker: threading.Thread) -> None:
        watch, deadline, noted = self._watch, self.settings.delivery_seconds, stored
        while worker.is_alive() and watch.waited() < deadline * watch.patience:
            slow = _STILL_WAITING if watch.waited() >= SLOW_SECONDS else None
            if not stored.problem and slow != noted.problem:
                noted = self._note(begin, noted, slow)
            worker.join(_POLL_SECONDS)
        watch.given_up = worker.is_alive()
        gave_up = f"it does not answer; gave up after {deadline * watch.patience:g} s"
        problem = gave_up if watch.given_up else self._problem
        failures = stored.failures + 1 if problem else 0
        # A server may lock out whoever keeps failing to log in. A folder does not mind.
        pause = _LONGEST_PAUSE_FOR_A_FOLDER if self.address.is_folder else _LONGEST_PAUSE
        pause = min(_FIRST_PAUSE * 2 ** (failures - 1), pause) if problem else pause
        retry_at = self.paper.now + timedelta(seconds=time.monotonic() - self._started + pause)
        self._note(
            begin,
            noted,
            problem,
            failures=failures,
            retry_at=retry_at if problem or self._must_look_again else None,
            in_conflict=self._in_conflict,
            **{"overwrite": False} if stored.overwrite and not problem else {},
        )

    def _end(self, stored: StoredDestination, worker: threading.Thread) -> None:
        """What was on its way as the turn ended may land on top of a correction: own up to it."""
        self._watch.given_up = True
        if worker.is_alive():
            if self._destination:
                self._destination.interrupt()
            self.settled.set()
            worker.join()
        late = {each.file: each.revision for each in self._watch.on_their_way}
        while late:
            with suppress(DBAPIError), self.engine.begin() as connection:
                send_again(connection, stored.id, lambda e: e.revision > late.get(e.file, inf))
                break
            self.settled.set()
            time.sleep(_OWN_UP_SECONDS)

    def _note(
        self, begin: Begin, before: StoredDestination, problem: str | None, **values: object
    ) -> StoredDestination:
        with begin() as connection:
            stored = update_destination(connection, before.id, problem=problem, **values)
        success = stored.delivered_at and stored.delivered_at.isoformat()
        _log_news(before.problem, problem, self._about | {"last_success": success})
        return stored
