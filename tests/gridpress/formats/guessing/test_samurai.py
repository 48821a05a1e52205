import json
from functools import cache
from itertools import chain, permutations

import pytest

import gridpress
from gridpress.formats.entries import ReadOptions
from gridpress.formats.reading import read_inputs
from gridpress.puzzle.kinds import KINDS
from tests.gridpress.formats.examples import A, B, Reading, block, puzzles_in, refusal_of, rows
from tests.gridpress.formats.test_documents import workbook
from tests.gridpress.formats.test_kinds import lines

SAMURAI = KINDS["samurai"]
RULE = "+-------" * 7 + "+\n"


@cache
def samurais():
    return list(gridpress.generate("easy", 3, 7, kind="samurai"))


def square(cells, gap, blank="."):
    cell_at = {at: blank if c == "." else c for at, c in zip(SAMURAI.cells, cells, strict=True)}
    return [[cell_at.get((row, column), gap) for column in range(21)] for row in range(21)]


def numbers(cells, gap):
    return [[int(c) if isinstance(c, str) else c for c in row] for row in square(cells, gap, 0)]


def five(cells):
    corners = SAMURAI.grids.values()
    return ["".join(cells[i] for i in SAMURAI.block(*corner, 9, 9)) for corner in corners]


def framed(cells, blank):
    boxed = [[" ".join(r[i : i + 3]) for i in range(0, 21, 3)] for r in square(cells, " ", blank)]
    text = [f"| {' | '.join(row)} |\n" for row in boxed]
    for row in (9, 10, 11):
        text[row] = " " * 16 + text[row][16:41] + "\n"
    return RULE + "".join("".join(text[i : i + 3]) + RULE for i in range(0, 21, 3))


def trimmed(text):
    return "".join(line.rstrip(" ,") + "\n" for line in text.splitlines())


def record(**fields):
    return json.dumps(fields) + "\n"


IN_ROWS = {
    "spaces for gaps": lambda c: trimmed(lines(square(c, " "))),
    "spaced": lambda c: lines(square(c, " ", "0"), " "),
    "no gaps": lambda c: lines(square(c, "")),
    "dots for gaps": lambda c: lines(square(c, ".")),
    "stars for gaps": lambda c: lines(square(c, "*", "0")),
    "hashes for gaps": lambda c: lines(square(c, "#"), " "),
    "frames": lambda c: framed(c, "."),
    "zeros in a sheet": lambda c: lines(square(c, "0", "0"), ";"),
    "empty gaps in a sheet": lambda c: trimmed(lines(square(c, "", "0"), ",")),
    "a sheet": lambda c: "Sunday\n" + lines((["", *row] for row in square(c, "", "")), "\t"),
}
LAYOUTS = IN_ROWS | {
    "numbered columns": lambda c: lines([map(str, range(1, 22)), *square(c, "", "")], ",") + "x\n",
    "line": lambda c: f"{c}\n",
    "among fields": lambda c: f"2027-01-03;{c.replace('.', '0')};hard\n",
    "441 on a line": lambda c: "".join(chain(*square(c, "0", "0"))) + "\n",
    "five on a line": lambda c: "".join(five(c)) + "\n",
    "cells on a line": lambda c: ",".join(c) + "\n",
    "json text": lambda c: record(puzzle=lines(square(c, " "))),
    "json strings": lambda c: record(puzzle=["".join(row) for row in square(c, " ")]),
    "json rows": lambda c: record(puzzle=numbers(c, None)),
    "json rows with -1": lambda c: record(puzzle=numbers(c, -1)),
    "json cells": lambda c: record(puzzle=[int(cell) for cell in c.replace(".", "0")]),
    "json grids": lambda c: record(puzzle=five(c)),
    "json names": lambda c: record(grids=dict(zip(SAMURAI.grids, five(c), strict=True))),
    "json records": lambda c: record(grids=[{"initial": rows(each)} for each in five(c)]),
}


