"""Days that `[week]` cannot name: `[month]`, `[dates]` and a follower's `days`."""

import calendar
import re
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Annotated

from pydantic import BeforeValidator, ValidatorFunctionWrapHandler, WrapValidator

from gridpress.errors import RequestError
from publishing.settings.schedule import Day, Week
from publishing.settings.values import Date, listed, parse_date

MOST_DATES = 1000

WEEKDAYS = tuple(Week.model_fields)
_NTH = ("first", "second", "third", "fourth")
OF_A_MONTH = (
    *map(str, range(1, 32)),
    "last",
    *(f"{nth}-{weekday}" for nth in (*_NTH, "last") for weekday in WEEKDAYS),
)
_SPELLINGS = {
    **dict(zip(("1st", "2nd", "3rd", "4th"), _NTH, strict=True)),
    **{
        f"{stem}day": stem[:3] for stem in ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun")
    },
}
_FORMS = "1 to 31, last, or first- to fourth- or last- before a weekday, as in last-sun"


def names_in_month(day: date) -> list[str]:
    """The keys of `[month]` that name this date. The one that wins comes first."""
    weekday, nth = WEEKDAYS[day.weekday()], (day.day - 1) // 7
    days_left = calendar.monthrange(day.year, day.month)[1] - day.day
    names = [str(day.day)]
    if days_left == 0:
        names.append("last")
    if nth < len(_NTH):
        names.append(f"{_NTH[nth]}-{weekday}")
    if days_left < 7:
        names.append(f"last-{weekday}")
    return names


def names_of(day: date) -> list[str]:
    """The entries of `days` that name this date."""
    return [WEEKDAYS[day.weekday()], *names_in_month(day)]


def _spelled(value: object) -> str:
    text = str(value).strip().lower()
    if number := re.fullmatch(r"0?([0-9]{1,2})(st|nd|rd|th)?", text):
        return number[1]
    return "-".join(_SPELLINGS.get(word, word) for word in re.split(r"[ _-]+", text))


def _day_of_month(value: object) -> str:
    if (name := _spelled(value)) in WEEKDAYS:
        raise RequestError(f"is a day of the week; put it in [week], or write first-{name}")
    if name not in OF_A_MONTH:
        raise RequestError(f"is no day of a month; write {_FORMS}")
    return name


def _days(value: object) -> tuple[str, ...] | None:
    if value is None:
        return None
    given = listed(value)
    assert isinstance(given, Iterable)
    names, known = set(map(_spelled, given)), (*WEEKDAYS, *OF_A_MONTH)
    if not names:
        raise RequestError('is empty; name a day, as in ["thu"], or leave the key out')
    if unknown := sorted(names.difference(known)):
        raise RequestError(f"{unknown[0][:40]!r} is no day; write mon to sun, {_FORMS}")
    return tuple(name for name in known if name in names)


def _each_once_in_order(
    place_of: Callable[[object], int], value: object, validate: ValidatorFunctionWrapHandler
) -> object:
    """Two spellings of one day would leave only the later of them."""
    if isinstance(value, dict) and len(value) > MOST_DATES:
        raise RequestError(f"has {len(value):,} entries; at most {MOST_DATES:,} are allowed")
    table = validate(value)
    assert isinstance(value, dict)
    spellings: dict[int, object] = {}
    for key in value:
        if (first := spellings.setdefault(place_of(key), key)) != key:
            raise RequestError(f"{first} and {key} are the same day; keep one of them")
    return {key: table[key] for key in sorted(table, key=place_of)}


Month = Annotated[
    dict[Annotated[str, BeforeValidator(_day_of_month)], Day],
    WrapValidator(partial(_each_once_in_order, lambda key: OF_A_MONTH.index(_spelled(key)))),
]
Dates = Annotated[
    dict[Date, Day],
    WrapValidator(partial(_each_once_in_order, lambda key: parse_date(key).toordinal())),
]
Days = Annotated[tuple[str, ...] | None, BeforeValidator(_days)]
