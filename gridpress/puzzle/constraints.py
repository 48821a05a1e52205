"""The houses of one grid: the sets of cells that hold each digit once."""

from dataclasses import dataclass
from functools import cache, cached_property

from gridpress.errors import PuzzleError, RequestError
from gridpress.puzzle.kinds import House, Kind, block, kind_named
from gridpress.puzzle.symbols import SYMBOLS


@dataclass(frozen=True)
class Geometry:
    rules: Kind
    boxes: tuple[House, ...]
    """In the reading order of their first cells."""

    @property
    def kind(self) -> str:
        return self.rules.name

    @property
    def size(self) -> int:
        """The number of digits, and of cells in a house."""
        return len(self.boxes)

    @property
    def cell_count(self) -> int:
        return self.size * self.size

    @cached_property
    def houses(self) -> tuple[House, ...]:
        """Boxes, columns, rows, and the kind's extra houses: the order of search for patterns."""
        size, cells = self.size, tuple(range(self.cell_count))
        columns = (cells[column::size] for column in range(size))
        rows = (cells[row * size : (row + 1) * size] for row in range(size))
        return (*self.boxes, *columns, *rows, *self.rules.extra_houses.values())

    @cached_property
    def regions(self) -> str | None:
        """For a jigsaw, the symbol of each cell's box."""
        if not self.rules.has_regions:
            return None
        box_of = {cell: number for number, box in enumerate(self.boxes) for cell in box}
        return "".join([SYMBOLS[box_of[cell]] for cell in range(self.cell_count)])

    def cell_name(self, cell: int) -> str:
        row, column = divmod(cell, self.size)
        return f"r{row + 1}c{column + 1}"

    def house_name(self, house: int) -> str:
        shape, number = divmod(house, self.size)
        shapes = ("region" if self.rules.has_regions else "box", "column", "row")
        if shape < len(shapes):
            return f"{shapes[shape]} {number + 1}"
        return list(self.rules.extra_houses)[house - len(shapes) * self.size]


@cache
def regular(kind: Kind) -> Geometry:
    """The kind's rules with rectangular boxes."""
    size, height, width = kind.size, kind.box_height, kind.box_width
    corners = ((top, left) for top in range(0, size, height) for left in range(0, size, width))
    return Geometry(kind, tuple(block(size, *corner, height, width) for corner in corners))


CLASSIC = regular(kind_named("classic"))


def geometry_of(kind: str | None, regions: str | None = None) -> Geometry:
    """`regions` has one character per cell, the same throughout a box, and implies a jigsaw."""
    rules = kind_named("jigsaw" if kind is None and regions is not None else kind)
    if regions is None:
        if rules.has_regions:
            raise RequestError(f"a {rules.name} puzzle needs its regions, one character per cell")
        return regular(rules)
    if not rules.has_regions:
        raise RequestError(f"a {rules.name} puzzle has no regions of its own; only a jigsaw has")
    if not isinstance(regions, str):
        raise PuzzleError(f"regions are text, one character per cell, not {type(regions).__name__}")
    return _with_regions(rules, "".join(regions.split()))


def _boxes_of(labels: str) -> tuple[House, ...]:
    cells: dict[str, list[int]] = {}
    for cell, label in enumerate(labels):
        cells.setdefault(label, []).append(cell)
    return tuple(map(tuple, cells.values()))


def _with_regions(rules: Kind, regions: str) -> Geometry:
    if len(regions) != rules.cell_count:
        raise PuzzleError(f"the regions cover {len(regions)} cells, not {rules.cell_count}")
    geometry = Geometry(rules, _boxes_of(regions))
    for box in geometry.boxes:
        if len(box) != rules.size:
            raise PuzzleError(f"region {regions[box[0]]!r} has {len(box)} cells, not {rules.size}")
    for box in geometry.boxes:
        if apart := _cut_off(box, rules.size):
            where = f"{geometry.cell_name(min(apart))} is cut off from {geometry.cell_name(box[0])}"
            raise PuzzleError(f"region {regions[box[0]]!r} is not connected: {where}")
    return geometry


def _cut_off(box: House, size: int) -> set[int]:
    reached, apart = [box[0]], set(box[1:])
    for cell in reached:
        beside = {other for other in (cell - 1, cell + 1) if other // size == cell // size}
        neighbours = apart & {cell - size, cell + size, *beside}
        reached += neighbours
        apart -= neighbours
    return apart
