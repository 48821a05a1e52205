"""Odd-even: a ring holds an odd digit, and a shaded square an even one."""

from collections.abc import Iterable, Iterator

from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.figures import HAIRLINE, Disc, Part, Patch, Tone, centre_of
from gridpress.puzzle.rules.rule import Aim, Mark, Markings, Rule, Sketch, levels
from gridpress.puzzle.shapes import Shape

_BY_REMAINDER = ("even", "odd")
ODD_RADIUS = 0.39
EVEN_SIDE = 0.76


class OddEven(Rule):
    name = "odd-even"
    aim = Aim(levels(beginner=(24, 30), easy=(16, 22), medium=(7, 18)), 60, 7)
    depth = 2
    marked = (
        Meaning("odd", Form.CELL, "{0} is marked as odd", lambda digit: digit % 2 == 1),
        Meaning("even", Form.CELL, "{0} is marked as even", lambda digit: digit % 2 == 0),
    )

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        size = len(mark.cells)
        return None if size == 1 else f"has {size} cells, but {mark.mark} takes 1"

    def mirrored(self, mark: Mark, digits: int) -> Mark:
        """With an even number of digits, the mirror of an odd one is even."""
        return mark._replace(mark=_BY_REMAINDER[(digits + 1 - _BY_REMAINDER.index(mark.mark)) % 2])

    def essence(self, mark: Mark, clues: bytes) -> Iterable[Mark]:
        """A mark on a clue says nothing."""
        return [mark] if self.is_shown(mark, clues) else []

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        return (Mark((at,), _BY_REMAINDER[digit % 2]) for at, digit in enumerate(sketch.solution))

    def figure(self, markings: Markings) -> Iterator[Part]:
        for mark in self.own_marks(markings):
            centre = centre_of(markings.kind, *mark.cells)
            if mark.mark == "odd":
                yield Disc(centre, ODD_RADIUS, None, HAIRLINE)
            else:
                yield Patch(centre, EVEN_SIDE, EVEN_SIDE, Tone.TINT)
