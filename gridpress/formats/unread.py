"""The check that no rule is dropped.

A reader takes a puzzle's cells, and the rules that it knows. It passes all that is left of the
record or the heading to `unread`, which finds what may be another rule: the name of one, or a list
of cells. `objection` then refuses the puzzle, unless its kind has that rule.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import permutations
from typing import Any

from gridpress.errors import Problem
from gridpress.formats.entries import BLANKS, Place, Refusal, Stated, Unread, advised
from gridpress.formats.findings import CELLS, SIDE, Annex, Finding, RawGrid, Sighting
from gridpress.formats.json_syntax import DECODER, Members
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS

# For each rule: words that can mean nothing else; words that mean it in a sentence about rules;
# and words that mean it only alone, beside "sudoku", or as a field's name.
_RULES = {
    "x": ("x ?sudoku|sudoku ?x(?! (?:wing|chain|cycle|mas))", "diagonal(?:e|en|es)?", "x|diag"),
    "hyper": ("windoku|hyper ?sudoku", "window", "hyper|nrc"),
    "jigsaw": ("nonomino|squiggly", "jigsaw|irregular", "chaos"),
    "killer": ("sumdoku|killer ?(?:cage|sudoku)", "cage", "killer|sum"),
    "samurai": ("gattai", "overlapping", "samurai"),
    "odd-even": ("odd ?even|even ?odd|(?:odd|even) (?:digit|cell)", "parity", "odd|even|oe"),
    "greater-than": ("futoshiki", "inequalit(?:y|ie)", "greater ?than|comparison|gt|sign"),
    "kropki": ("kropki", "(?:white|black) dot", "dot|ratio"),
    "anti-knight": ("anti ?knight", "knight", "knight"),
    "anti-king": ("anti ?king", "king(?: ?s)? ?move", "king"),
    "non-consecutive": ("non ?consecutive", "not be consecutive", "nc"),
    "consecutive": ("konsekutiv", "consecutive", "bar"),
    "thermo": ("thermo(?:meter)?", "bulb", "therm"),
    "arrow": ("arrow ?sudoku", "arrow", "pfeil"),
    "sandwich": ("sandwich ?sum", "sandwich(?:ed)?", "sandwich"),
    "whispers": ("german ?whisper", "whisper", "whisper"),
    "xv": ("xv ?pair", "xv rule", "(?<!volume )(?<!vol )(?<!part )(?<!no )xv"),
    "twodoku": ("twodoku|double ?doku", "twodoku", "butterfly|flower|windmill"),
    "": (
        "anti ?(?:queen|diagonal|chess)|renban|argyle|girandola|disjoint|extra ?region",
        "palindrom(?:e|ic)|skyscraper|quadruple|fortress|clone|asterisk|cent(?:er|re) dot",
        "toroidal|entropic|modular|between ?line",
    ),
}
_WORDS_OF_OWN_RULE = {"kropki": "consecutive", "greater-than": "arrow"}
_PLAIN = re.compile(r"classic(?:al|o)?|standard|plain|vanilla|traditional")
_FILLER = re.compile(
    rf"{_PLAIN.pattern}|normal|regular|original|basic|default|\d+|\d+x\d+|sudokus?|puzzles?|grids?"
    r"|games?|no|nr|number|vol|volume|part|set|the|and|with|is|has|daily|weekly|very|beginner"
    r"|simple|easy|medium|moderate|intermediate|hard|tough|difficult|expert|evil|fiendish"
    r"|diabolical|extreme"
)
_ABOUT_RULES = re.compile(r"\b(?:rule|constraint|variant|digit|cell|contain|must|appl[iy])")
_NAMES_A_KIND = re.compile(r"(?:kind|variant|variation|constraint)s?")
_MAY_NAME_A_KIND = re.compile(r"(?:type|mode|rule|ruleset|category|genre)s?")
# Fields whose words are never rules, and those that may list cells too.
_HARMLESS = re.compile(
    r"(?:author|by|setter|creator|editor|publisher|publication|copyright|licen[cs]e|source|origin"
    r"|url|link|date|id|uuid|fingerprint|hash|difficulty|level|rating|symmetry|symmetric)s?"
)
_ABOUT_SOLVING = re.compile(
    r"(?:technique|strategy|strategie|step|hint|history|pencil|pencilmark|candidate|symbol|stat"
    r"|statistic|score|time)s?"
)
_LABELLED = re.compile(r"[\s#/%]*(?:([^\W\d][\w ]{0,20}?) ?[:=])?\s*(.*)", re.DOTALL)
_NOTHING = re.compile(r"|0|false|no|n|none|null|off|n/a|-|\[\]|\{\}", re.IGNORECASE)
_A_MARK_PER_CELL = re.compile(r"[\w.*+-]{81}|(?:\S{9}\s+){8}\S{9}")
_CELL = re.compile(r".{0,3}|r\d+c\d+", re.IGNORECASE)
# Setters' forms that have no codec. Cages on their own lines belong to the grid beside them.
_FOREIGN = {
    "an f-puzzles link": r"\S{0,40}(?:f-puzzles\.com/\?|/fpuz)",
    "a SudokuPad link": r"\S{0,40}(?:sudokupad\.app|crackingthecryptic\.com)/\S",
    "a puzz.link or Penpa link": r"\S{0,40}(?:(?:puzz\.link|pzv\.jp)/p|/penpa-edit/)",
    "a JSudoku string": r"\dx\d:\w?:\w:\d+:",
    "a SumoCue string": "SumoCueV",
    "a killer in the short form with arrows": r"(?=\w*[<>^])[\w<>^]{81}$",
    "cages as lines of text": r"\w{1,9} ?[=:] ?(?:(?:[Rr]\d[Cc]\d|\(\d, ?\d\))[\d\s,+]*+)++$",
}
_ANY_FOREIGN = re.compile("|".join(f"({each})" for each in _FOREIGN.values()))

REGIONS = Unread("a block looks like a jigsaw's regions", advice="give them with {@regions}")

_MOST_ITEMS, _DEEPEST = 100, 4
_FEWEST_SHARED_CLUES = 3
_CORNERS = [KINDS["classic"].block(top, left, 3, 3) for top in (0, 6) for left in (0, 6)]


def unread(name: str, value: Any, may_be_grid: bool = False, depth: int = _DEEPEST) -> list[Unread]:
    """What a field may say of the rules. A heading has no name, and a saved game `may_be_grid`."""
    if not (value and depth) or (isinstance(value, str) and _NOTHING.fullmatch(value.strip())):
        return []
    field = f"the field {name[:40]!r}" if name else "the text"
    if (rules := _rules_in_name(name)) and (name.lower() != "x" or value in (True, "true")):
        return [Unread(f"{field} is about {x}", x, not isinstance(value, str)) for x in rules]
    if _is_named(name, _ABOUT_SOLVING):
        return []
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(json.JSONDecodeError, RecursionError):
            value = DECODER.decode(value)
    if not may_be_grid and _lists_cells(value):
        return [Unread(f"{field} holds cells or marks")]
    if _is_named(name, _HARMLESS):
        return []
    if isinstance(value, str):
        return [*_in_text(field, name, value[:1000])]
    inside = _items(name, value)
    return [each for inner, item in inside for each in unread(inner, item, may_be_grid, depth - 1)]


@lru_cache(maxsize=256)
def in_prose(text: str) -> tuple[Unread, ...]:
    """The same for words alone, as beside a puzzle on its line."""
    return tuple(_in_text("the text", "", text[:1000]))


def objection(found: Iterable[Unread], kind: str | None, options: Stated) -> Problem | None:
    """Why a puzzle that was read as this kind cannot be taken.

    Who gives the kind vouches that the rest is no rule, but `x` does not answer "anti-knight".
    """
    is_vouched = options.kind is not None and KINDS[options.kind].is_plain
    left = {
        each.what: each
        for each in found
        if each.rule is None or each.rule not in (kind, _WORDS_OF_OWN_RULE.get(kind or ""))
        if each.is_certain or not (is_vouched if each.rule else options.kind)
    }
    if not left:
        return None
    first = next(iter(left.values()))
    advice = "" if first.is_certain else "if that is no rule of this puzzle, give its {@kind}"
    if first.rule is None:
        outcome = "that is not read"
    elif first.rule not in KINDS:
        outcome = "Gridpress lacks that rule"
    elif own := KINDS[first.rule].brings:
        outcome = f"the {own} of this {first.rule} are in no form that is read"
    else:
        outcome, advice = f"it was not read as {first.rule}", f"give {{@kind}} {first.rule} if so"
    return advised(f"{', '.join([*left][:2])}, and {outcome}", first.advice or advice)


def with_cause(refusal: Refusal, options: Stated) -> Refusal:
    """A rule that was not read comes first. It explains what looks like a damaged grid."""
    if (first := objection(refusal.unread, options.kind, options)) is None:
        return refusal
    if refusal.side or refusal.unread[0].rule not in KINDS:
        return Refusal(refusal.place, first)
    values = {"first": replace(first, advice=""), "cause": refusal.cause}
    return Refusal(refusal.place, Problem(first.code, "{first}; besides, {cause}", values))


class Headings:
    """What the text between a file's puzzles says. It holds until a later heading names a kind."""

    def __init__(self) -> None:
        self.since_puzzle: list[Unread] = []
        self._standing: list[Unread] = []
        self._last = ""
        self._alike = 0
        self._is_headed = self._had_puzzle = False

    def read(self, text: str) -> list[Unread]:
        """Returns what the line may say of the puzzle before it too."""
        last, self._last = self._last, text.strip()
        self._alike = self._alike + 1 if len(last) == len(self._last) > SIDE - 2 else 0
        name, value = _LABELLED.findall(self._last)[0]
        # In some files a line with only a name heads the value.
        above = last if len(words_of(last)) == 1 and last[0] in "#[" else ""
        found = [each._replace(is_certain=False) for each in unread(name or above, value)]
        found += () if value else in_prose(name)
        if self._alike == SIDE - 2 and text[0] not in "#/%":
            self.add(block := [Unread("a block of lines may hold regions, cages or marks")])
            return block
        is_kind = _is_named(name or above, _NAMES_A_KIND)
        is_plain = (
            _is_named(value, _PLAIN) and _is_only_rules(value) and not _is_named(name, _HARMLESS)
        )
        if is_kind or is_plain or any(each.rule for each in found):
            self._standing = [*self.since_puzzle]
        self.add(found)
        # Where the first puzzle had no heading, "Rules: ..." may well stand below each.
        self._is_headed |= not self._had_puzzle
        return found if name and not (self._is_headed or is_kind) else []

    def add(self, found: Sequence[Unread]) -> bool:
        """Whether any is new."""
        new = [each for each in found if each not in self.since_puzzle]
        self.since_puzzle = [*self.since_puzzle, *new][:_MOST_ITEMS]
        self._standing = [*dict.fromkeys([*self._standing, *new])][:_MOST_ITEMS]
        return bool(new)

    def over_puzzle(self) -> list[Unread]:
        self.since_puzzle, self._last, self._had_puzzle = [], "", True
        return self._standing


