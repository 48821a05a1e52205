"""The kinds of Sudoku, as data: which cells form the houses that hold each digit once."""

from dataclasses import dataclass

from gridpress.errors import RequestError

House = tuple[int, ...]
"""Cells, numbered row by row from 0."""


@dataclass(frozen=True, slots=True)
class Geometry:
    kind: str
    size: int
    """The number of digits, and of cells in a house."""
    boxes: tuple[House, ...]

    @property
    def cell_count(self) -> int:
        return self.size * self.size

    @property
    def houses(self) -> tuple[House, ...]:
        """Boxes, then columns, then rows: the order in which patterns are sought."""
        size, cells = self.size, tuple(range(self.cell_count))
        columns = (cells[column::size] for column in range(size))
        rows = (cells[row * size : (row + 1) * size] for row in range(size))
        return (*self.boxes, *columns, *rows)

    def cell_name(self, cell: int) -> str:
        row, column = divmod(cell, self.size)
        return f"r{row + 1}c{column + 1}"

    def house_name(self, house: int) -> str:
        shape, number = divmod(house, self.size)
        return f"{('box', 'column', 'row')[shape]} {number + 1}"


def rectangles(height: int, width: int) -> tuple[House, ...]:
    """The boxes of a grid whose boxes are `height` rows by `width` columns."""
    size = height * width
    return tuple(
        tuple(
            (top + row) * size + left + column for row in range(height) for column in range(width)
        )
        for top in range(0, size, height)
        for left in range(0, size, width)
    )


CLASSIC = Geometry("classic", 9, rectangles(3, 3))
KINDS = {geometry.kind: geometry for geometry in (CLASSIC,)}


def geometry_of(kind: str | None) -> Geometry:
    name = CLASSIC.kind if kind is None else str(kind).strip().lower()
    if name not in KINDS:
        raise RequestError.unknown("kind", kind, KINDS)
    return KINDS[name]
