"""A plain picture of one puzzle."""

from typing import Literal

from gridpress.puzzle import Puzzle
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import INCH, Drawing
from publishing.layout.grid import Grid, draw_grid

_WIDTH = 4 * INCH
_MARGIN = 6.0


def puzzle_picture(puzzle: Puzzle, extension: Literal["svg", "png"]) -> bytes:
    """The grid and its clues, black on white, four inches square."""
    font = standard_typeface().medium
    grid = draw_grid(Grid(puzzle.kind, puzzle.puzzle), _WIDTH - 2 * _MARGIN, font)
    page = Drawing(_WIDTH, _WIDTH, grid.at(_MARGIN, _MARGIN))
    return WRITERS[extension](page, f"Sudoku, {puzzle.level}")