def other_rules(grid: Grid, answer: bytes) -> str | None:
    """How a file's own answer shows that its puzzle has other boxes, sums or marks than were read.

    An answer with a slip in it says nothing, and neither does a classic's, which the solver judges.
    """
    kind, filled = grid.constraints.kind, grid.holding(answer)
    if kind.is_classic or 0 in answer or not (clash := filled.clash()):
        return None
    if any(clue not in (0, digit) for clue, digit in zip(grid.values, answer, strict=True)):
        return None
    houses = ({answer[cell] for cell in house.cells} for house in grid.constraints.houses)
    if all(len(digits) == kind.digits for digits in houses):
        return f"the given answer does not fit: {clash}"
    if has_upright_boxes(filled):
        height, width = kind.box_height, kind.box_width
        return f"its boxes are {width} rows by {height}, and a {kind.name} has {height} by {width}"
    return None


def has_upright_boxes(grid: Grid) -> bool:
    """Whether a full grid is sound with its rows and columns exchanged."""
    kind = grid.constraints.kind
    turned = bytes(grid.values[kind.cell_at[column, row]] for row, column in kind.cells)
    return (
        kind.box_height != kind.box_width and 0 not in turned and not grid.holding(turned).clash()
    )


def foreign(place: Place, text: str) -> list[Finding] | None:
    """What to say of a line in one of the setters' forms that are not read."""
    if (found := _ANY_FOREIGN.match(text.strip())) is None:
        return None
    what = [*_FOREIGN][(found.lastindex or 0) - 1]
    if found.lastindex == len(_FOREIGN):
        return [Annex(place, Unread(f"the file has {what}", advice="give them as JSON"))]
    return [
        Refusal(place, f"{what}, which is not read; give the puzzle as JSON, ipuz or a Solo id")
    ]


