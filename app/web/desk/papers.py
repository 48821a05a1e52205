"""The publications: each one's months, its days, and its files that must go again."""

from contextlib import suppress
from dataclasses import fields
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from app.actions import downloads, issues
from app.actions.call import Call, Permission
from app.actions.delivery import deliveries
from app.actions.issues import DayView, MonthView, view_day, view_month
from app.actions.log import read_log
from app.actions.publications import (
    list_publications,
    list_settings,
    put_away,
    remove_publication,
    show_publication,
)
from app.actions.readers import clock, readership
from app.actions.tracing import look_up
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.desk.today import ENTRIES_TO_A_PAGE
from app.web.pages import attachment, page, see_other
from app.web.site import ThisCall, needs, own_url
from gridpress.errors import RequestError
from models.publishing.plays import FEWEST_READERS
from models.refusals import NotFoundError, NothingToDoError
from publishing.calendar.files import Role
from publishing.calendar.issues import DAY, end_of_month
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk")

Button = Literal["swap", "skip", "unskip"]
_CHANGING = needs(Permission.CHANGE_ISSUES)


@router.get("/publications")
def publications_page(request: Request, call: ThisCall) -> Response:
    papers = list_publications(call)
    return page(
        request,
        "desk/papers/publications.html",
        papers=papers,
        behind=deliveries(call),
        today=str(call.now().date()),
    )


@router.get("/publications/{slug}")
def month_page(call: ThisCall, form: ThisForm, slug: str, month: str | None = None) -> Response:
    view = view_month(call, slug, month)
    return _page(
        call,
        form,
        "month",
        view,
        earlier=view.month - DAY if view.month > view.first_day else None,
        later=end_of_month(view.month) + DAY,
        public_url=call.settings.public_url or own_url(form.request),
    )


@router.get("/publications/{slug}/readers")
def readers_page(call: ThisCall, form: ThisForm, slug: str, month: str | None = None) -> Response:
    found = readership(call, slug, month)
    return form.page(
        "desk/papers/readers.html",
        found=found,
        clock=clock,
        fewest=FEWEST_READERS,
        earlier=found.month - DAY if found.month > found.publication.start else None,
        later=end_of_month(found.month) + DAY,
    )


def _page(call: Call, form: Form, name: str, view: MonthView | DayView, **values: Any) -> Response:
    values |= {each.name: getattr(view, each.name) for each in fields(view)}
    values |= {"behind": deliveries(call, view.publication.slug), "formats": FORMATS}
    return form.page(f"desk/papers/{name}.html", **values)


@router.api_route(
    "/publications/{slug}/months/{month}/assign", methods=SHOWN_AND_SENT, dependencies=_CHANGING
)
def assigning_page(call: ThisCall, form: ThisForm, slug: str, month: str) -> Response:
    """Puzzles leave the stock for good, so the editor is always told how many, and asked."""
    view = view_month(call, slug, month)
    calendar = f"/desk/publications/{slug}?month={view.month:%Y-%m}"

    def assign() -> str:
        issues.assign_issues(call, slug, view.to_assign[-1], None, yes=True)
        return calendar

    if not view.to_assign:
        return see_other(calendar)
    return (form.ticked("yes") and form.submit(assign)) or _page(call, form, "assign", view)


@router.post("/publications/{slug}/approve")
def approve(call: ThisCall, form: ThisForm, slug: str) -> Response:
    def work() -> str:
        first, last = form.text("from", required=True), form.text("to", required=True)
        issues.approve(call, slug, first, last, seen=form.typed("seen"))
        return f"/desk/publications/{slug}?month={last[:7]}"

    return form.press(work)


@router.api_route(
    "/publications/{slug}/remove",
    methods=SHOWN_AND_SENT,
    dependencies=needs(Permission.CHANGE_PAPERS),
)
def removing_page(call: ThisCall, form: ThisForm, slug: str) -> Response:
    def remove() -> str:
        remove_publication(call, slug)
        return "/desk/publications"

    return form.submit(remove) or form.page(
        "desk/papers/remove.html", paper=show_publication(call, slug).record
    )


@router.post("/publications/{slug}/put-away")
def put_paper_away(call: ThisCall, form: ThisForm, slug: str) -> Response:
    put_away(call, slug, undo=form.ticked("undo"))
    return see_other("/desk/publications")


@router.get("/publications/{slug}/months/{month}/files")
def download_month(call: ThisCall, slug: str, month: str, format: str = "pdf") -> Response:
    return attachment(downloads.download_month(call, slug, month, format))


