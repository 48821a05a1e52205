"""The record of what each puzzle was used for. A puzzle is used once at most, and for good."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from sqlalchemy import Connection, Select, literal, select, update
from sqlalchemy.dialects.postgresql import insert

from models.stock.finding import page_of_ids
from models.stock.puzzles import (
    PUZZLE_COLUMNS,
    StoredPuzzle,
    has_id_among,
    stored_puzzle,
    stream_rows,
)
from models.stock.selection import Selection
from models.tables import puzzles, uses

_MOST_PER_STATEMENT = 10_000


class Purpose(StrEnum):
    EDITION = "edition"
    BOOK = "book"
    CLAIM = "claim"
    PUBLISHED = "published"
    """Published elsewhere, and imported so that it is never printed again."""
    RETIRED = "retired"


@dataclass(frozen=True, slots=True)
class Use:
    purpose: Purpose
    name: str
    used_at: datetime


def take_unused(
    connection: Connection, selection: Selection, count: int | None, purpose: Purpose, name: str
) -> list[int]:
    """Use the oldest `count` unused puzzles of a selection, or all, and return their ids in order.

    Fewer come back if the stock is short; roll back to return them. Takers that run at the same
    time get different puzzles, and do not wait for each other.
    """
    selection = replace(selection, include_used=False)
    taken: list[int] = []
    after = 0
    while count is None or len(taken) < count:
        size = min(count - len(taken), _MOST_PER_STATEMENT) if count else _MOST_PER_STATEMENT
        if not (ids := page_of_ids(connection, selection, size, after)):
            break
        free = _unused_among(ids).with_for_update(key_share=True, skip_locked=True)
        if selection.level is not None:
            # A regrade may have moved a puzzle since the page was read.
            free = free.where(puzzles.c.level == selection.level)
        taken += _use(connection, free, purpose, name)
        after = ids[-1]
    return taken


def mark_used(connection: Connection, ids: Iterable[int], purpose: Purpose, name: str) -> list[int]:
    """Use these very puzzles, and return the ids of those that had no use before."""
    return _use(connection, _unused_among(ids).with_for_update(key_share=True), purpose, name)


def hold_unused(connection: Connection, ids: Iterable[int]) -> dict[int, str]:
    """Keep others from those that are unused and that nobody holds, and give their levels."""
    free = _unused_among(ids).add_columns(puzzles.c.level)
    return dict(connection.execute(free.with_for_update(key_share=True, skip_locked=True)).all())


def _unused_among(ids: Iterable[int]) -> Select[int]:
    return select(puzzles.c.id).where(has_id_among(ids), ~puzzles.c.used).order_by(puzzles.c.id)


def _use(connection: Connection, chosen: Select[int], purpose: Purpose, name: str) -> list[int]:
    rows = chosen.add_columns(literal(purpose.value), literal(name))
    record = insert(uses).from_select(["puzzle_id", "purpose", "name"], rows)
    return sorted(connection.scalars(record.on_conflict_do_nothing().returning(uses.c.puzzle_id)))


def retire(connection: Connection, ids: Iterable[int]) -> None:
    """Record that used puzzles were withdrawn. They never return to the stock."""
    withdrawn = update(uses).where(uses.c.puzzle_id.in_(list(ids)))
    connection.execute(withdrawn.values(purpose=Purpose.RETIRED.value))


def uses_of(connection: Connection, ids: Iterable[int]) -> dict[int, Use]:
    """The use of each of these puzzles that has one."""
    rows = connection.execute(select(uses).join(puzzles).where(has_id_among(ids)))
    return {row.puzzle_id: Use(Purpose(row.purpose), row.name, row.used_at) for row in rows}


def stream_used(connection: Connection, purpose: Purpose, name: str) -> Iterator[StoredPuzzle]:
    """The puzzles of one claim, book or publication, oldest first and in constant memory."""
    query = (
        select(*PUZZLE_COLUMNS)
        .join(uses)
        .where(uses.c.purpose == purpose.value, uses.c.name == name)
        .order_by(uses.c.puzzle_id)
    )
    return map(stored_puzzle, stream_rows(connection, query))
