"""The few forms that every rule is lowered to, beside houses. The engine knows only these."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from gridpress.puzzle.ratings import WITH_SUMS, Technique
from gridpress.puzzle.shapes import Cells


class Form(Enum):
    CELL = auto()
    """The digit of one cell passes the test."""
    APART = auto()
    """Two cells hold different digits."""
    PAIR = auto()
    """The digits of two neighbours pass the test."""
    LINE = auto()
    """Each digit and the next pass the test."""
    CAGE = auto()
    """The digits all differ, and add up to the total."""
    ARROW = auto()
    """The first digit is the sum of the others."""
    SANDWICH = auto()
    """The cells are a house, and those between its least and greatest digit make the total."""


_TECHNIQUES = {
    Form.PAIR: (Technique.MARK_BESIDE_DIGIT, Technique.MARK_BETWEEN_BLANKS),
    Form.LINE: (Technique.LINE_LIMITS, Technique.LINE_CANDIDATES),
    Form.CAGE: tuple(WITH_SUMS),
    Form.ARROW: (Technique.ARROW_LIMITS, Technique.ARROW_CANDIDATES),
    Form.SANDWICH: (Technique.SANDWICH_ENDS, Technique.SANDWICH_FILLING, Technique.SANDWICH_CASES),
}
UNMARKED = (Technique.NEIGHBOUR_OF_DIGIT, Technique.UNMARKED_NEIGHBOURS)
"""The techniques for two neighbours with nothing drawn between them."""


@dataclass(frozen=True, eq=False)
class Meaning:
    """What a mark means, or the lack of one, or a rule that needs no marks."""

    name: str
    """A mark's name in a record, and the key of its words in each language."""
    form: Form
    says: str
    """For an error. `{0}` is the first cell, `{1}` the second, and `{total}` the total."""
    test: Callable[..., bool] = lambda *_: True
    is_directed: bool = False
    """Whether it matters from which end its cells are listed."""
    own_techniques: tuple[Technique, ...] = ()

    @property
    def techniques(self) -> tuple[Technique, ...]:
        """Those that work with it. For a pair: beside a digit, and then between two blanks."""
        return self.own_techniques or _TECHNIQUES.get(self.form, ())


class Condition(NamedTuple):
    cells: Cells
    meaning: Meaning
    total: int = 0

    def is_broken(self, values: bytes) -> bool:
        """Whether the digits that are placed plainly break it. A blank is 0."""
        digits, form = [values[cell] for cell in self.cells], self.meaning.form
        if form is Form.LINE:
            return any(a and b and not self.meaning.test(a, b) for a, b in pairwise(digits))
        if form is Form.SANDWICH:
            return sandwiched(digits) not in (None, self.total)
        if not all(digits):
            return False
        if form is Form.ARROW:
            return digits[0] != sum(digits[1:])
        if form in (Form.APART, Form.CAGE) and len(set(digits)) < len(digits):
            return True
        return sum(digits) != self.total if form is Form.CAGE else not self.meaning.test(*digits)


def sandwiched(digits: list[int]) -> int | None:
    """The sum between the least and the greatest digit of a house, if all those are placed."""
    if 1 not in digits or len(digits) not in digits:
        return None
    first, last = sorted((digits.index(1), digits.index(len(digits))))
    return sum(digits[first + 1 : last]) if all(digits[first:last]) else None


def are_consecutive(one: int, other: int) -> bool:
    return abs(one - other) == 1


def are_not_consecutive(one: int, other: int) -> bool:
    return not are_consecutive(one, other)
