"""A plain picture of one puzzle."""

from typing import Literal

from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import Symbols
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import INCH, Drawing
from publishing.pages.layout.grid import draw_grid

_WIDTH = 4 * INCH
_MARGIN = 6.0


def puzzle_picture(
    puzzle: Puzzle, extension: Literal["svg", "png"], symbols: Symbols | None = None
) -> bytes:
    """The grid and its clues, black on white, four inches square."""
    font = standard_typeface().medium
    grid = draw_grid(Grid.of(puzzle).in_symbols(symbols), _WIDTH - 2 * _MARGIN, font)
    page = Drawing(_WIDTH, _WIDTH, grid.at(_MARGIN, _MARGIN))
    return WRITERS[extension](page, f"Sudoku, {puzzle.level}")
