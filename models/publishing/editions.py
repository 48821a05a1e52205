"""Issues, which are a paper's dates, and editions, which are the puzzles on those dates."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import (
    ColumnElement,
    Connection,
    Text,
    any_,
    cast,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)
from sqlalchemy.dialects.postgresql import ARRAY, aggregate_order_by

from models.publishing.publications import in_calendar
from models.publishing.tables import editions, issues, publications
from models.stock.uses import retire
from models.tables import puzzles


@dataclass(frozen=True, slots=True)
class StoredEdition:
    puzzle_id: int
    date: date
    slot: int
    wanted: dict[str, Any]
    retired_by: int | None = None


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


def add_issues(connection: Connection, publication_id: int, dates: Iterable[date]) -> None:
    if rows := [{"publication_id": publication_id, "date": day} for day in dates]:
        connection.execute(insert(issues), rows)


def remove_issues(connection: Connection, publication_id: int, dates: Iterable[date]) -> None:
    mine = delete(issues).where(issues.c.publication_id == publication_id)
    connection.execute(mine.where(_among(issues.c.date, dates)))


def current_editions(connection: Connection, leader_id: int) -> Sequence[tuple[date, int, str]]:
    """Each one's date, puzzle and `wanted`, by date and slot. Years of JSON are left unparsed."""
    c = editions.c
    query = select(c.date, c.puzzle_id, cast(c.wanted, Text)).order_by(c.date, c.slot)
    return connection.execute(query.where(c.leader_id == leader_id, c.retired_by.is_(None))).all()


def editions_of(
    connection: Connection, leader_id: int, days: Iterable[date]
) -> list[StoredEdition]:
    """Current and retired ones, by date and slot."""
    c = editions.c
    query = select(c.puzzle_id, c.date, c.slot, c.wanted, c.retired_by)
    query = query.where(c.leader_id == leader_id).order_by(c.date, c.slot, c.retired_by)
    return [StoredEdition(*row) for row in connection.execute(query.where(_among(c.date, days)))]


def place_of_edition(connection: Connection, puzzle_id: int) -> tuple[str, date] | None:
    """The leader's slug and the date, if the puzzle is a current edition."""
    c = editions.c
    query = select(publications.c.slug, c.date).join_from(editions, publications)
    row = connection.execute(query.where(c.puzzle_id == puzzle_id, c.retired_by.is_(None))).first()
    return (row.slug, row.date) if row else None


def swapped_dates(connection: Connection, leader_id: int) -> set[date]:
    """Those on which a puzzle was replaced."""
    c = editions.c
    query = select(c.date).where(c.leader_id == leader_id, c.retired_by.is_not(None))
    return set(connection.scalars(query))


def put_editions(connection: Connection, leader_id: int, new: Sequence[StoredEdition]) -> None:
    """Store editions. A puzzle that is among the leader's current ones moves to its new slot."""
    if not new:
        return
    moved = _among(editions.c.puzzle_id, (edition.puzzle_id for edition in new))
    current = editions.c.leader_id == leader_id, editions.c.retired_by.is_(None)
    connection.execute(delete(editions).where(moved, *current))
    connection.execute(insert(editions), [asdict(each) | {"leader_id": leader_id} for each in new])


def retire_editions(connection: Connection, puzzle_ids: Sequence[int], change_id: int) -> None:
    chosen = _among(editions.c.puzzle_id, puzzle_ids)
    connection.execute(update(editions).where(chosen).values(retired_by=change_id))
    retire(connection, puzzle_ids)


def fingerprints_of(connection: Connection, leader_id: int) -> dict[int, str]:
    """The fingerprint of every current and retired edition, by puzzle id."""
    query = (
        select(puzzles.c.id, func.encode(puzzles.c.fingerprint, "hex"))
        .join(editions, editions.c.puzzle_id == puzzles.c.id)
        .where(editions.c.leader_id == leader_id)
    )
    return dict(connection.execute(query).all())


def appearances(
    connection: Connection, puzzle_ids: Iterable[int], now: datetime
) -> dict[int, list[Appearance]]:
    """The papers that print each of these puzzles, for those that any does; leaders first."""
    paper, c = publications.c, editions.c
    query = (
        select(c.puzzle_id, paper.slug, c.date, c.slot, paper.settings["timezone"].astext)
        .join(publications, in_calendar(c.leader_id))
        .join(issues, (issues.c.publication_id == paper.id) & (issues.c.date == c.date))
        .where(_among(c.puzzle_id, puzzle_ids), c.retired_by.is_(None))
        .order_by(paper.leader_id.is_not(None), paper.slug)
    )
    found: dict[int, list[Appearance]] = {}
    for puzzle_id, slug, day, slot, zone in connection.execute(query):
        future = day > now.astimezone(ZoneInfo(zone)).date()
        found.setdefault(puzzle_id, []).append(Appearance(slug, day, slot, future))
    return found


def _among(column: ColumnElement[Any], values: Iterable[object]) -> ColumnElement[bool]:
    return column == any_(literal(list(values), ARRAY(column.type)))
