"""Room to solve a printed puzzle: cells that hold pencil marks, or the marks printed already."""

from collections.abc import Iterator

from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Font
from publishing.drawing.page import Point, Text
from publishing.pages.layout.figure import figure_of
from publishing.pages.layout.grid import scale_of
from publishing.pages.layout.steps import pencil_room

_CELL, _CELL_BESIDE_MARKS = 22.0, 26.0
"""The least, in points, that leave room for pencil marks."""
_FULLEST_CANDIDATE = 1.15
"""Its type size, as a share of its place. A digit's ink is far smaller than its size."""


def has_marks(grid: Grid) -> bool:
    return grid.constraints.kind.has_cages or bool(grid.constraints.kind.marks)


def room_to_solve(grid: Grid) -> float:
    """The least width of the grid."""
    return figure_of(grid.constraints).span * (_CELL_BESIDE_MARKS if has_marks(grid) else _CELL)


def candidate_size(grid: Grid, font: Font) -> float:
    """As a share of a cell."""
    widest = max(font.width(symbol, 1) for symbol in grid.alphabet)
    return pencil_room(grid.constraints).pitch * min(1, 0.8 / widest)


def narrowest_with_candidates(grid: Grid, font: Font, smallest: float) -> float:
    cell = smallest / (candidate_size(grid, font) * _FULLEST_CANDIDATE)
    return cell * figure_of(grid.constraints).span


def candidates(
    grid: Grid, width: float, font: Font, thinnest: float, smallest: float
) -> Iterator[Text]:
    """In each empty cell, the digits that no clue in its houses or its cage rules out."""
    constraints, values = grid.constraints, grid.values
    seen: list[set[int]] = [set() for _ in values]
    for cells in (*(x.cells for x in constraints.houses), *(x.cells for x in constraints.cages)):
        for cell in cells:
            seen[cell].update(values[other] for other in cells)
    room, scale = pencil_room(constraints), scale_of(constraints, width, thinnest)
    size = max(smallest, candidate_size(grid, font) * scale.cell * 0.8)
    for cell, centre in enumerate(figure_of(constraints).cells):
        for digit in range(1, constraints.digits + 1):
            if not values[cell] and digit not in seen[cell]:
                place = scale.point(*room.place(centre, digit))
                yield centred(grid.symbol(digit), font, size, place)


def centred(text: str, font: Font, size: float, centre: Point) -> Text:
    middle = sum(font.extent(text[0])) / 2
    return Text(centre[0] - font.width(text, size) / 2, centre[1] + middle * size, text, font, size)
