import hashlib
import subprocess
from dataclasses import FrozenInstanceError, astuple, replace

import pytest

import gridpress
from app.actions.playing import LEVELS_BY_KIND
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.ratings import LEVELS
from gridpress.puzzle.record import ENGINE_VERSION, GRADER_VERSION
from tests import reference
from tests.tools import system_tool

FIRST_KINDS = ("classic", "4x4", "6x6", "12x12", "16x16", "x", "hyper", "jigsaw")
FIRST_FIELDS = ("puzzle", "solution", "regions", "rating", "minutes", "techniques", "fingerprint")
IMAGES = {
    "rot180": lambda row, column: [(8 - row, 8 - column)],
    "rot90": lambda row, column: [(column, 8 - row)],
    "mirror": lambda row, column: [(row, 8 - column)],
    "flip": lambda row, column: [(8 - row, column)],
    "diagonal": lambda row, column: [(column, row)],
    "dihedral": lambda row, column: [(column, row), (8 - row, column), (row, 8 - column)],
    "none": lambda row, column: [],
}


def is_symmetric(grid, symmetry):
    return all(
        (grid[cell] == ".") == (grid[9 * row + column] == ".")
        for cell in range(81)
        for row, column in IMAGES[symmetry](*divmod(cell, 9))
    )


@pytest.mark.parametrize("level", LEVELS, ids=lambda level: level.name)
def test_each_level_is_proper_and_inside_its_band(level):
    puzzles = list(gridpress.generate(level.name, 25, seed=1))
    fewest, most = {"beginner": (36, 45), "easy": (28, 35)}.get(level.name, (17, 32))
    assert len({puzzle.solution for puzzle in puzzles}) == 25
    for puzzle in puzzles:
        assert list(reference.solutions(puzzle.puzzle)) == [puzzle.solution]
        assert puzzle.level == level.name
        assert level.ratings[0] <= puzzle.rating <= level.ratings[1]
        assert fewest <= puzzle.clues == 81 - puzzle.puzzle.count(".") <= most
        assert is_symmetric(puzzle.puzzle, "rot180")
        assert gridpress.grade(puzzle.puzzle) == puzzle


def test_qqwing_finds_one_solution_for_each():
    command = [system_tool("qqwing"), "--solve", "--count-solutions", "--nosolution", "--one-line"]
    text = "".join(f"{puzzle.puzzle}\n" for puzzle in gridpress.generate("hard", 500, seed=2))
    judged = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    assert judged.stdout.count("The solution to the puzzle is unique.") == 500


@pytest.mark.parametrize("symmetry", IMAGES)
def test_symmetries(symmetry):
    for puzzle in gridpress.generate("medium", 20, seed=1, symmetry=symmetry):
        assert puzzle.symmetry == gridpress.grade(puzzle.puzzle).symmetry == symmetry
        assert is_symmetric(puzzle.puzzle, symmetry)


@pytest.mark.parametrize(
    ("level", "clues", "symmetry"),
    [
        ("beginner", 45, "rot180"),
        ("beginner", 41, "rot180"),
        ("beginner", 26, "rot180"),
        ("beginner", 80, "none"),
        ("easy", 44, "dihedral"),
        ("hard", 30, "rot180"),
        ("hard", 45, "rot180"),
        ("expert", 23, "none"),
        ("diabolical", 37, "rot90"),
    ],
)
def test_an_exact_count_of_clues(level, clues, symmetry):
    puzzles = list(gridpress.generate(level, 50, seed=1, clues=clues, symmetry=symmetry))
    assert [(81 - each.puzzle.count("."), each.level) for each in puzzles] == [(clues, level)] * 50


def test_a_range_of_ratings():
    ratings = {puzzle.rating for puzzle in gridpress.generate(count=60, seed=1, rating="3.0-3.4")}
    assert ratings == {3.0, 3.2, 3.4}


@pytest.mark.parametrize(
    ("needs", "level"), [("x-wing", None), ("x-wing", "diabolical"), ("naked-single", None)]
)
def test_a_needed_technique_is_in_the_solve(needs, level):
    for puzzle in gridpress.generate(level, 10, seed=1, needs=needs):
        assert needs in {step.technique for step in gridpress.explain(puzzle.puzzle)}


@pytest.mark.parametrize(("level", "low", "high"), [("hard", 8, 9), (None, 8, 12), (None, 2, 3)])
def test_a_range_of_minutes(level, low, high):
    puzzles = list(gridpress.generate(level, 20, seed=1, minutes=f"{low}-{high}"))
    assert [low <= puzzle.minutes <= high for puzzle in puzzles] == [True] * 20


