"""The files that must go again: those that new settings redraw, and the editor's list of all."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection

from models.publishing.changes import changes_with_files, downloaded_formats, resent_through
from models.publishing.deliveries import deliveries_to, destinations_of
from publishing.calendar.changes import Resend
from publishing.calendar.files import Page, PageKey, Role, pages_of
from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.delivery.plan import Plan, horizon
from publishing.pages.artwork import Artwork, UnfitForPrintError, artwork_for, type_of
from publishing.settings.file import PublicationFile

LAPSES_AFTER = timedelta(days=7)
"""A file leaves the list by itself when both its date and its change are so long past."""
_RESEND = TypeAdapter(Resend)


def redrawn(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    file: PublicationFile,
    listed: Collection[Resend],
    today: date,
) -> Iterator[Resend]:
    """The files from today on that a new look, format or name affects, but for those `listed`."""
    slug = file.publication.slug
    old, new = before.paper(slug), after.paper(slug)
    downloaded = downloaded_formats(connection, old.id, today)
    known = {name for each in listed if each.publication == slug for name in each.names}

    def files(calendar: Calendar, paper: Paper) -> dict[str, Page]:
        """A format that the paper drops is withdrawn, even if it was downloaded."""
        formats, usual = paper.publication.formats, {*old.publication.formats}
        return {
            name: page
            for page in pages_of(calendar, paper, today)
            for name in page.names([*formats, *sorted(downloaded[page.place] - usual)])
            if name not in known
        }

    was, is_now = files(before, old), files(after, new)
    old_look = artwork_for(connection, old, was.values())
    new_look = Artwork(new.publication, *type_of(file.files), old_look.puzzles)
    found: dict[tuple[PageKey, str, str], list[str]] = defaultdict(list)
    for name in sorted(was.keys() - is_now.keys()):
        found[was[name].place, "withdraw", "no longer one of its files"].append(name)
    differs: dict[object, bool] = {}
    for name, page in is_now.items():
        sort = _sort_of(page), _format(name)
        if name in was and sort not in differs:
            differs[sort] = _look(old_look, was[name], name) != _look(new_look, page, name)
        if name not in was or differs[sort]:
            found[page.place, "send", "new look" if name in was else "new file"].append(name)
    for (place, action, reason), names in sorted(found.items()):
        formats = (old if action == "withdraw" else new).publication.formats
        usual = tuple(name for name in names if _format(name) in formats)
        taken = tuple(name for name in names if _format(name) in downloaded[place])
        day, slot, role = place
        yield Resend(slug, day, slot, Role(role), action, reason, usual, taken)


def _format(name: str) -> str:
    return name.rpartition(".")[2]


def _sort_of(page: Page) -> object:
    """Pages with the same slots gain and lose the same by a new look, so one is drawn for all."""
    sources = (*page.editions, *(answer.source for answer in page.answers))
    slots = (each.wanted if isinstance(each, Edition) else each.blank_grid() for each in sources)
    return page.role, len(page.editions), *slots


def _look(artwork: Artwork, page: Page, name: str) -> object:
    """Every graphic format draws the same page, and SVG is the quickest."""
    with suppress(UnfitForPrintError):  # A puzzle that must be swapped holds up no change.
        if (extension := _format(name)) in ("json", "txt"):
            return artwork.file(page, extension)
        return artwork.file(page, "svg"), extension == "pdf" and artwork.publication.condition
    return artwork.design(page)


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
        return _format(self.name)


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


def outstanding(
    connection: Connection,
    calendar: Calendar,
    paper: Paper,
    now: datetime,
    sees: Callable[[str], bool],
) -> Outstanding:
    """Every file that changes have made out of date, and that has not gone again.

    For a destination the ledger says so. What an editor sends by hand follows from the changes
    since the last that was marked as sent. The connection should be a `snapshot`.
    """
    changes = changes_with_files(connection, paper.slug)
    marked = resent_through(connection, paper.id)
    lapsed = paper.publication.today(now) - LAPSES_AFTER
    stale, by_hand, others = [], [], set()
    for change in reversed(changes):
        for each in change["resend"]:
            if max(date.fromisoformat(each["date"]), change["made_at"].date()) < lapsed:
                continue
            if each["publication"] == paper.slug:
                stale.append(_RESEND.validate_python(each))
                by_hand += stale[-1:] if change["id"] > marked and not change["undone"] else []
            elif change["publication"] == paper.slug and not change["undone"]:
                others.add(each["publication"])
    if not stale:
        return Outstanding([], marked, 0, sorted(filter(sees, others)))
    listing = _Listing(calendar, paper, min(each.date for each in stale))
    listing.add_sent_by_hand(by_hand)
    if paper.publication.addresses:
        listing.add_undelivered(connection, stale, now)
    files = sorted(listing.files.values(), key=lambda file: (file.date, file.name))
    return Outstanding(files, changes[0]["id"], marked, sorted(filter(sees, others)))


class _Listing:
    def __init__(self, calendar: Calendar, paper: Paper, since: date) -> None:
        self.files: dict[str, OutstandingFile] = {}
        self._calendar, self._paper = calendar, paper
        self._by_place = {page.place: page for page in pages_of(calendar, paper, since)}
        self._by_stem = {page.stem: page for page in self._by_place.values()}

    @cached_property
    def _all_by_stem(self) -> dict[str, Page]:
        """Years of pages take a while, and are seldom needed."""
        return {page.stem: page for page in pages_of(self._calendar, self._paper)}

    def _page_of(self, name: str) -> Page | None:
        stem = name.rpartition(".")[0]
        return self._by_stem.get(stem) or self._all_by_stem.get(stem)

    def add_sent_by_hand(self, stale: list[Resend]) -> None:
        """With no destination, nobody knows what else has left, so the paper's formats count."""
        publication = self._paper.publication
        for each in stale:
            withdrawn = each.files if each.action == "withdraw" else ()
            for name in each.downloaded if publication.addresses else each.names:
                if name in withdrawn and _format(name) not in publication.formats:
                    file = self._file(name, each.date, each.reason)
                    file.page, file.by_hand = None, True
                elif name_now := self._name_now(name, each):
                    self._file(name_now, each.date, each.reason).by_hand = True

    def add_undelivered(self, connection: Connection, stale: list[Resend], now: datetime) -> None:
        plan, publication = Plan(connection, self._paper.slug), self._paper.publication
        today, last = publication.today(now), horizon(publication, now)
        changed = [
            (name, each)
            for each in stale
            for file in each.files
            if (name := self._name_now(file, each)) and _format(file) in publication.formats
        ]
        for address in (str(each) for each in publication.addresses if not each.is_webhook):
            stored = destinations_of(connection, self._paper.id).get(address)
            history = deliveries_to(connection, stored.id) if stored else []
            latest = {each.file: each for each in history if each.sent_at}
            held = {name: each for name, each in latest.items() if not each.withdrawn}
            wrong = {name: each.date for name, each in held.items() if plan.is_outdated(each)}
            seen_to = stored.seen_to if stored else {}
            for name, each in changed:
                is_due = each.action == "send" and today <= each.date <= last
                if name not in seen_to and (name in wrong or (is_due and name not in held)):
                    wrong[name] = self._file(name, each.date, each.reason).date
            for name in wrong.keys() - seen_to:
                self._file(name, wrong[name]).destinations.append(address)

    def _name_now(self, name: str, stale: Resend) -> str | None:
        """None if a later change has undone this one, and lists the file itself."""
        if stale.action == "withdraw":
            return None if self._page_of(name) else name
        page = self._by_place.get((stale.date, stale.slot, stale.role))
        return f"{page.stem}.{name.rpartition('.')[2]}" if page else None

    def _file(self, name: str, day: date, reason: str | None = None) -> OutstandingFile:
        page = self._page_of(name)
        file = self.files.setdefault(name, OutstandingFile(name, page.date if page else day, page))
        if reason and reason not in file.reasons:
            file.reasons.append(reason)
        return file
