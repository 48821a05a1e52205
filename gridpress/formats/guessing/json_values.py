"""Finds the puzzles in JSON, whatever its layout."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import permutations, repeat
from typing import Any, TextIO

from gridpress.errors import RequestError
from gridpress.formats.codecs.ipuz import is_ipuz, read_ipuz
from gridpress.formats.decoding import NESTING, tidy
from gridpress.formats.entries import (
    Cause,
    FormatError,
    Place,
    ReadOptions,
    Refusal,
    Skipped,
    Stated,
    Unread,
)
from gridpress.formats.findings import (
    CELLS,
    CLASSIC_CELLS,
    SIDE,
    Finding,
    LooseText,
    RawGrid,
    Sighting,
    beside,
    grid_of,
    grid_of_rows,
    sighting,
    under,
)
from gridpress.formats.guessing import samurai
from gridpress.formats.guessing.lines import find_grids, guessed_grid
from gridpress.formats.guessing.names import (
    FieldRole,
    declared_rules,
    declares,
    holds_rules,
    left_of,
    role_of,
)
from gridpress.formats.guessing.records import (
    SAVED_GAME,
    GridField,
    no_clues,
    read_record,
)
from gridpress.formats.json_syntax import (
    DECODER,
    DOCUMENT_LENGTH,
    VALUES_WITHOUT_PUZZLE,
    Members,
    Node,
    Patience,
    check_size,
)
from gridpress.formats.unread import as_parts, in_prose, unread
from gridpress.puzzle.kinds import KINDS

OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:')

# Besides white space: comments, the fences of Markdown, and the call that wraps some ipuz files.
_BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff);]|ipuz\s*\(|(?:```|//|#).*)*+")
_TOO_DEEP = f"JSON nested more than {NESTING} deep"
_NO_GRID = "values with no puzzle"
_LONG_DOCUMENT = 10_000
_MOST_CELLS = 1000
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


def read_json_document(stream: TextIO, file: str, choices: ReadOptions) -> Iterator[Finding]:
    text = stream.read(DOCUMENT_LENGTH + 1)
    check_size(text, Place(file))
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
    cause, text = "this record has no puzzle", _as_text(node.value)[:_LONG_DOCUMENT]
    if re.search(r'\["(row|r|y)", "\d+"\]', text) and re.search(r'\["(col|column|c|x)", ', text):
        cause += ": its clues are coordinates; give the grid as a string, or as rows of cells"
    elif len(re.findall(r'\["\w+", (?:null|"\d?")\]', text)) >= CELLS:
        cause += ": its cells are objects; give each as a digit, or as 0 for a blank"
    return _refusal(node, cause)


def _refusal(node: Node, cause: Cause) -> Refusal:
    """A rule that we lack explains it better."""
    lacking = (x for x in unread("", node.value) if x.rule and x.rule not in KINDS)
    return Refusal(node.place, cause, unread=tuple(lacking))


def _findings(node: Node, choices: ReadOptions) -> list[Finding]:
    value, most = node.value, VALUES_WITHOUT_PUZZLE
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
    return (len(several) == 5 and _as_samurai(node, several, choices)) or [*as_parts(several)]


def _as_samurai(node: Node, five: list[Sighting], choices: ReadOptions) -> list[Finding]:
    """Five records whose grids share their corner boxes are one puzzle."""
    grids, rules = [each.grid for each in five], five[0].grid.rules or choices.rules
    if (whole := samurai.samurai_of_grids(grids, rules)) is None:
        return []
    left = [each for part in five for each in part.unread]
    if whole.flaw or not any(answers := [each.answer for each in five]):
        return beside(left, [sighting(node.place, whole)])
    answer = samurai.samurai_of_grids(grids, rules, answers)
    return beside(left, [Sighting(node.place, whole, answer and answer.cells)])


def _in_object(node: Node, choices: ReadOptions) -> list[Finding]:
    if is_ipuz(node.value):
        prose = [node.value.get(name) for name in ("title", "intro", "explanation", "notes")]
        return beside(unread("", prose), [read_ipuz(node.place, node.value, choices.rules)])
    said = [
        (name, value if what in ("cages", "marks") else value and _as_text(value))
        for name, value in node.value
        if (what := declares(name))
    ]
    try:
        rules = declared_rules(said, choices.rules) if said else choices.rules
    except RequestError as error:
        return [_refusal(node, error.problem)]
    if rules == choices.rules:
        return _in_members(node, choices, brings_rules=False)
    # The rules hold for everything inside the object.
    brings_rules = rules.own != choices.rules.own
    return under(rules, _in_members(node, replace(choices, rules=rules), brings_rules=brings_rules))


def _in_members(node: Node, choices: ReadOptions, *, brings_rules: bool) -> list[Finding]:
    fields, nested = list[GridField](), list[Finding]()
    left: list[Unread] = []
    spoiled: list[Unread] = []  # Damaged puzzles, unless they stand beside one of its own.
    # Places are costly to work out, and a flat record needs none but its own.
    flat = all(isinstance(value, str | bool | None) for _, value in node.value)
    members = repeat(node) if flat else (member for _, member in node.inside())
    for column, ((name, value), member) in enumerate(zip(node.value, members, strict=False)):
        # The steps of a solve show the puzzle again and again.
        if holds_rules(name, choices.rules) or (name in ("steps", "hints") and fields):
            continue
        if grids := _grids_in(value, choices):
            fields += [GridField(column, name, role_of(name), grid) for grid in grids]
        elif isinstance(value, Members | list) and (found := _findings(member, choices)):
            wanted = choices.every_grid or role_of(name) in (None, FieldRole.PUZZLE)
            what, advice = "saved games and answers", "{@every_grid} takes them as puzzles"
            skipped = Skipped(member.place, what, advice)
            nested += beside(in_prose(name), found) if wanted else [skipped]
            if not any(isinstance(each, Sighting) for each in found):
                spoiled += left_of(name, value, choices.rules)
        else:
            left += left_of(name, value, choices.rules)
    if brings_rules and all(isinstance(each, Skipped) for each in nested):
        fields += no_clues(fields, node.value, choices.rules)
    return beside(left + spoiled * bool(fields), _in_fields(node, fields, nested, choices))


def _in_fields(
    node: Node, fields: list[GridField], nested: list[Finding], choices: ReadOptions
) -> list[Finding]:
    if not fields or (nested and not any(field.grid.unfinished for field in fields)):
        return nested + [sighting(node.place, each.grid) for each in fields if each.grid.complete]
    if not nested and not choices.column and _are_filed(fields, node):
        filed = (each for each in node.inside() if not declares(each[0]))
        return [
            each
            for name, member in filed
            for each in beside(in_prose(name), _findings(member, choices))
            or [Skipped(member.place, _NO_GRID)]
        ]
    own = read_record(node.place, fields, choices)
    if choices.every_grid or not isinstance(outer := own[0], Sighting):
        return own + nested
    # A fuller copy of a puzzle, inside that puzzle's record, is a stage of its solve.
    stages = {f for f in nested if isinstance(f, Sighting) and f.grid.extends(outer.grid)}
    return own + [Skipped(each.place, SAVED_GAME) if each in stages else each for each in nested]


def _are_filed(fields: list[GridField], node: Node) -> bool:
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


def _grids_in(value: Any, choices: ReadOptions) -> list[RawGrid]:
    if isinstance(value, list) and len(value) > _MOST_CELLS:
        return []
    if isinstance(value, Members | list) and (found := _samurai_in(value, choices)):
        return [found]
    return _squares_in(value, choices.rules)


def _samurai_in(value: Members | list[Any], choices: ReadOptions) -> RawGrid | None:
    rules = choices.rules
    if len(value) == 5 and not choices.every_grid:
        parts = value if isinstance(value, list) else [part for _, part in value]
        five = [grid for part in parts for grid in _squares_in(part, rules)]
        return samurai.samurai_of_grids(five, rules) if len(five) == 5 else None
    if not isinstance(value, list) or not samurai.may_be_samurai(rules):
        return None
    if len(value) != samurai.WIDTH:
        flat = len(value) in (samurai.SAMURAI.cell_count, samurai.WIDTH**2)
        cells = [*map(_cell_of, value)] if flat else []
        return (
            samurai.samurai_of_cells(cells, rules) if max(map(len, cells), default=3) < 3 else None
        )
    rows = ["".join(row.split()) if isinstance(row, str) else row for row in value]
    if not all(isinstance(row, str | list) and len(row) <= samurai.WIDTH + 2 for row in rows):
        return None
    wide = sum(len(row) == samurai.WIDTH for row in rows) > 3
    return samurai.samurai_of_rows([[*map(_cell_of, row)] for row in rows], rules) if wide else None


def _squares_in(value: Any, rules: Stated) -> list[RawGrid]:
    """The grids in a string, or the grid that an array of cells or of rows is."""
    if not isinstance(value, str | list) or len(value) < 4:
        return []
    if isinstance(value, str):
        if grids := find_grids(text := _SIZE_LINE.sub("", tidy(value)), rules):
            return grids
        lines = text.split()
        drawn = (
            len(lines) > 4 and min(map(len, lines)) > 4 and CLASSIC_CELLS.issuperset("".join(lines))
        )
        return [grid_of_rows(lines)] if drawn else []
    sized = (isinstance(row, list | str) and len(row) == len(value) for row in value)
    square = len(value) < 2 * SIDE and all(sized)
    cells = [_cell_of(cell) for row in value for cell in row] if square else [*map(_cell_of, value)]
    blank = "" if "0" in cells else "-1"  # Beside -1, a 0 may well be a clue.
    cells = ["." if cell == blank else cell for cell in cells]
    classic = len(value) in (SIDE, CELLS) and rules.symbols is None
    short = len(cells) <= 4 * CELLS and max(map(len, cells)) <= 2
    if short and not classic and (other := guessed_grid(cells, rules, alone=square)):
        return [other]
    if CLASSIC_CELLS.issuperset(cells) and (
        len(value) == SIDE if square else len(cells) > CELLS // 2
    ):
        return [grid_of("".join(cells))]
    rows = [row for each in value if 4 <= len(row := _row(each)) <= 2 * SIDE]
    if len(rows) < len(value) - 1 or SIDE not in map(len, rows):
        return [grid_of_rows(rows)] if square and len(rows) == len(value) else []
    spoiled = RawGrid("".join(rows), "a row of the grid holds something that is not a cell")
    return [spoiled if len(rows) < len(value) else grid_of_rows(rows)]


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
