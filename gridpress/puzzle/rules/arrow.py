"""Arrow: the digit in the circle, its first cell, is the sum of the shaft. Digits may repeat."""

import cmath
from collections.abc import Hashable, Iterable, Iterator

from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.figures import Disc, Part, Path, Stroke, path_through
from gridpress.puzzle.rules.lines import LineRule
from gridpress.puzzle.rules.rule import Aim, Mark, Markings, levels
from gridpress.puzzle.shapes import Shape

_RADIUS, _WIDTH = 0.4, 0.03
_TIP = 0.4
"""How far past the centre of its last cell an arrow ends, so that a digit leaves the head clear."""
_BARB = cmath.rect(0.17, 0.6)


class Arrow(LineRule):
    name = "arrow"
    aim = Aim(levels(easy=(12, 20), medium=(0, 14)), 100)
    marked = (
        Meaning("arrow", Form.ARROW, "the circle at {0} is the sum of its arrow", is_directed=True),
    )
    mirrors = False
    lengths = (3, 3, 4, 4, 4, 5)

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        if len(set(mark.cells)) < len(mark.cells):
            return "passes through a cell twice"
        if (size := len(mark.cells) - 1) > shape.digits:
            return f"has a shaft of {size} cells, which add up to more than {shape.digits}"
        return super().objection(shape, mark)

    def tells(self, one: int, other: int, digits: int) -> Hashable:
        return one

    def essence(self, mark: Mark, clues: bytes) -> Iterable[Mark]:
        """The order of the shaft's cells makes no difference."""
        return [mark._replace(cells=(mark.cells[0], *sorted(mark.cells[1:])))]

    def may_begin(self, digits: list[int]) -> bool:
        return sum(digits[1:]) <= digits[0]

    def may_be(self, digits: list[int]) -> bool:
        return sum(digits[1:]) == digits[0]

    def figure(self, markings: Markings) -> Iterator[Part]:
        for mark in self.own_marks(markings):
            # As complex numbers, points can be turned by multiplying.
            circle, *shaft = (complex(*each) for each in path_through(markings.kind, mark.cells))
            start = circle + _RADIUS * _towards(circle, shaft[0])
            heading = _towards([circle, *shaft][-2], shaft[-1])
            tip = shaft[-1] + _TIP * heading
            yield Disc((circle.real, circle.imag), _RADIUS, None, _WIDTH)
            yield Stroke(_path(start, *shaft[:-1], tip), _WIDTH)
            yield Stroke(
                _path(tip - heading * _BARB, tip, tip - heading * _BARB.conjugate()), _WIDTH
            )


def _towards(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)


def _path(*points: complex) -> Path:
    return tuple((round(each.real, 4), round(each.imag, 4)) for each in points)
