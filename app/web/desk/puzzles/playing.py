"""The player on the desk, for any puzzle and for practice."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from app.actions.playing import DESK_STYLE, Aid, Game, Practice, Progress, stored_game
from app.web.boards import aid_data, game_page
from app.web.changes import ThisCall
from app.web.pages import see_other
from app.web.site import ThisSite

router = APIRouter(prefix="/desk")


def _stored_game(call: ThisCall, puzzle_id: int) -> Game:
    return stored_game(call, puzzle_id)


async def _practice_game(site: ThisSite, kind: str, level: str, code: str) -> Game:
    practice = Practice.parse(kind, level, code)
    return Game.of(DESK_STYLE, await site.examining.run(lambda: practice.puzzle(site.engine)))


StoredGame = Annotated[Game, Depends(_stored_game)]
PracticeGame = Annotated[Game, Depends(_practice_game)]


@router.get("/puzzles/{puzzle_id}/play")
async def play_page(request: Request, game: StoredGame, puzzle_id: int) -> Response:
    return game_page(request, game, "desk/puzzles/play.html", puzzle_id=puzzle_id)


@router.post("/puzzles/{puzzle_id}/play/{aid}")
async def play_aid(
    site: ThisSite, game: StoredGame, aid: Aid, progress: Progress
) -> dict[str, Any]:
    return await site.examining.run(lambda: aid_data(game, aid, progress))


@router.get("/practice")
async def new_game(site: ThisSite, level: str | None = None, kind: str = "classic") -> Response:
    practice = await site.examining.run(lambda: Practice.parse(kind, level).dealt(site.engine))
    return see_other(f"/desk/{practice.path}")


@router.get("/practice/{kind}/{level}/{code}")
async def practice_page(request: Request, game: PracticeGame) -> Response:
    return game_page(request, game, "desk/puzzles/play.html", puzzle_id=None)


@router.post("/practice/{kind}/{level}/{code}/{aid}")
async def practice_aid(
    site: ThisSite, game: PracticeGame, aid: Aid, progress: Progress
) -> dict[str, Any]:
    return await site.examining.run(lambda: aid_data(game, aid, progress))
