"""A grid with its pencil marks, kept both by cell and by house.

In the engine a digit counts from 0, and a value is a digit plus one, with 0 for a blank.
"""

from gridpress.engine.grade.graph import Graph
from gridpress.engine.rules.tables import Memo
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import load, load_from, occupied, only, store
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct
from gridpress.engine.tables import MAX_CELLS, MAX_DIGITS, MAX_HOUSES, Tables

new_row = local(array(MAX_DIGITS))
_new_house_table = local(array(MAX_HOUSES))


@struct
class Board:
    places: Rows = array(MAX_HOUSES + 1, MAX_DIGITS)
    """For each house and digit, the slots where the digit is a candidate."""
    candidates: Row = array(MAX_CELLS)
    """For each cell its digits; none once it is filled."""
    open_slots: Row = array(MAX_HOUSES + 1)
    values: Row = array(MAX_CELLS)
    empty: int
    tables: Tables
    graph: Graph
    memo: Memo


@inline
def is_single(members: int) -> bool:
    return members != 0 and members & members - 1 == 0


@kernel
def set_up(board: Board, values: Row) -> None:
    """Start from clues that do not clash."""
    tables = board.tables
    used = _new_house_table()
    for house in range(tables.house_count):
        digits = open_slots = 0
        for slot in range(tables.digits):
            value = values[tables.house_cells[house][slot]]
            digits |= 1 << value >> 1
            open_slots |= (value == 0) << slot
        used[house], board.open_slots[house] = digits, open_slots
        store(board.places[house], only(0, 0))
    board.empty = 0
    board.memo.stamp += 1
    for cell in range(tables.cell_count):
        about = tables.cells[cell]
        board.values[cell] = values[cell]
        board.empty += values[cell] == 0
        digits = 0 if values[cell] else about.allowed
        for index in range(about.house_count):
            digits &= ~used[about.houses[index]]
        for index in range(about.mate_count):
            digits &= ~(1 << values[about.mates[index]] >> 1)
        board.candidates[cell] = digits
        for index in range(about.house_count):
            places = board.places[about.houses[index]]
            store(places, load(places) | only(digits, about.slot_bits[index]))


@inline
def remove(board: Board, cell: int, digits: int) -> None:
    about = board.tables.cells[cell]
    board.candidates[cell] &= ~digits
    for index in range(about.house_count):
        places = board.places[about.houses[index]]
        store(places, load(places) & ~only(digits, about.slot_bits[index]))


@kernel
def place(board: Board, cell: int, digit: int) -> None:
    about = board.tables.cells[cell]
    board.values[cell] = digit + 1
    board.empty -= 1
    remove(board, cell, board.candidates[cell])
    for index in range(about.house_count):
        house = about.houses[index]
        board.open_slots[house] &= ~about.slot_bits[index]
        for slot in bits(board.places[house][digit]):
            remove(board, board.tables.house_cells[house][slot], 1 << digit)
    for index in range(about.mate_count):
        remove(board, about.mates[index], 1 << digit)


@inline
def singles_among(sets: Row, start: int) -> int:
    """Which of the sixteen sets from `start` on have exactly one member."""
    members = load_from(sets, start)
    return occupied(members) & ~occupied(members & members - 1)


@inline
def lone_digits(board: Board, house: int) -> int:
    """The digits that have exactly one place in the house."""
    return singles_among(board.places[house], 0)
