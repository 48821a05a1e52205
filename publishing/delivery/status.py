"""Which papers are served unattended, and whether each destination is behind. No server is called.

A paper's `state` stands for all that its due files follow from. Work that was done for the present
state need not be looked at again, so an idle pass, or a look at the status, loads no calendar.
"""

import hashlib
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from sqlalchemy import Connection, Engine

from gridpress.errors import GridpressError, Problem
from models.database import snapshot
from models.failures import describe_failure
from models.publishing.deliveries import (
    Delivery,
    StoredDestination,
    client_destinations,
    deliveries_to,
)
from models.publishing.publications import (
    StoredPublication,
    all_publications,
    calendar_states,
    require_publications,
)
from models.settings import Settings
from publishing.calendar.files import pages_of
from publishing.calendar.issues import DAY
from publishing.calendar.store import read_calendar
from publishing.delivery.destinations import checksum_of
from publishing.delivery.destinations.folder import Folder, glance
from publishing.delivery.manifest import FolderContents, UnexplainedError
from publishing.delivery.plan import File, Plan, horizon
from publishing.delivery.turns import in_background
from publishing.pages.artwork import artwork_for, release
from publishing.settings.addresses import Address
from publishing.settings.publication import Publication

_GLANCE_SECONDS = 1.5
_TIME_TO_MEND = timedelta(seconds=15)
"""The running service follows a change by then, and need not be called late before."""


@dataclass(frozen=True)
class ServedPaper:
    row: StoredPublication
    now: datetime
    destinations: dict[str, StoredDestination]
    """By address: those that are or were in its `deliver_to`."""
    _calendar: str

    @cached_property
    def publication(self) -> Publication:
        return Publication.model_validate(self.row.settings)

    @cached_property
    def state(self) -> str:
        return f"{release()} {self.publication.today(self.now)} {self._calendar}"

    @cached_property
    def addresses(self) -> tuple[Address, ...]:
        """Empty if its settings cannot be read. Whoever asks for those is told why."""
        try:
            return self.publication.addresses
        except ValueError:
            return ()

    @property
    def is_unattended(self) -> bool:
        return bool(self.publication.deliver_to or self.publication.public)

    def is_due(self, address: Address, *, at_once: bool = True) -> bool:
        """Whether there may be work at a destination. `at_once` heeds no pause after a failure."""
        stored = self.destinations.get(str(address))
        if stored is None or stored.tried_for != self.state:
            return True
        return stored.retry_at is not None and (at_once or stored.retry_at <= self.now)


def served_papers(
    connection: Connection, now: datetime, slugs: Collection[str] = ()
) -> list[ServedPaper]:
    """Those named, or all. The connection should be a `snapshot`."""
    rows, states = all_publications(connection), calendar_states(connection)
    require_publications(connection, slugs)
    destinations: dict[int, dict[str, StoredDestination]] = {row.id: {} for row in rows}
    for each in client_destinations(connection):
        destinations[each.publication_id][each.address] = each
    return [
        ServedPaper(row, now, destinations[row.id], states[row.id])
        for row in rows
        if row.slug in slugs or not slugs
    ]


def glance_at_folders(papers: Iterable[ServedPaper]) -> dict[tuple[int, str], bool | None]:
    """By paper and path, whether a folder is as it was left. None if its disk does not answer.

    Those that are known to have a problem are left out.
    """
    glances = {}
    for paper in papers:
        for path in (address.path for address in paper.addresses if address.is_folder):
            if not ((stored := paper.destinations.get(path)) and stored.problem):
                left_as = stored.left_as if stored else {}
                glances[paper.row.id, path] = in_background(_is_untouched, Path(path), left_as)
    wait(glances.values(), _GLANCE_SECONDS)
    return {key: each.result() if each.done() else None for key, each in glances.items()}


def _is_untouched(folder: Path, left_as: dict[str, str]) -> bool:
    return glance(folder, left_as) == left_as and bool(glance(folder, ["."]))


@dataclass(frozen=True, slots=True)
class DeliveryStatus:
    publication: str
    name: str
    destination: str | None
    """None for trouble with assigning, which is the whole paper's."""
    problem: str | None
    """Why it is behind, if it is."""
    stopped: bool = False
    """Whether a try met the problem. Otherwise none has been made yet."""
    last_success: datetime | None = None
    next_try: datetime | None = None
    timezone: str = "UTC"
    """The paper's."""
    in_conflict: bool = False
    """Whether it has stopped at something that `overwrite` would replace."""
    refused: dict[str, str] = field(default_factory=dict)
    """By file, why it is not tried again until somebody acts."""
    problem_id: str | None = None
    """Changes with the trouble, so that a remedy is given only for what was seen."""

    def as_problem(self) -> Problem:
        text = f"delivery of {self.publication}: {self.problem}"
        if self.destination:
            success = f"{self.last_success:%Y-%m-%d %H:%M} UTC" if self.last_success else "never"
            text += f" (to {self.destination}; last success: {success})"
        code = "unexplained" if self.in_conflict else "refused_file" if self.refused else "behind"
        return Problem(code, "{text}", {"text": text})


def problem_id(stored: StoredDestination) -> str:
    trouble = stored.in_conflict and stored.problem, stored.open_refusals
    return hashlib.sha256(repr(trouble).encode()).hexdigest()[:16]


