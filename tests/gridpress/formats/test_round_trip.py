"""Any generated puzzle, written in any supported layout, reads back as itself."""

import json
from functools import cache
from itertools import chain

import pytest

import gridpress
from gridpress.formats.writing import CODECS
from gridpress.puzzle.kinds import KINDS
from tests.gridpress.formats.examples import Reading
from tests.gridpress.formats.test_documents import DOCUMENTS, opensudoku, workbook
from tests.gridpress.formats.test_kinds import LAYOUTS, facts, framed, lines, numbers, table

COUNTS = {"classic": 120, "4x4": 20, "6x6": 30, "8x8": 12, "12x12": 4, "16x16": 2}


@cache
def generated(kind):
    levels = [level for level in ("beginner", "easy", "hard") if level in KINDS[kind].clues]
    levels = levels[:2] if KINDS[kind].digits > 9 else levels
    count = COUNTS.get(kind, 3) // len(levels)
    return [each for level in levels for each in gridpress.generate(level, count, 7, kind=kind)]


def integers(puzzle, blank=0):
    return [[int(cell) if cell else blank for cell in row] for row in numbers(puzzle, "")]


def header(puzzle, first):
    return [str(first + column) for column in range(KINDS[puzzle.kind].digits)]


ANY_SIZE = LAYOUTS | {
    "commas on a line": lambda p: ",".join(chain(*numbers(p, "0"))) + "\n",
    "semicolons on a line": lambda p: ";".join(chain(*numbers(p))) + "\n",
    "array on a line": lambda p: json.dumps(integers(p)) + "\n",
    "flat array on a line": lambda p: json.dumps([*chain(*integers(p))]) + "\n",
    "minus one": lambda p: json.dumps({"grid": integers(p, -1)}) + "\n",
    "json lines of text": lambda p: json.dumps({"grid": lines(numbers(p, "-"), " ")}) + "\n",
    "numbered columns": lambda p: lines([header(p, 0), *numbers(p, "0")], ",") + "\n",
    "columns from one": lambda p: lines([header(p, 1), *numbers(p, "0")], ",") + "\n",
}
CLASSIC = {
    **{f"blank {blank}": lambda p, b=blank: lines(table(p, blank=b)) + "\n" for blank in "_-*x·"},
    "boxes on a line": lambda p: " ".join(p.puzzle[i : i + 3] for i in range(0, 81, 3)) + "\n",
    "source code": lambda p: "board = [\n" + "".join(f"  {r},\n" for r in integers(p)) + "]\n",
    "row labels": lambda p: lines(([f"r{n}", *r] for n, r in enumerate(table(p), 1)), " "),
    "spaces in frames": lambda p: "".join(
        f"| {row} |\n" if row != "+" else "+-------+-------+-------+\n"
        for row in ["+", *framed(table(p, blank=" "), p.kind, "+\n").splitlines(), "+"]
    ),
    "numbered rows": lambda p: (
        lines(
            [["", *header(p, 0)], *([str(n), *row] for n, row in enumerate(numbers(p, "0")))], ","
        )
        + "\n"
    ),
    "sdx": lambda p: lines(table(p, blank="258"), " ") + "\n",
    "nine to a cell": lambda p: (
        "".join(
            digit if cell in (".", digit) else "." for cell in p.puzzle for digit in "123456789"
        )
        + "\n"
    ),
}


def check(content, puzzles):
    reading = Reading(content)
    assert (reading.refusals, facts(reading.entries)) == ([], facts(puzzles)), content[:600]


@pytest.mark.parametrize(
    ("kind", "layout"),
    [(kind, name) for kind in COUNTS for name in ANY_SIZE]
    + [("classic", name) for name in CLASSIC],
)
def test_text(kind, layout):
    write, puzzles = (ANY_SIZE | CLASSIC)[layout], generated(kind)
    check("".join(map(write, puzzles)), puzzles)
    for puzzle in puzzles:
        check(write(puzzle), [puzzle])


@pytest.mark.parametrize("kind", COUNTS)
def test_documents(kind):
    puzzles = generated(kind)[:20]
    for pair in zip(puzzles[::2], puzzles[1::2], strict=True):
        for spell in (lambda p: p.puzzle, integers, lambda p: [*chain(*integers(p, None))]):
            for document in DOCUMENTS.values():
                check(json.dumps(document(*map(spell, pair))), pair)
    check(workbook(**{f"S{n}": integers(each) for n, each in enumerate(puzzles)}), puzzles)
    if kind == "classic":
        check(opensudoku(*(each.puzzle.replace(".", "0") for each in puzzles)), puzzles)


@pytest.mark.parametrize(
    ("name", "kind"),
    [(name, kind) for name, codec in CODECS.items() for kind in KINDS if codec.carries(kind)],
)
def test_what_gridpress_writes(name, kind):
    codec, puzzles = CODECS[name], generated(kind)
    for symbols in (None, "hex", "letters") if codec.has_symbols else (None,):
        puzzles = puzzles[:2] if symbols else puzzles
        for some in [[each] for each in puzzles] if codec.holds_one else [puzzles]:
            check(b"".join(codec.encode(some, symbols)), some)
