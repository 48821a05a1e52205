"""What several parts of the API share. Records have the same fields as the commands' `--json`."""

from datetime import datetime
from typing import Annotated, Any, Self

from fastapi import Depends, Path, Request
from fastapi.dependencies.utils import get_flat_params
from fastapi.params import Header
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema

from gridpress.errors import RequestError, within
from gridpress.puzzle.written import CAGES, MARKS

USUAL_PAGE = 100
LARGEST_PAGE = 1000

BEARER = Depends(HTTPBearer(auto_error=False, description="From `gridpress token create NAME`."))
"""Only tells OpenAPI. `RequireToken` does the checking."""
SlugPath = Annotated[str, Path(examples=["gazette"])]


class Options(BaseModel):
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


class ProblemRecord(BaseModel):
    code: str = Field(description="What is wrong, more closely.", examples=["unknown"])
    path: list[str | int] = Field(description="The key that it is about.", examples=[["level"]])
    values: dict[str, Any] = Field(description="The numbers and names that `detail` speaks of.")
    detail: str


class Refusal(BaseModel):
    code: str = Field(description="What is wrong, for a program.", examples=["short_stock"])
    detail: str = Field(description="What is wrong, for a person to read.")
    problems: list[ProblemRecord]


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Refusal,
        "description": "401 no valid token, 403 not with this token, 404 no such thing, "
        "409 not in this state, 413 body too large, 422 a wrong option, 429 busy.",
    },
    503: {"model": Refusal, "description": "The database cannot be reached."},
}


class Record(BaseModel):
    @classmethod
    def of(cls, source: Any) -> Self:
        return cls.model_validate(source.as_dict())


def left_out_if_none(description: str) -> Any:
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Cage(BaseModel):
    sum: int
    cells: list[int]


class Mark(BaseModel):
    mark: str = Field(description="`odd`, `even`, `greater`, `white` or `black`.")
    cells: list[int] = Field(description="For `greater`, the first is the greater.")


class Clues(Record):
    """A puzzle and its rules, in the standard symbols."""

    kind: str
    puzzle: str = Field(
        description="One character per cell, row by row, with `.` for a blank. "
        "A samurai has its 369 cells without the gaps."
    )
    regions: str | None = left_out_if_none("For a jigsaw, one character per cell.")
    cages: list[Cage] | None = left_out_if_none(CAGES)
    marks: list[Mark] | None = left_out_if_none(MARKS)


class Puzzle(Clues):
    solution: str
    clues: int
    symmetry: str
    level: str
    rating: float
    rating_exact: bool = Field(description="False if `rating` is only a lower bound.")
    minutes: float | None = Field(description="A typical solver's time; classic puzzles only.")
    techniques: dict[str, int] = Field(description="The steps of each technique, easiest first.")
    fingerprint: str
    effort: float = Field(description="Orders the puzzles of one kind by the work of solving.")


class StoredPuzzle(Puzzle):
    id: int
