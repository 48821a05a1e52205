"""The shapes of a puzzle: one square grid or several that overlap, with their cells and houses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import product
from typing import NamedTuple

SYMBOLS = "123456789ABCDEFG"
"""The symbols of every stored puzzle."""

Cells = tuple[int, ...]
"""Cells are numbered row by row from 0."""


class HouseType(IntEnum):
    """In the order in which houses are numbered, and searched for patterns."""

    BOX, COLUMN, ROW, EXTRA = range(4)


class House(NamedTuple):
    """Cells that hold each digit once."""

    type: HouseType
    name: str
    cells: Cells


@dataclass(frozen=True, eq=False)
class Shape:
    name: str
    box_height: int
    box_width: int
    grids: Mapping[str, tuple[int, int]]
    """The top row and left column of each square grid. Several overlap by whole boxes."""

    @property
    def digits(self) -> int:
        return self.box_height * self.box_width

    @property
    def house_total(self) -> int:
        """What the digits of a house add up to."""
        return self.digits * (self.digits + 1) // 2

    @cached_property
    def side(self) -> int:
        """The rows of the whole puzzle, and its columns."""
        return max(top for top, _ in self.grids.values()) + self.digits

    @cached_property
    def cells(self) -> tuple[tuple[int, int], ...]:
        """The row and column of each, row by row. A samurai has gaps."""
        square = list(product(range(self.digits), repeat=2))
        corners = self.grids.values()
        return tuple(sorted({(top + r, left + c) for top, left in corners for r, c in square}))

    @cached_property
    def cell_at(self) -> dict[tuple[int, int], int]:
        return {place: cell for cell, place in enumerate(self.cells)}

    @cached_property
    def cell_count(self) -> int:
        return len(self.cells)

    def block(self, top: int, left: int, height: int, width: int) -> Cells:
        places = product(range(top, top + height), range(left, left + width))
        return tuple(self.cell_at[place] for place in places)

    def cell_name(self, cell: int) -> str:
        row, column = self.cells[cell]
        return f"r{row + 1}c{column + 1}"

    def pairs_apart(self, *moves: tuple[int, int]) -> tuple[tuple[int, int], ...]:
        """Every two cells of which the second is one of these moves, down and across, away."""
        return tuple(
            (cell, self.cell_at[row + down, column + across])
            for cell, (row, column) in enumerate(self.cells)
            for down, across in moves
            if (row + down, column + across) in self.cell_at
        )

    @cached_property
    def neighbours(self) -> tuple[tuple[int, int], ...]:
        """Every two cells that share an edge, the earlier one first."""
        return self.pairs_apart((0, 1), (1, 0))

    def step_between(self, cell: int, other: int) -> tuple[int, int]:
        """How far the other cell is, down and across."""
        (row, column), (to_row, to_column) = self.cells[cell], self.cells[other]
        return to_row - row, to_column - column

    def cut_off(self, cells: Sequence[int]) -> set[int]:
        """Those of the cells that cannot be reached from the first, edge to edge."""
        reached, apart = [cells[0]], set(cells[1:])
        for row, column in (self.cells[cell] for cell in reached):
            around = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
            found = apart.intersection(map(self.cell_at.get, around))
            reached += found
            apart -= found
        return apart

    @cached_property
    def plain_houses(self) -> tuple[House, ...]:
        """The boxes, columns and rows. One that two grids share is named by the first."""
        size, height, width = self.digits, self.box_height, self.box_width
        box, column, row, _ = HouseType
        houses: dict[Cells, House] = {}
        for grid, (top, left) in self.grids.items():
            corners = product(range(top, top + size, height), range(left, left + size, width))
            numbered = [
                *((box, n, self.block(*at, height, width)) for n, at in enumerate(corners)),
                *((column, n, self.block(top, n, size, 1)) for n in range(left, left + size)),
                *((row, n, self.block(n, left, 1, size)) for n in range(top, top + size)),
            ]
            for sort, number, cells in numbered:
                name = of_grid(f"{sort.name.lower()} {number + 1}", grid)
                houses.setdefault(cells, House(sort, name, cells))
        return tuple(sorted(houses.values(), key=lambda house: house.type))


def of_grid(house: str, grid: str) -> str:
    """A house's name, with its grid's if there are several."""
    return f"{house} of the {grid} grid" if grid else house


def _corners(far: int) -> dict[str, tuple[int, int]]:
    names = ("top left", "top right", "bottom left", "bottom right")
    return dict(zip(names, product((0, far), (0, far)), strict=True))


_ONE_GRID = {"": (0, 0)}
SHAPES = {
    shape.name: shape
    for shape in (
        Shape("classic", 3, 3, _ONE_GRID),
        Shape("4x4", 2, 2, _ONE_GRID),
        Shape("6x6", 2, 3, _ONE_GRID),
        Shape("8x8", 2, 4, _ONE_GRID),
        Shape("12x12", 3, 4, _ONE_GRID),
        Shape("16x16", 4, 4, _ONE_GRID),
        Shape("samurai", 3, 3, _corners(12) | {"middle": (6, 6)}),
        Shape("twodoku", 3, 3, {"top left": (0, 0), "bottom right": (6, 6)}),
        Shape("butterfly", 3, 3, _corners(3)),
    )
}
