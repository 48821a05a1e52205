"""Picks the puzzle and its answer among the grids of one record: a line, a row or an object."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from gridpress.formats.entries import Choices, Place, Refusal, Skipped
from gridpress.formats.findings import Finding, Sighting, sighting
from gridpress.formats.guessing.inline import ROUNDED
from gridpress.formats.guessing.names import FieldRole, heading_role
from gridpress.formats.raw import CELLS, SIDE, RawGrid
from gridpress.formats.stated import Stated


class Field(NamedTuple):
    column: int
    name: str
    role: FieldRole | None
    grid: RawGrid

    @property
    def label(self) -> str:
        return repr(self.name[:40]) if self.name else str(self.column + 1)

    def is_chosen(self, choices: Choices) -> bool:
        wanted = (choices.column or "").casefold()
        return self.name.casefold() == wanted or self.column == choices.column_index


def no_clues(
    fields: Sequence[Field], values: Iterable[tuple[str, Any]], rules: Stated
) -> list[Field]:
    """The empty grid, if a record with cages or marks leaves its puzzle out.

    A record whose puzzle cannot be read has not left it out.
    """
    if rules.own is None or rules.own.kind.has_regions:
        return []
    if any(field.role is not FieldRole.ANSWER and not field.grid.complete for field in fields):
        return []
    named = (value for name, value in values if heading_role(name) is FieldRole.PUZZLE)
    if any(value and value != "0" for value in named):
        return []
    return [Field(-1, "puzzle", FieldRole.PUZZLE, RawGrid("." * CELLS, None, rules))]


def read_record(place: Place, fields: Sequence[Field], choices: Choices) -> list[Finding]:
    """`fields` are those of the record that hold a grid; there is at least one."""
    puzzles = _puzzle_fields(fields, choices)
    if not puzzles:
        return [_without_puzzle(place, fields, choices)]
    if len(puzzles) == 1:
        return _with_answer(place, puzzles[0], fields)
    if choices.every_grid:
        return [sighting(place, field.grid) for field in puzzles]
    labels = " and ".join(field.label for field in puzzles[:3])
    cause = (
        f"columns {labels} each hold an unfinished grid; "
        "name the puzzle's with `column`, or take them all with `every_grid`"
    )
    return [Refusal(place, cause)]


def _puzzle_fields(fields: Sequence[Field], choices: Choices) -> list[Field]:
    if choices.column:
        return [field for field in fields if field.is_chosen(choices)]
    unfinished = [field for field in fields if field.grid.unfinished]
    if choices.every_grid:
        return unfinished
    named = [
        field for field in fields if field.role is FieldRole.PUZZLE and not field.grid.complete
    ]
    unnamed = [field for field in unfinished if field.role is None]
    # Beside a field that is named as the puzzle, a fuller copy of it is a saved game.
    return named + [
        field for field in unnamed if not any(field.grid.extends(each.grid) for each in named)
    ]


def _without_puzzle(place: Place, fields: Sequence[Field], choices: Choices) -> Finding:
    if choices.column and (len(fields) > 1 or not fields[0].grid.complete):
        return Refusal(place, f"no puzzle in column {choices.column!r}")
    open_grids = [field.grid for field in fields if field.role in (None, FieldRole.PUZZLE)]
    if flawed := next((grid for grid in open_grids if grid.flaw), None):
        return sighting(place, flawed)
    for field in fields:
        if field.grid.unfinished and not field.grid.flaw:
            hint = "if that is the puzzle, name it with `column`"
            return Refusal(place, f"no puzzle, only column {field.label}; {hint}")
    if open_grids:
        return Sighting(place, open_grids[0])
    return Refusal(place, f"no puzzle, only column {fields[0].label}")


def _with_answer(place: Place, puzzle: Field, fields: Sequence[Field]) -> list[Finding]:
    if puzzle.grid.flaw:
        return [sighting(place, puzzle.grid)]
    answers = [field.grid for field in fields if field is not puzzle and _is_answer(field, puzzle)]
    if not answers:
        return [Sighting(place, puzzle.grid)]
    # Of several complete grids, the others may be the answers to other days' puzzles.
    fitting = (grid for grid in answers if len(answers) == 1 or grid.extends(puzzle.grid))
    answer = next(fitting, answers[0])
    if answer is ROUNDED:
        what = "answers that a spreadsheet rounded to numbers"
        return [Sighting(place, puzzle.grid), Skipped(place, what)]
    if answer.flaw or len(answer.cells) != len(puzzle.grid.cells):
        flaw = answer.flaw or f"{len(answer.cells)} cells, {len(puzzle.grid.cells)} expected"
        return [Refusal(place, f"the given answer is damaged: {flaw}")]
    return [Sighting(place, puzzle.grid, answer.cells)]


def _is_answer(field: Field, puzzle: Field) -> bool:
    if field.role is FieldRole.PUZZLE:
        return field.grid.complete
    if field.role is not None:
        return field.role is FieldRole.ANSWER
    cells, near = field.grid.cells, len(puzzle.grid.cells)
    return field.grid is ROUNDED or ("." not in cells and abs(len(cells) - near) <= SIDE)
