"""A calendar in the database: reading it, assigning issues, and saving what differs."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from functools import lru_cache

from sqlalchemy import Connection, Engine

from models.database import snapshot
from models.hold import doubted_dates
from models.log import record
from models.publishing import editions as stored
from models.publishing.changes import withdrawn_dates
from models.publishing.editions import StoredEdition
from models.publishing.publications import all_publications, leader_and_followers, lock_calendar
from models.refusals import UnconfirmedError
from publishing.calendar.choosing import take_for
from publishing.calendar.issues import Calendar, Edition, Paper
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

MOST_ISSUES_UNCONFIRMED = 400


def read_calendar(connection: Connection, slug: str, *, whole: bool = False) -> Calendar:
    """The calendar that a paper prints, with that paper and its leader, or `whole` with all.

    The connection should be a `snapshot`.
    """
    papers = [
        Paper(
            row.id,
            Publication.model_validate(row.settings),
            stored.issue_dates(connection, row.id),
            frozenset(withdrawn := withdrawn_dates(connection, row.id)),
            row.assigned_through,
            doubted_dates(connection, row.id),
            frozenset(day for day, by_leader in withdrawn.items() if by_leader),
            row.updates,
        )
        for row in leader_and_followers(connection, slug, whole)
    ]
    days: dict[date, tuple[Edition, ...]] = {}
    for day, puzzle_id, wanted in stored.current_editions(connection, papers[0].id):
        days[day] = (*days.get(day, ()), Edition(_slot(wanted), puzzle_id))
    return Calendar(papers, days)


@lru_cache(maxsize=256)
def _slot(wanted: str) -> Slot:
    """Years of editions have only a few different slots, and validating one takes a while."""
    return Slot.model_validate(json.loads(wanted))


@contextmanager
def reading(
    engine: Engine, slug: str, *, whole: bool = False
) -> Iterator[tuple[Connection, Calendar, Paper]]:
    """One moment's view of the database, with a paper and its calendar as they are in it."""
    with snapshot(engine) as connection:
        calendar = read_calendar(connection, slug, whole=whole)
        yield connection, calendar, calendar.paper(slug)


def locked_calendar(connection: Connection, slug: str) -> Calendar:
    """The whole calendar, which nobody else can change until the transaction ends."""
    lock_calendar(connection, slug)
    return read_calendar(connection, slug, whole=True)


def read_calendars(connection: Connection) -> list[Calendar]:
    """Each of them whole. For a look at every paper, this loads their puzzles once."""
    leaders = (row for row in all_publications(connection) if not row.settings["follows"])
    return [read_calendar(connection, row.slug, whole=True) for row in leaders]


def unanswered_puzzles(connection: Connection, now: datetime) -> set[int]:
    """The ids of those that some paper has yet to print, or to print the answer to."""
    found = set()
    for calendar in read_calendars(connection):
        first = min(calendar.first_unanswered(paper, now) for paper in calendar.papers)
        found |= calendar.puzzle_ids(since=first)
    return found


def save(
    connection: Connection,
    before: Calendar,
    after: Calendar,
    change: int | None = None,
    action: str = "edition assign",
) -> None:
    """Store what differs, taking puzzles from stock. Only a recorded `change` can retire any."""
    taken = take_for(connection, after)
    if retired := before.puzzle_ids() - after.puzzle_ids():
        assert change is not None, "an assignment never changes by itself"
        stored.retire_editions(connection, retired, change)
    rows = [
        StoredEdition(each.puzzle_id or taken[day, at], day, at + 1, each.wanted.as_dict())
        for day, editions in sorted(after.days.items())
        if editions != before.days.get(day)
        for at, each in enumerate(editions)
    ]
    stored.put_editions(connection, after.leader.id, rows)
    for old, new in zip(before.papers, after.papers, strict=True):
        if (new.issues, new.reached) != (old.issues, old.reached):
            stored.store_issues(connection, new.id, {*old.issues}, {*new.issues}, new.reached)
        was, is_now = _printed(before, old, {}), _printed(after, new, taken)
        if days := sorted({day for day, _ in was.items() ^ is_now.items()}):
            span = " to ".join(map(str, sorted({days[0], days[-1]})))
            old_ones = {str(day): was[day] for day in days if day in was}
            values = {"old": old_ones, "new": {str(day): is_now.get(day) for day in days}}
            record(
                connection, action, f"{new.slug} {span}", publication=new.slug, date=days, **values
            )


def _printed(
    calendar: Calendar, paper: Paper, taken: Mapping[tuple[date, int], int]
) -> dict[date, str]:
    """Each of the paper's dates in the log's words. `taken` has the puzzles of vacant slots."""

    def puzzles_on(day: date) -> str:
        editions = enumerate(calendar.days[day])
        return ", ".join(f"puzzle {each.puzzle_id or taken[day, at]}" for at, each in editions)

    return dict.fromkeys(paper.withdrawn, "skipped") | {
        day: puzzles_on(day) for day in paper.issues
    }


def assign(connection: Connection, slug: str, through: date, *, confirmed: bool = False) -> None:
    """Assign every issue up to a date that has no puzzles yet."""
    before = locked_calendar(connection, slug)
    after = before.copy()
    after.assign(after.paper(slug), through)
    if after != before:
        if not confirmed:
            refuse_too_many(before, after, slug)
        save(connection, before, after)


def refuse_too_many(before: Calendar, after: Calendar, slug: str) -> None:
    """It names no other paper, as the caller may be limited to this one."""
    vacant = {day for day, slots in after.days.items() if any(not e.puzzle_id for e in slots)}
    for old, new in zip(before.papers, after.papers, strict=True):
        added = sorted(set(new.issues) - set(old.issues) | vacant.intersection(new.issues))
        if len(added) > MOST_ISSUES_UNCONFIRMED:
            span = f"from {added[0]} to {added[-1]}"
            whose = f" of {slug}" if new.slug == slug else ""
            fact = f"this would assign {len(added):,} issues{whose}, {span}"
            raise UnconfirmedError(fact, "those dates are right", "yes")
