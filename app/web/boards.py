"""A grid as a page draws it, and as its scripts need it."""

from dataclasses import dataclass
from typing import Any

from gridpress.puzzle.grid import Grid
from publishing.pages.layout.grid import inner_rules


@dataclass(frozen=True, slots=True)
class WebGrid:
    size: int
    rows: list[list[tuple[str, bool]]]
    """For each cell, its symbol or nothing, and whether it is shaded."""
    thin: str
    """An SVG path in which a cell is one unit wide."""
    heavy: str
    data: dict[str, Any]


def board_of(grid: Grid) -> WebGrid:
    constraints = grid.constraints
    size, shaded = constraints.side, constraints.shaded
    cells = [(symbol, cell in shaded) for cell, symbol in enumerate(grid.printed())]
    rules = [
        (f"M{x} {y}L{to_x} {to_y}", divides)
        for ((x, y), (to_x, to_y)), divides in inner_rules(constraints)
    ]
    return WebGrid(
        size=size,
        rows=[cells[start : start + size] for start in range(0, len(cells), size)],
        thin="".join(path for path, divides in rules if not divides),
        heavy=f"M0 0H{size}V{size}H0z" + "".join(path for path, divides in rules if divides),
        data={
            "kind": grid.kind,
            "puzzle": grid.standard,
            "clues": list(grid.values),
            "symbols": grid.alphabet,
            "houses": {house.name: house.cells for house in constraints.houses},
        },
    )
