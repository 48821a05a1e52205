"""A calendar in the database: reading it, assigning issues, and saving what has changed."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict, replace
from datetime import date, datetime
from functools import lru_cache

from sqlalchemy import Connection

from models.hold import doubted_dates
from models.publishing import editions as stored
from models.publishing.changes import ChangeKind, downloads_since, record_change, withdrawn_dates
from models.publishing.editions import StoredEdition
from models.publishing.publications import (
    StoredPublication,
    all_publications,
    leader_and_followers,
    leader_id_of,
    lock_calendar,
    no_such_publication,
    record_progress,
)
from models.refusals import UnconfirmedError
from publishing.calendar.choosing import take_for
from publishing.calendar.files import PageKey, Resend, ResendCause
from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

MOST_ISSUES_UNCONFIRMED = 400


def read_calendar(connection: Connection, slug: str) -> Calendar:
    """The calendar that a paper prints, with that paper and its leader but no other follower.

    The connection should be a `snapshot`.
    """
    leader_id = _leader_id(connection, slug, leader_id_of)
    return _load(connection, leader_and_followers(connection, leader_id, only=slug))


def read_whole_calendar(connection: Connection, slug: str) -> Calendar:
    """The same, with all its followers."""
    leader_id = _leader_id(connection, slug, leader_id_of)
    return _load(connection, leader_and_followers(connection, leader_id))


def read_calendars(connection: Connection) -> list[Calendar]:
    """Each with all its followers. For a look at every paper, this loads their puzzles once."""
    leaders = (row for row in all_publications(connection) if not row.settings["follows"])
    return [_load(connection, leader_and_followers(connection, row.id)) for row in leaders]


def unanswered_puzzles(connection: Connection, now: datetime) -> set[int]:
    """The ids of those that some paper has yet to print, or to print the answer to."""
    found = set()
    for calendar in read_calendars(connection):
        first = min(calendar.first_unanswered(paper, now) for paper in calendar.papers)
        coming = {day: editions for day, editions in calendar.days.items() if day >= first}
        found |= _puzzle_ids(replace(calendar, days=coming))
    return found


def locked_calendar(connection: Connection, slug: str) -> Calendar:
    """The calendar with all its papers, which nobody else can change until the transaction ends."""
    leader_id = _leader_id(connection, slug, lock_calendar)
    return _load(connection, leader_and_followers(connection, leader_id))


def _leader_id(
    connection: Connection, slug: str, find: Callable[[Connection, str], int | None]
) -> int:
    if not slug.isprintable() or (leader_id := find(connection, slug)) is None:
        raise no_such_publication(connection, slug)
    return leader_id


def _load(connection: Connection, rows: list[StoredPublication]) -> Calendar:
    papers = [
        Paper(
            row.id,
            Publication.model_validate(row.settings),
            stored.issue_dates(connection, row.id),
            withdrawn_dates(connection, row.id),
            row.assigned_through,
            doubted_dates(connection, row.id),
        )
        for row in rows
    ]
    days: dict[date, tuple[Edition, ...]] = {}
    for day, puzzle_id, wanted in stored.current_editions(connection, papers[0].id):
        days[day] = (*days.get(day, ()), Edition(_slot(wanted), puzzle_id))
    return Calendar(papers, days)


@lru_cache(maxsize=256)
def _slot(wanted: str) -> Slot:
    """Years of editions have only a few different slots, and validating one takes a while."""
    return Slot.model_validate(json.loads(wanted))


def save(
    connection: Connection, before: Calendar, after: Calendar, change: int | None = None
) -> None:
    """Store what differs, taking puzzles from stock. Only a recorded `change` can retire any."""
    placed = [
        (day, slot, edition)
        for day, editions in sorted(after.days.items())
        if editions != before.days.get(day)
        for slot, edition in enumerate(editions, 1)
    ]
    taken = take_for(connection, after)
    if retired := retired_by(before, after):
        assert change is not None, "an assignment never changes by itself"
        stored.retire_editions(connection, retired, change)
    rows = [
        StoredEdition(
            edition.puzzle_id or taken[day, slot - 1], day, slot, edition.wanted.as_dict()
        )
        for day, slot, edition in placed
    ]
    stored.put_editions(connection, after.leader.id, rows)
    for old, new in zip(before.papers, after.papers, strict=True):
        if new.issues != old.issues:
            stored.remove_issues(connection, new.id, set(old.issues) - set(new.issues))
            stored.add_issues(connection, new.id, sorted(set(new.issues) - set(old.issues)))
        if new.reached != old.reached:
            record_progress(connection, new.slug, new.reached)


def retired_by(before: Calendar, after: Calendar) -> list[int]:
    """The ids of the puzzles that a change takes off their dates."""
    return sorted(_puzzle_ids(before) - _puzzle_ids(after))


def _puzzle_ids(calendar: Calendar) -> set[int]:
    return {each.puzzle_id for day in calendar.days.values() for each in day if each.puzzle_id}


def assign(
    connection: Connection,
    slug: str,
    through: date,
    *,
    confirmed: bool = False,
    own: Collection[str] | None = None,
) -> None:
    """Assign every issue up to a date that has no puzzles yet."""
    before = locked_calendar(connection, slug)
    after = before.copy()
    after.assign(after.paper(slug), through)
    if after != before:
        refuse_too_many(before, after, confirmed, own)
        save(connection, before, after)


def refuse_too_many(
    before: Calendar, after: Calendar, confirmed: bool, own: Collection[str] | None = None
) -> None:
    vacant = {day for day, slots in after.days.items() if any(not e.puzzle_id for e in slots)}
    for old, new in zip(before.papers, after.papers, strict=True):
        added = sorted(set(new.issues) - set(old.issues) | vacant.intersection(new.issues))
        if len(added) > MOST_ISSUES_UNCONFIRMED and not confirmed:
            span = f"from {added[0]} to {added[-1]}"
            whose = f" of {new.slug}" if own is None or new.slug in own else ""
            fact = f"this would assign {len(added):,} issues{whose}, {span}"
            raise UnconfirmedError(fact, "those dates are right", "yes")


def note_change(
    connection: Connection,
    paper: Paper,
    kind: ChangeKind,
    day: date,
    resend: Sequence[Resend],
    *,
    state_before: str | None = None,
    with_leader: bool = False,
) -> int:
    """The files are kept, as whoever misses that list may print a wrong answer.

    A change that can be undone gives the calendar's `state_before`, for `cancel_undone`.
    """
    files = [asdict(x) | {"date": x.date.isoformat()} for x in with_downloads(connection, resend)]
    return record_change(
        connection, paper.id, kind, day, files, state_before=state_before, with_leader=with_leader
    )


def with_downloads(connection: Connection, resend: Sequence[Resend]) -> tuple[Resend, ...]:
    """Fill in what was downloaded. A page that is added is wanted as the rest of its month was."""
    first = min((each.date for each in resend), default=date.max).replace(day=1)
    formats = downloaded_formats(connection, {each.publication for each in resend}, first)
    in_month: defaultdict[tuple[str, date], set[str]] = defaultdict(set)
    for (slug, (day, _, _)), taken in formats.items():
        in_month[slug, day.replace(day=1)] |= taken

    def filled(each: Resend) -> Resend:
        taken = formats[each.publication, (each.date, each.slot, each.role)]
        if each.cause is ResendCause.ADDED:
            taken = in_month[each.publication, each.date.replace(day=1)]
        stem = each.files[0].rpartition(".")[0]
        return replace(each, downloaded=tuple(f"{stem}.{extension}" for extension in sorted(taken)))

    return tuple(
        x if x.downloaded or x.cause is ResendCause.SETTINGS else filled(x) for x in resend
    )


def downloaded_formats(
    connection: Connection, slugs: Collection[str], first: date
) -> defaultdict[tuple[str, PageKey], set[str]]:
    """By paper and page, from a date on."""
    formats = defaultdict(set)
    for slug, (day, slot, role, extension) in downloads_since(connection, slugs, first):
        formats[slug, (day, slot, role)].add(extension)
    return formats
