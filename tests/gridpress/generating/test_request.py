import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridpress import RequestError
from gridpress.generating.options import minutes_range
from gridpress.generating.request import Request
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.patterns import SYMMETRIES
from gridpress.puzzle.ratings import LEVELS, Technique
from publishing.settings.schedule import Slot


@pytest.mark.parametrize(
    ("options", "description"),
    [
        ({}, "medium"),
        ({"kind": "4X4"}, "beginner, 4x4"),
        ({"level": " Intermediate"}, "medium"),
        ({"level": "hard", "clues": 30}, "hard, 30 clues"),
        ({"clues": "10-24", "symmetry": "NONE"}, "medium, symmetry none, 17-24 clues"),
        ({"needs": "X Wing"}, "hard, needs x-wing"),
        ({"rating": "3.0-3.4"}, "hard, rated 3.0-3.4"),
        ({"rating": (2, 3)}, "rated 2.0-3.0"),
        ({"level": "hard", "rating": "3-9"}, "hard, rated 3.0-4.0"),
        ({"minutes": "8\N{EN DASH}12"}, "any level, 8-12 minutes"),
        ({"minutes": 500}, "any level, 500 minutes"),
        ({"minutes": "0-6.5"}, "any level, up to 6.5 minutes"),
        ({"minutes": (11.7, 999)}, "any level, 11.7 minutes or more"),
        ({"hardest": "Swordfish", "style": "edited"}, "hard, hardest swordfish, edited"),
        (
            {"without": "bug, x wing", "steps": "3"},
            "medium, without x-wing or bug, 3 steps or more",
        ),
        ({"pattern": "Star", "style": " Plain"}, "medium, pattern star, plain"),
    ],
)
def test_normal_form(options, description):
    assert Request.parse(**options).describe() == description


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "evil"}, "unknown level 'evil'; choose from beginner, easy, medium"),
        ({"kind": "kakuro"}, "unknown kind 'kakuro'; a kind is a shape"),
        ({"symmetry": "spiral"}, "choose from dihedral, rot90, rot180"),
        ({"needs": "x-fish"}, "unknown technique 'x-fish'; choose from full-house, .* x-wing"),
        ({"clues": 15}, "no puzzle with fewer than 17 clues"),
        ({"clues": 81}, "nothing to solve"),
        ({"clues": 30, "symmetry": "rot90"}, "rot90 cannot give 30 clues; try 29 or 32"),
        ({"clues": "30.5"}, "whole numbers"),
        ({"clues": "32-28"}, "runs backwards"),
        ({"clues": "many"}, "clues must be a number or a range"),
        ({"rating": "nan"}, "rating must be a number or a range"),
        ({"rating": "6.3-6.4"}, r"no puzzle is rated 6.3-6.4; try 6.2 or 6.5"),
        ({"rating": 1.9}, "try 1.7 or 2.0"),
        ({"rating": 3.05}, "no puzzle is rated 3.05"),
        ({"rating": 50}, "no puzzle is rated 50"),
        ({"rating": 3, "level": "easy"}, "outside the level easy"),
        ({"needs": "x-wing", "level": "easy"}, "x-wing rates 3.2.* its level is hard"),
        ({"needs": "direct-claiming"}, "direct-pointing always comes first"),
        ({"kind": "16x16", "level": "expert"}, "16x16 puzzles cannot be made at the level expert"),
        (
            {"kind": "4x4", "rating": "1-2"},
            "cannot be made at the level easy; choose from beginner",
        ),
        ({"kind": "x", "minutes": "8-12"}, "classic puzzles only"),
        ({"kind": "6x6", "clues": 7}, "fewer than 8 clues"),
        ({"minutes": 0}, "minutes must be above 0"),
        ({"hardest": "x-wing", "level": "expert"}, "x-wing rates at most 3.2.* its level is hard"),
        ({"hardest": "x-wing", "needs": "swordfish"}, "is harder than `hardest`"),
        ({"needs": "bug", "without": "uniqueness"}, "bug is in both `needs` and `without`"),
        ({"level": "easy", "without": "hidden-single-line"}, "leaves no technique rated 1.3-1.5"),
        ({"without": "full-house"}, "every solve ends with a full-house"),
        ({"steps": 0}, "steps must be a whole number from 1"),
        ({"style": "fancy"}, "unknown style 'fancy'"),
        ({"style": "edited", "clues": 60}, "more than 25 empty cells"),
    ],
)
def test_refusals_give_the_reason(options, message):
    with pytest.raises(RequestError, match=message):
        Request.parse(**options)


