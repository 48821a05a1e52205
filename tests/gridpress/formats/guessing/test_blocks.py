"""Grids set out in rows, in text and in sheets."""

import pytest

from tests.gridpress.formats.examples import (
    A_PLAYED,
    A_SOLVED,
    B_SOLVED,
    A,
    B,
    C,
    Reading,
    banded,
    block,
    empty_column,
    empty_row,
    matrix,
    puzzles_in,
    refusal_of,
    rows,
)

SPACER = ",,,,,,,,\n"


def each_row(cells, template, between=" ", blank="."):
    lines = enumerate(rows(cells, between, blank))
    return "".join(template.format(row=row, n=i + 1, letter="ABCDEFGHI"[i]) for i, row in lines)


def sheet(cells):
    return block(cells, ",", "")


def with_box_columns(cells, between, blank):
    boxed = ((row[:3], row[3:6], row[6:]) for row in rows(cells))
    lines = ((between * 2).join(between.join(box) for box in row) for row in boxed)
    return "".join(line.replace(".", blank) + "\n" for line in lines)


LAYOUTS = {
    "bare": block,
    "dashes": lambda cells: block(cells, blank="-"),
    "stars": lambda cells: block(cells, " ", "*"),
    "bands": banded,
    "rules of nine dashes": lambda cells: banded(cells, "-" * 9 + "\n"),
    "dashes in frames": lambda cells: banded(cells, "---+---+---\n", blank="-"),
    "dashes in dashes": lambda cells: banded(cells, "---|---|---\n", blank="-"),
    "double spaced": lambda cells: each_row(cells, "{row}\n\n"),
    "box drawing": lambda cells: "╔═══╗\n" + each_row(cells, "║ {row} ║\n╟───╢\n", " │ "),
    "spaces for blanks": lambda cells: each_row(cells, "+---+\n| {row} |\n", " | ", " "),
    "markdown": lambda cells: (
        "|  " * 9 + "|\n" + "|---" * 9 + "|\n" + each_row(cells, "|{row}|\n", "|", " ")
    ),
    "quoted mail": lambda cells: each_row(cells, "> {row}\n"),
    "lettered": lambda cells: "  1 2 3 4 5 6 7 8 9\n" + each_row(cells, "{letter} {row}\n"),
    "numbered": lambda cells: "    1 2 3 4 5 6 7 8 9\n" + each_row(cells, "{n} | {row}\n") + "\n",
    "named rows": lambda cells: each_row(cells, "Row {n}: {row}\n"),
    "remarks": lambda cells: each_row(cells, "{row}  // row {n}\n"),
    "dated": lambda cells: "13.1.2026\n" + block(cells),
    "dated like a row": lambda cells: "23.4.1987\n" + block(cells),
    "numbered grid": lambda cells: "1482\n20260113\n" + block(cells),
    "python": lambda cells: "grid = " + str(matrix(cells, None)).replace("],", "],\n") + "\n",
    "strings": lambda cells: "".join(f"{list(row)},\n" for row in rows(cells)),
    "sheet": sheet,
    "sheet with tabs": lambda cells: block(cells, "\t", ""),
    "sheet in quotes": lambda cells: each_row(cells, '"{row}"\n', '";"', ""),
    "sheet of floats": lambda cells: "".join(
        ",".join(f"{c}.0" * (c != ".") for c in r) + "\n" for r in rows(cells)
    ),
    "sheet set off": lambda cells: (
        "Monday,,,,,,,,,,,,\n" + each_row(cells, ",,{row},,easy\n", ",", "")
    ),
    "sheet with a title": lambda cells: "Week,3,,,,,,,\n" + sheet(cells),
    "sheet with spacers": lambda cells: SPACER + sheet(cells) + SPACER,
    "sheet in bands": lambda cells: banded(cells, SPACER, ",", "") + SPACER,
    "sheet in stacks": lambda cells: with_box_columns(cells, ",", ""),
    "sheet with labels": lambda cells: (
        ",1,2,3,4,5,6,7,8,9\n" + each_row(cells, "{n},{row}\n", ",", "")
    ),
    "sheet from pandas": lambda cells: "0,1,2,3,4,5,6,7,8\n" + block(cells, ",", "0"),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("between", ["", "\n", "Next, an easy one (no. 2):\n"])
def test_grids_are_found_in_every_layout(layout, between):
    assert puzzles_in(layout(A)) == [A]
    assert puzzles_in(between.join(map(layout, (A, B, C)))) == [A, B, C]


@pytest.mark.parametrize("name", ["bare", "dashes", "stars", "sheet", "sheet with spacers"])
@pytest.mark.parametrize("index", [0, 3, 8])
@pytest.mark.parametrize("make", [empty_row, empty_column])
def test_a_row_or_column_may_have_no_clue(name, index, make):
    layout, puzzle = LAYOUTS[name], make(index)
    assert puzzles_in(layout(puzzle)) == [puzzle]
    assert puzzles_in(layout(B) + layout(puzzle) + layout(C)) == [B, puzzle, C]


def test_an_edge_that_cannot_be_told_needs_an_option():
    sparse = "".join("." if cell % 9 == 0 else clue for cell, clue in enumerate(A))
    text = each_row(sparse, ",{row},\n", ",", "")
    assert "`column`" in refusal_of(text)
    assert puzzles_in(text, column="2") == [sparse]


@pytest.mark.parametrize(("between", "gap", "second"), [(",", ",,", "11"), ("", "  ", "10")])
def test_grids_side_by_side_need_an_option(between, gap, second):
    pairs = zip(rows(A, between), rows(B, between), strict=True)
    text = "\n".join(map(gap.join, pairs))
    assert "`column`" in refusal_of(text)
    assert puzzles_in(text, column="1") == [A]
    assert puzzles_in(text, column=second) == [B]


@pytest.mark.parametrize(
    ("damaged", "cause"),
    [
        (block(B[9:]), "8 rows, 9 expected"),
        (block(B + A[:9]), "10 rows, 9 expected"),
        (block(B).replace("..5.62...", "..5.62.."), "row 4 of the grid has 8 cells, 9 expected"),
        (block(B).replace("......4.9", "......4.9."), "row 1 of the grid has 10 cells, 9 expected"),
        (block(B).replace("..5.62...", "..S.62..."), "'S' in r4c3 is neither a digit nor a blank"),
        (sheet(B).replace("5,,6", "n/a,,6"), "'n/a' in r4c3 is neither a digit nor a blank"),
        ("12..5.\n" * 6, "6 rows, 9 expected"),
    ],
)
@pytest.mark.parametrize("between", ["\n", "Next\n"])
def test_a_damaged_grid_does_not_shift_the_others(damaged, cause, between):
    text = between.join([block(A), damaged, block(C)])
    assert refusal_of(text, kept=[A, C]) == f"f, line 11: {cause}"


def test_a_sheet_of_another_size_names_what_is_no_cell():
    text = ",5,3,,,\n6,2,,n/a,4,5\n2,,,,5,\n,4,,,,2\n3,6,,,1,4\n,,,2,6,\n"
    assert refusal_of(text) == "f, line 2: 'n/a' is no cell of a 6x6 puzzle"


def test_a_lost_row_among_unseparated_grids_is_not_guessed():
    assert "26 rows" in refusal_of(block(A) + block(B[9:]) + block(C))


def test_a_lost_row_in_a_band_spoils_one_grid():
    text = "\n".join([banded(A), banded(B).replace("..5.62...\n", ""), banded(C)])
    assert refusal_of(text, kept=[A, C]) == "f, line 13: 8 rows, 9 expected"


@pytest.mark.parametrize("name", ["bare", "bands", "sheet with spacers", "dated like a row"])
def test_long_runs_are_read_in_pieces(name):
    assert puzzles_in("".join(map(LAYOUTS[name], [A, B, C] * 120))) == [A, B, C] * 120


def test_a_solution_is_the_answer_to_the_grid_before_it():
    reading = Reading(f"{block(A)}\nSolution:\n{block(A_SOLVED)}\n{block(B)}\n{block(B_SOLVED)}")
    assert (reading.puzzles, reading.answers) == ([A, B], [A_SOLVED, B_SOLVED])


def test_answers_at_the_back_refuse_nothing():
    reading = Reading(
        "\n".join([block(A), block(B), "Solutions", block(A_SOLVED), block(B_SOLVED)])
    )
    assert (reading.puzzles, reading.refusals) == ([A, B], [])
    assert reading.answers[0] is None
    assert "solutions" in reading.remarks[0]


def test_a_sentence_about_solutions_hides_no_puzzle():
    assert puzzles_in(f"{block(A)}Solution on page 12, state of the art\n{block(B)}") == [A, B]


def test_a_saved_game_is_never_a_puzzle():
    assert puzzles_in(f"{block(A)}\nMy progress so far:\n{block(A_PLAYED)}") == [A]
    assert puzzles_in(f"[State]\n{block(A_PLAYED)}[Puzzle]\n{block(A)}") == [A]
    assert "no puzzle" in refusal_of(f"[State]\n{block(A_PLAYED)}")


def test_a_likely_saved_game_needs_an_option():
    text = f"{block(A)}\nand now I am stuck:\n{block(A_PLAYED)}"
    assert "`every_grid`" in refusal_of(text, kept=[A])
    assert puzzles_in(text, every_grid=True) == [A, A_PLAYED]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("puzzle", [empty_row(0), empty_row(4), empty_row(8), empty_column(8)])
def test_no_layout_loses_an_empty_row_or_column(layout, puzzle):
    assert puzzles_in("Next\n".join(map(layout, (B, puzzle, C)))) == [B, puzzle, C]
