"""The work of solving a puzzle, as a number that orders the puzzles of one kind.

It follows from a puzzle's record, so it is never stored. A classic's is its minutes. Other kinds
add up their steps, the harder ones counting for more. `benchmarks/effort.py` fits a killer's.
"""

import math
from collections.abc import Mapping
from functools import cache

from gridpress.grading.techniques import Technique
from gridpress.puzzle.cages import combinations_of
from gridpress.puzzle.items import Items

KILLER_WEIGHTS = (0.8, 3.69, 34.36, 1.5)
"""The last is set, not fitted. The books hardly go beyond hard, and effort must rise there too."""

_STEP_COSTS = {each.label: each.lowest**2 / 1000 for each in Technique}
_COMBINATIONS, _RULE_OF_45 = Technique.CAGE_COMBINATIONS.label, Technique.RULE_OF_45.label
_BEYOND_EASY = {each.label for each in Technique if each > Technique.HIDDEN_SINGLE_LINE}


def effort_of(techniques: Mapping[str, int], minutes: float | None, cages: Items | None) -> float:
    if minutes is not None:
        return minutes
    if cages:
        terms = zip(KILLER_WEIGHTS, killer_features(techniques, cages), strict=True)
        return round(sum(weight * term for weight, term in terms), 1)
    return round(sum(_STEP_COSTS.get(name, 0) * steps for name, steps in techniques.items()), 1)


def killer_features(techniques: Mapping[str, int], cages: Items) -> tuple[float, ...]:
    """Steps on combinations, steps by the rule of 45, how open a cage is, and harder steps."""
    return (
        techniques.get(_COMBINATIONS, 0),
        techniques.get(_RULE_OF_45, 0),
        sum([_openness(len(cage["cells"]), cage["sum"]) for cage in cages]) / len(cages),
        sum(
            _STEP_COSTS[name] * steps for name, steps in techniques.items() if name in _BEYOND_EASY
        ),
    )


@cache
def _openness(size: int, total: int) -> float:
    return math.log(len(combinations_of(size, total)) or 1)
