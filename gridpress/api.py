"""The public functions that take a puzzle as text. Each makes a `Grid` of it at once."""

from gridpress.grading.fingerprints import fingerprint_of
from gridpress.grading.grade import grade_grid, only_solution, solution_count
from gridpress.grading.hints import Hint, next_hint
from gridpress.grading.steps import Step, steps_of
from gridpress.puzzle.grid import Grid, Symbols
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.rules.rule import Items


def solve(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
) -> str:
    """The one solution. Raises `NoSolutionError` or `MultipleSolutionsError` otherwise."""
    return only_solution(Grid.read(text, kind, regions, symbols, cages, marks)).text


def count_solutions(
    text: str,
    limit: int = 2,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
) -> int:
    """How many grids fit the clues. The count stops at `limit`."""
    return solution_count(Grid.read(text, kind, regions, symbols, cages, marks), limit)


def grade(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
) -> Puzzle:
    """Rate a puzzle, which must have exactly one solution. The record has the standard symbols."""
    return grade_grid(Grid.read(text, kind, regions, symbols, cages, marks))


def fingerprint(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
) -> str:
    """32 hexadecimal digits that two grids share when their kind takes them for the same."""
    return fingerprint_of(Grid.read(text, kind, regions, symbols, cages, marks))


def explain(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
    language: str = "en",
) -> list[Step]:
    """The steps that `grade` takes. They stop short if the rating is only a lower bound."""
    return steps_of(Grid.read(text, kind, regions, symbols, cages, marks), language)


def hint(
    text: str,
    grid: str | None = None,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
    cages: Items | None = None,
    marks: Items | None = None,
    language: str = "en",
) -> Hint | None:
    """The simplest next move in `grid`, which holds a solver's entries; None once it is full.

    A wrong entry raises `PuzzleError`, naming the cell.
    """
    clues = Grid.read(text, kind, regions, symbols, cages, marks)
    return next_hint(clues, clues.values if grid is None else clues.reading(grid).values, language)
