"""Tells puzzles from their answers and saved games: within one record, and then in a file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from gridpress.errors import RequestError
from gridpress.formats.entries import (
    COMPLETE,
    Entry,
    FormatError,
    Place,
    ReadOptions,
    Refusal,
    Skipped,
    Stated,
    Unread,
    advised,
)
from gridpress.formats.findings import (
    CELLS,
    SIDE,
    Annex,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    beside,
    sighting,
)
from gridpress.formats.guessing.lines import ROUNDED
from gridpress.formats.guessing.names import (
    FieldRole,
    heading_role,
    is_about_the_solve,
    mentions_answers,
)
from gridpress.formats.unread import (
    REGIONS,
    Headings,
    are_regions,
    as_parts,
    in_prose,
    not_clues,
    objection,
    other_rules,
    with_cause,
)
from gridpress.puzzle.grid import to_values
from gridpress.puzzle.kinds import KINDS

SAVED_GAME = "saved games"
_MOST_PARTS = 5
_LARGEST_SMALL = max(kind.digits for kind in KINDS.values() if kind.is_small)


class GridField(NamedTuple):
    column: int
    name: str
    role: FieldRole | None
    grid: RawGrid

    @property
    def label(self) -> str:
        return repr(self.name[:40]) if self.name else str(self.column + 1)

    def is_chosen(self, choices: ReadOptions) -> bool:
        wanted = (choices.column or "").casefold()
        return self.name.casefold() == wanted or self.column == choices.column_index


def no_clues(
    fields: Sequence[GridField], values: Iterable[tuple[str, Any]], rules: Stated
) -> list[GridField]:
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
    return [GridField(-1, "puzzle", FieldRole.PUZZLE, RawGrid("." * CELLS, None, rules))]


def read_record(place: Place, fields: Sequence[GridField], choices: ReadOptions) -> list[Finding]:
    """`fields` are those of the record that hold a grid; there is at least one."""
    left = [each for field in fields for each in in_prose(field.name)]
    for field in fields if len(fields) > 1 else ():
        is_known = field.role is FieldRole.PUZZLE or is_about_the_solve(field.name)
        if not is_known and _is_no_grid(field.grid):
            left.append(Unread(f"the field {field.label} holds cells or marks"))
    return beside(left, _in_record(place, fields, choices))


def _is_no_grid(grid: RawGrid) -> bool:
    """Whether it has a grid's size, but cannot be a puzzle, an answer or a saved game."""
    if grid.flaw:
        return len(grid.cells) in (0, CELLS) and grid is not ROUNDED
    return not_clues(grid.rows) is not None


def _in_record(place: Place, fields: Sequence[GridField], choices: ReadOptions) -> list[Finding]:
    puzzles = _puzzle_fields(fields, choices)
    if not puzzles:
        return [_without_puzzle(place, fields, choices)]
    if len(puzzles) == 1:
        return _with_answer(place, puzzles[0], fields)
    if choices.every_grid:
        return [sighting(place, field.grid) for field in puzzles]
    labels = " and ".join(field.label for field in puzzles[:3])
    advice = "name the puzzle's with {@column}, or take them all with {@every_grid}"
    return [Refusal(place, advised(f"columns {labels} each hold an unfinished grid", advice))]


def _puzzle_fields(fields: Sequence[GridField], choices: ReadOptions) -> list[GridField]:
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


def _without_puzzle(place: Place, fields: Sequence[GridField], choices: ReadOptions) -> Finding:
    if choices.column and (len(fields) > 1 or not fields[0].grid.complete):
        return Refusal(place, f"no puzzle in column {choices.column!r}")
    open_grids = [field.grid for field in fields if field.role in (None, FieldRole.PUZZLE)]
    if flawed := next((grid for grid in open_grids if grid.flaw), None):
        return sighting(place, flawed)
    for field in fields:
        if field.grid.unfinished and not field.grid.flaw:
            hint = "if that is the puzzle, name it with {@column}"
            return Refusal(place, advised(f"no puzzle, only column {field.label}", hint))
    if open_grids:
        return Sighting(place, open_grids[0])
    return Refusal(place, f"no puzzle, only column {fields[0].label}")


