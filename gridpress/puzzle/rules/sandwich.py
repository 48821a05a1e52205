"""Sandwich: a number outside a row or column is the sum of the digits between its 1 and its 9.

On other sizes those are the least digit and the greatest.
"""

from collections.abc import Hashable, Iterable, Iterator

from gridpress.puzzle.rules.conditions import Form, Meaning, sandwiched
from gridpress.puzzle.rules.figures import Label, Part, Point
from gridpress.puzzle.rules.rule import Aim, Mark, Markings, Rule, Sketch, levels
from gridpress.puzzle.shapes import Cells, HouseType, Shape

_HEIGHT = 0.36
_OUT = 0.95
"""From the centre of the nearest cell to that of the number."""


class Sandwich(Rule):
    name = "sandwich"
    aim = Aim(levels(easy=(12, 20), medium=(1, 12)), 150, 1)
    marked = (Meaning("sandwich", Form.SANDWICH, "the sandwich from {0} has the sum {total}"),)
    mirrors = False

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        cells, most = tuple(sorted(mark.cells)), shape.house_total - 1 - shape.digits
        if cells not in _lines(shape):
            return "must have the cells of one row or column"
        if _outside(shape, cells) is None:
            return "runs into another grid at both ends, which leaves no room for its sum"
        if mark.sum is None or not 0 <= mark.sum <= most:
            return f'must have a "sum" from 0 to {most}'
        return None

    def in_order(self, mark: Mark) -> Mark:
        return mark._replace(cells=tuple(sorted(mark.cells)))

    def tells(self, one: int, other: int, digits: int) -> Hashable:
        """The two ends may change places."""
        return one in (1, digits) or -one

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        for cells in _lines(sketch.shape):
            if _outside(sketch.shape, cells):
                yield Mark(cells, "sandwich", sandwiched([sketch.solution[at] for at in cells]))

    def figure(self, markings: Markings) -> Iterator[Part]:
        for mark in self.own_marks(markings):
            if centre := _outside(markings.kind, mark.cells):
                yield Label(centre, str(mark.sum), _HEIGHT)


def _lines(shape: Shape) -> list[Cells]:
    return [house.cells for house in shape.plain_houses if house.type is not HouseType.BOX]


def _outside(shape: Shape, cells: Cells) -> Point | None:
    """Above or to the left of a line, unless another grid lies there."""
    for end, next_in in (cells[:2], cells[:-3:-1]):
        (row, column), (down, across) = shape.cells[end], shape.step_between(next_in, end)
        if (row + down, column + across) not in shape.cell_at:
            return column + 0.5 + _OUT * across, row + 0.5 + _OUT * down
    return None
