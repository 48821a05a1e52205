"""Solving and grading the caller's own puzzles. Nothing is stored."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

import gridpress
from app.web.api.records import Options, Puzzle, left_out_if_none
from app.web.site import ThisSite
from gridpress.puzzle.grid import Notation

router = APIRouter(tags=["solving"])

_EXAMPLE = ".41....56...51...7....9.....3.2..7..89.1.7.23..4..9.1.....7....3...62...71....63."


class PuzzleOptions(Options):
    puzzle: str = Field(description="Row by row, with `.` or `0` for a blank.", examples=[_EXAMPLE])
    kind: str | None = Field(None, description="By default, the plain kind of that size.")
    regions: str | None = None
    symbols: str | list[str] | None = Field(None, max_length=100)

    @property
    def rules(self) -> dict[str, Any]:
        return self.model_dump(include={"kind", "regions", "symbols"})


class GradeOptions(PuzzleOptions):
    explain: bool = Field(False, description="Add the solve, step by step.")


class Solved(BaseModel):
    puzzle: str
    status: Literal["unique", "multiple", "none"]
    solution: str | None


class Candidate(BaseModel):
    cell: str = Field(examples=["r4c7"])
    digit: int


class Step(BaseModel):
    technique: str
    rating: float
    cells: list[str]
    houses: list[str]
    placements: list[Candidate]
    removals: list[Candidate]
    text: str


class Graded(Puzzle):
    steps: list[Step] | None = left_out_if_none("With `explain`.")


@router.post("/solve")
async def solve(site: ThisSite, options: PuzzleOptions) -> Solved:
    """A puzzle with no solution or with several is no error: `status` says so."""
    return await site.examining.run(lambda: _solve(options))


def _solve(options: PuzzleOptions) -> Solved:
    notation = Notation.of(options.puzzle, **options.rules)
    puzzle = notation.write(notation.read(options.puzzle))
    try:
        solution = gridpress.solve(puzzle, **options.rules)
    except gridpress.MultipleSolutionsError:
        return Solved(puzzle=puzzle, status="multiple", solution=None)
    except gridpress.NoSolutionError:
        return Solved(puzzle=puzzle, status="none", solution=None)
    return Solved(puzzle=puzzle, status="unique", solution=solution)


@router.post("/grade")
async def grade(site: ThisSite, options: GradeOptions) -> Graded:
    """The puzzle must have exactly one solution."""
    return await site.examining.run(lambda: _grade(options))


def _grade(options: GradeOptions) -> Graded:
    record = gridpress.grade(options.puzzle, **options.rules).as_dict()
    if options.explain:
        steps = gridpress.explain(options.puzzle, **options.rules)
        record["steps"] = [step.as_dict() for step in steps]
    return Graded(**record)
