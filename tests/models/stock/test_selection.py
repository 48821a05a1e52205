import re
from dataclasses import replace
from inspect import signature

import gridpress
from gridpress.generating.options import OPTIONS
from gridpress.puzzle.patterns import named_patterns
from models.stock.puzzles import count_puzzles, search_puzzles, stream_puzzles
from models.stock.selection import Selection
from publishing.settings.schedule import Slot
from tests.editorial import FLOORS


def own_steps(puzzle):
    return sum(step.rating >= FLOORS[puzzle.level] for step in gridpress.explain(puzzle.puzzle))


def test_every_option_is_a_keyword_and_a_key_of_a_slot():
    assert OPTIONS.keys() <= signature(gridpress.generate).parameters.keys() & Slot.model_fields


def test_stock_is_chosen_by_the_options_that_make_it(connection, store):
    made = [
        p for level in ("hard", "expert") for p in gridpress.generate(level, 20, 1, style="plain")
    ]
    made += gridpress.generate(count=2, seed=1, pattern="heart")
    made += gridpress.generate("expert", 2, seed=1, needs="naked-pair")
    stock, heart = store(made), named_patterns()["heart"]
    for options, fits in (
        ({"hardest": "naked pair"}, lambda p: list(p.techniques)[-1] == "naked-pair"),
        ({"needs": "naked-pair"}, lambda p: "naked-pair" in p.techniques),
        (
            {"without": ["pointing", "xy-wing"]},
            lambda p: not {"pointing", "xy-wing"} & {*p.techniques},
        ),
        ({"steps": 3}, lambda p: own_steps(p) >= 3),
        ({"pattern": "heart"}, lambda p: re.sub(r"\d", "x", p.puzzle) == heart),
        ({"style": "edited"}, lambda p: gridpress.grade(p.puzzle).edited),
        (
            {"rating": "3-4.2", "clues": "27-30"},
            lambda p: 3 <= p.rating <= 4.2 and 27 <= p.clues <= 30,
        ),
    ):
        selection, expected = Selection.parse(**options), [each for each in stock if fits(each)]
        assert 0 < len(expected) < len(stock), options
        assert list(stream_puzzles(connection, selection)) == expected, options
        assert search_puzzles(connection, selection, 100).puzzles == expected, options
    assert count_puzzles(connection, Selection(style="plain")) == len(stock)


def test_a_regrade_finds_the_edited_among_old_stock(cli, connection, store):
    made = list(gridpress.generate("easy", 10, seed=1, style="plain"))
    store(replace(each, edited=False) for each in made)
    assert count_puzzles(connection, Selection(style="edited")) == 0
    (tally,) = cli("verify", "--regrade", "--workers", 1, "--json").records
    assert (tally["judged"], tally["regraded"]) == (sum(p.edited for p in made), 0)
    assert count_puzzles(connection, Selection(style="edited")) == sum(p.edited for p in made) > 0
