"""The desk's first page: the stock, its cover and its targets."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.web.desk.forms import CHOICES, whole_number
from app.web.desk.papers.delivery import behind
from app.web.pages import page, see_other
from app.web.site import Site, ThisSite
from gridpress.errors import RequestError
from gridpress.generating import request as generating
from models.pipeline.batches import unfinished_batches
from models.pipeline.dispatch import activity
from models.pipeline.presence import jobs_are_served
from models.stock.shelves import set_target
from publishing.stock.demand import stock_with_cover

router = APIRouter()

LOW_COVER_DAYS = 14

Text = Annotated[str, Form()]


@router.get("/")
@router.get("/desk")
async def to_the_desk() -> Response:
    return see_other("/desk/")


@router.get("/desk/")
def stock_page(request: Request, site: ThisSite) -> Response:
    return _stock_page(request, site, {})


@router.post("/desk/")
def keep_stock(
    request: Request, site: ThisSite, kind: Text = "", level: Text = "", target: Text = ""
) -> Response:
    try:
        wanted = generating.Request.parse(level, kind=kind)
        with site.engine.begin() as connection:
            set_target(connection, wanted, whole_number("target", target))
    except RequestError as error:
        typed = {"kind": kind, "level": level, "target": target}
        return _stock_page(request, site, typed, str(error))
    return see_other("/desk/")


def _stock_page(request: Request, site: Site, typed: dict[str, str], problem: str = "") -> Response:
    held_up = behind(site, request.state.caller.token)
    with site.engine.connect() as connection:
        return page(
            request,
            "desk/stock/stock.html",
            status=422 if problem else 200,
            shelves=stock_with_cover(connection, site.now()),
            low_cover=LOW_COVER_DAYS,
            unfinished=unfinished_batches(connection),
            activity=activity(connection),
            served=jobs_are_served(connection),
            held_up=held_up,
            choices=CHOICES,
            typed=typed,
            problem=problem,
        )
