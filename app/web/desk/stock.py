"""The desk's pages of the stock: its cover and targets, its batches, and its puzzles."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from app.actions import batches, stock
from app.actions.call import Call
from app.actions.delivery import deliveries
from app.web.api.records import Cursor
from app.web.api.stock import Filters
from app.web.boards import PageBoard, board_of, step_data
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.pages import page, see_other
from app.web.site import ThisSite
from gridpress.errors import PuzzleError
from gridpress.generating import request as generating
from gridpress.generating.options import OPTIONS, minutes_range
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.refusals import ConflictError
from models.stock.puzzles import PuzzlePage
from models.stock.selection import Selection
from publishing.languages.captions import captions_for

router = APIRouter()

LOW_COVER_DAYS = 14
BATCHES_TO_A_PAGE = 25
PUZZLES_TO_A_PAGE = 24


@router.get("/")
@router.get("/desk")
async def to_the_desk() -> Response:
    return see_other("/desk/")


@router.get("/desk/")
def stock_page(request: Request, call: ThisCall, form: ThisForm) -> Response:
    return _stock_page(request, call, Form(**{"level": "medium"} | form.given()))


@router.post("/desk/")
def keep_stock(request: Request, call: ThisCall, form: ThisForm) -> Response:
    def keep() -> str:
        level = form.text("level", required=True)
        kept = stock.keep(call, form.text("kind") or None, level, form.number("target"))
        return f"/desk/?kind={kept.kind}&level={kept.level}&set=true#keep"

    return form.submit(request, keep, lambda: _stock_page(request, call, form))


def _stock_page(request: Request, call: Call, form: Form) -> Response:
    return page(
        request,
        "desk/stock/stock.html",
        stock=stock.overview(call),
        low_cover=LOW_COVER_DAYS,
        served=batches.is_served(call),
        held_up=[each for each in deliveries(call) if each.problem],
        form=form,
    )


@router.get("/desk/batches")
def batches_page(
    request: Request, call: ThisCall, cursor: Cursor = None, like: int | None = None
) -> Response:
    """The form may begin `like` an earlier batch, for as many as that lacks."""
    form = Form(count=100)
    if like is not None:
        batch = batches.report_on(call, like).batch
        typed = {"kind": batch.kind} | generating.Request.parse(**batch.request).asked().as_typed()
        form = Form(count=batch.requested - batch.stored or batch.requested, **typed)
    return _batches_page(request, call, form, cursor)


@router.post("/desk/batches")
def start_batch(request: Request, call: ThisCall, form: ThisForm) -> Response:
    def start() -> str:
        mix = form.text("mix") or None
        count = form.optional_number("count") if mix else form.number("count")
        order = batches.read_order(count, mix, **{x: form.text(x) or None for x in OPTIONS})
        seed, priority = form.optional_number("seed"), form.optional_number("priority") or 0
        made, _ = batches.submit_order(call, order, seed, priority)
        return "/desk/batches" if mix else f"/desk/batches/{made[0].id}"

    return form.submit(request, start, lambda: _batches_page(request, call, form, None))


def _batches_page(request: Request, call: Call, form: Form, cursor: str | None) -> Response:
    found, older = batches.page_of_batches(call, BATCHES_TO_A_PAGE, cursor)
    values = {"batches": found, "older": older, "served": batches.is_served(call), "form": form}
    return page(request, "desk/stock/batches.html", status=200, **values)


@router.get("/desk/batches/{batch_id}")
def batch_page(request: Request, call: ThisCall, batch_id: int) -> Response:
    report, served = batches.report_on(call, batch_id), batches.is_served(call)
    shortfall = report.batch.shortfall
    reason = shortfall and shortfall.say(lambda option: f"“{OPTIONS[option].label}”")
    return page(request, "desk/stock/batch.html", report=report, reason=reason, served=served)


@router.post("/desk/batches/{batch_id}/{action}")
def steer_batch(call: ThisCall, batch_id: int, action: Literal["cancel", "retry"]) -> Response:
    # One that has ended meanwhile is shown as it is, which says all there is to say.
    with suppress(ConflictError):
        if action == "cancel":
            batches.cancel_batches(call, [batch_id])
        else:
            batch_id = batches.retry_batches(call, [batch_id])[batch_id].id
    return see_other(f"/desk/batches/{batch_id}")


@router.get("/desk/puzzles")
def puzzles_page(request: Request, call: ThisCall, form: ThisForm) -> Response:
    found, uses = PuzzlePage([], None), dict[int, Any]()
    with form.refusing():
        after = form.read(Filters).after
        found, uses = stock.search(call, selection_of(form), PUZZLES_TO_A_PAGE, after, in_full=True)
    return page(
        request,
        "desk/puzzles/puzzles.html",
        status=form.status,
        found=[(puzzle, _board(puzzle), uses.get(puzzle.id)) for puzzle in found.puzzles],
        shown=found,
        search=search_fields(form),
        form=form,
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


@router.get("/desk/puzzles/{puzzle_id}")
def puzzle_page(request: Request, call: ThisCall, puzzle_id: int) -> Response:
    puzzle, use, printings = stock.look_up(call, puzzle_id)
    values = {"puzzle": puzzle, "board": _board(puzzle), "use": use, "printings": printings}
    words = captions_for("en").player
    return page(request, "desk/puzzles/puzzle.html", status=200, words=words, **values)


@router.get("/desk/puzzles/{puzzle_id}/steps.json")
async def steps(site: ThisSite, call: ThisCall, puzzle_id: int) -> list[dict[str, Any]]:
    """Apart from the page, as the hardest puzzles take seconds."""

    def explain() -> list[dict[str, Any]]:
        clues = Grid.of(stock.look_up(call, puzzle_id)[0])
        return [step_data(clues.constraints, step) for step in steps_of(clues)]

    return await site.examining.run(explain)
