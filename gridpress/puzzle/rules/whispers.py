"""Whispers: digits that are next to each other on a line differ by 5 or more."""

from collections.abc import Iterator

from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.figures import Part, Stroke, Tone, path_through
from gridpress.puzzle.rules.lines import LineRule
from gridpress.puzzle.rules.rule import Aim, Markings, levels

_WIDTH = 0.18


class Whispers(LineRule):
    name = "whispers"
    aim = Aim(levels(easy=(12, 20), medium=(1, 14)), 100, 1)
    marked = (
        Meaning(
            "whisper",
            Form.LINE,
            "neighbours on the line from {0} must differ by 5 or more",
            lambda one, other: abs(one - other) >= 5,
        ),
    )
    depth = 1
    lengths = (4, 5, 5, 6, 7, 8)

    def figure(self, markings: Markings) -> Iterator[Part]:
        for mark in self.own_marks(markings):
            yield Stroke(path_through(markings.kind, mark.cells), _WIDTH, Tone.GREY)
