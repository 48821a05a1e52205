"""Finds the puzzles in JSON, whatever its layout."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, repeat
from typing import Any, TextIO

from gridpress.errors import RequestError
from gridpress.formats import limits
from gridpress.formats.codecs.ipuz import is_ipuz, read_ipuz
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import Choices, FormatError, Place, Refusal, Skipped
from gridpress.formats.findings import Finding, Sighting, sighting, under
from gridpress.formats.guessing.fields import Field, read_record
from gridpress.formats.guessing.inline import find_grids
from gridpress.formats.guessing.names import (
    FieldRole,
    declared_rules,
    declares,
    draws_boxes,
    role_of,
)
from gridpress.formats.guessing.pairing import SAVED_GAME
from gridpress.formats.guessing.sizes import guessed_grid
from gridpress.formats.json_syntax import DECODER, Members, offsets_inside
from gridpress.formats.raw import CELLS, SIDE, SYMBOLS, RawGrid, grid_of, grid_of_rows
from gridpress.formats.stated import Stated

OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')

# Besides white space: comments, the fences of Markdown, and the call that wraps some ipuz files.
_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff);]|ipuz\s*\(|(?:```|//|#).*)*+")
_TOO_DEEP = f"JSON nested more than {limits.NESTING} deep"
_LONG_DOCUMENT = 10_000
_NO_PUZZLE = "this record has no puzzle"


def is_json_document(head: str) -> bool:
    """JSON Lines, and arrays from source code that are not quite JSON, are read as text."""
    start = _next_value(head, 0)
    if find_grids(head[:start]):
        return False
    head = head[start:].rstrip()
    first, _, rest = head.partition("\n")
    if re.match(r'\[[\s\[]*\{\s*"', head):
        return True
    if re.match(r'\{\s*"', head):
        json_lines = OBJECT.match(rest, _next_value(rest, 0))
        return not json_lines or first.rstrip()[-1] in "[]{,:"
    if not first.startswith("["):
        return False
    try:
        _, end = DECODER.raw_decode(head)
    except RecursionError:
        return True
    except json.JSONDecodeError as error:
        # The head of a long document breaks off somewhere in its last value.
        return error.pos > max(len(head) - 2 * CELLS, _LONG_DOCUMENT)
    return _next_value(head, end) == len(head)


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def read_json_document(stream: TextIO, file: str, choices: Choices) -> Iterator[Finding]:
    text = stream.read(limits.DOCUMENT_LENGTH + 1)
    if len(text) > limits.DOCUMENT_LENGTH:
        cause = f"JSON of more than {limits.DOCUMENT_LENGTH:,} characters; use JSON Lines"
        raise FormatError(Place(file), cause)
    walk = _Walk(choices, text)
    line, start, end = 1, 0, 0
    while (position := _next_value(text, end)) < len(text):
        line, start = line + text.count("\n", start, position), position
        place = Place(file, line)
        try:
            value, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise FormatError(Place(file, error.lineno), _invalid(error)) from None
        except RecursionError:
            raise FormatError(place, _TOO_DEEP) from None
        yield from walk.record(place, value, start)


def read_json_line(place: Place, text: str, choices: Choices) -> list[Finding]:
    try:
        value = DECODER.decode(text.rstrip().removesuffix(","))
    except json.JSONDecodeError as error:
        return [Refusal(place, _invalid(error))]
    except RecursionError:
        return [Refusal(place, _TOO_DEEP)]
    return _Walk(choices).record(place, value, 0)


def _invalid(error: json.JSONDecodeError) -> str:
    return f"broken JSON at column {error.colno}: {error.msg.removesuffix(' at').lower()}"


class _Walk:
    """Goes down through a value. `at` is where that value begins in the document's text."""

    def __init__(self, choices: Choices, document: str = "") -> None:
        self._choices = choices
        self._document = document

    def record(self, place: Place, value: Any, at: int) -> list[Finding]:
        return self._value(place, value, at, 1) or [Refusal(place, _NO_PUZZLE)]

    def _starts(self, place: Place, at: int) -> Iterator[tuple[int | None, int]]:
        """The line and the offset of each thing in an array or an object."""
        line = place.line or 1
        for offset in offsets_inside(self._document, at):
            line, at = line + self._document.count("\n", at, offset), offset
            yield line, at
        yield from repeat((place.line, at))  # JSON on one line needs no document.

    def _value(self, place: Place, value: Any, at: int, depth: int) -> list[Finding]:
        if depth > limits.NESTING:
            return [Refusal(place, _TOO_DEEP)]
        if isinstance(value, Members):
            return self._object(place, value, at, depth)
        if grids := _grids_in(value, self._choices.rules):
            return [sighting(place, grid) for grid in grids]
        return self._array(place, value, at, depth) if isinstance(value, list) else []

    def _array(self, place: Place, values: list[Any], at: int, depth: int) -> list[Finding]:
        findings: list[Finding] = []
        any_grid = False
        starts = self._starts(place, at)
        for index, value in enumerate(values):
            line, start = next(starts)
            inner = Place(place.file, line, place.sheet, f"{place.path}[{index}]")
            found = self._value(inner, value, start, depth + 1)
            any_grid = any_grid or bool(found)
            findings += found or [self._without_puzzle(inner, value)]
        return findings if any_grid else []

    def _without_puzzle(self, place: Place, value: Any) -> Finding:
        if isinstance(value, Members | list):
            return Refusal(place, _NO_PUZZLE)
        return Skipped(place, "values with no puzzle")

    def _object(self, place: Place, members: Members, at: int, depth: int) -> list[Finding]:
        if is_ipuz(members):
            return [read_ipuz(place, members, self._choices.rules)]
        said = [(name, _as_text(value)) for name, value in members if declares(name) and value]
        if not said:
            return self._fields(place, members, at, depth)
        try:
            rules = declared_rules(said, self._choices.rules)
        except RequestError as error:
            return [Refusal(place, str(error))]
        if rules == self._choices.rules:
            return self._fields(place, members, at, depth)
        # The rules hold for everything inside the object.
        inside = _Walk(replace(self._choices, rules=rules), self._document)
        return under(rules, inside._fields(place, members, at, depth))

    def _fields(self, place: Place, members: Members, at: int, depth: int) -> list[Finding]:
        fields: list[Field] = []
        nested: list[Finding] = []
        starts = islice(self._starts(place, at), 1, None, 2)
        for column, (name, value) in enumerate(members):
            line, start = next(starts)
            if draws_boxes(name) and self._choices.rules.own:
                continue
            if grids := _grids_in(value, self._choices.rules):
                fields += [Field(column, name, role_of(name), grid) for grid in grids]
            elif isinstance(value, Members | list):
                nested += self._member(replace(place, line=line), name, value, start, depth)
        if nested and not any(field.grid.unfinished for field in fields):
            return nested + [sighting(place, field.grid) for field in fields if field.grid.complete]
        if not fields:
            return nested
        if len(fields) == len(members) and all(_is_key(field.name) for field in fields):
            return [sighting(_inside(place, field.name), field.grid) for field in fields]
        own = read_record(place, fields, self._choices)
        return own + [self._unless_saved_game(finding, own[0]) for finding in nested]

    def _unless_saved_game(self, inner: Finding, outer: Finding) -> Finding:
        """A fuller copy of a puzzle, inside that puzzle's record, is a stage of its solve."""
        if self._choices.every_grid or not isinstance(outer, Sighting):
            return inner
        if isinstance(inner, Sighting) and inner.grid.extends(outer.grid):
            return Skipped(inner.place, SAVED_GAME)
        return inner

    def _member(self, place: Place, name: str, value: Any, at: int, depth: int) -> list[Finding]:
        inner = _inside(place, name)
        findings = self._value(inner, value, at, depth + 1)
        wanted = self._choices.every_grid or role_of(name) in (None, FieldRole.PUZZLE)
        if findings and not wanted:
            return [Skipped(inner, "saved games and answers (`every_grid` takes them as puzzles)")]
        return findings


