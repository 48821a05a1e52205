"""The desk's pages of the stock: its cover and targets, and its batches."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from app.actions import batches, stock
from app.web.api.records import Cursor
from app.web.desk.forms import SHOWN_AND_SENT, ThisForm
from app.web.pages import page, see_other
from app.web.site import ThisCall
from gridpress.generating import request as generating
from gridpress.generating.options import OPTIONS
from models.refusals import ConflictError

router = APIRouter()

LOW_COVER_DAYS = 14
BATCHES_TO_A_PAGE = 25


@router.api_route("/desk/stock", methods=SHOWN_AND_SENT)
def stock_page(call: ThisCall, form: ThisForm) -> Response:
    def keep() -> str:
        level = form.text("level", required=True)
        kept = stock.keep(call, form.text("kind") or None, level, form.number("target"))
        return f"/desk/stock?kind={kept.kind}&level={kept.level}&set=true#keep"

    form.suggest(level="medium")
    return form.submit(keep) or form.page(
        "desk/stock/stock.html",
        stock=stock.overview(call),
        low_cover=LOW_COVER_DAYS,
        served=batches.is_served(call),
    )


@router.api_route("/desk/batches", methods=SHOWN_AND_SENT)
def batches_page(
    call: ThisCall, form: ThisForm, cursor: Cursor = None, like: int | None = None
) -> Response:
    """The form may begin `like` an earlier batch, for as many as that lacks."""

    def start() -> str:
        mix = form.text("mix") or None
        count = form.optional_number("count") if mix else form.number("count")
        order = batches.read_order(count, mix, **form.texts(*OPTIONS))
        seed, priority = form.optional_number("seed"), form.optional_number("priority") or 0
        made, _ = batches.submit_order(call, order, seed, priority)
        return "/desk/batches" if mix else f"/desk/batches/{made[0].id}"

    if like is not None:
        batch = batches.report_on(call, like).batch
        typed = {"kind": batch.kind} | generating.Request.parse(**batch.request).asked().as_typed()
        form.suggest(count=batch.requested - batch.stored or batch.requested, **typed)
    form.suggest(count=100)
    found, older = batches.page_of_batches(call, BATCHES_TO_A_PAGE, cursor)
    values = {"batches": found, "older": older, "served": batches.is_served(call)}
    return form.submit(start) or form.page("desk/stock/batches.html", **values)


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
