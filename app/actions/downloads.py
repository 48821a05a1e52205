"""A paper's files by hand: downloading them, and the list of those that must go again.

That list is the editor's. A client's token and a read-only one see it, but cannot change it.
"""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from gridpress.errors import RequestError
from gridpress.whole_files import whole_file
from models.database import snapshot
from models.hold import refuse_on_hold
from models.publishing.changes import (
    Downloaded,
    changes_with_files,
    record_downloads,
    resent_through,
    set_resent,
)
from models.publishing.deliveries import deliveries_to, find_destination
from models.refusals import NotFoundError
from publishing.calendar.files import Page, Resend, ResendCause, Role, page_at, pages_of
from publishing.calendar.issues import Calendar, Paper, date_of, month_range, require_issue
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.plan import Plan, horizon
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.proof import draw_proof
from publishing.settings.publication import Publication
from publishing.settings.values import FORMATS


@dataclass(frozen=True, slots=True)
class Download:
    name: str
    content: bytes


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@action(Permission.READ_PAPERS)
def download_page(
    call: Call,
    slug: str,
    which: str,
    extension: str,
    slot: int = 1,
    role: Role = Role.PUZZLE,
    *,
    preview: bool = False,
) -> Download:
    """The same bytes, under the same name, as `daily` writes. A `preview` is only looked at."""
    _check_format(extension)
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        day = date_of(paper, which, call.now())
        require_issue(calendar, paper, day)
        if (page := page_at(calendar, paper, (day, slot, role))) is None:
            raise NotFoundError(f"{slug} has no {role} in slot {slot} on {day}")
        artwork = artwork_for(connection, paper, [page])
    if preview:
        return Download(f"{page.stem}.{extension}", artwork.file(page, extension))
    return Download(*_hand_over(call, artwork, [(page, extension)]).popitem())


@action(Permission.READ_PAPERS)
def download_month(call: Call, slug: str, month: str, extension: str) -> Download:
    _check_format(extension)
    artwork, pages, stem = _month(call, slug, month)
    files = _hand_over(call, artwork, [(page, extension) for page in pages])
    return Download(f"{stem}-{extension}.zip", zipped(files))


@action(Permission.READ_PAPERS)
def download_proof(call: Call, slug: str, month: str) -> Download:
    artwork, pages, stem = _month(call, slug, month)
    return Download(f"{stem}-proof.pdf", draw_proof(artwork, pages))


@action(Permission.ADMINISTER)
def write_proof(
    call: Call, slug: str, month: str, out: Path, *, confirmed: bool = False
) -> list[dict[str, Any]]:
    """Assign the month if need be, write its proof, and give a record for each puzzle."""
    with snapshot(call.engine) as connection:
        publication = read_calendar(connection, slug).paper(slug).publication
    _, last = month_range(publication, month, call.now())
    # The file is opened first, so that a mistyped path assigns nothing.
    with whole_file(out) as stream:
        call.change(lambda connection: assign(connection, slug, last, confirmed=confirmed))
        artwork, pages, _ = _month(call, slug, month)
        stream.write(draw_proof(artwork, pages))
    apart = [each for page in pages for each in page.puzzles]
    return list(map(artwork.record, apart))


def _month(call: Call, slug: str, month: str) -> tuple[Artwork, list[Page], str]:
    """With a name for its download, which says so if some issues are not assigned yet."""
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        first, last = month_range(paper.publication, month, call.now())
        lacking = len(list(calendar.upcoming(paper, last, since=first)))
        if not (pages := list(pages_of(calendar, paper, first, last))):
            raise NotFoundError(f"{slug} has no issues {'assigned ' if lacking else ''}in {month}")
        assigned = len({page.date for page in pages})
        part = f"-only-{assigned}-of-{assigned + lacking}" if lacking else ""
        return artwork_for(connection, paper, pages), pages, f"{slug}-{first:%Y-%m}{part}"


def _check_format(extension: str) -> None:
    if extension not in FORMATS:
        raise RequestError.unknown("format", extension, FORMATS)


def _hand_over(call: Call, artwork: Artwork, files: list[tuple[Page, str]]) -> dict[str, bytes]:
    """An editor's download is remembered, in case a change makes it wrong."""
    with call.engine.connect() as connection:
        refuse_on_hold(connection)
    drawn = {f"{page.stem}.{extension}": artwork.file(page, extension) for page, extension in files}
    if call.caller.may(Permission.CHANGE_PAPERS):
        with call.engine.begin() as connection:
            taken = (Downloaded(*page.place, extension) for page, extension in files)
            record_downloads(connection, artwork.publication.slug, taken)
    return drawn


# The files that must go again.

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


@action(Permission.READ_PAPERS)
def list_outstanding(call: Call, slug: str) -> tuple[Publication, Outstanding]:
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        return paper.publication, outstanding_for(call, connection, calendar, paper)


@action(Permission.READ_PAPERS)
def download_outstanding(call: Call, slug: str) -> Download | None:
    """All that is sent by hand, if anything is, with a note of what is to be withdrawn."""
    with snapshot(call.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        files = outstanding_for(call, connection, calendar, paper).by_hand
        wanted = [(file.page, file.extension) for file in files if file.page]
        artwork = artwork_for(connection, paper, [page for page, _ in wanted])
    contents = _hand_over(call, artwork, wanted)
    if withdrawn := [f"{file.name}\r\n" for file in files if not file.page]:
        contents["withdraw these.txt"] = "".join(withdrawn).encode()
    return Download(f"{slug}-send-again.zip", zipped(contents)) if files else None


@action(Permission.CHANGE_PAPERS)
def mark_as_sent(call: Call, slug: str, change: int, *, undo: bool = False) -> None:
    """The files of every change up to this one have gone again, or with `undo` have not."""
    with call.engine.begin() as connection:
        paper = read_calendar(connection, slug).paper(slug)
        if change not in (each["id"] for each in changes_with_files(connection, paper.id, slug)):
            raise NotFoundError(f"{slug} has no change {change}")
        set_resent(connection, paper.id, change, sent=not undo)


def outstanding_for(
    call: Call, connection: Connection, calendar: Calendar, paper: Paper
) -> Outstanding:
    """Every file that changes have made out of date, and that has not gone again.

    For a destination the ledger says so. What an editor sends by hand follows from the changes
    since the last that was marked as sent. The connection should be a `snapshot`.
    """
    now = call.now()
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
    seen = sorted(filter(call.caller.sees, others))
    stale = [(c, _RESEND.validate_python(x)) for c, x in recent if x["publication"] == paper.slug]
    if not stale:
        return Outstanding([], marked, 0, seen)
    listing = _Listing(calendar, paper)
    for change, each in stale:
        if change["id"] > marked and not change["undone"]:
            listing.add_sent_by_hand(each)
    if paper.publication.addresses:
        listing.add_undelivered(connection, [each for _, each in stale], now)
    files = sorted(listing.files.values(), key=lambda file: (file.date, file.name))
    return Outstanding(files, changes[0]["id"], marked, seen)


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
