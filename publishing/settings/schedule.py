"""A paper's schedule: the slots that each day of the week, of the month or of the year has."""

import calendar
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self, get_type_hints

from pydantic import (
    BeforeValidator,
    Field,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    create_model,
    model_validator,
)

from gridpress.errors import RequestError
from gridpress.generating.options import OPTIONS, Options
from gridpress.generating.request import Request
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import kind_named
from publishing.settings.keys import Keys, Sort, key
from publishing.settings.values import Date, check_symbols, choice_of_symbols, listed, parse_date

MOST_SLOTS = 12
MOST_DATES = 1000


def _symbols_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:  # A wrong kind has an error of its own.
        return None
    return symbols_for(choice_of_symbols(value), kind_named(info.data["kind"]).digits)


_SORTS: dict[str, Sort] = {"RANGE": "range", "TECHNIQUES": "list", "N": "number", "PATTERN": "text"}


def _key_for(name: str) -> tuple[Any, Any]:
    """The type and the definition of an option's key."""
    option, sort = OPTIONS[name], _SORTS.get(OPTIONS[name].takes, "choice")
    kind_of_value, default = {"level": (str, ...), "kind": (str, "classic")}.get(
        name, (get_type_hints(Options)[name], None)
    )
    read = BeforeValidator(lambda x: x if x is None and default is None else option.read(x))
    return Annotated[kind_of_value, read], key(
        option.label,
        option.help,
        default=default,
        more=option.more,
        sort=sort,
        choices=[each for each in option.choices if each != default],
        blank={"kind": "classic"}.get(name, "any" if sort == "choice" else ""),
        example=option.example,
        advanced=default is None,
    )


if TYPE_CHECKING:  # A type checker cannot see the fields of a model that is made at run time.

    class _OptionKeys(Keys, Options):
        level: str
        kind: str = "classic"

else:
    _OptionKeys = create_model("_OptionKeys", __base__=Keys, **{x: _key_for(x) for x in OPTIONS})


class Slot(_OptionKeys):
    """The puzzle that one place in a paper or a book calls for, by the options of `generate`."""

    symbols: Annotated[tuple[str, ...] | None, BeforeValidator(_symbols_of_slot)] = key(
        "Symbols",
        more="`letters`, `hex`, `shapes`, numbers as in `1-16`, or the symbols themselves.",
        default=None,
        sort="text",
        choices=["letters", "hex", "shapes", "1-16"],
        blank="digits",
        advanced=True,
    )

    if TYPE_CHECKING:

        def __init__(self, **keys: Any) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _with_a_level(cls, value: object) -> object:
        """A level may stand alone, or follow from a technique or a rating."""
        if not isinstance(value, dict):
            return {"level": value}
        implying = {name: value[name] for name in ("needs", "hardest", "rating") if name in value}
        if implying and "level" not in value:
            level = Request.parse(kind=value.get("kind"), **implying).level
            return value | {"level": level} if level else value
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.request()
        check_symbols(self.blank_grid())
        return self

    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in OPTIONS})

    def request(self) -> Request:
        """What to generate when the stock has no such puzzle."""
        return Request.parse(**self.options().given())

    def blank_grid(self) -> Grid:
        return Grid.blank(self.kind).in_symbols(self.symbols)

    def without_symbols(self) -> Self:
        return self.model_copy(update={"symbols": None}) if self.symbols else self

    def describe(self) -> str:
        kind = self.kind if self.kind != "classic" else None
        words = replace(self.options(), level=None, kind=kind).in_words()
        details = ", ".join(filter(None, (*words, " ".join(self.symbols or ()))))
        return f"{self.level} ({details})" if details else self.level


Day = Annotated[tuple[Slot, ...], BeforeValidator(listed), Field(max_length=MOST_SLOTS)]


class Week(Keys):
    mon: Day = ()
    tue: Day = ()
    wed: Day = ()
    thu: Day = ()
    fri: Day = ()
    sat: Day = ()
    sun: Day = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(slots for _, slots in self):
            raise RequestError('has no day with an issue; add one, as in mon = "easy"')
        return self

    def on(self, day: date) -> tuple[Slot, ...]:
        return (self.mon, self.tue, self.wed, self.thu, self.fri, self.sat, self.sun)[day.weekday()]


# The days that `[week]` cannot name: `[month]`, `[dates]` and a follower's `days`.

WEEKDAYS = tuple(Week.model_fields)
_NTH = ("first", "second", "third", "fourth")
OF_A_MONTH = (
    *map(str, range(1, 32)),
    "last",
    *(f"{nth}-{weekday}" for nth in (*_NTH, "last") for weekday in WEEKDAYS),
)
_SPELLINGS = {
    **dict(zip(("1st", "2nd", "3rd", "4th"), _NTH, strict=True)),
    **dict(zip(map(str.lower, calendar.day_name), WEEKDAYS, strict=True)),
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
    names, known = set(map(_spelled, listed(value))), (*WEEKDAYS, *OF_A_MONTH)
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
    for day in value:
        if (first := spellings.setdefault(place_of(day), day)) != day:
            raise RequestError(f"{first} and {day} are the same day; keep one of them")
    return {day: table[day] for day in sorted(table, key=place_of)}


Month = Annotated[
    dict[Annotated[str, BeforeValidator(_day_of_month)], Day],
    WrapValidator(partial(_each_once_in_order, lambda key: OF_A_MONTH.index(_spelled(key)))),
]
Dates = Annotated[
    dict[Date, Day],
    WrapValidator(partial(_each_once_in_order, lambda key: parse_date(key).toordinal())),
]
Days = Annotated[tuple[str, ...] | None, BeforeValidator(_days)]
