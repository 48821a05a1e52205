import hashlib
import random
from itertools import combinations, permutations, product

import pytest

import gridpress
from gridpress.grading.fingerprints import fingerprint_of
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.shapes import SHAPES
from tests import reference
from tests.gridpress.samples import ESCARGOT, PUZZLE, RATED, SOLUTION, changed, made_up


@pytest.mark.parametrize(
    ("grid", "expected"),
    [
        (PUZZLE, "5ef6c5dd7ba9c403b2f0726176709168"),
        (ESCARGOT, "2a9abcff4235aba9cf1ce64768b1890f"),
        (SOLUTION, "5fa57e1a446ea57c0ea1d3874f456af7"),
        ("." * 81, "edef76383f8bf3e37b395f6f1c63679b"),
    ],
)
def test_stored_fingerprints_never_change(grid, expected):
    assert gridpress.fingerprint(grid) == expected


def puzzles_with_ties():
    for symmetry in ("dihedral", "rot90", "diagonal"):
        for puzzle in gridpress.generate("beginner", 4, seed=1, symmetry=symmetry):
            yield puzzle.puzzle


def test_matches_the_written_definition():
    for puzzle in (*(puzzle for puzzle, _ in RATED[::90]), *puzzles_with_ties()):
        assert gridpress.fingerprint(puzzle) == reference.fingerprint(puzzle)


def test_every_disguise_has_the_same_fingerprint():
    chance = random.Random(1)
    extremes = (SOLUTION, changed(SOLUTION, 7, "."), changed("." * 81, 30, "4"))
    for puzzle in (*(puzzle for puzzle, _ in RATED), *puzzles_with_ties(), *extremes):
        disguised = reference.shuffled(puzzle, chance)
        assert gridpress.fingerprint(disguised) == gridpress.fingerprint(puzzle), puzzle


def test_different_puzzles_differ_even_by_one_clue():
    near = [changed(PUZZLE, cell, SOLUTION[cell]) for cell in range(81) if PUZZLE[cell] == "."]
    puzzles = {*near, *(puzzle for puzzle, _ in RATED)}
    assert len(set(map(gridpress.fingerprint, puzzles))) == len(puzzles)


def test_swapping_rows_of_different_bands_is_no_disguise():
    rows = [PUZZLE[start : start + 9] for start in range(0, 81, 9)]
    for one, other in combinations(range(9), 2):
        swapped = rows.copy()
        swapped[one], swapped[other] = rows[other], rows[one]
        same = gridpress.fingerprint("".join(swapped)) == gridpress.fingerprint(PUZZLE)
        assert same == (one // 3 == other // 3)


LINES = ("thermo", "whisper")
NOT_MIRRORED = ("kropki", "kropki-pairs", "xv", "xv-pairs", "arrow", "sandwich")


def disguised(grid, chance, mirrored):
    """The record of the same puzzle, turned, relabelled and written in another way."""
    kind, fields = grid.constraints.kind, grid.constraints.own_fields()
    size, rules = kind.digits, reference.Rules(kind.name, fields.get("regions"))
    cells = range(kind.cell_count)
    moves = []
    for swap, down, across in product((1, -1), repeat=3):
        turned = (each[::swap] for each in kind.cells)
        goes = [
            kind.cell_at.get((range(kind.side)[::down][r], range(kind.side)[::across][c]))
            for r, c in turned
        ]
        houses = {frozenset(house) for house in rules.houses}
        if kind.has_regions or houses == {frozenset(goes[x] for x in each) for each in houses}:
            moves.append(goes)
    goes = chance.choice(moves)
    comes = sorted(cells, key=goes.__getitem__)
    labels = dict(enumerate([0, *range(size, 0, -1)] if mirrored else range(size + 1)))
    if "regions" in fields:
        fields["regions"] = "".join(chr(ord(fields["regions"][cell]) + 20) for cell in comes)
    for each in (*fields.get("cages", ()), *fields.get("marks", ())):
        name, each["cells"] = each.get("mark"), [goes[cell] for cell in each["cells"]]
        if name in ("greater", "thermo"):
            each["cells"] = each["cells"][:: -1 if mirrored else 1]
        elif name in ("odd", "even"):
            each["mark"] = "odd" if labels[1 if name == "odd" else 2] % 2 else "even"
        elif name != "arrow":
            each["cells"] = each["cells"][:: chance.choice((1, -1))]
        if name is None and mirrored:
            each["sum"] = (size + 1) * len(each["cells"]) - each["sum"]
    for each in [each for each in fields.get("marks", ()) if each["mark"] in LINES]:
        if len(line := each["cells"]) > 2:
            fields["marks"].append(each | {"cells": line[1:]})
            each["cells"] = line[:2]
    for name in fields.keys() - {"regions"}:
        chance.shuffle(fields[name])
    return to_text(bytes(labels[grid.values[cell]] for cell in comes)), fields


@pytest.mark.parametrize("shape", SHAPES)
def test_any_combination_keeps_its_fingerprint_in_disguise(shape):
    chance = random.Random(1)
    for _ in range(40 if shape in ("classic", "6x6") else 8):
        full = made_up(chance, shape)
        grid = full.holding(bytes(x * (chance.random() < 0.3) for x in full.values))
        own, rules = fingerprint_of(grid), set(grid.kind.split("+"))
        for mirrored in (False, False, *[True] * rules.isdisjoint(NOT_MIRRORED)):
            text, fields = disguised(grid, chance, mirrored)
            assert gridpress.fingerprint(text, kind=grid.kind, **fields) == own, grid
            solution, fields = disguised(full, chance, mirrored)
            assert reference.Rules(grid.kind, **fields).allow(solution)
        blank = grid.values.index(0)
        more = changed(grid.standard, blank, full.standard[blank])
        assert fingerprint_of(grid.holding(more)) != own


@pytest.mark.parametrize(
    ("kind", "count"),
    [
        ("6x6+anti-knight", 720),
        ("6x6+odd-even", 36),
        ("6x6+non-consecutive", 2),
        ("6x6+sandwich", 2),
        ("6x6+odd-even+sandwich", 1),
        ("6x6+xv", 2),
        ("6x6+arrow", 1),
        ("6x6+kropki-pairs", 1),
        ("6x6+thermo", 1),
    ],
)
def test_only_the_relabellings_that_keep_the_rules_keep_the_fingerprint(kind, count):
    sample = Grid.blank(kind).reading("12..3.....4..5.....6..1........2..3.")
    prints = [
        fingerprint_of(sample.holding(sample.standard.translate(str.maketrans("123456", labels))))
        for labels in map("".join, permutations("123456"))
    ]
    assert prints.count(fingerprint_of(sample)) == count


@pytest.mark.parametrize(
    ("clues", "kind", "cells", "form"),
    [
        ("", "thermo", [80, 79, 78], "thermo0001,thermo0102,:"),
        ("", "arrow", [8, 17, 7], "arrow000109,:"),
        ("9", "sandwich", range(9), "sandwich000102030405060708=12,:"),
    ],
)
def test_the_forms_of_lines_never_change(clues, kind, cells, form):
    total = {"sum": 12} if kind == "sandwich" else {}
    marks = [{"mark": kind, "cells": list(cells)} | total]
    form += ("." * 8 + "1" * len(clues)).ljust(81, ".")
    expected = hashlib.sha256(f"{kind}:{form}".encode()).hexdigest()[:32]
    assert gridpress.fingerprint(clues.ljust(81, "."), kind=kind, marks=marks) == expected
