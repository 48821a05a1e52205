"""XV: two neighbours with an X between them add up to 10, and two with a V to 5."""

from collections.abc import Iterable

from gridpress.puzzle.rules.conditions import UNMARKED, Form, Meaning
from gridpress.puzzle.rules.edges import EdgeRule
from gridpress.puzzle.rules.figures import Label, Part, Patch, Point, Tone
from gridpress.puzzle.rules.rule import Aim, levels

_LETTER, _ROOM = 0.24, 0.34
_NO_LETTER = Meaning(
    "no-letter",
    Form.PAIR,
    "{0} and {1} have no X or V",
    lambda one, other: one + other not in (5, 10),
    own_techniques=UNMARKED,
)


class XVPairs(EdgeRule):
    name = "xv-pairs"
    aim = Aim(levels(easy=(16, 24), medium=(0, 18)), 60)
    marked = (
        Meaning("x", Form.PAIR, "{0} and {1} have an X, so they make 10", lambda a, b: a + b == 10),
        Meaning("v", Form.PAIR, "{0} and {1} have a V, so they make 5", lambda a, b: a + b == 5),
    )
    mirrors = False
    noun = "letter"

    def called(self, name: str) -> str:
        return "an X" if name == "x" else "a V"

    def figure_at(self, centre: Point, name: str, towards: Point) -> Iterable[Part]:
        white = Patch(centre, _ROOM, _ROOM, Tone.WHITE, on_top=True)
        return white, Label(centre, name.upper(), _LETTER)


class XV(XVPairs):
    name = "xv"
    aim = Aim(levels(easy=(10, 18), medium=(0, 12)), 60)
    unmarked = (_NO_LETTER,)
    looser = XVPairs.name
