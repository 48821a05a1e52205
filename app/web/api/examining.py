"""Solving, counting, grading and hinting at the caller's own puzzles. Nothing is stored."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.actions import examining
from app.actions.call import Permission
from app.web.api.records import BodyOptions, Clues, PuzzleRecord, left_out_if_none
from app.web.site import ThisSite, needs
from gridpress.grading.hints import Hint, next_hint
from gridpress.grading.steps import Step
from gridpress.puzzle.written import WrittenPuzzle

router = APIRouter(tags=["solving"], dependencies=needs(Permission.READ_STOCK))

MOST_COUNTED = 10_000

_EXAMPLE = ".41....56...51...7....9.....3.2..7..89.1.7.23..4..9.1.....7....3...62...71....63."


class PuzzleOptions(
    BodyOptions, WrittenPuzzle, json_schema_extra={"examples": [{"puzzle": _EXAMPLE}]}
):
    pass


class WordedOptions(PuzzleOptions):
    language: str = Field("en", max_length=35, description="Of the steps.", examples=["de"])


class GradeOptions(WordedOptions):
    explain: bool = Field(False, description="Add the solve, step by step.")


class CountOptions(PuzzleOptions):
    limit: int = Field(
        MOST_COUNTED, ge=1, le=MOST_COUNTED, description="Stop at so many solutions."
    )


class HintOptions(WordedOptions):
    entries: str | None = Field(None, description="The grid so far, written as `puzzle` is.")


class Examined(Clues):
    """The puzzle as it was sent, with all its rules."""

    symbols: str | None = left_out_if_none("Those of `puzzle`, if not the standard ones.")


class Solved(Examined):
    status: examining.Uniqueness
    solution: str | None


class Counted(Examined):
    solutions: int
    exact: bool = Field(description="False if the count stopped at `limit`.")


class Hinted(BaseModel):
    hint: Hint | None = Field(description="Null once the grid is full.")


class MadeKind(BaseModel):
    kind: str
    levels: list[str]
    clues: dict[str, list[int]] = Field(description="By level, the usual fewest and most.")


class Graded(PuzzleRecord):
    steps: list[Step] | None = left_out_if_none("With `explain`.")


@router.get("/kinds")
async def kinds() -> list[MadeKind]:
    """The kinds that can be generated. Any other shape and rules can be solved and graded."""
    return [MadeKind(**each) for each in examining.kinds()]


@router.post("/solve")
async def solve(site: ThisSite, options: PuzzleOptions) -> Solved:
    """A puzzle with no solution or with several is no error: `status` says so."""
    return Solved(**await site.examining.run(lambda: examining.solve(options.grid())[0]))


@router.post("/count")
async def count(site: ThisSite, options: CountOptions) -> Counted:
    """How many grids fit the clues."""
    return Counted(
        **await site.examining.run(lambda: examining.count(options.grid(), options.limit))
    )


@router.post("/grade")
async def grade(site: ThisSite, options: GradeOptions) -> Graded:
    """The puzzle must have exactly one solution."""
    language = options.language if options.explain else None
    return Graded(**await site.examining.run(lambda: examining.grade(options.grid(), language)))


@router.post("/hint")
async def hint(site: ThisSite, options: HintOptions) -> Hinted:
    """The next digit, and the steps that lead to it. A wrong entry is refused, by its cell."""
    return await site.examining.run(lambda: _hint(options))


def _hint(options: HintOptions) -> Hinted:
    clues = options.grid()
    filled = clues if options.entries is None else clues.reading(options.entries)
    return Hinted(hint=next_hint(clues, filled.values, options.language))
