"""The publications: each one's months, its days, and its files that must go again."""

from contextlib import suppress
from dataclasses import fields
from typing import Any, Literal

from fastapi import APIRouter, Request, Response

from app.actions import downloads, issues
from app.actions.call import Call
from app.actions.delivery import deliveries
from app.actions.issues import DayView, MonthView, view_day, view_month
from app.actions.publications import list_publications, list_settings, show_publication
from app.actions.stock import look_up
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.pages import attachment, page, see_other
from gridpress.errors import RequestError
from models.refusals import NotFoundError, NothingToDoError
from publishing.calendar.files import Role
from publishing.calendar.issues import DAY, end_of_month
from publishing.settings.values import FORMATS

router = APIRouter(prefix="/desk")

Button = Literal["swap", "skip", "unskip"]


@router.get("/publications")
def publications_page(request: Request, call: ThisCall) -> Response:
    papers = list_publications(call)
    return page(request, "desk/papers/publications.html", papers=papers, behind=deliveries(call))


@router.get("/publications/{slug}")
def month_page(request: Request, call: ThisCall, slug: str, month: str | None = None) -> Response:
    view = view_month(call, slug, month)
    return _page(
        request,
        call,
        "month",
        view,
        added="added" in request.query_params,
        saved="saved" in request.query_params,
        earlier=view.month - DAY if view.month > view.publication.start else None,
        later=end_of_month(view.month) + DAY,
        public_url=call.settings.public_url or str(request.base_url).rstrip("/"),
    )


def _page(
    request: Request, call: Call, name: str, view: MonthView | DayView, **values: Any
) -> Response:
    values |= {each.name: getattr(view, each.name) for each in fields(view)}
    values |= {"behind": deliveries(call, view.publication.slug), "formats": FORMATS}
    return page(request, f"desk/papers/{name}.html", **values)


@router.get("/publications/{slug}/months/{month}/assign")
def assigning_page(request: Request, call: ThisCall, slug: str, month: str) -> Response:
    return _ask_to_assign(request, call, view_month(call, slug, month), Form())


@router.post("/publications/{slug}/months/{month}/assign")
def assign_month(
    request: Request, call: ThisCall, form: ThisForm, slug: str, month: str
) -> Response:
    view = view_month(call, slug, month)

    def assign() -> str:
        if view.to_assign:
            issues.assign_issues(call, slug, view.to_assign[-1], None, yes=True)
        return _address_of(view)

    def ask() -> Response:
        return _ask_to_assign(request, call, view, form)

    return form.submit(request, assign, ask) if form.ticked("yes") else ask()


def _ask_to_assign(request: Request, call: Call, view: MonthView, form: Form) -> Response:
    """Puzzles leave the stock for good, so the editor is always told how many, and asked."""
    if not view.to_assign:
        return see_other(_address_of(view))
    return _page(request, call, "assign", view, form=form)


def _address_of(view: MonthView) -> str:
    return f"/desk/publications/{view.publication.slug}?month={view.month:%Y-%m}"


@router.get("/publications/{slug}/months/{month}/files")
def download_month(call: ThisCall, slug: str, month: str, format: str = "pdf") -> Response:
    return attachment(downloads.download_month(call, slug, month, format))


@router.get("/publications/{slug}/months/{month}/proof")
def download_proof(call: ThisCall, slug: str, month: str) -> Response:
    return attachment(downloads.download_proof(call, slug, month))


@router.get("/publications/{slug}/outstanding")
def outstanding_page(request: Request, call: ThisCall, slug: str) -> Response:
    publication, outstanding = downloads.list_outstanding(call, slug)
    return page(
        request,
        "desk/papers/outstanding.html",
        publication=publication,
        outstanding=outstanding,
        behind=deliveries(call, slug),
    )


@router.get("/publications/{slug}/outstanding/files")
def download_outstanding(call: ThisCall, slug: str) -> Response:
    files = downloads.download_outstanding(call, slug)
    return attachment(files) if files else see_other(f"/desk/publications/{slug}/outstanding")


@router.post("/publications/{slug}/outstanding")
def mark_as_sent(call: ThisCall, form: ThisForm, slug: str) -> Response:
    downloads.mark_as_sent(call, slug, form.number("change"), undo=form.ticked("undo"))
    return see_other(f"/desk/publications/{slug}/outstanding")


@router.get("/puzzles/{puzzle_id}/place")
def placing_page(request: Request, call: ThisCall, puzzle_id: int) -> Response:
    return _ask_for_date(request, call, puzzle_id, Form(slot=1))


@router.post("/puzzles/{puzzle_id}/place")
def place_puzzle(request: Request, call: ThisCall, form: ThisForm, puzzle_id: int) -> Response:
    def place() -> str:
        slug, day = form.text("publication", required=True), form.text("date", required=True)
        with form.about("publication"):
            show_publication(call, slug)
        allowed = {"force": form.ticked("force"), "any_level": form.ticked("yes")}
        issues.set_puzzle(call, slug, day, puzzle=puzzle_id, slot=form.number("slot"), **allowed)
        return f"/desk/publications/{slug}/{day}"

    return form.submit(request, place, lambda: _ask_for_date(request, call, puzzle_id, form))


def _ask_for_date(request: Request, call: Call, puzzle_id: int, form: Form) -> Response:
    puzzle, use, _ = look_up(call, puzzle_id)
    names = {each["slug"]: each["name"] for each in list_settings(call)}
    values: dict[str, Any] = {"puzzle": puzzle, "is_used": bool(use), "papers": names, "form": form}
    return page(request, "desk/puzzles/place.html", **values)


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
def issue_page(request: Request, call: ThisCall, slug: str, date: str) -> Response:
    return _page(request, call, "issue", view_day(call, slug, date))


@router.get("/publications/{slug}/{date}/{action}")
def confirming_page(
    request: Request, call: ThisCall, slug: str, date: str, action: Button, slot: int = 1
) -> Response:
    view = view_day(call, slug, date)
    if action == "swap" and not 1 <= slot <= len(view.editions):
        raise NotFoundError(f"{slug} has no puzzle in slot {slot} on {view.day.date}")
    # A holiday that was skipped together usually comes back together.
    form = Form(followers=action == "unskip")
    return _page(request, call, "change", view, action=action, slot=slot, form=form)


@router.post("/publications/{slug}/{date}/{action}")
def change_issue(
    request: Request, call: ThisCall, form: ThisForm, slug: str, date: str, action: Button
) -> Response:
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

    def again() -> Response:
        view = view_day(call, slug, date)
        return _page(request, call, "change", view, action=action, slot=slot, form=form)

    return form.submit(request, change, again)
