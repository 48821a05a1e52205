"""Grade a puzzle, and fingerprint it."""

import hashlib

from gridpress.engine.workshop import Grade, Workshop, workshop_for
from gridpress.geometry import geometry_of
from gridpress.levels import level_of
from gridpress.minutes import estimate
from gridpress.notation import to_text, to_values
from gridpress.puzzle import Puzzle
from gridpress.solving import only_solution
from gridpress.symmetry import symmetry_of


def grade(text: str, *, kind: str | None = None) -> Puzzle:
    """Rate a puzzle, which must have exactly one solution."""
    geometry = geometry_of(kind)
    clues = to_values(text, geometry)
    solution = only_solution(clues, geometry)
    workshop = workshop_for(geometry)
    symmetry = symmetry_of(clues, geometry.size)
    return describe(workshop, clues, solution, workshop.grade(clues), symmetry)


def fingerprint(text: str, *, kind: str | None = None) -> str:
    """32 hexadecimal digits that two grids share exactly when one is the other in disguise."""
    geometry = geometry_of(kind)
    return _fingerprint(workshop_for(geometry), to_values(text, geometry))


def _fingerprint(workshop: Workshop, clues: bytes) -> str:
    form = f"{workshop.geometry.kind}:{to_text(workshop.canonical_form(clues))}"
    return hashlib.sha256(form.encode()).hexdigest()[:32]


def describe(
    workshop: Workshop, clues: bytes, solution: bytes, graded: Grade, symmetry: str
) -> Puzzle:
    rating = graded.tenths / 10
    return Puzzle(
        kind=workshop.geometry.kind,
        puzzle=to_text(clues),
        solution=to_text(solution),
        clues=len(clues) - clues.count(0),
        symmetry=symmetry,
        level=level_of(rating).name,
        rating=rating,
        rating_exact=graded.exact,
        minutes=estimate(rating, workshop.effort(clues, solution)),
        techniques=graded.techniques,
        fingerprint=_fingerprint(workshop, clues),
    )
