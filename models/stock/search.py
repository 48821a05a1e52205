"""Searching the puzzles a page at a time, with bounded work for every page."""

from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, Text, cast, select

from models.stock.puzzles import Selection, StoredPuzzle, conditions_of, get_puzzles, page_of_ids
from models.tables import puzzles

MOST_READ = 25_000
"""How many puzzles one page looks through, if it asks for something that has no index."""


@dataclass(frozen=True, slots=True)
class Criteria:
    selection: Selection
    rating: tuple[float, float] | None = None
    clues: tuple[float, float] | None = None
    needs: str | None = None
    fingerprint: bytes | None = None


@dataclass(frozen=True, slots=True)
class Page:
    puzzles: list[StoredPuzzle]
    goes_on_after: int | None
    """Where the next page begins, or None at the end. A page may be short before the end."""


def search_puzzles(connection: Connection, search: Criteria, size: int, after: int = 0) -> Page:
    """The matching puzzles with ids above `after`, oldest first."""
    ids, looked_to = _find(connection, search, size + 1, after)
    if len(ids) > size:
        looked_to = ids[size - 1]
    return Page(get_puzzles(connection, ids[:size]), looked_to)


def _find(
    connection: Connection, search: Criteria, most: int, after: int
) -> tuple[list[int], int | None]:
    """Matching ids, and the id at which the search stopped if it has not seen every puzzle."""
    selection, c = search.selection, puzzles.c
    indexed, others = replace(selection, symmetry=None, minutes=None), _other_conditions(search)
    if selection.batch is not None:
        indexed = Selection(batch=selection.batch, include_used=True)
    if selection == indexed and not others:
        return page_of_ids(connection, selection, most, after), None
    query = select(c.id).where(*conditions_of(selection), *others).order_by(c.id).limit(most)
    if search.fingerprint:
        return list(connection.scalars(query.where(c.id > after))), None
    if not (first := page_of_ids(connection, indexed, 1, after)):
        return [], None
    last = first[0] + MOST_READ - 1
    ids = list(connection.scalars(query.where(c.id.between(first[0], last))))
    return ids, last if page_of_ids(connection, indexed, 1, last) else None


def _other_conditions(search: Criteria) -> list[ColumnElement[bool]]:
    c = puzzles.c
    conditions: list[ColumnElement[bool]] = []
    if search.rating:
        conditions.append(c.rating.between(*search.rating))
    if search.clues:
        conditions.append(c.clues.between(*search.clues))
    if search.needs:
        # Much quicker than having the JSON parsed.
        conditions.append(cast(c.techniques, Text).contains(f'"{search.needs}"', autoescape=True))
    if search.fingerprint:
        conditions.append(c.fingerprint == search.fingerprint)
    return conditions
