"""Issues, which are a paper's dates, and editions, which are the puzzles on those dates."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from operator import itemgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Connection,
    Date,
    Text,
    case,
    cast,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import aggregate_order_by

from models.publishing.publications import in_calendar
from models.publishing.tables import changes, editions, issues, past_puzzles, publications
from models.stock.uses import retire
from models.tables import puzzles

_c = editions.c
_IS_CURRENT = _c.retired_by.is_(None)


class StoredEdition(NamedTuple):
    puzzle_id: int
    date: date
    slot: int
    wanted: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Appearance:
    """One paper's printing of a puzzle."""

    slug: str
    date: date
    slot: int
    future: bool
    """Whether the date is after today in the paper's time zone."""


def issue_dates(connection: Connection, publication_id: int) -> list[date]:
    """In rising order. Years of them arrive far faster as one array than as rows."""
    dates = func.array_agg(aggregate_order_by(issues.c.date, issues.c.date))
    return connection.scalar(select(dates).where(issues.c.publication_id == publication_id)) or []


def issues_before(connection: Connection, paper_id: int, day: date) -> tuple[int, date | None]:
    """How many there are, and the first of them."""
    query = select(func.count(), func.min(issues.c.date)).where(issues.c.date < day)
    count, first = connection.execute(query.where(issues.c.publication_id == paper_id)).one()
    return count, first


def store_issues(
    connection: Connection,
    publication_id: int,
    old: set[date],
    new: set[date],
    through: date | None,
) -> None:
    """`through` is the date that the paper has reached."""
    mine = issues.c.publication_id == publication_id
    connection.execute(delete(issues).where(mine, issues.c.date.in_(old - new)))
    if rows := [{"publication_id": publication_id, "date": day} for day in sorted(new - old)]:
        connection.execute(insert(issues), rows)
    paper = update(publications).filter_by(id=publication_id)
    connection.execute(paper.values(assigned_through=through))


def unapproved_dates(connection: Connection, paper_id: int, but_for: int | None) -> list[date]:
    """With another paper's id as `but_for`, only the dates on which that has no issue."""
    query = select(issues.c.date).filter_by(publication_id=paper_id, approved=False)
    others = select(issues.c.date).filter_by(publication_id=but_for)
    return list(connection.scalars(query.except_(others)))


def set_approved(
    connection: Connection, publication_id: int, dates: Collection[date], approved: bool
) -> None:
    mine = update(issues).filter_by(publication_id=publication_id)
    connection.execute(mine.where(issues.c.date.in_(dates)).values(approved=approved))
    paper = update(publications).filter_by(id=publication_id)
    connection.execute(paper.values(approvals=publications.c.approvals + 1))


def past_of(connection: Connection, publication_id: int) -> Sequence[tuple[date, int, str, int]]:
    """Each puzzle's date, id, `wanted` and number, by date and slot."""
    c = past_puzzles.c
    query = select(c.date, c.puzzle_id, cast(c.wanted, Text), c.number).order_by(c.date, c.slot)
    return connection.execute(query.where(c.publication_id == publication_id)).all()


def store_past(connection: Connection, publication_id: int, rows: list[dict[str, Any]]) -> None:
    """In place of all that it had."""
    connection.execute(delete(past_puzzles).filter_by(publication_id=publication_id))
    connection.execute(insert(past_puzzles).values(publication_id=publication_id), rows)


def current_editions(connection: Connection, owner_id: int) -> Sequence[tuple[date, int, str, int]]:
    """Each one's date, puzzle, `wanted` and slot, in order. Years of JSON are left unparsed."""
    query = select(_c.date, _c.puzzle_id, cast(_c.wanted, Text), _c.slot).order_by(_c.date, _c.slot)
    return connection.execute(query.where(_c.leader_id == owner_id, _IS_CURRENT)).all()


def ever_assigned(connection: Connection, publication_id: int) -> set[tuple[date, int]]:
    """Each date of a paper with each puzzle that it has had there, retired ones too."""
    query = select(date_in_paper(), _c.puzzle_id).join_from(editions, publications, may_print())
    return {(*row,) for row in connection.execute(query.filter_by(id=publication_id))}


