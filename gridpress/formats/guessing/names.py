"""What the name of a field, or a heading, says: which grid is the puzzle, and what its rules are.

Content finds the puzzles. Names only rule grids out and settle ties, so a file in a language that
is missing here is still read, or else refused as ambiguous.
"""

import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from gridpress.errors import RequestError
from gridpress.formats.codecs.cages import numbered
from gridpress.formats.entries import UNSAID, WORD, Stated, stated
from gridpress.formats.findings import CELLS, CLASSIC
from gridpress.formats.json_syntax import DECODER, Members, plain
from gridpress.puzzle.constraints import OWN_FIELDS
from gridpress.puzzle.kinds import Kind, kind_named, plain_kind


class FieldRole(Enum):
    PUZZLE = auto()
    ANSWER = auto()
    OTHER = auto()
    """A saved game, a hash, another day's answer."""


def any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(words.split())})(?:s|es|en)?")


_START = any_of("initial original start starting given clue unsolved")
_SAVED = any_of(
    "state saved save progress current position played player user guess entries move undo "
    "colour color pencil pencilmark mark candidate spielstand etat estado stato"
)
_OTHER = any_of("hash id checksum fingerprint mask canonical minlex previous yesterday last")
ANSWER = any_of(
    "solution answer solved losung loesung solucion soluzione soluzioni solucao oplossing reponse"
)
_PUZZLE = any_of(
    "puzzle quiz quizz sudoku question problem grid board mission grille ratsel raetsel aufgabe "
    "puzzel opgave schema griglia tablero"
)
_IN_A_HEADING = (_START, _SAVED, ANSWER, _PUZZLE, any_of("my the game so far"))
_ROLES = (
    (_OTHER, FieldRole.OTHER),
    (ANSWER, FieldRole.ANSWER),
    (_START, FieldRole.PUZZLE),
    (_SAVED, FieldRole.OTHER),
    (_PUZZLE, FieldRole.PUZZLE),
)
_DECLARING = {
    "regions": any_of("region zone"),
    "cages": any_of("cage"),
    "kind": any_of("kind variant type rule"),
}

SURE, IN_RULES, ALONE = 1, 2, 3
"""A word may mean a rule anywhere, in a sentence about rules, or only if it stands alone."""
_RULES = {
    "x": ("x ?sudoku|sudoku ?x(?! (?:wing|chain|cycle|mas))", "diagonal(?:e|en|es)?", "x|diag"),
    "hyper": ("windoku|hyper ?sudoku", "window", "hyper|nrc"),
    "jigsaw": ("nonomino|squiggly", "jigsaw|irregular", "chaos"),
    "killer": ("sumdoku|killer ?(?:cage|sudoku)", "cage", "killer|sum"),
    "samurai": ("gattai", "overlapping", "samurai"),
    "odd-even": ("odd ?even|even ?odd|(?:odd|even) (?:digit|cell)", "parity", "odd|even|oe"),
    "greater-than": ("futoshiki", "inequalit(?:y|ie)", "greater ?than|comparison|gt|sign"),
    "kropki-pairs": ("kropki ?pair", "kropki ?pair", "kropki ?pair"),
    "kropki": ("kropki", "(?:white|black) dot", "dot|ratio"),
    "anti-knight": ("anti ?knight", "knight", "knight"),
    "anti-king": ("anti ?king", "king(?: ?s)? ?move", "king"),
    "non-consecutive": ("non ?consecutive", "not be consecutive", "nc"),
    "consecutive-pairs": ("consecutive ?pair", "consecutive ?pair", "consecutive ?pair"),
    "consecutive": ("konsekutiv", "consecutive", "bar"),
    "thermo": ("thermo(?:meter)?", "(?<!no )bulb", "therm"),
    "arrow": ("arrow ?sudoku", "arrow", "pfeil"),
    "sandwich": ("sandwich ?sum", "sandwich(?:ed)?", "sandwich"),
    "whispers": ("german ?whisper", "whisper", "whisper"),
    "xv-pairs": ("xv ?pair", "xv ?pair", "xv ?pair"),
    "xv": ("xv ?sudoku", "xv rule", "(?<!volume )(?<!vol )(?<!part )(?<!no )xv"),
    "twodoku": ("twodoku|double ?doku", "twodoku", "twodoku"),
    "butterfly": ("butterfly ?sudoku", "butterfly ?sudoku", "butterfly"),
    "": (
        "anti ?(?:queen|diagonal|chess)|renban|argyle|girandola|disjoint|extra ?region",
        "palindrom(?:e|ic)|skyscraper|quadruple|fortress|clone|asterisk|cent(?:er|re) dot",
        "flower|windmill|toroidal|entropic|modular|between ?line",
    ),
}
PLAIN = any_of("classic(?:al|o)? standard plain vanilla traditional")
_FILLER = any_of(
    rf"{PLAIN.pattern} normal regular original basic default \d+ \d+x\d+ sudoku puzzle grid game "
    "no nr number vol volume part set the and with is has daily weekly very beginner simple easy "
    "medium moderate intermediate hard tough difficult expert evil fiendish diabolical extreme"
)
_OTHER_SIZE = re.compile(r"(?!9x9|3x3|21x21)\d+x\d+")
_LIST_OF_OBJECTS = re.compile(r"\s*\[\s*\{")