def are_regions(grid: RawGrid) -> bool:
    """They fill every cell, though one may be numbered 0 and so look like blanks."""
    return grid.cells.count(".") in (0, grid.side) and not_clues(grid.rows) is REGIONS


def not_clues(rows: Sequence[Sequence[str]]) -> Unread | None:
    """Rows that mostly repeat a digit are no damaged puzzle, but the regions or marks of one."""
    twice = [{x for x in row if row.count(x) > 1 and x.strip(BLANKS)} for row in rows]
    repeated = "".join(set[str]().union(*twice))
    is_other_blank = len(repeated) == 1 and not repeated.isdigit()
    if len(rows) < 4 or is_other_blank or 2 * sum(map(bool, twice)) <= len(rows):
        return None
    if set(Counter(cell for row in rows for cell in row).values()) == {len(rows)}:
        return REGIONS
    return Unread("a block looks like dots, sums or other marks")


def as_parts(several: Sequence[Sighting]) -> list[Sighting]:
    """A few grids, with a note on each whose corner box is another's too."""
    grids = [each.answer or each.grid.cells for each in several]
    boxes = {
        index: ["".join(cells[cell] for cell in corner) for corner in _CORNERS]
        for index, cells in enumerate(grids)
        if len(cells) == CELLS
    }
    shared = [
        (one, other, 9 - boxes[one][corner].count("."))
        for one, other in permutations(boxes, 2)
        for corner in (0, 1)
        if boxes[one][corner] == boxes[other][3 - corner]
    ]
    if sum(clues for *_, clues in shared) < _FEWEST_SHARED_CLUES:
        return list(several)
    parts = {index for *pair, _ in shared for index in pair}
    what = {2: "two grids share a box", 5: "five grids make a samurai"}
    advice = "{@every_grid} takes each as a puzzle of its own"
    found = Unread(what.get(len(parts), "grids share their corner boxes"), None, True, advice)
    return [replace(x, unread=(found,)) if i in parts else x for i, x in enumerate(several)]


