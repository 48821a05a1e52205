"""Kropki: a white dot joins consecutive digits, and a black dot a digit and its double."""

from collections.abc import Iterable

from gridpress.puzzle.ratings import Technique
from gridpress.puzzle.rules.conditions import Form, Meaning, are_consecutive
from gridpress.puzzle.rules.edges import EdgeRule
from gridpress.puzzle.rules.figures import Disc, Part, Point, Tone
from gridpress.puzzle.rules.rule import Aim, levels

DOT_RADIUS = 0.11
_WHITE = Meaning(
    "white",
    Form.PAIR,
    "{0} and {1} have a white dot, so they are consecutive",
    are_consecutive,
)
_BLACK = Meaning(
    "black",
    Form.PAIR,
    "{0} and {1} have a black dot, so one is double the other",
    lambda one, other: one == 2 * other or other == 2 * one,
)
_NO_DOT = Meaning(
    "no-dot",
    Form.PAIR,
    "{0} and {1} have no dot",
    lambda one, other: not (_WHITE.test(one, other) or _BLACK.test(one, other)),
    own_techniques=(Technique.MARK_BESIDE_DIGIT, Technique.MISSING_DOT),
)


class KropkiPairs(EdgeRule):
    name = "kropki-pairs"
    aim = Aim(levels(easy=(12, 20), medium=(0, 12)), 60)
    marked = (_WHITE, _BLACK)
    mirrors = False
    noun = "dot"

    def called(self, name: str) -> str:
        return f"a {name} dot"

    def figure_at(self, centre: Point, name: str, towards: Point) -> Iterable[Part]:
        return [Disc(centre, DOT_RADIUS, Tone[name.upper()], 0.025, on_top=True)]


class Kropki(KropkiPairs):
    name = "kropki"
    aim = Aim(levels(beginner=(12, 18), easy=(4, 10), medium=(0, 2)), 60)
    unmarked = (_NO_DOT,)
    looser = KropkiPairs.name
