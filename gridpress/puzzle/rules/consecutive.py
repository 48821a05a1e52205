"""Consecutive: a bar joins two neighbours that differ by 1."""

from collections.abc import Iterable

from gridpress.puzzle.rules.conditions import (
    UNMARKED,
    Form,
    Meaning,
    are_consecutive,
    are_not_consecutive,
)
from gridpress.puzzle.rules.edges import EdgeRule
from gridpress.puzzle.rules.figures import Part, Patch, Point, Tone
from gridpress.puzzle.rules.rule import Aim, levels

_LENGTH, _THICKNESS = 0.5, 0.16
_BAR = Meaning(
    "bar",
    Form.PAIR,
    "{0} and {1} have a bar, so they are consecutive",
    are_consecutive,
)
_NO_BAR = Meaning(
    "no-bar",
    Form.PAIR,
    "{0} and {1} have no bar",
    are_not_consecutive,
    own_techniques=UNMARKED,
)


class ConsecutivePairs(EdgeRule):
    name = "consecutive-pairs"
    aim = Aim(levels(easy=(14, 22), medium=(0, 16)), 60, 1)
    marked = (_BAR,)
    noun = "bar"

    def figure_at(self, centre: Point, name: str, towards: Point) -> Iterable[Part]:
        width, height = (_THICKNESS, _LENGTH) if towards[0] else (_LENGTH, _THICKNESS)
        return [Patch(centre, width, height, Tone.WHITE, 0.025, on_top=True)]


class Consecutive(ConsecutivePairs):
    name = "consecutive"
    aim = Aim(levels(easy=(6, 14), medium=(1, 8)), 60, 1)
    unmarked = (_NO_BAR,)
    looser = ConsecutivePairs.name
