"""Kinds as a shape and rules: their names, their marks, and what is generated of them."""

import random
from itertools import combinations, pairwise

import pytest

import gridpress
from gridpress.engine.limits import MAX_PEERS
from gridpress.grading.position import GridState
from gridpress.puzzle.constraints import constraints_of, marks_for, sample_of
from gridpress.puzzle.grid import Grid, to_values
from gridpress.puzzle.kinds import KINDS, kind_named
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.rules.lines import LineRule
from gridpress.puzzle.shapes import SHAPES
from tests import reference
from tests.gridpress.samples import SOLUTION, changed, made_up

EMPTY = "." * 81
ROW = list(range(9))


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("killer+6x6", "6x6+killer"),
        (" Thermo arrow ", "arrow+thermo"),
        ("x + killer+9x9", "killer+x"),
        ("classic+x+x", "x"),
        ("9x9", "classic"),
    ],
)
def test_a_kind_is_read_in_any_order_and_written_in_one(typed, name):
    assert kind_named(typed) is kind_named(name)
    assert kind_named(typed).name == name


@pytest.mark.parametrize(
    ("kind", "message"),
    [
        ("killer+renban", "unknown kind 'renban'; a kind is a shape .*butterfly.* rules .*thermo"),
        ("+", "unknown kind"),
        ("6x6+samurai", "cannot be both 6x6 and samurai"),
        ("kropki+kropki-pairs", "have the same marks"),
        ("6x6+hyper", "hyper needs grids of 9x9"),
        ("butterfly+hyper", "windows that do not overlap"),
        ("twodoku+jigsaw", "jigsaw needs a single grid"),
        ("8x8+killer", "but not generated; the nearest kind that can is killer"),
        ("6x6+killer+x", "the nearest kind that can is killer\\+x"),
        ("arrow+sandwich+thermo", "the nearest kind that can is arrow\\+thermo"),
    ],
)
def test_what_cannot_be_generated_is_refused_at_once(kind, message):
    with pytest.raises(gridpress.RequestError, match=message):
        gridpress.generate(kind=kind)


def test_a_twodoku_has_only_the_symmetries_of_its_shape():
    with pytest.raises(gridpress.RequestError, match="choose from rot180, diagonal, none"):
        gridpress.generate(kind="twodoku", symmetry="mirror")


def test_without_a_kind_the_size_and_the_marks_tell_it():
    marks = [{"mark": "thermo", "cells": [0, 1]}, {"mark": "v", "cells": [2, 3]}]
    assert Grid.read("." * 36, cages=[], marks=marks).kind == "6x6+killer+thermo+xv"
    assert [Grid.read("." * cells).kind for cells in (144, 153)] == ["12x12", "twodoku"]


@pytest.mark.parametrize(
    ("kind", "mark", "message"),
    [
        ("thermo", {"cells": [4]}, "mark 1, at r1c5, has 1 cell"),
        ("thermo", {"cells": [8, 9]}, "steps from r1c9 to r2c1, which do not touch"),
        ("thermo", {"cells": [*ROW, 17]}, "has 10 cells, and there are only 9 digits"),
        ("thermo", {"cells": [0, 1], "sum": 3}, "and nothing else"),
        ("arrow", {"cells": [0, 1, 0]}, "passes through a cell twice"),
        ("sandwich", {"cells": ROW[:8], "sum": 3}, "the cells of one row or column"),
        ("sandwich", {"cells": ROW}, '"sum" from 0 to 35'),
        ("sandwich", {"cells": ROW, "sum": 36}, '"sum" from 0 to 35'),
        ("sandwich", {"cells": ROW, "sum": "7"}, '"sum" from 0 to 35'),
        ("xv", {"mark": "x", "cells": [0, 10]}, "r1c1 and r2c2, which are not neighbours"),
        ("xv", {"mark": ["x"], "cells": [0, 1]}, "xv has only x and v"),
    ],
)
def test_a_bad_mark_is_refused_with_its_place_and_the_cause(kind, mark, message):
    with pytest.raises(gridpress.PuzzleError, match=message):
        gridpress.solve(EMPTY, kind=kind, marks=[{"mark": kind} | mark])


@pytest.mark.parametrize(
    ("grid", "kind", "mark", "message"),
    [
        ("21", "thermo", {"cells": [0, 1, 2]}, "must rise along the thermo from r1c1"),
        ("912", "arrow", {"cells": [0, 1, 2]}, "circle at r1c1 is the sum of its arrow"),
        ("129", "sandwich", {"cells": ROW, "sum": 0}, "sandwich from r1c1 has the sum 0"),
        ("12", "non-consecutive", None, "non-consecutive: r1c1 and r1c2 are neighbours"),
        (".1" + "." * 10 + "1", "anti-knight", None, "r1c2 and r2c4 are a knight's move apart"),
        ("..1" + "." * 9 + "1", "anti-king", None, "r1c3 and r2c4 touch at a corner"),
        ("19", "xv", {"mark": "v", "cells": [7, 8]}, "an X is missing .* the rule is xv-pairs"),
    ],
)
def test_clues_that_break_a_rule_are_named(grid, kind, mark, message):
    with pytest.raises(gridpress.NoSolutionError, match=message):
        gridpress.solve(grid.ljust(81, "."), kind=kind, marks=mark and [{"mark": kind} | mark])


