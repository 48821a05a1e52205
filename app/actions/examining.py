"""Solving and grading a user's own puzzles. Nothing is stored."""

from dataclasses import dataclass
from typing import Any, Literal

from gridpress.errors import MultipleSolutionsError, NoSolutionError, PuzzleError
from gridpress.formats.entries import Entry, Place, Refusal, Remark
from gridpress.grading.grade import grade_grid, only_solution, solution_count
from gridpress.grading.steps import Step
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.record import Puzzle

Status = Literal["unique", "multiple", "none"]


@dataclass(frozen=True, slots=True)
class Solved:
    clues: Grid
    status: Status
    solution: Grid | None = None
    reason: str | None = None
    """Why there is no one solution."""

    def as_dict(self) -> dict[str, Any]:
        solution = self.solution and self.solution.text
        return {"puzzle": self.clues.text, "status": self.status, "solution": solution}


@dataclass(frozen=True, slots=True)
class Graded:
    place: Place
    puzzle: Puzzle


def solve_grid(clues: Grid) -> Solved:
    """Raises `SearchLimitError` if the solver cannot tell how many solutions there are."""
    try:
        return Solved(clues, "unique", only_solution(clues))
    except MultipleSolutionsError as error:
        return Solved(clues, "multiple", reason=str(error))
    except NoSolutionError as error:
        return Solved(clues, "none", reason=str(error))


def count_record(clues: Grid, limit: int) -> dict[str, Any]:
    solutions = solution_count(clues, limit)
    return {"puzzle": clues.text, "solutions": solutions, "exact": solutions < limit}


def graded_record(puzzle: Puzzle, steps: list[Step] | None) -> dict[str, Any]:
    return puzzle.as_dict() | ({} if steps is None else {"steps": [s.as_dict() for s in steps]})


def grade_entry(entry: Entry) -> Puzzle:
    puzzle = grade_grid(entry.grid)
    check_answer(entry, to_values(puzzle.solution))
    return puzzle


def grade_item(item: Entry | Refusal | Remark) -> Graded | Refusal | Remark:
    """Grade an entry, and pass on whatever else a reader gives."""
    if not isinstance(item, Entry):
        return item
    try:
        return Graded(item.place, grade_entry(item))
    except PuzzleError as error:
        return Refusal(item.place, str(error))


def check_answer(entry: Entry, solution: bytes) -> None:
    """Blanks in an answer are no fault: some files give only the digits to be found."""
    grid = entry.grid
    for cell, (given, right) in enumerate(zip(entry.answer or solution, solution, strict=True)):
        if given not in (0, right):
            raise PuzzleError(
                f"the given answer does not match: {grid.constraints.cell_name(cell)} is "
                f"{grid.symbol(right)}, not {grid.symbol(given)}"
            )
