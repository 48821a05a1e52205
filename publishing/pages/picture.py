"""A plain picture of one puzzle."""

from typing import Literal

from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import Symbols, symbols_for
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import INCH, Drawing
from publishing.pages.layout.grid import Grid, draw_grid

_WIDTH = 4 * INCH
_MARGIN = 6.0


def puzzle_picture(
    puzzle: Puzzle, extension: Literal["svg", "png"], symbols: Symbols | None = None
) -> bytes:
    """The grid and its clues, black on white, four inches square."""
    font = standard_typeface().medium
    alphabet = symbols_for(symbols, kind_named(puzzle.kind).size)
    clues = Grid(puzzle.kind, puzzle.puzzle, alphabet, puzzle.regions)
    grid = draw_grid(clues, _WIDTH - 2 * _MARGIN, font)
    page = Drawing(_WIDTH, _WIDTH, grid.at(_MARGIN, _MARGIN))
    return WRITERS[extension](page, f"Sudoku, {puzzle.level}")
