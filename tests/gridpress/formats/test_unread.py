"""No rule is dropped: a puzzle whose record or heading has one that was not read is refused."""

import json
from pathlib import Path

import pytest

from gridpress import PuzzleError
from gridpress.grading.grade import only_solution
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from publishing.languages.captions import LANGUAGES, captions_for
from tests.gridpress.formats.examples import (
    A_PLAYED,
    A_SOLVED,
    A,
    B,
    C,
    Reading,
    block,
    matrix,
    puzzles_in,
    refusal_of,
    rows,
)
from tests.gridpress.formats.test_documents import ipuz, workbook
from tests.gridpress.formats.test_kinds import example, facts

FILES = Path(__file__).with_name("unread")
CAUSES = {
    "diagonals-in-type-field.jsonl": "give `kind` x",
    "doctype-without-entities.xml": "<sudoku> is not OpenSudoku XML",
    "greater-than-bit-masks.jsonl": "greater-than are in no form that is read",
    "jigsaw-areas-also-classic.jsonl": "the field 'areas' holds cells or marks",
    "jigsaw-areas.jsonl": "the field 'areas' holds cells or marks",
    "jigsaw-two-blocks.txt": "give them with `regions`",
    "killer-arrows.txt": "the short form with arrows",
    "killer-cage-lines.txt": "cages as lines of text",
    "killer-sums-and-areas.jsonl": "the cages of this killer are in no form that is read",
    "killer-wrong-sum-with-answer.jsonl": "cage 4, at r1c6, has the sum 14, but its digits add up",
    "killer-wrong-sum.jsonl": "add up to 406, not 405",
    "kropki-answer-only.jsonl": "no puzzle, only column 'solution'",
    "kropki-dot-blocks.txt": "looks like dots",
    "kropki-not-all-dots.jsonl": "a white dot is missing between cells [33, 42]",
    "kropki-one-dot-missing.jsonl": "a white dot is missing between cells [0, 9]",
    "odd-even-in-type-field.jsonl": "the marks of this odd-even are in no form that is read",
    "rule-in-heading.txt": "give `kind` anti-knight",
    "sudokupad-classic.json": "a SudokuPad drawing",
    "sudokupad-link.txt": "a SudokuPad link",
    "twin-grids.json": "two grids share a box",
    "upright-boxes-6x6.jsonl": "its boxes are 3 rows by 2",
}
REGIONS = "112233333411222333411122223441555666441555666447555686477799986777799888799998888"
LETTERS = REGIONS.translate(str.maketrans("123456789", "abcdefghi"))


@pytest.mark.parametrize("name", CAUSES)
def test_a_reported_file_is_refused_for_its_true_cause(name):
    reading = Reading((FILES / name).read_bytes())
    for entry in reading.entries:
        with pytest.raises(PuzzleError) as raised:
            only_solution(entry.grid)
        reading.refusals.append(str(raised.value))
    assert reading.refusals
    assert [each for each in reading.refusals if CAUSES[name] not in each] == []


@pytest.mark.parametrize(
    ("name", "options", "kinds"),
    [
        ("rule-in-heading.txt", {"kind": "classic"}, ["classic"]),
        ("rule-in-heading.txt", {"kind": "x"}, []),
        ("rule-in-heading.txt", {"kind": "anti-knight"}, ["anti-knight"]),
        ("rule-in-field.jsonl", {}, ["anti-knight"]),
        ("kropki-not-all-dots.jsonl", {"kind": "kropki-pairs"}, ["kropki-pairs"]),
        ("rule-in-field.jsonl", {"kind": "classic"}, []),
        ("diagonals-in-type-field.jsonl", {"kind": "x"}, ["x", "x"]),
        ("jigsaw-areas.jsonl", {"regions": REGIONS}, ["jigsaw"]),
        ("samurai-five-lines.txt", {}, ["samurai"]),
        ("twin-grids.json", {"every_grid": True}, ["classic", "classic"]),
    ],
)
def test_what_an_option_settles(name, options, kinds):
    entries = Reading((FILES / name).read_bytes(), **options).entries
    assert [entry.grid.kind for entry in entries] == kinds


