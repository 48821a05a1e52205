"""Judges a puzzle by the editorial rules, which `gridpress/puzzle/difficulty.py` states."""

from gridpress.engine.board import Board, lone_digits, set_up
from gridpress.engine.grade.grader import Grader
from gridpress.engine.limits import MAX_DIGITS
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import array, local, struct
from gridpress.engine.tables import EXTRA
from gridpress.puzzle.ratings import LEVELS, LEVELS_OF_SEVERAL_STEPS

SOUND, SPARSE, CROWDED = range(3)
"""How the clues look: some rule wants more of them, or fewer."""

_WANTS_STEPS = tuple(int(level.name in LEVELS_OF_SEVERAL_STEPS) for level in LEVELS)
_new_cells = local(array(MAX_DIGITS))


@struct
class Editor:
    fewest_in_house: int
    most_in_house: int
    digits_shown: int
    opening: int
    endgame: int
    steps: int


@kernel
def _has_opening(board: Board, wanted: int) -> bool:
    cells, found = _new_cells(), 0
    for house in range(board.tables.house_count):
        for digit in bits(lone_digits(board, house)):
            cells[found] = board.tables.house_cells[house][lowest(board.places[house][digit])]
            first = 0
            while cells[first] != cells[found]:
                first += 1
            found += first == found
            if found >= wanted:
                return True
    return wanted == 0


@kernel
def look_of(editor: Editor, board: Board) -> int:
    """The board must hold the clues alone."""
    tables, shown = board.tables, 0
    for house in range(tables.first_of[EXTRA]):
        clues = tables.digits - count(board.open_slots[house])
        if not editor.fewest_in_house <= clues <= editor.most_in_house:
            return CROWDED if clues else SPARSE
    for cell in range(tables.cell_count):
        shown |= 1 << board.values[cell] >> 1
    if count(shown) < editor.digits_shown or not _has_opening(board, editor.opening):
        return SPARSE
    return SOUND


@kernel
def solves_well(editor: Editor, grader: Grader) -> bool:
    """Whether the steps of the level, in a finished solve, are enough and early enough."""
    steps = editor.steps * _WANTS_STEPS[grader.level]
    return grader.level_empty > editor.endgame and grader.level_steps >= steps


@entry
def is_edited(editor: Editor, grader: Grader) -> bool:
    """The grader must have solved its clues. It keeps their grade, but not its board."""
    set_up(grader.board, grader.clues)
    return solves_well(editor, grader) and look_of(editor, grader.board) == SOUND
