"""What a rule is. Its module holds all that is its own, and the rest of Gridpress asks it.

To add one, write a subclass of `Rule`, `EdgeRule` or `LineRule`, list it in `RULES`, and give its
words in each language. `thermo.py` is a short example.
"""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from random import Random
from typing import Any, Literal, NamedTuple, TypeGuard

from gridpress.errors import PuzzleError
from gridpress.puzzle.ratings import LEVELS
from gridpress.puzzle.rules.conditions import Condition, Form, Meaning
from gridpress.puzzle.rules.figures import Part, Patch, Tone, centre_of
from gridpress.puzzle.shapes import Cells, Shape

Items = Sequence[Mapping[str, Any]]
"""As in `[{"sum": 11, "cells": [0, 9]}]`. Cells count from 0, row by row."""
OwnField = Literal["regions", "cages", "marks"]


class Mark(NamedTuple):
    cells: Cells
    """In the order of its meaning if that is directed, and else from the earlier end."""
    mark: str
    sum: int | None = None

    def as_dict(self) -> dict[str, Any]:
        total = {} if self.sum is None else {"sum": self.sum}
        return {"mark": self.mark, "cells": list(self.cells)} | total


class Cage(NamedTuple):
    cells: Cells
    """In reading order."""
    sum: int

    def as_dict(self) -> dict[str, Any]:
        return {"sum": self.sum, "cells": list(self.cells)}


@dataclass(frozen=True)
class Markings:
    """All that is drawn on a puzzle beside its clues."""

    kind: Shape
    regions: str | None = None
    """For a jigsaw, a symbol for each cell's box, in the order in which the boxes begin."""
    cages: tuple[Cage, ...] = ()
    marks: tuple[Mark, ...] = ()


@dataclass
class Sketch:
    """A full grid, on which one rule after another draws its marks."""

    shape: Shape
    solution: bytes
    chance: Random
    rule_count: int = 1
    """How many rules share the room."""
    taken: set[Hashable] = field(default_factory=set)
    """The cells that lines lie on, and the corners that they cross."""


class Aim(NamedTuple):
    """What the generator makes of a kind."""

    clues: Mapping[str, tuple[int, int]]
    """The levels that can be generated, each with the range of clues to aim for."""
    attempt_cost: int
    """Roughly the work of one attempt at a puzzle, as a multiple of a classic one."""
    fewest_clues: int = 0
    """No puzzle has fewer. Where the true minimum is unproven, a bound that is easily shown."""


def levels(up_to: str = "hard", **clues: tuple[int, int]) -> dict[str, tuple[int, int]]:
    """From the first level that is named. One that is not has the clues of the one before."""
    ranges: dict[str, tuple[int, int]] = {}
    names = [level.name for level in LEVELS]
    for name in names[names.index(next(iter(clues))) : names.index(up_to) + 1]:
        ranges[name] = clues.get(name) or [*ranges.values()][-1]
    return ranges