@pytest.mark.parametrize("kind", ["kropki", "consecutive", "xv"])
def test_a_missing_mark_is_named_with_the_rule_that_needs_none(kind):
    (puzzle,) = gridpress.generate("medium", seed=1, kind=kind)
    for left_out in puzzle.marks[1::9]:
        marks = [mark for mark in puzzle.marks if mark != left_out]
        with pytest.raises(gridpress.NoSolutionError, match=f"the rule is {kind}-pairs") as error:
            gridpress.solve(puzzle.puzzle, kind=kind, marks=marks)
        assert f"missing between cells {left_out['cells']}" in str(error.value)


def test_a_killer_whose_sums_are_off_says_by_how_much():
    (puzzle,) = gridpress.generate("easy", seed=1, kind="6x6+killer")
    cages = [dict(cage) for cage in puzzle.cages]
    next(cage for cage in cages if cage["sum"] == 7)["sum"] -= 1
    with pytest.raises(gridpress.NoSolutionError, match="add up to 125, not 126: 1 too low"):
        gridpress.solve(puzzle.puzzle, cages=cages)


@pytest.mark.parametrize(
    "kind", ["4x4+x", "4x4+anti-knight", "4x4+anti-king", "4x4+non-consecutive"]
)
def test_an_empty_grid_has_as_many_solutions_as_the_reference_finds(kind):
    expected = len([*reference.Rules(kind).solutions("." * 16)])
    assert gridpress.count_solutions("." * 16, 999, kind=kind) == expected


@pytest.mark.parametrize("hasty_patience", [1000, 0])
def test_any_combination_has_the_solutions_that_the_reference_finds(hasty_patience, monkeypatch):
    monkeypatch.setattr("gridpress.engine.solver._HASTY_PATIENCE", hasty_patience)
    chance, counts = random.Random(1), set()
    for _ in range(60):
        grid = made_up(chance, chance.choice(("4x4", "6x6")))
        clues = "".join(each if chance.random() < 0.35 else "." for each in grid.standard)
        fields = grid.constraints.own_fields()
        if chance.random() < 0.3:
            clues = changed(clues, chance.randrange(len(clues)), "2")
        found = reference.Rules(grid.kind, **fields).solutions(clues)
        expected = sum(1 for _ in zip(range(30), found, strict=False))
        assert gridpress.count_solutions(clues, 30, kind=grid.kind, **fields) == expected, grid
        counts.add(min(expected, 2))
    assert counts == {0, 1, 2}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_rule_has_a_sample_that_reads_back_and_a_figure(shape):
    for rule in (rule for rule in RULES.values() if not rule.needs(SHAPES[shape])):
        sample = sample_of(kind_named(f"{shape}+{rule.name}"))
        assert constraints_of(sample.kind.name, **sample.own_fields()) == sample
        assert bool(sample.figure()) == bool(sample.marks or sample.cages or sample.shaded)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_engine_has_room_for_all_the_houses_and_peers_that_a_shape_can_have(shape):
    rules = (RULES[name] for name in ("x", "hyper", "anti-king", "anti-knight", "killer"))
    kind = kind_named(shape).with_rules(x for x in rules if not x.needs(SHAPES[shape]))
    grid = Grid.blank(kind.name)
    assert max(map(len, GridState.start(grid.constraints, grid.values).peers)) <= MAX_PEERS


def test_drawn_lines_never_meet_cross_or_turn_sharply():
    kind = KINDS["classic"].with_rules(x for x in RULES.values() if isinstance(x, LineRule))
    for seed in range(30):
        marks = marks_for(kind, to_values(SOLUTION), random.Random(seed))
        assert reference.Rules(kind.name, marks=[x.as_dict() for x in marks]).allow(SOLUTION)
        assert all(set(a.cells).isdisjoint(b.cells) for a, b in combinations(marks, 2))
        steps = [[kind.cells[x] for x in pair] for each in marks for pair in pairwise(each.cells)]
        assert len({(a + c, b + d) for (a, b), (c, d) in steps}) == len(steps)
        for mark in marks:
            headings = [kind.step_between(*pair) for pair in pairwise(mark.cells)]
            assert all(a * c + b * d >= 0 for (a, b), (c, d) in pairwise(headings))


@pytest.mark.parametrize("kind", ["x", "hyper", "anti-king"])
def test_no_rule_is_idle_even_with_many_clues(kind):
    for puzzle in gridpress.generate("easy", 30, seed=1, kind=kind, clues="30-36"):
        assert gridpress.count_solutions(puzzle.puzzle) == 2


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_an_outside_solver_finds_one_solution_and_no_idle_rule(kind):
    from tests.outside_solver import has_another_solution  # It takes a second to import.

    for level in KINDS[kind].clues:
        (puzzle,) = gridpress.generate(level, seed=1, kind=kind)
        rules, grids = reference.Rules.of(puzzle), (puzzle.puzzle, puzzle.solution)
        assert rules.allow(puzzle.solution) and not has_another_solution(rules, *grids), level
        for rule in KINDS[kind].rules:
            assert has_another_solution(reference.Rules.without(rule.name, puzzle), *grids), level
