"""Fills in all the singles that some clues give, many at a time and without pencil marks.

How far singles reach does not depend on the order in which they are taken. So where the steps of a
solve are of no interest, this stands in for the grader. Here each lane is a house.
"""

from gridpress.engine.board import new_row
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, Lanes, load_from, occupied, only, store, store_at
from gridpress.engine.runtime.structs import Row, Rows, array, struct
from gridpress.engine.tables import COLUMN, Tables
from gridpress.puzzle.ratings import BOX_SINGLE, LINE_SINGLE, NAKED_SINGLE

EVERY_CELL = -1


@struct
class Singles:
    seen: Rows = array(MAX_DIGITS, MAX_HOUSES + 1)
    """For each digit and house, the slots that see the digit."""
    open_slots: Row = array(MAX_HOUSES + 1)
    values: Row = array(MAX_CELLS)


@inline
def _lanes_before(stop: int, first: int) -> int:
    """Which of the houses from `first` on come before `stop`."""
    return (1 << min(max(stop - first, 0), WIDTH)) - 1


@inline
def _if_single(sets: Lanes) -> Lanes:
    return sets & ~only(occupied(sets & sets - 1), -1)


@inline
def _write_in(singles: Singles, tables: Tables, cell: int, value: int) -> None:
    about, seen, open_slots = tables.cells[cell], singles.seen[value - 1], singles.open_slots
    singles.values[cell] = value
    for first in range(0, tables.house_count, WIDTH):
        own = load_from(about.own_slots, first)
        store_at(seen, first, load_from(seen, first) | load_from(about.seen_slots, first))
        store_at(open_slots, first, load_from(open_slots, first) & ~own)


@inline
def _start(singles: Singles, tables: Tables, clues: Row) -> None:
    for first in range(0, tables.house_count, WIDTH):
        houses = _lanes_before(tables.house_count, first)
        store_at(singles.open_slots, first, only(houses, (1 << tables.digits) - 1))
        for digit in range(tables.digits):
            store_at(singles.seen[digit], first, only(0, 0))
    for first in range(0, tables.cell_count, 4 * WIDTH):
        cells = 0
        for start in range(first, first + 4 * WIDTH, WIDTH):
            store_at(singles.values, start, only(0, 0))
            cells |= occupied(load_from(clues, start)) << start - first
        for offset in bits(cells):
            _write_in(singles, tables, first + offset, clues[first + offset])


@inline
def _forced_slots(singles: Singles, tables: Tables, first: int, ceiling: int) -> Lanes:
    """In sixteen houses, the slots that a single of at most this rating fills."""
    open_slots = load_from(singles.open_slots, first)
    hidden = once = twice = only(0, 0)
    for digit in range(tables.digits):
        places = open_slots & ~load_from(singles.seen[digit], first)
        hidden, once, twice = hidden | _if_single(places), once | places, twice | once & places
    boxes = tables.first_of[COLUMN] if ceiling >= BOX_SINGLE else 0
    searched = _lanes_before(tables.house_count if ceiling >= LINE_SINGLE else boxes, first)
    naked = once & ~twice & (-1 if ceiling >= NAKED_SINGLE else 0)
    return _if_single(open_slots) | hidden & only(searched, -1) | naked


@kernel
def fill_singles(
    singles: Singles, tables: Tables, clues: Row, solution: Row, ceiling: int, wanted: int
) -> bool:
    """Whether singles up to this rating fill the wanted cell, or `EVERY_CELL`.

    If not, `singles.values` are as far as they get. Cages and marks are not looked at.
    """
    _start(singles, tables, clues)
    slots = new_row()
    while True:
        progress = unfinished = 0
        for first in range(0, tables.house_count, WIDTH):
            forced = _forced_slots(singles, tables, first, ceiling)
            store(slots, forced)
            progress |= occupied(forced)
            unfinished |= occupied(load_from(singles.open_slots, first))
            for offset in bits(occupied(forced)):
                cell = tables.house_cells[first + offset][lowest(slots[offset])]
                if cell == wanted:
                    return True
                _write_in(singles, tables, cell, solution[cell])
        if not progress:
            return not unfinished