class Rule:
    name: str
    aim: Aim
    """For this rule alone, on 9x9."""
    marked: tuple[Meaning, ...] = ()
    """Those of its marks."""
    unmarked: tuple[Meaning, ...] = ()
    """Those of its other conditions."""
    mirrors = True
    """Whether it is kept when 1 and 9 change places, 2 and 8, and so on, with marks `mirrored`."""
    depth = 0
    """The figure of a deeper rule is drawn first: 2 for shading, and 1 for a thick grey line."""
    looser: str | None = None
    """If all its marks must be shown, the rule that has the same marks and does not ask that."""

    @property
    def brings(self) -> OwnField | None:
        """The field of a record in which each puzzle brings its part of the rule."""
        return "marks" if self.marked else None

    @cached_property
    def marks(self) -> dict[str, Meaning]:
        return {meaning.name: meaning for meaning in self.marked}

    @property
    def meanings(self) -> tuple[Meaning, ...]:
        return self.marked + self.unmarked

    def own_marks(self, markings: Markings) -> list[Mark]:
        return [mark for mark in markings.marks if mark.mark in self.marks]

    # Reading.

    def needs(self, shape: Shape) -> str | None:
        """What the rule needs of a shape, if this one lacks it."""
        return None

    def objection(self, shape: Shape, mark: Mark) -> str | None:
        """What is wrong with one of its marks, to follow "mark 3, at r1c2,"."""
        return None

    def in_order(self, mark: Mark) -> Mark:
        """The one way in which a mark is stored."""
        if self.marks[mark.mark].is_directed or mark.cells <= mark.cells[::-1]:
            return mark
        return mark._replace(cells=mark.cells[::-1])

    # What it lowers to.

    def houses(self, shape: Shape) -> dict[str, Cells]:
        """Those that it adds, by name."""
        return {}

    def conditions(self, markings: Markings) -> Iterator[Condition]:
        for cells, name, total in self.own_marks(markings):
            yield Condition(cells, self.marks[name], total or 0)

    def breaches(self, markings: Markings, values: bytes) -> Iterator[str]:
        """Says how the placed digits plainly break the rule."""
        for condition in self.conditions(markings):
            if condition.is_broken(values):
                yield self.breach(markings.kind, condition, values)

    def breach(self, shape: Shape, condition: Condition, values: bytes) -> str:
        cells, meaning, total = condition
        what = "a mark" if meaning in self.marked else f"the rule {self.name}"
        says = meaning.says.format(*map(shape.cell_name, cells), total=total)
        return f"the digits break {what}: {says}"

    # The disguises that keep it. Every turn of the grid does, if the marks turn with it.

    def tells(self, one: int, other: int, digits: int) -> Hashable:
        """All that the rule can tell of two digits. A relabelling must keep that for every two."""
        return tuple(
            each.test(one) if each.form is Form.CELL else each.test(one, other)
            for each in self.meanings
        )

    def mirrored(self, mark: Mark, digits: int) -> Mark:
        return mark._replace(cells=mark.cells[::-1])

    def essence(self, mark: Mark, clues: bytes) -> Iterable[Mark]:
        """The mark for a fingerprint, so that two ways to draw one condition come out the same."""
        return [self.in_order(mark)]

    # Making and showing it.

    def draw(self, sketch: Sketch) -> Iterable[Mark]:
        """Marks that the solution keeps."""
        return ()

    def is_shown(self, mark: Mark, clues: bytes) -> bool:
        """Whether a mark that was drawn stays, once the clues are chosen."""
        return not all(clues[cell] for cell in mark.cells)

    def figure(self, markings: Markings) -> Iterator[Part]:
        for cell in sorted(set().union(*self.houses(markings.kind).values())):
            yield Patch(centre_of(markings.kind, cell), 1, 1, Tone.TINT)


def is_whole(value: object) -> TypeGuard[int]:
    return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))


def read_items(
    shape: Shape, given: object, what: str, key: str, *optional: str
) -> Iterator[tuple[str, Mapping[str, Any], Cells]]:
    """Reads a record's cages or marks: each with its place, for a message, and its cells."""
    if not isinstance(given, list | tuple):
        raise PuzzleError(f"{what}s are a list, not {type(given).__name__}")
    for number, item in enumerate(given, 1):
        place = f"{what} {number}"
        if not isinstance(item, Mapping) or set(item).difference(optional) != {key, "cells"}:
            raise PuzzleError(f'{place} must have "{key}" and "cells", and nothing else')
        cells = item["cells"]
        if not isinstance(cells, list | tuple) or not cells:
            raise PuzzleError(f"{place} has no list of cells")
        for cell in cells:
            if not is_whole(cell) or not 0 <= cell < shape.cell_count:
                raise PuzzleError(
                    f"{place} has the cell {cell!r:.20}; "
                    f"cells are numbered from 0 to {shape.cell_count - 1}, row by row"
                )
        yield f"{place}, at {shape.cell_name(cells[0])},", item, tuple(map(int, cells))
