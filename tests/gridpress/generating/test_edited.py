"""The editorial rules, the options about the solve, and orders that cannot be met."""

from collections import Counter

import pytest

import gridpress
from gridpress.generating.generator import PuzzleGenerator
from gridpress.generating.reach import option_to_widen
from gridpress.generating.request import Request
from gridpress.grading.grade import describe
from tests import reference
from tests.editorial import FLOORS, broken_rules

UNIQUENESS = {"unique-rectangle", "unique-loop", "bug"}


def broken_by(puzzle):
    return broken_rules(puzzle.puzzle, puzzle.level, gridpress.explain(puzzle.puzzle))


@pytest.mark.parametrize("level", FLOORS)
def test_default_puzzles_keep_the_rules(level):
    assert [broken_by(each) for each in gridpress.generate(level, 10, seed=3)] == [[]] * 10


def test_the_engine_and_the_checker_agree_on_plain_puzzles():
    broken = Counter()
    for level in ("beginner", "easy", "medium", "expert"):
        for puzzle in gridpress.generate(level, 15, seed=3, style="plain"):
            broken.update(rules := broken_by(puzzle))
            assert puzzle.edited == gridpress.grade(puzzle.puzzle).edited == (not rules), puzzle
    assert broken.keys() >= {"houses", "early", "steps"}


@pytest.mark.parametrize("kind", ["4x4", "6x6", "8x8", "16x16", "x", "jigsaw", "samurai"])
def test_other_kinds_show_every_digit_and_have_no_bare_or_crowded_house(kind):
    for puzzle in gridpress.generate("beginner" if kind == "4x4" else "easy", 4, 1, kind=kind):
        rules = reference.Rules.of(puzzle)
        houses = rules.houses[:27] if kind == "x" else rules.houses
        counts = {sum(puzzle.puzzle[cell] != "." for cell in house) for house in houses}
        assert counts <= set(range(1, max(4, len(rules.digits) - 1)))
        assert set(puzzle.puzzle) == {".", *rules.digits}


@pytest.mark.parametrize(
    "options", [{"clues": 30}, {"rating": "3.0-3.4"}, {"minutes": 9}, {"symmetry": "rot90"}]
)
def test_preferred_rules_are_kept_where_there_is_room(options):
    assert Request.parse(**options).style == "preferred"
    assert all(each.edited for each in gridpress.generate(count=20, seed=1, **options))


@pytest.mark.parametrize("clues", [54, 60])
def test_preferred_rules_are_dropped_where_there_is_none(clues):
    made = list(gridpress.generate("easy", 40, seed=1, clues=clues))
    assert [each.clues for each in made] == [clues] * 40
    assert sum(each.edited for each in made) < 10


@pytest.mark.parametrize(
    ("kind", "level", "symmetry", "count"),
    [("6x6", "hard", "flip", 3), ("4x4", "beginner", "rot180", 250)],
)
def test_a_symmetry_on_a_small_grid_gives_as_many_as_without_the_rules(
    kind, level, symmetry, count
):
    made = gridpress.generate(level, count, seed=1, kind=kind, symmetry=symmetry, attempts=30_000)
    assert len({each.fingerprint for each in made}) == count


def test_a_short_budget_gives_what_it_has():
    assert list(gridpress.generate("easy", 40, seed=1, clues=54, attempts=12))


def test_rules_that_were_asked_for_are_never_dropped():
    made = list(gridpress.generate("beginner", 5, seed=1, clues=50, style="edited"))
    assert [(each.clues, broken_by(each)) for each in made] == [(50, [])] * 5


@pytest.mark.parametrize("hardest", ["x-wing", "naked-single", "unique-rectangle", "x-chain"])
def test_the_hardest_step_has_the_technique(hardest):
    for puzzle in gridpress.generate(count=4, seed=1, hardest=hardest):
        top = {s.technique for s in gridpress.explain(puzzle.puzzle) if s.rating == puzzle.rating}
        assert hardest in top
        assert list(puzzle.techniques)[-1] == hardest


