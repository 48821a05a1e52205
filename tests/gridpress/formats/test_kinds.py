"""The kinds besides the classic, and symbols besides digits."""

import json
import random
import uuid
from functools import cache
from itertools import chain

import ipuz
import pytest

import gridpress
from gridpress.engine.solver import Solver
from gridpress.errors import RequestError
from gridpress.formats.entries import Entry
from gridpress.formats.writing import CODECS
from gridpress.grading.grade import grade_grid
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.shapes import SYMBOLS
from tests.gridpress.formats.examples import A, B, C, Reading, block, puzzles_in, refusal_of
from tests.gridpress.formats.test_documents import ipuz as ipuz_with
from tests.gridpress.formats.test_documents import workbook
from tests.gridpress.formats.test_reading import check_entries, mutated

SIZES = ["4x4", "6x6", "8x8", "12x12", "16x16"]
OVERLAPPING = ["samurai", "twodoku", "butterfly"]
COMBINED = ["6x6+jigsaw", "6x6+killer", "6x6+x", "jigsaw+killer", "jigsaw+x", "killer+x"]
CARRIED = {
    "jsonl": [*KINDS],
    "csv": [*KINDS],
    "ipuz": ["classic", *SIZES, "x", "hyper", "jigsaw", "killer", *COMBINED],
    "solo": ["classic", *SIZES, "x", "jigsaw", "killer", *COMBINED],
    "txt": ["classic", *SIZES, *OVERLAPPING],
    "fpuzzles": [kind for kind in KINDS if kind not in (*OVERLAPPING, "greater-than")],
    "sdm": ["classic"],
    "sdk": ["classic"],
}


@cache
def example(kind, seed=1):
    return next(gridpress.generate(next(iter(KINDS[kind].clues)), 1, seed, kind=kind))


def written(name, puzzles, symbols=None):
    files = [[each] for each in puzzles] if CODECS[name].holds_one else [puzzles]
    return "".join(b"".join(CODECS[name].encode(each, symbols)).decode() for each in files)


def facts(puzzles):
    grids = (each.grid if isinstance(each, Entry) else Grid.of(each) for each in puzzles)
    return [
        (grid.kind, grid.standard, *(grid.constraints.own_fields().values() or [None]))
        for grid in grids
    ]


def table(puzzle, symbols=None, blank=".", field="puzzle"):
    size = KINDS[puzzle.kind].digits
    spelling = dict(zip(SYMBOLS, symbols_for(symbols, size), strict=False)) | {".": blank}
    cells = [spelling[cell] for cell in getattr(puzzle, field)]
    return [cells[start : start + size] for start in range(0, len(cells), size)]


def lines(rows, between=""):
    return "".join(between.join(row) + "\n" for row in rows)


def framed(rows, kind, rule):
    height, width = KINDS[kind].box_height, KINDS[kind].box_width
    boxed = [[" ".join(row[i : i + width]) for i in range(0, len(row), width)] for row in rows]
    return rule.join(lines(boxed[i : i + height], " | ") for i in range(0, len(rows), height))


def numbers(puzzle, blank="."):
    return table(puzzle, f"1-{KINDS[puzzle.kind].digits}", blank)


@pytest.mark.parametrize("name", CARRIED)
def test_what_is_written_is_read_again_and_no_rules_are_dropped(name):
    kinds = CARRIED[name]
    for order in (kinds, kinds[::-1]):
        puzzles = [example(kind, seed) for kind in order for seed in (1, 2)]
        reading = Reading(written(name, puzzles))
        assert (facts(reading.entries), reading.refusals) == (facts(puzzles), [])
        assert reading.remarks == []
    for kind in KINDS.keys() - kinds:
        with pytest.raises(RequestError, match="cannot carry"):
            written(name, [example(kind)])


