"""What the name of a field, or a heading, says about the grid that goes with it.

Content finds the puzzles. Names only rule grids out and settle ties, so a file in a language that
is missing here is still read, or else refused as ambiguous.
"""

import json
import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.entries import UNSAID, Stated, Unread
from gridpress.formats.findings import CELLS
from gridpress.formats.json_syntax import DECODER, Members, plain
from gridpress.formats.unread import unread, words_of
from gridpress.puzzle.kinds import KINDS


class FieldRole(Enum):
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
    (_OTHER, FieldRole.OTHER),
    (_ANSWER, FieldRole.ANSWER),
    (_START, FieldRole.PUZZLE),
    (_SAVED, FieldRole.OTHER),
    (_PUZZLE, FieldRole.PUZZLE),
)
_KIND_FIELD = _any_of("kind variant type rule")
_REGIONS_FIELD = _any_of("region zone")
_CAGES_FIELD = _any_of("cage")
_KINDS = {name.replace("-", ""): name for name in KINDS} | {
    **dict.fromkeys(("xsudoku", "sudokux", "diagonal"), "x"),
    **dict.fromkeys(("windoku", "hypersudoku"), "hyper"),
    "irregular": "jigsaw",
    "evenodd": "odd-even",
    **dict.fromkeys(("killersudoku", "sumdoku"), "killer"),
}
DECLARATION = re.compile(
    r"[\s#/%]*(kind|variant|regions|(?:cages|marks)(?=\W+\[)"
    r"|symbols(?=\W+(?:\S+|\S\S?(?: \S\S?)+)\s*$)) ?[:=](.*)",
    re.IGNORECASE,
)
"""A line like `# kind: x`."""
_UNKNOWN_SIZE = re.compile(r"(?!9x9|3x3|21x21)\d+x\d+")
_LIST_OF_OBJECTS = re.compile(r"\s*\[\s*\{")


@lru_cache(maxsize=256)
def role_of(name: str) -> FieldRole | None:
    """The role of a field: `solved_grid` is an answer, and `puzzleId` no puzzle."""
    words = words_of(name)
    return next((role for known, role in _ROLES if any(map(known.fullmatch, words))), None)


def heading_role(text: str) -> FieldRole | None:
    """The role that a bare heading like `Solution:` gives. A sentence gives none."""
    known = (_START, _SAVED, _ANSWER, _PUZZLE, _FILLER)
    bare = all(any(pattern.fullmatch(word) for pattern in known) for word in words_of(text))
    return role_of(text) if bare else None


def mentions_answers(text: str) -> bool:
    return any(map(_ANSWER.fullmatch, words_of(text)))


@lru_cache(maxsize=256)
def declares(name: str) -> str | None:
    """What a field of this name says about the rules, as the name of a field of the record."""
    words = words_of(name)
    if words in (("symbols",), ("marks",)):
        return words[0]
    fields = {"regions": _REGIONS_FIELD, "cages": _CAGES_FIELD, "kind": _KIND_FIELD}
    found = (what for what, known in fields.items() if any(map(known.fullmatch, words)))
    return None if "symmetry" in words else next(found, None)


def declared_rules(fields: Iterable[tuple[str, Any]], options: Stated) -> Stated:
    """The rules of a record with these names and values. Raises `RequestError` if none fit.

    Values are text, but those of cages and marks may be parsed JSON.
    """
    said, lists = UNSAID, []
    for name, value in fields:
        if (what := declares(name)) in ("cages", "marks"):
            lists.append((name.casefold() != what, what, value))
        elif value:
            said = said.joined(_declared(name, value))
    rules = options.joined(said)
    for by_other_name, what, value in sorted(lists, key=itemgetter(0)):
        if by_other_name and rules.own and rules.own.kind.brings == what:
            continue  # Such as `cage_colours`.
        needed = rules.kind is not None and KINDS[rules.kind].brings == what and not rules.own
        if (items := _items(what, value, needed=needed)) is not None:
            rules = rules.joined(Stated.parse(rules.kind, **{what: items}))
    return rules


def _items(what: str, value: Any, *, needed: bool) -> Any:
    """The cages or marks in a field. None if it has only their number, or pencil marks."""
    if isinstance(value, str):
        if not value.lstrip().startswith(("[", "{")):
            is_long = what == "cages" and len(value) > CELLS // 2
            return value if is_long else None
        try:
            value = DECODER.decode(value)
        except (json.JSONDecodeError, RecursionError):
            if needed or what == "cages" or _LIST_OF_OBJECTS.match(value):
                raise RequestError(f"the {what} are cut short, or are not JSON") from None
    if not isinstance(value, list | Members) or not (value or needed):
        return None
    first = value[0] if value else None
    are_rules = isinstance(first, Members) and {"mark", "cells"} & {k.lower() for k, _ in first}
    if not (needed or what == "cages" or are_rules):
        return None
    items = plain(value)
    return [*map(_tidied, items)] if isinstance(items, list) else items


def _tidied(item: Any) -> Any:
    """Letter case makes no difference, and neither does a field such as a colour or an id."""
    if not isinstance(item, dict):
        return item
    fields = {key.strip().lower(): value for key, value in item.items()}
    if any(fields.get(key) not in (None, "+") for key in ("op", "operator", "operation")):
        raise RequestError("a cage has an operator, and a killer has only sums")
    if isinstance(mark := fields.get("mark"), str):
        fields["mark"] = mark.strip().lower()
    return {key: fields[key] for key in ("sum", "mark", "cells") if key in fields}


@lru_cache(maxsize=256)
def _declared(name: str, value: str) -> Stated:
    what = declares(name)
    if what == "regions" and value.startswith("[[["):
        raise RequestError("regions as lists of cells, as in a SudokuPad drawing, are not read")
    # A short value is a place or a time zone.
    if what == "regions" and len(value) > CELLS // 2:
        return Stated.parse(regions=value)
    if what == "symbols":
        return Stated.parse(symbols=value)
    if what != "kind":
        return UNSAID
    words = words_of(value)
    kinds = {_KINDS[word] for word in [*words, *map("".join, pairwise(words))] if word in _KINDS}
    kinds = kinds - {"classic"} or kinds
    if len(kinds) > 1 or any(_UNKNOWN_SIZE.fullmatch(word) for word in set(words) - kinds):
        known = ", ".join(KINDS)
        raise RequestError(f"the puzzle's {name} is {value[:40]!r}; Gridpress has only {known}")
    return Stated(next(iter(kinds), None))


def holds_rules(name: str, rules: Stated) -> bool:
    """Whether this is the field that gave the puzzle its own rules, and so holds no grid."""
    return rules.own is not None and declares(name) == rules.own.kind.brings


@lru_cache(maxsize=256)
def is_about_the_solve(name: str) -> bool:
    """Whether a field may hold an answer or a saved game. `area_ids` may not."""
    is_id = not {"id", "ids"}.isdisjoint(words_of(name))
    return role_of(name) in (FieldRole.ANSWER, FieldRole.OTHER) and not is_id


def left_of(name: str, value: Any, rules: Stated) -> list[Unread]:
    """What a field with no puzzle may say of other rules than those that were read."""
    found = [] if holds_rules(name, rules) else unread(name, value, is_about_the_solve(name))
    return [each for each in found if each.rule is None or each.rule != rules.kind]
