"""Greater-than: a sign between two neighbours points to the smaller. Its first cell is greater."""

import operator
from collections.abc import Iterable

from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.edges import EdgeRule
from gridpress.puzzle.rules.figures import Gap, Part, Point, Stroke
from gridpress.puzzle.rules.rule import Aim, Mark, Sketch, levels

# A sign reaches so far to each side of its edge, and so far along it. The edge stops short of it.
_DEPTH, _SPREAD, _ROOM = 0.075, 0.125, 0.18


class GreaterThan(EdgeRule):
    name = "greater-than"
    aim = Aim(levels(beginner=(24, 30), easy=(14, 22), medium=(0, 6)), 60)
    marked = (Meaning("greater", Form.PAIR, "{0} is greater than {1}", operator.gt, True),)

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        """Between all neighbours in a box."""
        shape, solution = sketch.shape, sketch.solution
        box = [(row // shape.box_height, column // shape.box_width) for row, column in shape.cells]
        for one, other in shape.neighbours:
            if box[one] == box[other]:
                yield Mark((one, other)[:: 1 if solution[one] > solution[other] else -1], "greater")

    def is_shown(self, mark: Mark, clues: bytes) -> bool:
        return True

    def figure_at(self, centre: Point, name: str, towards: Point) -> Iterable[Part]:
        (x, y), (dx, dy) = centre, towards
        arms = (-_DEPTH, -_SPREAD), (_DEPTH, 0), (-_DEPTH, _SPREAD)
        sign = tuple((x + on * dx - aside * dy, y + on * dy + aside * dx) for on, aside in arms)
        return Gap(centre, _ROOM), Stroke(sign, 0.035, on_top=True)
