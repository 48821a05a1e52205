"""The kinds of Sudoku, as data: the rules of each, and what the generator can make of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from numbers import Integral
from typing import Any, Literal, TypeGuard

from gridpress.errors import PuzzleError, RequestError

SYMBOLS = "123456789ABCDEFG"
"""The symbols of every stored puzzle."""

Items = Sequence[Mapping[str, Any]]
"""As in `[{"sum": 11, "cells": [0, 9]}]`. Cells count from 0, row by row."""


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    box_height: int
    box_width: int
    fewest_clues: int
    """No puzzle has fewer. Where the true minimum is unproven, a bound that is easily shown."""
    clues: Mapping[str, tuple[int, int]]
    """The levels that can be generated, each with the range of clues to aim for."""
    attempt_cost: int
    """Roughly the work of one attempt at a puzzle, as a multiple of a classic one."""
    extra_houses: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    brings: Literal["regions", "cages", "marks"] | None = None
    """The field in which each puzzle brings rules of its own."""
    marks: tuple[str, ...] = ()
    """The names of the marks that it may have."""
    grids: Mapping[str, tuple[int, int]] = field(default_factory=lambda: {"": (0, 0)})
    """The top row and left column of each square grid. Several overlap by whole boxes."""

    @property
    def digits(self) -> int:
        return self.box_height * self.box_width

    @property
    def is_classic(self) -> bool:
        return self.name == "classic"

    @property
    def is_plain(self) -> bool:
        """Whether the number of its cells says all there is to know of its rules."""
        return not (self.extra_houses or self.brings)

    @property
    def is_small(self) -> bool:
        """Whether its grids are few enough to meet one twice, and mostly give trivial puzzles."""
        return self.digits < 8

    @property
    def has_few_grids(self) -> bool:
        """Whether a series would use them up, so that each must serve again with other clues."""
        return self.digits == 4

    @property
    def has_regions(self) -> bool:
        return self.brings == "regions"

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

    def block(self, top: int, left: int, height: int, width: int) -> tuple[int, ...]:
        places = product(range(top, top + height), range(left, left + width))
        return tuple(self.cell_at[place] for place in places)

    def cell_name(self, cell: int) -> str:
        row, column = self.cells[cell]
        return f"r{row + 1}c{column + 1}"

    @cached_property
    def neighbours(self) -> tuple[tuple[int, int], ...]:
        """Every two cells that share an edge, the earlier one first."""
        return tuple(
            (cell, self.cell_at[beside])
            for cell, (row, column) in enumerate(self.cells)
            for beside in ((row, column + 1), (row + 1, column))
            if beside in self.cell_at
        )

    def cut_off(self, cells: Sequence[int]) -> set[int]:
        """Those of the cells that cannot be reached from the first, edge to edge."""
        reached, apart = [cells[0]], set(cells[1:])
        for row, column in (self.cells[cell] for cell in reached):
            around = ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1))
            found = apart.intersection(map(self.cell_at.get, around))
            reached += found
            apart -= found
        return apart


def _clues(
    beginner: tuple[int, int], easy: tuple[int, int], harder: tuple[int, int], *levels: str
) -> dict[str, tuple[int, int]]:
    return {"beginner": beginner, "easy": easy} | dict.fromkeys(levels, harder)


_TO_HARD = ("medium", "hard")
_TO_EXPERT = (*_TO_HARD, "expert")
_TO_DIABOLICAL = (*_TO_EXPERT, "diabolical")
_TO_EXTREME = (*_TO_DIABOLICAL, "extreme")
_DIAGONALS = {
    "the falling diagonal": tuple(range(0, 81, 10)),
    "the rising diagonal": tuple(range(8, 73, 8)),
}
_WINDOWS = {
    f"window {number}": tuple(corner + 9 * row + column for row in range(3) for column in range(3))
    for number, corner in enumerate((10, 14, 46, 50), 1)
}
_FIVE_GRIDS = {
    "top left": (0, 0),
    "top right": (0, 12),
    "bottom left": (12, 0),
    "bottom right": (12, 12),
    "middle": (6, 6),
}


def _marked(name: str, fewest: int, clues: dict[str, tuple[int, int]], *marks: str) -> Kind:
    return Kind(name, 3, 3, fewest, clues, 60, brings="marks", marks=marks)


KINDS = {
    kind.name: kind
    for kind in (
        Kind("classic", 3, 3, 17, _clues((36, 45), (28, 35), (17, 32), *_TO_EXTREME), 1),
        Kind("4x4", 2, 2, 4, {"beginner": (5, 8)}, 10),
        Kind("6x6", 2, 3, 8, _clues((16, 20), (8, 16), (8, 16), *_TO_HARD), 4),
        Kind("8x8", 2, 4, 7, _clues((28, 36), (22, 28), (7, 26), *_TO_EXPERT), 6),
        Kind("12x12", 3, 4, 11, _clues((70, 84), (54, 68), (11, 62), *_TO_HARD), 15),
        Kind("16x16", 4, 4, 15, _clues((136, 156), (108, 130), (15, 116), *_TO_HARD), 60),
        Kind("x", 3, 3, 8, _clues((34, 42), (24, 32), (8, 30), *_TO_EXTREME), 15, _DIAGONALS),
        Kind("hyper", 3, 3, 8, _clues((34, 42), (24, 32), (8, 30), *_TO_EXTREME), 15, _WINDOWS),
        Kind(
            "jigsaw",
            3,
            3,
            8,
            _clues((36, 45), (26, 34), (8, 32), *_TO_EXTREME),
            20,
            brings="regions",
        ),
        Kind(
            "killer", 3, 3, 0, _clues((16, 24), (0, 0), (0, 0), *_TO_DIABOLICAL), 12, brings="cages"
        ),
        Kind(
            "samurai",
            3,
            3,
            8,
            _clues((150, 180), (120, 145), (8, 130), *_TO_EXPERT),
            150,
            grids=_FIVE_GRIDS,
        ),
        _marked("odd-even", 7, _clues((24, 30), (16, 22), (7, 18), *_TO_HARD), "odd", "even"),
        _marked("greater-than", 0, _clues((24, 30), (14, 22), (0, 6), *_TO_HARD), "greater"),
        _marked("kropki", 0, _clues((12, 18), (4, 10), (0, 2), *_TO_HARD), "white", "black"),
    )
}


def kind_named(name: str | None) -> Kind:
    """With no name, the classic kind."""
    wanted = "classic" if name is None else str(name).strip().lower()
    if wanted not in KINDS:
        raise RequestError.unknown("kind", name, KINDS)
    return KINDS[wanted]


def plain_kind(cell_count: int) -> Kind | None:
    """The kind that a grid of this size is taken to be, unless something says otherwise."""
    return next((kind for kind in KINDS.values() if kind.cell_count == cell_count), None)


def is_whole(value: object) -> TypeGuard[int]:
    return isinstance(value, Integral) and not isinstance(value, bool)


def read_items(
    kind: Kind, given: object, what: str, key: str
) -> Iterator[tuple[str, Any, tuple[int, ...]]]:
    """Reads a record's cages or marks.

    For each it gives its place, to begin a message with; its value for `key`; and its cells.
    """
    if not isinstance(given, list | tuple):
        raise PuzzleError(f"{what}s are a list, not {type(given).__name__}")
    for number, item in enumerate(given, 1):
        place = f"{what} {number}"
        if not isinstance(item, Mapping) or set(item) != {key, "cells"}:
            raise PuzzleError(f'{place} must have "{key}" and "cells", and nothing else')
        cells = item["cells"]
        if not isinstance(cells, list | tuple) or not cells:
            raise PuzzleError(f"{place} has no list of cells")
        for cell in cells:
            if not is_whole(cell) or not 0 <= cell < kind.cell_count:
                raise PuzzleError(
                    f"{place} has the cell {cell!r:.20}; "
                    f"cells are numbered from 0 to {kind.cell_count - 1}, row by row"
                )
        yield f"{place}, at {kind.cell_name(cells[0])},", item[key], tuple(map(int, cells))
