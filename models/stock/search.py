"""Searching the puzzles a page at a time, with bounded work for every page."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from models.stock.puzzles import StoredPuzzle, get_puzzles, page_of_ids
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
    """The matching puzzles with ids above `after`, oldest first."""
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
