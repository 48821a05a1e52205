from gridpress.geometry import KINDS, Geometry, rectangles
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Line, Text
from publishing.layout.grid import Grid, draw_grid


def test_rules_follow_the_geometry(monkeypatch):
    monkeypatch.setitem(KINDS, "two-by-three", Geometry("two-by-three", 6, rectangles(2, 3)))
    drawing = draw_grid(Grid("two-by-three", "." * 35 + "6"), 120, standard_typeface().medium)
    *rules, frame = (mark for mark in drawing.marks if isinstance(mark, Line))
    heavy = [rule.points for rule in rules if rule.weight == frame.weight]
    assert sorted((round(x / 20), round(y / 20)) for (x, y), _ in heavy) == [(0, 2), (0, 4), (3, 0)]
    assert len(rules) == 10
    assert frame.weight > 2.5 * min(rule.weight for rule in rules)
    (clue,) = (mark for mark in drawing.marks if isinstance(mark, Text))
    assert (clue.text, clue.x // 20, clue.y // 20) == ("6", 5, 5)
