"""Singles on a grid of at most 64 cells, where a set of cells is one number.

It does the work of `singles.py`, whose lanes are mostly idle on so few houses. It looks for no
hidden singles in extra houses.
"""

from gridpress.engine.limits import MAX_DIGITS
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied, only, store_at
from gridpress.engine.runtime.structs import Row, local, struct, wide_array
from gridpress.engine.tables import BOX, COLUMN, ROW, Tables
from gridpress.puzzle.ratings import BOX_SINGLE, LINE_SINGLE, NAKED_SINGLE

MOST_CELLS = 64


@struct
class Sight:
    blanks: int
    seen: Row = wide_array(MAX_DIGITS + 1)
    """For each value, the cells that see it."""


_new_sight = local(Sight)


@inline
def _start(sight: Sight, tables: Tables, clues: Row) -> None:
    given = 0
    for first in range(0, tables.cell_count, WIDTH):
        given |= occupied(load_from(clues, first)) << first
    for value in range(MAX_DIGITS + 1):
        sight.seen[value] = 0
    for cell in bits(given):
        sight.seen[clues[cell]] |= tables.cells[cell].peer_set[0]
    sight.blanks = ~given & (2 << tables.cell_count - 1) - 1


@inline
def _naked_singles(sight: Sight, digits: int) -> int:
    once = twice = 0
    for value in range(1, digits + 1):
        once, twice = once | ~sight.seen[value], twice | once & ~sight.seen[value]
    return ~twice


@inline
def _sweep(sight: Sight, tables: Tables, solution: Row, ceiling: int) -> None:
    """Fill each blank that is a single by the time it is reached, without a branch."""
    naked = _naked_singles(sight, tables.digits) if ceiling >= NAKED_SINGLE else 0
    blanks, cells_of = sight.blanks, tables.house_cell_sets
    for cell in bits(sight.blanks):
        about, seen, others = tables.cells[cell], sight.seen[solution[cell]], blanks ^ 1 << cell
        in_box = others & ~seen if ceiling >= BOX_SINGLE else others
        in_lines = others & ~seen if ceiling >= LINE_SINGLE else others
        is_single = (
            (in_box & cells_of[about.houses[BOX]] == 0)
            | (in_lines & cells_of[about.houses[COLUMN]] == 0)
            | (in_lines & cells_of[about.houses[ROW]] == 0)
            | naked >> cell & 1
        )
        blanks ^= is_single << cell
        sight.seen[solution[cell]] = seen | about.peer_set[0] & -is_single
    sight.blanks = blanks


@kernel
def fill_small(
    values: Row, tables: Tables, clues: Row, solution: Row, ceiling: int, wanted: int
) -> bool:
    """Whether singles up to this rating fill the set of cells. If not, `values` show how far."""
    sight, before = _new_sight(), 0
    _start(sight, tables, clues)
    while sight.blanks != before:
        before = sight.blanks
        _sweep(sight, tables, solution, ceiling)
        if not sight.blanks & wanted:
            return True
    for first in range(0, tables.cell_count, WIDTH):
        store_at(values, first, load_from(solution, first) & ~only(before >> first, -1))
    return not before
