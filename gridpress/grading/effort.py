"""The work of solving a puzzle, as a number that orders the puzzles of one kind.

It follows from a puzzle's record, so it is never stored.
"""

from collections.abc import Mapping

from gridpress.grading.techniques import Technique
from gridpress.puzzle.items import Items

_STEP_COSTS = {each.label: (each.lowest / 10) ** 2 / 10 for each in Technique}


def effort_of(techniques: Mapping[str, int], minutes: float | None, cages: Items | None) -> float:
    if minutes is not None:
        return minutes
    return round(sum(_STEP_COSTS.get(name, 0) * steps for name, steps in techniques.items()), 1)
