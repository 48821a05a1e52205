"""Solves as a person would: take the first technique that makes progress, then start again.

Ratings are in tenths here. A puzzle's rating is that of its hardest step.
"""

from gridpress.engine.board import Board, set_up
from gridpress.engine.grade.step import FoundStep, take
from gridpress.engine.limits import MAX_CELLS
from gridpress.engine.runtime.kernels import caller, entry, inline, kernel
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.puzzle.ratings import LEVELS, LOWEST, TOP_RATING, Technique, level_of

STUCK = 0
_FIRST_CHAIN = Technique.X_CYCLE.lowest
_TECHNIQUES = len(Technique)
_LEVEL_OF = tuple(LEVELS.index(level_of(each / 10)) for each in range(int(10 * TOP_RATING)))

_find = caller(bool, Board, FoundStep, int)


@struct
class Rung:
    technique: int
    finder: int


@struct
class Grader:
    board: Board
    step: FoundStep
    clues: Row = array(MAX_CELLS)
    rating: int
    hardest: int
    """The technique of the step that has that rating."""
    level: int
    level_empty: int
    """How many cells were empty before the first step of that level."""
    level_steps: int
    """How many steps have used a technique whose ratings begin in that level."""
    uses: Row = array(_TECHNIQUES)
    """How many steps have used each technique."""
    rung_count: int
    rungs: list[Rung] = array(_TECHNIQUES, of=Rung)


@kernel
def start(grader: Grader, clues: Row) -> None:
    set_up(grader.board, clues)
    grader.rating = LOWEST[0]
    grader.hardest = grader.level = grader.level_steps = 0
    grader.level_empty = grader.board.empty
    for technique in range(_TECHNIQUES):
        grader.uses[technique] = 0


@inline
def _note(grader: Grader, technique: int, rating: int) -> None:
    grader.uses[technique] += 1
    if rating >= grader.rating:
        if rating > grader.rating or technique > grader.hardest:
            grader.rating, grader.hardest = rating, technique
        if _LEVEL_OF[rating] > grader.level:
            grader.level, grader.level_steps = _LEVEL_OF[rating], 0
            grader.level_empty = grader.board.empty
    grader.level_steps += _LEVEL_OF[LOWEST[technique]] == grader.level


@kernel
def _advance(grader: Grader) -> int:
    step = grader.step
    for index in range(grader.rung_count):
        rung = grader.rungs[index]
        if _find(rung.finder, grader.board, step, rung.technique):
            rating = LOWEST[step.technique] + step.extra
            _note(grader, step.technique, rating)
            take(grader.board, step)
            return rating
    return STUCK


@kernel
def finish(grader: Grader, ceiling: int) -> bool:
    """Solve to the end. False as soon as the rungs fail, or a step rates above the ceiling."""
    while grader.board.empty:
        if not STUCK < _advance(grader) <= ceiling:
            return False
    return True


@kernel
def reaches(grader: Grader, cell: int) -> bool:
    """Solve until the cell is filled, or the rungs fail."""
    while not grader.board.values[cell]:
        if _advance(grader) == STUCK:
            return False
    return True


@entry
def begin_solve(grader: Grader) -> None:
    start(grader, grader.clues)


@entry
def next_step(grader: Grader) -> int:
    """Take one step and return its rating, or `STUCK`."""
    return _advance(grader)


@entry
def next_steps(grader: Grader) -> bool:
    """Solve to the end, or to just after a chain, as those can take long. False if stuck."""
    while grader.board.empty:
        rating = _advance(grader)
        if rating == STUCK or rating >= _FIRST_CHAIN:
            return rating != STUCK
    return True
