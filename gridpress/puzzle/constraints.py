"""A puzzle's rules as one value: all that makes a filling of its grid right or wrong."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from gridpress.errors import PuzzleError, RequestError
from gridpress.puzzle.kinds import Kind, block, kind_named
from gridpress.puzzle.symbols import SYMBOLS

OWN_FIELDS = ("regions",)
"""What a record has beside `kind`, if its puzzle brings rules of its own."""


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

    def __reduce__(self) -> tuple[Any, ...]:
        return constraints_of, (self.kind.name, self.regions)

    def own_fields(self) -> dict[str, Any]:
        """Those of `OWN_FIELDS` that the puzzle has, ready for JSON."""
        return {name: value for name in OWN_FIELDS if (value := getattr(self, name))}

    @property
    def digits(self) -> int:
        return self.kind.digits

    @property
    def side(self) -> int:
        """The rows of the grid, and its columns."""
        return self.kind.digits

    @cached_property
    def cells(self) -> tuple[tuple[int, int], ...]:
        """The row and column of each."""
        return tuple(divmod(cell, self.side) for cell in range(self.kind.cell_count))

    @cached_property
    def boxes(self) -> tuple[tuple[int, ...], ...]:
        if self.regions:
            return _boxes_of(self.regions)
        side, height, width = self.side, self.kind.box_height, self.kind.box_width
        corners = ((top, left) for top in range(0, side, height) for left in range(0, side, width))
        return tuple(block(side, *corner, height, width) for corner in corners)

    @cached_property
    def houses(self) -> tuple[House, ...]:
        side, box = self.side, "region" if self.regions else "box"
        return (
            *(House(Shape.BOX, f"{box} {n + 1}", cells) for n, cells in enumerate(self.boxes)),
            *(
                House(Shape.COLUMN, f"column {n + 1}", block(side, 0, n, side, 1))
                for n in range(side)
            ),
            *(House(Shape.ROW, f"row {n + 1}", block(side, n, 0, 1, side)) for n in range(side)),
            *(House(Shape.EXTRA, *each) for each in self.kind.extra_houses.items()),
        )

    @property
    def shaded(self) -> set[int]:
        """The cells of the kind's extra houses: diagonals or windows."""
        return {cell for house in self.kind.extra_houses.values() for cell in house}

    def cell_name(self, cell: int) -> str:
        row, column = self.cells[cell]
        return f"r{row + 1}c{column + 1}"


@cache
def sample_of(kind: Kind) -> Constraints:
    """The kind's constraints or, where each puzzle has its own, a sample."""
    return Constraints(kind, kind.sample_regions and _relabelled(kind.sample_regions))


def constraints_of(name: str | None, regions: str | None = None) -> Constraints:
    """`regions` has one character per cell, the same throughout a box, and implies a jigsaw."""
    kind = kind_named("jigsaw" if name is None and regions is not None else name)
    if regions is None:
        if kind.has_regions:
            raise RequestError(f"a {kind.name} puzzle needs its regions, one character per cell")
        return sample_of(kind)
    if not kind.has_regions:
        raise RequestError(f"a {kind.name} puzzle has no regions of its own; only a jigsaw has")
    if not isinstance(regions, str):
        raise PuzzleError(f"regions are text, one character per cell, not {type(regions).__name__}")
    _check_regions(kind, labels := "".join(regions.split()))
    return Constraints(kind, _relabelled(labels))


def _relabelled(labels: str) -> str:
    return labels.translate(str.maketrans(dict(zip(dict.fromkeys(labels), SYMBOLS, strict=False))))


def _boxes_of(labels: str) -> tuple[tuple[int, ...], ...]:
    cells: dict[str, list[int]] = {}
    for cell, label in enumerate(labels):
        cells.setdefault(label, []).append(cell)
    return tuple(map(tuple, cells.values()))


def _check_regions(kind: Kind, labels: str) -> None:
    if len(labels) != kind.cell_count:
        raise PuzzleError(f"the regions cover {len(labels)} cells, not {kind.cell_count}")
    boxes, name = _boxes_of(labels), sample_of(kind).cell_name
    for box in boxes:
        if len(box) != kind.digits:
            raise PuzzleError(f"region {labels[box[0]]!r} has {len(box)} cells, not {kind.digits}")
    for box in boxes:
        if apart := _cut_off(box, kind.digits):
            where = f"{name(min(apart))} is cut off from {name(box[0])}"
            raise PuzzleError(f"region {labels[box[0]]!r} is not connected: {where}")


def _cut_off(box: tuple[int, ...], side: int) -> set[int]:
    reached, apart = [box[0]], set(box[1:])
    for cell in reached:
        beside = {other for other in (cell - 1, cell + 1) if other // side == cell // side}
        neighbours = apart & {cell - side, cell + side, *beside}
        reached += neighbours
        apart -= neighbours
    return apart
