"""Issues, which are a paper's dates, and editions, which are the puzzles on those dates."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, Text, cast, delete, func, insert, select, update
from sqlalchemy.dialects.postgresql import aggregate_order_by

from models.publishing.publications import in_calendar
from models.publishing.tables import changes, editions, issues, publications
from models.stock.puzzles import has_id_among
from models.stock.uses import retire
from models.tables import puzzles

_c = editions.c
_IS_CURRENT = _c.retired_by.is_(None)


class StoredEdition(NamedTuple):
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


def current_editions(connection: Connection, leader_id: int) -> Sequence[tuple[date, int, str]]:
    """Each one's date, puzzle and `wanted`, by date and slot. Years of JSON are left unparsed."""
    query = select(_c.date, _c.puzzle_id, cast(_c.wanted, Text)).order_by(_c.date, _c.slot)
    return connection.execute(query.where(_c.leader_id == leader_id, _IS_CURRENT)).all()


def editions_of(
    connection: Connection, leader_id: int, days: Collection[date]
) -> list[StoredEdition]:
    """Current and retired ones, by date and slot."""
    query = select(*_c[StoredEdition._fields]).order_by(_c.date, _c.slot, _c.retired_by)
    rows = connection.execute(query.where(_c.leader_id == leader_id, _c.date.in_(days)))
    return [StoredEdition(*row) for row in rows]


def retired_editions(connection: Connection, leader_id: int) -> list[dict[str, Any]]:
    """In the order in which they went, each with how and when."""
    query = select(_c.puzzle_id, _c.date, _c.slot, _c.wanted["level"].label("level"))
    query = query.add_columns(changes.c.action, changes.c.made_at.label("retired_at")).join(changes)
    query = query.where(_c.leader_id == leader_id).order_by(_c.retired_by, _c.slot)
    return [dict(row) for row in connection.execute(query).mappings()]


def place_of_edition(connection: Connection, fingerprint: str) -> tuple[str, date] | None:
    """The leader's slug and the date, if the puzzle is a current edition."""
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


def fingerprints_of(connection: Connection, leader_id: int) -> dict[int, str]:
    """The fingerprint of every current and retired edition, by puzzle id."""
    query = select(puzzles.c.id, func.encode(puzzles.c.fingerprint, "hex"))
    query = query.join(editions, _c.puzzle_id == puzzles.c.id).where(_c.leader_id == leader_id)
    return dict(connection.execute(query).all())


def appearances(
    connection: Connection, puzzle_ids: Iterable[int], now: datetime
) -> dict[int, list[Appearance]]:
    """The papers that print each of these puzzles, for those that any does; leaders first."""
    paper = publications.c
    query = (
        select(_c.puzzle_id, paper.slug, _c.date, _c.slot, paper.settings["timezone"].astext)
        .join(puzzles, puzzles.c.id == _c.puzzle_id)
        .join(publications, in_calendar(_c.leader_id))
        .join(issues, (issues.c.publication_id == paper.id) & (issues.c.date == _c.date))
        .where(has_id_among(puzzle_ids), _IS_CURRENT)
        .order_by(paper.leader_id.is_not(None), paper.slug)
    )
    found: dict[int, list[Appearance]] = {}
    for puzzle_id, slug, day, slot, zone in connection.execute(query):
        future = day > now.astimezone(ZoneInfo(zone)).date()
        found.setdefault(puzzle_id, []).append(Appearance(slug, day, slot, future))
    return found
