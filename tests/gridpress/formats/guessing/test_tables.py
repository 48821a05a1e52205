"""One puzzle to a line, alone or among other fields."""

import pytest

from tests.gridpress.formats.examples import (
    A_PLAYED,
    A_SOLVED,
    B_PLAYED,
    B_SOLVED,
    C_SOLVED,
    A,
    B,
    C,
    Reading,
    block,
    puzzles_in,
    refusal_of,
    rows,
)

A0, B0 = A.replace(".", "0"), B.replace(".", "0")
SOLO = "3x3:1_4b3b9_6f5d3_6b7_4_8_9d4f3a5f1d7_7_8_4b3_1d1f3_2b4b8_9"


@pytest.mark.parametrize(
    "line",
    [
        *(A.replace(".", blank) for blank in "0_-*xX·"),
        f"1. {A}",
        f"#12 {A}",
        f"2026-01-13 {A} 1.5",
        f"d41d8cd98f00b204e9800998ecf8427e {A0}",
        f"{'1234567890' * 4} {A}",
        f"Monday: {A} (easy, 28 clues)",
        f"{A}#easy",
        f"{A0}.0",
        f"{A} ED=1.5/1.2/1.2",
        f'"{A}",',
        f"'{A0}",
        f'="{A0}"',
        f"| 1 | {A} | easy |",
        f"https://example.org/play?p={A0}&level=1",
        f"\x1b[1m{A}\x1b[0m\0",
        A.replace("...", "…"),
        A.translate({ord(digit): 0xFF10 + int(digit) for digit in "123456789"}),
        " ".join(rows(A)),
        "No. 12: " + "/".join(rows(A)),
        ",".join(A0),
        ",".join(A0) + ",",
        ",".join(f"{cell}.0" for cell in A0),
        str([int(cell) for cell in A0]),
        ",".join(cell.strip(".") for cell in A),
        f'7,"{block(A).strip()}",easy',
        f"9x9:{A.replace('.', '_')}",
        SOLO,
        SOLO.replace("3x3", "3x3r2db"),
        f"2026-01-13,{SOLO},easy",
    ],
)
def test_a_puzzle_is_found_on_its_line(line):
    assert puzzles_in(f"{line}\n") == [A]
    assert puzzles_in(f"{B}\n{line}\n{C}") == [B, A, C]


def test_the_empty_grid_is_a_grid_and_a_rule_is_not():
    assert puzzles_in(f"{'-' * 81}\n{'.' * 81}\n{'*' * 81}\n{'.' * 60}") == ["." * 81]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (B[:80], "80 cells, 81 expected"),
        (B[:80] + " 5", "80 cells, 81 expected"),
        (B + "1", "82 cells, 81 expected"),
        (B[:30], "30 cells, 81 expected"),
        (" ".join(B[:80]), "80 cells, 81 expected"),
        (B0.lstrip("0"), "75 cells, 81 expected (a spreadsheet may have dropped leading zeros)"),
        (B[:10] + "O" + B[11:], "'O' in r2c2 is neither a digit nor a blank"),
        (",".join(["#DIV/0!", *B0[1:]]), "'#DIV/0!' in r1c1 is neither a digit nor a blank"),
        (B.replace(".", "?"), "'?' in r1c1 is neither a digit nor a blank"),
        ("1A.G" * 64, "256"),
        ("1.54E+80", "a spreadsheet rounded the digits"),
        ("1,54E+80", "a spreadsheet rounded the digits"),
        ("4.09009e+74", "a spreadsheet rounded the digits"),
        ("140030096000001" + "0" * 66, "a spreadsheet rounded the digits"),
        (B_SOLVED, "a complete grid is a solution, not a puzzle"),
        (SOLO.replace("3x3", "9jx"), "a jigsaw+x puzzle whose walls"),
        ("9j:6d1a2g5a9_9g7_8a9_1b3d4c6d8b5_9a3_7g1_2a7g5a6d4,bbbabbb_abaa__aa", "a jigsaw puzzle"),
        ("3x3k:zzzc,_a_aa____a,12_6a17_5", "a killer puzzle"),
        ("3x2:a1b2_3c4d5e6o", "of type 3x2"),
        ("3x3db#12345", "random seed"),
        (SOLO[:-2], "80 cells, 81 expected"),
    ],
)
def test_a_bad_line_is_refused_and_the_rest_kept(line, cause):
    refusal = refusal_of(f"{A}\n{line}\n{C}\n", kept=[A, C])
    assert refusal.startswith("f, line 2: ")
    assert cause in refusal


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", ", ", " "])
@pytest.mark.parametrize("header", [["date", "solution", "puzzle"], ["a", "b", "c"], []])
def test_the_puzzle_column_is_found_by_its_content(delimiter, header):
    table = [header, ["2026-01-13", A_SOLVED, A0], [], ["2026-01-14", B_SOLVED, B0]]
    reading = Reading("\n".join(map(delimiter.join, table)))
    assert (reading.puzzles, reading.answers) == ([A, B], [A_SOLVED, B_SOLVED])
    assert reading.refusals == []


