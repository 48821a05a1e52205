"""What readers reach without a token: the feed and the player of each public publication."""

import datetime
import hashlib
import re
from functools import lru_cache
from itertools import pairwise
from typing import Annotated, Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from babel.dates import format_skeleton
from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import BaseModel, Field
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException

from app.actions.playing import LEVELS_BY_KIND, Aid, Game, Practice, Progress
from app.web.api.records import REFUSALS, Clues, SlugPath, left_out_if_none
from app.web.boards import aid_data, board_of, game_page
from app.web.counting import Play, Standing
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite, own_url, spend, spend_a_move
from gridpress.errors import GridpressError
from gridpress.puzzle.grid import Grid
from publishing.calendar.issues import DAY, read_month
from publishing.calendar.plays import at_pace
from publishing.drawing.fonts import Font
from publishing.drawing.formats import PNG_DPI, write_png
from publishing.drawing.page import INCH, Drawing
from publishing.pages.layout.grid import draw_grid
from publishing.pages.look import MEDIA_TYPES
from publishing.pages.readers import (
    Issue,
    IssuePuzzle,
    NotPublishedError,
    PublicPaper,
    day_in_address,
    listed,
)
from publishing.settings.publication import Publication

LONGEST_KEPT_SECONDS = 60


def _cacheable(
    request: Request, response: Response, publication: Publication, now: datetime.datetime
) -> Response:
    """Browsers and proxies may keep it, but never past the paper's midnight."""
    midnight = datetime.datetime.combine(
        publication.today(now) + DAY, datetime.time(), ZoneInfo(publication.timezone)
    )
    seconds = min(LONGEST_KEPT_SECONDS, max(0, int(midnight.timestamp() - now.timestamp())))
    tag = f'"{hashlib.sha256(response.body).hexdigest()[:24]}"'
    # A proxy that compresses the body makes the tag weak.
    held = request.headers.get("if-none-match", "").replace("W/", "").replace(",", " ").split()
    if tag in held or "*" in held:
        response = Response(status_code=304)
    response.headers.update({"ETag": tag, "Cache-Control": f"public, max-age={seconds}"})
    return response


# The feed: an issue as JSON, for a paper's own site or app.

feed = APIRouter(prefix="/p/{slug}", tags=["feed"])


class FeedPuzzle(Clues):
    slot: int
    number: int = Field(description="The issue's, unless the paper numbers each kind by itself.")
    solution: str | None = Field(description="Null until the next issue, or a prize closes.")
    printed_symbols: tuple[str, ...] | None = Field(description="What stands for 1, 2 and so on.")
    prize_cells: tuple[int, ...] | None = left_out_if_none("Those shaded for a competition.")
    clues: int
    level: str
    level_name: str
    rating: float
    rating_exact: bool
    minutes: float | None = Field(description="For this paper's readers, once enough have solved.")
    title: str
    byline: str = Field(description="A setter's title and name, or empty.")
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


@feed.head("/today.json", include_in_schema=False)
@feed.get("/today.json", responses=_ANSWERS)
async def latest_issue(request: Request, site: ThisSite, slug: SlugPath) -> Response:
    """The latest issue that is out, in the publication's time zone. Needs no token."""
    return await issue_of_date(request, site, slug, "today")


@feed.head("/{date}.json", include_in_schema=False)
@feed.get("/{date}.json", responses=_ANSWERS)
async def issue_of_date(
    request: Request,
    site: ThisSite,
    slug: SlugPath,
    date: Annotated[str, Path(examples=["2027-03-01"])],
) -> Response:
    """An issue from its date on. Needs no token."""
    now = site.now()
    issue = await site.cache.issue(slug, day_in_address(date))
    response = Response(_body(issue), media_type="application/json")
    return _cacheable(request, response, issue.publication, now)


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
        number=each.number,
        kind=clues.kind,
        puzzle=clues.standard,
        **clues.constraints.own_fields(),
        printed_symbols=clues.symbols,
        prize_cells=clues.prize or None,
        solution=each.solution.standard if issue.answered else None,
        clues=graded.clues,
        level=each.level,
        level_name=publication.level_name(each.level),
        rating=graded.rating,
        rating_exact=graded.rating_exact,
        minutes=at_pace(graded.minutes, issue.pace),
        title=publication.title_for(clues),
        byline=each.byline,
        rules=publication.rules_for(clues),
    )


