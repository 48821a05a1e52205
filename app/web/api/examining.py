"""Solving, counting, grading and hinting at the caller's own puzzles. Nothing is stored."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from app.actions.examining import Status, count_record, graded_record, solve_grid
from app.web.api.records import Options, Puzzle, left_out_if_none
from app.web.site import ThisSite
from gridpress.grading.grade import grade_grid
from gridpress.grading.hints import Hint, next_hint
from gridpress.grading.steps import Step, steps_of
from gridpress.puzzle.written import WrittenPuzzle

router = APIRouter(tags=["solving"])

MOST_COUNTED = 10_000

_EXAMPLE = ".41....56...51...7....9.....3.2..7..89.1.7.23..4..9.1.....7....3...62...71....63."


class PuzzleOptions(Options, WrittenPuzzle, json_schema_extra={"examples": [{"puzzle": _EXAMPLE}]}):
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


class Solved(BaseModel):
    puzzle: str
    status: Status
    solution: str | None


class Counted(BaseModel):
    puzzle: str
    solutions: int
    exact: bool = Field(description="False if the count stopped at `limit`.")


class Hinted(BaseModel):
    hint: Hint | None = Field(description="Null once the grid is full.")


class Graded(Puzzle):
    steps: list[Step] | None = left_out_if_none("With `explain`.")


@router.post("/solve")
async def solve(site: ThisSite, options: PuzzleOptions) -> Solved:
    """A puzzle with no solution or with several is no error: `status` says so."""
    return Solved(**await site.examining.run(lambda: solve_grid(options.grid()).as_dict()))


@router.post("/count")
async def count(site: ThisSite, options: CountOptions) -> Counted:
    """How many grids fit the clues."""
    return Counted(**await site.examining.run(lambda: count_record(options.grid(), options.limit)))


@router.post("/grade")
async def grade(site: ThisSite, options: GradeOptions) -> Graded:
    """The puzzle must have exactly one solution."""
    return await site.examining.run(lambda: _grade(options))


def _grade(options: GradeOptions) -> Graded:
    grid = options.grid()
    steps = steps_of(grid, options.language) if options.explain else None
    return Graded(**graded_record(grade_grid(grid), steps))


@router.post("/hint")
async def hint(site: ThisSite, options: HintOptions) -> Hinted:
    """The next digit, and the steps that lead to it. A wrong entry is refused, by its cell."""
    return await site.examining.run(lambda: _hint(options))


def _hint(options: HintOptions) -> Hinted:
    clues = options.grid()
    filled = clues if options.entries is None else clues.reading(options.entries)
    return Hinted(hint=next_hint(clues, filled.values, options.language))
