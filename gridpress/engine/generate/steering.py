"""One attempt at a puzzle: fill a grid, dig clues out, and steer the rating into a band.

Digging goes group by group, in random order, while the solver confirms one solution. A puzzle that
is too easy is dug as far as it goes. One that is too hard, or has too few clues, gets groups back.
"""

from gridpress.engine.classic import backtracking as classic
from gridpress.engine.generate.dig import Site, fill, has_one_solution, is_implied, restore, toggle
from gridpress.engine.grade.grader import finish, start
from gridpress.engine.random import below, shuffle
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, struct
from gridpress.engine.tables import MAX_CELLS
from gridpress.grading.techniques import Technique

ANY_TECHNIQUE = -1
_LARGEST_GROUP = 8
_TOO_EASY, _FITS, _TOO_HARD = range(3)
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
class Maker:
    site: Site
    goal: Goal
    digs_per_grid: int
    group_count: int
    group_sizes: Row = array(MAX_CELLS)
    groups: Rows = array(MAX_CELLS, _LARGEST_GROUP)
    order: Row = array(MAX_CELLS)
    needed: Row = array(MAX_CELLS)
    """The groups whose removal has failed."""


@kernel
def _toggle_group(maker: Maker, group: int, length: int) -> None:
    for index in range(length):
        toggle(maker.site, maker.groups[group][index])


@kernel
def _is_given(maker: Maker, group: int) -> bool:
    return maker.site.clues[maker.groups[group][0]] != 0


@kernel
def _new_dig(maker: Maker) -> None:
    restore(maker.site)
    for group in range(maker.group_count):
        maker.needed[group] = False
    shuffle(maker.site.solver.random, maker.order, maker.group_count)


@kernel
def _dig(maker: Maker, target: int) -> None:
    """Remove every group that can go, as long as `target` clues remain."""
    site = maker.site
    for place in range(maker.group_count):
        group = maker.order[place]
        size = maker.group_sizes[group]
        if maker.needed[group] or not _is_given(maker, group) or site.clue_count - size < target:
            continue
        for index in range(size):
            cell = maker.groups[group][index]
            toggle(site, cell)
            if not is_implied(site, cell, maker.goal.ceiling):
                _toggle_group(maker, group, index + 1)
                maker.needed[group] = True
                break


@kernel
def _judge(maker: Maker) -> int:
    goal, site, grader = maker.goal, maker.site, maker.site.grader
    if site.is_classic and goal.floor > _HARDEST_BY_SOLVER and classic.needs_no_guess(site.solver):
        return _TOO_EASY
    start(grader, site.clues)
    if not finish(grader, goal.ceiling):
        return _TOO_HARD
    if grader.rating < goal.floor:
        return _TOO_EASY
    return _FITS if goal.technique == ANY_TECHNIQUE or grader.uses[goal.technique] else _TOO_EASY


@kernel
def _put_back(maker: Maker, accumulate: bool) -> bool:
    """Return one group after another, until the puzzle fits.

    A group that leaves it too hard stays only if clues are short, or with `accumulate`.
    """
    goal, site = maker.goal, maker.site
    for place in range(maker.group_count):
        group = maker.order[place]
        size = maker.group_sizes[group]
        if _is_given(maker, group) or site.clue_count + size > goal.most_clues:
            continue
        _toggle_group(maker, group, size)
        verdict = _judge(maker)
        if verdict == _FITS and site.clue_count >= goal.fewest_clues:
            return True
        if verdict == _TOO_EASY or not (accumulate or site.clue_count < goal.fewest_clues):
            _toggle_group(maker, group, size)
    return False


@kernel
def _steer(maker: Maker) -> bool:
    goal, site = maker.goal, maker.site
    verdict = _TOO_EASY
    if goal.spread:
        choices = goal.most_clues - goal.fewest_clues + 1
        _dig(maker, goal.fewest_clues + below(site.solver.random, choices))
        if site.clue_count <= goal.most_clues:
            verdict = _judge(maker)
    if verdict == _TOO_EASY:
        _dig(maker, 0)
        if site.clue_count <= goal.most_clues:
            verdict = _judge(maker)
    if verdict == _TOO_EASY:
        return False
    if verdict == _FITS and site.clue_count >= goal.fewest_clues:
        return True
    return _put_back(maker, False) or _put_back(maker, True)


@entry
def attempt(maker: Maker) -> bool:
    """On success the clues are a puzzle that meets the goal, and the grader holds its grade."""
    fill(maker.site)
    for _ in range(maker.digs_per_grid):
        _new_dig(maker)
        if _steer(maker):
            return has_one_solution(maker.site)
    return False


@entry
def dig_minimal(maker: Maker) -> None:
    """An ungraded puzzle from which no group can go: the yardstick of the benchmarks."""
    fill(maker.site)
    _new_dig(maker)
    _dig(maker, 0)
