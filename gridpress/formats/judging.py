"""Puts an entry of a file to the engine, and turns the engine's objections into refusals."""

from dataclasses import dataclass
from typing import Literal

import gridpress
from gridpress.errors import MultipleSolutionsError, PuzzleError
from gridpress.formats.entries import Entry, Place, Refusal, Remark
from gridpress.formats.grids import cell_name
from gridpress.puzzle import Puzzle


@dataclass(frozen=True, slots=True)
class Solved:
    status: Literal["unique", "multiple", "none"]
    solution: str | None
    refusal: Refusal | None


@dataclass(frozen=True, slots=True)
class Graded:
    place: Place
    puzzle: Puzzle


def solve_entry(entry: Entry, kind: str | None) -> Solved:
    try:
        solution = gridpress.solve(entry.puzzle, kind=kind)
    except MultipleSolutionsError as error:
        return Solved("multiple", None, Refusal(entry.place, str(error)))
    except PuzzleError as error:
        return Solved("none", None, Refusal(entry.place, str(error)))
    return Solved("unique", solution, _wrong_answer(entry, solution))


def grade_entry(entry: Entry, kind: str | None) -> Puzzle | Refusal:
    try:
        puzzle = gridpress.grade(entry.puzzle, kind=kind)
    except PuzzleError as error:
        return Refusal(entry.place, str(error))
    return _wrong_answer(entry, puzzle.solution) or puzzle


def grade_item(item: Entry | Refusal | Remark, kind: str | None) -> Graded | Refusal | Remark:
    """Grade an entry, and pass on whatever else a reader gives."""
    if not isinstance(item, Entry):
        return item
    graded = grade_entry(item, kind)
    return graded if isinstance(graded, Refusal) else Graded(item.place, graded)


def _wrong_answer(entry: Entry, solution: str) -> Refusal | None:
    """Blanks in an answer are no fault: some files give only the digits to be found."""
    for cell, (given, right) in enumerate(zip(entry.answer or solution, solution, strict=True)):
        if given not in (".", right):
            cause = f"the given answer does not match: {cell_name(cell)} is {right}, not {given}"
            return Refusal(entry.place, cause)
    return None
