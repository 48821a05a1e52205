"""What the name of a field, or a heading, says about the grid that goes with it.

Content finds the puzzles. Names only rule grids out and settle ties, so a file in a language that
is missing here is still read, or else refused as ambiguous.
"""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache

from gridpress.formats.grids import CELLS, ONLY_CLASSIC


class Role(Enum):
    PUZZLE = auto()
    ANSWER = auto()
    OTHER = auto()
    """A saved game, a hash, another day's answer."""


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(words.split())})(?:s|es|en)?")


_START = _any_of("initial original start starting given clue unsolved")
_SAVED = _any_of(
    "state saved save progress current position played player user guess entries move undo "
    "colour color pencil pencilmark mark candidate spielstand etat estado stato"
)
_OTHER = _any_of("hash id checksum fingerprint mask canonical minlex previous yesterday last")
_ANSWER = _any_of(
    "solution answer solved losung loesung solucion soluzione soluzioni solucao oplossing reponse"
)
_PUZZLE = _any_of(
    "puzzle quiz quizz sudoku question problem grid board mission grille ratsel raetsel aufgabe "
    "puzzel opgave schema griglia tablero"
)
_FILLER = _any_of("my the game so far")
_ROLES = (
    (_OTHER, Role.OTHER),
    (_ANSWER, Role.ANSWER),
    (_START, Role.PUZZLE),
    (_SAVED, Role.OTHER),
    (_PUZZLE, Role.PUZZLE),
)
_KIND_FIELD = _any_of("kind variant type rule")
_RULES_FIELD = _any_of("region cage zone")
_OTHER_KIND = _any_of(
    r"x xsudoku sudokux diagonal hyper windoku jigsaw irregular killer samurai (?!9x9)\d+x\d+"
)


def _words(text: str) -> list[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z])", " ", text[:200])
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced.casefold()))
    return re.findall(r"[^\W_]+", plain)


@lru_cache(maxsize=256)
def role_of(name: str) -> Role | None:
    """The role of a field: `solved_grid` is an answer, and `puzzleId` no puzzle."""
    words = _words(name)
    return next((role for known, role in _ROLES if any(map(known.fullmatch, words))), None)


def heading_role(text: str) -> Role | None:
    """The role that a bare heading like `Solution:` gives. A sentence gives none."""
    known = (_START, _SAVED, _ANSWER, _PUZZLE, _FILLER)
    bare = all(any(pattern.fullmatch(word) for pattern in known) for word in _words(text))
    return role_of(text) if bare else None


def mentions_answers(text: str) -> bool:
    return any(map(_ANSWER.fullmatch, _words(text)))


@lru_cache(maxsize=256)
def may_declare_rules(name: str) -> bool:
    return any(_KIND_FIELD.fullmatch(word) or _RULES_FIELD.fullmatch(word) for word in _words(name))


def other_rules(name: str, value: str) -> str | None:
    """Why a record with this field is no classic Sudoku, if it is none."""
    if not may_declare_rules(name):
        return None
    if any(map(_RULES_FIELD.fullmatch, _words(name))):
        return f"the puzzle has {name} of its own; {ONLY_CLASSIC}" if len(value) >= CELLS else None
    if any(map(_OTHER_KIND.fullmatch, _words(value))):
        return f"the puzzle's {name} is {value[:40]!r}; {ONLY_CLASSIC}"
    return None
