from itertools import pairwise

import pytest

from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Fill, Line, Text
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.plain_text import plain_grid
from tests.newsroom import OLD_JIGSAW

FONT = standard_typeface().medium
REGIONS = OLD_JIGSAW["regions"]


def marks_of(drawing, kind):
    return [mark for mark in drawing.marks if isinstance(mark, kind)]


def test_rules_follow_the_geometry():
    drawing = draw_grid(Grid.read("." * 35 + "6", "6x6"), 180, FONT)
    *rules, frame = marks_of(drawing, Line)
    heavy = [rule.points for rule in rules if rule.weight == frame.weight]
    assert sorted((round(x / 30), round(y / 30)) for (x, y), _ in heavy) == [(0, 2), (0, 4), (3, 0)]
    assert len(rules) == 10
    assert frame.weight > 2.5 * min(rule.weight for rule in rules)
    (clue,) = marks_of(drawing, Text)
    assert (clue.text, clue.x // 30, clue.y // 30) == ("6", 5, 5)


def test_heavy_rules_part_exactly_the_regions_of_a_jigsaw():
    *rules, frame = marks_of(draw_grid(Grid.read("." * 81, "jigsaw", REGIONS), 270, FONT), Line)
    parted = set()
    for rule in (rule for rule in rules if rule.weight == frame.weight):
        (left, top), (right, bottom) = ((round(x / 30), round(y / 30)) for x, y in rule.points)
        parted |= {(9 * row + left - 1, 9 * row + left) for row in range(top, bottom)}
        parted |= {(9 * top - 9 + column, 9 * top + column) for column in range(left, right)}
    beside = [(a, b) for a, b in pairwise(range(81)) if b % 9] + [(a, a + 9) for a in range(72)]
    assert parted == {(a, b) for a, b in beside if REGIONS[a] != REGIONS[b]}


@pytest.mark.parametrize(
    ("kind", "is_shaded"),
    [
        ("classic", lambda row, column: False),
        ("x", lambda row, column: column in (row, 8 - row)),
        ("hyper", lambda row, column: row % 4 and column % 4),
    ],
)
def test_extra_houses_are_shaded_lightly(kind, is_shaded):
    grid = Grid.read("." * 81, kind)
    expected = [cell for cell in range(81) if is_shaded(*divmod(cell, 9))]
    tints = marks_of(draw_grid(grid, 270, FONT), Fill)
    assert [9 * round(t.points[0][1] / 30) + round(t.points[0][0] / 30) for t in tints] == expected
    assert all(0.1 <= tint.ink <= 0.15 for tint in tints)
    after_each_cell = plain_grid(grid).split(".")[1:]
    assert [cell for cell, text in enumerate(after_each_cell) if text[:1] == "*"] == expected


@pytest.mark.parametrize("symbols", [None, "letters", "1-16", "WMOQDGHN0123456%"])
def test_at_its_narrowest_a_grid_keeps_its_symbols_clear_of_the_rules(symbols):
    grid = Grid.read("123456789ABCDEFG" * 16).in_symbols(symbols)
    width = narrowest(grid, FONT, 7)
    for text in marks_of(draw_grid(grid, width, FONT, smallest=7), Text):
        assert text.size == 7
        assert FONT.width(text.text, 7) < 0.75 * width / 16


def test_plain_text_outlines_a_jigsaw():
    assert plain_grid(Grid.read(OLD_JIGSAW["puzzle"], "jigsaw", REGIONS)).startswith(
        "8   . | 7   3 | 9   .   4   1   .\n"
        "--+   +---+   +-------+\n"
        ". | .   . | .   4   1 | 7   6   .\n"
    )
