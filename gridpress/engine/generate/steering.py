"""One attempt at a puzzle: fill a grid, dig clues out, and steer the rating into a band.

Digging goes group by group, in random order, while the solver confirms one solution. A puzzle that
is too easy is dug as far as it goes. One that is too hard, or has too few clues, gets groups back.

The editorial rules steer the digging too: crowded houses lose clues first, and the last clue of a
house or a digit stays. A near miss, which has the right techniques but breaks a rule or has too few
steps, is mended: one group comes back, and others go in its place. A grid may be dug several times,
but gives one puzzle at most.
"""

from gridpress.engine.generate.dig import (
    Dig,
    come_back,
    fill,
    has_one_solution,
    is_implied,
    restore,
    toggle,
)
from gridpress.engine.generate.goal import Goal, verdict_on
from gridpress.engine.generate.scattering import Scattering, scatter
from gridpress.engine.generate.screening import FITS, TOO_EASY
from gridpress.engine.generate.unavoidable import is_vital
from gridpress.engine.limits import MAX_CELLS
from gridpress.engine.random import below, shuffle
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, struct
from gridpress.engine.tables import BOX, COLUMN, EXTRA, ROW

_LARGEST_GROUP = 8


@struct
class Attempt:
    dig: Dig
    goal: Goal
    digs_per_grid: int
    group_count: int
    group_sizes: Row = array(MAX_CELLS)
    groups: Rows = array(MAX_CELLS, _LARGEST_GROUP)
    order: Row = array(MAX_CELLS)
    scattering: Scattering
    needed: Row = array(MAX_CELLS)
    """The groups whose removal has failed."""
    barred: Row = array(MAX_CELLS)
    """The groups that must stay blank."""
    mends: int
    """How often to try mending a near miss."""
    nearness: int
    nearest: Row = array(MAX_CELLS)
    """The clues of the nearest miss on this grid."""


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
    attempt.nearness = 0
    for group in range(attempt.group_count):
        attempt.needed[group] = False
        if attempt.barred[group]:
            toggle_group(attempt, group, attempt.group_sizes[group])
    shuffle(attempt.dig.backtracker.random, attempt.order, attempt.group_count)
    scatter(attempt.scattering, attempt.order)


@inline
def _is_crowded(attempt: Attempt, cell: int) -> bool:
    """Whether its box, its column or its row has too many clues."""
    houses, held = attempt.dig.grader.board.tables.cells[cell].houses, attempt.dig.clues_in
    most = max(held[houses[BOX]], held[houses[COLUMN]], held[houses[ROW]])
    return most > attempt.goal.editor.most_in_house


@inline
def _is_missed(dig: Dig, cell: int) -> bool:
    """Whether this blank was the last clue of a house, or of its digit."""
    tables = dig.grader.board.tables
    for index in range(tables.cells[cell].house_count):
        house = tables.cells[cell].houses[index]
        if not dig.clues_in[house] and house < tables.first_of[EXTRA]:
            return True
    return not dig.clues_of[dig.solution[cell]]


@inline
def _take_away(attempt: Attempt, group: int) -> bool:
    """False if the group has to stay."""
    dig, goal = attempt.dig, attempt.goal
    cells, size = attempt.groups[group], attempt.group_sizes[group]
    has_learnt = goal.edited != 0 and dig.unavoidable.count != 0
    if has_learnt and is_vital(dig.unavoidable, dig.backtracker.clues, cells, size):
        return False
    for index in range(size):
        toggle(dig, cells[index])
        if goal.edited and goal.editor.fewest_in_house and _is_missed(dig, cells[index]):
            stays = True
        elif goal.hasty:
            stays = index == size - 1 and not come_back(dig, cells, size, goal.ceiling)
        else:
            stays = not is_implied(dig, cells, index, goal.ceiling)
        if stays:
            toggle_group(attempt, group, index + 1)
            return False
    return True


@kernel
def _remove_groups(attempt: Attempt, target: int, crowded_only: bool) -> None:
    """Remove every group that can go, as long as `target` clues remain."""
    dig = attempt.dig
    for place in range(attempt.group_count):
        group = attempt.order[place]
        size = attempt.group_sizes[group]
        if attempt.needed[group] or not _is_given(attempt, group) or dig.clue_count - size < target:
            continue
        if not crowded_only or _is_crowded(attempt, attempt.groups[group][0]):
            attempt.needed[group] = not _take_away(attempt, group)


@kernel
def judge(attempt: Attempt) -> int:
    goal, dig = attempt.goal, attempt.dig
    verdict = verdict_on(dig, goal)
    if attempt.mends and goal.nearness >= max(1, attempt.nearness):
        attempt.nearest, attempt.nearness = dig.clues, goal.nearness
    return verdict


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
        target = goal.fewest_clues + below(dig.backtracker.random, choices)
        if goal.edited:
            _remove_groups(attempt, target, True)
        _remove_groups(attempt, target, False)
        if dig.clue_count <= goal.most_clues:
            verdict = judge(attempt)
    if verdict == TOO_EASY:
        _remove_groups(attempt, 0, False)
        if dig.clue_count <= goal.most_clues:
            verdict = judge(attempt)
    if verdict == TOO_EASY:
        return False
    if verdict == FITS and dig.clue_count >= goal.fewest_clues:
        return True
    return _put_back(attempt, False) or _put_back(attempt, True)


@kernel
def _swap_groups(attempt: Attempt) -> bool:
    """Give the nearest miss a group, and take others. False if that leads nowhere new."""
    goal, dig = attempt.goal, attempt.dig
    shuffle(dig.backtracker.random, attempt.order, attempt.group_count)
    added = -1
    for place in range(attempt.group_count):
        group = attempt.order[place]
        attempt.needed[group] = False
        was_given = attempt.nearest[attempt.groups[group][0]] != 0
        if added < 0 and not was_given and not attempt.barred[group]:
            added, attempt.needed[group] = group, True
        if _is_given(attempt, group) != (was_given or group == added):
            toggle_group(attempt, group, attempt.group_sizes[group])
    before = dig.clue_count
    _remove_groups(attempt, goal.fewest_clues, False)
    return dig.clue_count < before and goal.fewest_clues <= dig.clue_count <= goal.most_clues


@kernel
def _mend(attempt: Attempt) -> bool:
    for _ in range(attempt.mends if attempt.nearness else 0):
        if _swap_groups(attempt) and judge(attempt) == FITS:
            return True
    return False


@entry
def try_grid(attempt: Attempt, is_filled: bool) -> bool:
    """On success the clues are a puzzle that meets the goal, and the grader holds its grade."""
    if not is_filled:
        fill(attempt.dig)
    attempt.dig.unavoidable.count = 0
    for _ in range(attempt.digs_per_grid):
        _start_afresh(attempt)
        if _steer(attempt) or _mend(attempt):
            return has_one_solution(attempt.dig)
    return False


@entry
def dig_minimal(attempt: Attempt) -> None:
    """An ungraded puzzle from which no group can go: the yardstick of the benchmarks."""
    fill(attempt.dig)
    _start_afresh(attempt)
    _remove_groups(attempt, 0, False)
