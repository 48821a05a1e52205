"""A grid as a page draws it, and as its scripts need it."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.marks import BETWEEN_CELLS, ON_A_CELL
from publishing.pages.layout.figure import (
    DOT_RADIUS,
    EVEN_SIDE,
    ODD_RADIUS,
    Figure,
    Path,
    Point,
    figure_of,
)
from publishing.pages.layout.steps import pencil_room

# The room that a cage's outline leaves for each digit of its sum, and below the sum.
_SUM_WIDTH, _SUM_HEIGHT = 0.125, 0.19
_QUARTER = 8
"""The side of the part to which a grid of 12 or 16 zooms."""


@dataclass(frozen=True, slots=True)
class Board:
    grid: Grid
    figure: Figure

    @property
    def rows(self) -> list[list[str | None]]:
        """For each place its symbol, which is empty for a blank and None for a samurai's gap."""
        symbols = dict(zip(self.grid.constraints.cells, self.grid.printed(), strict=True))
        lines = range(self.figure.side)
        return [[symbols.get((row, column)) for column in lines] for row in lines]

    @property
    def paths(self) -> dict[str, str]:
        """The figure as SVG paths by their class, from the bottom up. A cell is one unit wide."""
        figure = self.figure
        cages = (
            path
            for cage in figure.cages
            for path in cage.paths(_SUM_WIDTH * len(str(cage.sum)), _SUM_HEIGHT)
        )
        paths = {
            "shaded": _squares(figure.shaded, 1) + _squares(figure.even, EVEN_SIDE),
            "odd": _circles(figure.odd, ODD_RADIUS),
            "thin": _lines(figure.thin),
            "heavy": f"{_lines([*figure.heavy, figure.frame])}z",
            "cages": _lines(cages),
            "signs": _lines(figure.signs),
            "white": _circles((dot.centre for dot in figure.dots if not dot.black), DOT_RADIUS),
            "black": _circles((dot.centre for dot in figure.dots if dot.black), DOT_RADIUS),
        }
        return {name: path for name, path in paths.items() if path}

    @property
    def parts(self) -> dict[str, tuple[int, int, int]]:
        """What a small screen can zoom to, by name: the top row, the left column and the side."""
        kind = self.grid.constraints.kind
        if len(kind.grids) > 1:
            return {name: (*corner, kind.digits) for name, corner in kind.grids.items()}
        far = kind.side - _QUARTER
        corners = product((("top", 0), ("bottom", far)), (("left", 0), ("right", far)))
        quarters = {f"{y} {x}": (top, left, _QUARTER) for (y, top), (x, left) in corners}
        return quarters if kind.side > 9 else {}

    @property
    def data(self) -> dict[str, Any]:
        grid, constraints = self.grid, self.grid.constraints
        return {
            "kind": grid.kind,
            "puzzle": identity_of(grid),
            "clues": list(grid.values),
            "symbols": grid.alphabet,
            "places": constraints.cells,
            "room": pencil_room(constraints)._asdict(),
            "houses": [house.cells for house in constraints.houses],
            "cages": [cage.as_dict() for cage in constraints.cages],
            **_marks(constraints),
        }


def board_of(grid: Grid) -> Board:
    """Refuses a cage in pieces."""
    return Board(grid, figure_of(grid.constraints))


def identity_of(grid: Grid) -> str:
    """What tells a puzzle from the others of its kind, in saved games and in a reader's requests.

    That is its clues, followed by a digest of any cages or marks, as there may be no clue at all.
    """
    own = grid.constraints.cages or grid.constraints.marks
    digest = hashlib.sha256(json.dumps(own).encode()).hexdigest()[:16]
    return f"{grid.standard} {digest}" if own else grid.standard


def _marks(constraints: Constraints) -> dict[str, Any]:
    """With the digits that each sort of mark allows, so that no script states a rule again."""
    marks, digits = constraints.relations or constraints.marks, range(1, constraints.digits + 1)

    def allowed(name: str) -> list[tuple[int, ...]]:
        if name in ON_A_CELL:
            return [(digit,) for digit in digits if ON_A_CELL[name](digit)]
        return [pair for pair in product(digits, digits) if BETWEEN_CELLS[name](*pair)]

    return {
        "marks": [mark.as_dict() for mark in marks],
        "allowed": {name: allowed(name) for name in {mark.mark for mark in marks}},
    }


def _lines(paths: Iterable[Path]) -> str:
    return "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in path) for path in paths)


def _squares(centres: Iterable[Point], side: float) -> str:
    return "".join(f"M{x - side / 2:g} {y - side / 2:g}h{side}v{side}h{-side}z" for x, y in centres)


def _circles(centres: Iterable[Point], radius: float) -> str:
    arc = f"a{radius} {radius} 0 0 0"
    return "".join(
        f"M{x - radius:g} {y:g}{arc} {2 * radius} 0{arc} {-2 * radius} 0z" for x, y in centres
    )
