"""The rating scale: the solving techniques, what each is rated, and the levels that are its bands.

The scale is that of Sudoku Explainer 1.2.1, which knows no cages or marks. Their techniques are
rated by the level at which setters ask for them.

Outside the engine, kernels import this module alone, and any edit to it compiles them again. So it
imports nothing of ours.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Self

BEYOND = 95
"""The least rating, in tenths, of a puzzle that these techniques cannot finish."""


class Technique(IntEnum):
    """Numbered from the easiest. Each has its lowest and highest rating, in tenths."""

    lowest: int
    highest: int

    def __new__(cls, lowest: int, highest: int = 0) -> Self:
        member = int.__new__(cls, len(cls.__members__))
        member._value_ = len(cls.__members__)
        member.lowest, member.highest = lowest, highest or lowest
        return member

    FULL_HOUSE = 10
    CAGE_REMAINDER = 11
    LAST_CANDIDATE = 12
    HIDDEN_SINGLE_BOX = 12
    SINGLE_COMBINATION = 12
    MARK_BESIDE_DIGIT = 12
    NEIGHBOUR_OF_DIGIT = 12
    CAGE_COMBINATIONS = 13
    LINE_LIMITS = 13
    ARROW_LIMITS = 13
    SANDWICH_FILLING = 13
    RULE_OF_45 = 14
    SANDWICH_ENDS = 14
    HIDDEN_SINGLE_LINE = 15
    DIRECT_POINTING = 17
    CAGE_MUST_HOLD = 18
    MARK_BETWEEN_BLANKS = 18
    LINE_CANDIDATES = 18
    ARROW_CANDIDATES = 18
    DIRECT_CLAIMING = 19
    DIRECT_HIDDEN_PAIR = 20
    LARGE_CAGE_COMBINATIONS = 22
    MISSING_DOT = 22
    UNMARKED_NEIGHBOURS = 22
    NAKED_SINGLE = 23
    WIDE_RULE_OF_45 = 24
    SANDWICH_CASES = 24
    DIRECT_HIDDEN_TRIPLE = 25
    POINTING = 26
    CLAIMING = 28
    SPLIT_CAGE = 29
    NAKED_PAIR = 30
    DIGIT_LOCKED_IN_CAGE = 31
    X_WING = 32
    INNIES_AND_OUTIES = 33
    HIDDEN_PAIR = 34
    NAKED_TRIPLE = 36
    SWORDFISH = 38
    HIDDEN_TRIPLE = 40
    XY_WING = 42
    WIDE_INNIES_AND_OUTIES = 43
    XYZ_WING = 44
    UNIQUE_RECTANGLE = 45, 48
    UNIQUE_LOOP = 46, 53
    NAKED_QUAD = 50
    JELLYFISH = 52
    HIDDEN_QUAD = 54
    BUG = 56, 62
    ALIGNED_PAIR_EXCLUSION = 62
    X_CYCLE = 65, 72
    Y_CYCLE = 65, 75
    X_CHAIN = 66, 73
    MIXED_CYCLE = 70, 80
    FORCING_CHAIN = 70, 80
    ALIGNED_TRIPLE_EXCLUSION = 75
    NISHIO = 75, 85
    CELL_FORCING_CHAINS = 80, 92
    REGION_FORCING_CHAINS = 80, 92
    DYNAMIC_CHAINS = 85, 100
    DYNAMIC_CHAINS_PLUS = 90, 105

    @property
    def label(self) -> str:
        """The public name, such as `x-wing`."""
        return self.name.lower().replace("_", "-")


LOWEST = tuple(each.lowest for each in Technique)
"""For kernels, which cannot read a member's attributes."""
BOX_SINGLE = Technique.HIDDEN_SINGLE_BOX.lowest
LINE_SINGLE = Technique.HIDDEN_SINGLE_LINE.lowest
NAKED_SINGLE = Technique.NAKED_SINGLE.lowest

CHAINS = frozenset(each for each in Technique if each >= Technique.X_CYCLE) - {
    Technique.ALIGNED_TRIPLE_EXCLUSION
}
UNIQUENESS = frozenset({Technique.UNIQUE_RECTANGLE, Technique.UNIQUE_LOOP, Technique.BUG})
"""Those that assume one solution."""


def _with(*words: str) -> frozenset[Technique]:
    return frozenset(each for each in Technique if any(word in each.name for word in words))


WITH_SUMS = _with("CAGE", "COMBINATION", "45", "INNIES")
WITH_MARKS = _with("MARK", "DOT", "NEIGHBOUR")
"""Those that look at two neighbours."""
WITH_RUNS = _with("LINE_", "ARROW_", "SANDWICH_")

TOP_RATING = 12.0
"""Above every rating that the grader can give."""


@dataclass(frozen=True, slots=True)
class Level:
    name: str
    ratings: tuple[float, float]


LEVELS = (
    Level("beginner", (1.0, 1.2)),
    Level("easy", (1.3, 1.5)),
    Level("medium", (1.6, 2.5)),
    Level("hard", (2.6, 4.0)),
    Level("expert", (4.1, 6.2)),
    Level("diabolical", (6.3, 7.9)),
    Level("extreme", (8.0, TOP_RATING)),
)


LEVELS_OF_SEVERAL_STEPS = ("easy", "medium", "hard")
"""Where a single step of the level would be one bottleneck in a long fill-in."""


@lru_cache
def level_of(rating: float) -> Level:
    return next(level for level in LEVELS if rating <= level.ratings[1])
