import json
import tomllib
from pathlib import Path

import pytest

import gridpress
from gridpress.engine.grade import grader, ladder
from gridpress.engine.grade.moves import last_move
from gridpress.engine.lowering import lower
from gridpress.engine.runtime.structs import allocate, write_bytes
from gridpress.grading.techniques import Technique, techniques_for
from gridpress.grading.wording import Wording
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from tests import reference
from tests.gridpress.samples import ESCARGOT, PUZZLE, RATED, SOLUTION, changed

POSITIONS = tomllib.loads((Path(__file__).parents[2] / "data" / "steps.toml").read_text())["step"]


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


def test_direct_claiming_is_the_step_taken_without_direct_pointing():
    """On a classic grid each has a twin of the other, so only the first is ever used."""
    held = allocate(grader.Grader)
    lower(constraints_of("classic"), held.board.tables)
    rungs = ladder.Ladder(held, techniques_for(KINDS["classic"]))
    while rungs.climb(Technique.DIRECT_CLAIMING.lowest):
        pass
    held.rungs[held.rung_count - 2].technique = Technique.DIRECT_CLAIMING
    puzzle = ".7.21.3.....36.9.........5.......4.3.43....8.1......26.264...7...56........92...4"
    grid = Grid.read(puzzle)
    write_bytes(held.clues, grid.values)
    grader.begin_solve(held)
    assert [grader.next_step(held), grader.next_step(held)][1] == 19
    assert Wording(last_move(held), grid).text() == (
        "In column 4, 5 can only go in r4c4, r5c4 and r6c4, which all lie in box 5. "
        "That leaves 5 one place in column 5. So r7c5 is 5."
    )


def test_a_bug_names_the_surplus_of_each_cell():
    puzzle = "......1..6.8579.3.7...3.......4.3....5.....2.2..6....8..5.4...74..8...5..8......9"
    text = next(step.text for step in gridpress.explain(puzzle) if step.technique == "bug")
    assert text.startswith("But for 9 in r8c2, and 2 in r8c3, ")
    assert text.endswith("So remove 2 from r8c2, and 9 from r8c3.")


def test_a_step_as_data():
    record = gridpress.explain(PUZZLE)[0].as_dict()
    assert record == json.loads(json.dumps(record))
    assert record == {
        "technique": "hidden-single-box",
        "rating": 1.2,
        "cells": ["r1c5"],
        "houses": ["box 2"],
        "placements": [{"cell": "r1c5", "digit": 2}],
        "removals": [],
        "text": "In box 2, 2 can only go in r1c5. So r1c5 is 2.",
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
