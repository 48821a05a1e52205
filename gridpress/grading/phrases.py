"""The messages of each language, filled in with the cells, digits and houses of a step.

`languages/en.toml` describes the form of a catalogue.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, Self

from babel import Locale, UnknownLocaleError

from gridpress.engine.grade.moves import Move
from gridpress.errors import RequestError
from gridpress.grading.position import GridState
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import WITH_MARKS
from gridpress.puzzle.shapes import Cells

_FOLDER = files("gridpress.grading") / "languages"
LANGUAGES = tuple(sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name[-5:] == ".toml"))


_HOUSE = re.compile(
    r"(?:the )?(?P<noun>\w+) (?:diagonal|(?P<number>\d+))(?: of the (?P<grid>.+) grid)?"
)
_CELL = re.compile(r"r\d+c\d+")


@dataclass(frozen=True, slots=True)
class Messages:
    locale: Locale
    entries: dict[str, str | dict[str, str]]

    def template(self, key: str, count: int = 1) -> str:
        entry = self.entries[key]
        if isinstance(entry, str):
            return entry
        return entry.get(self.locale.plural_form(count)) or entry["other"]

    def listed(self, items: Iterable[str], joiner: str = "and") -> str:
        """Such as `3, 5 and 7`. A joiner may change before a number: Spanish has `7 u 8`."""
        *others, last = list(dict.fromkeys(items)) or [""]
        special = f"{joiner}_before_{re.split(r'[^0-9]', last)[0]}"
        word = self.template(special if special in self.entries else joiner)
        return f"{', '.join(others)} {word} {last}" if others else last


@dataclass(frozen=True, slots=True)
class Catalogue:
    names: dict[str, str]
    """Of the techniques, by label."""
    text: Messages
    """To be read alone, with cells such as r4c7."""
    caption: Messages
    """To be read beside a picture."""


class _Terms(NamedTuple):
    """What decides a puzzle's own words."""

    has_symbols: bool = False
    has_regions: bool = False
    house_total: int = 45

    @classmethod
    def of(cls, grid: Grid) -> Self:
        """A rule that adds or compares the symbols still speaks of digits."""
        kind = grid.constraints.kind
        has_digits = kind.counts_digits or all(map(str.isdecimal, grid.alphabet))
        return cls(not has_digits, kind.has_regions, kind.house_total)


def catalogue_for(language: str, grid: Grid | None = None) -> Catalogue:
    """In the grid's own words. `language` may name a region too, which makes no difference."""
    return _read(_code_of(language), _Terms.of(grid) if grid else _Terms())


def in_own_words(text: str, language: str, grid: Grid) -> str:
    """A text about digits and boxes, as it reads for a puzzle of symbols or of regions."""
    return str(_swapped(text, _swaps(_code_of(language), _Terms.of(grid))))


def _code_of(language: str) -> str:
    try:
        code = Locale.parse(str(language).strip().replace("-", "_")).language
    except (ValueError, UnknownLocaleError):
        code = None
    if code is None or code not in LANGUAGES:
        raise RequestError.unknown("language", language, LANGUAGES)
    return code


