"""Every file of a paper that changes have made out of date, and that has not gone again.

For a destination the ledger says so. What an editor sends by hand follows from the changes since
the last that was marked as sent.
"""

from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection

from models.publishing.changes import changes_with_files, resent_through
from models.publishing.deliveries import deliveries_to, find_destination
from publishing.calendar.files import Page, Resend, ResendCause, pages_of
from publishing.calendar.issues import Calendar, Paper
from publishing.delivery.plan import Plan, horizon

LAPSES_AFTER = timedelta(days=7)
"""A file leaves the list by itself when both its date and its change are so long past."""
_RESEND = TypeAdapter(Resend)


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
    others: list[str]
    """The slugs of the other papers whose files its changes made out of date."""

    @property
    def by_hand(self) -> list[OutstandingFile]:
        return [file for file in self.files if file.by_hand]


def outstanding_files(
    connection: Connection, calendar: Calendar, paper: Paper, now: datetime
) -> Outstanding:
    """The connection should be a `snapshot`."""
    changes = changes_with_files(connection, paper.id, paper.slug)
    marked, lapsed = (
        resent_through(connection, paper.id),
        paper.publication.today(now) - LAPSES_AFTER,
    )
    recent = [
        (change, each)
        for change in reversed(changes)
        for each in change["resend"]
        if max(date.fromisoformat(each["date"]), change["made_at"].date()) >= lapsed
    ]
    others = {
        each["publication"]
        for change, each in recent
        if change["publication"] == paper.slug != each["publication"] and not change["undone"]
    }
    stale = [(c, _RESEND.validate_python(x)) for c, x in recent if x["publication"] == paper.slug]
    if not stale:
        return Outstanding([], marked, 0, sorted(others))
    listing = _Listing(calendar, paper)
    for change, each in stale:
        if change["id"] > marked and not change["undone"]:
            listing.add_sent_by_hand(each)
    if paper.publication.addresses:
        listing.add_undelivered(connection, [each for _, each in stale], now)
    files = sorted(listing.files.values(), key=lambda file: (file.date, file.name))
    return Outstanding(files, changes[0]["id"], marked, sorted(others))


class _Listing:
    def __init__(self, calendar: Calendar, paper: Paper) -> None:
        self.files: dict[str, OutstandingFile] = {}
        self._paper = paper
        self._by_place = {page.place: page for page in pages_of(calendar, paper)}
        self._by_stem = {page.stem: page for page in self._by_place.values()}

    def add_sent_by_hand(self, stale: Resend) -> None:
        """With no destination, nobody knows what else has left, so the paper's formats count."""
        publication = self._paper.publication
        for name in stale.downloaded if publication.addresses else stale.names:
            is_dropped = name in stale.files and name.rpartition(".")[2] not in publication.formats
            if is_dropped and stale.action == "withdraw" and stale.cause is ResendCause.SETTINGS:
                file = self._file(name, stale.date, stale.reason)
                file.page, file.by_hand = None, True
            elif name_now := self._name_now(name, stale):
                self._file(name_now, stale.date, stale.reason).by_hand = True

    def add_undelivered(self, connection: Connection, stale: list[Resend], now: datetime) -> None:
        plan, publication = Plan(connection, self._paper.slug), self._paper.publication
        today, last = publication.today(now), horizon(publication, now)
        changed = [
            (name, each)
            for each in stale
            for file in each.files
            if (name := self._name_now(file, each))
            and file.rpartition(".")[2] in publication.formats
        ]
        for address in map(str, publication.addresses):
            stored = find_destination(connection, self._paper.id, address)
            history = deliveries_to(connection, stored.id) if stored else []
            latest = {each.file: each for each in history if each.sent_at}
            held = {name: each for name, each in latest.items() if not each.withdrawn}
            wrong = {name: each.date for name, each in held.items() if plan.is_outdated(each)}
            seen_to = stored.refused.keys() - stored.open_refusals if stored else ()
            for name, each in changed:
                is_due = each.action == "send" and today <= each.date <= last
                if name not in seen_to and (name in wrong or (is_due and name not in held)):
                    wrong[name] = self._file(name, each.date, each.reason).date
            for name, day in wrong.items():
                if name not in seen_to:
                    self._file(name, day).destinations.append(address)

    def _name_now(self, name: str, stale: Resend) -> str | None:
        """None if a later change has undone this one, and lists the file itself."""
        stem, _, extension = name.rpartition(".")
        if stale.action == "withdraw":
            return None if stem in self._by_stem else name
        page = self._by_place.get((stale.date, stale.slot, stale.role))
        return f"{page.stem}.{extension}" if page else None

    def _file(self, name: str, day: date, reason: str | None = None) -> OutstandingFile:
        page = self._by_stem.get(name.rpartition(".")[0])
        file = self.files.setdefault(name, OutstandingFile(name, page.date if page else day, page))
        if reason and reason not in file.reasons:
            file.reasons.append(reason)
        return file
