"""Takes a book's puzzles from the stock, so that each section runs from gentle to tough."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from math import log1p

from sqlalchemy import Connection

from gridpress.puzzle.kinds import KINDS
from models.database import take_turns
from models.stock.puzzles import StoredPuzzle, get_puzzles
from models.stock.selection import page_of_ids
from models.stock.uses import Purpose, mark_used
from publishing.settings.schedule import Slot
from publishing.stock import ShortfallError, best_first, choosiest_first

_MOST_SPARES = 60


def by_effort(puzzle: StoredPuzzle) -> tuple[float, ...]:
    return puzzle.effort, puzzle.rating, -puzzle.clues, puzzle.id


def take_spread(
    connection: Connection, needs: Mapping[Slot, int], name: str, *, spares: bool
) -> dict[Slot, list[int]]:
    """With `spares`, a shortfall asks for more than is missing, so as to have a choice."""
    # Two books would want the same extremes, and each could wait for the other's.
    take_turns(connection, "choosing for a book")
    taken: dict[Slot, list[int]] = {}
    missing = {}
    for slot in sorted(needs, key=choosiest_first):
        ids = taken[slot] = []
        for selection in best_first(slot):
            while (lacking := needs[slot] - len(ids)) and (
                pool := page_of_ids(connection, selection, 3 * lacking + _MOST_SPARES)
            ):
                chosen = spread(get_puzzles(connection, pool), lacking)
                ids += mark_used(connection, chosen, Purpose.BOOK, name)
        if lacking := needs[slot] - len(ids):
            # There are too few small grids to make any that are not needed.
            has_spares = spares and not KINDS[slot.kind].is_small
            missing[slot] = lacking + has_spares * min(needs[slot], _MOST_SPARES)
    if missing:
        raise ShortfallError(missing)
    return taken


def spread(pool: Sequence[StoredPuzzle], count: int) -> list[int]:
    """The ids of those that come nearest to even steps from the least effort to the greatest.

    Most puzzles of a level are much alike, so any that came to hand would hardly rise.
    """
    if count == 1 or count >= len(pool):
        return [puzzle.id for puzzle in pool[:count]]
    ordered = sorted(pool, key=by_effort)
    efforts = [log1p(puzzle.effort) for puzzle in ordered]
    ids, place = [], -1
    for step in range(count):
        wanted = efforts[0] + (efforts[-1] - efforts[0]) * step / (count - 1)
        place = min(max(bisect_left(efforts, wanted), place + 1), len(ordered) - count + step)
        ids.append(ordered[place].id)
    return ids
