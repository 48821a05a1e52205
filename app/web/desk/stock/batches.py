"""Starting batches and watching them."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from app.actions.submitting import read_order, submit_order
from app.web.desk.choices import CHOICES
from app.web.desk.forms import Form, ThisForm
from app.web.filters import Cursor
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.generating import request as generating
from gridpress.generating.options import OPTIONS
from models.database import database_time, snapshot
from models.pipeline import batches
from models.pipeline.presence import jobs_are_served
from models.refusals import ConflictError
from models.stock.targets import get_targets

router = APIRouter(prefix="/desk/batches")

PAGE_SIZE = 25


@router.get("")
def batches_page(
    request: Request, site: ThisSite, cursor: Cursor = None, like: int | None = None
) -> Response:
    form = Form(count=100)
    if like is not None:
        with site.engine.connect() as connection:
            form = _form_like(batches.get_batch(connection, like))
    return _batches_page(request, site, form, int(cursor) if cursor else None)


def _form_like(batch: batches.Batch) -> Form:
    """Its order, without what follows from the rest, and for as many as it lacks."""
    asked = generating.Request.parse(**batch.request).asked()
    return Form(
        count=batch.requested - batch.stored or batch.requested,
        **{"kind": batch.kind} | asked.as_typed(),
    )


@router.post("")
def start_batch(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def start() -> str:
        count, seed = form.number("count"), form.optional_number("seed")
        options = {name: form.text(name) or None for name in OPTIONS}
        (batch,), _ = submit_order(site.engine, read_order(count, None, **options), seed)
        return f"/desk/batches/{batch.id}"

    return form.submit(request, start, lambda: _batches_page(request, site, form, None))


def _batches_page(request: Request, site: Site, form: Form, before: int | None) -> Response:
    with site.engine.connect() as connection:
        found, older = batches.page_of_batches(connection, PAGE_SIZE, before)
        served = jobs_are_served(connection)
    return page(
        request,
        "desk/stock/batches.html",
        batches=found,
        older=older,
        served=served,
        choices=CHOICES,
        form=form,
    )


@router.get("/{batch_id}")
def batch_page(request: Request, site: ThisSite, batch_id: int) -> Response:
    with snapshot(site.engine) as connection:
        batch, served = batches.get_batch(connection, batch_id), jobs_are_served(connection)
        refilled = (each for each in get_targets(connection) if each.refill == batch)
        target = next(refilled, None)
        seconds = (
            (batch.finished_at or database_time(connection)) - batch.created_at
        ).total_seconds()
    return page(
        request, "desk/stock/batch.html", batch=batch, served=served, seconds=seconds, target=target
    )


@router.post("/{batch_id}/{action}")
def steer_batch(site: ThisSite, batch_id: int, action: Literal["cancel", "retry"]) -> Response:
    # One that has ended meanwhile is shown as it is, which says all there is to say.
    with suppress(ConflictError), site.engine.begin() as connection:
        batch_id = (batches.cancel if action == "cancel" else batches.retry)(
            connection, batch_id
        ).id
    return see_other(f"/desk/batches/{batch_id}")
