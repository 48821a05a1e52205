"""Walks and look-ups find what a plain filter does, and each look-up has its index."""

import random
import re
from dataclasses import replace

import pytest
from sqlalchemy import event, text

import gridpress
from gridpress.puzzle.difficulty import technique_named
from gridpress.puzzle.ratings import LEVELS, Technique, level_of
from models import traits
from models.stock import selection as finding
from models.stock.puzzles import stream_puzzles
from models.stock.selection import Selection, page_of_ids, some_ids
from models.stock.uses import Purpose, mark_used


@pytest.fixture(scope="module")
def made():
    levels = ("easy", "medium", "hard", "expert")
    return [p for level in levels for p in gridpress.generate(level, 80, 1, style="plain")]


def test_pages_both_ways_and_counts_agree_with_a_plain_filter(connection, store, made, monkeypatch):
    monkeypatch.setattr(finding, "_FIRST_WALK", 3)
    rng = random.Random(1)
    stock = store(replace(p, edited=rng.random() < 0.3) for p in rng.sample(made, len(made)))
    mark_used(connection, rng.sample(range(1, len(stock)), 100), Purpose.BOOK, "b")
    for _ in range(60):
        like, other = rng.sample(stock, 2)
        options = {
            "level": like.level,
            "needs": rng.choice(list(like.techniques)),
            "hardest": list(like.techniques)[-1],
            "without": tuple(sorted(other.techniques.keys() - like.techniques.keys())) or None,
            "steps": rng.randint(2, 6),
            "rating": (like.rating, like.rating + rng.choice([0, 0.25])),
            "minutes": (like.minutes, like.minutes + rng.choice([0, 3])),
            "clues": (like.clues, like.clues),
            "style": "edited",
            "pattern": re.sub(r"\d", "x", like.puzzle),
        }
        chosen = dict(rng.sample(list(options.items()), rng.randint(1, 3)))
        selection = Selection(**chosen, include_used=rng.random() < 0.5)
        ids = [each.id for each in stream_puzzles(connection, selection)]
        size, after = rng.choice([1, 5, 40]), rng.choice([0, rng.randrange(len(stock))])
        onward, earlier = [n for n in ids if n > after], [n for n in ids[::-1] if n < after]
        assert page_of_ids(connection, selection, size, after) == onward[:size], chosen
        assert page_of_ids(connection, selection, size, after, backward=True) == earlier[:size]
        assert some_ids(connection, selection, len(stock)) == ids, chosen


def test_a_rare_match_is_looked_up_in_an_index(connection, store, made):
    store(
        replace(each, fingerprint=f"{copy:02}{each.fingerprint[2:]}")
        for each in made[-80:]
        for copy in range(20)
    )
    connection.execute(text("ANALYZE puzzles"))
    plans = []

    @event.listens_for(connection, "before_cursor_execute")
    def explain(_, cursor, statement, parameters, *__):
        if "hashtext" in statement:
            plans.append(str(cursor.execute(f"EXPLAIN {statement}", parameters).fetchall()))

    for options, index, condition in (
        ({"needs": "direct-claiming"}, "everyday", "direct-claiming"),
        ({"without": ("full-house",)}, "everyday", "full-house"),
        ({"needs": "jellyfish"}, "advanced", "jellyfish"),
        ({"steps": 30}, "grades", "CASE level"),
        ({"rating": (5.2, 5.2)}, "grades", "round"),
        ({"minutes": (900, 901)}, "grades", "floor"),
        ({"style": "edited"}, "grades", "edited"),
        ({"pattern": "heart"}, "outline", "translate"),
    ):
        some_ids(connection, Selection(level="expert", **options), 10)
        assert f"puzzles_{index}_idx" in plans[-1], options
        assert condition in plans[-1].partition("Index Cond")[2].partition("Filter")[0]


def test_the_indexes_agree_with_the_levels_of_the_techniques(connection):
    for name in (*traits.EVERYDAY, *traits.ADVANCED):
        level = level_of(technique_named(name).lowest / 10).name
        assert (level in traits.ADVANCED_LEVELS) == (name in traits.ADVANCED)
    query = text("SELECT own_steps(json_build_object(CAST(:name AS text), 3), :level)")
    for level in LEVELS:
        own = [each.label for each in Technique if level_of(each.lowest / 10) == level]
        assert {connection.scalar(query, {"name": n, "level": level.name}) for n in own} == {3}
