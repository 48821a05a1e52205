"""The words on a page, in the reader's language. Each language is a file in `languages/`."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from itertools import groupby
from string import ascii_lowercase, ascii_uppercase, digits

from babel import Locale, UnknownLocaleError
from babel.dates import format_date
from babel.lists import format_list
from babel.localedata import locale_identifiers

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import Kind, kind_named

_FOLDER = files("publishing") / "languages"
LANGUAGES = tuple(sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name[-5:] == ".toml"))


class Titles(dict[str, str]):
    """By kind. A combination's is made of those of its parts: "Killer Sudoku X"."""

    def __missing__(self, name: str) -> str:
        kind = kind_named(name)
        title, *others = (self[rule.name] for rule in kind.rules)
        for other in others + [self[kind.shape]] * (kind.shape != "classic"):
            if "Sudoku" in title and "Sudoku" in other:
                title = title.replace("Sudoku", other)
            else:
                title += " " + re.sub("sudoku", "", other, flags=re.IGNORECASE).strip(" -")
        return title


@dataclass(frozen=True, slots=True)
class Captions:
    locale: Locale
    number: str
    answer_to: str
    by: str
    previous_answer: str
    answer: str
    name: str
    """Before the line on which a pupil writes theirs."""
    how_to_play: str
    tips: list[str]
    """True of every kind. As many follow the rules as there is room for."""
    notes: str
    shading_key: str
    word: str
    prize: str
    """These two follow the rules of a puzzle that has one."""
    own_letters: str
    """For word puzzles in a book, where each lists its letters."""
    digits: str
    numbers: str
    symbols: str
    titles: Titles
    rules: dict[str, str]
    """The first sentence of a kind's rules, which names its houses."""
    further_rules: dict[str, str]
    """By rule, what follows that."""
    levels: dict[str, str]
    book: dict[str, str]
    lessons: dict[str, str]
    """The idea of each family of techniques."""
    player: dict[str, str]
    """The words of the player on the web."""
    first_of_month: str = "1"

    @property
    def tag(self) -> str:
        """The language, as in en-GB."""
        return str(self.locale).replace("_", "-")

    def rules_for(self, grid: Grid, own: str | None = None) -> str:
        """The language's line of rules, or the editor's `own`, with the grid's symbols put in."""
        rules = self._rules_of(grid.constraints.kind) + self._extras([grid]) if own is None else own
        return rules.replace("{symbols}", self._symbols(grid.alphabet))

    def rules_for_any(self, grids: Sequence[Grid]) -> str:
        """One line of rules for grids of one kind, which may differ in their symbols."""
        choices = dict.fromkeys(
            self.own_letters if x.has_word else self._symbols(x.alphabet) for x in grids
        )
        rules = self._rules_of(grids[0].constraints.kind) + self._extras(grids)
        return rules.replace("{symbols}", format_list(list(choices), "or", self.locale))

    def _extras(self, grids: Sequence[Grid]) -> str:
        has_word, has_prize = all(x.has_word for x in grids), any(x.prize for x in grids)
        return f" {self.word}" * has_word + f" {self.prize}" * has_prize

    def _rules_of(self, kind: Kind) -> str:
        names = [rule.name for rule in sorted(kind.rules, key=lambda rule: bool(rule.meanings))]
        own = ["jigsaw"] if kind.has_regions else [kind.shape, *names]
        first = next((name for name in own if name in self.rules and name != "classic"), None)
        further = [self.further_rules[name] for name in names if name != first]
        opening = self.rules[first or ("before_further" if further else "classic")]
        return " ".join([opening, *further]).replace("{last}", str(kind.digits))

    def _symbols(self, alphabet: Sequence[str]) -> str:
        last = len(alphabet)
        if list(alphabet) == [str(number) for number in range(1, last + 1)]:
            return (self.digits if last < 10 else self.numbers).format(last=last)
        return self.symbols.format(symbols=format_list(list(_runs(alphabet)), locale=self.locale))

    def byline(self, title: str | None, author: str | None) -> str:
        """Of a setter's puzzle, which may have either."""
        by = self.by.format(author=author) if author else ""
        return ", ".join(filter(None, (title, by))) if title else by[:1].upper() + by[1:]

    def day(self, day: date, *, weekday: bool = True) -> str:
        text = " ".join(format_date(day, "full" if weekday else "long", self.locale).split())
        text = re.sub(r"\b1\b", self.first_of_month, text)
        return text[0].upper() + text[1:]


def _runs(alphabet: Sequence[str]) -> Iterator[str]:
    """The symbols, with more than three consecutive ones written as a range."""
    usual = f"{digits} {ascii_uppercase} {ascii_lowercase}"
    places = {symbol: place for place, symbol in enumerate(usual)}

    def offset(pair: tuple[int, str]) -> int | str:
        index, symbol = pair
        return places[symbol] - index if symbol in places else symbol

    for _, pairs in groupby(enumerate(alphabet), offset):
        run = [symbol for _, symbol in pairs]
        yield from [f"{run[0]}\N{EN DASH}{run[-1]}"] if len(run) > 3 else run


@cache
def captions_for(language: str) -> Captions:
    """`language` may name a region too, as in en-GB, which decides how dates are written."""
    try:
        locale = Locale.parse(language.strip().replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        locale = None
    if locale is None or locale.language not in LANGUAGES:
        raise RequestError.unknown("language", language, (*LANGUAGES, "with a region as in en-GB"))
    words = tomllib.loads((_FOLDER / f"{locale.language}.toml").read_text(encoding="utf-8"))
    words["titles"] = Titles(words["titles"])
    return Captions(locale=locale, **words)


def language_names() -> dict[str, str]:
    """In English, by their tags: the languages, and then each with its regions."""
    english = Locale("en")
    regional = {}
    for language, _, region in (each.partition("_") for each in locale_identifiers()):
        if language in LANGUAGES and region in english.territories:
            name = f"{english.languages[language]} ({english.territories[region]})"
            regional[name] = f"{language}-{region}"
    plain = {each: english.languages[each] for each in LANGUAGES}
    return plain | {regional[name]: name for name in sorted(regional)}
