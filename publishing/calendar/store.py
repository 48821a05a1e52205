"""A calendar in the database: reading it, assigning issues, and saving what has changed."""

import json
from collections.abc import Collection
from dataclasses import asdict
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection

from models.hold import doubted_dates
from models.publishing import editions as stored
from models.publishing.editions import Action, StoredEdition, record_change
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
from publishing.calendar.files import Resend
from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

MOST_ISSUES_UNCONFIRMED = 400


def read_calendar(connection: Connection, slug: str) -> Calendar:
    """The calendar that a paper prints, with that paper and its leader but no other follower.

    The connection should be a `snapshot`.
    """
    leader_id = _found(connection, slug, leader_id_of(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id, only=slug))


def read_whole_calendar(connection: Connection, slug: str) -> Calendar:
    """The same, with all its followers."""
    leader_id = _found(connection, slug, leader_id_of(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id))


def read_calendars(connection: Connection) -> list[Calendar]:
    """Each with all its followers. For a look at every paper, this loads their puzzles once."""
    leaders = (row for row in all_publications(connection) if not row.settings["follows"])
    return [_load(connection, leader_and_followers(connection, row.id)) for row in leaders]


def locked_calendar(connection: Connection, slug: str) -> Calendar:
    """The calendar with all its papers, which nobody else can change until the transaction ends."""
    leader_id = _found(connection, slug, lock_calendar(connection, _storable(slug)))
    return _load(connection, leader_and_followers(connection, leader_id))


def followers_of(connection: Connection, paper: Paper) -> list[Publication]:
    rows = leader_and_followers(connection, paper.id)[1:]
    return [Publication.model_validate(row.settings) for row in rows]


def _storable(slug: str) -> str:
    return slug if slug.isprintable() else ""


def _found(connection: Connection, slug: str, leader_id: int | None) -> int:
    if leader_id is None:
        raise no_such_publication(connection, slug)
    return leader_id


def _load(connection: Connection, rows: list[StoredPublication]) -> Calendar:
    papers = [
        Paper(
            row.id,
            Publication.model_validate(row.settings),
            stored.issue_dates(connection, row.id),
            stored.withdrawn_dates(connection, row.id),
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
    if retired := sorted(_puzzle_ids(before) - _puzzle_ids(after)):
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
    connection: Connection, paper: Paper, action: Action, day: date, resend: tuple[Resend, ...]
) -> int:
    """The files are kept, as whoever misses that list may print a wrong answer."""
    files = [asdict(each) | {"date": each.date.isoformat()} for each in resend]
    return record_change(connection, paper.id, action, day, files)
