"""Locked candidates: a digit's places in one house all lie in another, which loses the rest.

From a box to a line this is pointing, and from a line claiming. The direct forms place a digit
without pencil marks: what is ruled out leaves the digit one place in a third house.
"""

from gridpress.engine.board import Board, is_single
from gridpress.engine.grade.step import Step, begin, mark_slots, strike_slots
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.lanes import load, occupied
from gridpress.engine.tables import EXTRA, Crossing, slot_bit
from gridpress.grading.techniques import Technique


@kernel
def _place_directly(board: Board, step: Step, crossing: Crossing, digit: int) -> bool:
    """Look for a third house, shaped like the first, that keeps one place outside the second."""
    tables = board.tables
    shape = tables.shapes[crossing.house]
    if shape == EXTRA:
        return False
    for victim in bits(board.places[crossing.other][digit] & crossing.only_in_other):
        third = tables.cells[tables.house_cells[crossing.other][victim]].houses[shape]
        left = board.places[third][digit]
        for slot in bits(left):
            if slot_bit(tables, tables.house_cells[third][slot], crossing.other):
                left ^= 1 << slot
        if is_single(left):
            step.placed_cell, step.placed_digit = tables.house_cells[third][lowest(left)], digit
            return True
    return False


@entry
def find(board: Board, step: Step, technique: int) -> bool:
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
            begin(step, technique, 1 << digit, 1 << house)
            step.covers = 1 << other
            mark_slots(board, step, house, board.places[house][digit])
            if not direct:
                strike_slots(board, step, other, crossing.only_in_other, 1 << digit)
                return True
            if _place_directly(board, step, crossing, digit):
                return True
    return False
