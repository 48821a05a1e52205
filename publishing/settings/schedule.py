"""A publication's schedule: the puzzles that each day of the week calls for."""

from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from gridpress.errors import RequestError
from gridpress.generating.options import OPTIONS, Options
from gridpress.generating.request import Request
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import kind_named
from publishing.settings.keys import Keys, key
from publishing.settings.values import KindName, LevelName, check_symbols, choice_of_symbols, listed

MOST_SLOTS = 12


def _symbols_of_slot(value: object, info: ValidationInfo) -> tuple[str, ...] | None:
    if value is None or "kind" not in info.data:  # A wrong kind has an error of its own.
        return None
    return symbols_for(choice_of_symbols(value), kind_named(info.data["kind"]).digits)


def _unless_set() -> Any:
    """For a key that release 1.0.0 lacked, so that its stored slots and recipes stay equal."""
    return Field(None, exclude_if=lambda value: value is None)


class Slot(Keys):
    """The puzzle that one place in a paper or a book calls for, by the options of `generate`."""

    level: LevelName
    kind: KindName = "classic"
    symmetry: str | None = None
    minutes: tuple[float, float] | None = None
    clues: tuple[int, int] | None = _unless_set()
    rating: tuple[float, float] | None = _unless_set()
    needs: str | None = _unless_set()
    hardest: str | None = _unless_set()
    without: tuple[str, ...] | None = _unless_set()
    steps: int | None = _unless_set()
    pattern: str | None = _unless_set()
    style: str | None = _unless_set()
    symbols: Annotated[tuple[str, ...] | None, BeforeValidator(_symbols_of_slot)] = key(
        "Symbols",
        more="`letters`, `hex`, `shapes`, numbers as in `1-16`, or the symbols themselves.",
        default=None,
        sort="text",
        choices=["letters", "hex", "shapes", "1-16"],
        blank="digits",
        advanced=True,
    )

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

    @field_validator(*(name for name in OPTIONS if name not in ("level", "kind")), mode="before")
    @classmethod
    def _read(cls, value: object, info: ValidationInfo) -> object:
        return None if value is None else OPTIONS[str(info.field_name)].read(value)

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
        if not any(self.days()):
            raise RequestError('has no day with an issue; add one, as in mon = "easy"')
        return self

    def days(self) -> tuple[tuple[Slot, ...], ...]:
        return self.mon, self.tue, self.wed, self.thu, self.fri, self.sat, self.sun
