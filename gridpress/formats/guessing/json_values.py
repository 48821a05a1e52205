"""Finds the puzzles in JSON, whatever its layout."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, repeat
from typing import Any, TextIO

from gridpress.errors import RequestError
from gridpress.formats import limits
from gridpress.formats.codecs.ipuz import is_ipuz, read_ipuz
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import Choices, FormatError, Place, Refusal, Skipped
from gridpress.formats.findings import Finding, Sighting, sighting, under
from gridpress.formats.guessing.fields import Field, read_record
from gridpress.formats.guessing.inline import find_grids
from gridpress.formats.guessing.names import FieldRole, declared_rules, declares, role_of
from gridpress.formats.guessing.pairing import SAVED_GAME
from gridpress.formats.guessing.sizes import guessed_grid
from gridpress.formats.json_syntax import DECODER, Members, Node, check_size
from gridpress.formats.raw import CELLS, SIDE, SYMBOLS, RawGrid, grid_of, grid_of_rows
from gridpress.formats.stated import Stated

OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')

# Besides white space: comments, the fences of Markdown, and the call that wraps some ipuz files.
_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff);]|ipuz\s*\(|(?:```|//|#).*)*+")
_SIZE_LINE = re.compile(r"\A\s*(\d\d?)[ x]\1 *\r?\n")
_TOO_DEEP = f"JSON nested more than {limits.NESTING} deep"
_NO_GRID = "values with no puzzle"
_LONG_DOCUMENT = 10_000
_CORNER_BOXES = (0, 6, 54, 60)


def is_json_document(head: str) -> bool:
    """JSON Lines, and arrays from source code that are not quite JSON, are read as text."""
    start = _next_value(head, 0)
    if find_grids(head[:start]):
        return False
    head = head[start:].rstrip()
    first, _, rest = head.partition("\n")
    if re.match(r'\{\s*"', head):
        return not OBJECT.match(rest, _next_value(rest, 0)) or first.rstrip()[-1] in "[]{,:"
    if re.match(r'\[[\s\[]*\{\s*"', head):
        return True
    try:
        return head[:1] == "[" and _next_value(head, DECODER.raw_decode(head)[1]) == len(head)
    except RecursionError:
        return True
    except json.JSONDecodeError as error:
        # The head of a long document breaks off somewhere in its last value.
        return error.pos > max(len(head) - 2 * CELLS, _LONG_DOCUMENT)


def _next_value(text: str, position: int) -> int:
    gap = _BETWEEN_VALUES.match(text, position)
    return gap.end() if gap else position


def read_json_document(stream: TextIO, file: str, choices: Choices) -> Iterator[Finding]:
    text = stream.read(limits.DOCUMENT_LENGTH + 1)
    check_size(text, Place(file))
    line, start, end = 1, 0, 0
    while (position := _next_value(text, end)) < len(text):
        line, start = line + text.count("\n", start, position), position
        try:
            value, end = DECODER.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise FormatError(Place(file, getattr(error, "lineno", line)), _broken(error)) from None
        root = Node(Place(file, line), value, text, start)
        yield from _findings(root, choices) or [_no_puzzle(root)]


def read_json_line(place: Place, text: str, choices: Choices) -> list[Finding]:
    try:
        root = Node(place, DECODER.decode(text.rstrip().removesuffix(",")))
    except (json.JSONDecodeError, RecursionError) as error:
        return [Refusal(place, _broken(error))]
    return _findings(root, choices) or [_no_puzzle(root)]


def _broken(error: json.JSONDecodeError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if error.doc[: error.pos].rstrip()[-1:] + error.doc[error.pos : error.pos + 1] in (",]", ",}"):
        return f"broken JSON at column {error.colno}: a comma follows the last value; remove it"
    return f"broken JSON at column {error.colno}: {error.msg.removesuffix(' at').lower()}"


def _no_puzzle(node: Node) -> Finding:
    if node.depth and not isinstance(node.value, Members | list):
        return Skipped(node.place, _NO_GRID)
    cause, text = "this record has no puzzle", _as_text(node.value)[:_LONG_DOCUMENT]
    if re.search(r'\["(row|r|y)", "\d+"\]', text) and re.search(r'\["(col|column|c|x)", ', text):
        cause += ": its clues are coordinates; give the grid as a string, or as rows of cells"
    elif len(re.findall(r'\["\w+", (?:null|"\d?")\]', text)) >= CELLS:
        cause += ": its cells are objects; give each as a digit, or as 0 for a blank"
    return Refusal(node.place, cause)


def _findings(node: Node, choices: Choices) -> list[Finding]:
    if node.depth >= limits.NESTING:
        return [Refusal(node.place, _TOO_DEEP)]
    if isinstance(node.value, Members):
        found = _in_object(node, choices)
    elif grids := _grids_in(node.value, choices.rules):
        return [sighting(node.place, grid) for grid in grids]
    elif not isinstance(node.value, list) or all(len(_cell(each)) < 4 for each in node.value):
        return []
    else:
        inside = [(each, _findings(each, choices)) for _, each in node.inside()]
        some = any(found for _, found in inside)
        found = [f for each, found in inside if some for f in found or [_no_puzzle(each)]]
    if len(found) == 5 and not choices.every_grid and _is_samurai(found):
        cause = "five grids that share their corner boxes are one samurai, which is not supported"
        return [Refusal(node.place, f"{cause}; `every_grid` takes each as a puzzle")]
    return found


def _is_samurai(five: list[Finding]) -> bool:
    grids = [each.grid.cells for each in five if isinstance(each, Sighting)]
    boxes = [[[g[i : i + 3] for i in (at, at + 9, at + 18)] for at in _CORNER_BOXES] for g in grids]
    return any(
        middle == [outer[3 - n] for n, outer in enumerate(others)] and re.search(r"\d", str(middle))
        for middle, *others in permutations(boxes, 5)
    )


def _in_object(node: Node, choices: Choices) -> list[Finding]:
    if is_ipuz(node.value):
        return [read_ipuz(node.place, node.value, choices.rules)]
    said = [(name, _as_text(value)) for name, value in node.value if declares(name) and value]
    try:
        rules = declared_rules(said, choices.rules) if said else choices.rules
    except RequestError as error:
        return [Refusal(node.place, str(error))]
    if rules == choices.rules:
        return _in_members(node, choices)
    # The rules hold for everything inside the object.
    return under(rules, _in_members(node, replace(choices, rules=rules)))


def _in_members(node: Node, choices: Choices) -> list[Finding]:
    fields: list[Field] = []
    nested: list[Finding] = []
    # Places are costly to work out, and a flat record needs none but its own.
    flat = all(isinstance(value, str | bool | None) for _, value in node.value)
    members = repeat(node) if flat else (member for _, member in node.inside())
    for column, ((name, value), member) in enumerate(zip(node.value, members, strict=False)):
        if declares(name) == "regions" and choices.rules.own:
            continue
        if grids := _grids_in(value, choices.rules):
            fields += [Field(column, name, role_of(name), grid) for grid in grids]
        elif isinstance(value, Members | list) and (found := _findings(member, choices)):
            wanted = choices.every_grid or role_of(name) in (None, FieldRole.PUZZLE)
            what = "saved games and answers (`every_grid` takes them as puzzles)"
            nested += found if wanted else [Skipped(member.place, what)]
    if not fields or (nested and not any(field.grid.unfinished for field in fields)):
        return nested + [sighting(node.place, each.grid) for each in fields if each.grid.complete]
    if not nested and not choices.column and _are_filed(fields, node):
        filed = (each for name, each in node.inside() if not declares(name))
        return [f for m in filed for f in _findings(m, choices) or [Skipped(m.place, _NO_GRID)]]
    own = read_record(node.place, fields, choices)
    if choices.every_grid or not isinstance(outer := own[0], Sighting):
        return own + nested
    # A fuller copy of a puzzle, inside that puzzle's record, is a stage of its solve.
    stages = {f for f in nested if isinstance(f, Sighting) and f.grid.extends(outer.grid)}
    return own + [Skipped(each.place, SAVED_GAME) if each in stages else each for each in nested]


def _are_filed(fields: list[Field], node: Node) -> bool:
    """Whether the names are keys that puzzles are filed under, and not the fields of a record."""
    if all(field.name[:1].isdigit() for field in fields):
        return True
    if len(fields) == 1 or not node.document or "[" in node.place.path:
        return False
    unnamed = all(field.role is None and field.grid.unfinished for field in fields)
    pairs = (pair for field in fields[1:] for pair in permutations((fields[0].grid, field.grid)))
    return unnamed and not any(a.extends(b) for a, b in pairs)


def _as_text(value: Any) -> str:
    try:
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return " ".join(value)
        return value if isinstance(value, str) else json.dumps(value)
    except RecursionError:
        return ""


def _grids_in(value: Any, rules: Stated) -> list[RawGrid]:
    """The grids in a string, or the grid that an array of cells or of rows is."""
    if not isinstance(value, str | list) or len(value) < 4:
        return []
    if isinstance(value, str):
        if grids := find_grids(text := _SIZE_LINE.sub("", tidy(value)), rules):
            return grids
        lines = text.split()
        drawn = len(lines) > 4 and min(map(len, lines)) > 4 and SYMBOLS.issuperset("".join(lines))
        return [grid_of_rows(lines)] if drawn else []
    sized = (isinstance(row, list | str) and len(row) == len(value) for row in value)
    square = len(value) < 2 * SIDE and all(sized)
    cells = [_cell(cell) for row in value for cell in row] if square else [*map(_cell, value)]
    blank = "" if "0" in cells else "-1"  # Beside -1, a 0 may well be a clue.
    cells = ["." if cell == blank else cell for cell in cells]
    classic = len(value) in (SIDE, CELLS) and rules.symbols is None
    short = len(cells) <= 4 * CELLS and max(map(len, cells)) <= 2
    if short and not classic and (other := guessed_grid(cells, rules, alone=square)):
        return [other]
    if SYMBOLS.issuperset(cells) and (len(value) == SIDE if square else len(cells) > CELLS // 2):
        return [grid_of("".join(cells))]
    rows = [row for each in value if 4 <= len(row := _row(each)) <= 2 * SIDE]
    if len(rows) < len(value) - 1 or SIDE not in map(len, rows):
        return [grid_of_rows(rows)] if square and len(rows) == len(value) else []
    spoiled = RawGrid("".join(rows), "a row of the grid holds something that is not a cell")
    return [spoiled if len(rows) < len(value) else grid_of_rows(rows)]


def _cell(value: Any) -> str:
    """With `.` for a blank. What is not text is `?`, or a longer word if anything is inside it."""
    if value is None or isinstance(value, str):
        return (value or "").strip() or "."
    return "more" if value else "?"


def _row(value: Any) -> str:
    if isinstance(value, str):
        value = value.replace(" ", "" if len(value) > SIDE else ".")
    cells = [*map(_cell, value)] if isinstance(value, str | list) else []
    return "".join(cells) if SYMBOLS.issuperset(cells) else ""
