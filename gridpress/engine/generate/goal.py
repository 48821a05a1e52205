"""What a puzzle is to be, and the verdict on the clues as they stand."""

from gridpress.engine.classic import backtracking
from gridpress.engine.generate.dig import Dig
from gridpress.engine.grade.editing import SOUND, SPARSE, Editor, look_of, solves_well
from gridpress.engine.grade.grader import finish, start
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import kernel
from gridpress.engine.runtime.structs import struct
from gridpress.grading.techniques import Technique

ANY_TECHNIQUE = -1
TOO_EASY, FITS, TOO_HARD = range(3)
_HARDEST_BY_SOLVER = Technique.CLAIMING.lowest
"""What the tuned solver deduces before it guesses."""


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
    """Whether to dig only while the tuned solver needs no guess, which is quicker than a search."""
    editor: Editor
    nearness: int
    """After a verdict: 0 unless the techniques were right, and then more for each step."""


@kernel
def verdict_on(dig: Dig, goal: Goal) -> int:
    """The clues must have one solution. Too hard means that more of them might help."""
    grader, goal.nearness = dig.grader, 0
    if (
        dig.is_classic
        and goal.floor > _HARDEST_BY_SOLVER
        and backtracking.needs_no_guess(dig.backtracker)
    ):
        return TOO_EASY
    start(grader, dig.clues)
    look = look_of(goal.editor, grader.board) if goal.edited else SOUND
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
    if steps < goal.steps or (goal.edited and not solves_well(goal.editor, grader)):
        return TOO_EASY
    if look == SOUND:
        return FITS
    return TOO_HARD if look == SPARSE else TOO_EASY
