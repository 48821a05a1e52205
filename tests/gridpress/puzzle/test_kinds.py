import dataclasses
import hashlib
import random

import pytest

import gridpress
from gridpress.engine import solver
from gridpress.puzzle.grid import symbols_for
from gridpress.puzzle.kinds import KINDS
from tests import reference
from tests.gridpress.samples import PUZZLE, SOLUTION, changed

OTHER_KINDS = [kind for kind in KINDS if kind != "classic"]
REGIONS = "111222233111122333144523363144522663445555666445557886499777866999977888999777888"


def rules_of(puzzle):
    return {name: getattr(puzzle, name) for name in ("kind", "regions", "cages", "marks")}


@pytest.mark.parametrize(
    ("kind", "level"), [(kind, level) for kind in OTHER_KINDS for level in KINDS[kind].clues]
)
def test_every_kind_and_level_has_one_solution_under_its_own_rules(kind, level):
    is_slow_to_judge = kind in ("killer", "samurai") and level not in ("beginner", "easy")
    for puzzle in gridpress.generate(level, 1 if is_slow_to_judge else 3, seed=1, kind=kind):
        rules = reference.Rules.of(puzzle)
        assert rules.allow(puzzle.solution)
        # The others have too few clues for the reference, and the outside solver counts them.
        assert kind not in OTHER_KINDS[:13] or [*rules.solutions(puzzle.puzzle)] == [
            puzzle.solution
        ]
        assert (puzzle.kind, puzzle.level, puzzle.minutes) == (kind, level, None)
        assert [cell == "." for cell in puzzle.puzzle] == [c == "." for c in puzzle.puzzle[::-1]]
        graded = gridpress.grade(puzzle.puzzle, **rules_of(puzzle))
        assert dataclasses.replace(graded, symmetry="rot180") == puzzle


def test_the_empty_4x4_has_288_grids():
    assert gridpress.count_solutions("." * 16, 1000) == 288


def test_a_small_kind_runs_out_without_a_repeat():
    puzzles = []
    with pytest.raises(gridpress.ExhaustedError):
        puzzles.extend(gridpress.generate(count=1000, seed=1, kind="4x4", symmetry="dihedral"))
    assert 1 < len({each.fingerprint for each in puzzles}) == len(puzzles)


def test_each_jigsaw_has_new_regions():
    assert len({each.regions for each in gridpress.generate("easy", 100, 1, kind="jigsaw")}) == 100


def turned(grid, size, how):
    rows = [grid[start : start + size] for start in range(0, len(grid), size)]
    if how & 1:
        rows = rows[::-1]
    if how & 2:
        rows = [row[::-1] for row in rows]
    return "".join(map("".join, zip(*rows, strict=True) if how & 4 else rows))


def relabelled(grid, chance):
    symbols = sorted(set(grid) - {"."})
    return grid.translate(
        dict(zip(map(ord, symbols), chance.sample(symbols, len(symbols)), strict=True))
    )


@pytest.mark.parametrize("kind", ["4x4", "6x6", "8x8", "12x12", "16x16", "x", "hyper", "jigsaw"])
def test_a_fingerprint_sees_through_the_turns_that_keep_the_rules(kind):
    chance, size = random.Random(1), KINDS[kind].digits
    puzzles = list(gridpress.generate("beginner", 10, seed=1, kind=kind, symmetry="none"))
    assert len({puzzle.fingerprint for puzzle in puzzles}) == 10
    for puzzle in puzzles:
        for how in range(4 if kind in ("6x6", "8x8", "12x12") else 8):
            grid = relabelled(turned(puzzle.puzzle, size, how), chance)
            regions = puzzle.regions and relabelled(turned(puzzle.regions, size, how), chance)
            assert gridpress.fingerprint(grid, kind=kind, regions=regions) == puzzle.fingerprint


@pytest.mark.parametrize(
    ("grid", "rules", "form"),
    [
        ("43.." + "." * 11 + "4", {}, "4x4:...1........12.."),
        ("." * 35 + "5", {}, "6x6:" + "." * 35 + "1"),
        ("7" + "." * 80, {"kind": "x"}, "x:" + "." * 80 + "1"),
        ("8" + "." * 63, {}, "8x8:" + "." * 63 + "1"),
        ("76" + "." * 367, {}, "samurai:" + "." * 367 + "12"),
    ],
)
def test_stored_fingerprints_never_change(grid, rules, form):
    assert gridpress.fingerprint(grid, **rules) == hashlib.sha256(form.encode()).hexdigest()[:32]


