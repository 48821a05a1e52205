"""Checks a book's keys, wherever they come from, and names the key and the section of a mistake."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from gridpress.errors import KeyPath
from publishing.book.mistakes import table_name
from publishing.book.settings import BookSettings, Look
from publishing.settings.keys import place_of


def validate_book(keys: Mapping[str, Any]) -> BookSettings:
    return BookSettings.read(keys, partial(_place, keys))


def validate_look(**options: Any) -> Look:
    """Options that are None were not given."""
    cover = {key: value for key, value in options.pop("cover", {}).items() if value is not None}
    given = {key: value for key, value in options.items() if value is not None}
    return Look.read(given | {"cover": cover}, lambda path: f"`{path[-1]}`")


def _place(keys: Mapping[str, Any], path: KeyPath) -> str:
    match path:
        case ("section" | "page" as name, int(index), *inside):
            given = keys[name]
            entry = given[index] if isinstance(given, list | tuple) else given
            title = entry.get("title") if isinstance(entry, dict) else None
            return ": ".join(
                filter(None, (table_name(name, index + 1, title), place_of((*inside,))))
            )
    return place_of(path)