@lru_cache(maxsize=1024)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents. `antiKnight` is two words, and `3 x 3` one."""
    spaced = re.sub("(?<=[A-Za-z])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])", " ", text[:1000])
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced.casefold()))
    return tuple(re.findall(r"[^\W_]+", re.sub(r"(?<=\d) ?[x\xd7] ?(?=\d)", "x", plain)))


@lru_cache(maxsize=1024)
def _is_named(name: str, known: re.Pattern[str]) -> bool:
    return any(map(known.fullmatch, words_of(name)))


@lru_cache(maxsize=1024)
def _rules_in_name(name: str) -> tuple[str, ...]:
    """As in `thermos` and `is_killer`, and not in `clue_ratio` or `cage_steps`."""
    if _is_named(name, _HARMLESS) or _is_named(name, _ABOUT_SOLVING):
        return _rules_in(name, 1)
    return _rules_in(name, 3 if _is_only_rules(name) else 2)


def _is_only_rules(text: str) -> bool:
    return all(map(_FILLER.fullmatch, _pattern(3).sub("", " ".join(words_of(text))).split()))


def _in_text(field: str, name: str, text: str) -> Iterator[Unread]:
    if not re.search(r"[^\W\d_]", text):
        return
    says, words = f"{field} says {text.strip()[:60]!r}", words_of(text)
    is_for_kind = _is_named(name, _NAMES_A_KIND)
    if is_for_kind or _is_named(name, _MAY_NAME_A_KIND):
        is_name = len(words) <= 6
        yield from (Unread(says, rule, is_name) for rule in _rules_in(text, 3 if is_name else 2))
        if is_for_kind and not _is_only_rules(text) and is_name:
            yield Unread(says)
    elif "symmetr" not in text.casefold():
        rules = _rules_in(text, 2 if _ABOUT_RULES.search(" ".join(words)) else 1)
        yield from (Unread(says, rule) for rule in (*rules, *_named_outright(text)))


def _named_outright(text: str) -> Iterator[str]:
    """As in "Killer 12", "x, hard" or "our arrow sudoku", and not in "The King's Garden"."""
    has_words = any(len(word) > 1 and word.isalpha() for word in words_of(text))
    for phrase in re.split(r"[,;:|()]| - ", text) if has_words else ():
        words, alone = " ".join(words_of(phrase)), _is_only_rules(phrase)
        for found in _pattern(3).finditer(words):
            before, after = words[: found.start()], words[found.end() :]
            named = alone or before.endswith("sudoku ") or after.startswith(" sudoku")
            # An x is a blank too.
            if named and (found[0] != "x" or words_of(text).count("x") == 1 == len(words)):
                yield _rule_of(found)


@lru_cache(maxsize=1024)
def _rules_in(text: str, tiers: int) -> tuple[str, ...]:
    return tuple(map(_rule_of, _pattern(tiers).finditer(" ".join(words_of(text)))))


@lru_cache
def _pattern(tiers: int) -> re.Pattern[str]:
    """It has a group for each rule, from so many of its columns."""
    groups = "|".join(f"({'|'.join(columns[:tiers])})" for columns in _RULES.values())
    return re.compile(rf"\b(?:{groups})s?\b")


def _rule_of(found: re.Match[str]) -> str:
    return [*_RULES][(found.lastindex or 0) - 1] or found[0]


def _items(name: str, value: Any) -> Sequence[tuple[str, Any]]:
    if isinstance(value, Members):
        return value[:_MOST_ITEMS]
    return [(name, item) for item in value[:_MOST_ITEMS]] if isinstance(value, list) else ()


def _lists_cells(value: Any, depth: int = 0) -> bool:
    """A value for each cell, groups of cells, or rows and columns. A few numbers are none."""
    if isinstance(value, str):
        return not depth and _A_MARK_PER_CELL.fullmatch(value.strip()) is not None
    items, in_list = _items("", value) if depth < _DEEPEST else (), depth > 0
    if isinstance(value, Members):
        keys = {name.lower() for name, _ in items}
        is_cell = not keys.isdisjoint(("row", "r")) and not keys.isdisjoint(("col", "column", "c"))
        return is_cell or (in_list and any(_lists_cells(item, depth + 1) for _, item in items))
    if len(items) > 1 and all(
        x is None or (isinstance(x, str) and _CELL.fullmatch(x)) for _, x in items
    ):
        return in_list or len(items) >= 16 or len(items[0][1] or "") > 3
    is_drawn = len(items) == 9 and all(isinstance(x, str) and len(x) == 9 for _, x in items)
    return is_drawn or any(_lists_cells(item, depth + 1) for _, item in items)
