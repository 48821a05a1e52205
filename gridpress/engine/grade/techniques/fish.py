"""X-Wing, swordfish and jellyfish: a digit's places in N parallel lines lie in N crossing lines.

Those N places serve the crossing lines, whose other cells lose the digit.
"""

from gridpress.engine.board import Board, new_row
from gridpress.engine.grade.step import FoundStep, begin, mark_slots, strike_slots
from gridpress.engine.grade.techniques.locked_sets import next_locked_set, small_sets, union
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.tables import COLUMN, ROW
from gridpress.puzzle.ratings import Technique


@kernel
def _fish(
    board: Board, step: FoundStep, technique: int, first_line: int, first_cover: int, digit: int
) -> bool:
    size = 2 if technique == Technique.X_WING else 3 if technique == Technique.SWORDFISH else 4
    places = new_row()
    open_lines = 0
    for line in range(board.tables.digits):
        places[line] = board.places[first_line + line][digit]
        open_lines |= (places[line] != 0) << line
    if count(open_lines) < 2 * size:
        return False  # The other lines would form a smaller fish.
    eligible = small_sets(places, open_lines, size)
    lines = next_locked_set(places, eligible, size, 0)
    while lines:
        covers = union(places, lines)
        begin(step, technique, 1 << digit, first_line)
        for cover in bits(covers):
            strike_slots(board, step, first_cover + cover, ~lines, 1 << digit)
        if step.victim_count:
            step.houses, step.covers, step.first_cover = lines, covers, first_cover
            for line in bits(lines):
                mark_slots(board, step, first_line + line, places[line])
            return True
        lines = next_locked_set(places, eligible, size, lines)
    return False


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    first_of, digits = board.tables.first_of, board.tables.digits
    for shape in range(COLUMN, ROW + 1):
        # The lines of a samurai are numbered grid by grid.
        for grid in range(0, first_of[ROW] - first_of[COLUMN], digits):
            lines, covers = first_of[shape] + grid, first_of[COLUMN + ROW - shape] + grid
            for digit in range(digits):
                if _fish(board, step, technique, lines, covers, digit):
                    return True
    return False