def test_titles_empty_rows_and_repeated_headers_make_no_difference():
    header = "date;puzzle;level\n"
    text = f"sep=;\nArchive;;\n{header}1;{A};x\n;;\nFebruary;;\n{header}2;{B};x\n{header}3;{C};x"
    assert puzzles_in(text) == [A, B, C]


def test_a_line_break_in_a_quoted_field_stays_in_its_row():
    reading = Reading(f'note,puzzle\n"one, 2\nthree, ""4""",{A}\n"x",{B}\n')
    assert [(entry.place.line, entry.grid.standard) for entry in reading.entries] == [
        (2, A),
        (4, B),
    ]
    assert reading.refusals == reading.remarks == []


def test_a_stray_quote_swallows_nothing():
    assert puzzles_in(f'{A},"easy\n{B},fine\n{C},hard"\n') == [A, B, C]


@pytest.mark.parametrize("cell", ["", "n/a", "#VALUE!", "12345", "see mail"])
@pytest.mark.parametrize("answer", ["", B_SOLVED])
def test_a_row_without_its_puzzle_is_refused(cell, answer):
    text = f"date,puzzle,solution\n1,{A},{A_SOLVED}\n2,{cell},{answer}\n3,{C},{C_SOLVED}\n"
    refusal = refusal_of(text, kept=[A, C])
    assert refusal.startswith("f, line 3: ")
    assert "no puzzle" in refusal


def test_the_first_row_is_refused_too_if_it_has_no_puzzle():
    assert refusal_of(f"date,puzzle\n1,\n2,{A}\n", kept=[A]) == "f, line 2: this row has no puzzle"


def test_whatever_is_skipped_is_told():
    reading = Reading(f"# a comment\n{A}\nlost in the fire\n# {B}\n" + "more\n" * 6)
    assert reading.puzzles == [A]
    assert reading.remarks == [
        "f: skipped text with no puzzle: lines 3, 5, 6, 7, 8 and 2 more",
        "f: skipped grids in comments: line 4",
    ]


@pytest.mark.parametrize("name", ["state", "savedGame", "Spielstand", "whatever"])
def test_a_saved_game_column_is_never_the_puzzle(name):
    text = f"{name},puzzle\n{A_PLAYED},{A}\n{B_PLAYED},\n"
    assert refusal_of(text, kept=[A]).startswith("f, line 3: no puzzle, only column")


def test_a_column_that_is_ruled_out_can_be_chosen():
    assert "`column`" in refusal_of(f"puzzle,solution\n{A_SOLVED},{A}\n")
    assert "`column`" in refusal_of(f"id,state\n1,{A}\n")
    assert puzzles_in(f"id,state\n1,{A}\n", column="State") == [A]


def test_two_puzzle_columns_need_an_option():
    text = f"early,late\n{A},{B}\n"
    assert "`column`" in refusal_of(text)
    assert puzzles_in(text, column="late") == [B]
    assert puzzles_in(text, column="1") == [A]
    assert puzzles_in(text, every_grid=True) == [A, B]
    assert "no puzzle in column 'other'" in refusal_of(text, column="other")


def test_a_saved_game_does_not_stand_in_for_a_damaged_puzzle():
    assert "`column`" in refusal_of(f"{A[:80]},{A_PLAYED}")
    assert "80 cells" in refusal_of(f"puzzle,state\n{A[:80]},{A_PLAYED}")


def test_another_days_answer_is_not_the_answer():
    assert Reading(f"puzzle,previous solution\n{B},{A_SOLVED}").answers == [None]
    assert Reading(f"{B},{A_SOLVED},{B_SOLVED}").answers == [B_SOLVED]


def test_a_damaged_answer_is_refused():
    assert "answer is damaged: 80 cells" in refusal_of(f"puzzle,solution\n{A},{A_SOLVED[1:]}")


def test_a_puzzle_survives_the_rounding_of_its_answer():
    reading = Reading(f"puzzle;solution\n{A};1,47538E+80\n")
    assert (reading.puzzles, reading.answers, reading.refusals) == ([A], [None], [])
    assert "rounded" in reading.remarks[0]
    assert "rounded" in refusal_of(f"puzzle;solution\n1,4003E+80;{A_SOLVED}\n")


def test_answers_on_lines_of_their_own():
    assert Reading(f"{A}\n{A_SOLVED}\n{B}\n{B_SOLVED}").answers == [A_SOLVED, B_SOLVED]
    assert Reading(f"Puzzle: {A}\nSolution: {B_SOLVED}").answers == [B_SOLVED]
    assert puzzles_in(f"Puzzle: {A}\nState: {A_PLAYED}") == [A]


def test_a_list_may_hold_a_puzzle_and_an_easier_form_of_it():
    assert puzzles_in(f"{A}\n{A_PLAYED}\n") == [A, A_PLAYED]


@pytest.mark.parametrize(
    ("field", "cause"),
    [
        ("kind,killer", "needs its cages"),
        ("Variant,Jigsaw X", "needs its regions"),
        (f"cages,{A_SOLVED}", "cages are a list"),
    ],
)
def test_other_rules_are_not_dropped(field, cause):
    name, value = field.split(",")
    text = f"puzzle,{name}\n{A},{value}\n{B},\n"
    assert cause in refusal_of(text, kept=[B])
