"""What several parts of the API share. Records have the same fields as the commands' `--json`."""

from collections.abc import Callable
from datetime import datetime
from inspect import Parameter, signature
from typing import Annotated, Any, TypeVar, get_type_hints

from fastapi import Depends, Path, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Header
from fastapi.security import HTTPBearer
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    WithJsonSchema,
    create_model,
    model_validator,
)

from gridpress.errors import RequestError, within
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.rules.rule import Cage, Mark
from gridpress.puzzle.written import CAGES, MARKS
from models.stock.puzzles import StoredPuzzle

M = TypeVar("M", bound=BaseModel)
Json = dict[str, Any]
"""What a route gives its `response_model`."""

USUAL_PAGE = 100
LARGEST_PAGE = 1000

BEARER = Depends(HTTPBearer(auto_error=False, description="From `gridpress token create NAME`."))
"""Only tells OpenAPI. The guards do the checking."""
SlugPath = Annotated[str, Path(examples=["gazette"])]


class BodyOptions(BaseModel):
    """A body. A misspelt option is refused, as it would otherwise be passed over in silence."""

    model_config = ConfigDict(extra="forbid", strict=True, str_max_length=2000)


Cursor = Annotated[
    str | None, Field(pattern=r"^[0-9]{1,15}$", description="The last page's `next_cursor`.")
]
Moment = Annotated[
    datetime,
    # With +00:00, as the commands write it, where pydantic would write Z.
    PlainSerializer(datetime.isoformat, when_used="json"),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]


async def refuse_unknown_options(request: Request) -> None:
    """The same for a query: `?rol=answer` must not give the puzzle in place of the answer."""
    taken = get_flat_params(request.scope["route"].dependant)
    headers = {each.alias.lower() for each in taken if isinstance(each.field_info, Header)}
    known = {each.alias for each in taken} - request.path_params.keys()
    for name in request.query_params:
        if name.lower() in headers:
            with within(name):
                raise RequestError("send it as a header; it does nothing in the query")
        if name not in known:
            with within(name):
                raise RequestError("there is no such option", code="extra_forbidden")


class Record(BaseModel):
    """An answer. A route may give any value with these attributes or keys, or with `as_dict`."""

    model_config = ConfigDict(from_attributes=True, use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _published(cls, value: Any) -> Any:
        return value.as_dict() if hasattr(value, "as_dict") else value


def list_of(name: str, record: Any, *, paged: bool = False) -> type[Record]:
    """An answer with its records under `name`."""
    fields: dict[str, Any] = {name: list[record]}
    if paged:
        meaning = "Null at the end. Until then a page may be empty."
        fields["next_cursor"] = str | None, Field(description=meaning)
    return create_model(
        f"{record.__name__}{'Page' if paged else 'List'}", __base__=Record, **fields
    )


def extended(model: type[M], fields: dict[str, Any]) -> type[M]:
    return create_model(model.__name__, __base__=model, __doc__=model.__doc__, **fields)


def with_fields_of(real: Any, *, without: str = "") -> Callable[[type[M]], type[M]]:
    """Adds those fields of a dataclass or named tuple that the record does not define itself."""

    def field(name: str) -> Any:
        default = signature(real).parameters[name].default
        return (
            left_out_if_none()
            if default is None
            else ...
            if default is Parameter.empty
            else default
        )

    def extend(model: type[M]) -> type[M]:
        types = get_type_hints(real)
        names = [name for name in types if name not in (*model.model_fields, without)]
        return extended(model, {name: (types[name], field(name)) for name in names})

    return extend


def left_out_if_none(description: str | None = None) -> Any:
    return Field(None, description=description, exclude_if=lambda value: value is None)


class ProblemRecord(BaseModel):
    code: str = Field(description="What is wrong, more closely.", examples=["unknown"])
    path: list[str | int] = Field(description="The key that it is about.", examples=[["level"]])
    values: dict[str, Any] = Field(description="The numbers and names that `detail` speaks of.")
    detail: str


class ErrorRecord(BaseModel):
    code: str = Field(description="What is wrong, for a program.", examples=["short_stock"])
    detail: str = Field(description="What is wrong, for a person to read.")
    problems: list[ProblemRecord]


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": ErrorRecord,
        "description": "401 no valid token, 403 not with this token, 404 no such thing, "
        "409 not in this state, 413 body too large, 422 a wrong option, 429 busy.",
    },
    503: {"model": ErrorRecord, "description": "The database cannot be reached."},
}


@with_fields_of(Cage)
class CageRecord(Record):
    """Its cells count from 0, row by row."""


@with_fields_of(Mark)
class MarkRecord(Record):
    """The first cell is the greater for `greater`, a thermo's bulb, and an arrow's circle."""


class Clues(Record):
    """A puzzle and its rules, in the standard symbols."""

    kind: str
    puzzle: str
    """One character per cell, row by row, with `.` for a blank. A samurai has no gaps."""
    regions: str | None = left_out_if_none("For a jigsaw, one character per cell.")
    cages: list[CageRecord] | None = left_out_if_none(CAGES)
    marks: list[MarkRecord] | None = left_out_if_none(MARKS)


@with_fields_of(Puzzle, without="edited")
class PuzzleRecord(Clues):
    """Unless `rating_exact`, its `rating` is a lower bound. `minutes` is a typical solver's time.

    `techniques` counts its steps, and `effort` orders the puzzles of a kind by the work of solving.
    """


@with_fields_of(StoredPuzzle, without="edited")
class StoredRecord(PuzzleRecord):
    """A puzzle in the database."""
