import random
import signal
import threading
from itertools import islice, permutations

import pytest

import gridpress
from gridpress.engine.solver import Solver
from gridpress.grading.grade import solve_many
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.grid import Grid, to_text, to_values
from tests import reference
from tests.gridpress.samples import ESCARGOT, PUZZLE, RATED, SOLUTION, changed

# From Peter Norvig's essay on Sudoku: three digits compete for two cells of a nearly empty grid.
SPARSE_AND_IMPOSSIBLE = (
    ".....5.8....6.1.43..........1.5........1.6...3.......553.....61........4........."
)


def damaged_puzzles(count):
    """Puzzles with clues missing and wrong ones added: none, one or many solutions."""
    chance = random.Random(1)
    for puzzle, _ in chance.sample(RATED, count):
        clues = [cell for cell in range(81) if puzzle[cell] != "."]
        for cell in chance.sample(clues, chance.randrange(3)):
            puzzle = changed(puzzle, cell, ".")
        if chance.random() < 0.5:
            cell, digits = chance.choice(sorted(reference.candidates(puzzle).items()))
            puzzle = changed(puzzle, cell, chance.choice(sorted(digits)))
        yield puzzle


def test_both_solvers_agree_with_the_reference():
    solver, counts = Solver(constraints_of("classic")), set()
    for puzzle in damaged_puzzles(150):
        expected = len(list(islice(reference.solutions(puzzle), 20)))
        counts.add(expected)
        for solve in (solver.solve, solver.solve_generally):
            found, solutions = solve(to_values(puzzle), 20)
            assert found == expected, puzzle
            assert len(set(solutions)) == min(expected, 2)
            assert all(reference.solves(to_text(each), puzzle) for each in solutions)
    assert {0, 1, 2, 20} <= counts


def test_both_solvers_agree_on_sparse_random_grids():
    chance, solver, counts = random.Random(2), Solver(constraints_of("classic")), set()
    for _ in range(200):
        grid = "." * 81
        for cell in chance.sample(range(81), chance.randrange(15, 28)):
            digits = set(reference.DIGITS) - {grid[peer] for peer in reference.PEERS[cell]}
            grid = changed(grid, cell, chance.choice(sorted(digits) or ["."]))
        found = gridpress.count_solutions(grid, 500)
        assert found == solver.solve_generally(to_values(grid), 500)[0], grid
        counts.add(found)
    assert {0, 500} < counts


@pytest.mark.parametrize(
    "text", [PUZZLE, PUZZLE.replace(".", "0"), " ".join(PUZZLE) + "\r\n", SOLUTION]
)
def test_solve(text):
    assert gridpress.solve(text) == SOLUTION


def test_solves_one_of_the_hardest():
    assert reference.solves(gridpress.solve(ESCARGOT), ESCARGOT)


def test_clashing_clues_are_named():
    clashing = changed(PUZZLE, 3, "6")
    with pytest.raises(
        gridpress.NoSolutionError, match="r1c4 and r1c9 clash: both are 6, in row 1"
    ):
        gridpress.solve(clashing)
    assert gridpress.count_solutions(clashing) == 0


@pytest.mark.parametrize("kind", ["classic", "6x6+x", "anti-knight"])
def test_any_two_clues_that_clash_leave_no_solution(kind):
    """Nothing but the solvers looks for a clash in a house, until there is one to name."""
    (puzzle,) = gridpress.generate("easy", seed=1, kind=kind)
    for house in constraints_of(kind).houses:
        for one, other in permutations(house.cells, 2):
            for grid in ("." * len(puzzle.puzzle), puzzle.solution):
                digit = puzzle.solution[one]
                clashing = changed(changed(grid, one, digit), other, digit)
                assert gridpress.count_solutions(clashing, kind=kind) == 0


def test_many_at_a_time_are_solved_as_each_alone():
    texts = [*damaged_puzzles(150), SPARSE_AND_IMPOSSIBLE, ESCARGOT, changed(PUZZLE, 3, "6")]
    alone = [gridpress.solve(x) if gridpress.count_solutions(x) == 1 else None for x in texts]
    grids = [Grid.read(PUZZLE, "x"), *map(Grid.read, texts)]
    assert [each and to_text(each) for each in solve_many(grids)] == [None, *alone]


