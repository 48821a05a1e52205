"""The messages of one language, with its plurals."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from babel import Locale, UnknownLocaleError

from gridpress.errors import RequestError

_FOLDER = files("gridpress.grading.wording")
LANGUAGES = tuple(sorted(file.name[:-5] for file in _FOLDER.iterdir() if file.name[-5:] == ".toml"))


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


def catalogue_for(language: str) -> Catalogue:
    """`language` may name a region too, as in de-AT, which makes no difference."""
    try:
        code = Locale.parse(str(language).strip().replace("-", "_")).language
    except (ValueError, UnknownLocaleError):
        code = None
    if code is None or code not in LANGUAGES:
        raise RequestError.unknown("language", language, LANGUAGES)
    return _read(code)


@cache
def _read(code: str) -> Catalogue:
    tables = tomllib.loads((_FOLDER / f"{code}.toml").read_text(encoding="utf-8"))
    locale, text = Locale(code), tables["text"]
    return Catalogue(
        tables["names"], Messages(locale, text), Messages(locale, text | tables["caption"])
    )
