"""Solving, counting and grading a user's own puzzles. These need no database, and store nothing."""

from dataclasses import dataclass
from typing import Any, Literal

from gridpress.errors import MultipleSolutionsError, NoSolutionError, PuzzleError
from gridpress.formats.entries import Entry, Place, Refusal, Remark
from gridpress.grading.grade import grade_grid, only_solution, solution_count
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle

Uniqueness = Literal["unique", "multiple", "none"]


@dataclass(frozen=True, slots=True)
class GradedEntry:
    place: Place
    puzzle: Puzzle


def solve(clues: Grid) -> tuple[dict[str, Any], Grid | PuzzleError]:
    """The record, and the solution or why there is no single one.

    Raises `SearchLimitError` if the solver cannot tell how many there are.
    """
    try:
        solution = only_solution(clues)
    except (MultipleSolutionsError, NoSolutionError) as error:
        status = "none" if isinstance(error, NoSolutionError) else "multiple"
        return clues.as_dict() | {"status": status, "solution": None}, error
    return clues.as_dict() | {"status": "unique", "solution": solution.text}, solution


def count(clues: Grid, limit: int) -> dict[str, Any]:
    solutions = solution_count(clues, limit)
    return clues.as_dict() | {"solutions": solutions, "exact": solutions < limit}


def grade(clues: Grid, language: str | None, answer: bytes | None = None) -> dict[str, Any]:
    """The puzzle's record. With a language, it has the steps of the solve too."""
    puzzle = grade_grid(clues)
    check_answer(clues.holding(puzzle.solution), answer)
    if language is None:
        return puzzle.as_dict()
    return puzzle.as_dict() | {"steps": [step.as_dict() for step in steps_of(clues, language)]}


def grade_item(item: Entry | Refusal | Remark) -> GradedEntry | Refusal | Remark:
    """Grade an entry, and pass on whatever else a reader gives."""
    if not isinstance(item, Entry):
        return item
    try:
        puzzle = grade_grid(item.grid)
        check_answer(item.grid.holding(puzzle.solution), item.answer)
    except PuzzleError as error:
        return Refusal(item.place, error.problem)
    return GradedEntry(item.place, puzzle)


def check_answer(solution: Grid, answer: bytes | None) -> None:
    """Blanks in an answer are no fault: some files give only the digits to be found."""
    for cell, (given, right) in enumerate(zip(answer or b"", solution.values, strict=False)):
        if given not in (0, right):
            raise PuzzleError(
                f"the given answer does not match: {solution.constraints.cell_name(cell)} is "
                f"{solution.symbol(right)}, not {solution.symbol(given)}"
            )
