"""The desk's first page: the stock, its cover and its targets."""

from fastapi import APIRouter, Request, Response

from app.actions.delivery import deliveries
from app.web.changes import call_by
from app.web.desk.choices import CHOICES
from app.web.desk.forms import Form, ThisForm
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.generating import request as generating
from models.pipeline.batches import unfinished_batches
from models.pipeline.dispatch import activity
from models.pipeline.presence import jobs_are_served
from models.publishing.publications import all_publications
from models.stock.targets import get_targets, set_target
from publishing.calendar.cover import stock_with_cover

router = APIRouter()

LOW_COVER_DAYS = 14


@router.get("/")
@router.get("/desk")
async def to_the_desk() -> Response:
    return see_other("/desk/")


@router.get("/desk/")
def stock_page(request: Request, site: ThisSite, form: ThisForm) -> Response:
    return _stock_page(request, site, Form(**{"level": "medium"} | form.given()))


@router.post("/desk/")
def keep_stock(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def keep() -> str:
        with form.about("level"):
            kind = form.text("kind") or None
            wanted = generating.Request.parse(form.text("level", required=True), kind=kind)
        with form.about("target"), site.engine.begin() as connection:
            set_target(connection, wanted, form.number("target"))
        return f"/desk/?kind={wanted.kind}&level={wanted.level}&set=true#keep"

    return form.submit(request, keep, lambda: _stock_page(request, site, form))


def _stock_page(request: Request, site: Site, form: Form) -> Response:
    held_up = [x for x in deliveries(call_by(site, request.state.caller)) if x.problem]
    with site.engine.connect() as connection:
        return page(
            request,
            "desk/stock/stock.html",
            shelves=stock_with_cover(connection, site.now()),
            targets=get_targets(connection),
            low_cover=LOW_COVER_DAYS,
            unfinished=unfinished_batches(connection),
            activity=activity(connection),
            served=jobs_are_served(connection),
            held_up=held_up,
            has_papers=bool(all_publications(connection)),
            choices=CHOICES,
            form=form,
        )