@lru_cache(maxsize=1024)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents. `antiKnight` is two words, and `3 x 3` one."""
    spaced = re.sub("(?<=[A-Za-z])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", " ", text[:1000])
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced.casefold()))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=\d) ?[x\xd7] ?(?=\d)", "x", bare)))


@lru_cache(maxsize=1024)
def has_word(text: str, known: re.Pattern[str]) -> bool:
    return any(map(known.fullmatch, words_of(text)))


@lru_cache(maxsize=256)
def role_of(name: str) -> FieldRole | None:
    """The role of a field: `solved_grid` is an answer, and `puzzleId` no puzzle."""
    return next((role for known, role in _ROLES if has_word(name, known)), None)


def heading_role(text: str) -> FieldRole | None:
    """The role that a bare heading like `Solution:` gives. A sentence gives none."""
    bare = all(any(known.fullmatch(word) for known in _IN_A_HEADING) for word in words_of(text))
    return role_of(text) if bare else None


@lru_cache(maxsize=256)
def is_about_the_solve(name: str) -> bool:
    """Whether a field may hold an answer or a saved game. `area_ids` may not."""
    is_id = not {"id", "ids"}.isdisjoint(words_of(name))
    return role_of(name) in (FieldRole.ANSWER, FieldRole.OTHER) and not is_id


@lru_cache
def _rule_words(loosest: int) -> re.Pattern[str]:
    groups = "|".join(f"({'|'.join(words[:loosest])})" for words in _RULES.values())
    return re.compile(rf"\b(?:{groups})s?\b")


@lru_cache(maxsize=1024)
def rules_in(text: str, loosest: int) -> tuple[str, ...]:
    """The rules that the text names. A word beside "sudoku" counts as if it stood alone."""
    words = " ".join(words_of(text))
    plain = [*_rule_words(loosest).finditer(words)]
    qualifying = (
        found
        for found in _rule_words(ALONE).finditer(words)
        if words[: found.start()].endswith("sudoku ") or words.startswith(" sudoku", found.end())
        if found[0] != "x"  # "Sudoku X-mas"
    )
    return tuple([*_RULES][(x.lastindex or 0) - 1] or x[0] for x in (*plain, *qualifying))


@lru_cache(maxsize=1024)
def is_only_rules(text: str) -> bool:
    """As "Killer 12" and "x, hard" are, and "The King's Garden" is not."""
    return all(map(_FILLER.fullmatch, _rule_words(ALONE).sub("", " ".join(words_of(text))).split()))


@lru_cache(maxsize=256)
def declares(name: str) -> str | None:
    """What a field of this name says about the rules, as the name of a field of the record."""
    if (words := words_of(name)) in (("symbols",), ("marks",)):
        return words[0]
    found = (what for what, known in _DECLARING.items() if has_word(name, known))
    return None if "symmetry" in words else next(found, None)


def holds_rules(name: str, rules: Stated) -> bool:
    """Whether this is a field that gave the puzzle its own rules, and so holds no grid."""
    return rules.has(declares(name))


def declared_rules(fields: Sequence[tuple[str, Any]], options: Stated) -> Stated:
    """The rules of a record with these names and values. Raises `RequestError` if none fit."""
    said, own = UNSAID, list[tuple[bool, str, Any]]()
    for name, value in fields:
        if (what := declares(name)) in OWN_FIELDS:
            own.append((name.casefold() != what, str(what), value))
        elif what and value:
            said = said.joined(_declared(name, as_text(value)))
    rules = options if said is UNSAID else options.joined(said)
    given: dict[str, Any] = {}
    brings = kind_named(rules.kind).brings if own else ()
    for by_other_name, what, value in sorted(own, key=lambda each: each[0]):
        if by_other_name and (what in given or rules.has(what)):
            continue  # Such as `cage_colours`.
        needed = what in brings and not rules.has(what)
        found = _regions(value) if what == "regions" else _items(what, value, needed=needed)
        if found is not None and given.setdefault(what, found) != found:
            raise RequestError(f"the file gives this puzzle two sets of {what}")
    if not given:
        return rules
    shape = rules.shape or next(filter(None, _shapes_in(fields, given.get("regions"))), CLASSIC)
    for what in given.keys() - {"regions"}:
        given[what] = numbered(given[what], shape)
    return rules.joined(stated(rules.kind, shape=shape.name, **given))


def _shapes_in(fields: Sequence[tuple[str, Any]], regions: str | None) -> Iterator[Kind | None]:
    """By the size of each grid, for a record that has cages or marks but does not say its kind."""
    grids = (x for name, x in fields if role_of(name) in (FieldRole.PUZZLE, FieldRole.ANSWER))
    for grid in filter(None, (regions, *grids)):
        words = WORD.findall(as_text(grid))
        yield plain_kind(len(words)) or plain_kind(len("".join(words)))


def _regions(value: Any) -> str | None:
    if (text := as_text(value or "")).startswith("[[["):
        raise RequestError("regions as lists of cells, as in a SudokuPad drawing, are not read")
    # A short value is a place or a time zone.
    is_a_grid = len(text) > CELLS // 2 or (
        plain_kind(len(text)) and len(set(text)) ** 2 == len(text)
    )
    return text if is_a_grid else None


def as_text(value: Any) -> str:
    try:
        if isinstance(value, list) and all(isinstance(each, str) for each in value):
            return " ".join(value)
        return value if isinstance(value, str) else json.dumps(value)
    except RecursionError:
        return ""


@lru_cache(maxsize=256)
def _declared(name: str, value: str) -> Stated:
    what = declares(name)
    if what == "symbols":
        return stated(symbols=value)
    with suppress(RequestError):
        return Stated(kind_named(value).name) if value.strip() != "9x9" else UNSAID
    # A sentence may say more than the names in it do. `unread` sees to those.
    if not is_only_rules(value):
        return UNSAID
    named = [*rules_in(value, ALONE), *filter(_OTHER_SIZE.fullmatch, words_of(value))]
    if not named and "classic" not in words_of(value):
        return UNSAID
    try:
        return Stated(kind_named("+".join(named) or None).name)
    except RequestError as error:
        words = "the puzzle's {name} is {value!r}: {cause}"
        raise RequestError(words, name=name, value=value[:40], cause=error.problem) from None


def _items(what: str, value: Any, *, needed: bool) -> Any:
    """The cages or marks in a field. None if it has only their number, or pencil marks."""
    if isinstance(value, str):
        if not value.lstrip().startswith(("[", "{")):
            return value if what == "cages" and len(value) > CELLS // 2 else None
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
    return plain(value)
