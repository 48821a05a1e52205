"""A paper's schedule: the slots that each day of the week, of the month or of the year has."""

import calendar
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Self, get_type_hints

from pydantic import (
    BeforeValidator,
    Field,
    StrictInt,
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
from publishing.settings.values import (
    Date,
    check_symbols,
    choice_of_symbols,
    clean_text,
    listed,
    parse_date,
)

MOST_SLOTS = 12
MOST_DATES = 1000
_MOST_WORDS = 1000
_MOST_PRIZE_CELLS = 8
"""No kind is made with fewer blanks."""
_AT_HAND = object()


def _symbols_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:  # A wrong kind has an error of its own.
        return None
    return symbols_for(choice_of_symbols(value), kind_named(info.data["kind"]).digits)


def _words_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:
        return None
    size = kind_named(info.data["kind"]).digits
    words = [unicodedata.normalize("NFC", clean_text(each)).upper() for each in listed(value)]
    if not 0 < len(words) <= _MOST_WORDS:
        raise RequestError(f"has {len(words):,} words; give 1 to {_MOST_WORDS:,}")
    for word in words:
        if len(word) != size or not word.isalpha():
            raise RequestError(f"{word[:40]!r} must have {size} letters, and nothing else")
        if twice := [letter for letter in word if word.count(letter) > 1]:
            raise RequestError(f"{word!r} has {twice[0]} twice, and no row can")
    return tuple(words)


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
    word: Annotated[tuple[str, ...] | None, BeforeValidator(_words_of_slot)] = key(
        "Word",
        "A row or a diagonal of the answer spells it. Several are used in turn.",
        more="Its letters, all different, take the place of the digits.",
        default=None,
        sort="list",
        example="TRIANGLES",
        advanced=True,
    )
    prize: Annotated[StrictInt, Field(ge=1, le=_MOST_PRIZE_CELLS)] | None = key(
        "Prize cells",
        "So many blanks from the end of the solve are shaded, for a competition.",
        more="The player then has no Check and no Hint until the answer is out.",
        default=None,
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
    def _check(self, info: ValidationInfo) -> Self:
        if info.context is not _AT_HAND:
            self.request()
        kind = kind_named(self.kind)
        if self.word and self.symbols:
            words = "{@word} brings its own letters; leave out {@symbols}"
            raise RequestError(words, code="contradiction", at="word")
        if self.word and kind.counts_digits:
            raise RequestError(f"a {kind.name} needs digits, as its rules use them", at="word")
        if self.prize and (kind.extra_houses or "even" in kind.marks):
            raise RequestError(f"a {kind.name} has shaded cells of its own", at="prize")
        check_symbols(self.blank_grid())
        return self

    @classmethod
    def at_hand(cls, **keys: Any) -> Self:
        """For a puzzle that is chosen already, which may be like none that can be generated."""
        return cls.read(keys, context=_AT_HAND)

    @property
    def can_be_generated(self) -> bool:
        try:
            return bool(self.request())
        except RequestError:
            return False

    def options(self) -> Options:
        return Options(**{name: getattr(self, name) for name in OPTIONS})

    def request(self) -> Request:
        """What to generate when the stock has no such puzzle."""
        return Request.parse(**self.options().given())

    def blank_grid(self) -> Grid:
        symbols = sorted(self.word[0], key=_alphabetical) if self.word else self.symbols
        grid = Grid.blank(self.kind).in_symbols(symbols)
        return replace(grid, has_word=bool(self.word), prize=tuple(range(self.prize or 0)))

    def is_in(self, symbols: Sequence[str] | None) -> bool:
        """Whether it is printed in these. The order of a word's letters depends on the puzzle."""
        return set(symbols or ()) == set(self.word[0]) if self.word else symbols == self.symbols

    def in_turn(self, number: int) -> Self:
        """With just one of its words: the one for its puzzle of this number, from 0."""
        words = self.word or ()
        return self.model_copy(update={"word": (words[number % len(words)],)}) if words else self

    @property
    def lettering(self) -> object:
        """All that is added to its puzzle in print."""
        return (self.symbols, self.word, self.prize) if self.word or self.prize else self.symbols

    def without_symbols(self) -> Self:
        """Or word, or prize. What is left chooses its puzzle."""
        plain = dict.fromkeys(("symbols", "word", "prize"))
        return self.model_copy(update=plain) if self.lettering else self

    def describe(self) -> str:
        kind = self.kind if self.kind != "classic" else None
        words = replace(self.options(), level=None, kind=kind).in_words()
        prize = f"prize {self.prize}" if self.prize else ""
        details = ", ".join(
            filter(None, (*words, " ".join(self.symbols or self.word or ()), prize))
        )
        return f"{self.level} ({details})" if details else self.level


Day = Annotated[tuple[Slot, ...], BeforeValidator(listed), Field(max_length=MOST_SLOTS)]


def _alphabetical(letter: str) -> str:
    """An accent puts a letter just after the plain one."""
    return unicodedata.normalize("NFD", letter)


def with_words_in_turn(
    days: Sequence[tuple[Slot, ...]], index: int, rounds: int
) -> tuple[Slot, ...]:
    """The slots of one of these days, after so many rounds of them all, each with one word.

    Slots that have the same list of words share its turns.
    """
    if not any(slot.word for slot in days[index]):
        return days[index]
    lists, before = [slot.word for day in days for slot in day], sum(map(len, days[:index]))
    return tuple(
        slot.in_turn(rounds * lists.count(slot.word) + lists[:place].count(slot.word))
        for place, slot in enumerate(days[index], before)
    )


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
