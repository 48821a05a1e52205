import csv
from dataclasses import replace

import pytest

from gridpress.formats.writing import CODECS
from gridpress.puzzle.record import Puzzle
from tests.gridpress.formats.examples import A_SOLVED, A, block

PUZZLE = Puzzle("classic", A, A_SOLVED, 28, "rot180", "easy", 1.5, True, None, {"a": 1}, "f" * 32)


def written(name, puzzle=PUZZLE):
    return b"".join(CODECS[name].encode([puzzle])).decode()


def csv_row(**changes):
    (row,) = csv.DictReader(written("csv", replace(PUZZLE, **changes)).splitlines())
    return row


def test_the_plain_formats():
    assert written("txt") == f"{A}\n"
    assert written("sdm") == A.replace(".", "0") + "\n"
    assert written("sdk") == f"#LEasy\n{block(A)}"
    row = csv_row()
    assert (row["rating_exact"], row["minutes"], row["techniques"]) == ("true", "", "a:1")


@pytest.mark.parametrize("text", [A_SOLVED, "." + A_SOLVED[1:], "12.345.678", "1234e567"])
def test_text_that_a_spreadsheet_would_round_ends_in_a_tab(text):
    assert csv_row(puzzle=text)["puzzle"] == text + "\t"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"])
def test_text_never_becomes_a_formula(text):
    assert csv_row(level=text)["level"] == "'" + text
