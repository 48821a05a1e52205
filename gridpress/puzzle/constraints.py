"""A puzzle's rules as one value: all that makes a filling of its grid right or wrong."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from random import Random
from typing import Any

from gridpress.errors import PuzzleError, RequestError
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.rules.conditions import Condition, Form
from gridpress.puzzle.rules.figures import Part
from gridpress.puzzle.rules.jigsaw import boxes_of, read_regions, sample_regions
from gridpress.puzzle.rules.killer import read_cages, sample_cages
from gridpress.puzzle.rules.rule import Items, Mark, Markings, Rule, Sketch, is_whole, read_items
from gridpress.puzzle.shapes import SYMBOLS, Cells, House, HouseType

OWN_FIELDS = ("regions", "cages", "marks")
"""What a record has beside `kind`, if its puzzle brings rules of its own."""
_HOW = {
    "regions": ", one character per cell",
    "cages": ', as in [{"sum": 11, "cells": [0, 9]}]',
    "marks": ', each with "mark" and "cells"',
}
_MARKS_FOR_EACH_CELL = 10
_LONGEST_LINE = len(SYMBOLS)
_SAMPLE_SOLUTION = (
    "941723856683514297527896341135248769896157423274639518462371985358962174719485632"
)


@dataclass(frozen=True)
class Constraints(Markings):
    """Get one from `constraints_of`, which checks it. All else follows from the fields."""

    kind: Kind

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(constraints_of, self.kind.name, **self.own_fields()), ()

    def own_fields(self) -> dict[str, Any]:
        """Those of `OWN_FIELDS` that the puzzle has, ready for JSON."""
        return {
            name: self.regions if name == "regions" else [x.as_dict() for x in getattr(self, name)]
            for name in self.kind.brings
        }

    @property
    def digits(self) -> int:
        return self.kind.digits

    @property
    def side(self) -> int:
        return self.kind.side

    @property
    def cells(self) -> tuple[tuple[int, int], ...]:
        return self.kind.cells

    def cell_name(self, cell: int) -> str:
        return self.kind.cell_name(cell)

    @cached_property
    def houses(self) -> tuple[House, ...]:
        houses = self.kind.plain_houses
        if self.regions is not None:
            own = enumerate(boxes_of(self.regions), 1)
            regions = (House(HouseType.BOX, f"region {number}", cells) for number, cells in own)
            houses = (*regions, *houses[self.digits :])
        return (*houses, *(House(HouseType.EXTRA, *x) for x in self.kind.extra_houses.items()))

    @property
    def boxes(self) -> tuple[Cells, ...]:
        return tuple(house.cells for house in self.houses if house.type is HouseType.BOX)

    @property
    def shaded(self) -> set[int]:
        """The cells of the kind's extra houses: diagonals or windows."""
        return {cell for house in self.kind.extra_houses.values() for cell in house}

    @cached_property
    def conditions(self) -> tuple[Condition, ...]:
        """All that must hold beside the houses."""
        return tuple(each for rule in self.kind.rules for each in rule.conditions(self))

    def conditions_of(self, *forms: Form) -> tuple[Condition, ...]:
        return tuple(each for each in self.conditions if each.meaning.form in forms)

    @cached_property
    def relations(self) -> tuple[Condition, ...]:
        """What holds between two neighbours, by a mark or by the lack of one."""
        return self.conditions_of(Form.PAIR)

    @cached_property
    def runs(self) -> tuple[Condition, ...]:
        """Arrows, sandwiches and lines. A long line is cut into pieces that share their ends."""
        pieces = (
            line._replace(cells=line.cells[start : start + _LONGEST_LINE])
            for line in self.conditions_of(Form.LINE)
            for start in range(0, len(line.cells) - 1, _LONGEST_LINE - 1)
        )
        return (*pieces, *self.conditions_of(Form.ARROW, Form.SANDWICH))

    def breaches(self, values: bytes) -> Iterator[str]:
        """Says how the values plainly break a rule, other than by a digit twice in a house."""
        for rule in self.kind.rules:
            yield from rule.breaches(self, values)

    def figure(self) -> list[Part]:
        """All that shows its rules, beside the grid's own lines, in the order of drawing."""
        rules = sorted(self.kind.rules, key=lambda rule: rule.depth, reverse=True)
        parts = [part for rule in rules for part in rule.figure(self)]
        return sorted(parts, key=lambda part: part.on_top)

    def under(self, *rules: Rule) -> "Constraints":
        """With these rules in place of its own, and with the marks that they have."""
        kind = self.kind.with_rules(rules)
        if not kind.brings:
            return _plain(kind)
        return Constraints(
            kind,
            self.regions if kind.has_regions else None,
            self.cages if kind.has_cages else (),
            tuple(mark for mark in self.marks if mark.mark in kind.marks),
        )


