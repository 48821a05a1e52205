"""Reads text a line at a time: lists, CSV and TSV, drawn grids, SadMan's .sdk, and JSON Lines."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat

from gridpress.errors import Problem, RequestError
from gridpress.formats.codecs.links import read_link
from gridpress.formats.entries import Place, ReadOptions, Refusal, Stated, Unread
from gridpress.formats.findings import (
    CELLS,
    CLASSIC_CELLS,
    SIDE,
    Annex,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    Skipped,
    described,
    grid_of,
)
from gridpress.formats.guessing import names, rows
from gridpress.formats.guessing.blocks import Run
from gridpress.formats.guessing.json_values import OBJECT, read_json_line
from gridpress.formats.guessing.lines import PLAINLY_A_GRID, find_grids
from gridpress.formats.guessing.names import FieldRole, declares, heading_role, role_of
from gridpress.formats.guessing.pairing import SAVED_GAME
from gridpress.formats.guessing.records import GridField, SortedFields, read_record
from gridpress.formats.guessing.rows import DELIMITERS, GridLine, split
from gridpress.formats.guessing.unread import in_prose

_DECLARATION = re.compile(
    r"[\s#/%]*(kind|variant|regions|(?:cages|marks)(?=\W+\[)"
    r"|symbols(?=\W+(?:\S+|\S\S?(?: \S\S?)+)\s*$)) ?[:=](.*)",
    re.IGNORECASE,
)
_CAGE_LINE = re.compile(r"\s*\w{1,9} ?[=:] ?(?:(?:[Rr]\d[Cc]\d|\(\d, ?\d\))[\d\s,+]*+)++")
_CAGE_LINES = Unread("the file has cages as lines of text", advice="give them as JSON")
# `#12` numbers a puzzle, `#,puzzle` heads a table, and `######1..` is a row of a samurai.
_COMMENT = re.compile(r"\s*(?:#(?![\d,;\t]|(?: ?#){5} ?[^#\s]|N/A|[A-Z/0]+[!?])|//|%|sep=.$)")
_SECTION = re.compile(r"\s*\[([A-Za-z ]{1,40})\]\s*")
_LONG_WORD = re.compile(r"[\w.*+·•-]{16,}|\d(?:[.,]\d+)?[Ee]\+\d\d")
_PADDING = " \"'="
_OPEN_QUOTE = re.compile(r'(?:^|[,;\t]) ?"(?:[^"]|"")*$')
_LETTERS = re.compile(r"[^\W\d_]{3}")
_LINES_IN_A_FIELD = 50
_MOST_COLUMNS = 1000


def read_text(lines: Iterable[tuple[Place, str]], choices: ReadOptions) -> Iterator[Finding]:
    reader = _Reader(choices)
    for place, text in _join_quoted(lines):
        yield from reader.read(place, text)
    yield from reader.end()


class _Reader:
    def __init__(self, choices: ReadOptions) -> None:
        self._options = choices.rules
        self._choices = choices
        """With the rules that the lines above have declared."""
        self._declared: dict[str, str] = {}
        self._objection: Problem | None = None
        self._table = _TableReader()
        self._run = Run(choices, self._table.has_row)
        self._in_saved_game = False

    def read(self, place: Place, text: str) -> list[Finding]:
        rules = self._choices.rules
        if not (self._in_saved_game or rules.symbols or self._choices.column):  # The commonest.
            if PLAINLY_A_GRID.fullmatch(text):
                grid = RawGrid(text.replace("0", "."), None, rules)
                return self.end() + self._resolved([Sighting(place, grid)])
            if len(text) == SIDE and CLASSIC_CELLS.issuperset(text):
                return self._resolved(self._run.add(GridLine(place, text, tuple(text), False)))
        declaration = _DECLARATION.fullmatch(text := rows.with_blanks(text))
        if declaration and not any(grid.unfinished for grid in find_grids(text)):
            findings = self.end()
            self._declare(name := declaration[1].lower(), declaration[2].strip())
            heading = text if declares(name) == "kind" else ""
            return [*findings, LooseText(place, heading, expected=True)]
        if (apart := self._apart_from_grids(place, text)) is not None:
            return self.end() + self._resolved(apart)
        if row := rows.read_row(place, text, rules):
            return self._resolved(self._run.add(row))
        return self.end() + self._resolved(self._line(place, text))

    def end(self) -> list[Finding]:
        return self._resolved(self._run.read()) if self._run.rows else []

    def _declare(self, name: str, value: str) -> None:
        """A line like `# kind: x` holds for all the puzzles below it."""
        if name in ("kind", "variant"):
            self._declared = {key: old for key, old in self._declared.items() if key == "symbols"}
        self._declared[name] = value
        try:
            rules, self._objection = (
                names.declared_rules([*self._declared.items()], self._options),
                None,
            )
        except RequestError as error:
            rules, self._objection = self._options, error.problem
        self._choices = self._choices._replace(rules=rules)
        self._run = Run(self._choices, self._table.has_row)

    def _resolved(self, items: Iterable[Finding | GridLine]) -> list[Finding]:
        """Rows that are no part of a grid are read as lines. A bad declaration refuses puzzles."""
        findings: list[Finding] = []
        for item in items:
            findings += self._line(item.place, item.text) if isinstance(item, GridLine) else [item]
        if cause := self._objection:
            return [Refusal(f.place, cause) if isinstance(f, Sighting) else f for f in findings]
        return findings

    def _apart_from_grids(self, place: Place, text: str) -> list[Finding] | None:
        if (section := _SECTION.fullmatch(text)) and (role := heading_role(section[1])):
            self._in_saved_game = role is FieldRole.OTHER and not self._choices.every_grid
            if not self._in_saved_game:
                return [LooseText(place, text, expected=True)]
        if _COMMENT.match(text):
            self._in_saved_game = False
            if find_grids(text, self._choices.rules):
                return [Skipped(place, "grids in comments")]
            return [LooseText(place, text, expected=True)]
        if self._in_saved_game:
            return [Skipped(place, SAVED_GAME)] if text.strip() else []
        if OBJECT.match(text):
            return read_json_line(place, text, self._choices)
        if _CAGE_LINE.fullmatch(text):
            return [Annex(place, _CAGE_LINES)]
        return [link] if (link := read_link(place, text, self._choices.rules)) else None

    def _line(self, place: Place, text: str) -> list[Finding]:
        """One that is no part of a grid in rows."""
        if findings := self._table.read_row(place, text, self._choices):
            return findings
        if damaged := rows.miscounted(place, text):
            return [damaged]
        if (title := self._table.read_header(text, self._choices.column)) is not None:
            return [LooseText(place, title, expected=True)]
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
            ahead.extend(islice(source, _LINES_IN_A_FIELD - len(ahead)))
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

    def __init__(self) -> None:
        self._after_row = False
        self._start(None, [])

    def _start(self, delimiter: str | None, header: list[str]) -> None:
        self._delimiter, self._header = delimiter, header
        self._saved_games: set[int] = set()
        """A column that held one once is no puzzle in a row that lacks its own."""
        self._width = 0
        """The number of fields in the last row with a grid, or 0 before the first."""

    def read_row(self, place: Place, text: str, choices: ReadOptions) -> list[Finding]:
        """What a line with a grid holds. Any other line gives an empty list."""
        try:
            row = self._row(text, choices)
        except RequestError as error:
            return [Refusal(place, error.problem)]
        is_sound = len(row.values) == self._width and not any(x.grid.flaw for x in row.fields)
        if row.fields and (row.has_rules or is_sound):
            return self._read(place, row)
        if not (grids := _cell_to_a_field(text, choices.rules)) or grids[0].flaw:
            grids = find_grids(text, choices.rules) or grids
        if row.has_rules:  # Read in another way, the row would lose them.
            has_grid = grids or len(row.rest) < len(row.values)
            return [Refusal(place, "no one field of this row holds its puzzle")] if has_grid else []
        if not grids and (_LONG_WORD.search(text) or len(text) > CELLS):
            # Grids so small, or cut so short, that only a field of their own shows them up.
            grids = [field.grid for field in row.fields]
        if not grids:
            return []
        delimiter = self._delimiter_in(text)
        found = [find_grids(value, choices.rules) for value in split(text, delimiter)]
        if max(map(len, found)) > 1 or not {x for each in found for x in each} >= set(grids):
            # What splits the line stands inside a grid, or not between two: it makes no columns.
            return _bare_line(place, text, [[grid] for grid in grids], choices)
        if delimiter is None:
            return _bare_line(place, text, found, choices)
        if delimiter != self._delimiter:
            self._start(delimiter, [])
        return self._read(place, self._row(text, choices))

    def _row(self, text: str, choices: ReadOptions) -> SortedFields:
        values = split(text, self._delimiter) if self._delimiter else []
        header = chain(self._header, repeat(""))
        named = [*zip(header, values, strict=False)] if values != self._header else []
        return SortedFields(named, choices, lambda value, under: find_grids(value, under.rules))

    def _read(self, place: Place, row: SortedFields) -> list[Finding]:
        self._width, self._after_row = len(row.values), True
        puzzles = [field.grid for field in row.fields if field.role is FieldRole.PUZZLE]
        for index, (column, _, role, grid) in enumerate(row.fields):
            if role is None and grid.unfinished and any(map(grid.extends, puzzles)):
                self._saved_games.add(column)
            if column in self._saved_games:
                row.fields[index] = row.fields[index]._replace(role=FieldRole.OTHER)
        if not row.fields:
            return [Refusal(place, "this row has no puzzle")]
        left = row.left_in(row.rest[:_MOST_COLUMNS])
        return described(row.values, read_record(place, row.fields, left, row.choices))

    def read_header(self, text: str, column: str | None) -> str | None:
        """If the line names the columns, take note of them, and return any title among them."""
        after_row, self._after_row = self._after_row, False
        delimiter = max(DELIMITERS, key=text.count)
        header = split(text, delimiter)
        if sum(map(bool, header)) < 2 or any(name[:1].isdigit() for name in header):
            return None
        roles = {role_of(name) for name in header if len(name.split()) <= 3}
        is_plainly_one = header == self._header or {FieldRole.PUZZLE, FieldRole.ANSWER} <= roles
        if after_row and not is_plainly_one:
            return None
        chosen = (column or "\n").casefold() in map(str.casefold, header)
        if roles == {None} and not chosen and not any(map(declares, header)):
            return None
        self._start(delimiter, header)
        # A header may be none: "Diagonal puzzles, March".
        return ", ".join(x for x in header if " " in x and role_of(x) is FieldRole.PUZZLE)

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
        return len(values) == len(self._header) and any(
            role_of(name) is FieldRole.PUZZLE and not re.search(r"\w\w", value)
            for name, value in zip(self._header, values, strict=True)
        )

    def has_row(self, text: str) -> bool:
        """Whether the line belongs to a table that is known to be one."""
        width = self._width or (len(self._header) if any(map(declares, self._header)) else 0)
        return width > 0 and len(split(text, self._delimiter)) >= max(2, width - 1)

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


def _bare_line(
    place: Place, text: str, columns: list[list[RawGrid]], choices: ReadOptions
) -> list[Finding]:
    """Grids among words, which may be their heading, as in `Solution: 147538...`."""
    fields = [GridField(at, "", None, grid) for at, grids in enumerate(columns) for grid in grids]
    left = [*in_prose(_LONG_WORD.sub(",", text))]
    for word in filter(_LETTERS.search, _LONG_WORD.findall(text)):  # Such as `consecutive-pairs`.
        left += () if find_grids(word, choices.rules) else in_prose(word)
    label = text[: first.start()] if (first := _LONG_WORD.search(text)) else ""
    heading = [LooseText(place, label, expected=True)] if label and heading_role(label) else []
    return [*heading, *read_record(place, fields, left, choices)]


def _cell_to_a_field(text: str, rules: Stated) -> list[RawGrid]:
    """A row of 81 fields, whose blanks may be empty, and a few of which may be damaged."""
    for delimiter in DELIMITERS:
        if text.count(delimiter) >= CELLS - 1 and not rules.symbols:
            values = rows.cells_in_fields(text, delimiter)
            grid = grid_of(values[:CELLS], rules)
            is_whole = any(values[CELLS // 2 :]) and not any(values[CELLS:])
            if is_whole and grid.cells.count("?") <= rows.MOST_DAMAGE:
                return [grid]
    return []