def test_a_stored_request_names_its_style_and_leaves_out_what_is_not_set():
    assert Request.parse("hard", style="plain", clues=30).options() == {
        "level": "hard",
        "kind": "classic",
        "symmetry": "rot180",
        "rating": [2.6, 4.0],
        "clues": [30, 30],
        "style": "plain",
    }


@pytest.mark.parametrize(
    ("options", "blamed"),
    [
        ({"level": "evil", "steps": 0}, ["level", "steps"]),
        ({"level": "easy", "needs": "x-wing"}, ["needs"]),
        ({"level": "expert", "hardest": "x-wing"}, ["hardest"]),
        ({"level": "easy", "rating": 3}, ["rating"]),
        ({"needs": "bug", "without": "uniqueness"}, ["without"]),
        ({"kind": "16x16", "level": "expert"}, ["level"]),
        ({"kind": "x", "minutes": 9}, ["minutes"]),
        ({"clues": 30, "symmetry": "rot90"}, ["clues"]),
        ({"kind": "killer", "pattern": "heart"}, ["pattern"]),
        ({"pattern": "heart", "symmetry": "rot90"}, ["symmetry"]),
        ({"style": "edited", "clues": 60}, ["style"]),
    ],
)
@pytest.mark.parametrize("read", [lambda keys: Request.parse(**keys), Slot.read])
def test_a_refusal_has_the_path_of_the_option_to_blame(read, options, blamed):
    with pytest.raises(RequestError) as refused:
        read({"level": "medium"} | options if "needs" not in options else options)
    assert [each.path for each in refused.value.problems] == [(name,) for name in blamed]


def test_one_whole_number_of_minutes_covers_what_rounds_to_it():
    assert minutes_range("10") == (9.5, 10.4)
    assert minutes_range("7.5") == (7.5, 7.5)


numbers = st.one_of(st.integers(-5, 100), st.floats(), st.integers(0, 130).map(lambda n: n / 10))
ranges = st.one_of(numbers, st.tuples(numbers, numbers), st.text(max_size=6))
choices = {
    "kind": st.sampled_from(list(KINDS)),
    "level": st.sampled_from([level.name for level in LEVELS]),
    "symmetry": st.sampled_from(list(SYMMETRIES)),
    "needs": st.sampled_from([technique.label for technique in Technique]),
    "clues": ranges,
    "rating": ranges,
    "minutes": ranges,
    "hardest": st.sampled_from(["naked-single", "x-wing", "unique-loop", "nishio"]),
    "without": st.sampled_from(["uniqueness", "x-wing,pointing", ""]),
    "steps": st.integers(0, 5),
    "pattern": st.sampled_from(["heart", "x.x..x.x" * 2, "egg"]),
    "style": st.sampled_from(["edited", "plain", "preferred"]),
}


@settings(derandomize=True, deadline=None, max_examples=500, database=None)
@given(st.fixed_dictionaries({}, optional=choices))
def test_a_request_is_refused_or_survives_storage_as_json(options):
    try:
        request = Request.parse(**options)
    except RequestError:
        return
    if not request.hardest:  # A band of ratings within one technique's is not told.
        assert Request.parse(**request.asked().as_typed()).rating == request.rating
    assert Request.parse(**json.loads(json.dumps(request.options()))) == request
