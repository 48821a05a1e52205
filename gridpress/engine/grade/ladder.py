"""The order in which techniques are tried, and the family that finds each."""

from gridpress.engine.grade.grader import Grader
from gridpress.engine.grade.techniques import (
    bug,
    exclusion,
    fish,
    locked,
    singles,
    subsets,
    unique_loops,
    wings,
)
from gridpress.engine.grade.techniques.chains import branching, simple
from gridpress.grading.techniques import BEYOND, Technique

NO_CEILING = 999

# A rung that stands for a whole stage is named after the stage's easiest technique.
LADDER = (
    (Technique.FULL_HOUSE, singles.find),
    (Technique.HIDDEN_SINGLE_BOX, singles.find),
    (Technique.HIDDEN_SINGLE_LINE, singles.find),
    (Technique.DIRECT_POINTING, locked.find),
    (Technique.DIRECT_CLAIMING, locked.find),
    (Technique.DIRECT_HIDDEN_PAIR, subsets.find),
    (Technique.NAKED_SINGLE, singles.find),
    (Technique.DIRECT_HIDDEN_TRIPLE, subsets.find),
    (Technique.POINTING, locked.find),
    (Technique.CLAIMING, locked.find),
    (Technique.NAKED_PAIR, subsets.find),
    (Technique.X_WING, fish.find),
    (Technique.HIDDEN_PAIR, subsets.find),
    (Technique.NAKED_TRIPLE, subsets.find),
    (Technique.SWORDFISH, fish.find),
    (Technique.HIDDEN_TRIPLE, subsets.find),
    (Technique.XY_WING, wings.find),
    (Technique.XYZ_WING, wings.find),
    (Technique.UNIQUE_RECTANGLE, unique_loops.find),
    (Technique.NAKED_QUAD, subsets.find),
    (Technique.JELLYFISH, fish.find),
    (Technique.HIDDEN_QUAD, subsets.find),
    (Technique.BUG, bug.find),
    (Technique.ALIGNED_PAIR_EXCLUSION, exclusion.find),
    (Technique.X_CYCLE, simple.find),
    (Technique.ALIGNED_TRIPLE_EXCLUSION, exclusion.find),
    (Technique.NISHIO, branching.find),
    (Technique.CELL_FORCING_CHAINS, branching.find),
    (Technique.DYNAMIC_CHAINS, branching.find),
    (Technique.DYNAMIC_CHAINS_PLUS, branching.find),
)


def next_rating(grader: Grader) -> int:
    """The lowest rating of the first rung that the grader does not have."""
    return LADDER[grader.rung_count][0].lowest if grader.rung_count < len(LADDER) else BEYOND


def climb(grader: Grader, ceiling: int) -> bool:
    """Give the grader its next rung, if there is one that starts at or below the ceiling.

    Rungs are called by address, so a family is compiled only when something needs it.
    """
    if grader.rung_count == len(LADDER) or next_rating(grader) > ceiling:
        return False
    technique, find = LADDER[grader.rung_count]
    rung = grader.rungs[grader.rung_count]
    rung.technique, rung.finder = technique, find.load()
    grader.rung_count += 1
    return True
