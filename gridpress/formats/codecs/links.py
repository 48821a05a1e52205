"""The links and strings in which setters' tools pass a puzzle on. Each is a line of its own."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from urllib.parse import unquote

from gridpress.errors import RequestError
from gridpress.formats.codecs.fpuzzles import is_fpuzzles, read_fpuzzles
from gridpress.formats.codecs.lz_string import unpacked
from gridpress.formats.entries import Place, Refusal, Stated, stated
from gridpress.formats.findings import CLASSIC, Finding, RawGrid, Sighting, described
from gridpress.formats.json_syntax import DECODER, Members
from gridpress.puzzle.grid import to_text
from gridpress.puzzle.kinds import Kind, kind_named, plain_kind
from gridpress.puzzle.rules.jigsaw import boxes_of

UNPACKED_LINK = 200_000
"""Characters in the JSON of a link. A 16x16 with a mark on every edge has a fifth of that."""

_Reader = Callable[[Place, str, Stated], Finding]


def _fpuzzles(place: Place, data: str, options: Stated) -> Finding:
    text = unpacked(unquote(data).replace(" ", "+"), UNPACKED_LINK)
    with suppress(json.JSONDecodeError, RecursionError):
        if isinstance(members := DECODER.decode(text), Members) and is_fpuzzles(members):
            return described(members, [read_fpuzzles(place, members, options)])[0]
    raise RequestError("the link holds no f-puzzles puzzle")


def _puzz_link(place: Place, data: str, options: Stated) -> Finding:
    """`sudoku/9/9/`, and then clues in hexadecimal. `g` to `z` are runs of 1 to 20 blanks."""
    found = re.fullmatch(r"sudoku/(\d\d?)/\1/((?:[0-9a-z]|-[0-9a-f]{2})*)/?", data)
    if not found:
        raise RequestError(f"this puzz.link is no plain sudoku: it begins {data[:20]!r}")
    shape, clues = _square(int(found[1]) ** 2), list[int]()
    for each in re.findall("-..|.", found[2]):
        clues += [0] * (ord(each) - ord("f")) if each > "f" else [int(each.strip("-"), 16)]
    return _puzzle(place, options, shape, clues)


def _jsudoku(place: Place, data: str, options: Stated) -> Finding:
    """`3x3:d:k:`, with `d` for diagonals. Then for each cell 256 times its sum, plus its cage."""
    box, extra, sort, *numbers = data.rstrip(":").split(":")
    if extra not in ("", "d") or sort != "k" or not all(x.isdecimal() for x in numbers):
        raise RequestError(f"this JSudoku string is no killer or killer X: it begins {data[:10]!r}")
    height, width = map(int, box.split("x"))
    shape = _square((height * width) ** 2)
    if (height, width) != (shape.box_height, shape.box_width):
        raise RequestError(f"this JSudoku string has boxes of {box}, which are not supported")
    values = [int(number[:9]) for number in numbers]
    cages = [(values[x[0]] // 256, x) for x in boxes_of("".join(chr(x % 65536) for x in values))]
    return _puzzle(place, options, shape, [0] * len(values), cages, *["x"] * bool(extra))


def _sumo_cue(place: Place, data: str, options: Stated) -> Finding:
    """For each cell: `=` and a new cage's sum, or `+` and a cage's cell. `J` is its region."""
    if not re.fullmatch(r"(?:[=+]\d\d?(?:J\d)?)+", data):
        raise RequestError("this SumoCue string is damaged, or has a rule that is not read")
    cells = re.findall(r"([=+])(\d+)(?:J(\d))?", data)
    cages = {cell: (int(sum_), [cell]) for cell, (sign, sum_, _) in enumerate(cells) if sign == "="}
    for cell, (sign, first, _) in enumerate(cells):
        if sign == "+":
            if int(first) not in cages:
                raise RequestError(f"cell {cell} of this SumoCue string joins no cage")
            cages[int(first)][1].append(cell)
    clues = [0] * len(cells)
    for total, (cell, *others) in cages.values():
        clues[cell] = 0 if others else total  # A cage of one cell is how a clue is written.
    larger = [cage for cage in cages.values() if len(cage[1]) > 1]
    regions = "".join(region for *_, region in cells)
    boxes = tuple(house.cells for house in CLASSIC.plain_houses[:9])
    is_jigsaw = regions and boxes_of(regions) != boxes
    return _puzzle(place, options, CLASSIC, clues, larger, regions=regions if is_jigsaw else None)


def _square(cell_count: int) -> Kind:
    if (shape := plain_kind(cell_count)) is None or len(shape.grids) > 1:
        raise RequestError(f"a grid of {cell_count:,} cells, which is not supported")
    return shape


def _puzzle(
    place: Place,
    options: Stated,
    shape: Kind,
    clues: list[int],
    cages: Sequence[tuple[int, Sequence[int]]] = (),
    *rules: str,
    regions: str | None = None,
) -> Sighting:
    """Cells that have the sum 0 are in no cage."""
    if len(clues) != shape.cell_count:
        raise RequestError(f"{len(clues)} cells, {shape.cell_count} expected")
    if max(clues) > shape.digits:
        raise RequestError(f"a clue is outside 1 to {shape.digits}")
    sums = [{"sum": total, "cells": list(cells)} for total, cells in cages if total]
    names = [shape.name, *rules, *["killer"] * bool(sums), *["jigsaw"] * bool(regions)]
    kind = kind_named("+".join(names))
    # A plain 9x9 leaves the kind to the user.
    said = stated(None if kind.is_classic else kind.name, regions, cages=sums or None)
    return Sighting(place, RawGrid(to_text(bytes(clues)), None, options.joined(said)))


def _unread(cause: str) -> _Reader:
    return lambda place, *_: Refusal(place, f"{cause}; give an f-puzzles link, JSON or ipuz")


_FORMS: dict[str, _Reader] = {
    r"\S{0,60}(?:f-puzzles\.com/?\?load=|(?:/|puzzleid=)fpuz(?:zles)?)([^&?#]*).*": _fpuzzles,
    r"\S{0,60}(?:puzz\.link|pzv\.jp)/p(?:\.html)?\?(\S*)": _puzz_link,
    r"(\dx\d:\w?:\w:\d+:\S*)": _jsudoku,
    r"SumoCueV1(\S*)": _sumo_cue,
    r"(\S{0,60}/(?:scl|ctc)\S{20,})": _unread("a SudokuPad link to a drawing, which has no rules"),
    r"(\S{0,60}(?:sudokupad\.app|crackingthecryptic\.com|f-puzzles\.com)/\S+)": _unread(
        "a short link, whose puzzle is on another's server"
    ),
    r"(\S{0,60}/penpa-edit/\S*)": _unread("a Penpa link, which is a drawing"),
    r"((?=\w*[<>^])[\w<>^]{81})": _unread("a killer in the short form with arrows is not read"),
}
_ANY_FORM = re.compile("|".join(_FORMS))


def read_link(place: Place, text: str, options: Stated) -> Finding | None:
    """None if the line is in none of these forms."""
    if (found := _ANY_FORM.fullmatch(text.strip())) is None or not found.lastindex:
        return None
    try:
        return [*_FORMS.values()][found.lastindex - 1](place, found[found.lastindex], options)
    except RequestError as error:
        return Refusal(place, error.problem)