def test_banned_techniques_are_not_used():
    made = list(gridpress.generate("expert", 40, seed=1, without="Uniqueness, xyz wing"))
    assert {name for each in made for name in each.techniques}.isdisjoint({*UNIQUENESS, "xyz-wing"})


@pytest.mark.parametrize(("level", "steps"), [("easy", 6), ("medium", 4), ("expert", 3)])
def test_steps_of_the_level_are_counted(level, steps):
    for puzzle in gridpress.generate(level, 5, seed=1, steps=steps):
        assert sum(s.rating >= FLOORS[level] for s in gridpress.explain(puzzle.puzzle)) >= steps


def test_4x4_grids_serve_again_and_symmetry_goes_last():
    made = list(gridpress.generate(count=600, seed=1, kind="4x4"))
    assert len({each.fingerprint for each in made}) == 600
    assert len({each.solution for each in made[:50]}) == 50
    symmetries = [each.symmetry for each in made]
    assert symmetries == sorted(symmetries, reverse=True)
    assert (symmetries[0], symmetries[-1]) == ("rot180", "none")
    asked = gridpress.generate(count=600, seed=1, kind="4x4", symmetry="rot180", attempts=10_000)
    assert {each.symmetry for each in asked} == {"rot180"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"level": "beginner", "clues": 17},
            "17 clues: beginner puzzles have had 22 to 80, so try",
        ),
        ({"level": "extreme", "clues": 70}, "70 clues: extreme puzzles have had 23 to 40"),
        ({"kind": "16x16", "clues": 56}, "16x16 puzzles have had 85 or more"),
        ({"level": "beginner", "minutes": 30}, "beginner puzzles have taken 2.2 to 8.2"),
        ({"level": "expert", "minutes": "1-3"}, "1-3 minutes"),
        ({"minutes": "60-90"}, "such puzzles have taken"),
        ({"level": "medium", "steps": 40}, "medium puzzles have had at most 11"),
        ({"rating": 1.0}, "needs 60 clues or more"),
        ({"rating": "10-10.5"}, "above 9.5"),
    ],
)
def test_what_is_out_of_reach_is_refused_at_once(options, message):
    with pytest.raises(gridpress.RequestError, match=message) as refusal:
        gridpress.generate(**options)
    assert isinstance(refusal.value, gridpress.ExhaustedError)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"clues": 19}, "widen {@clues}, or set {@symmetry} to none"),
        ({"hardest": "jellyfish", "symmetry": "none"}, "leave out {@hardest}"),
        ({"pattern": "tree", "steps": 9}, "lower {@steps}, or choose another {@pattern}"),
        ({"kind": "4x4", "symmetry": "rot90"}, "set {@symmetry} to none"),
    ],
)
def test_a_search_that_runs_out_names_the_option_to_widen(options, advice):
    assert option_to_widen(Request.parse(**options)) == advice


@pytest.mark.parametrize("kind", ["classic", "killer", "greater-than"])
def test_a_level_is_more_work_than_the_one_below(kind):
    medium, hard = (
        [each.effort for each in gridpress.generate(level, 150, seed=1, kind=kind)]
        for level in ("medium", "hard")
    )
    assert sum(one < other for one in medium for other in hard) > 0.85 * 150 * 150


@pytest.mark.parametrize("options", [{"level": "hard"}, {"level": "medium", "minutes": "7-8"}])
def test_the_search_itself_keeps_to_the_minutes_and_reaches_both_ends(options):
    request = Request.parse(**options)
    generator = PuzzleGenerator(request, 1)
    made = filter(None, (generator.attempt(edited=True) for _ in range(2000)))
    minutes = [describe(*each, request.symmetry).minutes for each in made]
    assert (min(minutes), max(minutes)) == (request.minutes or request.effort_band)


@pytest.mark.parametrize(("kind", "level"), [("classic", "hard"), ("8x8", "easy"), ("x", "easy")])
def test_no_grid_and_no_pattern_of_clues_comes_twice(kind, level):
    made = list(gridpress.generate(level, 300, seed=1, kind=kind))
    assert len({each.solution for each in made}) == 300
    assert len({tuple(cell == "." for cell in each.puzzle) for each in made}) == 300
