"""The player on the desk, for any puzzle and for practice."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from app.actions.practice import Practice
from app.web.games import Aid, Game, Position
from app.web.pages import see_other
from app.web.site import ThisSite
from models.stock.puzzles import get_puzzle
from publishing.settings.publication import Publication

router = APIRouter(prefix="/desk")

# Every default: English, and all aids on.
_PLAIN_STYLE = Publication.model_construct(slug="desk", name="Gridpress", start=date.min)


def _stored_game(site: ThisSite, puzzle_id: int) -> Game:
    with site.engine.connect() as connection:
        return Game.of(_PLAIN_STYLE, get_puzzle(connection, puzzle_id))


async def _practice_game(site: ThisSite, kind: str, level: str, code: str) -> Game:
    practice = Practice.parse(kind, level, code)
    return Game.of(_PLAIN_STYLE, await site.examining.run(lambda: practice.puzzle(site.engine)))


StoredGame = Annotated[Game, Depends(_stored_game)]
PracticeGame = Annotated[Game, Depends(_practice_game)]


@router.get("/puzzles/{puzzle_id}/play")
async def play_page(request: Request, game: StoredGame, puzzle_id: int) -> Response:
    return game.page(request, "desk/puzzles/play.html", puzzle_id=puzzle_id)


@router.post("/puzzles/{puzzle_id}/play/{aid}")
async def play_aid(
    site: ThisSite, game: StoredGame, aid: Aid, position: Position
) -> dict[str, Any]:
    return await site.examining.run(lambda: game.give(aid, position))


@router.get("/practice")
async def new_game(level: str | None = None, kind: str = "classic") -> Response:
    return see_other(f"/desk/{Practice.parse(kind, level).path}")


@router.get("/practice/{kind}/{level}/{code}")
async def practice_page(request: Request, game: PracticeGame) -> Response:
    return game.page(request, "desk/puzzles/play.html", puzzle_id=None)


@router.post("/practice/{kind}/{level}/{code}/{aid}")
async def practice_aid(
    site: ThisSite, game: PracticeGame, aid: Aid, position: Position
) -> dict[str, Any]:
    return await site.examining.run(lambda: game.give(aid, position))
