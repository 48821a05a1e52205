"""Tells the puzzle of one record, a row or an object, from its answer and its saved games."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gridpress.formats.entries import Place, ReadOptions, Refusal, Unread, advised
from gridpress.formats.findings import CELLS, SIDE, Finding, RawGrid, Skipped, beside, sighting
from gridpress.formats.guessing import names
from gridpress.formats.guessing.lines import ROUNDED
from gridpress.formats.guessing.names import FieldRole, role_of
from gridpress.formats.guessing.unread import in_prose, left_of, not_clues
from gridpress.puzzle.kinds import Kind


class GridField(NamedTuple):
    column: int
    name: str
    role: FieldRole | None
    grid: RawGrid

    @property
    def label(self) -> str:
        return repr(self.name[:40]) if self.name else str(self.column + 1)


class SortedFields:
    """Sorts named values into the rules, the grids and the rest. Raises `RequestError`."""

    def __init__(
        self,
        values: Sequence[tuple[str, Any]],
        choices: ReadOptions,
        grids_in: Callable[[Any, ReadOptions], list[RawGrid]],
    ) -> None:
        rules = names.declared_rules(values, choices.rules)
        self.values, self.has_rules = values, rules != choices.rules
        self.choices = choices._replace(rules=rules) if self.has_rules else choices
        self.fields: list[GridField] = []
        self.rest: list[int] = []
        """The columns with neither."""
        for column, (name, value) in enumerate(values):
            if not (rules.own and names.holds_rules(name, rules)):
                grids = grids_in(value, self.choices) if names.declares(name) != "regions" else []
                self.fields += [GridField(column, name, role_of(name), grid) for grid in grids]
                self.rest += [] if grids else [column]
        if (
            rules.own
            and rules.own is not choices.rules.own
            and rules.own.kind.brings != ("regions",)
        ):
            self._add_empty_grid(rules.own.kind)

    def _add_empty_grid(self, shape: Kind) -> None:
        """With cages or marks the puzzle may be left out. One that cannot be read is not."""
        named = (x for name, x in self.values if names.heading_role(name) is FieldRole.PUZZLE)
        only_answers = all(x.role is FieldRole.ANSWER or x.grid.complete for x in self.fields)
        if only_answers and not any(value and value != "0" for value in named):
            empty = RawGrid("." * shape.cell_count, None, self.choices.rules)
            self.fields.append(GridField(-1, "puzzle", FieldRole.PUZZLE, empty))

    def left_in(self, columns: Sequence[int]) -> list[Unread]:
        return [x for column in columns for x in left_of(*self.values[column], self.choices.rules)]


def read_record(
    place: Place, fields: Sequence[GridField], left: Sequence[Unread], choices: ReadOptions
) -> list[Finding]:
    """`fields` are those that hold a grid, at least one. `left` is what the others may say."""
    puzzles = _puzzle_fields(fields, choices)
    left = [*left, *(each for field in fields if field.name for each in in_prose(field.name))]
    others = (x for x in fields if [x] != puzzles and len(fields) > 1 and _is_no_grid(x))
    left += (Unread(f"the field {field.label} holds cells or marks") for field in others)
    if len(puzzles) == 1:
        found = _with_answer(place, puzzles[0], fields)
    elif not puzzles:
        found = [_without_puzzle(place, fields, choices)]
    elif choices.every_grid:
        found = [sighting(place, field.grid) for field in puzzles]
    else:
        labels = " and ".join(field.label for field in puzzles[:3])
        advice = "name the puzzle's with {@column}, or take them all with {@every_grid}"
        found = [Refusal(place, advised(f"columns {labels} each hold an unfinished grid", advice))]
    return beside(left, found)


def _is_no_grid(field: GridField) -> bool:
    """Whether it has a grid's size, but cannot be a puzzle, an answer or a saved game."""
    if field.role is FieldRole.PUZZLE or names.is_about_the_solve(field.name):
        return False
    if (grid := field.grid).flaw:
        return len(grid.cells) in (0, CELLS) and grid is not ROUNDED
    return not_clues(grid.rows) is not None


def _puzzle_fields(fields: Sequence[GridField], choices: ReadOptions) -> list[GridField]:
    if wanted := (choices.column or "").casefold():
        return [
            x for x in fields if x.name.casefold() == wanted or x.column == choices.column_index
        ]
    unfinished = [field for field in fields if field.grid.unfinished]
    if choices.every_grid:
        return unfinished
    named = [x for x in fields if x.role is FieldRole.PUZZLE and not x.grid.complete]
    unnamed = [field for field in unfinished if field.role is None]
    # Beside a field that is named as the puzzle, a fuller copy of it is a saved game.
    return named + [x for x in unnamed if not any(x.grid.extends(each.grid) for each in named)]


def _without_puzzle(place: Place, fields: Sequence[GridField], choices: ReadOptions) -> Finding:
    if choices.column and (len(fields) > 1 or not fields[0].grid.complete):
        return Refusal(place, f"no puzzle in column {choices.column!r}")
    open_grids = [field.grid for field in fields if field.role in (None, FieldRole.PUZZLE)]
    flawed = [grid for grid in open_grids if grid.flaw]
    for field in fields:
        if field.grid.unfinished and not field.grid.flaw and not flawed:
            hint = "if that is the puzzle, name it with {@column}"
            return Refusal(place, advised(f"no puzzle, only column {field.label}", hint))
    if open_grids:
        return sighting(place, (flawed or open_grids)[0])
    return Refusal(place, f"no puzzle, only column {fields[0].label}")


def _with_answer(place: Place, puzzle: GridField, fields: Sequence[GridField]) -> list[Finding]:
    answers = [field.grid for field in fields if field is not puzzle and _is_answer(field, puzzle)]
    # Of several complete grids, the others may be the answers to other days' puzzles.
    fitting = [grid for grid in answers if len(answers) > 1 and grid.extends(puzzle.grid)]
    answer = next(iter(fitting or answers), None)
    if answer is ROUNDED:
        what = "answers that a spreadsheet rounded to numbers"
        return [sighting(place, puzzle.grid), Skipped(place, what)]
    return [sighting(place, puzzle.grid, answer)]


def _is_answer(field: GridField, puzzle: GridField) -> bool:
    if field.role is FieldRole.PUZZLE:
        return field.grid.complete
    if field.role is not None:
        return field.role is FieldRole.ANSWER
    cells, near = field.grid.cells, len(puzzle.grid.cells)
    return field.grid is ROUNDED or ("." not in cells and abs(len(cells) - near) <= SIDE)
