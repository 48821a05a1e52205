"""What a validator found wrong with a field, in the desk's own words."""

from collections.abc import Mapping
from typing import Any

_WORDS = {
    "missing": "fill this in",
    "extra_forbidden": "there is no such field",
    "int_parsing": "this must be a whole number",
    "int_parsing_size": "this number is too large",
    "int_from_float": "this must be a whole number",
    "float_parsing": "this must be a number",
    "greater_than": "this must be above {gt:,}",
    "greater_than_equal": "this must be {ge:,} or more",
    "less_than": "this must be below {lt:,}",
    "less_than_equal": "this must be {le:,} or less",
    "string_too_long": "this is too long; the limit is {max_length:,} characters",
    "string_too_short": "this is too short",
    "literal_error": "choose {expected}",
    "enum": "choose {expected}",
    "value_error": "{error}",
}


def plain_words(mistake: Mapping[str, Any]) -> str:
    """For one of the errors that pydantic lists."""
    words = _WORDS.get(mistake["type"], "this is not something that the field takes")
    return words.format_map(mistake.get("ctx", {}))
