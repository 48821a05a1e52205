"""What several parts of the API share. Records have the same fields as the commands' `--json`."""

from typing import Any, Self

from fastapi import Depends
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

LARGEST_PAGE = 1000

BEARER = Depends(HTTPBearer(auto_error=False, description="From `gridpress token create NAME`."))
"""Only tells OpenAPI. `RequireToken` does the checking."""


class Options(BaseModel):
    """A body. A misspelt option is refused, as it would otherwise be passed over in silence."""

    model_config = ConfigDict(extra="forbid", strict=True, str_max_length=2000)


class Refusal(BaseModel):
    detail: str = Field(description="What is wrong, for a person to read.")


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "model": Refusal,
        "description": "401 no valid token, 404 no such thing, 409 not in this state, "
        "413 body too large, 422 a wrong option, 429 busy.",
    },
    503: {"model": Refusal, "description": "The database cannot be reached."},
}


class Record(BaseModel):
    @classmethod
    def of(cls, source: Any) -> Self:
        return cls.model_validate(source.as_dict())


def left_out_if_none(description: str) -> Any:
    return Field(None, description=description, exclude_if=lambda value: value is None)


class Puzzle(Record):
    kind: str
    puzzle: str = Field(description="One character per cell, row by row, with `.` for a blank.")
    solution: str
    clues: int
    symmetry: str
    level: str
    rating: float
    rating_exact: bool = Field(description="False if `rating` is only a lower bound.")
    minutes: float | None = Field(description="A typical solver's time; classic puzzles only.")
    techniques: dict[str, int] = Field(description="The steps of each technique, easiest first.")
    fingerprint: str
    regions: str | None = left_out_if_none("For a jigsaw, one character per cell.")


class StoredPuzzle(Puzzle):
    id: int