def delivery_status(
    engine: Engine, now: datetime, slugs: Collection[str] = (), *, see_folders: bool = False
) -> list[DeliveryStatus]:
    """Without `see_folders` the ledger's word is taken, as by a machine that cannot see them."""
    with snapshot(engine) as connection:
        papers = served_papers(connection, now, slugs)
    untouched = glance_at_folders(papers) if see_folders else {}
    found: list[DeliveryStatus] = []
    for paper in papers:
        try:
            found += _Inspection(engine, paper, untouched).statuses()
        except Exception as error:  # One paper's fault must not hide how the others stand.
            slug = paper.row.slug
            found.append(DeliveryStatus(slug, slug, None, describe_failure(error), stopped=True))
    return found


def _as_recorded(status: DeliveryStatus, stored: StoredDestination) -> DeliveryStatus:
    refused = {name: each["problem"] for name, each in stored.open_refusals.items()}
    more = f" (and {len(refused) - 1:,} more)" if len(refused) > 1 else ""
    return replace(
        status,
        problem=stored.problem or next((each + more for each in refused.values()), None),
        stopped=bool(stored.problem),
        last_success=stored.delivered_at,
        next_try=stored.retry_at if stored.problem else None,
        in_conflict=stored.in_conflict and bool(stored.problem),
        refused=refused,
        problem_id=problem_id(stored),
    )


@dataclass
class _Inspection:
    """Of one paper. Its calendar is loaded only if some work for its present state is undone."""

    engine: Engine
    paper: ServedPaper
    untouched: dict[tuple[int, str], bool | None]

    def statuses(self) -> Iterator[DeliveryStatus]:
        row, publication = self.paper.row, self.paper.publication
        if self.paper.is_unattended and (problem := self._unassigned()):
            yield DeliveryStatus(
                row.slug, publication.name, None, problem, bool(row.delivery_problem)
            )
        for address in publication.addresses:
            stored = self.paper.destinations.get(str(address))
            status = DeliveryStatus(
                row.slug, publication.name, str(address), None, timezone=publication.timezone
            )
            status = _as_recorded(status, stored) if stored else status
            try:
                yield replace(status, problem=status.problem or self._lack(address, stored))
            except (GridpressError, OSError) as error:
                in_conflict = isinstance(error, UnexplainedError)
                yield replace(status, problem=describe_failure(error), in_conflict=in_conflict)

    @property
    def _is_assigned(self) -> bool:
        return self.paper.row.assigned_for == self.paper.state

    def _unassigned(self) -> str | None:
        publication, problem = self.paper.publication, self.paper.row.delivery_problem
        if self._is_assigned or not (problem or publication.public):
            return problem
        now = self.paper.now
        last = horizon(publication, now) if problem else publication.today(now)
        with snapshot(self.engine) as connection:
            calendar = read_calendar(connection, publication.slug)
        late = next(calendar.upcoming(calendar.paper(publication.slug), last), None)
        unseen = f"the issue of {late} is not assigned, so readers cannot see it"
        return (problem or unseen) if late else None

    def _lack(self, address: Address, stored: StoredDestination | None) -> str | None:
        key = self.paper.row.id, str(address)
        untouched = self.untouched.get(key, True)
        if untouched is None:
            return "its disk does not answer"
        if untouched and self._is_assigned and not self.paper.is_due(address):
            return None
        slug = self.paper.row.slug
        folder = Folder(address, Settings()) if key in self.untouched else None
        with self.engine.connect() as connection:
            history = deliveries_to(connection, stored.id) if stored else []
        contents = folder and FolderContents(folder, slug, history)
        with snapshot(self.engine) as connection:
            plan = Plan(connection, slug, address)
            if contents and not plan.overwrites(stored, self.paper.now):
                contents.check(connection, plan)
        held = contents.held if contents else {x.file: x for x in history if x.sent_at}
        settled = stored.refused if stored else {}
        faults = self._faults(plan, held, folder)
        return next((f"{fault}: {name}" for name, fault in faults if name not in settled), None)

    def _faults(
        self, plan: Plan, held: dict[str, Delivery], folder: Folder | None
    ) -> Iterator[tuple[str, str]]:
        publication, planned = plan.paper.publication, plan.calendar.copy()
        paper, tomorrow = planned.paper(publication.slug), publication.today(self.paper.now) + DAY
        planned.assign(paper, tomorrow)
        pages = () if plan.withholds(tomorrow) else pages_of(planned, paper, tomorrow, tomorrow)
        for file in (File(page, each) for page in pages for each in publication.formats):
            sent = held.get(file.name)
            there = folder.checksum(file.name) if folder else sent and sent.sha256
            if not (sent and there) or sent.withdrawn:
                yield file.name, "tomorrow's file is missing"
            elif there != sent.sha256 or self._is_old(plan, file, sent):
                yield file.name, "tomorrow's file is out of date"
        # A client may make up its pages days ahead, from a file that a change has made wrong.
        is_late = plan.latest_change and self.paper.now - plan.latest_change >= _TIME_TO_MEND
        for name, sent in sorted(held.items()):
            matters = sent.date >= tomorrow - DAY if is_late else sent.date == tomorrow
            if matters and plan.is_outdated(sent):
                yield name, "it still holds a file that is out of date"

    def _is_old(self, plan: Plan, file: File, sent: Delivery) -> bool:
        with snapshot(self.engine) as connection:
            artwork = artwork_for(connection, plan.paper, [file.page])
        same_look = artwork.design(file.page) == sent.design
        looks_old = not same_look and checksum_of(artwork.file(*file)) != sent.sha256
        return looks_old or plan.is_outdated(sent)
