"""A publication: its schedule and its appearance, as the editor wrote them."""

from datetime import date, datetime
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, StrictBool, StrictInt, model_validator

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.languages.captions import Captions, captions_for
from publishing.settings import values
from publishing.settings.addresses import Address, Written, addresses_of, parse_deliver_to
from publishing.settings.file_names import parse_file_name
from publishing.settings.keys import Date, Keys, KindName, LevelName, Name, Slug, Words, listed
from publishing.settings.previous import Previous
from publishing.settings.schedule import MOST_SLOTS, Slot, Week
from publishing.settings.special_days import WEEKDAYS, Dates, Days, Month, names_in_month, names_of


def _language(value: str) -> str:
    return str(captions_for(value).locale).replace("_", "-")


def _width(value: object) -> str:
    values.parse_width(value)
    return str(value)


def _height(value: object) -> str:
    values.parse_height(value)
    return str(value)


def _by_kind(value: object) -> object:
    return {"classic": value} if isinstance(value, str) else value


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
    tips: StrictBool = True
    notes: StrictBool = True
    credit: StrictBool = True
    answer: StrictBool = True


class Player(Keys):
    """The help that the player on the web gives readers, and its colour."""

    check: StrictBool = True
    hints: StrictBool = True
    color: Annotated[str, BeforeValidator(values.parse_color)] | None = None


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
        tuple[Previous, ...], BeforeValidator(listed), Field(max_length=MOST_SLOTS)
    ] = ()
    skip: Annotated[tuple[Date, ...], BeforeValidator(listed)] = ()
    week: Week | None = None
    every: Annotated[StrictInt, Field(ge=1, le=52)] = 1
    month: Month = Field(default_factory=dict)
    dates: Dates = Field(default_factory=dict)
    follows: Slug | None = None
    days: Days = None

    language: Annotated[str, AfterValidator(_language)] = "en"
    width: Annotated[str, BeforeValidator(_width)] = "3.25in"
    height: Annotated[str, BeforeValidator(_height)] | None = None
    title: Words | None = None
    rules: Annotated[dict[KindName, Words], BeforeValidator(_by_kind)] = Field(default_factory=dict)
    credit: Words = ""
    level_names: dict[LevelName, Name] = Field(default_factory=dict)
    show: Show = Show()
    answer_file: StrictBool = False
    font: str | None = None
    bold_font: str | None = None
    logo: str | None = None
    printing_condition: Annotated[str, BeforeValidator(values.parse_condition)] | None = None

    formats: Annotated[tuple[str, ...], BeforeValidator(values.parse_formats)] = ("pdf",)
    file_name: Annotated[str, BeforeValidator(parse_file_name)] | None = None
    deliver_to: Annotated[
        Written | tuple[Written, ...] | None, BeforeValidator(parse_deliver_to)
    ] = None
    days_ahead: Annotated[StrictInt, Field(ge=1, le=366)] = 7

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = self.model_fields_set
        tables = [f"[{key}]" for key in ("week", "month", "dates") if getattr(self, key)]
        problems = {
            "week: is missing; give a [week] table, a [month] table, or follows = SLUG": not (
                self.week or self.follows or any((*self.month.values(), *self.dates.values()))
            ),
            f"follows: stands in place of {' and '.join(tables)}; give only one of them": (
                tables and self.follows
            ),
            "every: counts the weeks in which [week] holds, so it needs that table": (
                self.every > 1 and not self.week
            ),
            "days: chooses among a leader's days, so it needs follows; a paper's own days are "
            "those of its [week] and [month]": self.days and not self.follows,
            "follows: names the publication itself": self.follows == self.slug,
            f"end: must not be before start, {self.start}": self.end and self.end < self.start,
            "timezone: is required for a public publication, to decide when a puzzle may be seen": (
                self.public and "timezone" not in given
            ),
            "previous: is required when first_number is above 1; list the former supplier's last "
            "puzzles, or write previous = []": self.first_number > 1 and "previous" not in given,
            "height: is for a page of grids; leave out show.grid = false": (
                self.height and not self.show.grid
            ),
            "bold_font: needs font as well": self.bold_font and not self.font,
        }
        if problem := next((message for message, found in problems.items() if found), None):
            raise RequestError(problem)
        return self

    @property
    def captions(self) -> Captions:
        return captions_for(self.language)

    @property
    def addresses(self) -> tuple[Address, ...]:
        return addresses_of(self.deliver_to)

    def slots_on(self, day: date) -> tuple[Slot, ...]:
        """What its own schedule calls for, whether or not the paper appears on that date."""
        return self.dates[day] if day in self.dates else self.usual_slots_on(day)

    def usual_slots_on(self, day: date) -> tuple[Slot, ...]:
        """The same, but for `[dates]`."""
        for name in names_in_month(day) if self.month else ():
            if name in self.month:
                return self.month[name]
        weeks = ((day - self.start).days + self.start.weekday()) // 7
        return self.week.days()[day.weekday()] if self.week and weeks % self.every == 0 else ()

    def takes(self, day: date) -> bool:
        """Whether `days` lets it print its leader's puzzles of this date."""
        return self.days is None or any(name in self.days for name in names_of(day))

    @property
    def goes_by_months(self) -> bool:
        return bool(self.month or set(self.days or ()).difference(WEEKDAYS))

    @property
    def condition(self) -> str:
        """The printing condition that its PDFs name: by default, the newsprint of its continent."""
        in_america = self.timezone.startswith(("America/", "US/", "Canada/"))
        return self.printing_condition or ("CGATS TR 002" if in_america else "IFRA26")

    def level_name(self, level: str) -> str:
        return self.level_names.get(level, self.captions.levels[level])

    def title_for(self, grid: Grid) -> str:
        return self.captions.titles[grid.kind] if self.title is None else self.title

    def rules_for(self, grid: Grid) -> str:
        """An own line is for one kind only, as it would leave out what another kind adds."""
        return self.captions.rules_for(grid, self.rules.get(grid.kind))

    def today(self, now: datetime) -> date:
        return now.astimezone(ZoneInfo(self.timezone)).date()
