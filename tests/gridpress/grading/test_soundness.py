"""No step may contradict the solution, and every chain must follow from the pencil marks."""

import random

import pytest

import gridpress
from gridpress.engine.grade.graph import BY_LOCKED
from gridpress.engine.solver import Solver, solver_for
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.request import Request
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.grid import Grid, to_text, to_values
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import CHAINS, UNIQUENESS, WITH_RUNS, Technique
from gridpress.puzzle.shapes import SHAPES
from tests import reference
from tests.gridpress.samples import ESCARGOT, RATED, changed, made_up


def sound_moves(solver, clues):
    _, (solution,) = solver.solve_generally(clues, 2)
    for move in solver.moves(clues):
        assert move.placement or move.removals
        assert not move.placement or solution[move.placement[0]] == move.placement[1], move
        assert all(solution[cell] != value for cell, value in move.removals), move
        yield move


def near_escargot():
    solution = gridpress.solve(ESCARGOT)
    return [changed(ESCARGOT, cell, solution[cell]) for cell in range(0, 81, 2)]


def test_no_step_removes_a_candidate_of_the_solution():
    generator = PuzzleGenerator(Request.parse(symmetry="none"), 1)
    puzzles = [to_text(generator.minimal()) for _ in range(500)] + near_escargot()
    for level, count in (("hard", 500), ("expert", 2000), ("diabolical", 400), ("extreme", 20)):
        puzzles += [puzzle.puzzle for puzzle in gridpress.generate(level, count, seed=1)]
    for needs in ("jellyfish", "naked-quad", "aligned-triple-exclusion", "unique-loop"):
        puzzles += [puzzle.puzzle for puzzle in gridpress.generate(count=2, seed=1, needs=needs)]
    puzzles += [puzzle for puzzle, rating in RATED if 5 <= rating <= 6.5]
    solver = Solver(constraints_of("classic"))
    used = {move.technique for puzzle in puzzles for move in sound_moves(solver, to_values(puzzle))}
    assert set(techniques_for(KINDS["classic"])) - used == {Technique.DIRECT_CLAIMING}


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "classic"])
def test_no_step_goes_wrong_on_the_other_kinds(kind):
    rules, used = KINDS[kind], set()
    for level in rules.clues:
        is_slow = level == "extreme" or (kind, level) == ("killer", "diabolical")
        count = (
            30 if is_slow else 1500 if kind in list(KINDS)[:14] else 300
        ) // rules.attempt_cost + (2 if kind == "non-consecutive" else 5)
        for puzzle in gridpress.generate(level, count, seed=1, kind=kind, attempts=5 * count):
            grid = Grid.of(puzzle)
            moves = sound_moves(solver_for(grid.constraints), grid.values)
            used |= {move.technique for move in moves}
    assert Technique.HIDDEN_SINGLE_BOX in used
    assert "hard" not in rules.clues or Technique.POINTING in used
    assert "extreme" not in rules.clues or {Technique.UNIQUE_RECTANGLE, Technique.NISHIO} <= used
    own = set(techniques_for(rules)) - set(techniques_for(KINDS["classic"]))
    assert own <= used or ("+" in kind and own & used)
    assert not rules.has_cages or Technique.RULE_OF_45 in used
    if rules.meanings or len(rules.grids) > 1:
        assert used.isdisjoint(UNIQUENESS)


@pytest.mark.parametrize("shape", SHAPES)
def test_no_step_goes_wrong_on_combinations_that_others_might_make(shape):
    """Some cages and marks are left out, and then clues for as long as a short search suffices."""
    chance, used, count = random.Random(1), set(), {"classic": 40, "6x6": 40}.get(shape, 4)
    wanted = WITH_RUNS | {Technique.POINTING} if shape == "classic" else set()
    for made in range(2000):
        if made >= count and used >= wanted:
            break
        grid = made_up(chance, shape)
        solver, clues = solver_for(grid.constraints), bytearray(grid.values)
        for cell in chance.sample(range(len(clues)), int(len(clues) * (0.9 if count > 4 else 0.7))):
            value, clues[cell] = clues[cell], 0
            if solver.solve(bytes(clues), 2)[0] > 1:
                clues[cell] = value
        assert solver.solve(bytes(clues), 2) == (1, [grid.values])
        used |= {move.technique for move in sound_moves(solver, bytes(clues))}
    assert used >= wanted and used.isdisjoint(UNIQUENESS)


def test_no_step_goes_wrong_above_the_levels_that_a_kind_is_made_at():
    constraints, chance, used = constraints_of("12x12"), random.Random(1), set()
    solver = Solver(constraints)
    for puzzle in gridpress.generate("hard", 12, seed=1, kind="12x12"):
        clues = bytearray(to_values(puzzle.puzzle))
        for cell in chance.sample(range(len(clues)), len(clues)):
            value, clues[cell] = clues[cell], 0
            if solver.solve(bytes(clues), 2)[0] > 1:
                clues[cell] = value
        used |= {move.technique for move in sound_moves(solver, bytes(clues))}
    assert used & CHAINS


def follows(statement, earlier, marks):
    """Whether a rival is true, or else every other candidate of the cell or of a house is false."""
    cell, digit = statement.cell, str(statement.value)
    true = {(each.cell, str(each.value)) for each in earlier if each.holds}
    false = {(each.cell, str(each.value)) for each in earlier if not each.holds}
    groups = [{(cell, other) for other in marks[cell]}] + [
        {(other, digit) for other in house if digit in marks.get(other, ())}
        for house in reference.HOUSES
        if cell in house
    ]
    others = [group - {(cell, digit)} for group in groups]
    return any(group <= false if statement.holds else group & true for group in others)


def test_each_link_of_a_chain_follows_from_those_before_it():
    checked = 0
    for puzzle in [puzzle for puzzle, rating in RATED if rating > 6.2][::5] + near_escargot()[:5]:
        marks = reference.candidates(puzzle)
        for move in Solver(constraints_of("classic")).moves(to_values(puzzle)):
            for branch in move.branches:
                for index, statement in enumerate(branch[1:], 1):
                    assert str(statement.value) in marks[statement.cell]
                    by_pattern = statement.reason <= BY_LOCKED
                    assert by_pattern or follows(statement, branch[:index], marks), move
                    checked += 1
            for cell, value in move.removals:
                marks[cell].remove(str(value))
            if move.placement:
                cell, value = move.placement
                del marks[cell]
                for peer in reference.PEERS[cell] & marks.keys():
                    marks[peer].discard(str(value))
    assert checked > 10_000
