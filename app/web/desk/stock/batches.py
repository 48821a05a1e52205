"""Starting batches and watching them."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from app.actions.submitting import read_order, submit_order
from app.web.desk.choices import CHOICES
from app.web.desk.forms import Form, ThisForm
from app.web.filters import Cursor
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.generating.options import OPTIONS
from models.database import database_time
from models.pipeline import batches
from models.pipeline.presence import jobs_are_served

router = APIRouter(prefix="/desk/batches")

PAGE_SIZE = 25


@router.get("")
def batches_page(request: Request, site: ThisSite, cursor: Cursor = None) -> Response:
    form = Form(level="medium", count=100)
    return _batches_page(request, site, form, int(cursor) if cursor else None)


@router.post("")
def start_batch(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def start() -> str:
        options = {name: form.text(name) or None for name in OPTIONS}
        order = read_order(form.number("count"), None, **options)
        (batch,), _ = submit_order(site.engine, order, form.optional_number("seed"))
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
    with site.engine.connect() as connection:
        batch, served = batches.get_batch(connection, batch_id), jobs_are_served(connection)
        seconds = (
            (batch.finished_at or database_time(connection)) - batch.created_at
        ).total_seconds()
    return page(request, "desk/stock/batch.html", batch=batch, served=served, seconds=seconds)


@router.post("/{batch_id}/{action}")
def steer_batch(site: ThisSite, batch_id: int, action: Literal["cancel", "retry"]) -> Response:
    with site.engine.begin() as connection:
        batch = (batches.cancel if action == "cancel" else batches.retry)(connection, batch_id)
    return see_other(f"/desk/batches/{batch.id}")
