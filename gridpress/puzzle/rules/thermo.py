"""Thermo: digits rise along a thermometer from its bulb, which is its first cell."""

import operator
from collections.abc import Iterator

from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.figures import Disc, Part, Stroke, Tone, path_through
from gridpress.puzzle.rules.lines import LineRule
from gridpress.puzzle.rules.rule import Aim, Mark, Markings, levels
from gridpress.puzzle.shapes import Shape

_BULB_RADIUS, _WIDTH = 0.38, 0.3


class Thermo(LineRule):
    name = "thermo"
    aim = Aim(levels(easy=(12, 20), medium=(0, 14)), 100)
    marked = (
        Meaning("thermo", Form.LINE, "they must rise along the thermo from {0}", operator.lt, True),
    )
    depth = 1
    lengths = (4, 4, 5, 5, 6, 6, 7)

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        if (size := len(mark.cells)) > shape.digits:
            return f"has {size} cells, and there are only {shape.digits} digits to rise along it"
        return super().objection(shape, mark)

    def figure(self, markings: Markings) -> Iterator[Part]:
        for mark in self.own_marks(markings):
            path = path_through(markings.kind, mark.cells)
            yield Stroke(path, _WIDTH, Tone.GREY)
            yield Disc(path[0], _BULB_RADIUS, Tone.GREY)
