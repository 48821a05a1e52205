"""Starting batches and watching them."""

import secrets
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel, Field

from app.actions.submitting import read_order, submit_order
from app.web.desk.forms import CHOICES, whole_number
from app.web.filters import Cursor
from app.web.guards.access import ThisCaller
from app.web.options import with_options
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from models.access.tokens import digest_of
from models.database import database_time
from models.pipeline import batches
from models.pipeline.presence import jobs_are_served

router = APIRouter(prefix="/desk/batches")

PAGE_SIZE = 25


@with_options(as_text=True)
class BatchForm(BaseModel):
    key: str = Field("", pattern="^[0-9a-f]{0,32}$")
    """New with every page, so that a double click starts one batch."""
    count: str = "100"
    seed: str = ""


@router.get("")
def batches_page(request: Request, site: ThisSite, cursor: Cursor = None) -> Response:
    return _batches_page(request, site, BatchForm(), int(cursor) if cursor else None)


@router.post("")
def start_batch(
    request: Request, site: ThisSite, caller: ThisCaller, form: Annotated[BatchForm, Form()]
) -> Response:
    given = {name: text.strip() for name, text in form if text and text.strip() and name != "key"}
    try:
        count = whole_number("count", form.count)
        seed = whole_number("seed", form.seed) if "seed" in given else None
        options = {name: text for name, text in given.items() if name not in ("count", "seed")}
        order = read_order(count, None, **options)
        # After the Back button, the same page may well ask for something else.
        key = f"{form.key or secrets.token_hex(16)} {digest_of(repr(given)).hex()}"
        (batch,), _ = submit_order(site.engine, order, seed, once=(caller.token.id, key))
    except RequestError as error:
        return _batches_page(request, site, form, None, str(error))
    return see_other(f"/desk/batches/{batch.id}")


def _batches_page(
    request: Request, site: Site, form: BatchForm, before: int | None, problem: str = ""
) -> Response:
    with site.engine.connect() as connection:
        found, older = batches.page_of_batches(connection, PAGE_SIZE, before)
        served = jobs_are_served(connection)
    return page(
        request,
        "desk/stock/batches.html",
        status=422 if problem else 200,
        batches=found,
        older=older,
        served=served,
        choices=CHOICES,
        typed=form.model_dump(exclude_none=True),
        key=secrets.token_hex(16),
        problem=problem,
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