@cache
def _tables(code: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8"))


@cache
def _read(code: str, terms: _Terms) -> Catalogue:
    tables, swaps = _tables(code), _swaps(code, terms)
    names, text, caption = (_swapped(tables[name], swaps) for name in ("names", "text", "caption"))
    return Catalogue(names, Messages(Locale(code), text), Messages(Locale(code), text | caption))


def _swaps(code: str, terms: _Terms) -> dict[str, str]:
    """Each also with a capital at its start."""
    swaps = {"45": str(terms.house_total), "45er": f"{terms.house_total}er"}
    swaps |= _tables(code)["symbols"] if terms.has_symbols else {}
    swaps |= _tables(code)["regions"] if terms.has_regions else {}
    return {_capital(old): _capital(new) for old, new in swaps.items()} | swaps


def _swapped(words: Any, swaps: Mapping[str, str]) -> Any:
    """A message or a table of them, with the longest whole phrases swapped, but never a slot."""
    if not isinstance(words, str):
        return {key: _swapped(each, swaps) for key, each in words.items()}
    pattern = "|".join(map(re.escape, sorted(swaps, key=len, reverse=True)))
    return re.sub(rf"(?<![\w{{])(?:{pattern})(?!\w)", lambda found: swaps[found[0]], words)


def _capital(words: str) -> str:
    return words[0].upper() + words[1:]


class _Slots(dict[str, object]):
    """The slots given for one message, and behind them those that any message may have."""

    phrases: "Phrases"

    def __missing__(self, name: str) -> object:
        if name.islower():
            return getattr(self.phrases, name)
        words = str(self[name.lower()])
        return words if _CELL.match(words) else _capital(words)


@dataclass(frozen=True, slots=True)
class Phrases:
    """Each property is a slot that a message may have: `{cells}`, or `{Cells}` for a capital."""

    move: Move
    position: GridState
    alphabet: Sequence[str]
    messages: Messages

    def say(self, key: str, count: int = 1, /, **given: object) -> str:
        """The message, in its form for this count."""
        slots = _Slots(given, count=count)
        slots.phrases = self
        return self.messages.template(key, count).format_map(slots)

    def named(self, cells: Iterable[int], joiner: str = "and") -> str:
        return self.messages.listed(map(self.position.constraints.cell_name, cells), joiner)

    def symbols(self, values: Iterable[int], joiner: str = "and") -> str:
        return self.messages.listed((self.alphabet[value - 1] for value in values), joiner)

    def candidates(self, pairs: Iterable[tuple[int, int]], key: str, joiner: str = "and") -> str:
        """Such as `3 and 5 from r1c2, and 5 from r1c7`."""
        values_of: dict[int, list[int]] = {}
        for cell, value in pairs:
            values_of.setdefault(cell, []).append(value)
        cells_of: dict[str, list[int]] = {}
        for cell, values in values_of.items():
            cells_of.setdefault(self.symbols(values, joiner), []).append(cell)
        return self.say(f"groups_{joiner}").join(
            self.say(key, digits=digits, names=self.named(cells, joiner))
            for digits, cells in cells_of.items()
        )

    def within(self, houses: Sequence[int], beside: Sequence[int] = ()) -> str:
        """Such as `in box 4` or `in these rows`; `beside` a like house, `in the other box`."""
        parts = [self._parts(house) for house in houses]
        noun, grid = parts[0]["noun"], parts[0]["grid"]
        numbers = self.messages.listed(each["number"] or "" for each in parts)
        key = f"in_other_{noun}"
        if not (beside and self._parts(beside[0])["noun"] == noun and key in self.messages.entries):
            key = f"in_{noun}"
        words = self.say(key, len(houses), numbers=numbers)
        if not grid:
            return words
        return self.say("in_grid", houses=words, grid=self.say(grid.replace(" ", "_")))

    def _parts(self, house: int) -> re.Match[str]:
        parts = _HOUSE.fullmatch(self.position.constraints.houses[house].name)
        assert parts
        return parts

    @property
    def cells(self) -> str:
        cells = highlighted_by(self.move)
        return self.say("cells", len(cells), names=self.named(cells))

    @property
    def in_cells(self) -> str:
        cells = highlighted_by(self.move)
        return self.say("in_cells", len(cells), names=self.named(cells))

    @property
    def in_houses(self) -> str:
        return self.within(self.move.houses)

    @property
    def in_covers(self) -> str:
        return self.within(self.move.covers, self.move.houses)

    @property
    def digits(self) -> str:
        return self.symbols(self.move.values)

    @property
    def either_digit(self) -> str:
        return self.symbols(self.move.values, "or")

    @property
    def set_digits(self) -> str:
        return self.symbols(self.move.set_values)

    @property
    def removed(self) -> str:
        return self.symbols(value for _, value in self.move.removals)

    @property
    def placed(self) -> str:
        return self.symbols(self.move.placement[1:] if self.move.placement else ())


def highlighted_by(move: Move) -> Cells:
    if move.branches:
        return tuple(dict.fromkeys(branch[0].cell for branch in move.branches))
    return move.cells[:1] if move.technique in WITH_MARKS else move.cells
