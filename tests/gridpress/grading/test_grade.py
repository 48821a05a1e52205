import json
import random
import statistics
from collections import Counter
from itertools import pairwise

import pytest

import gridpress
from gridpress.puzzle.ratings import LEVELS, level_of
from tests import reference
from tests.gridpress.samples import ESCARGOT, PUZZLE, RATED, SOLUTION


@pytest.fixture(scope="module")
def graded():
    return [(gridpress.grade(puzzle), rating) for puzzle, rating in RATED]


def share(flags):
    return statistics.fmean(flags)


def test_the_record():
    assert json.loads(json.dumps(gridpress.grade(PUZZLE).as_dict())) == {
        "kind": "classic",
        "puzzle": PUZZLE,
        "solution": SOLUTION,
        "clues": 28,
        "symmetry": "rot180",
        "level": "beginner",
        "rating": 1.2,
        "rating_exact": True,
        "minutes": 5.5,
        "effort": 5.5,
        "techniques": {"full-house": 19, "hidden-single-box": 34},
        "fingerprint": "5ef6c5dd7ba9c403b2f0726176709168",
    }


def test_ratings_agree_with_sudoku_explainer(graded):
    assert all(puzzle.rating_exact for puzzle, _ in graded)
    assert all(puzzle.rating == rating for puzzle, rating in graded if rating <= 6.2)
    errors = [round(abs(puzzle.rating - rating), 1) for puzzle, rating in graded if rating > 6.2]
    assert share(error == 0 for error in errors) >= 0.98
    assert share(error <= 0.2 for error in errors) >= 0.985


def test_a_disguise_keeps_the_grade(graded):
    chance = random.Random(1)
    pairs = [(one, gridpress.grade(reference.shuffled(one.puzzle, chance))) for one, _ in graded]
    kept = [a.level == b.level and round(abs(a.rating - b.rating), 1) <= 0.1 for a, b in pairs]
    assert share(kept) >= 0.995


def test_a_puzzle_beyond_the_ladder_gets_a_lower_bound():
    puzzle = gridpress.grade(ESCARGOT)
    assert (puzzle.level, puzzle.rating_exact) == ("extreme", False)
    assert 9.5 <= puzzle.rating <= 10.5


def test_every_rating_has_exactly_one_level():
    for tenths in range(10, 121):
        (level,) = (each for each in LEVELS if each.ratings[0] <= tenths / 10 <= each.ratings[1])
        assert level_of(tenths / 10) is level


def test_median_minutes_rise_with_every_level(graded):
    medians = [
        statistics.median(puzzle.minutes for puzzle, _ in graded if puzzle.level == level.name)
        for level in LEVELS
    ]
    assert all(easier < harder for easier, harder in pairwise(medians))


def test_the_explanation_is_the_solve_that_was_graded(graded):
    for puzzle, _ in graded[::10]:
        steps = gridpress.explain(puzzle.puzzle)
        assert Counter(step.technique for step in steps) == puzzle.techniques
        assert max(step.rating for step in steps) == puzzle.rating