def _with_answer(place: Place, puzzle: GridField, fields: Sequence[GridField]) -> list[Finding]:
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


def _is_answer(field: GridField, puzzle: GridField) -> bool:
    if field.role is FieldRole.PUZZLE:
        return field.grid.complete
    if field.role is not None:
        return field.role is FieldRole.ANSWER
    cells, near = field.grid.cells, len(puzzle.grid.cells)
    return field.grid is ROUNDED or ("." not in cells and abs(len(cells) - near) <= SIDE)


def entries_in(
    findings: Iterable[Finding], choices: ReadOptions
) -> Iterator[Entry | Refusal | Skipped]:
    pairing = _Pairing(choices)
    try:
        for finding in findings:
            yield from pairing.take(finding)
    except FormatError:
        yield from pairing.end()
        raise
    yield from pairing.end()


class _Pairing:
    """Holds each puzzle back until it is clear that no answer to it follows."""

    def __init__(self, choices: ReadOptions) -> None:
        self._choices = choices
        self._held: Sighting | None = None
        self._heading = ""
        self._answers_announced = False
        self._answers_pending = False
        self._after_refusal = False
        self._last_side = 0
        self._headings = Headings()
        self._first: list[Sighting] | None = None if choices.every_grid else []
        """A file's first puzzles wait for each other, as they may be the parts of one."""

    def take(self, finding: Finding) -> Iterator[Entry | Refusal | Skipped]:
        match finding:
            case Sighting(place, grid) if are_regions(grid):
                yield from self.take(Annex(place, REGIONS))
            case Annex(place, annex):
                if self._headings.add([annex]):
                    self._note([annex])
                    yield from self.take(Refusal(place, advised(annex.what, annex.advice)))
            case Sighting() if self._is_fragment(finding, self._last_side):
                yield from self.take(_fragment(finding))
            case Sighting():
                yield from self._give_up_fragment(self._unstated_side(finding))
                self._last_side = finding.grid.side
                read = self._complete if finding.grid.complete else self._unfinished
                outcomes = list(read(finding))
                # A heading that is not about the puzzle before it opens a whole section.
                refused = any(isinstance(outcome, Refusal) for outcome in outcomes)
                if not refused or self._role() is not FieldRole.OTHER:
                    self._heading = ""
                self._after_refusal = False
                yield from outcomes
            case LooseText(place, text, expected):
                if place.line is None:  # Another sheet begins.
                    yield from self.end()
                self._note(self._headings.read(text))
                self._heading = text
                self._answers_announced |= mentions_answers(text)
                if not expected and heading_role(text) is None:
                    yield Skipped(place, "text with no puzzle")
            case Refusal():
                yield from self._give_up_fragment(finding.side)
                self._last_side = finding.side or self._last_side
                yield from self.release(wait=False)
                yield with_cause(finding, self._choices.rules)
                self._heading, self._after_refusal = "", True
            case Skipped():
                yield finding

    def end(self) -> Iterator[Entry | Refusal]:
        """What is said after the last puzzle can only be about that one."""
        self._note(self._headings.since_puzzle)
        self._headings = Headings()
        yield from self.release(wait=False)

    def release(self, *, wait: bool = True) -> Iterator[Entry | Refusal]:
        ready, self._held = [self._held] if self._held else [], None
        if ready:
            self._answers_pending = ready[0].answer is None
        if self._first is not None:
            self._first += ready
            if not self._first or (wait and len(self._first) < _MOST_PARTS):
                return
            ready = as_parts(self._first)
            self._first = None if ready == self._first else []
        yield from (entry_of(each, self._choices.rules) for each in ready)

    def _note(self, left: Sequence[Unread]) -> None:
        if self._held and left:
            self._held = replace(self._held, unread=(*self._held.unread, *left)[:10])

    def _give_up_fragment(self, following: int) -> Iterator[Refusal]:
        if (held := self._held) and self._is_fragment(held, following):
            self._held = None
            yield _fragment(held)

    def _unstated_side(self, seen: Sighting) -> int:
        return 0 if (seen.grid.rules or self._choices.rules).kind else seen.grid.side

    def _is_fragment(self, seen: Sighting, neighbour: int) -> bool:
        """Whether a small grid may be a piece of one like its neighbour, which has this side."""
        small = len(seen.grid.cells) <= _LARGEST_SMALL**2 and not (seen.drawn or seen.answer)
        return small and neighbour > _LARGEST_SMALL and self._unstated_side(seen) > 0

    def _role(self) -> FieldRole | None:
        return heading_role(self._heading) if self._heading else None

    def _complete(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        if held and role is FieldRole.OTHER:
            yield Skipped(seen.place, SAVED_GAME)
        elif held and held.answer is None and self._answers(seen, held):
            self._held = replace(held, answer=seen.grid.cells)
        elif self._answers_announced or self._after_refusal:
            yield Skipped(seen.place, "solutions that stand apart from their puzzles")
        else:
            yield from self.release(wait=False)
            yield with_cause(Refusal(seen.place, COMPLETE, 0, seen.unread), self._choices.rules)

    def _answers(self, seen: Sighting, held: Sighting) -> bool:
        """Whether the grid is meant as the answer, so that a mistake in it must be reported."""
        if seen.grid.side != held.grid.side:
            return False
        # After several puzzles, a heading opens the answers to all of them.
        if self._role() is FieldRole.ANSWER and not self._answers_pending:
            return True
        pairs = zip(held.grid.cells, seen.grid.cells, strict=True)
        agreements = [clue == digit for clue, digit in pairs if clue != "."]
        return sum(agreements) > len(agreements) * 2 / 3

    def _unfinished(self, seen: Sighting) -> Iterator[Entry | Refusal | Skipped]:
        held, role = self._held, self._role()
        labelled = role in (FieldRole.ANSWER, FieldRole.OTHER)
        if self._choices.every_grid or not (labelled or _continues(seen, held)):
            yield from self.release()
            self._held = seen
            self._note(self._headings.over_puzzle())
        elif labelled and held and seen.grid.extends(held.grid):
            yield Skipped(seen.place, SAVED_GAME)
        else:
            why = (
                f"it is headed {self._heading.strip()[:40]!r}"
                if labelled
                else "it fills in cells of the grid before it"
            )
            doubt = f"this may be a saved game, as {why}"
            yield Refusal(seen.place, advised(doubt, "{@every_grid} takes it as a puzzle"))


def entry_of(seen: Sighting, options: Stated) -> Entry | Refusal:
    rules = seen.grid.rules or options
    try:
        grid = rules.grid(seen.grid.cells)
    except RequestError as error:
        return Refusal(seen.place, error.problem)
    if rules.symbols is not None and seen.grid.rules is None:
        return Refusal(seen.place, rules.misspelled)
    answer = to_values(seen.answer) if seen.answer else None
    cause = objection(seen.unread, grid.kind, options) or (answer and other_rules(grid, answer))
    return Refusal(seen.place, cause) if cause else Entry(seen.place, grid, answer)


def _fragment(seen: Sighting) -> Refusal:
    size = f"{seen.grid.side}x{seen.grid.side}"
    return Refusal(
        seen.place,
        f"{len(seen.grid.cells)} cells, among larger puzzles; "
        f"if it is a {size}, put the line '# kind: {size}' above it, or give it a file of its own",
    )


def _continues(seen: Sighting, held: Sighting | None) -> bool:
    """Lists of one grid to a line hold puzzles only, however alike. Drawn grids may not."""
    if held is None or not seen.drawn:
        return False
    cells = held.grid.cells
    # No 9x9 puzzle has fewer clues than 17, a fifth of its cells.
    return len(cells) - cells.count(".") > len(cells) / 5 and seen.grid.extends(held.grid)
