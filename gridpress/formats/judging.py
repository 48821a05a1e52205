"""Puts an entry of a file to the engine, and turns the engine's objections into refusals."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import gridpress
from gridpress.errors import MultipleSolutionsError, NoSolutionError, PuzzleError
from gridpress.formats.entries import Entry, Place, Refusal, Remark
from gridpress.formats.stated import respell
from gridpress.puzzle.record import Puzzle

if TYPE_CHECKING:
    from gridpress.grading.explaining import Step


@dataclass(frozen=True, slots=True)
class Solved:
    status: Literal["unique", "multiple", "none"]
    solution: str | None
    """In the entry's own symbols."""
    refusal: Refusal | None


@dataclass(frozen=True, slots=True)
class Graded:
    place: Place
    puzzle: Puzzle


def spelled(entry: Entry, cells: str | None = None) -> str:
    """The puzzle, or other cells of its grid, in the entry's own symbols."""
    return respell(cells or entry.puzzle, entry.kind, entry.regions, entry.symbols)


def _rules(entry: Entry) -> dict[str, Any]:
    return {"kind": entry.kind, "regions": entry.regions, "symbols": entry.symbols}


def solve_entry(entry: Entry) -> Solved | Refusal:
    """A refusal if the solver cannot tell how many solutions there are."""
    try:
        solution = gridpress.solve(spelled(entry), **_rules(entry))
    except MultipleSolutionsError as error:
        return Solved("multiple", None, Refusal(entry.place, str(error)))
    except NoSolutionError as error:
        return Solved("none", None, Refusal(entry.place, str(error)))
    except PuzzleError as error:
        return Refusal(entry.place, str(error))
    return Solved("unique", solution, _wrong_answer(entry, solution))


def count_entry(entry: Entry, limit: int) -> int | Refusal:
    try:
        return gridpress.count_solutions(spelled(entry), limit, **_rules(entry))
    except PuzzleError as error:
        return Refusal(entry.place, str(error))


def grade_entry(entry: Entry) -> Puzzle | Refusal:
    try:
        puzzle = gridpress.grade(spelled(entry), **_rules(entry))
    except PuzzleError as error:
        return Refusal(entry.place, str(error))
    return _wrong_answer(entry, spelled(entry, puzzle.solution)) or puzzle


def explain_entry(entry: Entry) -> "list[Step]":
    """For an entry that `grade_entry` has accepted."""
    return gridpress.explain(spelled(entry), **_rules(entry))


def grade_item(item: Entry | Refusal | Remark) -> Graded | Refusal | Remark:
    """Grade an entry, and pass on whatever else a reader gives."""
    if not isinstance(item, Entry):
        return item
    graded = grade_entry(item)
    return graded if isinstance(graded, Refusal) else Graded(item.place, graded)


def cells_of(text: str) -> list[str]:
    """Symbols of two characters have spaces between them."""
    return text.split() if " " in text else list(text)


def _wrong_answer(entry: Entry, solution: str) -> Refusal | None:
    """Blanks in an answer are no fault: some files give only the digits to be found."""
    if entry.answer is None:
        return None
    pairs = zip(cells_of(spelled(entry, entry.answer)), cells_of(solution), strict=True)
    for cell, (given, right) in enumerate(pairs):
        if given not in (".", right):
            where = entry.geometry.cell_name(cell)
            cause = f"the given answer does not match: {where} is {right}, not {given}"
            return Refusal(entry.place, cause)
    return None
