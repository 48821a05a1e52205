"""A publication: its schedule and its appearance, as the editor wrote them."""

from datetime import date, datetime
from functools import lru_cache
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
    ValidationInfo,
    model_validator,
)

import gridpress
from gridpress.errors import RequestError
from gridpress.generating.request import Request, minutes_range
from gridpress.grading.levels import level_named
from gridpress.puzzle.grid import Notation
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import symbols_for
from gridpress.puzzle.symmetry import symmetry_named
from publishing.languages.captions import Captions, captions_for
from publishing.pages.layout.grid import Grid
from publishing.settings import values

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MOST_SLOTS = 12


def _listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def _language(value: str) -> str:
    return str(captions_for(value).locale).replace("_", "-")


def _width(value: object) -> str:
    values.parse_width(value)
    return str(value)


def _choice_of_symbols(value: object) -> str | tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(values.clean_text(str(symbol)) for symbol in value)
    return values.clean_text(value)


def _symbols_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:  # A wrong kind has an error of its own.
        return None
    return symbols_for(_choice_of_symbols(value), kind_named(info.data["kind"]).size)


def _by_kind(value: object) -> object:
    return {"classic": value} if isinstance(value, str) else value


Date = Annotated[date, BeforeValidator(values.parse_date)]
Slug = Annotated[str, BeforeValidator(values.parse_slug)]
Words = Annotated[str, BeforeValidator(values.clean_text)]
Name = Annotated[str, BeforeValidator(values.clean_name)]
LevelName = Annotated[str, BeforeValidator(lambda name: level_named(name).name)]
Kind = Annotated[str, AfterValidator(lambda kind: kind_named(kind).name)]


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def as_dict(self) -> dict[str, Any]:
        """Every key, ready for JSON, in a form that validates again."""
        return self.model_dump(mode="json")


class Slot(Keys):
    """The puzzle that one place on a day's page calls for."""

    level: LevelName
    kind: Kind = "classic"
    symmetry: Annotated[str, AfterValidator(symmetry_named)] | None = None
    minutes: Annotated[tuple[float, float], BeforeValidator(minutes_range)] | None = None
    symbols: Annotated[tuple[str, ...] | None, BeforeValidator(_symbols_of_slot)] = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_level_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"level": value}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.request()
        return self

    def request(self) -> Request:
        """What to generate when the stock has no such puzzle."""
        return Request.parse(**self.model_dump(exclude={"symbols"}, exclude_none=True))

    def blank_grid(self) -> Grid:
        return Grid(self.kind, symbols=self.symbols)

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
        if not any(self.days()):
            raise RequestError('has no day with an issue; add one, as in mon = "easy"')
        return self

    def days(self) -> tuple[tuple[Slot, ...], ...]:
        return self.mon, self.tue, self.wed, self.thu, self.fri, self.sat, self.sun


class Previous(Keys):
    """A puzzle from the former supplier, written in the symbols that it was printed with."""

    puzzle: str
    kind: Kind | None = None
    regions: str | None = None
    symbols: Annotated[str | tuple[str, ...], BeforeValidator(_choice_of_symbols)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_puzzle_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"puzzle": value}

    @property
    def notation(self) -> Notation:
        return Notation.of(self.puzzle, self.kind, self.regions, self.symbols)

    def blank_grid(self) -> Grid:
        notation = self.notation
        return Grid(notation.geometry.kind, symbols=notation.symbols if self.symbols else None)

    def graded(self) -> Puzzle:
        return _graded(self)


@lru_cache(maxsize=256)
def _graded(previous: Previous) -> Puzzle:
    kind, regions, symbols = previous.kind, previous.regions, previous.symbols
    return gridpress.grade(previous.puzzle, kind=kind, regions=regions, symbols=symbols)


class Show(Keys):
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


class Player(Keys):
    """The help that the player on the web gives readers."""

    check: StrictBool = True
    hints: StrictBool = True


class Publication(Keys):
    slug: Slug
    name: Name
    timezone: Annotated[str, BeforeValidator(values.parse_timezone)] = "UTC"
    public: StrictBool = False
    player: Player = Player()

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
    title: Words | None = None
    rules: Annotated[dict[Kind, Words], BeforeValidator(_by_kind)] = {}
    credit: Words = ""
    level_names: dict[LevelName, Name] = {}
    show: Show = Show()
    answer_file: StrictBool = False
    font: str | None = None
    bold_font: str | None = None

    formats: Annotated[tuple[str, ...], BeforeValidator(values.parse_formats)] = ("pdf",)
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

    def title_for(self, grid: Grid) -> str:
        return self.captions.titles[grid.kind] if self.title is None else self.title

    def rules_for(self, grid: Grid) -> str:
        """An own line is for one kind only, as it would leave out what another kind adds."""
        return self.captions.rules_for(grid, self.rules.get(grid.kind))

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()