@pytest.mark.parametrize("name", ["jsonl", "csv", "ipuz", "txt"])
@pytest.mark.parametrize(
    ("kind", "symbols"),
    [
        *((kind, named) for kind in ["classic", *SIZES] for named in ("letters", "hex")),
        ("12x12", "1-12"),
        ("16x16", "1-16"),
        ("classic", "XYLOPHANE"),
        ("4x4", "♠♥♦♣"),
        ("4x4", "①②③④"),
        ("6x6", "aAbBcC"),
        ("4x4", "Ab Cd Ef Gh"),
    ],
)
def test_symbols_are_read_again(name, kind, symbols):
    puzzles = [example(kind, 1), example(kind, 2)]
    reading = Reading(written(name, puzzles, symbols))
    assert (facts(reading.entries), reading.refusals) == (facts(puzzles), [])
    if name != "txt":
        assert reading.answers == [each.solution for each in puzzles]


@pytest.mark.parametrize("kind", CARRIED["ipuz"])
def test_ipuz_passes_the_validator(kind):
    for symbols in (None, "hex"):
        assert (
            len(ipuz.read(written("ipuz", [example(kind)], symbols))["puzzle"])
            == KINDS[kind].digits
        )


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({"kind": ["http://ipuz.org/sudoku/diagonalsudoku#1"]}, "x"),
        ({"kind": ["http://ipuz.org/sudoku#1", "http://ipuz.org/sudoku/hypersudoku#1"]}, "hyper"),
        ({"zones": [{"rect": [x, y, x + 2, y + 2]} for x in (1, 5) for y in (1, 5)]}, "hyper"),
        ({"zones": [{"rect": [x, y, x + 2, y + 2]} for x in (2, 6) for y in (2, 6)]}, "hyper"),
    ],
)
def test_the_kind_of_an_ipuz_file(changes, kind):
    assert facts(Reading(ipuz_with(**changes)).entries) == [(kind, A, None)]


@pytest.mark.parametrize(
    ("kind", "name"), [("x", "diagonal"), ("hyper", "hyper"), ("jigsaw", "jigsaw")]
)
def test_ipuz_names_its_kind(kind, name):
    kinds = json.loads(written("ipuz", [example(kind)]))["kind"]
    assert kinds == ["http://ipuz.org/sudoku#1", f"http://ipuz.org/sudoku/{name}sudoku#1"]


SOLO_IDS = {
    "4x4": "2x2:a1d2b3d3a",
    "6x6": "2x3:a5d4_6a5g4_2g5a3_6d2a",
    "12x12": "3x4:b10d3b12_11c5_11c2b10b11a6a10b7_5b7b8_12a11_10a4b6_5a4c7_11_1b11d5b12a8_7a1b6d3b9"
    "_4_6c10a8_11b10a3_5a4_8b6b4_9b7a5a3b2b11c12_8c3_12b9d4b",
    "8x8": "2x4:e4a6d8a2_1b7d4a6a4a2_7b4_2a5a3a5d7b1_3a7d6a8e",
    "killer": "3x3k:zzzc,aaa_a____aa____a________________a_a__a_a__a__a__a__aaaaaaabaa___aa____aa_a"
    "_aaaa__b__a_a_____a__a__a_aa,7a7a16a16_9a9a15_8_12b14b17c7a10_9_14a6_13_7_14_8c4e9a15a14a5a11"
    "a7a14a7a10a12a6_8b21_5b18a9c12c",
    "x": "3x3x:b2d9b9b3d1a6_8g1e5_6a5c4a2_4e7g3_8a1d2b4b5d9b",
    "jigsaw": "9j:p9_2_5_3b9_4c3a1b2e3a6a5e5b4a1c7_5b6_4_9_7p,"
    "ceb_ba____a____c__dade_c____gfabbaaaba__b__ab__a_b_bb___caacb_b",
}


@pytest.mark.parametrize(("kind", "game"), SOLO_IDS.items())
def test_ids_made_by_solo_are_proper_puzzles_and_are_written_alike(kind, game):
    (entry,) = Reading(game).entries
    assert entry.grid.kind == kind
    puzzle = grade_grid(entry.grid)
    assert written("solo", [puzzle]) == game + "\n"


