"""X-Wing, swordfish and jellyfish: a digit's places in N parallel lines lie in N crossing lines.

Those N places serve the crossing lines, whose other cells lose the digit.
"""

from gridpress.engine.board import Board, new_row
from gridpress.engine.grade.step import FoundStep, begin, mark_slots, strike_slots
from gridpress.engine.grade.techniques.locked_sets import next_locked_set, small_sets, union
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load, no_larger, occupied, only
from gridpress.engine.runtime.structs import Row
from gridpress.engine.tables import COLUMN, ROW
from gridpress.puzzle.ratings import Technique


@inline
def _size_of(technique: int) -> int:
    return 2 if technique == Technique.X_WING else 3 if technique == Technique.SWORDFISH else 4


@kernel
def _numbers(lines: Row, chosen: int, first: int) -> int:
    """The chosen lines as a set of houses that counts from `first`."""
    houses = 0
    for line in bits(chosen):
        houses |= 1 << lines[line] - first
    return houses


@kernel
def _fish(
    board: Board, step: FoundStep, technique: int, lines: Row, across: Row, digit: int
) -> bool:
    size = _size_of(technique)
    tables, places, open_lines = board.tables, new_row(), 0
    for line in range(tables.digits):
        places[line] = board.places[lines[line]][digit]
        open_lines |= (places[line] != 0) << line
    if count(open_lines) < 2 * size:
        return False  # The other lines would form a smaller fish.
    eligible = small_sets(places, open_lines, size)
    chosen = next_locked_set(places, eligible, size, 0)
    while chosen:
        covers = union(places, chosen)
        begin(step, technique, 1 << digit, tables.first_of[tables.types[lines[0]]])
        for cover in bits(covers):
            strike_slots(board, step, across[cover], ~chosen, 1 << digit)
        if step.victim_count:
            step.first_cover = tables.first_of[tables.types[across[0]]]
            step.houses = _numbers(lines, chosen, step.first_house)
            step.covers = _numbers(across, covers, step.first_cover)
            for line in bits(chosen):
                mark_slots(board, step, lines[line], places[line])
            return True
        chosen = next_locked_set(places, eligible, size, chosen)
    return False


@inline
def _likely_digits(board: Board, lines: Row, size: int) -> int:
    """Those with enough pairs of lines that could be in one fish."""
    pairs = only(0, 0)
    for one in range(board.tables.digits):
        places = load(board.places[lines[one]])
        for other in range(one):
            others = load(board.places[lines[other]])
            trivial = no_larger(places, 1) | no_larger(others, 1)
            pairs = pairs + only(no_larger(places | others, size) & ~trivial, 1)
    is_short = occupied(pairs - size * (size - 1) // 2 >> 31)
    return is_short ^ (1 << WIDTH) - 1


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    for sort in range(COLUMN, ROW + 1):
        for grid in range(board.tables.grid_count):
            lines = board.tables.lines[grid]
            for digit in bits(_likely_digits(board, lines[sort], _size_of(technique))):
                if _fish(board, step, technique, lines[sort], lines[COLUMN + ROW - sort], digit):
                    return True
    return False
