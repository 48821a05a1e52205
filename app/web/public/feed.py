"""The feed: an issue as JSON, for a paper's own site or app."""

import datetime
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from app.web.api.records import REFUSALS, Clues
from app.web.public.caching import cacheable
from app.web.site import ThisSite
from publishing.pages.readers import Issue, IssuePuzzle, day_in_address

router = APIRouter(prefix="/p/{slug}", tags=["feed"])

Slug = Annotated[str, Path(examples=["gazette"])]


class FeedPuzzle(Clues):
    slot: int
    solution: str | None = Field(description="Null until the date of the next issue.")
    printed_symbols: tuple[str, ...] | None = Field(description="What stands for 1, 2 and so on.")
    clues: int
    level: str
    level_name: str
    rating: float
    rating_exact: bool
    minutes: float | None
    title: str
    rules: str


class FeedIssue(BaseModel):
    publication: str
    name: str
    date: datetime.date
    number: int
    previous_date: datetime.date | None
    next_date: datetime.date | None = Field(description="Null until that issue is out.")
    puzzles: list[FeedPuzzle]


_ANSWERS: dict[int | str, dict[str, Any]] = REFUSALS | {
    200: {"model": FeedIssue},
    304: {"description": "The issue still has the ETag in `If-None-Match`."},
}


@router.head("/today.json", include_in_schema=False)
@router.get("/today.json", responses=_ANSWERS)
async def latest_issue(request: Request, site: ThisSite, slug: Slug) -> Response:
    """The latest issue that is out, in the publication's time zone. Needs no token."""
    return await issue_of_date(request, site, slug, "today")


@router.head("/{date}.json", include_in_schema=False)
@router.get("/{date}.json", responses=_ANSWERS)
async def issue_of_date(
    request: Request,
    site: ThisSite,
    slug: Slug,
    date: Annotated[str, Path(examples=["2027-03-01"])],
) -> Response:
    """An issue from its date on. Needs no token."""
    now = site.now()
    issue = await site.newsstand.issue(slug, day_in_address(date))
    response = Response(_body(issue), media_type="application/json")
    return cacheable(request, response, issue.publication, now)


@lru_cache(maxsize=64)
def _body(issue: Issue) -> str:
    return FeedIssue(
        publication=issue.publication.slug,
        name=issue.publication.name,
        date=issue.date,
        number=issue.number,
        previous_date=issue.previous_date,
        next_date=issue.next_date,
        puzzles=[_puzzle(issue, each) for each in issue.puzzles],
    ).model_dump_json()


def _puzzle(issue: Issue, each: IssuePuzzle) -> FeedPuzzle:
    publication, clues, graded = issue.publication, each.clues, each.graded
    return FeedPuzzle(
        slot=each.slot,
        kind=clues.kind,
        puzzle=clues.standard,
        **clues.constraints.own_fields(),
        printed_symbols=clues.symbols,
        solution=each.solution.standard if issue.answered else None,
        clues=graded.clues,
        level=each.level,
        level_name=publication.level_name(each.level),
        rating=graded.rating,
        rating_exact=graded.rating_exact,
        minutes=graded.minutes,
        title=publication.title_for(clues),
        rules=publication.rules_for(clues),
    )
