"""An archive's dates and numbers, as people write them in the papers' languages."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names

from gridpress.errors import RequestError
from publishing.languages.captions import LANGUAGES

_SPREADSHEETS_DAY_ZERO = date(1899, 12, 30)
_TIME = re.compile(r"[ t]\d\d?:\d\d.*")
_FILLERS = {"of", "the", "de", "del", "st", "nd", "rd", "th", "er", "º"}


def read_number(place: str, text: str) -> int:
    """As in `1204`, `No. 1,204` or `#1204`."""
    found = re.fullmatch(r"\D{0,20}?(\d{1,3}(?:[,. ']\d{3})|\d{1,6})(?:\.0)?", text.strip())
    if not (number := found and int(re.sub(r"\D", "", found[1]))):
        raise RequestError(f"{place}: {text[:40]!r} is not an issue's number")
    return number


def read_dates(written: Sequence[tuple[str, str]]) -> list[date]:
    """Each comes after its place. One such as 13/03/2026 settles the order of day and month."""
    readings = [(f"{place}: {text[:40]!r}", dict(_readings(text))) for place, text in written]
    orders = {"dmy", "mdy", "ymd"}
    for said, ways in readings:
        if not ways:
            raise RequestError(f"{said} is not a date; write it as in 2027-03-01 or 1 March 2027")
        if not (orders := orders & ways.keys()):
            raise RequestError(f"{said} has day and month in another order than the dates before")
    for said, ways in readings:
        if len(meant := sorted({ways[order] for order in orders})) > 1:
            raise RequestError(
                f"{said} is ambiguous: it may be {' or '.join(map(str, meant))}, and no other date "
                "in the file tells which; write the year first, or the month as a word"
            )
    return [ways[min(orders)] for _, ways in readings]


def _readings(text: str) -> Iterator[tuple[str, date]]:
    """The date that it is in each order of day, month and year that a file may have."""
    text = _TIME.sub("", text.strip().casefold())[:100]
    months, weekdays = _names()
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _FILLERS]
    # "Mar" is a Tuesday in Spanish, so of two such words the month is the last.
    named = [months[word] for word in words if word in months][-1:]
    numbers = re.findall(r"[0-9]+", text)
    if any(word not in months and word not in weekdays for word in words):
        return
    if not named and re.fullmatch(r"[2-7]\d{4}(\.0)?", text):
        text = str(_SPREADSHEETS_DAY_ZERO + timedelta(int(numbers[0])))
    if iso := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)", text):
        numbers = list(iso.groups())
    if len(numbers) + len(named) != 3:
        return
    if named or len(numbers[0]) == 4:
        own = ("yd" if named else "ymd") if len(numbers[0]) == 4 else "dy"
        orders = dict.fromkeys(("dmy", "mdy", "ymd"), own)
    else:
        # Nobody who writes full stops puts the month first, and only dashes follow a short year.
        usual = {"dmy": True, "mdy": "." not in text, "ymd": "-" in text}
        orders = {order: order for order in usual if usual[order]}
    for order, letters in orders.items():
        parts = {"m": named[0] if named else 0} | dict(zip(letters, map(int, numbers), strict=True))
        year = parts["y"] + (0 if parts["y"] > 99 else 1900 if parts["y"] > 69 else 2000)
        with suppress(ValueError, OverflowError):
            if 1900 <= year < 3000:
                yield order, date(year, parts["m"], parts["d"])


@cache
def _names() -> tuple[dict[str, int], set[str]]:
    """The months by name, and the words in the names of weekdays, in the papers' languages."""
    months, weekdays = {"sept": 9}, {"tues", "thur", "thurs"}
    for language in LANGUAGES:
        for width in ("wide", "abbreviated"):
            for number, name in get_month_names(width, locale=language).items():
                months.setdefault(name.casefold().rstrip("."), number)
            days = " ".join(get_day_names(width, locale=language).values())
            weekdays.update(re.findall(r"\w+", days.casefold()))
    return months, weekdays
