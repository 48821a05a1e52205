"""Searching the puzzles a page at a time."""

from bisect import bisect_right
from dataclasses import dataclass

from sqlalchemy import Connection, select

from models.stock.finding import page_of_ids, some_ids
from models.stock.puzzles import MOST_COUNTED, StoredPuzzle, count_quickly, get_puzzles
from models.stock.selection import Selection, conditions_of, in_detail
from models.tables import puzzles

MOST_READ = 25_000
"""How many puzzles one page looks through within a batch, which the search indexes do not know."""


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
    indexed = Selection(batch=selection.batch, include_used=True)
    if selection.fingerprint or selection.batch is None or selection == indexed:
        return page_of_ids(connection, selection, most, after), None
    query = select(c.id).where(*conditions_of(selection)).order_by(c.id).limit(most)
    if not (first := page_of_ids(connection, indexed, 1, after)):
        return [], None
    last = first[0] + MOST_READ - 1
    ids = list(connection.scalars(query.where(c.id.between(first[0], last))))
    return ids, last if page_of_ids(connection, indexed, 1, last) else None


@dataclass(frozen=True, slots=True)
class CountedPage(Page):
    total: int | None
    """None if there are too many to count quickly."""
    passed: int | None
    """How many matches come before the page, if that is quickly known."""
    earlier_after: int | None
    """Where the page before it begins, or None if it is the first."""


def browse_puzzles(
    connection: Connection, selection: Selection, size: int, after: int = 0
) -> CountedPage:
    """For a person, who would rather wait than be shown a short page before the end."""
    total: int | None
    passed: int | None
    if len(every := some_ids(connection, selection, MOST_COUNTED + 1)) <= MOST_COUNTED:
        total, passed = len(every), bisect_right(every, after)
        earlier, onward = every[:passed][::-1], every[passed:]
    else:
        total = None if in_detail(selection) else count_quickly(connection, selection)
        onward = page_of_ids(connection, selection, size + 1, after)
        earlier = []
        if after:
            earlier = page_of_ids(connection, selection, size + 1, after + 1, backward=True)
        passed = len(earlier) if len(earlier) <= size else None
    earlier_after = earlier[size] if len(earlier) > size else 0 if earlier else None
    goes_on_after = onward[size - 1] if len(onward) > size else None
    shown = get_puzzles(connection, onward[:size])
    return CountedPage(shown, goes_on_after, total, passed, earlier_after)
