"""A calendar in the database: reading it, assigning issues, and saving what differs."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import lru_cache

from sqlalchemy import Connection, Engine

from models.database import snapshot
from models.hold import doubted_dates
from models.log import record
from models.publishing import editions as stored
from models.publishing.changes import withdrawn_dates
from models.publishing.editions import Appearance, StoredEdition
from models.publishing.publications import (
    StoredPublication,
    all_publications,
    leader_and_followers,
    lock_calendar,
)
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
    rows = leader_and_followers(connection, slug, whole)
    papers = [_read_paper(connection, row, rows[0]) for row in rows]
    days: dict[date, tuple[Edition, ...]] = {}
    for day, puzzle_id, wanted, _ in stored.current_editions(connection, papers[0].id):
        days[day] = (*days.get(day, ()), Edition(_slot(wanted), puzzle_id))
    return Calendar(papers, days)


def _read_paper(connection: Connection, row: StoredPublication, leader: StoredPublication) -> Paper:
    publication = Publication.model_validate(row.settings)
    issues, withdrawn = stored.issue_dates(connection, row.id), withdrawn_dates(connection, row.id)
    paper = Paper(row.id, publication, issues, frozenset(withdrawn), row.assigned_through)
    paper.doubted, paper.version = doubted_dates(connection, row.id), row.updates
    paper.put_away = row.put_away
    paper.by_leader = frozenset(day for day, by_leader in withdrawn.items() if by_leader)
    if issues and issues[0] < publication.start:
        past: dict[date, tuple[Edition, ...]] = {}
        for day, puzzle_id, wanted, number in stored.past_of(connection, row.id):
            past[day] = (*past.get(day, ()), Edition(_slot(wanted), puzzle_id, number))
        paper.past = past
    if publication.delay:
        own = stored.current_editions(connection, row.id)
        paper.own = {(day, slot): Edition(_slot(wanted), each) for day, each, wanted, slot in own}
    # No approval in the leader covers a date on which only its followers print.
    if publication.approval or (leader.settings.get("approval") and not publication.delay):
        dates = stored.unapproved_dates(
            connection, row.id, None if publication.approval else leader.id
        )
        paper.unapproved = frozenset(dates).difference(paper.past)
    return paper


@lru_cache(maxsize=256)
def _slot(wanted: str) -> Slot:
    """Years of editions have only a few different slots, and validating one takes a while."""
    return Slot.at_hand(**json.loads(wanted))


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


def numbers_of(connection: Connection, printings: Sequence[Appearance]) -> Iterator[int]:
    """Where a number is a plain count, Postgres does that far faster than a calendar loads."""
    rows = {row.slug: row for row in all_publications(connection)} if printings else {}
    for each in printings:
        row = rows[each.slug]
        earlier, first = stored.issues_before(connection, row.id, each.date)
        has_past = str(first or each.date) < row.settings["start"]
        if has_past or row.settings.get("numbering") == "kind":
            calendar = read_calendar(connection, each.slug)
            yield next(calendar.numbers(calendar.paper(each.slug), each.date))[1][each.slot - 1]
        else:
            yield row.settings["first_number"] + earlier


def planned_in_followers(
    connection: Connection, slug: str, day: date
) -> Iterator[tuple[str, date]]:
    """The followers that will print a leader's issue but have yet to assign it, and when."""
    for row in (x for x in all_publications(connection) if x.settings["follows"] == slug):
        later = day + timedelta(row.settings.get("delay", 0))
        if later > (row.assigned_through or date.min):
            withdrawn = frozenset(withdrawn_dates(connection, row.id))
            if Paper(row.id, Publication.model_validate(row.settings), [], withdrawn).appears(
                later
            ):
                yield row.slug, later


def unanswered_puzzles(connection: Connection, now: datetime) -> set[int]:
    """The ids of those that some paper has yet to print, or to print the answer to."""
    found = set()
    for calendar in read_calendars(connection):
        # What a leader has answered is no secret, though a follower prints it a year later.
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
    if retired := before.puzzle_ids() - after.puzzle_ids():
        assert change is not None, "an assignment never changes by itself"
        stored.retire_editions(connection, retired, change)
    edited = [day for day in after.days if after.days[day] != before.days.get(day)]
    places = [(day, at + 1) for day in edited for at in range(len(after.days[day]))]
    saved = after.copy()
    _store_editions(connection, saved, places)
    for old, new in zip(before.papers, saved.papers, strict=True):
        if places := [place for place in new.own if new.own[place] != old.own.get(place)]:
            own = Calendar([new], {day: saved.editions_of(new, day) for day, _ in places})
            _store_editions(connection, own, places)
            for day, slot in places:
                saved.put(new, day, {slot: own.days[day][slot - 1]})
        touched = {*(day + new.delay for day in edited), *(day for day, _ in places)}
        if (new.issues, new.reached) != (old.issues, old.reached):
            stored.store_issues(connection, new.id, {*old.issues}, {*new.issues}, new.reached)
            touched |= {*old.issues} ^ {*new.issues}
        touched |= old.withdrawn ^ new.withdrawn
        _log(
            connection,
            action,
            new.slug,
            _printed(before, old, touched),
            _printed(saved, new, touched),
        )


def _store_editions(
    connection: Connection, calendar: Calendar, places: list[tuple[date, int]]
) -> None:
    """Those on these dates and slots. The calendar gets the puzzles that are taken for them."""
    taken, rows = take_for(connection, calendar), []
    for day, slot in sorted(places):
        editions = list(calendar.days[day])
        wanted, puzzle_id = (
            editions[slot - 1].wanted,
            editions[slot - 1].puzzle_id or taken[day, slot - 1],
        )
        editions[slot - 1] = Edition(wanted, puzzle_id)
        calendar.days[day] = tuple(editions)
        rows.append(StoredEdition(puzzle_id, day, slot, wanted.as_dict()))
    stored.put_editions(connection, calendar.leader.id, rows)


def _printed(calendar: Calendar, paper: Paper, days: set[date]) -> dict[date, str]:
    """What the paper has on these dates, in the log's words."""
    issues = (day for day in days if paper.place_of(day) is not None)
    return dict.fromkeys(days & paper.withdrawn, "skipped") | {
        day: ", ".join(f"puzzle {each.puzzle_id}" for each in calendar.editions_of(paper, day))
        for day in issues
    }


def _log(
    connection: Connection, action: str, slug: str, was: dict[date, str], is_now: dict[date, str]
) -> None:
    if days := sorted({day for day, _ in was.items() ^ is_now.items()}):
        span = " to ".join(map(str, sorted({days[0], days[-1]})))
        old = {str(day): was[day] for day in days if day in was}
        new = {str(day): is_now.get(day) for day in days}
        record(connection, action, f"{slug} {span}", publication=slug, date=days, old=old, new=new)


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
