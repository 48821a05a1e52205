import json
import re

import pytest

import gridpress
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.kinds import KINDS
from tests import reference
from tests.gridpress.samples import ESCARGOT, POSITIONS, PUZZLE, RATED, SOLUTION, changed


@pytest.mark.parametrize("position", POSITIONS, ids=lambda position: position["technique"])
def test_each_technique_is_the_step_taken_in_its_position(position):
    step = gridpress.explain(position["puzzle"])[position["after_steps"]]
    assert (step.technique, step.rating) == (position["technique"], position["rating"])
    assert step.text == position["text"]
    solution = gridpress.solve(position["puzzle"])
    for candidate in step.placements + step.removals:
        is_true = solution[reference.cell_named(candidate.cell)] == str(candidate.digit)
        assert is_true == (candidate in step.placements)


def test_every_technique_has_a_position():
    covered = {position["technique"] for position in POSITIONS}
    assert {each.label for each in techniques_for(KINDS["classic"])} - covered == {
        "direct-claiming"
    }


def test_direct_claiming_is_taken_where_boxes_are_not_square():
    """On a classic grid it always has a twin that points, which comes first."""
    puzzle = next(gridpress.generate(kind="8x8", needs="direct-claiming", seed=1)).puzzle
    step = next(step for step in gridpress.explain(puzzle) if step.technique == "direct-claiming")
    assert step.rating == 1.9
    assert re.search(r"lie in box \d\. That leaves \d one place in (row|column) \d\.", step.text)


def test_a_bug_names_the_surplus_of_each_cell():
    puzzle = "......1..6.8579.3.7...3.......4.3....5.....2.2..6....8..5.4...74..8...5..8......9"
    text = next(step.text for step in gridpress.explain(puzzle) if step.technique == "bug")
    assert text.startswith("But for 9 in r8c2, and 2 in r8c3, ")
    assert text.endswith("So remove 2 from r8c2, and 9 from r8c3.")


def test_a_step_as_data():
    record = gridpress.explain(PUZZLE)[0].as_dict()
    assert record == json.loads(json.dumps(record))
    picture = record.pop("picture")
    assert record == {
        "technique": "hidden-single-box",
        "rating": 1.2,
        "cells": ["r1c5"],
        "houses": ["box 2"],
        "placements": [{"cell": "r1c5", "digit": 2}],
        "removals": [],
        "text": "In box 2, the only place for 2 is r1c5. So r1c5 is 2.",
        "name": "Hidden single in a box",
        "caption": "One digit that is missing in this box fits only in the highlighted cell. "
        "The circled digits keep it out of the other empty cells.",
        "conclusion": "So the framed cell is 2.",
    }
    assert picture.pop("values")[:3] == [0, 4, 1]
    assert picture.pop("candidates")[:3] == [[2, 9], [], []]
    assert picture == {
        "houses": [[3, 4, 5, 12, 13, 14, 21, 22, 23]],
        "covers": [],
        "cages": [],
        "highlighted": [4],
        "circled": [[30, 2], [68, 2]],
        "struck": [],
        "chains": [],
        "placed": [4, 2],
    }


@pytest.mark.parametrize("puzzle", [puzzle for puzzle, _ in RATED[::300]] + [ESCARGOT])
def test_following_the_hints_solves_the_puzzle(puzzle):
    grid = puzzle
    for _ in range(puzzle.count(".")):
        hint = gridpress.hint(puzzle, grid)
        assert hint.cell in hint.text
        grid = changed(grid, reference.cell_named(hint.cell), str(hint.digit))
    assert reference.solves(grid, puzzle)
    assert gridpress.hint(puzzle, grid) is None


def test_a_hint_needs_only_the_entries():
    hint = gridpress.hint(PUZZLE, changed("." * 81, 4, "2"))
    assert hint == gridpress.hint(changed(PUZZLE, 4, "2"))
    assert hint.as_dict()["steps"] == [step.as_dict() for step in hint.steps]
    assert hint.cell != gridpress.hint(PUZZLE).cell == "r1c5"


def test_a_wrong_entry_is_named():
    with pytest.raises(gridpress.PuzzleError, match="r1c1 is wrong: it is not 2"):
        gridpress.hint(PUZZLE, changed(SOLUTION, 0, "2"))