LAYOUTS = {
    "line": lambda p: p.puzzle + "\n",
    "zeros": lambda p: p.puzzle.replace(".", "0").lower() + "\n",
    "among fields": lambda p: f"2026-01-13;{p.puzzle};{p.solution};easy\n",
    "with a comment": lambda p: f"{p.puzzle}  # Monday\n",
    "numbers on a line": lambda p: " ".join(chain(*numbers(p))) + "\n",
    "rows on a line": lambda p: " ".join(map("".join, table(p))) + "\n",
    "rows": lambda p: lines(table(p)),
    "rows and a title": lambda p: f"Sunday\n\n{lines(table(p, blank='0'))}\n",
    "rows and an answer": lambda p: f"{lines(table(p))}\n{lines(table(p, field='solution'))}\n",
    "numbers": lambda p: lines(numbers(p), "  ") + "\n",
    "frames": lambda p: framed(numbers(p), p.kind, "-----+-----\n") + "\n",
    "bands": lambda p: framed(table(p), p.kind, "\n") + "\n",
    "sheet": lambda p: "Sunday\n" + lines(numbers(p, ""), ","),
    "sheet of zeros": lambda p: lines(numbers(p, "0"), "\t"),
    "json rows": lambda p: json.dumps({"grid": [[*map(int, r)] for r in numbers(p, "0")]}) + "\n",
    "json cells": lambda p: json.dumps({"grid": [*chain(*numbers(p, None))]}) + "\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("kind", SIZES)
@pytest.mark.parametrize("stated", [False, True])
def test_every_size_in_every_layout(kind, layout, stated):
    puzzles = [example(kind, 1), example(kind, 2)]
    reading = Reading("".join(map(LAYOUTS[layout], puzzles)), kind=kind if stated else None)
    assert (facts(reading.entries), reading.refusals) == (facts(puzzles), [])


@pytest.mark.parametrize("kind", SIZES)
def test_a_workbook(kind):
    rows = [[None, *(cell and int(cell) for cell in row)] for row in numbers(example(kind), None)]
    assert puzzles_in(workbook(S=[["Sunday"], [], *rows])) == [example(kind).puzzle]


def test_a_hidden_edge_is_found_by_the_rules_of_the_kind(monkeypatch):
    cells = "".join("." if i % 9 == 0 else cell for i, cell in enumerate(example("x").solution))
    assert puzzles_in(block(cells, ",", "").replace("\n", ",\n"), kind="x") == [cells]

    def limited(*_, **__):
        raise gridpress.SearchLimitError("the search reached its limit")

    monkeypatch.setattr(Solver, "solve", limited)
    sheet = lines([["", *row[1:], ""] for row in numbers(example("16x16"), "")], ",")
    assert "hide the edge" in refusal_of(sheet + A, kept=[A])


def test_zero_is_a_blank_unless_the_symbols_say_otherwise():
    giant = example("16x16")
    for text in (lines(table(giant, "hex", "-")), "".join(chain(*table(giant, "hex")))):
        assert "give hex as `symbols`" in refusal_of(text)
        assert puzzles_in(text, symbols="hex") == [giant.puzzle]


def test_letters_need_their_symbols():
    puzzle = example("classic")
    assert "`symbols`" in refusal_of("".join(chain(*table(puzzle, "letters"))))
    assert puzzles_in(lines(table(puzzle, "letters"), " "), symbols="letters") == [puzzle.puzzle]
    for text in (A, block(A)):
        assert refusal_of(text, symbols="letters")


def test_the_file_says_the_kind_and_an_option_never_overrules_it():
    regions = example("jigsaw").regions
    text = f"{A}\n# kind: Sudoku X\n{block(B)}Kind: jigsaw\nRegions: {regions}\n{C}\n"
    expected = [("classic", A, None), ("x", B, None), ("jigsaw", C, regions)]
    assert facts(Reading(text).entries) == expected
    assert "is jigsaw, not x" in refusal_of(text, kept=[A, B], kind="x")
    assert "killer" in refusal_of(f"# kind: killer\n{A}")
    matrix = [[int(cell) - 1 for cell in regions[i : i + 9]] for i in range(0, 81, 9)]
    for record in ({"regions": matrix, "puzzle": C}, {"regions": regions, "all": [C]}):
        assert facts(Reading(json.dumps(record)).entries) == expected[2:]


def test_a_piece_of_a_classic_puzzle_is_no_small_one():
    for kind in ("4x4", "6x6"):
        piece = example(kind).puzzle
        assert "among larger puzzles" in refusal_of(f"{A}\n{piece}\n", kept=[A])
        assert "among larger puzzles" in refusal_of(f"{piece}\n{A}\n", kept=[A])
        assert puzzles_in(f"{A}\n{piece},{example(kind).solution}") == [A, piece]
    for puzzle in (A, B, C):
        for length in (16, 36):
            for start in range(81 - length):
                pieces = puzzle[:start], puzzle[start : start + length], puzzle[start + length :]
                assert Reading("\n".join(pieces)).puzzles == []
    assert Reading((A + B)[:144]).puzzles == []


def test_what_only_looks_like_a_declaration_loses_no_puzzle():
    assert puzzles_in(
        f"Kind: easy {A}\nRegions: north and south\nSymbols: dots are blanks\n{B}"
    ) == [A, B]
    assert puzzles_in(f"type,week\n{block(B, ',', 'x')}") == [B]
    twice = written("csv", [example("x")], "letters") * 2
    assert facts(Reading(twice).entries) == facts([example("x")] * 2)
    assert Reading(twice).refusals == []


def test_dates_ids_and_hashes_are_no_puzzles():
    chance = random.Random(1)
    words = ["2024010312000000", "0000000000001234", "01.02.2024.03.04", "..............12"]
    for _ in range(200):
        words.append(str(uuid.UUID(int=chance.getrandbits(128))))
        words += [chance.randbytes(count).hex() for count in (8, 18, 72, 128)]
        words.append(f"{chance.randrange(10**4):016}".translate(str.maketrans("56789", "12341")))
    assert Reading("\n".join(words)).puzzles == []
    rows = "".join(f"{word},{A}\n" for word in words)
    assert puzzles_in(f"number,puzzle\n{rows}") == [A] * len(words)


@pytest.mark.parametrize("layout", ["line", "rows and a title", "frames", "bands"])
@pytest.mark.parametrize("kind", SIZES)
def test_a_lost_cell_or_row_is_never_read_as_another_puzzle(kind, layout):
    puzzles = [example(kind, seed) for seed in (1, 2, 3)]
    parts = [LAYOUTS[layout](puzzle) for puzzle in puzzles]
    rows = parts[1].splitlines(keepends=True)
    damaged = [rows[:i] + rows[i + 1 :] for i, row in enumerate(rows) if layout != "line"]
    damaged += [
        [*rows[:i], row[1:].lstrip("0123456789") if " " in row else row[1:], *rows[i + 1 :]]
        for i, row in enumerate(rows)
    ]
    right = [puzzle.puzzle for puzzle in puzzles]
    for middle in damaged:
        for stated in (None, kind):
            reading = Reading(parts[0] + "".join(middle) + parts[2], kind=stated)
            assert set(reading.puzzles) <= set(right), middle
            assert reading.refusals or reading.puzzles == right, middle


@pytest.mark.parametrize("kind", ["6x6", "16x16", "jigsaw", "killer"])
def test_damaged_files_raise_nothing_foreign(kind):
    chance, puzzle = random.Random(kind), example(kind)
    texts = [layout(puzzle) for layout in LAYOUTS.values()]
    texts += [written(name, [puzzle]) for name in ("csv", "jsonl", "ipuz", "solo")]
    for text in texts:
        for _ in range(15):
            options = chance.choice([{}, {}, {"kind": kind}, {"symbols": "hex"}])
            check_entries(mutated(text.encode(), chance), **options)
