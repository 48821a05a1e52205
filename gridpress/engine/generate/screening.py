"""A quick look at some clues, which turns most of them down before the grader is asked.

The pencil marks at which the easier techniques stall are the same in whatever order those are
applied. So a rough solve may start from there and skip their steps, and up to diabolical it only
anticipates the grader's verdict. Every puzzle that passes is graded in full.
"""

from gridpress.engine.board import Board, list_places, set_up
from gridpress.engine.classic import backtracking
from gridpress.engine.generate.dig import Dig
from gridpress.engine.generate.singles import EVERY_CELL, fill_singles
from gridpress.engine.grade.grader import Grader, finish
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.structs import Row, struct, wide_array
from gridpress.grading.techniques import Technique

TOO_EASY, FITS, TOO_HARD = range(3)
_HARDEST_BY_SOLVER = Technique.CLAIMING.lowest
"""What the tuned solver deduces before it guesses."""
_HARDEST_HIDDEN_SINGLE = Technique.HIDDEN_SINGLE_LINE.lowest
_REMEMBERED = 256
_MIXER = 0x2545F4914F6CDD1D


@struct
class Screen:
    tries_singles: int
    rough: Grader
    """Has no rungs unless the grid is a classic one. `screens.py` chooses them."""
    reaches_ceiling: int
    """Whether those rungs solve all that the goal's do."""
    stuck: Row = wide_array(_REMEMBERED)
    """Hashes of pencil marks from which the rough solve failed. A clue more often changes none."""


@inline
def _singles_suffice(dig: Dig, ceiling: int) -> bool:
    tables = dig.grader.board.tables
    return fill_singles(dig.singles, tables, dig.clues, dig.solution, ceiling, EVERY_CELL)


@inline
def _hash_of(board: Board) -> int:
    mixed = 0
    for cell in range(0, 81, 3):
        marks = board.candidates
        mixed = (mixed ^ marks[cell] ^ marks[cell + 1] << 9 ^ marks[cell + 2] << 18) * _MIXER
        mixed ^= mixed >> 32
    return mixed


@inline
def _solve_roughly(screen: Screen, floor: int, ceiling: int) -> int:
    rough, key = screen.rough, _hash_of(screen.rough.board)
    if screen.stuck[key % _REMEMBERED] != key:
        rough.rating = 0
        if finish(rough, ceiling):
            return TOO_EASY if rough.rating < floor else FITS
        screen.stuck[key % _REMEMBERED] = key
    return TOO_HARD if screen.reaches_ceiling else FITS


@kernel
def glance(dig: Dig, screen: Screen, floor: int, ceiling: int) -> int:
    """The verdict on the rating where it is plain to see, or else `FITS`."""
    board = screen.rough.board
    if not screen.tries_singles:
        return FITS
    if dig.is_classic and floor > _HARDEST_BY_SOLVER:
        if backtracking.needs_no_guess(dig.backtracker):
            return TOO_EASY
        backtracking.read_deduced(dig.backtracker, board.values, board.candidates)
        list_places(board)
    elif _singles_suffice(dig, floor - 1):
        return TOO_EASY
    elif screen.rough.rung_count:
        set_up(board, dig.singles.values)
    else:
        is_exact = dig.is_classic != 0 and ceiling <= _HARDEST_HIDDEN_SINGLE
        return TOO_HARD if is_exact and not _singles_suffice(dig, ceiling) else FITS
    return _solve_roughly(screen, floor, ceiling)
