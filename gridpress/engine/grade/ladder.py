"""The order in which techniques are tried, and the family that finds each."""

from collections.abc import Collection

from gridpress.engine.grade.grader import Grader
from gridpress.engine.grade.techniques import (
    bug,
    cages,
    exclusion,
    fish,
    locked,
    marks,
    rule_of_45,
    runs,
    singles,
    subsets,
    unique_loops,
    wings,
)
from gridpress.engine.grade.techniques.chains import branching, simple
from gridpress.engine.runtime.kernels import EntryPoint
from gridpress.puzzle.ratings import BEYOND, Technique

NO_CEILING = 999

# A rung that stands for a whole stage is named after the stage's easiest technique.
RUNGS: dict[Technique, EntryPoint[..., bool]] = {
    Technique.FULL_HOUSE: singles.find,
    Technique.CAGE_REMAINDER: cages.find,
    Technique.LAST_CANDIDATE: singles.find,
    Technique.HIDDEN_SINGLE_BOX: singles.find,
    Technique.SINGLE_COMBINATION: cages.find,
    Technique.MARK_BESIDE_DIGIT: marks.find,
    Technique.NEIGHBOUR_OF_DIGIT: marks.find,
    Technique.CAGE_COMBINATIONS: cages.find,
    Technique.LINE_LIMITS: runs.find,
    Technique.ARROW_LIMITS: runs.find,
    Technique.SANDWICH_FILLING: runs.find,
    Technique.RULE_OF_45: rule_of_45.find,
    Technique.SANDWICH_ENDS: runs.find,
    Technique.HIDDEN_SINGLE_LINE: singles.find,
    Technique.DIRECT_POINTING: locked.find,
    Technique.CAGE_MUST_HOLD: cages.find,
    Technique.MARK_BETWEEN_BLANKS: marks.find,
    Technique.LINE_CANDIDATES: runs.find,
    Technique.ARROW_CANDIDATES: runs.find,
    Technique.DIRECT_CLAIMING: locked.find,
    Technique.DIRECT_HIDDEN_PAIR: subsets.find,
    Technique.LARGE_CAGE_COMBINATIONS: cages.find,
    Technique.MISSING_DOT: marks.find,
    Technique.UNMARKED_NEIGHBOURS: marks.find,
    Technique.NAKED_SINGLE: singles.find,
    Technique.WIDE_RULE_OF_45: rule_of_45.find,
    Technique.SANDWICH_CASES: runs.find,
    Technique.DIRECT_HIDDEN_TRIPLE: subsets.find,
    Technique.POINTING: locked.find,
    Technique.CLAIMING: locked.find,
    Technique.SPLIT_CAGE: rule_of_45.find,
    Technique.NAKED_PAIR: subsets.find,
    Technique.DIGIT_LOCKED_IN_CAGE: cages.find,
    Technique.X_WING: fish.find,
    Technique.INNIES_AND_OUTIES: rule_of_45.find,
    Technique.HIDDEN_PAIR: subsets.find,
    Technique.NAKED_TRIPLE: subsets.find,
    Technique.SWORDFISH: fish.find,
    Technique.HIDDEN_TRIPLE: subsets.find,
    Technique.XY_WING: wings.find,
    Technique.WIDE_INNIES_AND_OUTIES: rule_of_45.find,
    Technique.XYZ_WING: wings.find,
    Technique.UNIQUE_RECTANGLE: unique_loops.find,
    Technique.NAKED_QUAD: subsets.find,
    Technique.JELLYFISH: fish.find,
    Technique.HIDDEN_QUAD: subsets.find,
    Technique.BUG: bug.find,
    Technique.ALIGNED_PAIR_EXCLUSION: exclusion.find,
    Technique.X_CYCLE: simple.find,
    Technique.ALIGNED_TRIPLE_EXCLUSION: exclusion.find,
    Technique.NISHIO: branching.find,
    Technique.CELL_FORCING_CHAINS: branching.find,
    Technique.DYNAMIC_CHAINS: branching.find,
    Technique.DYNAMIC_CHAINS_PLUS: branching.find,
}


class Ladder:
    """The rungs for one kind. They are given to the grader one by one, as they are needed.

    The grader calls them by address, so a family is compiled only when something needs it.
    """

    def __init__(self, grader: Grader, techniques: Collection[Technique]) -> None:
        self._grader = grader
        self._rungs = [technique for technique in RUNGS if technique in techniques]

    @property
    def next_rating(self) -> int:
        """The lowest rating of the first rung that the grader does not have."""
        given = self._grader.rung_count
        return self._rungs[given].lowest if given < len(self._rungs) else BEYOND

    def climb(self, ceiling: int) -> bool:
        """Give the grader its next rung, if there is one that starts at or below the ceiling."""
        given = self._grader.rung_count
        if given == len(self._rungs) or self.next_rating > ceiling:
            return False
        add_rung(self._grader, self._rungs[given], RUNGS[self._rungs[given]])
        return True


def add_rung(grader: Grader, technique: Technique, finder: EntryPoint[..., bool]) -> None:
    rung = grader.rungs[grader.rung_count]
    rung.technique, rung.finder = technique, finder.load()
    grader.rung_count += 1
