"""The editorial rules: what a puzzle keeps that looks and solves as if an editor had chosen it."""

from functools import cache
from typing import NamedTuple

from gridpress.puzzle.kinds import Kind

TWO_STEP_LEVELS = ("easy", "medium", "hard")
"""Where one step of the level would be a bottleneck, with a long fill-in after it."""


class EditorialRules(NamedTuple):
    fewest_in_house: int
    most_in_house: int
    """Of clues in each row, column and box."""
    digits_shown: int
    opening: int
    """The cells that hidden singles offer before the first step."""
    endgame: int
    """The first step of the puzzle's level comes while more cells than this are empty."""


@cache
def editorial_rules(kind: Kind) -> EditorialRules:
    most = max(kind.digits - 2, 3)
    endgame = 25 * kind.digits**2 // 81
    if kind.brings in ("cages", "marks"):  # These give the way in, and clues are only a help.
        return EditorialRules(0, most, 0, 0, endgame)
    return EditorialRules(1, most, kind.digits, 3, endgame)