def large_cages(chance, solution, side):
    """Strips that wind through the grid. One may be missing."""
    turns = (range(side), range(side)[::-1])
    path = [
        side * (2 * band + row) + x
        for band in range(side // 2)
        for x in turns[band % 2]
        for row in (0, 1)
    ]
    cages = [[]]
    for cell in path:
        if len(cages[-1]) >= chance.randint(3, 6) or solution[cell] in [
            solution[x] for x in cages[-1]
        ]:
            cages.append([])
        cages[-1].append(cell)
    cages = [{"sum": sum(int(solution[x]) for x in cells), "cells": cells} for cells in cages]
    return chance.sample(cages, len(cages) - chance.randrange(2))


def test_a_long_search_among_large_cages_finds_what_the_reference_does(monkeypatch):
    monkeypatch.setattr("gridpress.engine.solver._HASTY_PATIENCE", 0)
    chance, counts = random.Random(4), set()
    for puzzle in gridpress.generate(count=30, seed=1, kind="6x6"):
        rules = {"kind": "6x6+killer", "cages": large_cages(chance, puzzle.solution, 6)}
        clues = "".join(each if chance.random() < 0.15 else "." for each in puzzle.solution)
        expected = len([*islice(reference.Rules(**rules).solutions(clues), 40)])
        assert gridpress.count_solutions(clues, 40, **rules) == expected
        counts.add(expected)
    assert len(counts) > 5


def test_a_long_search_does_not_depend_on_the_one_before(monkeypatch):
    monkeypatch.setattr("gridpress.engine.solver._HASTY_PATIENCE", 0)
    chance = random.Random(5)
    killers = [large_cages(chance, SOLUTION, 9) for _ in range(4)]

    def two_solutions(cages):
        with pytest.raises(gridpress.MultipleSolutionsError) as caught:
            gridpress.solve("." * 81, cages=cages)
        return caught.value.solutions

    assert [*map(two_solutions, killers)] == [*map(two_solutions, killers[::-1])][::-1]


def test_a_sparse_grid_without_a_solution_is_refuted_in_any_disguise():
    chance = random.Random(3)
    for _ in range(20):
        with pytest.raises(gridpress.NoSolutionError, match="no grid fits"):
            gridpress.solve(reference.shuffled(SPARSE_AND_IMPOSSIBLE, chance))


@pytest.mark.parametrize("grid", ["." * 81, "." * 9 + PUZZLE[9:]])
def test_several_solutions_name_a_cell_where_two_differ(grid):
    with pytest.raises(gridpress.MultipleSolutionsError) as caught:
        gridpress.solve(grid)
    one, other = caught.value.solutions
    cell = reference.cell_named(str(caught.value).split()[2])
    assert one[cell] != other[cell]
    assert reference.solves(one, grid)
    assert reference.solves(other, grid)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PUZZLE[1:], "found 80 cells, but a classic puzzle has 81"),
        ("", "found 0 cells"),
        (changed(PUZZLE, 10, "A"), "r2c2 holds 'A'"),
        (changed(PUZZLE, 80, "\N{SUPERSCRIPT TWO}"), "r9c9 holds"),
        (changed(PUZZLE, 80, "\x01"), "r9c9 holds"),
        ("5" + "." * 15, "r1c1 holds '5'"),
        (None, "a puzzle is text"),
    ],
)
@pytest.mark.parametrize("call", ["solve", "count_solutions", "grade", "fingerprint", "explain"])
def test_bad_text_names_the_cause(call, text, message):
    with pytest.raises(gridpress.PuzzleError, match=message):
        getattr(gridpress, call)(text)


def test_the_count_stops_at_its_limit():
    assert gridpress.count_solutions("." * 81) == 2
    assert gridpress.count_solutions("." * 81, limit=12_345) == 12_345


@pytest.mark.parametrize("limit", [0, -1, 10**30, 2.5, "2"])
def test_a_bad_limit_is_refused(limit):
    with pytest.raises(gridpress.RequestError, match="from 1 to 10,000,000"):
        gridpress.count_solutions(PUZZLE, limit)


def test_a_count_that_takes_many_turns_is_exact():
    clues, solver = to_values("." * 45 + SOLUTION[45:]), Solver(constraints_of("classic"))
    found, solutions = solver.solve(clues, 10**7)
    assert 20_000 < found == solver.solve_generally(clues, 10**7)[0] < 10**7
    assert solver.solve(clues, found - 1) == (found - 1, solutions)


@pytest.mark.parametrize("kind", ["classic", "x"])
def test_a_long_count_hears_signals_and_leaves_the_solver_sound(kind):
    """A count in one piece would let the handler run only once, at its end."""
    heard = []

    def interrupt(*_):
        heard.append(True)
        if len(heard) == 10:
            raise KeyboardInterrupt

    assert gridpress.count_solutions("." * 81, 20_000, kind=kind) == 20_000
    before = signal.signal(signal.SIGVTALRM, interrupt)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005, 0.005)
        with pytest.raises(KeyboardInterrupt):
            gridpress.count_solutions("." * 81, 10**7, kind=kind)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)
    assert gridpress.count_solutions(SOLUTION if kind == "classic" else "." * 81, 3, kind=kind) == (
        1 if kind == "classic" else 3
    )


def test_threads_do_not_share_working_memory():
    puzzles = [puzzle for puzzle, _ in RATED[::12]]
    expected, results = list(map(gridpress.grade, puzzles)), []
    threads = [
        threading.Thread(target=lambda: results.append(list(map(gridpress.grade, puzzles))))
        for _ in range(4)
    ]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == [expected] * 4