@router.get("/publications/{slug}/months/{month}/proof")
def download_proof(call: ThisCall, slug: str, month: str) -> Response:
    return attachment(downloads.download_proof(call, slug, month))


@router.get("/publications/{slug}/outstanding")
def outstanding_page(call: ThisCall, form: ThisForm, slug: str) -> Response:
    publication, outstanding = downloads.list_outstanding(call, slug)
    values = {"publication": publication, "outstanding": outstanding}
    return form.page("desk/papers/outstanding.html", behind=deliveries(call, slug), **values)


@router.get("/publications/{slug}/outstanding/files")
def download_outstanding(call: ThisCall, slug: str) -> Response:
    files = downloads.download_outstanding(call, slug)
    return attachment(files) if files else see_other(f"/desk/publications/{slug}/outstanding")


@router.post("/publications/{slug}/outstanding")
def mark_as_sent(call: ThisCall, form: ThisForm, slug: str) -> Response:
    downloads.mark_as_sent(call, slug, form.number("change"), undo=form.ticked("undo"))
    return see_other(f"/desk/publications/{slug}/outstanding")


@router.api_route(
    "/puzzles/{puzzle_id}/place",
    methods=SHOWN_AND_SENT,
    dependencies=needs(Permission.CHANGE_PAPERS),
)
def placing_page(call: ThisCall, form: ThisForm, puzzle_id: int) -> Response:
    def place() -> str:
        slug, day = form.text("publication", required=True), form.text("date", required=True)
        with form.about("publication"):
            show_publication(call, slug)
        allowed = {"force": form.ticked("force"), "any_level": form.ticked("yes")}
        allowed["any_kind"] = form.ticked("any_kind")
        issues.set_puzzle(call, slug, day, puzzle=puzzle_id, slot=form.number("slot"), **allowed)
        return f"/desk/publications/{slug}/{day}"

    form.suggest(slot=1)
    life = look_up(call, puzzle_id)
    names = {each["slug"]: each["name"] for each in list_settings(call)}
    values = {"puzzle": life.puzzle, "is_used": not life.is_free, "papers": names}
    return form.submit(place) or form.page("desk/puzzles/place.html", **values)


# A date would match any word, so these routes come last.


@router.get("/publications/{slug}/{date}.{format}")
def download_edition(
    request: Request,
    call: ThisCall,
    slug: str,
    date: str,
    format: str,
    slot: int = 1,
    role: Role = Role.PUZZLE,
) -> Response:
    preview = request.headers.get("accept", "").startswith("image/")
    return attachment(
        downloads.download_page(call, slug, date, format, slot, role, preview=preview)
    )


@router.get("/publications/{slug}/{date}")
def issue_page(call: ThisCall, form: ThisForm, slug: str, date: str) -> Response:
    view = view_day(call, slug, date)
    log, _ = read_log(call, slug, ENTRIES_TO_A_PAGE, day=view.day.date)
    return _page(call, form, "issue", view, log=log)


@router.api_route(
    "/publications/{slug}/{date}/{action}", methods=SHOWN_AND_SENT, dependencies=_CHANGING
)
def changing_page(call: ThisCall, form: ThisForm, slug: str, date: str, action: Button) -> Response:
    # A holiday that was skipped together usually comes back together.
    form.suggest(followers=action == "unskip")
    slot, force = form.optional_number("slot") or 1, form.ticked("force")

    def put(chosen: int) -> None:
        with form.about("chosen"):
            try:
                issues.set_puzzle(call, slug, date, puzzle=chosen, slot=slot, force=force)
            except NotFoundError as error:
                raise RequestError.of(*error.problems) from None

    def change() -> str:
        # From another tab or by another editor, it may be just as it was wanted.
        with suppress(NothingToDoError, issues.SwappedAlreadyError):
            if action != "swap":
                followers, undo = form.ticked("followers"), action == "unskip"
                issues.skip(call, slug, date, followers=followers, undo=undo, force=force)
            elif form.text("chosen"):
                put(form.number("chosen"))
            else:
                seen = form.optional_number("puzzle_id")
                issues.swap(call, slug, date, slot=slot, puzzle_id=seen, force=force)
        return f"/desk/publications/{slug}/{date}"

    if done := form.submit(change):
        return done
    view = view_day(call, slug, date)
    if action == "swap" and not form.problems and not 1 <= slot <= len(view.editions):
        raise NotFoundError(f"{slug} has no puzzle in slot {slot} on {view.day.date}")
    return _page(call, form, "change", view, action=action, slot=slot)
