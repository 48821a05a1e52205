"""A quick look at some clues, which turns most of them down before the grader is asked.

The pencil marks at which the easier techniques stall are the same in whatever order those are
applied. So a rough solve may start from there and skip their steps, and up to diabolical it only
anticipates the grader's verdict. Every puzzle that passes is graded in full.
"""

from gridpress.engine.classic.backtracking import CellSets
from gridpress.engine.classic.boards import lay_out
from gridpress.engine.classic.singles import singles_suffice
from gridpress.engine.generate.dig import Dig, solves_simply
from gridpress.engine.grade.grader import Grader, finish
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.structs import Row, struct, wide_array
from gridpress.puzzle.ratings import LINE_SINGLE, Technique

TOO_EASY, FITS, TOO_HARD = range(3)
_HARDEST_BY_SOLVER = Technique.CLAIMING.lowest
"""What the tuned solver deduces before it guesses."""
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
def _hash_of(cells: CellSets) -> int:
    mixed = 0
    for digit in range(9):
        mixed = (mixed ^ cells.bands[0][digit] ^ cells.bands[1][digit] << 27) * _MIXER
        mixed = (mixed ^ mixed >> 32 ^ cells.bands[2][digit]) * _MIXER
    return mixed ^ mixed >> 32


@inline
def _solve_roughly(dig: Dig, screen: Screen, floor: int, ceiling: int) -> int:
    """Go on from where the solver's deductions, or its singles, stalled."""
    rough, key = screen.rough, _hash_of(dig.backtracker.marks)
    if screen.stuck[key % _REMEMBERED] != key:
        lay_out(rough.board, dig.backtracker.marks, dig.solution)
        rough.rating = 0
        if finish(rough, ceiling):
            return TOO_EASY if rough.rating < floor else FITS
        screen.stuck[key % _REMEMBERED] = key
    return TOO_HARD if screen.reaches_ceiling else FITS


@kernel
def glance(dig: Dig, screen: Screen, floor: int, ceiling: int) -> int:
    """The verdict on the rating where it is plain to see, or else `FITS`."""
    solver = dig.backtracker
    if not screen.tries_singles:
        return FITS
    if dig.is_classic and floor <= _HARDEST_BY_SOLVER:
        is_easy = singles_suffice(solver, floor - 1)
    else:
        is_easy = solves_simply(dig, floor - 1)
    if is_easy:
        return TOO_EASY
    if screen.rough.rung_count:
        return _solve_roughly(dig, screen, floor, ceiling)
    is_exact = dig.is_classic != 0 and ceiling <= LINE_SINGLE
    return TOO_HARD if is_exact and not singles_suffice(solver, ceiling) else FITS
