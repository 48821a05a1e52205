"""The solving techniques and their ratings, on the scale of Sudoku Explainer 1.2.1.

It knows no cages or marks. Their techniques are rated by the level at which setters ask for them.
"""

import re
from enum import IntEnum
from functools import cache
from typing import Self

from gridpress.errors import RequestError
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.marks import BETWEEN_CELLS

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
    CAGE_COMBINATIONS = 13
    RULE_OF_45 = 14
    HIDDEN_SINGLE_LINE = 15
    DIRECT_POINTING = 17
    CAGE_MUST_HOLD = 18
    MARK_BETWEEN_BLANKS = 18
    DIRECT_CLAIMING = 19
    DIRECT_HIDDEN_PAIR = 20
    LARGE_CAGE_COMBINATIONS = 22
    MISSING_DOT = 22
    NAKED_SINGLE = 23
    WIDE_RULE_OF_45 = 24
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
WITH_SUMS = frozenset(
    each
    for each in Technique
    if any(word in each.name for word in ("CAGE", "COMBINATION", "45", "INNIES"))
)
WITH_MARKS = frozenset(
    {Technique.MARK_BESIDE_DIGIT, Technique.MARK_BETWEEN_BLANKS, Technique.MISSING_DOT}
)


@cache
def techniques_for(kind: Kind) -> tuple[Technique, ...]:
    """Those that a solve of this kind may use, from the easiest."""
    has_sums, has_relations = (
        kind.brings == "cages",
        not BETWEEN_CELLS.keys().isdisjoint(kind.marks),
    )
    left_out = set(() if has_sums else WITH_SUMS) | set(() if has_relations else WITH_MARKS)
    if "white" not in kind.marks:
        left_out.add(Technique.MISSING_DOT)
    # Sums and signs cannot be worked without pencil marks, in which a naked single is plain to see.
    left_out.add(Technique.NAKED_SINGLE if has_sums or has_relations else Technique.LAST_CANDIDATE)
    # Swapping two digits keeps the houses of one grid, but not a sum, a mark or another grid.
    if has_sums or kind.marks or len(kind.grids) > 1:
        left_out |= UNIQUENESS
    return tuple(each for each in Technique if each not in left_out)


def technique_named(name: str) -> Technique:
    """Letter case, spaces and hyphens make no difference."""
    letters = re.sub(r"[\s_-]", "", str(name).upper())
    for technique in Technique:
        if technique.name.replace("_", "") == letters:
            return technique
    raise RequestError.unknown("technique", name, (each.label for each in Technique))