def test_a_seed_repeats_and_no_seed_does_not():
    def run(count, seed, level="hard"):
        return list(gridpress.generate(level, count, seed))

    assert run(5, 7) == run(20, 7)[:5] == run(5, 7, "advanced")
    assert run(5, 7) != run(5, 8)
    assert run(5, None) != run(5, None)
    assert run(1, 7, "beginner")[0].solution != run(1, 7, "easy")[0].solution


@pytest.mark.parametrize("kind", ["classic", "killer"])
def test_a_generated_record_is_like_any_other(kind):
    puzzle = next(gridpress.generate(seed=1, kind=kind))
    assert astuple(puzzle) == astuple(replace(puzzle))
    with pytest.raises(FrozenInstanceError):
        puzzle.level = "easy"


def digest_of(levels, kinds, **options):
    made = [p for level in levels for p in gridpress.generate(level, 20, seed=1, **options)]
    made += [p for kind in kinds for p in gridpress.generate(count=3, seed=1, kind=kind, **options)]
    records = [[each.as_dict().get(name) for name in FIRST_FIELDS] for each in made]
    return hashlib.sha256(repr(records).encode()).hexdigest()[:16]


def test_a_plain_seed_gives_what_the_first_release_gave():
    """That release computed the digest. Saved practice games, which go up to hard, depend on it."""
    levels = ("beginner", "easy", "medium", "hard", "diabolical")
    assert digest_of(levels, FIRST_KINDS, style="plain") == "f61f20b8c4d15582"


def test_a_practice_game_of_any_kind_is_what_release_1_1_0_gave():
    made = [
        (each.puzzle, each.regions, each.cages, each.marks)
        for kind, levels in list(LEVELS_BY_KIND.items())[:14]
        for level in levels
        for each in gridpress.generate(level, 2, seed=1, kind=kind, style="plain")
    ]
    assert hashlib.sha256(repr(made).encode()).hexdigest()[:16] == "ecaa0131a4a25c17"


@pytest.mark.parametrize(("level", "grids", "gain"), [("expert", 600, 1.5), ("extreme", 1500, 3)])
def test_scattered_clues_give_hard_puzzles_from_fewer_grids(level, grids, gain, monkeypatch):
    def found():
        return len(list(gridpress.generate(level, grids, 1, style="plain", attempts=grids)))

    scattered = found()
    monkeypatch.setattr("gridpress.generating.generator._scattering_pays", lambda _: False)
    assert scattered > gain * found() > 0


@pytest.mark.parametrize("kind", ["classic", "6x6"])
def test_the_screen_changes_no_puzzle(kind, monkeypatch):
    def made():
        plain = {"kind": kind, "style": "plain"}
        counts = {level: 15 if level == "extreme" else 100 for level in KINDS[kind].clues}
        return [list(gridpress.generate(*each, 2, **plain)) for each in counts.items()]

    screened = made()
    monkeypatch.setattr("gridpress.generating.generator.set_screen", lambda *_: None)
    assert made() == screened


def test_the_versions_name_what_a_seed_gives():
    """When this fails, raise the numbers in gridpress/puzzle/record.py along with the digest."""
    digest = digest_of([each.name for each in LEVELS], [kind for kind in KINDS if kind != "killer"])
    assert (ENGINE_VERSION, GRADER_VERSION, digest) == (3, 1, "0012115403e0eb60")


def test_a_hopeless_search_ends():
    ending = r"found \d+ of 300 puzzles \(beginner, 4x4, symmetry dihedral\).* `symmetry` to none"
    with pytest.raises(gridpress.ExhaustedError, match=ending):
        list(gridpress.generate(count=300, seed=1, kind="4x4", symmetry="dihedral"))


def test_a_budget_of_attempts_ends_quietly():
    some = list(gridpress.generate("hard", 100, seed=1, attempts=100))
    assert 0 < len(some) < 100
    assert some == list(gridpress.generate("hard", len(some), seed=1))


@pytest.mark.parametrize("options", [{"count": -1}, {"count": "3"}, {"seed": -1}, {"seed": ""}])
def test_bad_numbers_are_refused_before_the_first_puzzle(options):
    with pytest.raises(gridpress.RequestError, match="must be a whole number"):
        gridpress.generate(**options)
