"""The check that no rule is dropped.

A reader takes a puzzle's cells, and the rules that it knows. It passes all that is left of the
record or the heading to `unread`, which finds what may be another rule: the name of one, or a list
of cells. `objection` then refuses the puzzle, unless its kind has that rule.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from gridpress.errors import Problem
from gridpress.formats.entries import Stated, Unread, advised
from gridpress.formats.findings import BLANKS, SIDE
from gridpress.formats.guessing import names
from gridpress.formats.guessing.names import ALONE, IN_RULES, SURE, any_of, has_word, rules_in
from gridpress.formats.json_syntax import DECODER, Members
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS, kind_named

REGIONS = Unread("a block looks like a jigsaw's regions", advice="give them with {@regions}")

_WORDS_OF_OWN_RULE = {
    "kropki": "consecutive",
    "non-consecutive": "consecutive",
    "greater-than": "arrow",
    "twodoku": "samurai",
    "butterfly": "samurai",
}
_ABOUT_RULES = any_of(r"rule constraint variant digit cell contain\w* must appl[iy]\w*")
_NAMES_A_KIND = any_of("kind variant variation constraint")
_MAY_NAME_A_KIND = any_of("type mode rule ruleset category genre")
# Fields whose words are never rules, and those that may list cells too.
_HARMLESS = any_of(
    "author by setter creator editor publisher publication copyright licen[cs]e source origin "
    "url link date id uuid fingerprint hash difficulty level rating symmetry symmetric word"
)
_ABOUT_SOLVING = any_of(
    "technique strateg[iy] step hint history pencil pencilmark candidate symbol stats? statistic "
    "score time prize"
)
_LABELLED = re.compile(r"[\s#/%]*(?:([^\W\d][\w ]{0,20}?) ?[:=])?\s*(.*)", re.DOTALL)
_NOTHING = re.compile(r"\s*(?:|0|false|no|n|none|null|off|n/a|-|\[\]|\{\})\s*", re.IGNORECASE)
_A_MARK_PER_CELL = re.compile(r"\s*(?:[\w.*+-]{81}|(?:\S{9}\s+){8}\S{9})\s*")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_CELL = re.compile(r".{0,3}|r\d+c\d+", re.IGNORECASE)
_MOST_ITEMS, _DEEPEST = 100, 4


def left_of(name: str, value: Any, rules: Stated) -> list[Unread]:
    """What a field with no puzzle may say of other rules than those that were read."""
    return [each for each in unread(name, value) if each.rule not in _covered_by(rules.kind)]


@lru_cache(maxsize=64)
def _covered_by(name: str | None) -> frozenset[str]:
    """The rules that a text may name when it speaks of this kind."""
    parts = {part.removesuffix("-pairs") for part in name.split("+")} if name else set()
    own = parts | {_WORDS_OF_OWN_RULE.get(part, part) for part in parts}
    return frozenset(own | set((name or "").split("+")))


def unread(name: str, value: Any, may_be_grid: bool = False, depth: int = _DEEPEST) -> list[Unread]:
    """What a field may say of the rules. A heading has no name, and a saved game `may_be_grid`."""
    if not (value and depth) or (isinstance(value, str) and _NOTHING.fullmatch(value)):
        return []
    field, rules, is_harmless, is_about_solving, is_a_grid = _meaning_of(name)
    if rules and (name.lower() != "x" or value in (True, "true")):
        return [Unread(f"{field} is about {x}", x, not isinstance(value, str)) for x in rules]
    if is_about_solving:
        return []
    if isinstance(value, str) and value.startswith(("[", "{")):
        with suppress(json.JSONDecodeError, RecursionError):
            value = DECODER.decode(value)
    if not (may_be_grid := may_be_grid or is_a_grid) and _lists_cells(value):
        return [Unread(f"{field} holds cells or marks")]
    if is_harmless:
        return []
    if isinstance(value, str):
        return [*in_prose(value[:1000], name)]
    inside = _items(name, value)
    return [each for inner, item in inside for each in unread(inner, item, may_be_grid, depth - 1)]


@lru_cache(maxsize=256)
def _meaning_of(name: str) -> tuple[str, tuple[str, ...], bool, bool, bool]:
    """A name is about a rule as in `thermos` and `is_killer`, and not as in `cage_steps`."""
    harmless, solving = has_word(name, _HARMLESS), has_word(name, _ABOUT_SOLVING)
    loosest = SURE if harmless or solving else ALONE if names.is_only_rules(name) else IN_RULES
    field = f"the field {name[:40]!r}" if name else "the text"
    return field, rules_in(name, loosest), harmless, solving, names.is_about_the_solve(name)


@lru_cache(maxsize=1024)
def in_prose(text: str, name: str = "") -> tuple[Unread, ...]:
    """The same for words alone, as beside a puzzle on its line."""
    says = f"{_meaning_of(name)[0]} says {text.strip()[:60]!r}"
    is_for_kind = has_word(name, _NAMES_A_KIND)
    if is_for_kind or has_word(name, _MAY_NAME_A_KIND):
        is_name = len(names.words_of(text)) <= 6
        found = [Unread(says, x, is_name) for x in rules_in(text, ALONE if is_name else IN_RULES)]
        is_unknown = is_for_kind and is_name and not names.is_only_rules(text)
        return (*found, *[Unread(says)] * is_unknown)
    if not _LETTERS.search(text) or "symmetr" in text.casefold():
        return ()
    rules = [*rules_in(text, IN_RULES if has_word(text, _ABOUT_RULES) else SURE)]
    for phrase in filter(names.is_only_rules, re.split(r"[,;:|()]| - ", text[:1000])):
        is_blank = names.words_of(text).count("x") > 1 or names.words_of(phrase)[1:]
        rules += (rule for rule in rules_in(phrase, ALONE) if rule != "x" or not is_blank)
        rules += rules_in(phrase, IN_RULES)
    return tuple(Unread(says, rule) for rule in dict.fromkeys(rules))


def objection(found: Iterable[Unread], kind: str | None, options: Stated) -> Problem | None:
    """Why a puzzle that was read as this kind cannot be taken.

    Who gives the kind vouches that the rest is no rule, but `x` does not answer "anti-knight".
    """
    is_vouched = options.kind is not None and kind_named(options.kind).is_plain
    left = {
        each.what: each
        for each in found
        if each.rule not in _covered_by(kind)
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
    elif own := " and ".join(KINDS[first.rule].brings):
        outcome = f"the {own} of this {first.rule} are in no form that is read"
    else:
        both = first.rule if kind in (None, "classic") else f"{kind}+{first.rule}"
        outcome, advice = f"it was not read as {first.rule}", f"give {{@kind}} {both} if so"
    return advised(f"{', '.join([*left][:2])}, and {outcome}", first.advice or advice)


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
        if self._alike == SIDE - 2 and text[0] not in "#/%":
            self.add(block := [Unread("a block of lines may hold regions, cages or marks")])
            return block
        label, value = _LABELLED.findall(self._last)[0]
        # In some files a line with only a name heads the value.
        name = label or (last if len(names.words_of(last)) == 1 and last[0] in "#[" else "")
        found = [each._replace(is_certain=False) for each in unread(name, value)]
        found += () if value else in_prose(label)
        is_plain = has_word(value, names.PLAIN) and names.is_only_rules(value)
        is_plain &= not has_word(label, _HARMLESS)
        is_kind = has_word(name, _NAMES_A_KIND)
        if is_kind or is_plain or any(each.rule for each in found):
            self._standing = [*self.since_puzzle]
        self.add(found)
        # Where the first puzzle had no heading, "Rules: ..." may well stand below each.
        self._is_headed |= not self._had_puzzle
        return found if label and not (self._is_headed or is_kind) else []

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
    if not kind.has_regions and has_upright_boxes(filled):
        height, width = kind.box_height, kind.box_width
        return f"its boxes are {width} rows by {height}, and a {kind.shape} has {height} by {width}"
    return None


def has_upright_boxes(grid: Grid) -> bool:
    """Whether a full grid is sound with its rows and columns exchanged."""
    kind = grid.constraints.kind
    turned = bytes(grid.values[kind.cell_at[column, row]] for row, column in kind.cells)
    return kind.box_height != kind.box_width and all(turned) and not grid.holding(turned).clash()


def not_clues(rows: Sequence[Sequence[str]]) -> Unread | None:
    """Rows that mostly repeat a digit are no damaged puzzle, but the regions or marks of one."""
    half = rows[len(rows) // 2 :]
    if len(rows) < 4 or all(len({*row, "."}) + row.count(".") > len(row) for row in half):
        return None
    twice = [{x for x in row if row.count(x) > 1 and x.strip(BLANKS)} for row in rows]
    repeated = "".join(set[str]().union(*twice))
    is_other_blank = len(repeated) == 1 and not repeated.isdigit()
    if is_other_blank or 2 * sum(map(bool, twice)) <= len(rows):
        return None
    if set(Counter(cell for row in rows for cell in row).values()) == {len(rows)}:
        return REGIONS
    return Unread("a block looks like dots, sums or other marks")


def _items(name: str, value: Any) -> Sequence[tuple[str, Any]]:
    if isinstance(value, Members):
        return value[:_MOST_ITEMS]
    return [(name, item) for item in value[:_MOST_ITEMS]] if isinstance(value, list) else ()


def _lists_cells(value: Any, depth: int = 0) -> bool:
    """A value for each cell, groups of cells, or rows and columns. A few numbers are none."""
    if isinstance(value, str):
        return not depth and _A_MARK_PER_CELL.fullmatch(value) is not None
    items = [item for _, item in _items("", value) if depth < _DEEPEST]
    if isinstance(value, Members):
        keys = {name.lower() for name, _ in value[:_MOST_ITEMS]}
        is_cell = not keys.isdisjoint(("row", "r")) and not keys.isdisjoint(("col", "column", "c"))
        return is_cell or (depth > 0 and any(_lists_cells(item, depth + 1) for item in items))
    if items[1:] and all(x is None or (isinstance(x, str) and _CELL.fullmatch(x)) for x in items):
        return depth > 0 or len(items) >= 16 or len(items[0] or "") > 3
    is_drawn = len(items) == 9 and all(isinstance(x, str) and len(x) == 9 for x in items)
    return is_drawn or any(_lists_cells(item, depth + 1) for item in items)
