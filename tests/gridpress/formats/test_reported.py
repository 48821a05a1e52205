"""Files of the kinds that release 1.0.0 misread, or refused for the wrong cause."""

import json
from pathlib import Path

import pytest

from gridpress.puzzle.kinds import KINDS
from tests.gridpress.formats.examples import (
    A_PLAYED,
    A_SOLVED,
    A,
    B,
    Reading,
    block,
    matrix,
    puzzles_in,
    refusal_of,
)

REPORTED = Path(__file__).with_name("reported")
EXPECTED = json.loads((REPORTED / "expected.json").read_text())
CAUSES = {
    "clues-as-coordinates.json": "its clues are coordinates",
    "cells-as-objects.json": "its cells are objects",
    "blank-letter.txt": "'o' in r1c1 is neither a digit nor a blank",
    "other-xml.xml": "not OpenSudoku",
    "size-25.txt": "a 25x25 grid, which is not supported",
    "other-size-with-marks.json": "no puzzle",
    "complete-grid.txt": "no empty cell",
}
HIDES_A_4X4 = EXPECTED["false-4x4-in-line.csv"][1]


@pytest.mark.parametrize("name", [name for name in EXPECTED if not name.endswith(".toml")])
def test_a_reported_file(name):
    data = (REPORTED / name).read_bytes()
    if name in CAUSES:
        assert CAUSES[name] in refusal_of(data)
    elif name.startswith("samurai"):
        rows = (REPORTED / "samurai-21.csv").read_text().replace("0", ".").split()
        cells = "".join(rows[row].split(",")[column] for row, column in KINDS["samurai"].cells)
        assert puzzles_in(data) == [cells]
    else:
        assert puzzles_in(data) == EXPECTED[name]


@pytest.mark.parametrize("gap", [" ", ",", ", ", "\t"])
def test_no_piece_of_a_damaged_line_is_a_puzzle(gap):
    assert Reading(gap.join(HIDES_A_4X4[:-1])).puzzles == []
    assert Reading(gap.join([*A, "12", *B[:30]])).puzzles == []
    assert puzzles_in(gap.join(["12", *HIDES_A_4X4, "45"])) == [HIDES_A_4X4]


def test_what_the_player_put_is_no_clue():
    pairs = list(zip(A, A_PLAYED, strict=True))
    hodoku = "".join(clue if clue == put else f"+{put}" for clue, put in pairs)
    struck = " ".join(f"{digit}{row}{row}" for digit in "123" for row in range(1, 10))
    for line in (hodoku, f":0000:x:{hodoku}:{struck}::", f'{{"puzzle": "{hodoku}"}}'):
        assert puzzles_in(line) == [A]
    sdx = [clue if clue != "." else f"u{put}".replace("u.", "279") for clue, put in pairs]
    assert puzzles_in("\n".join(" ".join(sdx[i : i + 9]) for i in range(0, 81, 9))) == [A]


def test_minus_one_is_no_blank_where_zero_may_be_a_clue():
    from_zero = [[cell - 1 for cell in row] for row in matrix(A)]
    assert refusal_of(json.dumps(from_zero))


def test_names_are_keys_only_where_no_grid_may_be_a_saved_game():
    assert "`column`" in refusal_of(json.dumps({"mine": A_PLAYED, "theirs": A}))
    assert puzzles_in(json.dumps({"gentle": A, "tough": B}), column="tough") == [B]
    assert puzzles_in(json.dumps({"1": A, "about": {"by": "us"}, "2": B})) == [A, B]


def test_five_puzzles_are_no_samurai():
    assert puzzles_in(json.dumps([A, B, A, B, A])) == [A, B, A, B, A]
    five = (REPORTED / "samurai-five-grids.json").read_bytes()
    assert len(puzzles_in(five, every_grid=True)) == 5


def test_a_first_row_in_order_is_no_header():
    in_order = str.maketrans(A_SOLVED[:9], "123456789")
    puzzle, answer = A.translate(in_order), A_SOLVED.translate(in_order)
    assert Reading(f"{block(puzzle)}\n{block(answer)}").answers == [answer]
