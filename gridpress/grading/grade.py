"""Solve a grid, count its solutions, or grade it."""

from numbers import Integral

from gridpress.engine.solver import Grade, solver_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError
from gridpress.grading.fingerprint import fingerprint_of
from gridpress.puzzle.difficulty import estimate
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.patterns import symmetry_of
from gridpress.puzzle.ratings import level_of
from gridpress.puzzle.record import Puzzle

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


def grade_grid(clues: Grid) -> Puzzle:
    solution = only_solution(clues)
    graded = solver_for(clues.constraints).grade(clues.values)
    symmetry = symmetry_of(clues)
    return describe(clues, solution.values, graded, symmetry)


def describe(clues: Grid, solution: bytes, graded: Grade, symmetry: str) -> Puzzle:
    rating, minutes = graded.tenths / 10, None
    if clues.constraints.kind.is_classic:  # No human times are known for any other kind.
        minutes = estimate(rating, solver_for(clues.constraints).effort(clues.values, solution))
    return Puzzle(
        kind=clues.kind,
        puzzle=clues.standard,
        solution=to_text(solution),
        clues=len(solution) - clues.values.count(0),
        symmetry=symmetry,
        level=level_of(rating).name,
        rating=rating,
        rating_exact=graded.exact,
        minutes=minutes,
        techniques=graded.techniques,
        edited=graded.edited,
        fingerprint=fingerprint_of(clues),
        **clues.constraints.own_fields(),
    )
