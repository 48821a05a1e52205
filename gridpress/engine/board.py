"""A grid with its pencil marks, kept both by cell and by house.

In the engine a digit counts from 0, and a value is a digit plus one, with 0 for a blank.
"""

from gridpress.engine.grade.graph import Graph
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES
from gridpress.engine.rules.tables import Memo
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load, load_from, occupied, only, store, store_at
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct
from gridpress.engine.tables import Tables

new_row = local(array(MAX_DIGITS))
_new_cell_list = local(array(MAX_CELLS))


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
def list_places(board: Board) -> None:
    """Work out the view by house from the values and the candidates of the cells."""
    tables = board.tables
    for house in range(tables.house_count):
        places, open_slots = only(0, 0), 0
        for slot in range(tables.digits):
            cell = tables.house_cells[house][slot]
            places |= only(board.candidates[cell], 1 << slot)
            open_slots |= (board.values[cell] == 0) << slot
        store(board.places[house], places)
        board.open_slots[house] = open_slots
    empty = 0
    for cell in range(tables.cell_count):
        empty += board.values[cell] == 0
    board.empty = empty
    board.memo.stamp += 1


@kernel
def set_up(board: Board, values: Row) -> None:
    """Start from clues that do not clash."""
    tables, clues, length = board.tables, _new_cell_list(), 0
    for cell in range(tables.cell_count):
        board.values[cell], clues[length] = values[cell], cell
        board.candidates[cell] = tables.cells[cell].allowed * (values[cell] == 0)
        length += values[cell] != 0
    for start in range(0, tables.cell_count, WIDTH):
        candidates = load_from(board.candidates, start)
        for index in range(length):
            peers = tables.cells[clues[index]].peer_set[start >> 6] >> (start & 63)
            candidates &= ~only(peers, 1 << values[clues[index]] - 1)
        store_at(board.candidates, start, candidates)
    list_places(board)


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
    # Whole lanes throughout: a branch is mispredicted, and a narrow store holds up the next load.
    for start in range(0, board.tables.cell_count, WIDTH):
        peers, own = about.peer_set[start >> 6] >> (start & 63), start == cell & -WIDTH
        struck = only(peers, 1 << digit) | only(own << (cell & WIDTH - 1), -1)
        store_at(board.candidates, start, load_from(board.candidates, start) & ~struck)
    for index in range(about.seen_count):
        house = about.seen_houses[index]
        places = load(board.places[house]) & ~about.own_slots[house]
        store(board.places[house], places & ~only(1 << digit, about.seen_slots[house]))
    for start in range(0, board.tables.house_count, WIDTH):
        open_slots = load_from(board.open_slots, start)
        store_at(board.open_slots, start, open_slots & ~load_from(about.own_slots, start))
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