def constraints_of(
    name: str | None,
    regions: str | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
    *,
    shape: str | None = None,
) -> Constraints:
    """With no name, the kind that has this shape, and the rules that these fields belong to."""
    if regions is None and cages is None and marks is None:
        kind = kind_named(shape if name is None else name)
        if not kind.brings:
            return _plain(kind)
    given = dict(zip(OWN_FIELDS, (regions, cages, marks), strict=True))
    given = {field: value for field, value in given.items() if value is not None}
    kind = kind_named(name) if name is not None else kind_named(shape).with_rules(_rules_of(given))
    for field in given.keys() - set(kind.brings):
        owners = " or ".join(rule.name for rule in RULES.values() if rule.brings == field)
        raise RequestError(f"a {kind.name} puzzle has no {field} of its own; only a {owners} has")
    for field in set(kind.brings) - given.keys():
        raise RequestError(f"a {kind.name} puzzle needs its {field}{_HOW[field]}")
    read: Any = {"regions": read_regions, "cages": read_cages, "marks": _read_marks}
    return Constraints(kind, **{field: read[field](kind, given[field]) for field in given})


@cache
def _plain(kind: Kind) -> Constraints:
    return Constraints(kind)


def _rules_of(given: dict[str, Any]) -> Iterator[Rule]:
    """Dots, bars and letters are taken to be all shown."""
    yield from (rule for rule in RULES.values() if rule.brings in given.keys() - {"marks"})
    if "marks" not in given:
        return
    owners, found = {name: x for x in reversed(RULES.values()) for name in x.marks}, None
    with suppress(LookupError, TypeError):
        found = [owners[mark["mark"]] for mark in given["marks"] if mark["mark"] in owners]
    if not found:
        raise RequestError(
            "these marks do not show the kind of the puzzle",
            code="kind_needed",
            at="kind",
            advice="give {@kind}",
        )
    yield from found


def _read_marks(kind: Kind, given: object) -> tuple[Mark, ...]:
    """Checked, and in the order of their cells."""
    marks: dict[tuple[Rule, Cells], Mark] = {}
    room = _MARKS_FOR_EACH_CELL * kind.cell_count
    for place, item, cells in read_items(kind, given, "mark", "mark", "sum"):
        name, total = item["mark"], item.get("sum")
        if not isinstance(name, str) or name not in kind.marks:
            known = " and ".join(kind.marks)
            raise PuzzleError(f"{place} is {name!r:.20}, but {kind.name} has only {known}")
        rule, meaning = kind.marks[name], kind.marks[name].marks[name]
        if total is not None and meaning.form is not Form.SANDWICH:
            raise PuzzleError(f'{place} must have "mark" and "cells", and nothing else')
        mark = Mark(cells, name, int(total) if is_whole(total) else None)
        if objection := rule.objection(kind, mark):
            raise PuzzleError(f"{place} {objection}")
        mark = rule.in_order(mark)
        where = rule, tuple(sorted(cells)) if meaning.form is Form.PAIR else mark.cells
        if where in marks:
            raise PuzzleError(f"{place} stands where an earlier mark does")
        marks[where], room = mark, room - len(cells)
        if room < 0:
            raise PuzzleError(f"{place} is too many: {_MARKS_FOR_EACH_CELL} to a cell is the most")
    return tuple(sorted(marks.values()))


def marks_for(kind: Kind, solution: bytes, chance: Random) -> tuple[Mark, ...]:
    """Marks of each of the kind's rules, which this solution keeps."""
    drawing = [rule for rule in kind.rules if rule.marks]
    sketch = Sketch(kind, solution, chance, len(drawing))
    return tuple(sorted(mark for rule in drawing for mark in rule.draw(sketch)))


@lru_cache(maxsize=64)
def sample_of(kind: Kind) -> Constraints:
    """Constraints that stand for a kind where there is no puzzle, as in "How to play"."""
    height, width = kind.box_height, kind.box_width
    solution = bytes((r * width + r // height % width + c) % kind.digits + 1 for r, c in kind.cells)
    if kind.shape == "classic":
        solution = bytes(map(int, _SAMPLE_SOLUTION))
    return Constraints(
        kind,
        sample_regions(kind) if kind.has_regions else None,
        sample_cages(kind, solution) if kind.has_cages else (),
        marks_for(kind, solution, Random(0)),
    )
