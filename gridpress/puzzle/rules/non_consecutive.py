"""Non-consecutive: no two neighbours differ by 1."""

from collections.abc import Iterator

from gridpress.puzzle.rules.conditions import (
    UNMARKED,
    Condition,
    Form,
    Meaning,
    are_not_consecutive,
)
from gridpress.puzzle.rules.rule import Aim, Markings, Rule, levels

_NOT_CONSECUTIVE = Meaning(
    "non-consecutive",
    Form.PAIR,
    "{0} and {1} are neighbours, so they may not be consecutive",
    are_not_consecutive,
    own_techniques=UNMARKED,
)


class NonConsecutive(Rule):
    name = "non-consecutive"
    aim = Aim(levels(easy=(12, 20), medium=(1, 14)), 100, 1)
    unmarked = (_NOT_CONSECUTIVE,)

    def conditions(self, markings: Markings) -> Iterator[Condition]:
        return (Condition(pair, _NOT_CONSECUTIVE) for pair in markings.kind.neighbours)
