"""Solve a puzzle, or count its solutions."""

from numbers import Integral

from gridpress.engine.solver import solver_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError
from gridpress.puzzle.grid import Notation
from gridpress.puzzle.symbols import Symbols

MOST_SOLUTIONS = 10_000_000
"""The highest limit of a count."""


def solve(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> str:
    """The one solution. Raises `NoSolutionError` or `MultipleSolutionsError` otherwise."""
    notation = Notation.of(text, kind, regions, symbols)
    return notation.write(only_solution(notation.read(text), notation))


def count_solutions(
    text: str,
    limit: int = 2,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> int:
    """How many grids fit the clues. The count stops at `limit`."""
    if not isinstance(limit, Integral) or not 1 <= limit <= MOST_SOLUTIONS:
        raise RequestError(f"the limit must be from 1 to {MOST_SOLUTIONS:,}, not {limit!r}")
    notation = Notation.of(text, kind, regions, symbols)
    clues = notation.read(text)
    if notation.clash(clues):
        return 0
    return solver_for(notation.geometry).solve(clues, int(limit))[0]


def only_solution(clues: bytes, notation: Notation) -> bytes:
    if reason := notation.clash(clues):
        raise NoSolutionError(reason)
    found, solutions = solver_for(notation.geometry).solve(clues, 2)
    if found == 0:
        raise NoSolutionError("no solution: no clues clash, but no grid fits them all")
    if found > 1:
        one, other = solutions
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        choices = " or ".join(map(notation.symbol, sorted((one[cell], other[cell]))))
        raise MultipleSolutionsError(
            f"several solutions: {notation.geometry.cell_name(cell)} can be {choices}",
            tuple(map(notation.write, solutions)),
        )
    return solutions[0]
