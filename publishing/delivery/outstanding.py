"""Every file of a paper that changes have made out of date, and that has not gone again.

For a destination the ledger says so. What an editor sends by hand follows from the changes since
the last that was marked as sent, in the formats that were downloaded.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import Connection

from models.publishing.deliveries import deliveries_to, find_destination
from models.publishing.editions import changes_with_files
from models.publishing.outstanding import Downloaded, downloads_since, resent_through
from publishing.calendar.files import Page, Place, pages_of
from publishing.calendar.issues import Calendar, Paper
from publishing.delivery.plan import Plan, horizon

LAPSES_AFTER = timedelta(days=7)
"""A file leaves the list by itself when both its date and its change are so long past."""


@dataclass(slots=True)
class OutstandingFile:
    name: str
    date: date
    page: Page | None
    """What it should hold now. None if it is to be withdrawn."""
    reasons: list[str] = field(default_factory=list)
    by_hand: bool = False
    destinations: list[str] = field(default_factory=list)
    """Those at which delivery has yet to replace or withdraw it."""

    @property
    def extension(self) -> str:
        return self.name.rpartition(".")[2]


class Outstanding(NamedTuple):
    files: list[OutstandingFile]
    latest_change: int
    """To mark as sent, so that a change made since the list was read stays on it."""
    marked: int
    """The change that was last marked so, or 0."""

    @property
    def by_hand(self) -> list[OutstandingFile]:
        return [file for file in self.files if file.by_hand]


class _Stale(NamedTuple):
    """One page in one change's `resend`."""

    change: int
    made_at: datetime
    place: Place
    stem: str
    is_withdrawn: bool
    reason: str


def outstanding_files(
    connection: Connection, calendar: Calendar, paper: Paper, now: datetime
) -> Outstanding:
    """The connection should be a `snapshot`."""
    changes = changes_with_files(connection, paper.id, paper.slug)
    marked = resent_through(connection, paper.id)
    if not (stale := list(_stale_pages(changes, paper, now))):
        return Outstanding([], marked, 0)
    listing = _Listing(calendar, paper, stale)
    month = min(each.place[0] for each in stale).replace(day=1)
    listing.add_sent_by_hand(downloads_since(connection, paper.id, month), marked)
    if paper.publication.addresses:
        listing.add_undelivered(connection, now)
    files = sorted(listing.files.values(), key=lambda file: (file.date, file.name))
    return Outstanding(files, changes[0]["id"], marked)


def _stale_pages(changes: list[dict[str, Any]], paper: Paper, now: datetime) -> Iterator[_Stale]:
    lapsed = paper.publication.today(now) - LAPSES_AFTER
    for change in reversed(changes):
        for each in change["resend"]:
            day = date.fromisoformat(each["date"])
            if each["publication"] == paper.slug and max(day, change["made_at"].date()) >= lapsed:
                place, stem = (day, each["slot"], each["role"]), each["files"][0].rpartition(".")[0]
                gone = each["action"] == "withdraw"
                yield _Stale(change["id"], change["made_at"], place, stem, gone, each["reason"])


class _Listing:
    def __init__(self, calendar: Calendar, paper: Paper, stale: list[_Stale]) -> None:
        self.files: dict[str, OutstandingFile] = {}
        self._paper = paper
        self._stale = stale
        self._by_place = {page.place: page for page in pages_of(calendar, paper)}
        self._by_stem = {page.stem: page for page in self._by_place.values()}

    def add_sent_by_hand(self, downloaded: list[Downloaded], marked: int) -> None:
        """With no destination, nobody knows what else has left, so the paper's formats count."""
        publication = self._paper.publication
        for each in self._stale:
            if each.change > marked and (stem := self._stem_now(each)):
                formats = {file.format for file in downloaded if _is_affected(file, each)}
                for extension in formats.union(
                    () if publication.addresses else publication.formats
                ):
                    self._file(f"{stem}.{extension}", each.place[0], each.reason).by_hand = True

    def add_undelivered(self, connection: Connection, now: datetime) -> None:
        plan, publication = Plan(connection, self._paper.slug), self._paper.publication
        today, last = publication.today(now), horizon(publication, now)
        changed = [
            (f"{stem}.{extension}", each)
            for each in self._stale
            if (stem := self._stem_now(each))
            for extension in publication.formats
        ]
        for address in map(str, publication.addresses):
            stored = find_destination(connection, self._paper.id, address)
            history = deliveries_to(connection, stored.id) if stored else []
            latest = {each.file: each for each in history if each.sent_at}
            held = {name: each for name, each in latest.items() if not each.withdrawn}
            wrong = {name: each.date for name, each in held.items() if plan.is_outdated(each)}
            for name, each in changed:
                is_due = not each.is_withdrawn and today <= each.place[0] <= last
                if name in wrong or (is_due and name not in held):
                    wrong[name] = self._file(name, each.place[0], each.reason).date
            for name, day in wrong.items():
                self._file(name, day).destinations.append(address)

    def _stem_now(self, stale: _Stale) -> str | None:
        """None if a later change has undone this one, and lists the file itself."""
        if stale.is_withdrawn:
            return None if stale.stem in self._by_stem else stale.stem
        page = self._by_place.get(stale.place)
        return page.stem if page else None

    def _file(self, name: str, day: date, reason: str | None = None) -> OutstandingFile:
        page = self._by_stem.get(name.rpartition(".")[0])
        new = OutstandingFile(name, page.date if page else day, page)
        file = self.files.setdefault(name, new)
        if reason and reason not in file.reasons:
            file.reasons.append(reason)
        return file


def _is_affected(file: Downloaded, stale: _Stale) -> bool:
    """An issue that is brought back is wanted in whatever formats its month was."""
    if file.first_at > stale.made_at:
        return False
    if stale.reason == "newly printed":
        return file.date.replace(day=1) == stale.place[0].replace(day=1)
    return file[:3] == stale.place
