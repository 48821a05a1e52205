"""A grid as a page draws it, and as its scripts need it."""

from dataclasses import dataclass
from typing import Any

from gridpress.notation import to_values
from publishing.layout.grid import Grid


@dataclass(frozen=True, slots=True)
class Board:
    size: int
    rows: list[list[tuple[str, bool]]]
    """For each cell, its symbol or nothing, and whether it is shaded."""
    thin: str
    """An SVG path in which a cell is one unit wide."""
    heavy: str
    data: dict[str, Any]


def board_of(grid: Grid) -> Board:
    size, geometry, shaded = grid.size, grid.geometry, grid.shaded
    cells = [(symbol, cell in shaded) for cell, symbol in enumerate(grid.printed())]
    return Board(
        size=size,
        rows=[cells[start : start + size] for start in range(0, len(cells), size)],
        thin="".join(f"M{line} 0V{size}M0 {line}H{size}" for line in range(1, size)),
        heavy="".join(_outline(box, size) for box in geometry.boxes),
        data={
            "kind": grid.kind,
            "puzzle": grid.cells,
            "clues": list(to_values(grid.cells, geometry)),
            "symbols": grid.alphabet,
            "houses": {geometry.house_name(n): house for n, house in enumerate(geometry.houses)},
        },
    )


def _outline(box: tuple[int, ...], size: int) -> str:
    places = {divmod(cell, size) for cell in box}
    sides = []
    for y, x in sorted(places):
        beyond = {
            (y - 1, x): f"M{x} {y}h1",
            (y + 1, x): f"M{x} {y + 1}h1",
            (y, x - 1): f"M{x} {y}v1",
            (y, x + 1): f"M{x + 1} {y}v1",
        }
        sides += [side for place, side in beyond.items() if place not in places]
    return "".join(sides)
