"""Searching the puzzles a page at a time."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from models.stock.puzzles import StoredPuzzle, count_puzzles, get_puzzles, page_of_ids
from models.stock.selection import Selection, conditions_of
from models.tables import puzzles

MOST_READ = 25_000
"""How many puzzles one page looks through, if it asks for something that has no index."""


@dataclass(frozen=True, slots=True)
class Page:
    puzzles: list[StoredPuzzle]
    goes_on_after: int | None
    """Where the next page begins, or None at the end. A page may be short before the end."""


def search_puzzles(connection: Connection, selection: Selection, size: int, after: int = 0) -> Page:
    """The matching puzzles with ids above `after`, oldest first, with bounded work for a page."""
    ids, looked_to = _find(connection, selection, size + 1, after)
    if len(ids) > size:
        looked_to = ids[size - 1]
    return Page(get_puzzles(connection, ids[:size]), looked_to)


def _find(
    connection: Connection, selection: Selection, most: int, after: int
) -> tuple[list[int], int | None]:
    """Matching ids, and the id at which the search stopped if it has not seen every puzzle."""
    c = puzzles.c
    indexed = Selection(
        kind=selection.kind, level=selection.level, include_used=selection.include_used
    )
    if selection.batch is not None:
        indexed = Selection(batch=selection.batch, include_used=True)
    if selection == indexed:
        return page_of_ids(connection, selection, most, after), None
    query = select(c.id).where(*conditions_of(selection)).order_by(c.id).limit(most)
    if selection.fingerprint:
        return list(connection.scalars(query.where(c.id > after))), None
    if not (first := page_of_ids(connection, indexed, 1, after)):
        return [], None
    last = first[0] + MOST_READ - 1
    ids = list(connection.scalars(query.where(c.id.between(first[0], last))))
    return ids, last if page_of_ids(connection, indexed, 1, last) else None


@dataclass(frozen=True, slots=True)
class CountedPage(Page):
    total: int
    passed: int
    """How many matches come before the page."""
    earlier_after: int | None
    """Where the page before it begins, or None if it is the first."""


def browse_puzzles(
    connection: Connection, selection: Selection, size: int, after: int = 0
) -> CountedPage:
    """For a person, who would rather wait than be shown part of the answer. It may read all."""
    total = count_puzzles(connection, selection)
    passed, earlier_after = 0, None
    if after:
        earlier = select(puzzles.c.id).where(*conditions_of(selection), puzzles.c.id <= after)
        passed = connection.scalar(select(func.count()).select_from(earlier.subquery())) or 0
        if passed:
            earlier = earlier.order_by(puzzles.c.id.desc()).offset(size).limit(1)
            earlier_after = connection.scalar(earlier) or 0
    ids = page_of_ids(connection, selection, size, after) if total > passed else []
    goes_on_after = ids[-1] if ids and passed + len(ids) < total else None
    return CountedPage(get_puzzles(connection, ids), goes_on_after, total, passed, earlier_after)
