"""Stored puzzles on the desk: searching them, stepping through one, and playing."""

import re
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response

from app.actions import stock, tracing
from app.actions.call import Permission
from app.actions.playing import DESK_STYLE, Aid, Game, Practice, Progress, stored_game
from app.web.api.stock import Filters
from app.web.boards import PageBoard, aid_data, board_of, game_page, step_data
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.pages import see_other
from app.web.site import ThisCall, ThisSite, needs
from gridpress.errors import PuzzleError
from gridpress.formats.entries import ReadOptions, stated
from gridpress.generating.options import minutes_range
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.stock.puzzles import PuzzlePage
from models.stock.selection import Selection
from publishing.languages.captions import captions_for

router = APIRouter(prefix="/desk", dependencies=needs(Permission.READ_STOCK))

PUZZLES_TO_A_PAGE = 24


@router.get("/puzzles")
def puzzles_page(call: ThisCall, form: ThisForm) -> Response:
    found, uses = PuzzlePage([], None), dict[int, Any]()
    with form.refusing():
        after = form.read(Filters).after
        found, uses = stock.search(call, selection_of(form), PUZZLES_TO_A_PAGE, after, in_full=True)
    return form.page(
        "desk/puzzles/puzzles.html",
        found=[(puzzle, _board(puzzle), uses.get(puzzle.id)) for puzzle in found.puzzles],
        shown=found,
        search=search_fields(form),
    )


def search_fields(form: Form) -> dict[str, str]:
    """What was typed, to hand on to another page."""
    searched = Filters.model_fields.keys() - {"cursor"}
    return {name: text for name, text in form.given().items() if name in searched}


def selection_of(form: Form) -> Selection:
    selection = form.read(Filters).search()
    if selection.minutes is None:
        return selection
    # The desk shows whole minutes, and never fewer than 1, so 8-12 is all that it shows as those.
    low, high = selection.minutes
    low = 0 if low in (0.5, 1) else minutes_range(low)[0] if low else low
    return replace(selection, minutes=(low, minutes_range(high)[1]))


def _board(puzzle: Puzzle) -> PageBoard | str:
    """Or else why it cannot be drawn, as one cage in pieces must not cost a whole page."""
    try:
        return board_of(Grid.of(puzzle))
    except PuzzleError as error:
        return str(error)


@router.api_route("/trace", methods=SHOWN_AND_SENT)
def trace_page(call: ThisCall, form: ThisForm) -> Response:
    """A stored puzzle leads to its page. Any other is examined, and can then be reserved."""

    def choices() -> ReadOptions:
        return ReadOptions(None, False, stated(**form.texts("kind", "regions", "symbols")))

    def reserve() -> str:
        setter = form.text("author"), form.text("title")
        return f"/desk/puzzles/{tracing.reserve(call, form.text('asked'), choices(), *setter)}"

    if done := form.submit(reserve):
        return done
    found, offer, boards = list[tracing.Life](), None, []
    with form.refusing():
        rules, asked = choices(), form.text("asked")
        with form.about("asked"):
            try:
                found = tracing.trace(call, asked, rules) if asked else []
            except tracing.NotStoredError:
                offer = tracing.examine_offer(call, asked, rules)
                boards = list(map(board_of, (offer.entry.grid, *offer.solutions)))
                form.suggest(author=offer.entry.details.author, title=offer.entry.details.title)
    if len(found) == 1 and not form.problems:
        return see_other(f"/desk/puzzles/{found[0].puzzle.id}")
    values: dict[str, Any] = {"found": found, "offer": offer if boards else None, "boards": boards}
    values |= {"reserved": tracing.list_reserved(call), "byline": captions_for("en").byline}
    return form.page("desk/puzzles/trace.html", **values)


@router.api_route("/retire", methods=SHOWN_AND_SENT, dependencies=needs(Permission.CHANGE_STOCK))
def retiring_page(call: ThisCall, form: ThisForm) -> Response:
    ids = [int(each) for each in form.chosen("id") if re.fullmatch("[0-9]{1,15}", each)]

    def retire() -> str:
        tracing.retire(call, ids, form.text("reason"))
        return f"/desk/puzzles/{ids[0]}" if len(ids) == 1 else "/desk/puzzles"

    return form.submit(retire) or form.page("desk/puzzles/retire.html", ids=ids)


@router.get("/puzzles/{puzzle_id}")
def puzzle_page(call: ThisCall, form: ThisForm, puzzle_id: int) -> Response:
    life, captions = tracing.look_up(call, puzzle_id), captions_for("en")
    puzzle = life.puzzle
    form.suggest(author=puzzle.author, title=puzzle.title)
    values = {"life": life, "puzzle": puzzle, "board": _board(puzzle), "words": captions.player}
    byline = captions.byline(puzzle.title, puzzle.author)
    return form.page("desk/puzzles/puzzle.html", byline=byline, **values)


@router.get("/puzzles/{puzzle_id}/steps.json")
async def steps(site: ThisSite, call: ThisCall, puzzle_id: int) -> list[dict[str, Any]]:
    """Apart from the page, as the hardest puzzles take seconds."""

    def explain() -> list[dict[str, Any]]:
        clues = stored_game(call, puzzle_id).clues
        return [step_data(clues.constraints, step) for step in steps_of(clues)]

    return await site.examining.run(explain)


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