@feed.post("/{date}/plays", responses=REFUSALS)
async def count_play(request: Request, slug: SlugPath, date: str, play: Play) -> Standing:
    """Counts a start or a solve. Needs no token."""
    site: Site = request.app.state.site
    issue = await site.cache.issue(slug, day_in_address(date))
    address = await spend(request, site, site.allowance_of_plays)
    return await site.counter.take(address, issue, _in_slot(issue, play.slot), play)


# The player: an issue, the archive, and practice.

player = APIRouter(prefix="/p/{slug}", include_in_schema=False)

_READING = ["GET", "HEAD"]


async def _paper(site: ThisSite, slug: str) -> PublicPaper:
    return await site.cache.paper(slug)


ThisPaper = Annotated[PublicPaper, Depends(_paper)]
_A_MOVE = [Depends(_paper), Depends(spend_a_move)]


@player.api_route("", methods=_READING)
async def without_the_slash(paper: ThisPaper) -> Response:
    return see_other(f"/p/{paper.publication.slug}/")


@player.api_route("/", methods=_READING)
async def today(request: Request, site: ThisSite, paper: ThisPaper, slot: int = 1) -> Response:
    """Before the first issue there is practice, so that a paper can embed the player early."""
    if not paper.dates_out(site.now()):
        return await archive(request, site, paper)
    return await issue_page(request, site, paper, "today", slot)


@player.api_route("/archive", methods=_READING)
async def archive(
    request: Request, site: ThisSite, paper: ThisPaper, month: str | None = None
) -> Response:
    now, publication = site.now(), paper.publication
    out = paper.dates_out(now)
    months = sorted({day.replace(day=1) for day in out})
    shown = read_month(month) if month else max(months, default=None)
    if month and shown not in months:
        raise NotPublishedError
    dates = [day for day in out if day.replace(day=1) == shown]
    locale = publication.captions.locale
    response = page(
        request,
        "player/archive.html",
        publication=publication,
        words=publication.captions.player,
        puzzles=listed(paper.calendar, paper.paper, dates),
        latest=max(out, default=None),
        gaps=[(later - earlier).days for later, earlier in pairwise(reversed(out))],
        next_practice=Practice.like("classic", "easy"),
        practice_levels=LEVELS_BY_KIND,
        month=shown,
        earlier=max((each for each in months if shown and each < shown), default=None),
        later=min((each for each in months if shown and each > shown), default=None),
        day_name=lambda day: format_skeleton("MMMEd", day, locale=locale),
        month_name=lambda day: format_skeleton("yMMMM", day, locale=locale),
    )
    return _cacheable(request, response, publication, now)


@player.api_route("/look/{name}", methods=_READING)
async def own_look(request: Request, site: ThisSite, paper: ThisPaper, name: str) -> Response:
    if (data := (await site.cache.look(paper.publication.slug)).get(name)) is None:
        raise NotPublishedError
    response = Response(data, media_type=MEDIA_TYPES[name.rpartition(".")[2]])
    return _cacheable(request, response, paper.publication, site.now())


@player.get("/practice", dependencies=_A_MOVE)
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


ThisGame = Annotated[Game, Depends(_practice_game)]


@player.get("/practice/{kind}/{level}/{code}", dependencies=_A_MOVE)
async def practice_page(request: Request, game: ThisGame) -> Response:
    return game_page(request, game, "player/practice.html")


@player.post("/practice/{kind}/{level}/{code}/{aid}", dependencies=_A_MOVE)
async def practice_aid(
    site: ThisSite, game: ThisGame, aid: Aid, progress: Progress
) -> dict[str, Any]:
    return await site.playing.run(lambda: aid_data(game, aid, progress))


