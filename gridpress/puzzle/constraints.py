"""A puzzle's rules as one value: all that makes a filling of its grid right or wrong."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property, partial
from itertools import product
from typing import Any, NamedTuple

from gridpress.errors import PuzzleError, RequestError
from gridpress.puzzle.cages import Cage, broken_cages, read_cages
from gridpress.puzzle.kinds import KINDS, SYMBOLS, Items, Kind, kind_named
from gridpress.puzzle.marks import ON_A_CELL, Mark, marks_of, read_marks, with_missing_dots

OWN_FIELDS = ("regions", "cages", "marks")
"""What a record has beside `kind`, if its puzzle brings rules of its own."""
_HOW = {
    "regions": ", one character per cell",
    "cages": ', as in [{"sum": 11, "cells": [0, 9]}]',
    "marks": ', each with "mark" and "cells"',
}


_SAMPLE_BOXES = "112233333411222333411122223441555666441555666447555686477799986777799888799998888"
_SAMPLE_CAGES = "aabbbcddefghhicjjefgkkilmmnoppqqlrrnosstttuuvwxxyzzAAvwBByCDDEFGHHICJJEFGKKIILLMM"
_SAMPLE_SOLUTION = (
    "941723856683514297527896341135248769896157423274639518462371985358962174719485632"
)


class Shape(IntEnum):
    """In the order in which houses are numbered, and searched for patterns."""

    BOX, COLUMN, ROW, EXTRA = range(4)


class House(NamedTuple):
    """Cells that hold each digit once. Cells are numbered row by row from 0."""

    shape: Shape
    name: str
    cells: tuple[int, ...]


@dataclass(frozen=True)
class Constraints:
    """Get one from `constraints_of`, which checks it. All else follows from the fields."""

    kind: Kind
    regions: str | None = None
    """For a jigsaw, a symbol for each cell's box, in the order in which the boxes begin."""
    cages: tuple[Cage, ...] = ()
    marks: tuple[Mark, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(constraints_of, self.kind.name, **self.own_fields()), ()

    def own_fields(self) -> dict[str, Any]:
        """The one of `OWN_FIELDS` that the puzzle has, if any, ready for JSON."""
        if (name := self.kind.brings) is None:
            return {}
        return {name: self.regions or [each.as_dict() for each in self.cages or self.marks]}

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
        if self.regions is None:
            return _houses_of(self.kind)
        own = enumerate(boxes_of(self.regions), 1)
        lines = _houses_of(self.kind)[self.digits :]
        return (*(House(Shape.BOX, f"region {number}", cells) for number, cells in own), *lines)

    @property
    def boxes(self) -> tuple[tuple[int, ...], ...]:
        return tuple(house.cells for house in self.houses if house.shape is Shape.BOX)

    @property
    def shaded(self) -> set[int]:
        """The cells of the kind's extra houses: diagonals or windows."""
        return {cell for house in self.kind.extra_houses.values() for cell in house}

    @cached_property
    def relations(self) -> tuple[Mark, ...]:
        """What holds between two neighbours: the signs and dots, and a kropki's missing dots."""
        if not self.kind.marks or self.kind.marks[0] in ON_A_CELL:
            return ()
        return with_missing_dots(self.kind, self.marks)

    def breaches(self, values: bytes) -> Iterator[str]:
        """Says how the values plainly break a cage or a mark."""
        yield from broken_cages(self.kind, self.cages, values)
        for mark in self.relations or self.marks:
            if all(values[cell] for cell in mark.cells) and not mark.holds(values):
                yield mark.breach(self.kind, values)


@cache
def _houses_of(kind: Kind) -> tuple[House, ...]:
    """Those of several grids are named by their grid. A box that two share is the first one's."""
    size, height, width = kind.digits, kind.box_height, kind.box_width
    houses: dict[tuple[int, ...], House] = {}
    for grid, (top, left) in kind.grids.items():
        corners = product(range(top, top + size, height), range(left, left + size, width))
        numbered = [
            *((Shape.BOX, n, kind.block(*at, height, width)) for n, at in enumerate(corners)),
            *((Shape.COLUMN, n, kind.block(top, n, size, 1)) for n in range(left, left + size)),
            *((Shape.ROW, n, kind.block(n, left, 1, size)) for n in range(top, top + size)),
        ]
        for shape, number, cells in numbered:
            name = f"{shape.name.lower()} {number + 1}" + (grid and f" of the {grid} grid")
            houses.setdefault(cells, House(shape, name, cells))
    extra = (House(Shape.EXTRA, *each) for each in kind.extra_houses.items())
    return (*sorted(houses.values(), key=lambda house: house.shape), *extra)


def constraints_of(
    name: str | None,
    regions: str | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
) -> Constraints:
    """With no name, the kind that these rules belong to, or else classic."""
    given = dict(zip(OWN_FIELDS, (regions, cages, marks), strict=True))
    given = {field: value for field, value in given.items() if value is not None}
    kind = kind_named(name) if name is not None or not given else _kind_with(given)
    for field in given.keys() - {kind.brings}:
        owners = " or ".join(each.name for each in KINDS.values() if each.brings == field)
        raise RequestError(f"a {kind.name} puzzle has no {field} of its own; only a {owners} has")
    if kind.brings is None:
        return _plain(kind)
    if not given:
        raise RequestError(f"a {kind.name} puzzle needs its {kind.brings}{_HOW[kind.brings]}")
    read: Any = {"regions": _read_regions, "cages": read_cages, "marks": read_marks}[kind.brings]
    return Constraints(kind, **{kind.brings: read(kind, given[kind.brings])})


@cache
def _plain(kind: Kind) -> Constraints:
    return Constraints(kind)


def _kind_with(given: dict[str, Any]) -> Kind:
    field, value = next(iter(given.items()))
    kinds = [kind for kind in KINDS.values() if kind.brings == field]
    with suppress(LookupError, TypeError):
        kinds = [kind for kind in kinds if field != "marks" or value[0]["mark"] in kind.marks]
    if len(kinds) != 1:
        raise RequestError(
            "these marks do not show the kind of the puzzle",
            code="kind_needed",
            at="kind",
            advice="give {@kind}",
        )
    return kinds[0]


def _read_regions(kind: Kind, given: object) -> str:
    """Checked, and labelled in the order in which the boxes begin."""
    if not isinstance(given, str):
        raise PuzzleError(f"regions are text, one character per cell, not {type(given).__name__}")
    labels = "".join(given.split())
    if len(labels) != kind.cell_count:
        raise PuzzleError(f"the regions cover {len(labels)} cells, not {kind.cell_count}")
    boxes, name = boxes_of(labels), kind.cell_name
    for box in boxes:
        if len(box) != kind.digits:
            raise PuzzleError(f"region {labels[box[0]]!r} has {len(box)} cells, not {kind.digits}")
    for box in boxes:
        if apart := kind.cut_off(box):
            where = f"{name(min(apart))} is cut off from {name(box[0])}"
            raise PuzzleError(f"region {labels[box[0]]!r} is not connected: {where}")
    return labels.translate(str.maketrans(dict(zip(dict.fromkeys(labels), SYMBOLS, strict=False))))


def boxes_of(labels: str) -> tuple[tuple[int, ...], ...]:
    """The cells of each label, in the order in which the labels first appear."""
    cells: dict[str, list[int]] = {}
    for cell, label in enumerate(labels):
        cells.setdefault(label, []).append(cell)
    return tuple(map(tuple, cells.values()))


@cache
def sample_of(kind: Kind) -> Constraints:
    """Constraints that stand for a kind where there is no puzzle, as in "How to play"."""
    solution = bytes(map(int, _SAMPLE_SOLUTION))
    if kind.brings == "cages":
        cages = (
            Cage(cells, sum(solution[cell] for cell in cells)) for cells in boxes_of(_SAMPLE_CAGES)
        )
        return Constraints(kind, cages=tuple(cages))
    if kind.brings == "marks":
        return Constraints(kind, marks=marks_of(kind, solution))
    return constraints_of(kind.name, _SAMPLE_BOXES if kind.has_regions else None)
