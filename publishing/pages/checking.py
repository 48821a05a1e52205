"""The last check before print."""

from gridpress.errors import GridpressError, PuzzleError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from publishing.pages.layout.figure import check_drawable


class UnfitForPrintError(GridpressError):
    """A stored puzzle is not what it was when it was stored."""


def checked_grids(puzzle: Puzzle, symbols: tuple[str, ...] | None, where: str) -> tuple[Grid, Grid]:
    """The grids to draw for a puzzle and its answer, proved again from the very clues drawn."""
    from gridpress.solving import only_solution  # Slow to load.

    try:
        solution = only_solution(clues := Grid.of(puzzle))
        if solution.standard != puzzle.solution:
            raise PuzzleError("the stored answer is not its solution")
    except GridpressError as error:
        words = "the puzzle of {where} is not fit for print: {cause}"
        raise UnfitForPrintError(words, code="unfit", where=where, cause=error.problem) from error
    return clues.in_symbols(symbols), solution.in_symbols(symbols)


def drawable(clues: Grid, where: str) -> Grid:
    """An imported killer may have a cage in pieces, which only its data and its answer can show."""
    try:
        check_drawable(clues.constraints)
    except PuzzleError as error:
        raise UnfitForPrintError(f"the puzzle of {where}: {error}; swap it for another") from error
    return clues
