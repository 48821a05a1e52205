"""Hints are replayed as an app would, from what docs/packs.md says and nothing else."""

import re
from dataclasses import replace

import pytest

import gridpress
from gridpress.engine.solver import Solver
from gridpress.grading.hints import compact_hints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from tests.gridpress.formats.examples import B_SOLVED, A
from tests.gridpress.formats.test_round_trip import generated

STEP = re.compile(
    r"(\d+(=[1-9A-G]|-[1-9A-G]+),?)+/\d+(/([bcre]\d+,?)*(/(\d+,?)*(/[1-9A-G]+)?)?)?",
)


def steps_in(hints):
    names, *steps = hints.split(" ")
    for step in steps:
        assert STEP.fullmatch(step), step
        effects, technique, houses, cells, digits = (step + "///").split("/")[:5]
        yield names.split(",")[int(technique)], effects.split(","), houses, cells, digits


def replayed(puzzle, solution, hints):
    grid, struck = list(puzzle), set()
    for _, effects, *_ in steps_in(hints):
        for effect in effects:
            cell, sign, digits = re.split("([=-])", effect)
            assert grid[int(cell)] == "."
            if sign == "=":
                grid[int(cell)] = digits
            else:
                assert solution[int(cell)] not in digits
                lost = {(cell, digit) for digit in digits}
                assert struck.isdisjoint(lost)
                struck |= lost
    return "".join(grid)


@pytest.mark.parametrize("kind", KINDS)
def test_hints_lead_to_the_solution_by_the_graded_techniques(kind):
    for puzzle in generated(kind):
        hints = compact_hints(puzzle)
        assert replayed(puzzle.puzzle, puzzle.solution, hints) == puzzle.solution
        names = [step[0] for step in steps_in(hints)]
        assert {name: names.count(name) for name in names} == puzzle.techniques


def test_houses_and_cells_are_those_of_the_explanation():
    puzzle = generated("classic")[-1]
    name = Grid.of(puzzle).constraints.cell_name
    pairs = zip(steps_in(compact_hints(puzzle)), gridpress.explain(puzzle.puzzle), strict=True)
    for (technique, effects, houses, cells, _), step in pairs:
        assert technique == step.technique
        assert houses == ",".join(each[0] + each.split()[1] for each in step.houses)
        cells = cells.split(",") if cells else [effects[-1].partition("=")[0]]
        assert {name(int(cell)) for cell in cells} == set(step.cells)


def test_a_digit_is_given_away_where_no_technique_reaches_one(monkeypatch):
    puzzle, moves = generated("classic")[-1], Solver.moves

    def stuck_after_a_removal(self, clues):
        for move in moves(self, clues):
            yield move
            if move.removals:
                return

    monkeypatch.setattr(Solver, "moves", stuck_after_a_removal)
    hints = compact_hints(puzzle)
    assert "reveal" in hints.split()[0].split(",")
    assert replayed(puzzle.puzzle, puzzle.solution, hints) == puzzle.solution


def test_a_wrong_stored_answer_gets_no_hints():
    with pytest.raises(gridpress.PuzzleError, match="not its solution"):
        compact_hints(replace(gridpress.grade(A), solution=B_SOLVED))
