"""A series: how one volume's keys give the next one's, and what no two volumes may share."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection

from gridpress.errors import RequestError
from gridpress.puzzle.ratings import LEVELS
from models.publishing.books import volumes_of
from models.stock.puzzles import get_puzzles
from publishing.book.sections import Section
from publishing.book.settings import BookSettings

_VOLUME = (
    r"(?:\b(?:vol\w*|book|part\w?|issue|number|collection|edition|n\.?[or°º]|band|buch|heft|teil"
    r"|ausgabe|folge|tom[eo]|livr[eo]|libro|n[uú]m[eé]ro|nummer|deel|boek)\.? ?|#)"
)
"""The words that announce a volume's number, in the languages of our books."""
_RANGE = r"\d+ ?(?:[-\u2013]|to|bis|tot|[aà]) ?\d+"
_ROMAN = {"C": 100, "XC": 90, "L": 50, "XL": 40, "X": 10, "IX": 9, "V": 5, "IV": 4, "I": 1}


def check_series(
    connection: Connection, settings: BookSettings, isbn: str | None, before: BookSettings | None
) -> None:
    """A volume's puzzles never go out under another number, and its ISBN on no other volume."""
    if before and before.volume and settings.volume not in (None, before.volume):
        with settings.blaming(("volume",)):
            raise RequestError(
                f"{before.name!r} is volume {before.volume}; volume {settings.volume} needs new "
                "puzzles, so give it a name of its own"
            )
    for other in volumes_of(connection, settings.series):
        theirs = (other.settings.get("isbn", ""), isbn or "")
        same = {
            "volume": other.settings["volume"] == settings.volume,
            "isbn": isbn and len({re.sub(r"\D", "", each) for each in theirs}) == 1,
        }
        if other.name != settings.name and (key := next(filter(same.get, same), None)):
            with settings.blaming((key,)):
                raise RequestError(f"is that of {other.name!r}; each volume needs its own")


def as_volume(connection: Connection, settings: BookSettings, volume: int) -> BookSettings:
    """Another book in the same look. It has no ISBN, no named puzzles, and its own number."""
    keys = {k: v for k, v in settings.written().items() if k not in ("name", "isbn")}
    cover = keys.get("cover", {})
    for table, name in ((keys, "title"), (keys, "subtitle"), (keys, "copyright"), (cover, "blurb")):
        if name in table:
            table[name] = renumbered(table[name], settings, volume, is_title=name == "title")
    sections = [_unnamed(connection, section) for section in settings.section]
    return BookSettings.of(keys | {"volume": volume, "section": sections})


def renumbered(text: str, settings: BookSettings, volume: int, *, is_title: bool) -> str:
    """With "Book 3" and "Vol. III" moved on, but not "3 levels", "3x3" or "ages 3 to 5"."""
    series, old = re.escape(settings.series or ""), settings.volume or 1

    def moved_on(found: re.Match[str]) -> str:
        if not (number := found["number"]):
            return found[0]
        new = str(volume).zfill(len(number) * (number[0] == "0"))
        return found[0].removesuffix(number) + (new if number.isdigit() else _roman(volume))

    def after(words: str, numbers: str) -> str:
        number = rf"(?P<number>{numbers})(?!\w|[-\u2013.,]\w)"
        return re.sub(rf"(?i:{words}){number}|{_RANGE}|{series}", moved_on, text)

    numbers = f"0*{old}|(?!(?<=udoku )X\\b){_roman(old)}"  # Sudoku X is a kind.
    if (named := after(f"{_VOLUME}|{series},? |^(?=.{{1,4}}$)", numbers)) != text:
        return named
    # Nothing else in a title is likely to be that very number, unless it begins with it.
    return after(r"(?<=[ (])", f"0*{old}") if is_title else text


def _roman(number: int) -> str:
    letters = ""
    for letter, value in _ROMAN.items():
        count, number = divmod(number, value)
        letters += letter * count
    return letters


def _unnamed(connection: Connection, section: Section) -> dict[str, Any]:
    """It takes as many from the stock as it named, and like them if it says nothing else."""
    keys = {name: value for name, value in section.written().items() if name != "puzzles"}
    keys["count"] = section.count or len(section.puzzles)
    if section.from_stock or not (named := get_puzzles(connection, section.puzzles)):
        return keys
    keys["kind"], _ = Counter(each.kind for each in named).most_common(1)[0]
    low, *others = (x for x in LEVELS if any(each.level == x.name for each in named))
    band = f"{low.ratings[0]}-{[low, *others][-1].ratings[1]}"
    alike = ({"rating": band} if others else {"level": low.name}) | keys
    with suppress(RequestError, ValueError):  # Their kind may not be generated at their level.
        return Section.model_validate(alike).written()
    return keys