def as_csv(name, value):
    text = value if isinstance(value, str) else json.dumps(value)
    return f'puzzle,{name}\n{A},"{text.replace(chr(34), 2 * chr(34))}"\n'


RECORDS = {
    "flat": lambda name, value: json.dumps({"puzzle": A, name: value}),
    "in a part": lambda name, value: json.dumps({"grid": matrix(A), "meta": {name: value}}),
    "of the whole": lambda name, value: json.dumps({name: value, "all": [{"board": A}]}, indent=1),
    "csv": as_csv,
}


@pytest.mark.parametrize("write", RECORDS.values(), ids=RECORDS)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("variant", "Anti-Queen"),
        ("variant", "nobody has heard of it"),
        ("kind", "x-pairs"),
        ("kind", "classic+renban"),
        ("type", "skyscraper"),
        ("rules", "No digit may repeat on the rising diagonal."),
        ("rules", "Normal rules apply. Cells a knight's move apart must differ."),
        ("description", "Both diagonals contain each digit once."),
        ("title", "Sandwich Sudoku 12"),
        ("tags", ["weekend", "thermo"]),
        ("constraints", {"antiKnight": True}),
        ("non_consecutive", True),
        ("diagonal", "yes"),
        ("thermos", [[0, 1, 2]]),
        ("things", [{"cells": [0, 1, 2], "colour": "red"}]),
        ("shaded", ["r1c1", "r2c2"]),
        ("spots", [{"row": 1, "col": 2}]),
        ("areas", LETTERS),
        ("area_ids", [list(row) for row in rows(LETTERS)]),
        ("is_killer", True),
        ("areas", rows(LETTERS)),
        ("shapes", REGIONS),
        ("layer", "eo" * 40 + "e"),
    ],
)
def test_a_field_that_may_be_a_rule_refuses_its_puzzle(write, name, value):
    reading = Reading(write(name, value))
    assert reading.puzzles == []
    assert any(word in reading.refusals[-1] for word in (name, "antiKnight", "jigsaw's regions"))


@pytest.mark.parametrize("write", RECORDS.values(), ids=RECORDS)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("author", "Ann Knight"),
        ("authors", [{"name": "Stephen King", "id": 7}]),
        ("date", "2027-03-01"),
        ("difficulty", "killer"),
        ("id", "x-12"),
        ("source", "Killer Sudoku Weekly"),
        ("title", "The King's Garden"),
        ("title", "Arrow of Time, volume XV"),
        ("title", "Sudoku X-mas special"),
        ("type", "weekend"),
        ("kind", "Standard Sudoku (hard)"),
        ("rules", "Fill each row, column and 3 x 3 box with the digits 1 to 9."),
        ("comment", "Diagonal symmetry, and it needs an X-Wing."),
        ("symmetry", "diagonal"),
        ("antiknight", False),
        ("constraints", []),
        ("published", True),
        ("size", [9, 9]),
        ("printed_symbols", list("0123456789ABCDEF")),
        ("x", 120),
        ("needs_x_wing", True),
        ("clue_ratio", 0.3),
        ("pencil_marks", [[1, 2], [3, 4]]),
    ],
)
def test_a_harmless_field_refuses_nothing(write, name, value):
    assert facts(Reading(write(name, value)).entries) == [("classic", A, None)]


