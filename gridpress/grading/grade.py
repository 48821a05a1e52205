"""Grade a puzzle."""

from gridpress.engine.solver import Grade, solver_for
from gridpress.grading.levels import level_of
from gridpress.grading.minutes import estimate
from gridpress.puzzle.constraints import Geometry
from gridpress.puzzle.fingerprint import fingerprint_of
from gridpress.puzzle.grid import Notation, to_text
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import Symbols
from gridpress.puzzle.symmetry import symmetry_of
from gridpress.solving import only_solution


def grade(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> Puzzle:
    """Rate a puzzle, which must have exactly one solution. The record has the standard symbols."""
    notation = Notation.of(text, kind, regions, symbols)
    geometry, clues = notation.geometry, notation.read(text)
    solution = only_solution(clues, notation)
    graded = solver_for(geometry).grade(clues)
    return describe(geometry, clues, solution, graded, symmetry_of(clues, geometry.size))


def describe(
    geometry: Geometry, clues: bytes, solution: bytes, graded: Grade, symmetry: str
) -> Puzzle:
    rating, minutes = graded.tenths / 10, None
    if geometry.rules.is_classic:  # No human times are known for any other kind.
        minutes = estimate(rating, solver_for(geometry).effort(clues, solution))
    return Puzzle(
        kind=geometry.kind,
        puzzle=to_text(clues),
        solution=to_text(solution),
        clues=len(clues) - clues.count(0),
        symmetry=symmetry,
        level=level_of(rating).name,
        rating=rating,
        rating_exact=graded.exact,
        minutes=minutes,
        techniques=graded.techniques,
        fingerprint=fingerprint_of(clues, geometry),
        regions=geometry.regions,
    )
