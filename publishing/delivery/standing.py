"""How each destination stands, for `status`, the metrics and the desk. No server is called."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

from sqlalchemy import Engine

from gridpress.errors import GridpressError
from models.database import snapshot
from models.failures import describe_failure
from models.publishing.deliveries import (
    Delivery,
    StoredDestination,
    deliveries_to,
    find_destination,
)
from publishing.calendar.files import pages_of
from publishing.calendar.issues import DAY
from publishing.delivery.destinations.folder import Folder
from publishing.delivery.folders import survey
from publishing.delivery.papers import ServedPaper, glance_at_folders, served_papers
from publishing.delivery.plan import File, Plan
from publishing.delivery.watch import Watch
from publishing.pages.artwork import artwork_for
from publishing.settings.addresses import Address

URL_TAKEN_FOR_A_FOLDER = (
    "it is a folder on this machine that is named like a URL, so nothing has reached the client. "
    "Store the paper's file again, with any password moved to a secret"
)
_TIME_TO_MEND = timedelta(seconds=15)
"""The running service follows a change by then, and need not be called late before."""


@dataclass(frozen=True, slots=True)
class Standing:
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

    def describe(self) -> str:
        text = f"delivery of {self.publication}: {self.problem}"
        if self.destination is None:
            return text
        success = f"{self.last_success:%Y-%m-%d %H:%M} UTC" if self.last_success else "never"
        return f"{text} (to {self.destination}; last success: {success})"


def standings(
    engine: Engine, now: datetime, slugs: Collection[str] = (), *, see_folders: bool = False
) -> list[Standing]:
    """Without `see_folders` the ledger's word is taken, as by a machine that cannot see them."""
    with snapshot(engine) as connection:
        papers = served_papers(connection, now, slugs)
    untouched = glance_at_folders(papers) if see_folders else {}
    found: list[Standing] = []
    for paper in papers:
        try:
            found += _Inspection(engine, paper, untouched).standings()
        except Exception as error:  # One paper's fault must not hide how the others stand.
            slug = paper.row.slug
            found.append(Standing(slug, slug, None, describe_failure(error), stopped=True))
    return found


@dataclass
class _Inspection:
    """Of one paper. Its calendar is loaded only if some work for its present state is undone."""

    engine: Engine
    paper: ServedPaper
    untouched: dict[tuple[int, str], bool | None]

    def standings(self) -> Iterator[Standing]:
        row, publication = self.paper.row, self.paper.publication
        if self.paper.is_unattended and (problem := row.delivery_problem or self._unseen()):
            yield Standing(row.slug, publication.name, None, problem, bool(row.delivery_problem))
        for address in publication.addresses:
            stored = self.paper.destinations.get(str(address))
            problem = stored.problem if stored else None
            if address.is_url_taken_for_a_folder:
                problem = URL_TAKEN_FOR_A_FOLDER
            yield Standing(
                row.slug,
                publication.name,
                str(address),
                problem or self._lack(address, stored),
                stopped=bool(problem),
                last_success=stored.delivered_at if stored else None,
                next_try=stored.retry_at if stored else None,
                timezone=publication.timezone,
            )

    @cached_property
    def _plan(self) -> Plan:
        with snapshot(self.engine) as connection:
            return Plan(connection, self.paper.row.slug)

    @property
    def _is_assigned(self) -> bool:
        return self.paper.row.assigned_for == self.paper.state

    def _unseen(self) -> str | None:
        publication = self.paper.publication
        if self._is_assigned or not publication.public:
            return None
        today = publication.today(self.paper.now)
        late = next(self._plan.calendar.upcoming(self._plan.paper, today), None)
        return f"the issue of {late} is not assigned, so readers cannot see it" if late else None

    def _lack(self, address: Address, stored: StoredDestination | None) -> str | None:
        key = self.paper.row.id, str(address)
        untouched = self.untouched.get(key, True)
        if untouched is None:
            return "its disk does not answer"
        if untouched and self._is_assigned and stored and stored.tried_for == self.paper.state:
            return None
        with self.engine.connect() as connection:
            # `daily` may have filled a folder that was never served.
            stored = stored or find_destination(connection, *key)
            history = deliveries_to(connection, stored.id) if stored else []
        if key not in self.untouched:
            held = {each.file: each for each in history}
            return self._lack_of_tomorrow(self._plan, {k: v for k, v in held.items() if v.sent_at})
        folder = Folder(Path(address.path))
        try:
            found = survey(self.engine, self.paper.row.slug, folder, history, Watch())
            return self._lack_of_tomorrow(found.plan, found.held, folder)
        except (GridpressError, OSError) as error:
            return describe_failure(error)

    def _lack_of_tomorrow(
        self, plan: Plan, held: dict[str, Delivery], folder: Folder | None = None
    ) -> str | None:
        publication, planned = plan.paper.publication, plan.calendar.copy()
        paper, tomorrow = planned.paper(publication.slug), publication.today(self.paper.now) + DAY
        planned.assign(paper, tomorrow)
        pages = pages_of(planned, paper, tomorrow, tomorrow)
        for file in (File(page, each) for page in pages for each in publication.formats):
            sent = held.get(file.name)
            there = folder.checksum(file.name) if folder else sent and sent.sha256
            if not (sent and there) or sent.withdrawn:
                return f"tomorrow's file is missing: {file.name}"
            if there != sent.sha256 or plan.is_outdated(sent) or self._looks_old(plan, file, sent):
                return f"tomorrow's file is out of date: {file.name}"
        for name, sent in held.items():
            if sent.date == tomorrow and plan.is_outdated(sent):
                return f"tomorrow's file is still to be withdrawn: {name}"
        return self._left_over(plan, held)

    def _left_over(self, plan: Plan, held: dict[str, Delivery]) -> str | None:
        """A client may make up its pages days ahead, from a file that a change has made wrong."""
        now = self.paper.now
        if not plan.changes or now - plan.changes[-1].made_at < _TIME_TO_MEND:
            return None
        today = plan.paper.publication.today(now)
        wrong = [
            name for name, sent in held.items() if sent.date >= today and plan.is_outdated(sent)
        ]
        return f"it still holds a file that is out of date: {min(wrong)}" if wrong else None

    def _looks_old(self, plan: Plan, file: File, sent: Delivery) -> bool:
        with snapshot(self.engine) as connection:
            artwork = artwork_for(connection, plan.paper, [file.page])
        if artwork.design(file.page) == sent.design:
            return False
        return hashlib.sha256(artwork.file(*file)).hexdigest() != sent.sha256
