import random
from itertools import combinations

import pytest

import gridpress
from tests import reference
from tests.gridpress.samples import ESCARGOT, PUZZLE, RATED, SOLUTION, changed


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        (PUZZLE, "5ef6c5dd7ba9c403b2f0726176709168"),
        (ESCARGOT, "2a9abcff4235aba9cf1ce64768b1890f"),
        (SOLUTION, "5fa57e1a446ea57c0ea1d3874f456af7"),
        ("." * 81, "edef76383f8bf3e37b395f6f1c63679b"),
    ],
)
def test_stored_fingerprints_never_change(grid, expected):
    assert gridpress.fingerprint(grid) == expected


def puzzles_with_ties():
    for symmetry in ("dihedral", "rot90", "diagonal"):
        for puzzle in gridpress.generate("beginner", 4, seed=1, symmetry=symmetry):
            yield puzzle.puzzle


def test_matches_the_written_definition():
    for puzzle in (*(puzzle for puzzle, _ in RATED[::90]), *puzzles_with_ties()):
        assert gridpress.fingerprint(puzzle) == reference.fingerprint(puzzle)


def test_every_disguise_has_the_same_fingerprint():
    chance = random.Random(1)
    extremes = (SOLUTION, changed(SOLUTION, 7, "."), changed("." * 81, 30, "4"))
    for puzzle in (*(puzzle for puzzle, _ in RATED), *puzzles_with_ties(), *extremes):
        disguised = reference.shuffled(puzzle, chance)
        assert gridpress.fingerprint(disguised) == gridpress.fingerprint(puzzle), puzzle


def test_different_puzzles_differ_even_by_one_clue():
    near = [changed(PUZZLE, cell, SOLUTION[cell]) for cell in range(81) if PUZZLE[cell] == "."]
    puzzles = {*near, *(puzzle for puzzle, _ in RATED)}
    assert len(set(map(gridpress.fingerprint, puzzles))) == len(puzzles)


def test_swapping_rows_of_different_bands_is_no_disguise():
    rows = [PUZZLE[start : start + 9] for start in range(0, 81, 9)]
    for one, other in combinations(range(9), 2):
        swapped = rows.copy()
        swapped[one], swapped[other] = rows[other], rows[one]
        same = gridpress.fingerprint("".join(swapped)) == gridpress.fingerprint(PUZZLE)
        assert same == (one // 3 == other // 3)