@pytest.mark.parametrize(
    "heading",
    [
        "Anti-Knight Sudoku\n",
        "# Diagonal 12\n",
        "[Killer]\n",
        "# variant: nobody has heard of it\n",
        "#DThermo puzzles for March\n",
        "Rules: no digit may repeat on a diagonal\n",
        "Sandwich puzzles, March\n",
        block(LETTERS) + "\n",
        block(REGIONS, " ") + "\n",
        "12 = r1c1 r1c2\n",
    ],
)
@pytest.mark.parametrize("write", [block, "{}\n".format])
def test_a_heading_holds_until_another_names_a_kind(heading, write):
    text = f"{heading}{write(A)}\nTuesday\nDifficulty: standard\n{write(B)}\nClassic\n{write(C)}"
    assert Reading(text).puzzles == [C]
    assert Reading(text, kind="classic").puzzles == [A, B, C]


@pytest.mark.parametrize(
    "heading",
    [
        "Author: Ann Knight\nDate: 1 March\nDifficulty: Killer\nSource: Jigsaw Sudoku Weekly\n",
        "#AUTHOR\nThermo\n#NAME\nHarbour 1\n",
        "The Last Samurai\n",
        "Even a beginner can do this one; it's an odd one, though.\n",
    ],
)
def test_a_harmless_heading_refuses_nothing(heading):
    assert puzzles_in(f"{heading}{block(A)}\n{heading}{block(B)}") == [A, B]


@pytest.mark.parametrize(
    "text",
    [
        f"{A}  # anti-knight\n",
        f"7;{A};Windoku\n",
        f"{A} {REGIONS}\n",
        f"{REGIONS.replace('9', '0')}\n{A}\n",
        f"{block(A)}\n{block(REGIONS)}",
        f"{block(A)}That was a thermo.\n",
        f"{block(A)}Rules: anti-king\n\n{block(B)}Rules: anti-king\n",
        f"// anti-king\n{json.dumps([A], indent=1)}",
        json.dumps({"diagonal": [A, B]}),
        json.dumps({"puzzle": A, "extra": {"parts": matrix(B)[1:]}}),
        block(A, ",", "").replace("\n", ",,Diagonal\n", 1),
        json.dumps({"2027-03-01": A, "2027-03-02": B, "note": "Both are Sudoku X"}),
        ipuz(intro="Digits a knight's move apart differ."),
    ],
)
def test_a_rule_is_found_wherever_it_stands(text):
    reading = Reading(text)
    assert (reading.puzzles, bool(reading.refusals)) == ([], True)


def test_an_x_among_cells_is_a_blank():
    assert puzzles_in("Monday, " + ", ".join(A.replace(".", "x"))) == [A]
    assert puzzles_in("Monday " + " ".join(A.replace(".", "x"))) == [A]


def test_a_sheet_is_headed_by_its_own_name():
    assert "'Diagonal'" in refusal_of(workbook(Diagonal=[[A]], March=[[B]]), kept=[B])


def test_grids_that_overlap_are_found_in_any_record():
    twin = (FILES / "twin-grids.json").read_text().replace('"mode": "twin", ', "").strip()
    others = [json.dumps({"puzzle": each}) for each in (A, B, C) * 2]
    assert Reading("\n".join([*others, twin])).puzzles == [A, B, C] * 2
    assert puzzles_in(json.dumps([A, A_PLAYED, A[::-1]])) == [A, A_PLAYED, A[::-1]]


def test_an_answer_with_a_slip_is_not_taken_for_a_rule():
    killer = example("killer")
    slipped = killer.solution[1] + killer.solution[1:]
    assert Reading(json.dumps(killer.as_dict() | {"solution": slipped})).answers == [slipped]
    assert Reading(f"{B},{A_SOLVED}").answers == [A_SOLVED]


@pytest.mark.parametrize("language", LANGUAGES)
def test_our_own_words_for_a_kind_name_no_other_rule(language):
    words = captions_for(language)
    for kind in KINDS:
        said = {"rules": words.rules_for(Grid.blank(kind)), "title": words.titles[kind]}
        record = json.dumps(example(kind).as_dict() | said)
        assert facts(Reading(record).entries) == facts([example(kind)]), said
