"""Checks a book's keys, wherever they come from, and names the key and the section of a mistake."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gridpress.errors import RequestError
from publishing.book.mistakes import table_name
from publishing.book.settings import BookSettings, Cover, Look, OwnPage, Section
from publishing.settings.keys import Keys
from publishing.settings.validation import unknown_key, wrong_value

_TABLES: dict[object, type[Keys]] = {"section": Section, "page": OwnPage, "cover": Cover}


def validate_book(keys: Mapping[str, Any]) -> BookSettings:
    try:
        return BookSettings.model_validate(keys)
    except ValidationError as error:
        raise RequestError("\n".join(_explain(each, keys) for each in error.errors())) from None


def validate_look(**options: Any) -> Look:
    """Options that are None were not given."""
    cover = {key: value for key, value in options.pop("cover", {}).items() if value is not None}
    given = {key: value for key, value in options.items() if value is not None}
    try:
        return Look.model_validate(given | {"cover": cover})
    except ValidationError as error:
        problems = (f"`{each['loc'][-1]}`: {wrong_value(each)}" for each in error.errors())
        raise RequestError("\n".join(problems)) from None


def _explain(problem: ErrorDetails, keys: Mapping[str, Any]) -> str:
    place, path = [], list(problem["loc"])
    table = _TABLES.get(path[0], BookSettings) if len(path) > 1 else BookSettings
    if len(path) > 1 and isinstance(index := path[1], int) and table in (Section, OwnPage):
        given = keys[name := str(path[0])]
        entry = given[index] if isinstance(given, list | tuple) else given
        title = entry.get("title") if isinstance(entry, dict) else None
        place, path = [table_name(name, index + 1, title)], path[2:]
    if key := ".".join(part for part in path if isinstance(part, str) and part != "[key]"):
        place.append(key)
    if problem["type"] == "extra_forbidden":
        return ": ".join([*place, unknown_key(str(path[-1]), table, BookSettings)])
    return ": ".join([*place, wrong_value(problem)])