@player.api_route("/{date}", methods=_READING)
async def issue_page(
    request: Request, site: ThisSite, paper: ThisPaper, date: str, slot: int = 1
) -> Response:
    now = site.now()
    issue = await site.cache.issue(paper.publication.slug, day_in_address(date))
    puzzle = _in_slot(issue, slot)
    solution = board_of(puzzle.solution) if issue.answered else None
    game = _game(issue, puzzle)
    recent = [
        {"date": str(each.date), "slot": each.slot, "id": each.id, "number": each.number}
        for each in issue.recent
    ]
    response = game_page(
        request,
        game,
        "player/issue.html",
        issue=issue,
        slot=slot,
        solution=solution,
        recent=recent,
        public_url=site.settings.public_url or own_url(request),
    )
    return _cacheable(request, response, issue.publication, now)


@player.api_route("/{date}/{slot}/card.png", methods=_READING, dependencies=_A_MOVE)
async def card(request: Request, site: ThisSite, slug: str, date: str, slot: int) -> Response:
    """The picture beside a link that is shared."""
    issue = await site.cache.issue(slug, day_in_address(date))
    clues = _in_slot(issue, slot).clues
    picture = await site.playing.run(lambda: _card_of(clues, issue.typeface.medium))
    response = Response(picture, media_type="image/png")
    return _cacheable(request, response, issue.publication, site.now())


@lru_cache(maxsize=64)
def _card_of(clues: Grid, font: Font) -> bytes:
    """1200 by 630 pixels, with the grid in the middle, as some apps cut a square out of it."""
    width, height, side = (pixels * INCH / PNG_DPI for pixels in (1200, 630, 570))
    marks = draw_grid(clues, side, font).at((width - side) / 2, (height - side) / 2)
    return write_png(Drawing(width, height, marks), "Sudoku")


@player.post("/{date}/{slot}/{aid}", dependencies=_A_MOVE)
async def issue_aid(
    site: ThisSite, slug: str, date: str, slot: int, aid: Aid, progress: Progress
) -> dict[str, Any]:
    issue = await site.cache.issue(slug, day_in_address(date))
    game = _game(issue, _in_slot(issue, slot))
    return await site.playing.run(lambda: aid_data(game, aid, progress))


def _in_slot(issue: Issue, slot: int) -> IssuePuzzle:
    if not 1 <= slot <= len(issue.puzzles):
        raise NotPublishedError
    return issue.puzzles[slot - 1]


def _game(issue: Issue, puzzle: IssuePuzzle) -> Game:
    return Game(issue.publication, puzzle.clues, puzzle.solution.values, puzzle.level)


# A reader whose request has failed stays in the paper's player, as a frame has no Back button.

_PHRASES = {404: "not_out", 409: "no_practice", 429: "too_many"}


def without_trailing_slash(request: Request) -> str | None:
    """The address that was meant, as mail programs and content systems add a slash."""
    meant = re.fullmatch(r"(/p/[^/]+/.*?)/+", request.scope["path"])
    if not meant or request.method not in ("GET", "HEAD"):
        return None
    return f"{quote(meant[1])}?{request.url.query}".rstrip("?")


async def readers_error_page(request: Request, status: int) -> Response | None:
    """Wholly in the paper's language. None if the address is not that of a public paper."""
    in_paper = re.match(r"/p/([^/]+)", request.scope["path"])
    publication = in_paper and await _publication(request.app.state.site, in_paper[1], status)
    if not publication:
        return None
    phrase = _PHRASES.get(status, "bad_address" if status < 500 else "unavailable")
    values = {"publication": publication, "words": publication.captions.player, "phrase": phrase}
    return page(request, "player/error.html", status=status, **values)


async def _publication(site: Site, slug: str, status: int) -> Publication | None:
    # After a 429 or a 5xx the database may be what is slow or away, so it is not asked again.
    if status != 429 and status < 500:
        try:
            return (await site.cache.paper(slug)).publication
        except NotPublishedError:
            return None
        except (SQLAlchemyError, HTTPException, GridpressError):
            pass
    paper = site.cache.last_seen(slug)
    return paper.publication if paper else None
