"""A quick look at some clues, which turns most of them down before the grader is asked.

The pencil marks at which the easier techniques stall are the same in whatever order those are
applied. So a rough solve may start from there and skip their steps, and up to diabolical it only
anticipates the grader's verdict. Every puzzle that passes is graded in full.
"""

from gridpress.engine.classic.backtracking import CellSets, load_bands, needs_no_guess
from gridpress.engine.classic.boards import lay_out
from gridpress.engine.classic.singles import cells_in, singles_suffice
from gridpress.engine.generate.dig import Dig, solves_simply
from gridpress.engine.grade.grader import Grader, finish
from gridpress.engine.limits import MAX_CELLS
from gridpress.engine.runtime.kernels import inline
from gridpress.engine.runtime.structs import Row, struct, wide_array
from gridpress.puzzle.ratings import LINE_SINGLE, Technique

TOO_EASY, FITS, TOO_HARD = range(3)
_EASIEST_LOCKED, _HARDEST_BY_SOLVER = Technique.POINTING.lowest, Technique.CLAIMING.lowest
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
        rough.rating = 0
        if _EASIEST_LOCKED <= floor <= _HARDEST_BY_SOLVER:
            needs_no_guess(dig.backtracker)  # It takes many such steps at once, but rates none.
            rough.rating = floor
        lay_out(rough.board, dig.backtracker.marks, dig.solution)
        if finish(rough, ceiling):
            return TOO_EASY if rough.rating < floor else FITS
        screen.stuck[key % _REMEMBERED] = key
    return TOO_HARD if screen.reaches_ceiling else FITS


@inline
def is_plainly_easy(dig: Dig, screen: Screen, floor: int) -> bool:
    if not screen.tries_singles:
        return False
    if dig.is_classic and floor <= _HARDEST_BY_SOLVER:
        return singles_suffice(dig.backtracker, floor - 1)
    return solves_simply(dig, floor - 1)


@inline
def blanks_left(dig: Dig, screen: Screen) -> int:
    """For clues that are not plainly easy: at most how many cells the easier steps leave empty."""
    return cells_in(load_bands(dig.backtracker.marks)) if screen.rough.rung_count else MAX_CELLS


@inline
def is_hard_as_before(dig: Dig, screen: Screen) -> bool:
    """For clues that are not plainly easy: whether they stall where some too hard ones did."""
    if not screen.reaches_ceiling:
        return False
    key = _hash_of(dig.backtracker.marks)
    return screen.stuck[key % _REMEMBERED] == key


@inline
def glance(dig: Dig, screen: Screen, floor: int, ceiling: int) -> int:
    """For clues that are not plainly easy: the verdict on the rating, or `FITS` if in doubt."""
    if screen.rough.rung_count:
        return _solve_roughly(dig, screen, floor, ceiling)
    is_exact = screen.tries_singles != 0 and dig.is_classic != 0 and ceiling <= LINE_SINGLE
    return TOO_HARD if is_exact and not singles_suffice(dig.backtracker, ceiling) else FITS
