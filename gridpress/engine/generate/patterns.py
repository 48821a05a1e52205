"""A puzzle whose clues stand exactly on given cells.

Nothing can be dug, so the digits change instead. A move takes two clues away, finds a grid that
differs in the first, and shows that grid's digits. It stays unless it leaves many more candidates
open after the plain deductions. The walk so drifts to puzzles with one solution, and then wanders
among them until one meets the goal. Every walk starts from a new grid.
"""

from gridpress.engine.board import remove, set_up
from gridpress.engine.classic import backtracking
from gridpress.engine.generate.dig import (
    PATIENCE,
    Dig,
    explore,
    fill,
    has_one_solution,
    restore,
    toggle,
)
from gridpress.engine.generate.goal import Goal, verdict_on
from gridpress.engine.generate.screening import FITS, TOO_EASY
from gridpress.engine.grade.grader import finish, start
from gridpress.engine.limits import MAX_CELLS
from gridpress.engine.random import below
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, array, struct

_MOVES = 4_000
# Distances from the goal, in candidates.
_MET, _NEAR_MISS, _IF_TOO_EASY, _IF_TOO_HARD = -1, 0, 5, 10
_SLACK = 40
"""The most that a move may add, which it seldom may."""
_MAY_BE_UNIQUE = 180


@struct
class Walk:
    clue_count: int
    cells: Row = array(MAX_CELLS)
    """The cells of the clues, and after them the others."""
    before: Row = array(MAX_CELLS)
    """The solution before the move."""


@kernel
def _toggle_both(dig: Dig, first: int, second: int) -> None:
    toggle(dig, first)
    if second != first:
        toggle(dig, second)


@kernel
def _solve_otherwise(dig: Dig, cell: int) -> bool:
    """Change the solution to one with another value in this blank, if the clues have one."""
    if dig.is_classic:
        return backtracking.vary(dig.backtracker, cell, dig.solution)
    set_up(dig.grader.board, dig.clues)
    remove(dig.grader.board, cell, 1 << dig.solution[cell] - 1)
    if explore(dig, 1, PATIENCE) != 1:
        return False
    dig.solution = dig.search.solutions[0]
    return True


@kernel
def _candidates_left(dig: Dig, goal: Goal) -> int:
    if dig.is_classic:
        return backtracking.candidates_left(dig.backtracker)
    start(dig.grader, dig.clues)
    finish(dig.grader, goal.ceiling)
    left = 0
    for cell in range(dig.grader.board.tables.cell_count):
        left += max(0, count(dig.grader.board.candidates[cell]) - 1)
    return left


@kernel
def _distance(dig: Dig, goal: Goal) -> int:
    """How far the clues are from the goal, in candidates."""
    left = _candidates_left(dig, goal)
    if left and not (dig.is_classic and left < _MAY_BE_UNIQUE and has_one_solution(dig)):
        return left
    if dig.is_classic:
        backtracking.write(dig.backtracker.guide, dig.solution)
    verdict = verdict_on(dig, goal)
    if verdict == FITS:
        return _MET
    if goal.nearness:
        return _NEAR_MISS
    return _IF_TOO_EASY if verdict == TOO_EASY else _IF_TOO_HARD


@entry
def try_pattern(dig: Dig, goal: Goal, walk: Walk) -> bool:
    """On success the clues are a puzzle that meets the goal, and the grader holds its grade."""
    random = dig.backtracker.random
    fill(dig)
    restore(dig)
    for index in range(walk.clue_count, dig.grader.board.tables.cell_count):
        toggle(dig, walk.cells[index])
    distance = _distance(dig, goal)
    for _ in range(_MOVES):
        if distance == _MET:
            break
        first = walk.cells[below(random, walk.clue_count)]
        second = walk.cells[below(random, walk.clue_count)] if below(random, 2) else first
        walk.before = dig.solution
        _toggle_both(dig, first, second)
        if _solve_otherwise(dig, first):
            _toggle_both(dig, first, second)
            after = _distance(dig, goal)
            if after <= distance + below(random, 1 + below(random, 1 + below(random, _SLACK))):
                distance = after
                continue
            _toggle_both(dig, first, second)
            dig.solution = walk.before
        _toggle_both(dig, first, second)
    return distance == _MET and has_one_solution(dig)