def may_print() -> ColumnElement[bool]:
    """Joins an edition to the paper that it was taken for, and to its followers."""
    return in_calendar(_c.leader_id)


def date_in_paper() -> ColumnElement[date]:
    """In that join: the date on which the paper would print it."""
    delay = func.coalesce(publications.c.settings["delay"].as_integer(), 0)
    return case((publications.c.id == _c.leader_id, _c.date), else_=_c.date + delay)


def retired_editions(connection: Connection, leader_id: int) -> list[dict[str, Any]]:
    """In the order in which they went, each with how and when."""
    query = select(_c.puzzle_id, _c.date, _c.slot, _c.wanted["level"].label("level"))
    query = query.add_columns(changes.c.action, changes.c.made_at.label("retired_at")).join(changes)
    query = query.where(_c.leader_id == leader_id).order_by(_c.retired_by, _c.slot)
    return [dict(row) for row in connection.execute(query).mappings()]


def place_of_edition(connection: Connection, fingerprint: str) -> tuple[str, date] | None:
    """If the puzzle is a current edition: the paper that it was taken for, and the date."""
    query = select(publications.c.slug, _c.date).join_from(editions, publications)
    query = query.join(puzzles, puzzles.c.id == _c.puzzle_id).where(_IS_CURRENT)
    row = connection.execute(query.filter_by(fingerprint=bytes.fromhex(fingerprint))).first()
    return (row.slug, row.date) if row else None


def put_editions(connection: Connection, leader_id: int, new: Sequence[StoredEdition]) -> None:
    """Store editions. A puzzle that is among the leader's current ones moves to its new slot."""
    if rows := [each._asdict() | {"leader_id": leader_id} for each in new]:
        moved = _c.puzzle_id.in_([each.puzzle_id for each in new])
        connection.execute(delete(editions).where(moved, _c.leader_id == leader_id, _IS_CURRENT))
        connection.execute(insert(editions), rows)


def retire_editions(connection: Connection, puzzle_ids: Collection[int], change_id: int) -> None:
    chosen = update(editions).where(_c.puzzle_id.in_(puzzle_ids))
    connection.execute(chosen.values(retired_by=change_id))
    retire(connection, puzzle_ids)


def fingerprints_of(connection: Connection, leader_id: int, publication_id: int) -> dict[int, str]:
    """By id, that of every puzzle that a paper has, had or may get from its leader."""
    ids = select(_c.puzzle_id).where(_c.leader_id.in_([leader_id, publication_id]))
    past = select(past_puzzles.c.puzzle_id).filter_by(publication_id=publication_id)
    query = select(puzzles.c.id, func.encode(puzzles.c.fingerprint, "hex"))
    return dict(connection.execute(query.where(puzzles.c.id.in_(ids.union_all(past)))).all())


def appearances(
    connection: Connection, puzzle_ids: Iterable[int], now: datetime
) -> dict[int, list[Appearance]]:
    """The papers that print each of these puzzles, for those that any does; earliest first."""
    ids, paper, past, own = list(puzzle_ids), publications.c, past_puzzles.c, editions.alias().c
    day, about = date_in_paper(), (paper.settings["timezone"].astext, paper.leader_id.is_not(None))
    swapped = exists().where(own.leader_id == paper.id, own.date == day, own.slot == _c.slot)
    assigned = (
        select(_c.puzzle_id, paper.slug, day, _c.slot, *about)
        .join_from(editions, publications, may_print())
        .join(issues, (issues.c.publication_id == paper.id) & (issues.c.date == day))
        .where(_c.puzzle_id.in_(ids), _IS_CURRENT, day >= paper.settings["start"].astext.cast(Date))
        .where((paper.id == _c.leader_id) | ~swapped)
    )
    archived = select(past.puzzle_id, paper.slug, past.date, past.slot, *about).join(publications)
    rows = connection.execute(assigned.union_all(archived.where(past.puzzle_id.in_(ids))))
    found: dict[int, list[Appearance]] = {}
    for puzzle_id, slug, when, slot, zone, _ in sorted(rows, key=itemgetter(2, 5, 1)):
        future = when > now.astimezone(ZoneInfo(zone)).date()
        found.setdefault(puzzle_id, []).append(Appearance(slug, when, slot, future))
    return found
