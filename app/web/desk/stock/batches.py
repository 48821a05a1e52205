"""Starting batches and watching them."""

from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from app.actions.submitting import read_order, submit_order
from app.web.desk.choices import CHOICES
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.filters import Cursor
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from gridpress.generating import request as generating
from gridpress.generating.options import OPTIONS
from gridpress.generating.ranges import spelled_range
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
    request = generating.Request.stored(batch.request)
    typed = {name: value for name, value in request.options().items() if value}
    usual = {
        "rating": request.is_whole_level or request.hardest,
        "clues": request.has_usual_clues or request.pattern,
        "symmetry": request.symmetry == generating.USUAL_SYMMETRY or request.pattern,
        "style": request.style == request.usual_style,
    }
    for name in typed.keys() & {"rating", "clues", "minutes"}:
        typed[name] = spelled_range(typed[name])
    typed |= {"without": ", ".join(request.without or ())}
    count = batch.requested - batch.stored or batch.requested
    return Form(count=count, **{name: each for name, each in typed.items() if not usual.get(name)})


@router.post("")
def start_batch(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def start() -> str:
        count, seed, options = form.number("count"), form.optional_number("seed"), _options(form)
        (batch,), _ = submit_order(site.engine, read_order(count, None, **options), seed)
        return f"/desk/batches/{batch.id}"

    return form.submit(request, start, lambda: _batches_page(request, site, form, None))


def _options(form: Form) -> dict[str, str]:
    """A refusal stands beside the field that, added to those before it, brings it about."""
    options = {name: form.text(name) for name in OPTIONS if form.text(name)}
    if reason := _objection(options):
        names = list(options)
        firsts = ({name: options[name] for name in names[: n + 1]} for n in range(len(names)))
        culprit = next(list(first)[-1] for first in firsts if _objection(first) == reason)
        raise FieldError({culprit: reason})
    return options


def _objection(options: dict[str, str]) -> str | None:
    try:
        generating.Request.parse(**options)
    except RequestError as error:
        return str(error)
    return None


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
