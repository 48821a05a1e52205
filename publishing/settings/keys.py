"""What the tables of a publication's file share: their base, and the types of their keys."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from gridpress.grading.levels import level_named
from gridpress.puzzle.kinds import kind_named
from publishing.settings import values


def listed(value: object) -> object:
    return value if isinstance(value, list | tuple) else [value]


def choice_of_symbols(value: object) -> str | tuple[str, ...]:
    if isinstance(value, list | tuple):
        return tuple(values.clean_text(str(symbol)) for symbol in value)
    return values.clean_text(value)


Date = Annotated[date, BeforeValidator(values.parse_date)]
Slug = Annotated[str, BeforeValidator(values.parse_slug)]
Words = Annotated[str, BeforeValidator(values.clean_text)]
Name = Annotated[str, BeforeValidator(values.clean_name)]
LevelName = Annotated[str, BeforeValidator(lambda name: level_named(name).name)]
KindName = Annotated[str, AfterValidator(lambda kind: kind_named(kind).name)]


class Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    def as_dict(self) -> dict[str, Any]:
        """Every key, ready for JSON, in a form that validates again."""
        return self.model_dump(mode="json")
