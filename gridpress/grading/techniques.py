"""The solving techniques and their ratings, on the scale of Sudoku Explainer 1.2.1."""

import re
from enum import IntEnum
from typing import Self

from gridpress.errors import RequestError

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
    HIDDEN_SINGLE_BOX = 12
    HIDDEN_SINGLE_LINE = 15
    DIRECT_POINTING = 17
    DIRECT_CLAIMING = 19
    DIRECT_HIDDEN_PAIR = 20
    NAKED_SINGLE = 23
    DIRECT_HIDDEN_TRIPLE = 25
    POINTING = 26
    CLAIMING = 28
    NAKED_PAIR = 30
    X_WING = 32
    HIDDEN_PAIR = 34
    NAKED_TRIPLE = 36
    SWORDFISH = 38
    HIDDEN_TRIPLE = 40
    XY_WING = 42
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

CHAINS = frozenset(each for each in Technique if each >= Technique.X_CYCLE) - {
    Technique.ALIGNED_TRIPLE_EXCLUSION
}


def technique_named(name: str) -> Technique:
    """Letter case, spaces and hyphens make no difference."""
    letters = re.sub(r"[\s_-]", "", str(name).upper())
    for technique in Technique:
        if technique.name.replace("_", "") == letters:
            return technique
    raise RequestError.unknown("technique", name, (each.label for each in Technique))