def _inside(place: Place, name: str) -> Place:
    return replace(place, path=f"{place.path}.{name[:40]}".removeprefix("."))


def _is_key(name: str) -> bool:
    """Whether the name is a date or a number, which a puzzle is filed under."""
    return name[:1].isdigit()


def _as_text(value: Any) -> str:
    try:
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return " ".join(value)
        return value if isinstance(value, str) else json.dumps(value)
    except RecursionError:
        return ""


def _grids_in(value: Any, rules: Stated) -> list[RawGrid]:
    """The grids in a string, or the grid that an array of cells or of rows is."""
    if isinstance(value, str):
        return (find_grids(tidy(value), rules) or _drawn_in(value)) if len(value) > 3 else []
    if not isinstance(value, list) or len(value) < 4:
        return []
    if other := _other_size(value, rules):
        return [other]
    if (cells := _cells(value)) is not None:
        return [grid_of(cells)] if len(cells) > CELLS // 2 else []
    rows = [row for each in value if (row := _cells(each)) and 4 <= len(row) <= 2 * SIDE]
    if len(rows) < len(value) - 1 or not any(len(row) == SIDE for row in rows):
        return [grid_of_rows(rows)] if _is_square(rows, value) else []
    if len(rows) < len(value):
        return [RawGrid("".join(rows), "a row of the grid holds something that is not a cell")]
    return [grid_of_rows(rows)]


def _other_size(value: list[Any], rules: Stated) -> RawGrid | None:
    """An array of cells or of rows that is no 9x9 in digits."""
    if len(value) in (SIDE, CELLS) and rules.symbols is None:
        return None
    square = all(isinstance(row, list | str) and len(row) == len(value) for row in value)
    cells = [cell for row in value for cell in row] if square and len(value) < SIDE * 2 else value
    if not all(cell is None or (isinstance(cell, str) and len(cell) <= 2) for cell in cells):
        return None
    return guessed_grid([(cell or "").strip() for cell in cells], rules, alone=square)


def _is_square(rows: list[str], value: list[Any]) -> bool:
    return len(rows) == len(value) and all(len(row) == len(rows) for row in rows)


def _drawn_in(text: str) -> list[RawGrid]:
    """A string with a line for each row, of which `find_grids` made nothing."""
    rows = text.split()
    plain = len(rows) > SIDE // 2 and all(len(row) > SIDE // 2 for row in rows)
    return [grid_of_rows(rows)] if plain and SYMBOLS.issuperset("".join(rows)) else []


def _cells(value: Any) -> str | None:
    if isinstance(value, str):
        cells = value.replace(" ", "") if len(value) > SIDE else value.replace(" ", ".")
        return cells if SYMBOLS.issuperset(cells) else None
    if not isinstance(value, list) or not all(isinstance(each, str | None) for each in value):
        return None
    symbols = [(each or "").strip() or "." for each in value]
    return "".join(symbols) if SYMBOLS.issuperset(symbols) else None
