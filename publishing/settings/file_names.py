"""`file_name`: the pattern by which a client wants an issue's files named."""

import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache
from string import Formatter

from gridpress.errors import RequestError
from publishing.settings.values import FORMATS, clean_name

LONGEST_NAME = 150

_EXAMPLE = '"{slug}_{date:%d%m%y}"'
_SPECS = {"slug": "", "date": r"(%-?[aAbBdGjmuUVwWyY]|%F|[^%{}])*", "number": r"(0\d)?d?"}
_WIDEST_DATE = date(2027, 9, 29)


def name_of_issue(pattern: str | None, slug: str, day: date, number: int) -> str:
    """What the names of all its files begin with."""
    return pattern.format(slug=slug, date=day, number=number) if pattern else f"{slug}-{day}"


def parse_file_name(value: object) -> str:
    return _checked(clean_name(value))


@lru_cache(maxsize=256)
def _checked(pattern: str) -> str:
    try:
        fields = [each[1:] for each in Formatter().parse(pattern) if each[1] is not None]
    except ValueError:
        raise RequestError(f"has a brace without its partner; write it as in {_EXAMPLE}") from None
    for field, spec, conversion in fields:
        if field not in _SPECS:
            raise RequestError.unknown("field", f"{{{field}}}", (f"{{{each}}}" for each in _SPECS))
        if conversion or not re.fullmatch(_SPECS[field], spec or ""):
            raise RequestError(
                f"{{{field}}} cannot be written that way; a date takes %Y, %y, %m, %d, %j, %a and "
                "%b, as in {date:%d%m%y}, and a number takes a width, as in {number:04}"
            )
    _check_name(name_of_issue(pattern, "gazette", _WIDEST_DATE, 10**6))
    return pattern


def check_names_differ(pattern: str, days: Iterable[date]) -> None:
    """How much of the date a name needs depends on the calendar: a monthly's needs no day."""
    seen: dict[str, date] = {}
    for number, day in enumerate(days, 1):
        if (first := seen.setdefault(name_of_issue(pattern, "", day, number), day)) != day:
            raise RequestError(
                f"would give {first} and {day} the same name; put in the day, month and year, "
                f"as in {_EXAMPLE}, or {{number}}"
            )


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .,+()&#@=-]*", name) or name.endswith((" ", ".")):
        raise RequestError(
            f"gives {name!r}, which not every server takes as a file's name; use letters, digits, "
            "spaces and . , - _ + ( ), and begin with a letter or a digit"
        )
    if (ending := name.rpartition(".")[2]).lower() in FORMATS:
        raise RequestError(f"ends in .{ending}; leave that out, as each format adds its own ending")
    if len(name.encode()) > LONGEST_NAME:
        raise RequestError(f"gives names of over {LONGEST_NAME} bytes; shorten it")
