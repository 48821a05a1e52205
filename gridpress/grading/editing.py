"""The editorial rules: what a puzzle keeps that looks and solves as if an editor had chosen it."""

from functools import cache
from typing import NamedTuple

from gridpress.puzzle.kinds import Kind

LEVELS_OF_SEVERAL_STEPS = ("easy", "medium", "hard")
"""Where a single step of the level would be one bottleneck in a long fill-in."""


class EditorialRules(NamedTuple):
    fewest_in_house: int
    most_in_house: int
    """Of clues in each row, column and box."""
    digits_shown: int
    opening: int
    """The cells that hidden singles offer before the first step."""
    endgame: int
    """The first step of the puzzle's level comes while more cells than this are empty."""
    steps: int
    """Of the puzzle's level, in `LEVELS_OF_SEVERAL_STEPS`."""


@cache
def editorial_rules(kind: Kind) -> EditorialRules:
    most, endgame = max(kind.digits - 2, 3), 25 * kind.cell_count // 81
    if kind.brings in ("cages", "marks"):  # These give the way in, and clues are only a help.
        return EditorialRules(0, most, 0, 0, endgame, 1)
    return EditorialRules(1, most, kind.digits, 3, endgame, 1 if kind.is_small else 2)
