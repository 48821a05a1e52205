"""The last check before print."""

from dataclasses import replace

import gridpress
from gridpress.errors import GridpressError
from gridpress.puzzle.record import Puzzle
from publishing.pages.layout.grid import Grid


class UnfitForPrintError(GridpressError):
    """A stored puzzle is not what it was when it was stored."""


def checked_grids(puzzle: Puzzle, symbols: tuple[str, ...] | None, where: str) -> tuple[Grid, Grid]:
    """The grids to draw for a puzzle and its answer, proved again from the very clues drawn."""
    clues = Grid(puzzle.kind, puzzle.puzzle, symbols, puzzle.regions)
    try:
        solution = gridpress.solve(clues.cells, kind=clues.kind, regions=clues.regions)
    except GridpressError as error:
        raise _unfit(where, str(error)) from error
    if solution != puzzle.solution:
        raise _unfit(where, "the stored answer is not its solution")
    return clues, replace(clues, cells=solution)


def _unfit(where: str, reason: str) -> UnfitForPrintError:
    return UnfitForPrintError(
        f"the puzzle of {where} is not fit for print: {reason}. "
        "`gridpress verify` checks all stored puzzles"
    )
