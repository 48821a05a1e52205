"""The words on a page, in the reader's language. Each language is a file in `languages/`."""

import re
import tomllib
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files

from babel import Locale, UnknownLocaleError
from babel.dates import format_date

from gridpress.errors import RequestError
from publishing.layout.grid import Grid

_FOLDER = files("publishing") / "languages"
LANGUAGES = tuple(sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name[-5:] == ".toml"))


@dataclass(frozen=True, slots=True)
class BookCaptions:
    subtitle: str
    single: str
    rights: str
    promise: str
    contents: str
    puzzles: str
    answers: str
    answer_page: str
    puzzle_page: str
    minutes: str
    notes: str
    instructions: list[str]


@dataclass(frozen=True, slots=True)
class Captions:
    locale: Locale
    number: str
    answer_to: str
    previous_answer: str
    answer: str
    how_to_play: str
    rules: str
    digits: str
    symbols: str
    levels: dict[str, str]
    book: BookCaptions
    first_of_month: str = "1"

    def rules_for(self, grid: Grid) -> str:
        if grid.symbols is None and grid.size <= 9:
            return self.rules.format(symbols=self.digits.format(last=grid.size))
        return self.rules.format(symbols=self.symbols.format(symbols=", ".join(grid.alphabet)))

    def day(self, day: date, *, weekday: bool = True) -> str:
        text = " ".join(format_date(day, "full" if weekday else "long", self.locale).split())
        text = re.sub(r"\b1\b", self.first_of_month, text)
        return text[0].upper() + text[1:]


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
    return Captions(locale=locale, book=BookCaptions(**words.pop("book")), **words)
