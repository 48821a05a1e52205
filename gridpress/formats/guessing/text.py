"""Reads text a line at a time: lists, CSV and TSV, drawn grids, SadMan's .sdk, and JSON Lines."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from gridpress.errors import Problem, RequestError
from gridpress.formats.entries import FormatError, Place, ReadOptions, Refusal, Skipped, Stated
from gridpress.formats.findings import (
    CELLS,
    CLASSIC_CELLS,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    beside,
    grid_of,
    sighting,
    under,
)
from gridpress.formats.guessing.blocks import Blocks
from gridpress.formats.guessing.json_values import OBJECT, read_json_line
from gridpress.formats.guessing.lines import find_grids
from gridpress.formats.guessing.names import (
    DECLARATION,
    FieldRole,
    declared_rules,
    declares,
    heading_role,
    holds_rules,
    left_of,
    role_of,
)
from gridpress.formats.guessing.records import SAVED_GAME, GridField, no_clues, read_record
from gridpress.formats.guessing.rows import (
    DELIMITERS,
    GridLine,
    miscounted,
    read_row,
    split,
    with_blanks,
)
from gridpress.formats.unread import foreign, in_prose, unread

# `#12` numbers a puzzle, `#,puzzle` heads a table, and `######1..` is a row of a samurai.
_COMMENT = re.compile(r"\s*(?:#(?![\d,;\t]|(?: ?#){5} ?[^#\s]|N/A|[A-Z/0]+[!?])|//|%)")
_SECTION = re.compile(r"\s*\[([A-Za-z ]{1,40})\]\s*")
_SEPARATOR_HINT = re.compile(r"sep=.")
_LONG_WORD = re.compile(r"[\w.*+·•-]{16,}|\d(?:[.,]\d+)?[Ee]\+\d\d")
_PADDING = " \"'="
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t]) ?"(?:[^"]|"")*$')
_LETTERS = re.compile(r"[^\W\d_]{3}")
_LINES_IN_A_FIELD = 50
_MOST_COLUMNS = 1000


def read_text(lines: Iterable[tuple[Place, str]], choices: ReadOptions) -> Iterator[Finding]:
    reader = _Reader(choices)
    try:
        for place, text in _join_quoted(lines):
            yield from reader.read(place, with_blanks(text))
    except FormatError:
        yield from reader.end()
        raise
    yield from reader.end()


class _Reader:
    def __init__(self, choices: ReadOptions) -> None:
        self._options = choices.rules
        self._choices = choices
        """With the rules that the lines above have declared."""
        self._declared: dict[str, str] = {}
        self._objection: Problem | None = None
        self._table = _TableReader(choices)
        self._blocks = Blocks(choices, self._table.has_row)
        self._in_saved_game = False

    def read(self, place: Place, text: str) -> list[Finding]:
        declaration = DECLARATION.fullmatch(text)
        if declaration and not any(grid.unfinished for grid in find_grids(text)):
            findings = self.end()
            self._declare(name := declaration[1].lower(), declaration[2].strip())
            heading = text if declares(name) == "kind" else ""
            return [*findings, LooseText(place, heading, expected=True)]
        if (apart := self._apart_from_grids(place, text)) is not None:
            return self.end() + self._ruled(apart)
        if row := read_row(place, text, self._choices.rules):
            return self._resolved(self._blocks.add(row))
        return self.end() + self._ruled(self._line(place, text))

    def end(self) -> list[Finding]:
        return self._resolved(self._blocks.end())

    def _declare(self, name: str, value: str) -> None:
        """A line like `# kind: x` holds for all the puzzles below it."""
        if name in ("kind", "variant"):
            self._declared = {key: old for key, old in self._declared.items() if key == "symbols"}
        self._declared[name] = value
        try:
            rules, self._objection = declared_rules(self._declared.items(), self._options), None
        except RequestError as error:
            rules, self._objection = self._options, error.problem
        self._choices = replace(self._choices, rules=rules)
        self._blocks = Blocks(self._choices, self._table.has_row)

    def _resolved(self, items: Iterable[Finding | GridLine]) -> list[Finding]:
        findings: list[Finding] = []
        for item in items:
            findings += self._line(item.place, item.text) if isinstance(item, GridLine) else [item]
        return self._ruled(findings)

    def _ruled(self, findings: list[Finding]) -> list[Finding]:
        if cause := self._objection:
            return [Refusal(f.place, cause) if isinstance(f, Sighting) else f for f in findings]
        return under(self._choices.rules, findings) if self._declared else findings

    def _apart_from_grids(self, place: Place, text: str) -> list[Finding] | None:
        if (section := _SECTION.fullmatch(text)) and (role := heading_role(section[1])):
            self._in_saved_game = role is FieldRole.OTHER and not self._choices.every_grid
            if self._in_saved_game:
                return [Skipped(place, SAVED_GAME)]
            return [LooseText(place, text, expected=True)]
        if _COMMENT.match(text) or _SEPARATOR_HINT.fullmatch(text):
            self._in_saved_game = False
            if find_grids(text, self._choices.rules):
                return [Skipped(place, "grids in comments")]
            return [LooseText(place, text, expected=True)]
        if self._in_saved_game:
            return [Skipped(place, SAVED_GAME)] if text.strip() else []
        if OBJECT.match(text):
            return read_json_line(place, text, self._choices)
        return foreign(place, text)

    def _line(self, place: Place, text: str) -> list[Finding]:
        """One that is no part of a grid in rows."""
        if findings := self._table.read_row(place, text, self._choices.rules):
            return findings
        if damaged := miscounted(place, text):
            return [damaged]
        if self._table.read_header(text):
            return [LooseText(place, self._table.title, expected=True)]
        if self._table.lacks_puzzle(text):
            return [Refusal(place, "this row has no puzzle")]
        return [LooseText(place, text)]


def _join_quoted(lines: Iterable[tuple[Place, str]]) -> Iterator[tuple[Place, str]]:
    """Join the lines of a row that has a line break in a quoted field."""
    source = iter(lines)
    ahead: deque[tuple[Place, str]] = deque()
    while line := ahead.popleft() if ahead else next(source, None):
        place, text = line
        if text.count('"') % 2 and _OPEN_QUOTE.search(text):
            try:
                ahead.extend(islice(source, _LINES_IN_A_FIELD - len(ahead)))
            except FormatError:
                yield from (line, *ahead)
                raise
            rest = _rest_of_row(text, (following for _, following in ahead))
            text = " ".join([text, *(ahead.popleft()[1] for _ in range(rest))])
        yield place, text


def _rest_of_row(first: str, following: Iterable[str]) -> int:
    """How many more lines belong to the row. A stray quote must never swallow puzzles."""
    if _LONG_WORD.search(first.rpartition('"')[2]) and find_grids(first.rpartition('"')[2]):
        return 0
    for count, text in enumerate(following, 1):
        inside, quote, after = text.replace('""', "").partition('"')
        if find_grids(inside) or (quote and after.strip(" ")[:1] not in DELIMITERS):
            break
        if quote and text.count('"') % 2:
            return count
    return 0


class _TableReader:
    """Reads rows, and remembers what earlier rows showed about the columns."""

    def __init__(self, choices: ReadOptions) -> None:
        self._choices = choices
        self._delimiter: str | None = None
        self._names: list[str] = []
        self._declaring: list[int] = []
        """The columns that give the rules."""
        self._roles: dict[int, FieldRole | None] = {}
        self._width = 0
        """The number of fields in the last row with a grid, or 0 before the first."""
        self._after_row = False

    def read_row(self, place: Place, text: str, rules: Stated) -> list[Finding]:
        """What a line with a grid holds. Any other line gives an empty list."""
        if self._declaring and (findings := self._row_with_rules(place, text, rules)):
            return findings
        grids = find_grids(text, rules) or _cell_to_a_field(text) or self._in_fields(text, rules)
        if not grids:
            return []
        if len(text) == CELLS and grids[0].flaw is None and not self._choices.column:
            return [sighting(place, grid) for grid in grids]
        delimiter = self._delimiter_in(text)
        values = split(text, delimiter)
        found = _by_column(values, rules)
        if len(dict(found)) < len(found) or not {grid for _, grid in found}.issuperset(grids):
            # What splits the line stands inside a grid, or not between two: it makes no columns.
            delimiter, found = None, list(enumerate(grids))
        if delimiter is None:
            fields = [GridField(column, "", None, grid) for column, grid in found]
            left = [*in_prose(_LONG_WORD.sub(",", text))]
            for word in filter(str.isalpha, _LONG_WORD.findall(text)):
                left += () if find_grids(word, rules) else unread("", word)
            return [*_label(place, text), *beside(left, read_record(place, fields, self._choices))]
        if delimiter != self._delimiter:
            self._start(delimiter, [])
        return self._record(place, values, self._fields(found), rules)

    def _row_with_rules(self, place: Place, text: str, options: Stated) -> list[Finding]:
        values = split(text, self._delimiter)
        if values == self._names:
            return []
        said = [(self._names[i], values[i]) for i in self._declaring if i < len(values)]
        try:
            rules = declared_rules(said, options)
        except RequestError as error:
            return [Refusal(place, error.problem)]
        if rules == options:
            return []
        own = [i for i in self._declaring if holds_rules(self._names[i], rules)]
        found = _by_column(["" if i in own else value for i, value in enumerate(values)], rules)
        fields = self._fields(found)
        fields += no_clues(fields, zip(self._names, values, strict=False), rules) if own else ()
        if fields:
            return under(rules, self._record(place, values, fields, rules))
        # Read in another way, the row would lose its rules.
        has_grid = own or find_grids(text, options) or _cell_to_a_field(text)
        return [Refusal(place, "no one field of this row holds its puzzle")] if has_grid else []

    def _fields(self, found: list[tuple[int, RawGrid]]) -> list[GridField]:
        fields = (GridField(i, self._name(i), self._roles.get(i), grid) for i, grid in found)
        return [field for field in fields if declares(field.name) != "regions"]

    def _record(
        self, place: Place, values: list[str], fields: list[GridField], rules: Stated
    ) -> list[Finding]:
        if not fields:
            return [Refusal(place, "this row has no puzzle")]
        self._learn(values, fields)
        grids = {field.column for field in fields}
        rest = (at for at in range(len(values[:_MOST_COLUMNS])) if at not in grids)
        left = [each for at in rest for each in left_of(self._name(at), values[at], rules)]
        return beside(left, read_record(place, fields, self._choices))

    def read_header(self, text: str) -> bool:
        """Take note of the columns, if the line names them."""
        after_row, self._after_row = self._after_row, False
        delimiter = max(DELIMITERS, key=text.count)
        names = split(text, delimiter)
        if sum(map(bool, names)) < 2 or any(name[:1].isdigit() for name in names):
            return False
        roles = {role_of(name) for name in names if len(name.split()) <= 3}
        if after_row and names != self._names and not {FieldRole.PUZZLE, FieldRole.ANSWER} <= roles:
            return False
        chosen = (self._choices.column or "\n").casefold() in map(str.casefold, names)
        if roles == {None} and not chosen and not any(map(declares, names)):
            return False
        self._start(delimiter, names)
        return True

    def lacks_puzzle(self, text: str) -> bool:
        """Whether a line with no grid is a row of the table, and neither empty nor a title."""
        if self._delimiter is None:
            return False
        values = split(text, self._delimiter)
        filled = [value for value in values if value.strip("-:=")]
        if not filled or (len(filled) == 1 and _LETTERS.search(filled[0])):
            return False
        if self._width:
            return len(values) >= max(2, self._width - 1)
        # Until a puzzle has been seen, the header may have been a sentence with a comma in it.
        return len(values) == len(self._names) and any(
            self._roles[column] is FieldRole.PUZZLE and not re.search(r"\w\w", value)
            for column, value in enumerate(values)
        )

    @property
    def title(self) -> str:
        """A header may be none: "Diagonal puzzles, March"."""
        return ", ".join(x for x in self._names if " " in x and role_of(x) is FieldRole.PUZZLE)

    def has_row(self, text: str) -> bool:
        """Whether the line belongs to a table that is known to be one."""
        width = self._width or (len(self._names) if self._declaring else 0)
        return width > 0 and len(split(text, self._delimiter)) >= max(2, width - 1)

    def _start(self, delimiter: str, names: list[str]) -> None:
        self._delimiter, self._names, self._width = delimiter, names, 0
        self._roles = dict(enumerate(map(role_of, names)))
        self._declaring = [column for column, name in enumerate(names) if declares(name)]

    def _name(self, column: int) -> str:
        return self._names[column] if column < len(self._names) else ""

    def _learn(self, values: list[str], fields: list[GridField]) -> None:
        """A column that held a saved game once is no puzzle in a row that lacks its own."""
        self._width, self._after_row = len(values), True
        puzzles = [field.grid for field in fields if field.role is FieldRole.PUZZLE]
        for field in fields:
            unnamed = field.role is None and field.grid.unfinished
            if unnamed and any(map(field.grid.extends, puzzles)):
                self._roles[field.column] = FieldRole.OTHER

    def _in_fields(self, text: str, rules: Stated) -> list[RawGrid]:
        """Grids so small, or cut so short, that only a field of their own shows them up."""
        if self._delimiter is None or not (_LONG_WORD.search(text) or len(text) > CELLS):
            return []
        return [grid for _, grid in _by_column(split(text, self._delimiter), rules)]

    def _delimiter_in(self, text: str) -> str | None:
        """The delimiter beside the longest word. Those elsewhere may be part of a comment."""
        found = max(_LONG_WORD.finditer(text), key=lambda word: len(word[0]), default=None)
        if found is None:
            return self._delimiter if self._delimiter and self._delimiter in text else None
        before = text[: found.start()].rstrip(_PADDING)[-1:]
        rest = text[found.end() :]
        after = rest.removeprefix("\t" if rest.startswith('\t"') else "").lstrip(_PADDING)[:1]
        marks = [mark for mark in (before, after) if mark and mark in DELIMITERS]
        if self._delimiter in marks:
            return self._delimiter
        return min(marks, key=DELIMITERS.index, default=None)


def _by_column(values: list[str], rules: Stated) -> list[tuple[int, RawGrid]]:
    return [(i, grid) for i, value in enumerate(values) for grid in find_grids(value, rules)]


def _label(place: Place, text: str) -> list[LooseText]:
    """The heading in a line like `Solution: 147538...`."""
    label = text[: grid.start()] if (grid := _LONG_WORD.search(text)) else ""
    return [LooseText(place, label, expected=True)] if label and heading_role(label) else []


def _cell_to_a_field(text: str) -> list[RawGrid]:
    """A row of 81 fields in which the blanks are empty."""
    for delimiter in DELIMITERS:
        if text.count(delimiter) >= CELLS - 1:
            values = split(text, delimiter)
            cells, rest = [value or "." for value in values[:CELLS]], values[CELLS:]
            if CLASSIC_CELLS.issuperset(cells) and any(values[CELLS // 2 :]) and not any(rest):
                return [grid_of("".join(cells))]
    return []
