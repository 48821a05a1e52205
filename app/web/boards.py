"""A grid as a page draws it, and as its scripts need it."""

from dataclasses import dataclass
from typing import Any

from gridpress.puzzle.grid import to_values
from publishing.pages.layout.grid import Grid, inner_rules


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
    size, geometry, shaded = grid.size, grid.geometry, grid.shaded
    cells = [(symbol, cell in shaded) for cell, symbol in enumerate(grid.printed())]
    rules = [
        (f"M{x} {y}L{to_x} {to_y}", divides)
        for ((x, y), (to_x, to_y)), divides in inner_rules(geometry.boxes, size)
    ]
    return WebGrid(
        size=size,
        rows=[cells[start : start + size] for start in range(0, len(cells), size)],
        thin="".join(path for path, divides in rules if not divides),
        heavy=f"M0 0H{size}V{size}H0z" + "".join(path for path, divides in rules if divides),
        data={
            "kind": grid.kind,
            "puzzle": grid.cells,
            "clues": list(to_values(grid.cells, geometry)),
            "symbols": grid.alphabet,
            "houses": {geometry.house_name(n): house for n, house in enumerate(geometry.houses)},
        },
    )
