"""A paper's one list of the files that must go again."""

from fastapi import APIRouter, Request, Response

from app.web.desk.forms import ThisForm
from app.web.desk.papers.delivery import behind
from app.web.guards.access import ThisCaller
from app.web.pages import attachment, page, see_other
from app.web.site import ThisSite
from models.database import snapshot
from models.publishing.editions import changes_of
from models.publishing.outstanding import mark_resent, record_downloads, unmark_resent
from models.refusals import NotFoundError
from publishing.calendar.store import read_calendar
from publishing.delivery.outstanding import outstanding_files
from publishing.pages.artwork import artwork_for
from publishing.pages.downloads import Download, zipped

router = APIRouter(prefix="/desk/publications/{slug}/outstanding")


@router.get("")
def outstanding_page(request: Request, site: ThisSite, caller: ThisCaller, slug: str) -> Response:
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        outstanding = outstanding_files(connection, calendar, calendar.paper(slug), site.now())
    return page(
        request,
        "desk/papers/outstanding.html",
        publication=calendar.paper(slug).publication,
        behind=behind(site, caller, slug),
        outstanding=outstanding,
    )


@router.get("/files")
def download_outstanding(site: ThisSite, slug: str) -> Response:
    """All that is sent by hand, with a note of what is to be withdrawn."""
    with snapshot(site.engine) as connection:
        calendar = read_calendar(connection, slug)
        paper = calendar.paper(slug)
        if not (files := outstanding_files(connection, calendar, paper, site.now()).by_hand):
            return see_other(f"/desk/publications/{slug}/outstanding")
        wanted = {file.name: (file.page, file.extension) for file in files if file.page}
        artwork = artwork_for(connection, paper, [page for page, _ in wanted.values()])
    contents = {name: artwork.file(*file) for name, file in wanted.items()}
    if withdrawn := [f"{file.name}\r\n" for file in files if not file.page]:
        contents["withdraw these.txt"] = "".join(withdrawn).encode()
    with site.engine.begin() as connection:
        taken = [(*page.place, extension) for page, extension in wanted.values()]
        record_downloads(connection, slug, taken)
    return attachment(Download(f"{slug}-send-again.zip", zipped(contents)))


@router.post("")
def mark_as_sent(site: ThisSite, form: ThisForm, slug: str) -> Response:
    change = form.number("change")
    with site.engine.begin() as connection:
        calendar = read_calendar(connection, slug)
        if change not in (each.id for each in changes_of(connection, calendar.leader.id)):
            raise NotFoundError(f"{slug} has no change {change}")
        mark = unmark_resent if form.ticked("undo") else mark_resent
        mark(connection, calendar.paper(slug).id, change)
    return see_other(f"/desk/publications/{slug}/outstanding")