@pytest.mark.parametrize("write", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("kind", [None, "samurai"])
def test_any_layout(write, kind):
    puzzles = [each.puzzle for each in samurais()]
    for between in ("", "\n"):
        assert puzzles_in(between.join(map(write, puzzles)), kind=kind) == puzzles


def test_spaces_in_a_frame_and_a_workbook():
    puzzle = samurais()[0].puzzle
    assert puzzles_in(framed(puzzle, " ")) == [puzzle]
    assert puzzles_in(workbook(S=[["Sunday"], [], *square(puzzle, None, None)])) == [puzzle]


def test_a_row_of_a_sheet_may_have_no_clue():
    for row in (0, 10, 20):
        cells = zip(SAMURAI.cells, samurais()[0].puzzle, strict=True)
        puzzle = "".join("." if at == row else cell for (at, _), cell in cells)
        assert puzzles_in(lines(square(puzzle, "", ""), ",")) == [puzzle]


@pytest.mark.parametrize("row", [0, 3, 10, 20])
@pytest.mark.parametrize("column", [0, 10, 22])
def test_a_title_beside_a_row_of_a_sheet_drops_no_clue(row, column):
    puzzle = samurais()[0].puzzle
    sheet = [[*cells, "", ""] for cells in square(puzzle, "", "")]
    sheet[row][column] = "Sunday"
    text = lines([*sheet, [""] * 23], ",")
    if (row, column) in SAMURAI.cells:
        assert "'Sunday' in r" in refusal_of(text)
    else:
        assert puzzles_in(text) == [puzzle]


@pytest.mark.parametrize("line", ["{0:04}: {1}", "{0:04},{1}", "{1} 12.5"])
def test_a_list_of_4x4s_as_long_and_wide_as_a_samurai_is_none(line):
    puzzles = [each.puzzle for each in gridpress.generate("beginner", 21, 1, kind="4x4")]
    text = "".join(line.format(*numbered) + "\n" for numbered in enumerate(puzzles))
    assert puzzles_in(text) == puzzles


def test_answers_and_other_puzzles_may_follow():
    one, write = samurais()[0], IN_ROWS["spaced"]
    for text in (
        f"{block(A)}\n{write(one.puzzle)}\n{write(one.solution)}\n{block(B)}",
        f"{A}\n{one.puzzle} {one.solution}\n{B}",
        f"{A}\n{record(puzzle=five(one.puzzle), solution=five(one.solution))}{B}",
    ):
        reading = Reading(text)
        assert (reading.puzzles, reading.refusals) == ([A, one.puzzle, B], [])
        assert reading.answers == [None, one.solution, None]
    pairs = zip(five(one.puzzle), five(one.solution), strict=True)
    parts = [{"puzzle": puzzle, "solution": solution} for puzzle, solution in pairs]
    assert Reading(json.dumps(parts)).answers == [one.solution]


def test_five_grids_in_any_order():
    puzzle = samurais()[0].puzzle
    for grids in list(permutations(five(puzzle)))[::11]:
        assert puzzles_in(json.dumps(grids)) == [puzzle]
    assert "shared boxes" in refusal_of(record(kind="samurai", puzzle=[A, B, A, B, A]))


def test_typed_and_in_letters():
    puzzle = samurais()[0].puzzle
    for text in (puzzle, IN_ROWS["spaced"](puzzle)):
        assert [each.grid.standard for each in read_inputs([text], ReadOptions())] == [puzzle]
    letters = puzzle.translate(str.maketrans("123456789", "ABCDEFGHI"))
    for text in (letters, IN_ROWS["spaced"](letters)):
        assert puzzles_in(text, symbols="letters") == [puzzle]


def test_damage_is_named():
    puzzle = samurais()[0].puzzle
    assert "368 cells, 369 expected" in refusal_of(puzzle[1:])
    assert "'q' in r1c13" in refusal_of(puzzle[:9] + "q" + puzzle[10:])
    assert "81 cells, but samurai has 369" in refusal_of(A, kind="samurai")
    assert "'5' in r1c10, where a samurai has a gap" in refusal_of(lines(square(puzzle, "5"), ","))
    text = IN_ROWS["no gaps"](puzzle)
    assert "row 21 of the grid has 17 cells, 18 expected" in refusal_of(text[:-2])
    assert "20 rows, 21 expected" in refusal_of(text.partition("\n")[2])


@pytest.mark.parametrize("write", IN_ROWS.values(), ids=IN_ROWS)
def test_a_lost_row_is_never_read_as_another_puzzle(write):
    puzzles = [each.puzzle for each in samurais()]
    first, damaged, last = map(write, puzzles)
    each_row = damaged.splitlines(keepends=True)
    for lost in range(len(each_row)):
        reading = Reading("\n".join([first, "".join(each_row[:lost] + each_row[lost + 1 :]), last]))
        assert set(reading.puzzles) <= set(puzzles)
        assert reading.refusals or reading.puzzles == puzzles


def test_four_grids_on_a_sheet_are_no_samurai():
    pair = [f"{a},,,,{b}\n" for a, b in zip(rows(A, ",", ""), rows(B, ",", ""), strict=True)]
    sheet = "".join([*pair, *["," * 20 + "\n"] * 3, *pair])
    assert Reading(sheet).puzzles == []
    assert puzzles_in(sheet, column="13") == [B, B]
