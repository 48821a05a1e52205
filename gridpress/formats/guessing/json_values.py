"""Finds the puzzles in JSON, whatever its layout."""

import json
import re
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats import json_syntax
from gridpress.formats.codecs.fpuzzles import is_fpuzzles, read_fpuzzles
from gridpress.formats.codecs.ipuz import is_ipuz, read_ipuz
from gridpress.formats.decoding import tidy
from gridpress.formats.entries import NESTING, FormatError, Place, ReadOptions, Refusal, Stated
from gridpress.formats.findings import (
    CELLS,
    CLASSIC_CELLS,
    SIDE,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    Skipped,
    beside,
    described,
    grid_of,
    grid_of_rows,
    sighting,
)
from gridpress.formats.guessing import samurai
from gridpress.formats.guessing.lines import find_grids, guessed_grid
from gridpress.formats.guessing.names import FieldRole, as_text, declares, role_of
from gridpress.formats.guessing.pairing import SAVED_GAME
from gridpress.formats.guessing.records import GridField, SortedFields, read_record
from gridpress.formats.guessing.unread import in_prose, unread
from gridpress.formats.json_syntax import DECODER, Members, Node, Patience
from gridpress.puzzle.kinds import KINDS

OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')

# Besides white space: comments, the fences of Markdown, and the call that wraps some ipuz files.
_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff);]|ipuz\s*\(|(?:```|//|#).*)*+")
_TOO_DEEP = f"JSON nested more than {NESTING} deep"
_NO_GRID = "values with no puzzle"
_LONG_DOCUMENT = 10_000
_MOST_CELLS = 1000
_OF_THE_SOLVE = ("steps", "hints", "techniques")
_SIZE_LINE = re.compile(r"\A\s*(\d\d?)[ x]\1 *\r?\n")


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


def read_json_document(text: str, file: str, choices: ReadOptions) -> Iterator[Finding]:
    json_syntax.check_size(text, Place(file))
    line, start, end, patience = 1, 0, 0, Patience()
    while (position := _next_value(text, end)) < len(text):
        line, start = line + text.count("\n", start, position), position
        yield LooseText(Place(file, line), text[end:start], expected=True)
        try:
            value, end = DECODER.raw_decode(text, start)
        except (json.JSONDecodeError, RecursionError) as error:
            raise FormatError(Place(file, getattr(error, "lineno", line)), _broken(error)) from None
        root = Node(Place(file, line), value, patience, text, start)
        yield from _findings(root, choices) or [_no_puzzle(root)]


def read_json_line(place: Place, text: str, choices: ReadOptions) -> list[Finding]:
    try:
        root = Node(place, DECODER.decode(text.rstrip().removesuffix(",")), Patience())
        return _findings(root, choices) or [_no_puzzle(root)]
    except (json.JSONDecodeError, RecursionError) as error:
        return [Refusal(place, _broken(error))]
    except FormatError as error:
        return [error.refusal]


def _broken(error: json.JSONDecodeError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return _TOO_DEEP
    if error.doc[: error.pos].rstrip()[-1:] + error.doc[error.pos : error.pos + 1] in (",]", ",}"):
        return f"broken JSON at column {error.colno}: a comma follows the last value; remove it"
    return f"broken JSON at column {error.colno}: {error.msg.removesuffix(' at').lower()}"


def _no_puzzle(node: Node) -> Finding:
    if node.depth and not isinstance(node.value, Members | list):
        return Skipped(node.place, _NO_GRID)
    cause, text = "this record has no puzzle", as_text(node.value)[:_LONG_DOCUMENT]
    if re.search(r'\["(row|r|y)", "\d+"\]', text) and re.search(r'\["(col|column|c|x)", ', text):
        cause += ": its clues are coordinates; give the grid as a string, or as rows of cells"
    elif len(re.findall(r'\["\w+", (?:null|"\d?")\]', text)) >= CELLS:
        cause += ": its cells are objects; give each as a digit, or as 0 for a blank"
    return Refusal(node.place, cause, unread=_lacking(node))


def _lacking(node: Node) -> tuple[Any, ...]:
    """A rule that we lack explains a refusal best."""
    return tuple(each for each in unread("", node.value) if each.rule and each.rule not in KINDS)


def _findings(node: Node, choices: ReadOptions) -> list[Finding]:
    value, most = node.value, json_syntax.VALUES_WITHOUT_PUZZLE
    if isinstance(value, Members | list) and len(value) > most:
        # Its beginning is tried first, so that nothing has to go through millions in vain.
        _findings(node._replace(value=type(value)(value[:most])), choices)
    if found := _search(node, choices):
        node.patience.found()
    else:
        node.patience.passed(node)
    return found


def _search(node: Node, choices: ReadOptions) -> list[Finding]:
    if node.depth >= NESTING:
        return [Refusal(node.place, _TOO_DEEP)]
    if isinstance(node.value, Members):
        found = _in_object(node, choices)
    elif grids := _grids_in(node.value, choices):
        return [sighting(node.place, grid) for grid in grids]
    elif not isinstance(node.value, list) or all(len(_cell_of(each)) < 4 for each in node.value):
        return []
    else:
        inside = [(each, _findings(each, choices)) for _, each in node.inside()]
        some = any(found for _, found in inside)
        found = [f for each, found in inside if some for f in found or [_no_puzzle(each)]]
    several = [each for each in found[:6] if isinstance(each, Sighting)]
    if choices.every_grid or not 1 < len(several) == len(found) <= 5:
        return found
    return [*samurai.joined(several)]


def _in_object(node: Node, choices: ReadOptions) -> list[Finding]:
    if is_ipuz(node.value):
        prose = [node.value.get(name) for name in ("title", "intro", "explanation", "notes")]
        found = described(node.value, [read_ipuz(node.place, node.value, choices.rules)])
        return beside(unread("", prose), found)
    if is_fpuzzles(node.value):
        return described(node.value, [read_fpuzzles(node.place, node.value, choices.rules)])
    try:
        record = SortedFields(node.value, choices, _grids_in)
    except RequestError as error:
        return [Refusal(node.place, error.problem, unread=_lacking(node))]
    fields, choices = record.fields, record.choices  # The rules hold for all that is inside.
    nested, rest = _deeper(node, record)
    if not all(isinstance(each, Skipped) for each in nested):
        fields = [field for field in fields if field.column >= 0]
    left = record.left_in(rest)
    if not fields or (nested and not any(field.grid.unfinished for field in fields)):
        answers = [sighting(node.place, each.grid) for each in fields if each.grid.complete]
        return beside(left, nested + answers)
    if not nested and not choices.column and _are_filed(fields, node):
        filed = [
            beside(in_prose(name), _findings(member, choices)) or [Skipped(member.place, _NO_GRID)]
            for name, member in node.inside()
            if not declares(name)
        ]
        return beside(left, [each for found in filed for each in found])
    own = described(node.value, read_record(node.place, fields, left, choices))
    # A fuller copy of a puzzle, inside that puzzle's record, is a stage of its solve.
    outer = own[0].grid if isinstance(own[0], Sighting) and not choices.every_grid else None
    stages = [x for x in nested if outer and isinstance(x, Sighting) and x.grid.extends(outer)]
    return own + beside(left, [Skipped(x.place, SAVED_GAME) if x in stages else x for x in nested])


def _deeper(node: Node, record: SortedFields) -> tuple[list[Finding], list[int]]:
    """What the arrays and objects of a record hold, and the columns in which nothing was read."""
    # The steps of a solve show the puzzle again and again.
    rest = {at for at in record.rest if not (record.fields and node.value[at][0] in _OF_THE_SOLVE)}
    deep = {at for at in rest if isinstance(node.value[at][1], Members | list)}
    nested: list[Finding] = []
    for column, (name, member) in enumerate(node.inside() if deep else ()):
        if column in deep and (found := _findings(member, record.choices)):
            wanted = record.choices.every_grid or role_of(name) in (None, FieldRole.PUZZLE)
            what, advice = "saved games and answers", "{@every_grid} takes them as puzzles"
            skipped = Skipped(member.place, what, advice)
            nested += beside(in_prose(name), found) if wanted else [skipped]
            # Beside a puzzle of the record's own, a damaged one may be its marks.
            if Sighting in map(type, found) or not record.fields:
                rest.remove(column)
    return nested, sorted(rest)


def _are_filed(fields: list[GridField], node: Node) -> bool:
    """Whether the names are keys that puzzles are filed under, and not the fields of a record."""
    if all(field.name[:1].isdigit() for field in fields):
        return True
    if len(fields) == 1 or not node.document or "[" in node.place.path:
        return False
    unnamed = all(field.role is None and field.grid.unfinished for field in fields)
    pairs = (pair for field in fields[1:] for pair in permutations((fields[0].grid, field.grid)))
    return unnamed and not any(a.extends(b) for a, b in pairs)


def _grids_in(value: Any, choices: ReadOptions) -> list[RawGrid]:
    """The grids in a string, or the one that an array of cells, of rows or of five grids is."""
    rules = choices.rules
    if not isinstance(value, str | Members | list) or len(value) < 4:
        return []
    if isinstance(value, str):
        return _in_string(value, rules)
    if len(value) == 5 and not choices.every_grid:
        parts = value if isinstance(value, list) else [part for _, part in value]
        five = [x for part in parts for x in _grids_in(part, choices._replace(every_grid=True))]
        if whole := samurai.samurai_of_grids(five, rules):
            return [whole]
    is_array = isinstance(value, list) and len(value) <= _MOST_CELLS
    return [grid] if is_array and (grid := _in_array(list(value), rules)) else []


def _in_string(text: str, rules: Stated) -> list[RawGrid]:
    if grids := find_grids(_SIZE_LINE.sub("", tidy(text)) if "\n" in text else tidy(text), rules):
        return grids
    rows = text.split()
    drawn = len(rows) > 4 and min(map(len, rows)) > 4 and CLASSIC_CELLS.issuperset("".join(rows))
    return [grid_of_rows(rows, rules)] if drawn else []


def _in_array(value: list[Any], rules: Stated) -> RawGrid | None:
    count = len(value)
    if samurai.shape_with(count, rules):
        rows = ["".join(row.split()) if isinstance(row, str) else row for row in value]
        widths = [len(row) if isinstance(row, str | list) else _MOST_CELLS for row in rows]
        if max(widths) <= count + 2 and widths.count(count) > 2:
            return samurai.samurai_of_rows([*map(_cells_of, rows)], rules)
    square = count < 2 * SIDE and all(isinstance(x, list | str) and len(x) == count for x in value)
    cells = _cells_of([cell for row in value for cell in row] if square else value)
    if max(map(len, cells)) <= 2 and (count not in (SIDE, CELLS) or rules.symbols):
        if grid := samurai.samurai_of_cells(cells, rules):
            return grid
        if len(cells) <= 4 * CELLS and (grid := guessed_grid(cells, rules, alone=square)):
            return grid
    if CLASSIC_CELLS.issuperset(cells) and (count == SIDE if square else count > CELLS // 2):
        return grid_of(cells, rules)
    rows = [row for each in value if 4 <= len(row := _row(each)) <= 2 * SIDE]
    if len(rows) == count and (square or SIDE in map(len, rows)):
        return grid_of_rows(rows, rules)
    if len(rows) == count - 1 and SIDE in map(len, rows):
        return RawGrid("".join(rows), "a row of the grid holds something that is not a cell")
    return None


def _cells_of(values: Any) -> list[str]:
    cells = [*map(_cell_of, values)]
    blank = "" if "0" in cells else "-1"  # Beside -1, a 0 may well be a clue.
    return ["." if cell == blank else cell for cell in cells]


def _cell_of(value: Any) -> str:
    """With `.` for a blank. What is not text is `?`, or a longer word if anything is inside it."""
    if value is None or isinstance(value, str):
        return (value or "").strip() or "."
    return "more" if value else "?"


def _row(value: Any) -> str:
    if isinstance(value, str):
        value = value.replace(" ", "" if len(value) > SIDE else ".")
    cells = [*map(_cell_of, value)] if isinstance(value, str | list) else []
    return "".join(cells) if CLASSIC_CELLS.issuperset(cells) else ""
