"""A publication's schedule: the puzzles that each day of the week calls for."""

from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from gridpress.errors import RequestError
from gridpress.generating.ranges import minutes_range
from gridpress.generating.request import Request
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.symbols import symbols_for
from gridpress.puzzle.symmetry import symmetry_named
from publishing.pages.layout.figure import check_symbols
from publishing.settings.keys import Keys, KindName, LevelName, choice_of_symbols, listed

MOST_SLOTS = 12


def _symbols_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:  # A wrong kind has an error of its own.
        return None
    return symbols_for(choice_of_symbols(value), kind_named(info.data["kind"]).digits)


class Slot(Keys):
    """The puzzle that one place on a day's page calls for."""

    level: LevelName
    kind: KindName = "classic"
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
        check_symbols(self.blank_grid())
        return self

    def request(self) -> Request:
        """What to generate when the stock has no such puzzle."""
        return Request.parse(**self.model_dump(exclude={"symbols"}, exclude_none=True))

    def blank_grid(self) -> Grid:
        return Grid.blank(self.kind).in_symbols(self.symbols)

    def without_symbols(self) -> Self:
        return self.model_copy(update={"symbols": None}) if self.symbols else self

    def describe(self) -> str:
        minutes = self.minutes and "{:g}-{:g} minutes".format(*self.minutes)
        kind = self.kind if self.kind != "classic" else None
        details = ", ".join(
            filter(None, (kind, self.symmetry, minutes, " ".join(self.symbols or ())))
        )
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
        if not any(self.days()):
            raise RequestError('has no day with an issue; add one, as in mon = "easy"')
        return self

    def days(self) -> tuple[tuple[Slot, ...], ...]:
        return self.mon, self.tue, self.wed, self.thu, self.fri, self.sat, self.sun
