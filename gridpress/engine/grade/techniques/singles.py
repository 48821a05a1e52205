"""Singles: a cell with one digit left, or a digit with one place left in a house."""

from gridpress.engine.board import Board, lone_digits, singles_among
from gridpress.engine.grade.step import FoundStep, begin, mark
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.runtime.lanes import WIDTH
from gridpress.engine.tables import COLUMN, NO_HOUSE
from gridpress.puzzle.ratings import Technique


@inline
def _report(step: FoundStep, technique: int, cell: int, digit: int, house: int) -> bool:
    begin(step, technique, 1 << digit, house)
    mark(step, cell)
    step.placed_cell, step.placed_digit = cell, digit
    return True


@inline
def _full_house(board: Board, step: FoundStep) -> bool:
    for start in range(0, board.tables.house_count, WIDTH):
        for offset in bits(singles_among(board.open_slots, start)):
            house = start + offset
            cell = board.tables.house_cells[house][lowest(board.open_slots[house])]
            digit = lowest(board.candidates[cell])
            return _report(step, Technique.FULL_HOUSE, cell, digit, house)
    return False


@inline
def _hidden(board: Board, step: FoundStep, technique: int, start: int, stop: int) -> bool:
    for first in range(start, stop, WIDTH):
        # Looking at all is quicker than stopping at a house that no processor can predict.
        houses = 0
        for offset in range(min(WIDTH, stop - first)):
            houses |= (lone_digits(board, first + offset) != 0) << offset
        if houses:
            house = first + lowest(houses)
            digit = lowest(lone_digits(board, house))
            cell = board.tables.house_cells[house][lowest(board.places[house][digit])]
            return _report(step, technique, cell, digit, house)
    return False


@inline
def _naked(board: Board, step: FoundStep, technique: int) -> bool:
    for start in range(0, board.tables.cell_count, WIDTH):
        for offset in bits(singles_among(board.candidates, start)):
            digit = lowest(board.candidates[start + offset])
            return _report(step, technique, start + offset, digit, NO_HOUSE)
    return False


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    if technique == Technique.FULL_HOUSE:
        return _full_house(board, step)
    first_line = board.tables.first_of[COLUMN]
    if technique == Technique.HIDDEN_SINGLE_BOX:
        return _hidden(board, step, technique, 0, first_line)
    if technique == Technique.HIDDEN_SINGLE_LINE:
        return _hidden(board, step, technique, first_line, board.tables.house_count)
    return _naked(board, step, technique)
