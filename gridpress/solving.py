"""Solve a puzzle, or count its solutions."""

from gridpress.engine.workshop import workshop_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError
from gridpress.geometry import Geometry, geometry_of
from gridpress.notation import clash, to_text, to_values

MOST_SOLUTIONS = 10_000_000
"""The highest limit of a count, which takes a few seconds to reach."""


def solve(text: str, *, kind: str | None = None) -> str:
    """The one solution. Raises `NoSolutionError` or `MultipleSolutionsError` otherwise."""
    geometry = geometry_of(kind)
    return to_text(only_solution(to_values(text, geometry), geometry))


def count_solutions(text: str, limit: int = 2, *, kind: str | None = None) -> int:
    """How many grids fit the clues. The count stops at `limit`."""
    if not isinstance(limit, int) or not 1 <= limit <= MOST_SOLUTIONS:
        raise RequestError(f"the limit must be from 1 to {MOST_SOLUTIONS:,}, not {limit!r}")
    geometry = geometry_of(kind)
    clues = to_values(text, geometry)
    return 0 if clash(clues, geometry) else workshop_for(geometry).solve(clues, limit)[0]


def only_solution(clues: bytes, geometry: Geometry) -> bytes:
    if reason := clash(clues, geometry):
        raise NoSolutionError(reason)
    found, solutions = workshop_for(geometry).solve(clues, 2)
    if found == 0:
        raise NoSolutionError("no solution: no clues clash, but no grid fits them all")
    if found > 1:
        one, other = map(to_text, solutions)
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        choices = " or ".join(sorted(one[cell] + other[cell]))
        raise MultipleSolutionsError(
            f"several solutions: {geometry.cell_name(cell)} can be {choices}", (one, other)
        )
    return solutions[0]
