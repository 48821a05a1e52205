"""The kinds in which digits have values: killer, odd-even, greater-than and kropki."""

import hashlib
import itertools
import random
import subprocess
import sys

import pytest

import gridpress
from gridpress.puzzle.kinds import KINDS
from tests import reference
from tests.gridpress.samples import PUZZLE, SOLUTION, changed

EMPTY = "." * 81
WITH_VALUES = ["killer", "odd-even", "greater-than", "kropki"]
TEN_MINUS = str.maketrans("123456789", "987654321")


def cage(total, *cells):
    return {"sum": total, "cells": list(cells)}


def mark(name, *cells):
    return {"mark": name, "cells": list(cells)}


def own_rules(puzzle):
    return {"cages": puzzle.cages} if puzzle.cages else {"marks": puzzle.marks}


@pytest.mark.parametrize("level", ["easy", "medium", "hard", "expert"])
def test_a_killer_is_made_as_a_setter_makes_it(level):
    for puzzle in gridpress.generate(level, 10, seed=1, kind="killer"):
        layout = {frozenset(each["cells"]) for each in puzzle.cages}
        assert puzzle.puzzle == EMPTY and puzzle.rating_exact
        assert sorted(itertools.chain(*layout)) == list(range(81))
        assert layout == {frozenset(80 - cell for cell in cells) for cells in layout}
        for each in puzzle.cages:
            digits = [int(puzzle.solution[cell]) for cell in each["cells"]]
            assert sum(digits) == each["sum"] and len(set(digits)) == len(digits) > 1
            assert not KINDS["killer"].cut_off(each["cells"])


@pytest.mark.parametrize(("kind", "most"), [("greater-than", 6), ("kropki", 2), ("odd-even", 18)])
def test_a_hard_marked_puzzle_has_few_clues(kind, most):
    assert max(each.clues for each in gridpress.generate("hard", 10, seed=1, kind=kind)) <= most


def test_cages_may_be_single_in_pieces_or_missing():
    cages = [cage(9, 0), cage(11, 3, 80, 76)]
    assert gridpress.count_solutions(PUZZLE, cages=cages) == 0
    cages[1]["sum"] = 17
    assert gridpress.grade(PUZZLE, cages=cages).solution == SOLUTION


def test_a_cage_has_no_digit_twice_even_across_houses():
    assert SOLUTION[0] == SOLUTION[16]
    assert gridpress.count_solutions(PUZZLE, cages=[cage(23, 0, 16, 7)]) == 0


@pytest.mark.parametrize("kind", WITH_VALUES)
def test_counts_agree_with_the_reference(kind):
    chance, counts = random.Random(1), set()
    for puzzle in gridpress.generate("beginner", 12, seed=2, kind=kind):
        grid = "".join(digit if chance.random() < 0.4 else "." for digit in puzzle.solution)
        if chance.random() < 0.5:
            grid = changed(grid, grid.index("."), chance.choice(reference.DIGITS))
        rules = {
            name: items if kind == "kropki" else chance.sample(items, 5)
            for name, items in own_rules(puzzle).items()
        }
        expected = list(itertools.islice(reference.Rules(kind, **rules).solutions(grid), 10))
        assert gridpress.count_solutions(grid, 10, kind=kind, **rules) == len(expected)
        counts.add(len(expected))
    assert 0 in counts and max(counts) > 0


@pytest.mark.parametrize(
    ("grid", "rules", "message"),
    [
        (EMPTY, {"cages": [cage(3, 0, 1), cage(4, 2, 1)]}, "cage 2, at r1c3, has r1c2 as cage 1"),
        (EMPTY, {"cages": [cage(3, 0, 0)]}, "cage 1, at r1c1, has r1c1 twice"),
        (EMPTY, {"cages": [cage(18, 9, 10)]}, "at r2c1, cannot have the sum 18: .* 3 to 17"),
        (EMPTY, {"cages": [cage("3", 0, 1)]}, "cannot have the sum '3'"),
        (EMPTY, {"cages": [cage(45, *range(10))]}, "has 10 cells"),
        (EMPTY, {"cages": [cage(3, 80, 81)]}, "cage 1 has the cell 81; .* 0 to 80"),
        (EMPTY, {"cages": [cage(3)]}, "cage 1 has no list of cells"),
        (EMPTY, {"cages": [{"cells": [0]}]}, 'cage 1 must have "sum" and "cells"'),
        (EMPTY, {"cages": "abc"}, "cages are a list"),
        (EMPTY, {"kind": "killer"}, "needs its cages"),
        (EMPTY, {"kind": "x", "cages": [cage(3, 0, 1)]}, "only a killer"),
        (PUZZLE, {"cages": [cage(3, 0, 1)]}, "the clues in the cage at r1c1 cannot make 3"),
        (EMPTY, {"marks": [mark("greater", 0, 2)]}, "r1c1 and r1c3, which are not neighbours"),
        (EMPTY, {"marks": [mark("white", 8, 9)]}, "r1c9 and r2c1, which are not neighbours"),
        (EMPTY, {"marks": [mark("odd", 0, 1)]}, "mark 1, at r1c1, has 2 cells, but odd takes 1"),
        (EMPTY, {"marks": [mark("odd", 0), mark("even", 0)]}, "where an earlier mark does"),
        (EMPTY, {"kind": "odd-even", "marks": [mark("white", 0, 1)]}, "has only odd and even"),
        (EMPTY, {"marks": [mark("red", 0)]}, "do not show the kind"),
        (PUZZLE, {"marks": [mark("odd", 1)]}, "r1c2 is marked as odd"),
        (PUZZLE, {"marks": [mark("greater", 2, 1)]}, "r1c3 is greater than r1c2"),
        (PUZZLE, {"marks": [mark("white", 0, 1)]}, "r1c8 and r1c9 have no dot"),
    ],
)
def test_refusals_give_the_place_and_the_cause(grid, rules, message):
    with pytest.raises(gridpress.GridpressError, match=message):
        gridpress.solve(grid, **rules)


