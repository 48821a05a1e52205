"""Unattended delivery: passes over every publication that has a destination or is public.

Each try at a destination has threads of its own in this process. It alone has the folders and the
secrets, and in a worker a server that hangs would take one of the few slots that batches share.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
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
from models.publishing.deliveries import open_destination, send_again, update_destination
from models.publishing.publications import record_assigning
from models.refusals import OnHoldError, UnconfirmedError
from models.settings import Settings
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.destinations import DestinationError, destination_at
from publishing.delivery.dispatch import Dispatch, Sent
from publishing.delivery.manifest import UnexplainedError
from publishing.delivery.plan import horizon
from publishing.delivery.status import ServedPaper, glance_at_folders, served_papers
from publishing.delivery.turns import Begin, Turns, TurnTakenError, in_background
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
_PAUSE_WHILE_TRYING = 1
"""A try may fail, or be overtaken by a change, and its end wakes nobody."""
_OWN_UP_SECONDS = 0.5
_STEPS_TO_WAIT_FOR_A_TURN = 3
_QUICK_FOLDER_SECONDS = 0.5
"""Until a folder has kept us waiting so long in all, no other try gets in between.

Each try holds its paper's whole history, so at midnight they had better not all be open at once.
"""
# Python computes in one thread at a time anyway. In a queue, tries starve no talk with a server.
_computing = threading.Lock()

OnSent = Callable[[str, Address, Sent], None]
"""Is given the paper's slug, too. No two calls overlap."""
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
        turns = Turns(engine, settings.lease_seconds)
        self._new_attempt = partial(_Attempt, engine, settings, turns, on_sent)
        self._attempts: dict[tuple[int, str], _Attempt] = {}

    def make_a_pass(self, now: datetime | None = None) -> float | None:
        """For the service. Missing puzzles are ordered, and a later pass finds them.

        Return the seconds after which another is due even if nothing changes, if that is known.
        """
        now = now or datetime.now(UTC)
        try:
            papers = self._papers(now)
        except OnHoldError:
            return None
        if self._assign(papers, lambda _, missing: order_missing(self._engine, missing)):
            papers = self._papers(now)
        self._set_out(papers, at_once=False)
        if self._attempts:
            return _PAUSE_WHILE_TRYING
        retries = (each.retry_at for paper in papers for each in paper.destinations.values())
        return min(((at - now).total_seconds() for at in retries if at and at > now), default=None)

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
                self._record(paper)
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
                self._stop_serving_the_unlisted(paper)
                if not paper.is_unattended:
                    self._record(paper)
                elif paper.row.assigned_for != paper.state:
                    looked = True
                    try:
                        assign_ahead(self._engine, paper.publication, paper.now)
                        self._record(paper, assigned_for=paper.state)
                    except ShortfallError as shortfall:
                        self._record(paper, on_shortfall(paper, shortfall.missing))
                    except UnconfirmedError as doubt:
                        advice = f"If {doubt.condition}, assign them once yourself"
                        self._record(paper, f"{doubt.fact}. {advice}")
        return looked

    def _set_out(self, papers: Sequence[ServedPaper], *, at_once: bool) -> None:
        self._attempts = {key: x for key, x in self._attempts.items() if not x.ended.done()}
        untouched = glance_at_folders(papers)
        for paper in papers:
            for address in paper.addresses:
                key = paper.row.id, str(address)
                wanted = paper.is_due(address, at_once=at_once) or not untouched.get(key, True)
                if wanted and key not in self._attempts:
                    self._attempts[key] = self._new_attempt(paper, address)

    def _stop_serving_the_unlisted(self, paper: ServedPaper) -> None:
        listed = set(map(str, paper.publication.addresses))
        blank = dict.fromkeys(["since", "tried_for", "problem", "retry_at"])
        for gone in (x for x in paper.destinations.values() if x.since and x.address not in listed):
            with self._engine.begin() as connection:
                update_destination(connection, gone.id, failures=0, overwrite=False, **blank)

    @contextmanager
    def _on_its_own(self, paper: ServedPaper) -> Iterator[None]:
        """One paper's trouble, whatever it is, is recorded and does not hold up the others."""
        try:
            yield
        except Exception as error:
            problem = describe_failure(error)
            if explain_failure(error) is None and problem != paper.row.delivery_problem:
                log.error("delivery failed", extra={"publication": paper.row.slug}, exc_info=True)
            self._record(paper, problem)

    def _record(
        self, paper: ServedPaper, problem: str | None = None, *, assigned_for: str | None = None
    ) -> None:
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
    """One paper's try at one destination. It starts at once, in a thread of its own."""

    engine: Engine
    settings: Settings
    turns: Turns
    on_sent: OnSent
    paper: ServedPaper
    address: Address

    def __post_init__(self) -> None:
        self.settled = threading.Event()
        """Set once the outcome is recorded. A thread that is stuck on a disk may outlast that."""
        self._about = {"publication": self.paper.row.slug, "destination": str(self.address)}
        self._started = time.monotonic()
        self._place = destination_at(self.address, self.settings)
        self._dispatch: Dispatch | None = None
        self._step: Future[object] | None = None
        """The call on the destination that has yet to be answered."""
        self._in_one_go = _QUICK_FOLDER_SECONDS if self.address.is_folder else 0
        self.ended = in_background(self._run)

    def _run(self) -> None:
        # Papers that share a folder share its manifest, so they share the turn.
        whose = "" if self.address.is_folder else f" for {self.paper.row.id}"
        steps = _STEPS_TO_WAIT_FOR_A_TURN * self.settings.delivery_seconds
        try:
            try:
                limit = self.settings.lease_seconds + steps
                with self.turns.take(self.address.place + whose, limit) as begin, _computing:
                    # It is due from now until it has ended, so a kill leaves it due.
                    self._open(begin, tried_for=self.paper.state, retry_at=self.paper.now)
                    self._try()
            except TurnTakenError as error:
                self._open(self.engine.begin, tried_for=None)
                self._note(str(error))
        except Exception as error:
            cause, unexpected = describe_failure(error), explain_failure(error) is None
            log.error("held up", extra=self._about | {"error": cause}, exc_info=unexpected)
        try:
            self._end()
        finally:
            self.settled.set()

    def _open(self, begin: Begin, **values: object) -> None:
        paper, self._begin = self.paper, begin
        with begin() as connection:
            stored = open_destination(connection, paper.row.id, str(self.address), is_client=True)
            since = stored.since or paper.publication.today(paper.now)
            self._stored = update_destination(connection, stored.id, since=since, **values)

    def _try(self) -> None:
        paper, place, before = self.paper, self._place, self._stored
        on_sent = partial(self.on_sent, paper.row.slug, self.address)
        self._dispatch = Dispatch(self.engine, self._begin, before, place, on_sent, self._ask)
        # A server may lock out whoever keeps failing to log in. A folder does not mind.
        longest = _LONGEST_PAUSE_FOR_A_FOLDER if self.address.is_folder else _LONGEST_PAUSE
        try:
            self._dispatch.send_due(paper.publication, paper.now)
        except Exception as error:
            if not (place.cause_of(error) or explain_failure(error) or before.problem):
                log.error("delivery failed", extra=self._about, exc_info=True)
            self._note(
                place.explain(error),
                failures=before.failures + 1,
                retry_at=self._after(min(_FIRST_PAUSE * 2**before.failures, longest)),
                in_conflict=isinstance(error, UnexplainedError),
            )
        else:
            retry_at = self._after(longest) if self._dispatch.must_look_again else None
            used_up = {"overwrite": False} if before.overwrite else {}
            self._note(None, failures=0, retry_at=retry_at, in_conflict=False, **used_up)

    def _after(self, pause: float) -> datetime:
        return self.paper.now + timedelta(seconds=time.monotonic() - self._started + pause)

    def _ask(self, call: Callable[..., object], *arguments: object) -> object:
        """Only this time counts toward the destination's deadline. Meanwhile others compute."""
        patience = self._place.patience if call == self._place.send else 1
        limit = self.settings.delivery_seconds * patience
        if not self._step:  # After one that was given up on, nothing more is asked.
            asked_at, step = time.monotonic(), in_background(call, *arguments)
            is_quick = self._in_one_go > 0 and wait([step], min(self._in_one_go, limit)).done
            self._in_one_go -= time.monotonic() - asked_at
            if is_quick:
                return step.result()
            self._step = step
            _computing.release()
            try:
                is_slow = bool(wait([step], min(SLOW_SECONDS, limit)).not_done)
                if is_news := is_slow and not self._stored.problem:
                    self._note("it does not answer; still waiting")
                is_answered = bool(wait([step], limit - SLOW_SECONDS).done)
            finally:
                _computing.acquire()
            if is_answered:
                self._step = None
                if is_news:
                    self._note(None)
                return step.result()
        raise DestinationError(f"it does not answer; gave up after {limit:g} s")

    def _end(self) -> None:
        """What was on its way as the turn ended may land on top of a correction: own up to it."""
        if self._step:
            self._place.interrupt()
            self.settled.set()
            wait([self._step])
        self._place.close()
        late = {x.file: x.revision for x in self._dispatch.on_their_way} if self._dispatch else {}
        self._dispatch = None
        while late:
            with suppress(DBAPIError), self.engine.begin() as connection:
                send_again(
                    connection, self._stored.id, lambda x: x.revision > late.get(x.file, inf)
                )
                break
            self.settled.set()
            time.sleep(_OWN_UP_SECONDS)

    def _note(self, problem: str | None, **values: object) -> None:
        before = self._stored
        with self._begin() as connection:
            self._stored = update_destination(connection, before.id, problem=problem, **values)
        success = self._stored.delivered_at and self._stored.delivered_at.isoformat()
        _log_news(before.problem, problem, self._about | {"last_success": success})
