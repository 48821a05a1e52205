"""Unattended delivery: passes over every publication that has a destination or is public."""

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from sqlalchemy import Engine

from models.database import snapshot
from models.failures import describe_failure, explain_failure
from models.publishing.deliveries import StoredDestination, update_destination
from models.publishing.publications import record_assigning
from models.refusals import UnconfirmedError
from models.settings import Settings
from publishing.calendar.store import assign
from publishing.delivery.papers import ServedPaper, glance_at_folders, served_papers
from publishing.delivery.plan import horizon
from publishing.delivery.reconciling import Sent
from publishing.delivery.unattended import assign_ahead
from publishing.settings.addresses import Address
from publishing.settings.schedule import Slot
from publishing.stock.taking import Restock, ShortfallError, with_stock
from scheduler.destination_tests import start_tests
from scheduler.ordering import order_missing
from scheduler.turns import Turns
from scheduler.visits import OnSent, Visit

log = logging.getLogger(__name__)

OnShortfall = Callable[[ServedPaper, Mapping[Slot, int]], str | None]
"""Gives the paper's problem, if the shortfall is one."""


def log_sent(slug: str, address: Address, sent: Sent) -> None:
    file = f"{address}/{sent.file}" if address.is_folder else sent.file
    about = {"publication": slug, "destination": str(address), "file": file}
    log.info("file %s", sent.action, extra=about)


class Courier:
    """Assigns what is due, and starts a visit wherever one is needed. It waits for none of them."""

    def __init__(self, engine: Engine, settings: Settings, on_sent: OnSent = log_sent) -> None:
        self._engine = engine
        self._settings = settings
        self._on_sent = on_sent
        self._turns = Turns(engine)
        self._visits: dict[tuple[int, str], Visit] = {}

    def make_a_pass(self, now: datetime | None = None) -> None:
        """For the service. Missing puzzles are ordered, and a later pass finds them."""
        now = now or datetime.now(UTC)
        start_tests(self._engine, self._settings)
        papers = self._papers(now)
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
        for visit in self._visits.values():
            visit.settled.wait()

    def _papers(self, now: datetime, slugs: Collection[str] = ()) -> list[ServedPaper]:
        with snapshot(self._engine) as connection:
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
            advice = f"If {doubt.condition}, assign them once yourself, with `yes`"
            self._record(paper, None, f"{doubt.fact}. {advice}")
        else:
            self._record(paper, paper.state, None)

    def _set_out(self, papers: Sequence[ServedPaper], *, at_once: bool) -> None:
        self._visits = {key: each for key, each in self._visits.items() if each.thread.is_alive()}
        untouched = glance_at_folders(papers)
        for paper in papers:
            for address in paper.addresses:
                key = paper.row.id, str(address)
                stored = paper.destinations.get(str(address))
                wanted = _is_due(paper, stored, at_once) or not untouched.get(key, True)
                if wanted and key not in self._visits:
                    self._visits[key] = visit = Visit(
                        self._engine, self._settings, self._turns, self._on_sent, paper, address
                    )
                    visit.thread.start()

    def _stop_serving(self, stored: StoredDestination) -> None:
        blank = dict.fromkeys(["since", "tried_for", "problem", "retry_at"])
        with self._engine.begin() as connection:
            update_destination(connection, stored.id, failures=0, **blank)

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
        if problem and problem != row.delivery_problem:
            log.error("delivery stopped: %s", problem, extra={"publication": row.slug})
        elif row.delivery_problem and not problem:
            log.info("delivery goes on", extra={"publication": row.slug})


def _is_due(paper: ServedPaper, stored: StoredDestination | None, at_once: bool) -> bool:
    if stored is None or stored.tried_for != paper.state:
        return True
    return bool(stored.problem) and (at_once or (stored.retry_at or paper.now) <= paper.now)
