"""Locked candidates: a digit's places in one house all lie in another, which loses the rest.

From a box to a line this is pointing, and from a line claiming. The direct forms place a digit
without pencil marks: what is ruled out leaves the digit one place in a third house.
"""

from gridpress.engine.board import Board, is_single
from gridpress.engine.grade.step import FoundStep, begin, mark_slots, strike_slots
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import load, occupied
from gridpress.engine.tables import EXTRA, Crossing, slot_bit
from gridpress.puzzle.ratings import Technique


@inline
def _leaves_one_place(
    board: Board, step: FoundStep, crossing: Crossing, third: int, digit: int
) -> bool:
    tables, left = board.tables, board.places[third][digit]
    for slot in bits(left):
        cell = tables.house_cells[third][slot]
        left ^= (slot_bit(tables, cell, crossing.other) & crossing.only_in_other != 0) << slot
    if is_single(left):
        step.placed_cell, step.placed_digit = tables.house_cells[third][lowest(left)], digit
        step.placed_house = third
    return is_single(left)


@kernel
def _place_directly(board: Board, step: FoundStep, crossing: Crossing, digit: int) -> bool:
    """Look for a third house, of the first one's type, that keeps one place outside the second."""
    tables = board.tables
    sort = tables.types[crossing.house]
    if sort == EXTRA:
        return False
    for victim in bits(board.places[crossing.other][digit] & crossing.only_in_other):
        about = tables.cells[tables.house_cells[crossing.other][victim]]
        for index in range(about.house_count):
            third = about.houses[index]
            if tables.types[third] == sort and _leaves_one_place(
                board, step, crossing, third, digit
            ):
                return True
    return False


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    tables = board.tables
    direct = technique <= Technique.DIRECT_CLAIMING
    start, stop = tables.box_crossing_count, tables.crossing_count
    if technique == Technique.DIRECT_POINTING or technique == Technique.POINTING:
        start, stop = 0, start
    for index in range(start, stop):
        crossing = tables.crossings[index]
        house, other = crossing.house, crossing.other
        places = load(board.places[house])
        locked = occupied(places) & ~occupied(places & crossing.only_in_house)
        for digit in bits(locked & occupied(load(board.places[other]) & crossing.only_in_other)):
            begin(step, technique, 1 << digit, house)
            step.covers, step.first_cover = 1, other
            if not direct:
                strike_slots(board, step, other, crossing.only_in_other, 1 << digit)
            elif not _place_directly(board, step, crossing, digit):
                continue
            mark_slots(board, step, house, board.places[house][digit])
            return True
    return False
