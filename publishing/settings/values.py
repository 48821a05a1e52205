"""The kinds of value in the file of a paper or a book. Each error says what is allowed."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, partial
from string import Formatter
from typing import Annotated
from zoneinfo import available_timezones

from pydantic import AfterValidator, BeforeValidator

from gridpress.errors import RequestError
from gridpress.puzzle.difficulty import level_named
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import kind_named
from publishing.drawing.page import INCH, MM

FORMATS = ("pdf", "eps", "svg", "png", "tiff", "json", "txt")
DATA_MERGE = "csv"
"""Not a format of each page, but one file that lists the pages."""
_OTHER_FORMAT_NAMES = {"tif": "tiff", "text": "txt"}

LONGEST_TEXT = 300
_UNITS = {"in": INCH, '"': INCH, "mm": MM, "cm": 10 * MM, "pt": 1.0}
_PICA = 12
_SHORTEST, WIDEST, TALLEST = 1.25 * INCH, 12 * INCH, 24 * INCH


def clean_text(value: object) -> str:
    """One line of text, with accents composed as fonts expect them."""
    if not isinstance(value, str):
        raise RequestError(f"{value} is not text; put it in quotes")
    text = unicodedata.normalize("NFC", re.sub(r"[ \t\r\n]+", " ", value).strip())
    for character in text:
        if (
            unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
            or character in "\ufffe\uffff"
        ):
            raise RequestError(f"holds the invisible character U+{ord(character):04X}; remove it")
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"has {len(text)} characters; at most {LONGEST_TEXT} are allowed")
    return text


def clean_name(value: object) -> str:
    if not (text := clean_text(value)):
        raise RequestError("is empty; give some text")
    return text


def listed(value: object) -> Sequence[object]:
    return value if isinstance(value, list | tuple) else [value]


def choice_of_symbols(value: object) -> str | tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(clean_text(str(symbol)) for symbol in value)
    return clean_text(value)


def check_symbols(grid: Grid) -> None:
    """Sums, signs, dots and parity speak of the digits' values, which other symbols would hide."""
    kind = grid.constraints.kind
    if kind.counts_digits and grid.alphabet != symbols_for(None, kind.digits):
        raise RequestError(
            "{kind} puzzles are printed in digits only, as their {rules} depend on the digits' "
            "values",
            code="digits_only",
            at="symbols",
            advice="leave out {@symbols}",
            kind=kind.name,
            rules=" and ".join(x for x in kind.brings if x != "regions") or "rules",
        )


