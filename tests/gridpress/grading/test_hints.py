"""Hints and pictures, held against a judge of their own. `benchmarks.hints` is the long form."""

import json
import random
from dataclasses import replace

import pytest

import gridpress
from gridpress.engine.solver import solver_for
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import Technique
from tests.gridpress.samples import ESCARGOT, POSITIONS, PUZZLE
from tests.hint_judge import SYMBOLS, Judge, as_marks, hints_for, rules_of


def position_of(technique):
    """A puzzle, its digits where the grader takes this technique, and the steps from there."""
    position = next(each for each in POSITIONS if each["technique"] == technique)
    steps = gridpress.explain(position["puzzle"])
    values = steps[position["after_steps"]].picture.values
    grid = "".join(SYMBOLS[value] for value in values)
    return gridpress.grade(position["puzzle"]), grid, gridpress.explain(grid)


def test_no_hint_has_a_pattern_beside_a_single_or_a_step_to_spare(every_technique):
    used, one_of_each = set(), {puzzle.kind: puzzle for puzzle in every_technique[:-1]}
    for puzzle in [*one_of_each.values(), *every_technique[:-1:4]]:
        judge = Judge(puzzle)
        for number, (values, hint) in enumerate(hints_for(puzzle)):
            if len(hint.steps) != 1 or hint.steps[0].rating > 1.2 or number % 10 == 0:
                assert list(judge.faults(values, hint)) == [], hint.text
            used |= {step.technique for step in hint.steps}
    assert len(used) >= 35


def test_a_hint_is_right_whatever_the_reader_has_entered(every_technique):
    chance = random.Random(1)
    for puzzle in every_technique:
        judge = Judge(puzzle)
        for share in (0.05, 0.2):
            cells = zip(puzzle.puzzle, puzzle.solution, strict=True)
            grid = "".join(digit if chance.random() < share else clue for clue, digit in cells)
            values, hint = next(hints_for(puzzle, grid))
            assert list(judge.faults(values, hint)) == [], hint.text


def test_chains_start_from_whichever_house_needs_no_earlier_step():
    """One chain here tries the places of 8 in row 6, which only pointing makes those of box 5."""
    grid = "..9..3....23.5...1....2.437832..........3..........5.32.6394...3...6..4....7..3.."
    puzzle = gridpress.grade(grid, kind="x")
    values, hint = next(hints_for(puzzle))
    assert "In row 6, the only places for 8 are r6c4, r6c5 and r6c6. If" in hint.text
    assert list(Judge(puzzle).faults(values, hint)) == []


def test_the_judge_finds_fault_with_the_steps_of_the_grader():
    faults = {}
    for technique in ("direct-hidden-pair", "swordfish", "xy-wing", "jellyfish"):
        puzzle, grid, steps = position_of(technique)
        last = next(index for index, step in enumerate(steps) if step.placements)
        (placed,) = steps[last].placements
        hint = gridpress.Hint(placed.cell, placed.digit, tuple(steps[: last + 1]), "")
        faults |= dict.fromkeys(Judge(puzzle).faults(list(steps[0].picture.values), hint), grid)
    assert set(faults) == {"a pattern beside a single", "a step can be left out"}


def test_the_judge_finds_fault_with_a_hint_that_lacks_a_step():
    puzzle, grid, _ = position_of("xy-wing")
    values, hint = next(each for each in hints_for(puzzle, grid) if len(each[1].steps) > 1)
    faults = Judge(puzzle).faults(values, replace(hint, steps=hint.steps[1:]))
    assert "a step does not follow" in set(faults)


def test_every_step_can_be_proved_from_its_picture(every_technique):
    used = set()
    for puzzle in every_technique:
        judge, name = Judge(puzzle), Grid.of(puzzle).constraints.cell_name
        judge.values = [SYMBOLS.index(clue) for clue in puzzle.puzzle]
        marks = judge.pencil_marks()
        for step in gridpress.explain(puzzle.puzzle, **rules_of(puzzle)):
            picture = step.picture
            assert (as_marks(picture), list(picture.values)) == (marks, judge.values)
            struck, placed = judge.proved(step, marks)
            assert placed == picture.placed, step
            shown = [placed] if placed else picture.struck
            named = tuple(gridpress.Candidate(name(cell), digit) for cell, digit in shown)
            assert named == step.placements + step.removals
            assert set(picture.struck) <= (marks if placed else struck), step
            assert all(
                each in marks or judge.values[each[0]] == each[1] for each in picture.circled
            )
            assert ("circled" not in step.caption) or picture.circled
            assert_arrows_are_reasons(judge, picture, marks)
            if placed:
                judge.values[placed[0]] = placed[1]
            marks -= judge.rivals(*placed) | {placed} if placed else set(picture.struck)
            used.add(step.technique)
    assert used == {technique.label for technique in Technique}


def assert_arrows_are_reasons(judge, picture, marks):
    for links in picture.chains:
        for index, link in enumerate(links):
            assert index == 0 or (link.grounds and max(link.grounds) < index)
            known = [((links[at].cell, links[at].digit), links[at].holds) for at in link.grounds]
            assert not known or judge.follows(
                (link.cell, link.digit), link.holds, known, marks, True
            )


def test_a_hint_unfolds_from_where_to_look_to_the_digit():
    hint = gridpress.hint(PUZZLE)
    assert hint.look == "Look in this box for a digit that has only one place left."
    assert hint.area == (3, 4, 5, 12, 13, 14, 21, 22, 23)
    assert "2" not in hint.steps[0].caption
    assert hint.conclusion == "So the framed cell is 2."
    assert hint.as_dict() == json.loads(json.dumps(hint.as_dict()))


@pytest.mark.parametrize(
    ("language", "words"), [("en", "No known technique helps"), ("de", "keine bekannte Technik")]
)
def test_a_digit_that_no_technique_reaches_is_given_away(language, words):
    values, _ = next(each for each in hints_for(gridpress.grade(ESCARGOT)) if not each[1].steps)
    hint = gridpress.hint(ESCARGOT, "".join(SYMBOLS[each] for each in values), language=language)
    assert (hint.cell, hint.area, hint.digit) == ("r1c2", (1,), 6)
    assert words in hint.text and words in hint.conclusion


def test_the_grader_goes_on_from_a_candidate_struck_between_its_steps():
    grid, second = Grid.read(PUZZLE), gridpress.explain(PUZZLE)[1].picture
    solver = solver_for(grid.constraints)
    moves = solver.moves(grid.values)
    next(moves)
    for cell in (9, 10, 11, 18, 19, 20):
        solver.strike(cell, 9)
    assert second.placed != next(moves).placement == (0, 9)


def test_records_of_the_first_release_can_still_be_made():
    step = gridpress.Step("full-house", 1.0, ("r1c1",), ("box 1",), (), (), "text")
    assert gridpress.Hint("r1c1", 1, (step,), "text").as_dict()["steps"][0]["text"] == "text"
