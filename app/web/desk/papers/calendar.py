"""The publications, and each one's month as a calendar."""

from datetime import date
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from app.web.changes import change_editions
from app.web.desk.papers.delivery import behind
from app.web.downloads import attachment
from app.web.guards.access import ThisCaller
from app.web.guards.own_papers import visible_publications
from app.web.pages import page, see_other
from app.web.site import ThisSite
from models.database import snapshot
from models.refusals import UnconfirmedError
from publishing.calendar.dates import month_range, read_month
from publishing.calendar.editions import assign
from publishing.calendar.loading import read_series
from publishing.calendar.month import days_of_month
from publishing.calendar.papers import list_publications
from publishing.calendar.series import DAY
from publishing.pages.downloads import month_proof, month_zip
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk/publications")


@router.get("")
def publications_page(request: Request, site: ThisSite, caller: ThisCaller) -> Response:
    with snapshot(site.engine) as connection:
        papers = visible_publications(caller.token, list_publications(connection))
    return page(
        request, "desk/papers/publications.html", papers=papers, behind=behind(site, caller.token)
    )


@router.get("/{slug}")
def month_page(
    request: Request, site: ThisSite, caller: ThisCaller, slug: str, month: str | None = None
) -> Response:
    with snapshot(site.engine) as connection:
        series = read_series(connection, slug)
    paper, now = series.paper(slug), site.now()
    publication, today = paper.publication, paper.publication.today(now)
    nearest = min(max(today, publication.start), publication.end or date.max)
    first = read_month(month) if month else nearest.replace(day=1)
    _, last = month_range(publication, f"{first:%Y-%m}", now)
    return page(
        request,
        "desk/papers/month.html",
        publication=publication,
        behind=behind(site, caller.token, slug),
        days=days_of_month(series, paper, first),
        month=first,
        today=today,
        earlier=first - DAY if first > publication.start else None,
        later=last + DAY,
        formats=FORMATS,
        public_url=site.settings.public_url or str(request.base_url).rstrip("/"),
    )


@router.post("/{slug}/months/{month}/assign")
def assign_month(
    request: Request,
    site: ThisSite,
    caller: ThisCaller,
    slug: str,
    month: str,
    yes: Annotated[bool, Form()] = False,
) -> Response:
    with snapshot(site.engine) as connection:
        publication = read_series(connection, slug).paper(slug).publication
    first, last = month_range(publication, month, site.now())
    calendar = f"/desk/publications/{slug}?month={first:%Y-%m}"
    own = caller.token.publications
    try:
        change_editions(site, partial(assign, slug=slug, through=last, confirmed=yes, own=own))
    except UnconfirmedError as doubt:
        asked = {"doubt": doubt, "back": calendar, "behind": behind(site, caller.token, slug)}
        return page(request, "desk/papers/assign.html", status=409, **asked)
    return see_other(calendar)


@router.get("/{slug}/months/{month}/files")
def download_month(site: ThisSite, slug: str, month: str, format: str = "pdf") -> Response:
    return attachment(month_zip(site.engine, slug, month, format, site.now()))


@router.get("/{slug}/months/{month}/proof")
def download_proof(site: ThisSite, slug: str, month: str) -> Response:
    return attachment(month_proof(site.engine, slug, month, site.now()))
