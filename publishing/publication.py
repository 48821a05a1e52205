"""A publication: its schedule and its appearance, as the editor wrote them."""

from datetime import date, datetime
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    model_validator,
)

from gridpress.errors import RequestError
from gridpress.geometry import geometry_of
from gridpress.levels import level_named
from gridpress.request import Request, minutes_range
from gridpress.symmetry import symmetry_named
from publishing import fields
from publishing.captions import Captions, captions_for

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MOST_SLOTS = 12


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _language(value: str) -> str:
    return str(captions_for(value).locale).replace("_", "-")


def _width(value: object) -> str:
    fields.parse_width(value)
    return str(value)


def _symbols(value: object) -> object:
    return list("".join(fields.clean_text(value).split())) if isinstance(value, str) else value


Date = Annotated[date, BeforeValidator(fields.parse_date)]
Slug = Annotated[str, BeforeValidator(fields.parse_slug)]
Words = Annotated[str, BeforeValidator(fields.clean_text)]
Name = Annotated[str, BeforeValidator(fields.clean_name)]
LevelName = Annotated[str, BeforeValidator(lambda name: level_named(name).name)]
Kind = Annotated[str, AfterValidator(lambda kind: geometry_of(kind).kind)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def as_dict(self) -> dict[str, Any]:
        """Every key, ready for JSON, in a form that validates again."""
        return self.model_dump(mode="json")


class Slot(Table):
    """The puzzle that one place on a day's page calls for."""

    level: LevelName
    kind: Kind = "classic"
    symmetry: Annotated[str, AfterValidator(symmetry_named)] | None = None
    minutes: Annotated[tuple[float, float], BeforeValidator(minutes_range)] | None = None
    symbols: Annotated[tuple[Name, ...], BeforeValidator(_symbols)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_level_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"level": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.request()
        size = geometry_of(self.kind).size
        if self.symbols is not None and not len(self.symbols) == len(set(self.symbols)) == size:
            raise RequestError(f"symbols must be {size} different characters")
        return self

    def request(self) -> Request:
        """What to generate when the stock has no such puzzle."""
        return Request.parse(**self.model_dump(exclude={"symbols"}, exclude_none=True))

    def without_symbols(self) -> Self:
        return self.model_copy(update={"symbols": None}) if self.symbols else self

    def describe(self) -> str:
        minutes = self.minutes and "{:g}-{:g} minutes".format(*self.minutes)
        kind = self.kind if self.kind != "classic" else None
        details = ", ".join(
            filter(None, (kind, self.symmetry, minutes, " ".join(self.symbols or ())))
        )
        return f"{self.level} ({details})" if details else self.level


Day = Annotated[tuple[Slot, ...], BeforeValidator(_listed), Field(max_length=MOST_SLOTS)]


class Week(Table):
    mon: Day = ()
    tue: Day = ()
    wed: Day = ()
    thu: Day = ()
    fri: Day = ()
    sat: Day = ()
    sun: Day = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not any(self.days()):
            raise RequestError('has no day with an issue; add one, as in mon = "easy"')
        return self

    def days(self) -> tuple[tuple[Slot, ...], ...]:
        return self.mon, self.tue, self.wed, self.thu, self.fri, self.sat, self.sun


class Previous(Table):
    """A puzzle from the former supplier."""

    puzzle: str
    kind: Kind = "classic"
    symbols: Annotated[tuple[Name, ...], BeforeValidator(_symbols)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_puzzle_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"puzzle": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        Slot(level="easy", kind=self.kind, symbols=self.symbols)
        return self


class Show(Table):
    """The parts of the artwork, each of which can be switched off."""

    name: StrictBool = True
    title: StrictBool = True
    number: StrictBool = True
    date: StrictBool = True
    level: StrictBool = True
    stars: StrictBool = True
    grid: StrictBool = True
    rules: StrictBool = True
    credit: StrictBool = True
    answer: StrictBool = True


class Publication(Table):
    slug: Slug
    name: Name
    timezone: Annotated[str, BeforeValidator(fields.parse_timezone)] = "UTC"
    public: StrictBool = False

    start: Date
    end: Date | None = None
    first_number: Annotated[StrictInt, Field(ge=1, le=10**6)] = 1
    previous: Annotated[
        tuple[Previous, ...], BeforeValidator(_listed), Field(max_length=MOST_SLOTS)
    ] = ()
    skip: Annotated[tuple[Date, ...], BeforeValidator(_listed)] = ()
    week: Week | None = None
    follows: Slug | None = None

    language: Annotated[str, AfterValidator(_language)] = "en"
    width: Annotated[str, BeforeValidator(_width)] = "3.25in"
    title: Words = "Sudoku"
    rules: Words | None = None
    credit: Words = ""
    level_names: dict[LevelName, Name] = {}
    show: Show = Show()
    answer_file: StrictBool = False
    font: str | None = None
    bold_font: str | None = None

    formats: Annotated[tuple[str, ...], BeforeValidator(fields.parse_formats)] = ("pdf",)
    deliver_to: Annotated[str, Field(min_length=1)] | None = None
    days_ahead: Annotated[StrictInt, Field(ge=1, le=366)] = 7

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set
        problems = {
            "week: is missing; give a [week] table, or follows = SLUG": (
                self.week is None and self.follows is None
            ),
            "follows: stands in place of [week]; give only one of them": self.week and self.follows,
            "follows: names the publication itself": self.follows == self.slug,
            f"end: must not be before start, {self.start}": self.end and self.end < self.start,
            "timezone: is required for a public publication, to decide when a puzzle may be seen": (
                self.public and "timezone" not in given
            ),
            "previous: is required when first_number is above 1; list the former supplier's last "
            "puzzles, or write previous = []": self.first_number > 1 and "previous" not in given,
            "bold_font: needs font as well": self.bold_font and not self.font,
        }
        if problem := next((message for message, found in problems.items() if found), None):
            raise RequestError(problem)
        return self

    @property
    def captions(self) -> Captions:
        return captions_for(self.language)

    def level_name(self, level: str) -> str:
        return self.level_names.get(level, self.captions.levels[level])

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()
