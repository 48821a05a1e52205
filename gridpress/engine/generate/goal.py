"""What a puzzle is to be, and the verdict on the clues as they stand."""

from gridpress.engine.classic.effort import Simulation
from gridpress.engine.classic.singles import opening_of
from gridpress.engine.generate.dig import Dig
from gridpress.engine.generate.screening import (
    FITS,
    TOO_EASY,
    TOO_HARD,
    Screen,
    blanks_left,
    glance,
    is_hard_as_before,
    is_plainly_easy,
)
from gridpress.engine.grade.editing import SOUND, SPARSE, Editor, look_of, solves_well
from gridpress.engine.grade.grader import finish, start
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import caller, entry, inline
from gridpress.engine.runtime.structs import Row, struct, wide_array
from gridpress.puzzle.ratings import TOP_RATING

ANY_TECHNIQUE = -1
_RATINGS = int(10 * TOP_RATING) + 1


@struct
class Goal:
    floor: int
    ceiling: int
    needs: int
    hardest: int
    banned: int
    """The set of techniques that the solve must not use."""
    steps: int
    fewest_clues: int
    most_clues: int
    spread: int
    """Whether to aim at a random count of clues in that range, rather than the fewest."""
    edited: int
    hasty: int
    """Whether to test the removal of a whole group by `come_back`, where that is quicker."""
    editor: Editor
    simulator: int
    """The address of `effort.simulate`, if a classic must take certain minutes."""
    simulation: Simulation
    least_effort: Row = wide_array(_RATINGS)
    most_effort: Row = wide_array(_RATINGS)
    """What those minutes come to at each rating. The higher that is, the less effort they take."""
    screen: Screen
    nearness: int
    """After a verdict: 0 unless the techniques were right, and then more for each step."""
    keeps_rules: int
    """After a verdict that the clues fit: whether they keep the editorial rules."""
    judge: int
    """The address of `find_verdict`, which is compiled once for all ways of making a puzzle."""


_verdict = caller(int, Dig, Goal)
_simulate = caller(int, Simulation)


@inline
def _effort_of(dig: Dig, goal: Goal) -> int:
    if not goal.simulator:
        return 0
    for cell in range(81):
        goal.simulation.clues[cell] = dig.clues[cell]
        goal.simulation.solution[cell] = dig.solution[cell]
    return int(_simulate(goal.simulator, goal.simulation))


@inline
def _weigh(goal: Goal, effort: int, floor: int, ceiling: int) -> int:
    """The verdict on the minutes, when the rating is known to lie between these."""
    if effort < goal.least_effort[ceiling]:
        return TOO_EASY
    return TOO_HARD if effort > goal.most_effort[floor] else FITS


@entry
def find_verdict(dig: Dig, goal: Goal) -> int:
    """The clues must have one solution. Too hard means that more of them might help."""
    grader, goal.nearness = dig.grader, 0
    if is_plainly_easy(dig, goal.screen, goal.floor):
        return TOO_EASY
    if goal.edited and dig.is_classic:
        if blanks_left(dig, goal.screen) <= goal.editor.endgame:
            return TOO_EASY
        if opening_of(dig.backtracker) < goal.editor.opening:
            return TOO_HARD
    if is_hard_as_before(dig, goal.screen):
        return TOO_HARD
    effort = _effort_of(dig, goal)
    verdict = _weigh(goal, effort, goal.floor, goal.ceiling)
    if verdict == FITS:
        verdict = glance(dig, goal.screen, goal.floor, goal.ceiling)
    if verdict != FITS:
        return verdict
    start(grader, dig.clues)
    look = look_of(goal.editor, grader.board)
    if not finish(grader, goal.ceiling):
        return TOO_HARD
    if grader.rating < goal.floor:
        return TOO_EASY
    for technique in bits(goal.banned):
        if grader.uses[technique]:
            return TOO_HARD
    if goal.hardest != ANY_TECHNIQUE and goal.hardest != grader.hardest:
        return TOO_EASY
    if goal.needs != ANY_TECHNIQUE and not grader.uses[goal.needs]:
        return TOO_EASY
    steps = max(1, grader.level_steps)
    goal.nearness = steps
    is_well_solved = solves_well(goal.editor, grader)
    goal.keeps_rules = is_well_solved and look == SOUND
    if steps < goal.steps or (goal.edited and not is_well_solved):
        return TOO_EASY
    if look == SOUND or not goal.edited:
        return _weigh(goal, effort, grader.rating, grader.rating)
    return TOO_HARD if look == SPARSE else TOO_EASY


@inline
def verdict_on(dig: Dig, goal: Goal) -> int:
    return int(_verdict(goal.judge, dig, goal))
