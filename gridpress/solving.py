"""Solve a grid, or count its solutions."""

from numbers import Integral

from gridpress.engine.solver import solver_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError
from gridpress.puzzle.grid import Grid

MOST_SOLUTIONS = 10_000_000
"""The highest limit of a count."""


def solution_count(grid: Grid, limit: int = 2) -> int:
    if not isinstance(limit, Integral) or not 1 <= limit <= MOST_SOLUTIONS:
        raise RequestError(f"the limit must be from 1 to {MOST_SOLUTIONS:,}, not {limit!r}")
    return 0 if grid.clash() else solver_for(grid.constraints).solve(grid.values, int(limit))[0]


def only_solution(grid: Grid) -> Grid:
    if reason := grid.clash():
        raise NoSolutionError(reason)
    found, solutions = solver_for(grid.constraints).solve(grid.values, 2)
    if found == 0:
        raise NoSolutionError("no solution: no clues clash, but no grid fits them all")
    if found > 1:
        one, other = solutions
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        choices = " or ".join(map(grid.symbol, sorted((one[cell], other[cell]))))
        raise MultipleSolutionsError(
            f"several solutions: {grid.constraints.cell_name(cell)} can be {choices}",
            tuple(grid.holding(each).text for each in solutions),
        )
    return grid.holding(solutions[0])
