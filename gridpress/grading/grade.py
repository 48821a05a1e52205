"""Grade a puzzle."""

from gridpress.engine.solver import Grade, solver_for
from gridpress.grading.levels import level_of
from gridpress.grading.minutes import estimate
from gridpress.puzzle.fingerprint import fingerprint_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import to_text
from gridpress.puzzle.symmetry import symmetry_of
from gridpress.solving import only_solution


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
