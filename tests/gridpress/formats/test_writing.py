import csv
from dataclasses import replace

import pytest

from gridpress.formats.writing import CODECS
from gridpress.puzzle.record import Puzzle
from tests.gridpress.formats.examples import A_SOLVED, A, Reading, block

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


def test_csv_has_the_digits_and_nothing_else():
    assert csv_row()["solution"] == A_SOLVED


@pytest.mark.parametrize("symbols", [None, "letters"])
def test_a_workbook_is_read_again(symbols):
    reading = Reading(b"".join(CODECS["xlsx"].encode([PUZZLE] * 2, symbols)))
    assert (reading.puzzles, reading.answers) == ([A] * 2, [A_SOLVED] * 2)
    assert reading.refusals + reading.remarks == []


def test_the_csv_of_release_1_0_0_is_read():
    reading = Reading(
        "id,kind,puzzle,solution,clues,symmetry,level,rating,rating_exact,minutes,techniques,"
        f'fingerprint,regions\n1,"classic","{A}","{A_SOLVED}\t",28,"rot180","easy",1.5,"true",4.5,'
        f'"hidden-single:53","{"f" * 32}",""\n'
    )
    assert (reading.puzzles, reading.answers, reading.refusals) == ([A], [A_SOLVED], [])
