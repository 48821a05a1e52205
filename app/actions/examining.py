"""Solving, counting and grading a user's own puzzles. These need no database, and store nothing.

`known` is what `solve_many` gave for the puzzle.
"""

from typing import Any, Literal

from gridpress.errors import MultipleSolutionsError, NoSolutionError, PuzzleError
from gridpress.grading.grade import grade_grid, only_solution, solution_count
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

Uniqueness = Literal["unique", "multiple", "none"]


def kinds() -> list[dict[str, Any]]:
    """What can be generated. `clues` has the usual fewest and most of each level."""
    return [{"kind": x.name, "levels": list(x.clues), "clues": x.clues} for x in KINDS.values()]


def solve(clues: Grid, known: bytes | None = None) -> tuple[dict[str, Any], Grid | PuzzleError]:
    """The record, and the solution or why there is no single one.

    Raises `SearchLimitError` if the solver cannot tell how many there are.
    """
    try:
        solution = only_solution(clues, known)
    except (MultipleSolutionsError, NoSolutionError) as error:
        status = "none" if isinstance(error, NoSolutionError) else "multiple"
        return clues.as_dict() | {"status": status, "solution": None}, error
    return clues.as_dict() | {"status": "unique", "solution": solution.text}, solution


def count(clues: Grid, limit: int, known: bytes | None = None) -> dict[str, Any]:
    solutions = solution_count(clues, limit, known)
    return clues.as_dict() | {"solutions": solutions, "exact": solutions < limit}


def grade(
    clues: Grid, language: str | None, answer: bytes | None = None, known: bytes | None = None
) -> dict[str, Any]:
    """The puzzle's record. With a language, it has the steps of the solve too."""
    record = graded(clues, answer, known).as_dict()
    if language is None:
        return record
    return record | {"steps": [step.as_dict() for step in steps_of(clues, language)]}


def graded(clues: Grid, answer: bytes | None, known: bytes | None = None) -> Puzzle:
    puzzle = grade_grid(clues, known)
    check_answer(clues.holding(puzzle.solution), answer)
    return puzzle


def check_answer(solution: Grid, answer: bytes | None) -> None:
    """Blanks in an answer are no fault: some files give only the digits to be found."""
    for cell, (given, right) in enumerate(zip(answer or b"", solution.values, strict=False)):
        if given not in (0, right):
            raise PuzzleError(
                f"the given answer does not match: {solution.constraints.cell_name(cell)} is "
                f"{solution.symbol(right)}, not {solution.symbol(given)}"
            )
