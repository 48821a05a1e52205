"""The player's pages: an issue, the archive, and practice."""

from typing import Annotated, Any

from babel.dates import format_skeleton
from fastapi import APIRouter, Depends, Request, Response

from app.actions.playing import LEVELS_BY_KIND, Aid, Game, Practice, Progress
from app.web.boards import aid_data, board_of, game_page
from app.web.pages import page, see_other
from app.web.public.caching import cacheable
from app.web.site import ThisSite
from publishing.calendar.issues import describe_days, read_month
from publishing.pages.look import MEDIA_TYPES
from publishing.pages.readers import (
    Issue,
    IssuePuzzle,
    NotPublishedError,
    PublicPaper,
    day_in_address,
)

router = APIRouter(prefix="/p/{slug}", include_in_schema=False)

_READING = ["GET", "HEAD"]


async def _paper(site: ThisSite, slug: str) -> PublicPaper:
    return await site.newsstand.paper(slug)


async def _spend_a_move(request: Request, site: ThisSite) -> None:
    site.allowance.spend(request.client.host if request.client else "")


ThisPaper = Annotated[PublicPaper, Depends(_paper)]
_A_MOVE = [Depends(_paper), Depends(_spend_a_move)]


@router.api_route("", methods=_READING)
async def without_the_slash(paper: ThisPaper) -> Response:
    return see_other(f"/p/{paper.publication.slug}/")


@router.api_route("/", methods=_READING)
async def today(request: Request, site: ThisSite, paper: ThisPaper, slot: int = 1) -> Response:
    """Before the first issue there is practice, so that a paper can embed the player early."""
    if not paper.dates_out(site.now()):
        return await archive(request, site, paper)
    return await issue_page(request, site, paper, "today", slot)


@router.api_route("/archive", methods=_READING)
async def archive(
    request: Request, site: ThisSite, paper: ThisPaper, month: str | None = None
) -> Response:
    now, publication = site.now(), paper.publication
    out = paper.dates_out(now)
    months = sorted({day.replace(day=1) for day in out})
    shown = read_month(month) if month else max(months, default=None)
    if month and shown not in months:
        raise NotPublishedError
    dates = [day for day in reversed(out) if day.replace(day=1) == shown]
    locale = publication.captions.locale
    response = page(
        request,
        "player/archive.html",
        publication=publication,
        words=publication.captions.player,
        days=describe_days(paper.calendar, paper.paper, dates) if dates else [],
        latest=paper.paper.number_of(out[-1]) if out else None,
        next_practice=Practice.like("classic", "easy"),
        practice_levels=LEVELS_BY_KIND,
        month=shown,
        earlier=max((each for each in months if shown and each < shown), default=None),
        later=min((each for each in months if shown and each > shown), default=None),
        day_name=lambda day: format_skeleton("MMMEd", day, locale=locale),
        month_name=lambda day: format_skeleton("yMMMM", day, locale=locale),
    )
    return cacheable(request, response, publication, now)


@router.api_route("/look/{name}", methods=_READING)
async def own_look(request: Request, site: ThisSite, paper: ThisPaper, name: str) -> Response:
    if (data := (await site.newsstand.look(paper.publication.slug)).get(name)) is None:
        raise NotPublishedError
    response = Response(data, media_type=MEDIA_TYPES[name.rpartition(".")[2]])
    return cacheable(request, response, paper.publication, site.now())


@router.get("/practice", dependencies=_A_MOVE)
async def new_game(
    site: ThisSite, paper: ThisPaper, level: str | None = None, kind: str = "classic"
) -> Response:
    practice = await site.playing.run(lambda: Practice.parse(kind, level).dealt(site.engine))
    return see_other(f"/p/{paper.publication.slug}/{practice.path}")


async def _practice_game(
    site: ThisSite, paper: ThisPaper, kind: str, level: str, code: str
) -> Game:
    practice = Practice.parse(kind, level, code)
    return Game.of(paper.publication, await site.playing.run(lambda: practice.puzzle(site.engine)))


PracticeGame = Annotated[Game, Depends(_practice_game)]


@router.get("/practice/{kind}/{level}/{code}", dependencies=_A_MOVE)
async def practice_page(request: Request, game: PracticeGame) -> Response:
    return game_page(request, game, "player/practice.html")


@router.post("/practice/{kind}/{level}/{code}/{aid}", dependencies=_A_MOVE)
async def practice_aid(
    site: ThisSite, game: PracticeGame, aid: Aid, progress: Progress
) -> dict[str, Any]:
    return await site.playing.run(lambda: aid_data(game, aid, progress))


@router.api_route("/{date}", methods=_READING)
async def issue_page(
    request: Request, site: ThisSite, paper: ThisPaper, date: str, slot: int = 1
) -> Response:
    now = site.now()
    issue = await site.newsstand.issue(paper.publication.slug, day_in_address(date))
    puzzle = _in_slot(issue, slot)
    solution = board_of(puzzle.solution) if issue.answered else None
    game = _game(issue, puzzle)
    response = game_page(
        request, game, "player/issue.html", issue=issue, slot=slot, solution=solution
    )
    return cacheable(request, response, issue.publication, now)


@router.post("/{date}/{slot}/{aid}", dependencies=_A_MOVE)
async def issue_aid(
    site: ThisSite, slug: str, date: str, slot: int, aid: Aid, progress: Progress
) -> dict[str, Any]:
    issue = await site.newsstand.issue(slug, day_in_address(date))
    game = _game(issue, _in_slot(issue, slot))
    return await site.playing.run(lambda: aid_data(game, aid, progress))


def _in_slot(issue: Issue, slot: int) -> IssuePuzzle:
    if not 1 <= slot <= len(issue.puzzles):
        raise NotPublishedError
    return issue.puzzles[slot - 1]


def _game(issue: Issue, puzzle: IssuePuzzle) -> Game:
    return Game(issue.publication, puzzle.clues, puzzle.solution.values, puzzle.level)
