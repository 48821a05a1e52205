"""The publications, and each one's month as a calendar."""

from calendar import monthrange
from datetime import date
from functools import partial

from fastapi import APIRouter, Request, Response

from app.web.changes import change_editions
from app.web.desk.forms import Form, ThisForm
from app.web.desk.papers.delivery import behind, handed_over
from app.web.guards.access import ThisCaller
from app.web.guards.own_papers import visible_publications
from app.web.pages import attachment, page, see_other
from app.web.site import Site, ThisSite
from models.database import snapshot
from models.publishing.editions import swapped_dates
from publishing.calendar.issues import DAY, days_of_month, month_range, read_month
from publishing.calendar.store import assign, read_calendar
from publishing.delivery.outstanding import outstanding_files
from publishing.pages.downloads import month_proof, month_zip
from publishing.papers import list_publications
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk/publications")


@router.get("")
def publications_page(request: Request, site: ThisSite, caller: ThisCaller) -> Response:
    with snapshot(site.engine) as connection:
        papers = visible_publications(caller, list_publications(connection))
    return page(
        request, "desk/papers/publications.html", papers=papers, behind=behind(site, caller)
    )


@router.get("/{slug}")
def month_page(
    request: Request, site: ThisSite, caller: ThisCaller, slug: str, month: str | None = None
) -> Response:
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper, now = calendar.paper(slug), site.now()
        outstanding = outstanding_files(connection, calendar, paper, now)
        swapped = swapped_dates(connection, calendar.leader.id)
    publication, today = paper.publication, paper.publication.today(now)
    nearest = min(max(today, publication.start), publication.end or date.max)
    first = read_month(month) if month else nearest.replace(day=1)
    if month and first != nearest.replace(day=1):
        # Its own month always opens, as that leads to the settings of a paper with a mistyped year.
        month_range(publication, month, now)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    return page(
        request,
        "desk/papers/month.html",
        publication=publication,
        behind=behind(site, caller, slug),
        days=days_of_month(calendar, paper, first),
        month=first,
        to_assign=len(list(calendar.upcoming(paper, last))),
        outstanding=outstanding,
        swapped=swapped,
        added="added" in request.query_params,
        saved="saved" in request.query_params,
        today=today,
        earlier=first - DAY if first > publication.start else None,
        later=last + DAY,
        formats=FORMATS,
        public_url=site.settings.public_url or str(request.base_url).rstrip("/"),
    )


@router.get("/{slug}/months/{month}/assign")
def assigning_page(request: Request, site: ThisSite, slug: str, month: str) -> Response:
    return _assigning_page(request, site, slug, month, Form())


@router.post("/{slug}/months/{month}/assign")
def assign_month(
    request: Request, site: ThisSite, caller: ThisCaller, form: ThisForm, slug: str, month: str
) -> Response:
    with snapshot(site.engine) as connection:
        publication = read_calendar(connection, slug).paper(slug).publication
    first, last = month_range(publication, month, site.now())

    def assign_all() -> str:
        own = caller.papers
        change_editions(site, partial(assign, slug=slug, through=last, confirmed=True, own=own))
        return f"/desk/publications/{slug}?month={first:%Y-%m}"

    ask = partial(_assigning_page, request, site, slug, month, form)
    return form.submit(request, assign_all, ask) if form.ticked("yes") else ask()


def _assigning_page(request: Request, site: Site, slug: str, month: str, form: Form) -> Response:
    """Puzzles leave the stock for good, so the editor is always told how many, and asked."""
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
    paper = calendar.paper(slug)
    first, last = month_range(paper.publication, month, site.now())
    if not (dates := list(calendar.upcoming(paper, last))):
        return see_other(f"/desk/publications/{slug}?month={first:%Y-%m}")
    calendar.assign(paper, last)
    return page(
        request,
        "desk/papers/assign.html",
        publication=paper.publication,
        behind=behind(site, request.state.caller, slug),
        month=first,
        dates=dates,
        puzzles=sum(each.puzzle_id is None for day in calendar.days.values() for each in day),
        form=form,
    )


@router.get("/{slug}/months/{month}/files")
def download_month(
    request: Request, site: ThisSite, slug: str, month: str, format: str = "pdf"
) -> Response:
    files = month_zip(site.engine, slug, month, format, site.now())
    return handed_over(request, site, slug, format, files)


@router.get("/{slug}/months/{month}/proof")
def download_proof(site: ThisSite, slug: str, month: str) -> Response:
    return attachment(month_proof(site.engine, slug, month, site.now()))