def turn(cell, how):
    row, column = divmod(cell, 9)
    row, column = 8 - row if how & 1 else row, 8 - column if how & 2 else column
    return 9 * column + row if how & 4 else 9 * row + column


def disguised(puzzle, how, chance):
    """Turned, with its items in another order, and relabelled as far as its rules allow."""
    grid = "".join(puzzle.puzzle[cell] for cell in sorted(range(81), key=lambda c: turn(c, how)))
    ((name, items),) = own_rules(puzzle).items()
    items = [each | {"cells": [turn(cell, how) for cell in each["cells"]]} for each in items]
    if puzzle.kind == "odd-even":
        labels = chance.sample("13579", 5) + chance.sample("2468", 4)
        grid = grid.translate(str.maketrans("135792468", "".join(labels)))
    elif puzzle.kind != "kropki" and chance.random() < 0.5:
        grid = grid.translate(TEN_MINUS)
        for each in items:
            each["cells"].reverse()
            if "sum" in each:
                each["sum"] = 10 * len(each["cells"]) - each["sum"]
    return grid, {name: chance.sample(items, len(items))}


@pytest.mark.parametrize("kind", WITH_VALUES)
@pytest.mark.parametrize(("level", "symmetry"), [("beginner", "none"), ("medium", "rot180")])
def test_a_fingerprint_sees_through_every_disguise(kind, level, symmetry):
    chance = random.Random(1)
    puzzles = list(gridpress.generate(level, 6, seed=1, kind=kind, symmetry=symmetry))
    assert len({puzzle.fingerprint for puzzle in puzzles}) == 6
    for puzzle, how in itertools.product(puzzles, range(8)):
        grid, rules = disguised(puzzle, how, chance)
        assert gridpress.count_solutions(grid, **rules) == 1
        assert gridpress.fingerprint(grid, **rules) == puzzle.fingerprint


@pytest.mark.parametrize(
    "rules",
    [
        {"cages": [cage(10, 0, 1)]},
        {"marks": [mark("greater", 0, 1)]},
        {"marks": [mark("black", 0, 1)]},
        {"marks": [mark("odd", 0)]},
    ],
)
def test_a_relabelling_that_breaks_the_rules_is_no_disguise(rules):
    prints = {gridpress.fingerprint(changed(EMPTY, 14, digit), **rules) for digit in "12"}
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("grid", "rules", "form"),
    [
        (
            "8" + EMPTY[1:],
            {"cages": [cage(17, 0, 1)]},
            "killer:" + "00" * 79 + "0101:03:" + EMPTY[1:] + "2",
        ),
        ("8" + EMPTY[1:], {"marks": [mark("odd", 80)]}, "odd-even:odd00,:" + EMPTY[1:] + "2"),
        (
            "8" + EMPTY[1:],
            {"marks": [mark("greater", 1, 0)]},
            "greater-than:greater0001,:2" + EMPTY[1:],
        ),
        (
            "8" + EMPTY[1:],
            {"marks": [mark("white", 80, 79)]},
            "kropki:white0001,:" + EMPTY[1:] + "8",
        ),
    ],
    ids=WITH_VALUES,
)
def test_stored_fingerprints_never_change(grid, rules, form):
    assert gridpress.fingerprint(grid, **rules) == hashlib.sha256(form.encode()).hexdigest()[:32]


def test_effort_rises_with_the_level():
    for kind in ("killer", "samurai", "kropki", "6x6"):
        easy, hard = (gridpress.generate(level, 20, 1, kind=kind) for level in ("easy", "hard"))
        assert sum(each.effort for each in easy) < sum(each.effort for each in hard)


def test_a_classic_user_compiles_nothing_for_cages_or_marks():
    program = """
import gridpress
from gridpress.engine.runtime.kernels import EntryPoint
from gridpress.generating.generate import prepare

load = EntryPoint.load
EntryPoint.load = lambda self: print(self._dispatcher.py_func.__module__) or load(self)
prepare()
gridpress.explain(next(gridpress.generate("hard", seed=1)).puzzle)
"""
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    names = {module.rpartition(".")[2] for module in loaded}
    assert {"singles", "steering"} <= names
    assert names.isdisjoint({"cages", "rule_of_45", "sums", "marks", "relations"})
    assert names.isdisjoint({"search", "regions"})