def parse_slug(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", value):
        return value
    raise RequestError(
        f"{value!r} cannot start a file name; use up to 60 lower-case letters, digits, - and _, "
        "beginning with a letter or a digit"
    )


def parse_date(value: object) -> date:
    text = str(value).strip()
    try:
        if re.fullmatch(r"(19|2\d)\d\d-\d\d-\d\d", text):
            return date.fromisoformat(text)
    except ValueError:
        pass
    raise RequestError(f"{text!r} is not a date; write year, month and day, as in 2027-03-01")


def _length(what: str, most: float, value: object) -> float:
    """In points, from inches, millimetres, centimetres, points, or picas and points."""
    text = str(value).strip().lower().replace(",", ".")
    number = r"(\d+(?:\.\d+)?)"
    if found := re.fullmatch(rf'{number} ?(in|"|mm|cm|pt)', text):
        points = float(found[1]) * _UNITS[found[2]]
    elif found := re.fullmatch(rf"(\d+)p{number}?", text):
        points = float(found[1]) * _PICA + float(found[2] or 0)
    else:
        raise RequestError(
            f'{value!r} is not a {what}; give a number and a unit, as in "3.25in", "83mm", '
            '"8.3cm", "234pt" or, for picas and points, "19p6"'
        )
    if not _SHORTEST <= points <= most:
        raise RequestError(
            f"{value!r} is out of range; a {what} runs from 1.25in to {most / INCH:g}in"
        )
    return points


parse_width, parse_height = partial(_length, "width", WIDEST), partial(_length, "height", TALLEST)


def parse_numbers(value: object) -> int | dict[str, int]:
    """A number, or a table of them by kind. A form has that as `classic=1204, killer=310`."""
    if isinstance(value, str) and "=" in value:
        entries = [each.partition("=") for each in re.split(r"[,;](?!\d{3}\b)", value)]
        value = {kind.strip(): number for kind, _, number in entries}
    if isinstance(value, dict):
        return {kind_named(kind).name: _number(number) for kind, number in value.items()}
    return _number(value)


def _number(value: object) -> int:
    if not re.fullmatch(r"[1-9]\d{0,5}|[1-9]\d{0,2},\d{3}|1000000", text := str(value).strip()):
        raise RequestError(f"{text[:40]!r} is not a whole number from 1 to 1,000,000")
    return int(text.replace(",", ""))


def parse_color(value: object) -> str:
    if found := re.fullmatch(r"#?([0-9a-f]{6}|[0-9a-f]{3})", clean_text(value).lower()):
        return "#" + "".join(digit * (6 // len(found[1])) for digit in found[1])
    raise RequestError(f'{value!r} is not a colour; give it in hexadecimal, as in "#b00020"')


def parse_condition(value: object) -> str:
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9 ._-]{2,59}", name := clean_text(value)):
        return name
    raise RequestError(
        f"{name!r} is not the name of a printing condition; give the one from the ICC's registry "
        'that your printer asks for, as in "IFRA26" or "CGATS TR 002"'
    )


def parse_timezone(value: object) -> str:
    if name := _timezones().get(str(value).strip().lower()):
        return name
    raise RequestError(
        f"unknown time zone {value!r}; give a name from the IANA database, "
        'such as "Europe/London", "America/New_York" or "UTC"'
    )


def usual_timezones() -> list[str]:
    return ["UTC", *sorted(name for name in _timezones().values() if "/" in name)]


@cache
def _timezones() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() - {"localtime"}}


def parse_formats(value: object, known: tuple[str, ...] = FORMATS) -> tuple[str, ...]:
    """File extensions, from a list or from text with commas."""
    given: Iterable[object] = value if isinstance(value, list | tuple) else str(value).split(",")
    names = [name for each in given if (name := str(each).strip().lower())]
    names = [_OTHER_FORMAT_NAMES.get(name, name) for name in names]
    if not names:
        raise RequestError(f"names no format; choose at least one of {', '.join(known)}")
    for name in names:
        if name == DATA_MERGE and name not in known:
            raise RequestError("csv lists many issues, so it is written only when it is asked for")
        if name not in known:
            raise RequestError.unknown("format", name, known)
    return tuple(dict.fromkeys(names))


Date = Annotated[date, BeforeValidator(parse_date)]
Slug = Annotated[str, BeforeValidator(parse_slug)]
Words = Annotated[str, BeforeValidator(clean_text)]
Name = Annotated[str, BeforeValidator(clean_name)]
LevelName = Annotated[str, BeforeValidator(lambda name: level_named(name).name)]
KindName = Annotated[str, AfterValidator(lambda kind: kind_named(kind).name)]


LONGEST_NAME = 150

_EXAMPLE = '"{slug}_{date:%d%m%y}"'
_SPECS = {"slug": "", "date": r"(%-?[aAbBdGjmuUVwWyY]|%F|[^%{}])*", "number": r"(0\d)?d?"}
_WIDEST_DATE = date(2027, 9, 29)


def name_of_issue(pattern: str | None, slug: str, day: date, number: int) -> str:
    """What the names of all its files begin with."""
    return pattern.format(slug=slug, date=day, number=number) if pattern else f"{slug}-{day}"


def parse_file_name(value: object) -> str:
    pattern = clean_name(value)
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
    name = name_of_issue(pattern, "gazette", _WIDEST_DATE, 10**6)
    if not re.fullmatch(r"\w[\w .,+()&#@=-]*", name) or name.endswith((" ", ".")):
        raise RequestError(
            f"gives {name!r}, which not every server takes as a file's name; use letters, digits, "
            "spaces and . , - _ + ( ), and begin with a letter or a digit"
        )
    if (ending := name.rpartition(".")[2]).lower() in FORMATS:
        raise RequestError(f"ends in .{ending}; leave that out, as each format adds its own ending")
    if len(name.encode()) > LONGEST_NAME:
        raise RequestError(f"gives names of over {LONGEST_NAME} bytes; shorten it")
    return pattern


def check_names_differ(pattern: str, days: Iterable[date], *, by_kind: bool = False) -> None:
    """How much of the date a name needs depends on the calendar: a monthly's needs no day."""
    seen: dict[str, date] = {}
    for place, day in enumerate(days, 1):
        name = name_of_issue(pattern, "", day, 1 if by_kind else place)
        if (first := seen.setdefault(name, day)) != day:
            otherwise = "since two kinds can have one number" if by_kind else "or {number}"
            raise RequestError(
                f"would give {first} and {day} the same name; put in the day, month and year, "
                f"as in {_EXAMPLE}, {otherwise}"
            )


LONGEST_PROSE = 20_000
PROSE_HELP = "An empty line ends a paragraph, and “- ” begins an item of a list."


def _prose(given: object) -> str:
    """Text that keeps its line breaks."""
    if not isinstance(given, str):
        return clean_text(given)
    if len(given) > LONGEST_PROSE:
        raise RequestError(f"has {len(given):,} characters; at most {LONGEST_PROSE:,} are allowed")
    lines = (" ".join(map(clean_text, filter(None, x.split(" ")))) for x in given.splitlines())
    return "\n".join(lines).strip()


Prose = Annotated[str, BeforeValidator(_prose)]