def test_the_rules_are_part_of_the_fingerprint():
    rules = [{}, {"kind": "x"}, {"kind": "hyper"}, {"regions": REGIONS}]
    prints = [gridpress.fingerprint(PUZZLE, **each) for each in rules]
    assert len(set(prints)) == 4
    assert prints[-1] == "591caebf5f1cd14e39779eea73b0e0df"


@pytest.mark.parametrize(
    ("grid", "rules", "message"),
    [
        ("1" + "." * 79 + "1", {"kind": "x"}, "r1c1 and r9c9 clash: .* the falling diagonal"),
        (changed(changed("." * 81, 10, "1"), 30, "1"), {"kind": "hyper"}, "in window 1"),
        (changed(changed("." * 81, 0, "1"), 12, "1"), {"regions": REGIONS}, "in region 1"),
        (PUZZLE, {"kind": "jigsaw"}, "needs its regions"),
        (PUZZLE, {"kind": "x", "regions": REGIONS}, "only a jigsaw"),
        (PUZZLE, {"regions": REGIONS[1:]}, "cover 80 cells"),
        (PUZZLE, {"regions": changed(REGIONS, 0, "2")}, "region '2' has 10 cells, not 9"),
        (PUZZLE, {"regions": "8" + REGIONS[1:-1] + "1"}, "region '8' is not connected"),
        (PUZZLE, {"regions": list(REGIONS)}, "regions are text"),
        (PUZZLE, {"kind": "6x6"}, "found 81 cells, but a 6x6 puzzle has 36"),
        ("." * 255, {}, "found 255 cells, but a 16x16 puzzle has 256"),
        ("7" + "." * 35, {}, "r1c1 holds '7'; write one of 123456"),
    ],
)
def test_refusals_give_the_cause(grid, rules, message):
    with pytest.raises(gridpress.GridpressError, match=message):
        gridpress.solve(grid, **rules)


@pytest.mark.parametrize("kind", ["12x12", "16x16"])
def test_sparse_and_contradictory_large_grids_are_answered(kind):
    chance, counts = random.Random(1), set()
    for puzzle in gridpress.generate("hard", 20, seed=1, kind=kind):
        share = chance.choice((0, 0.3, 0.9, 1))
        grid = "".join(clue if chance.random() < share else "." for clue in puzzle.puzzle)
        cell = grid.index(".")
        digits = symbols_for(None, KINDS[kind].digits)
        counts |= {gridpress.count_solutions(changed(grid, cell, digit)) for digit in digits}
    assert counts == {0, 1, 2}


def test_the_search_stops_at_its_limit(monkeypatch):
    (puzzle,) = gridpress.generate("diabolical", seed=1, kind="x")
    monkeypatch.setattr(solver, "PATIENCE", 0)
    with pytest.raises(gridpress.SearchLimitError, match="stopped at its limit of 0 dead ends"):
        gridpress.solve(puzzle.puzzle, kind="x")


def test_letters_in_place_of_digits():
    to_letters = str.maketrans("123456789", "WORDPLAYS")
    puzzle = PUZZLE.translate(to_letters)
    assert gridpress.solve(puzzle.lower(), symbols="WORDPLAYS") == SOLUTION.translate(to_letters)
    assert gridpress.grade(puzzle, symbols="WORDPLAYS") == gridpress.grade(PUZZLE)
    assert gridpress.hint(puzzle, symbols="WORDPLAYS").text.endswith("So r1c5 is O.")


def test_white_space_never_changes_the_size():
    assert gridpress.count_solutions("AB CD\nCD AB\n.. ..\n.. ..", 99, symbols="letters") == 4


def test_a_16x16_as_numbers_or_as_hexadecimal():
    (puzzle,) = gridpress.generate("easy", seed=1, kind="16x16")

    def numbers(grid):
        return " ".join(cell if cell == "." else str(int(cell, 17)) for cell in grid)

    def hexadecimal(grid):
        return "".join(cell if cell == "." else f"{int(cell, 17) - 1:X}" for cell in grid)

    assert gridpress.solve(numbers(puzzle.puzzle), symbols="1-16") == numbers(puzzle.solution)
    assert gridpress.solve(hexadecimal(puzzle.puzzle), symbols="hex") == hexadecimal(
        puzzle.solution
    )


@pytest.mark.parametrize(
    "choice", ["ABC", "AABC", "AB.C", "AB\0C", ["A", "B", "C", "long"], "1-9", 5, set("ABCD")]
)
def test_unusable_symbols_are_refused(choice):
    with pytest.raises(gridpress.RequestError, match="symbol"):
        symbols_for(choice, 4)
