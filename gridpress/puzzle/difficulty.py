"""How hard a puzzle is: the techniques of its kind, the editorial rules, minutes and effort."""

import math
import operator
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gridpress.errors import RequestError
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.ratings import (
    LEVELS,
    UNIQUENESS,
    WITH_MARKS,
    WITH_RUNS,
    WITH_SUMS,
    Level,
    Technique,
)
from gridpress.puzzle.rules.killer import combinations_of
from gridpress.puzzle.rules.rule import Items

_OTHER_NAMES = {"intermediate": "medium", "advanced": "hard"}
COEFFICIENTS = (0.3826, 0.3426, 0.2958)
"""Of the minutes. `benchmarks/minutes.py` fits them."""
KILLER_WEIGHTS = (0.8, 3.69, 34.36, 1.5)
"""`benchmarks/effort.py` fits all but the last: the books hardly go beyond hard, and effort must
rise there too."""
_STEP_COSTS = {each.label: each.lowest**2 / 1000 for each in Technique}
_COMBINATIONS, _RULE_OF_45 = Technique.CAGE_COMBINATIONS.label, Technique.RULE_OF_45.label
_BEYOND_EASY = {each.label for each in Technique if each > Technique.HIDDEN_SINGLE_LINE}


def level_named(name: str) -> Level:
    wanted = str(name).strip().lower()
    for level in LEVELS:
        if level.name == _OTHER_NAMES.get(wanted, wanted):
            return level
    raise RequestError.unknown("level", name, (level.name for level in LEVELS))


def technique_named(name: str) -> Technique:
    """Letter case, spaces and hyphens make no difference."""
    letters = re.sub(r"[\s_-]", "", str(name).upper())
    for technique in Technique:
        if technique.name.replace("_", "") == letters:
            return technique
    raise RequestError.unknown("technique", name, (each.label for each in Technique))


@cache
def techniques_for(kind: Kind) -> tuple[Technique, ...]:
    """Those that a solve of this kind may use, from the easiest."""
    own = {technique for meaning in kind.meanings for technique in meaning.techniques}
    left_out = set(WITH_SUMS | WITH_MARKS | WITH_RUNS) - own
    # Sums and signs cannot be worked without pencil marks, in which a naked single is plain to see.
    left_out.add(Technique.NAKED_SINGLE if own else Technique.LAST_CANDIDATE)
    # Swapping two digits keeps the houses of one grid, but no other condition and no other grid.
    if kind.meanings or len(kind.grids) > 1:
        left_out |= UNIQUENESS
    return tuple(each for each in Technique if each not in left_out)


class EditorialRules(NamedTuple):
    """What a puzzle keeps that looks and solves as if an editor had chosen it."""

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
    if kind.counts_digits:  # Such rules give the way in, and clues are only a help.
        return EditorialRules(0, most, 0, 0, endgame, 1)
    return EditorialRules(1, most, kind.digits, 3, endgame, 1 if kind.is_small else 2)


def features(rating: float, effort: float) -> tuple[float, float, float]:
    """The terms of a linear model for the logarithm of the minutes."""
    return 1.0, math.log(rating), math.log1p(effort)


def estimate(rating: float, effort: float, coefficients: Sequence[float] = COEFFICIENTS) -> float:
    """The minutes that a typical solver takes over a classic."""
    terms = map(operator.mul, coefficients, features(rating, effort))
    return round(math.exp(sum(terms)), 1)


def effort_of(
    kind: str, techniques: Mapping[str, int], minutes: float | None, cages: Items | None
) -> float:
    """Orders the puzzles of one kind. It follows from a puzzle's record, so it is never stored.

    A classic's is its minutes. Other kinds add up their steps, the harder ones counting for more.
    """
    if minutes is not None:
        return minutes
    if cages:
        terms = zip(
            KILLER_WEIGHTS, killer_features(techniques, cages, kind_named(kind).digits), strict=True
        )
        return round(sum(weight * term for weight, term in terms), 1)
    return round(sum(_STEP_COSTS.get(name, 0) * steps for name, steps in techniques.items()), 1)


def killer_features(
    techniques: Mapping[str, int], cages: Items, digits: int = 9
) -> tuple[float, ...]:
    """Steps on combinations, steps by the rule of 45, how open a cage is, and harder steps."""
    return (
        techniques.get(_COMBINATIONS, 0),
        techniques.get(_RULE_OF_45, 0),
        sum([_openness(len(cage["cells"]), cage["sum"], digits) for cage in cages]) / len(cages),
        sum(
            _STEP_COSTS[name] * steps for name, steps in techniques.items() if name in _BEYOND_EASY
        ),
    )


@cache
def _openness(size: int, total: int, digits: int) -> float:
    return math.log(len(combinations_of(size, total, digits)) or 1)
