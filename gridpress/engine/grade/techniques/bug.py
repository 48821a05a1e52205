"""The bivalue universal grave, which rests on the puzzle having one solution.

If every empty cell had two candidates, and every digit two places in each house, solutions would
come in pairs. So one of the surplus candidates, which alone prevent that, is true.

    type 1  the only cell with a surplus loses its other digits
    type 2  the surplus is one digit, which cells that see it everywhere lose
    type 3  the cells with a surplus act as one cell in a naked set of their house
    type 4  two such cells hold the last places of a digit, and keep only that and the surplus
"""

from gridpress.engine.board import Board, is_single, new_row
from gridpress.engine.grade.step import (
    LAST_PLACES,
    NAKED_SET,
    ONE_CELL,
    ONE_DIGIT,
    FoundStep,
    begin,
    mark,
    strike,
    strike_slots,
    strike_where_all_seen,
)
from gridpress.engine.grade.techniques import locked_sets
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, no_larger
from gridpress.engine.runtime.structs import Row, array, local
from gridpress.engine.tables import NO_HOUSE, slot_bit

_LARGEST_SET = 6

_new_cell_table = local(array(MAX_CELLS))


@kernel
def _crowded_cells(board: Board) -> int:
    """How many have more than two candidates. In a grave, those are the cells with a surplus."""
    crowded = 0
    for start in range(0, board.tables.cell_count, WIDTH):
        crowded += WIDTH - count(no_larger(load_from(board.candidates, start), 2))
    return crowded


@kernel
def _find_surplus(board: Board, surplus: Row) -> bool:
    """A digit with other than two places in a house is surplus in the one crowded cell there."""
    tables = board.tables
    for cell in range(tables.cell_count):
        surplus[cell] = 0
    for house in range(tables.house_count):
        for digit in range(tables.digits):
            places = board.places[house][digit]
            if places == 0 or count(places) == 2:
                continue
            crowded = 0
            for slot in bits(places):
                crowded |= (count(board.candidates[tables.house_cells[house][slot]]) > 2) << slot
            if not crowded:
                return False
            if is_single(crowded):
                surplus[tables.house_cells[house][lowest(crowded)]] |= 1 << digit
    return True


@kernel
def _is_grave_without(board: Board, surplus: Row) -> bool:
    for house in range(board.tables.house_count):
        once = twice = 0
        for slot in bits(board.open_slots[house]):
            cell = board.tables.house_cells[house][slot]
            digits = board.candidates[cell] & ~surplus[cell]
            if count(digits) != 2 or digits & twice:
                return False
            twice |= digits & once
            once |= digits
        if once != twice:
            return False
    return True


@kernel
def _naked_set(board: Board, step: FoundStep, house: int, size: int) -> None:
    own = 0
    for index in range(step.cell_count):
        own |= slot_bit(board.tables, step.cells[index], house)
    one = own & -own
    candidates = new_row()
    locked_sets.copy_candidates(board, house, candidates)
    candidates[lowest(one)] = step.digits
    eligible = locked_sets.small_sets(candidates, board.open_slots[house] & ~own | one, size)
    slots = locked_sets.next_locked_set(candidates, eligible, size, 0)
    while slots and not step.victim_count:
        digits = locked_sets.union(candidates, slots)
        if slots & one and locked_sets.union(candidates, slots ^ one) == digits:
            strike_slots(board, step, house, ~(slots | own), digits)
            step.houses, step.set_digits = 1 << house, digits
            step.variant, step.extra = NAKED_SET, size
        slots = locked_sets.next_locked_set(candidates, eligible, size, slots)


@kernel
def _use(board: Board, step: FoundStep, surplus: Row, houses: int) -> None:
    """Try the types from the easiest. `houses` are those that have every cell with a surplus."""
    first = step.cells[0]
    if step.cell_count == 1:
        step.variant = ONE_CELL
        strike(board, step, first, ~step.digits)
        return
    step.extra = 1
    if is_single(step.digits):
        step.variant = ONE_DIGIT
        strike_where_all_seen(board, step, step.cells, step.cell_count, step.digits)
    if not step.victim_count and step.cell_count == 2 and houses:
        second = step.cells[1]
        shared = board.candidates[first] & board.candidates[second] & ~step.digits
        if is_single(shared):
            step.variant, step.houses, step.set_digits = LAST_PLACES, houses & -houses, shared
            strike(board, step, first, ~(shared | surplus[first]))
            strike(board, step, second, ~(shared | surplus[second]))
    for size in range(2, _LARGEST_SET + 1):
        for house in bits(houses):
            _naked_set(board, step, house, size)


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    if _crowded_cells(board) > MAX_DIGITS:
        return False  # So many cells have no common peer.
    surplus = _new_cell_table()
    if not _find_surplus(board, surplus) or not _is_grave_without(board, surplus):
        return False
    begin(step, technique, 0, NO_HOUSE)
    houses = -1
    for cell in range(board.tables.cell_count):
        if surplus[cell]:
            step.surplus[step.cell_count] = surplus[cell]
            mark(step, cell)
            step.digits |= surplus[cell]
            houses &= board.tables.cells[cell].house_set
    if step.cell_count:
        _use(board, step, surplus, houses)
    return step.victim_count > 0
