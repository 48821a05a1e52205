"""One attempt at a puzzle: fill a grid, dig clues out, and steer the rating into a band.

Digging goes group by group, in random order, while the solver confirms one solution. A puzzle that
is too easy is dug as far as it goes. One that is too hard, or has too few clues, gets groups back.
"""

from gridpress.engine.classic import backtracking
from gridpress.engine.generate.dig import Dig, fill, has_one_solution, is_implied, restore, toggle
from gridpress.engine.grade.grader import finish, start
from gridpress.engine.random import below, shuffle
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, struct
from gridpress.engine.tables import MAX_CELLS
from gridpress.grading.techniques import Technique

ANY_TECHNIQUE = -1
_LARGEST_GROUP = 8
TOO_EASY, FITS, TOO_HARD = range(3)
_HARDEST_BY_SOLVER = Technique.CLAIMING.lowest


@struct
class Goal:
    floor: int
    ceiling: int
    technique: int
    fewest_clues: int
    most_clues: int
    spread: int
    """Whether to aim at a random count of clues in that range, rather than the fewest."""


@struct
class Attempt:
    dig: Dig
    goal: Goal
    digs_per_grid: int
    group_count: int
    group_sizes: Row = array(MAX_CELLS)
    groups: Rows = array(MAX_CELLS, _LARGEST_GROUP)
    order: Row = array(MAX_CELLS)
    needed: Row = array(MAX_CELLS)
    """The groups whose removal has failed."""
    barred: Row = array(MAX_CELLS)
    """The groups that must stay blank."""


@kernel
def toggle_group(attempt: Attempt, group: int, length: int) -> None:
    for index in range(length):
        toggle(attempt.dig, attempt.groups[group][index])


@kernel
def _is_given(attempt: Attempt, group: int) -> bool:
    return attempt.dig.clues[attempt.groups[group][0]] != 0


@kernel
def _start_afresh(attempt: Attempt) -> None:
    restore(attempt.dig)
    for group in range(attempt.group_count):
        attempt.needed[group] = False
        if attempt.barred[group]:
            toggle_group(attempt, group, attempt.group_sizes[group])
    shuffle(attempt.dig.backtracker.random, attempt.order, attempt.group_count)


@kernel
def _remove_groups(attempt: Attempt, target: int) -> None:
    """Remove every group that can go, as long as `target` clues remain."""
    dig = attempt.dig
    for place in range(attempt.group_count):
        group = attempt.order[place]
        size = attempt.group_sizes[group]
        if attempt.needed[group] or not _is_given(attempt, group) or dig.clue_count - size < target:
            continue
        for index in range(size):
            cell = attempt.groups[group][index]
            toggle(dig, cell)
            if not is_implied(dig, cell, attempt.goal.ceiling):
                toggle_group(attempt, group, index + 1)
                attempt.needed[group] = True
                break


@kernel
def judge(attempt: Attempt) -> int:
    goal, dig, grader = attempt.goal, attempt.dig, attempt.dig.grader
    if (
        dig.is_classic
        and goal.floor > _HARDEST_BY_SOLVER
        and backtracking.needs_no_guess(dig.backtracker)
    ):
        return TOO_EASY
    start(grader, dig.clues)
    if not finish(grader, goal.ceiling):
        return TOO_HARD
    if grader.rating < goal.floor:
        return TOO_EASY
    return FITS if goal.technique == ANY_TECHNIQUE or grader.uses[goal.technique] else TOO_EASY


@kernel
def _put_back(attempt: Attempt, accumulate: bool) -> bool:
    """Return one group after another, until the puzzle fits.

    A group that leaves it too hard stays only if clues are short, or with `accumulate`.
    """
    goal, dig = attempt.goal, attempt.dig
    for place in range(attempt.group_count):
        group = attempt.order[place]
        size = attempt.group_sizes[group]
        if (
            _is_given(attempt, group)
            or attempt.barred[group]
            or dig.clue_count + size > goal.most_clues
        ):
            continue
        toggle_group(attempt, group, size)
        verdict = judge(attempt)
        if verdict == FITS and dig.clue_count >= goal.fewest_clues:
            return True
        if verdict == TOO_EASY or not (accumulate or dig.clue_count < goal.fewest_clues):
            toggle_group(attempt, group, size)
    return False


@kernel
def _steer(attempt: Attempt) -> bool:
    goal, dig = attempt.goal, attempt.dig
    verdict = TOO_EASY
    if goal.spread:
        choices = goal.most_clues - goal.fewest_clues + 1
        _remove_groups(attempt, goal.fewest_clues + below(dig.backtracker.random, choices))
        if dig.clue_count <= goal.most_clues:
            verdict = judge(attempt)
    if verdict == TOO_EASY:
        _remove_groups(attempt, 0)
        if dig.clue_count <= goal.most_clues:
            verdict = judge(attempt)
    if verdict == TOO_EASY:
        return False
    if verdict == FITS and dig.clue_count >= goal.fewest_clues:
        return True
    return _put_back(attempt, False) or _put_back(attempt, True)


@entry
def try_grid(attempt: Attempt, is_filled: bool) -> bool:
    """On success the clues are a puzzle that meets the goal, and the grader holds its grade."""
    if not is_filled:
        fill(attempt.dig)
    for _ in range(attempt.digs_per_grid):
        _start_afresh(attempt)
        if _steer(attempt):
            return has_one_solution(attempt.dig)
    return False


@entry
def dig_minimal(attempt: Attempt) -> None:
    """An ungraded puzzle from which no group can go: the yardstick of the benchmarks."""
    fill(attempt.dig)
    _start_afresh(attempt)
    _remove_groups(attempt, 0)
