"""Checks a publication's keys, wherever they come from, and says in plain words what is wrong."""

import difflib

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from gridpress.errors import RequestError
from publishing.settings.keys import Keys
from publishing.settings.publication import Publication
from publishing.settings.schedule import Slot

_MISPLACED = " here; move it above the first [table]"
_EXPECTED = {
    "bool_type": "must be true or false, without quotes",
    "int_type": "must be a whole number, without quotes",
    "string_type": "must be text in quotes",
    "model_type": "must be a table",
    "dict_type": "must be a table",
    "tuple_type": "must be a list in square brackets",
    "missing": "is missing, and is required",
}


def validate_publication(settings: dict[str, object]) -> Publication:
    try:
        return Publication.model_validate(settings)
    except ValidationError as error:
        raise RequestError("\n".join(map(_explain, error.errors()))) from None


def _explain(problem: ErrorDetails) -> str:
    path = [part for part in problem["loc"] if isinstance(part, str) and part != "[key]"]
    reason = _unknown_key(path) if problem["type"] == "extra_forbidden" else wrong_value(problem)
    if "[key]" in problem["loc"] and path[-1] in Publication.model_fields:
        reason = f"unknown key{_MISPLACED}"
    # A day or a list may have been written as a single value, so its first place is not named.
    places = [f" (entry {part + 1})" for part in problem["loc"] if isinstance(part, int) and part]
    return f"{'.'.join(path)}{''.join(places)}: {reason}" if path else reason


def wrong_value(problem: ErrorDetails) -> str:
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    return _EXPECTED.get(problem["type"], problem["msg"].replace("Input should", "must"))


def _unknown_key(path: list[str]) -> str:
    tables = {table.__name__.lower(): table for table in Keys.__subclasses__()}
    table = Publication if len(path) == 1 else Slot if len(path) > 2 else tables[path[0]]
    return unknown_key(path[-1], table, Publication)


def unknown_key(key: str, table: type[Keys], top: type[Keys]) -> str:
    """`top` has the keys that stand above the file's first table."""
    allowed = list(table.model_fields)
    hint = ""
    if table is not top and key in top.model_fields:
        hint = _MISPLACED
    elif close := difflib.get_close_matches(key.lower(), allowed, 1):
        hint = f" (did you mean {close[0]}?)"
    return f"unknown key{hint}; allowed are {', '.join(allowed)}"
