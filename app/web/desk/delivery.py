"""The month's report of what each client was sent, and the buttons on a stopped delivery."""

from fastapi import APIRouter, Request, Response

from app.actions.delivery import Remedy, mend, report
from app.actions.downloads import Download
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.pages import attachment, page

router = APIRouter(prefix="/desk")

MOST_SHOWN = 500
"""A syndicate's month has thousands of files, which are for a spreadsheet."""


@router.get("/report")
def report_page(
    request: Request, call: ThisCall, month: str = "", publication: str = ""
) -> Response:
    this_month = f"{call.now():%Y-%m}"
    form, found = Form(month=month or this_month, publication=publication), None
    with form.refusing():
        found = report(call, form.text("month"), form.text("publication"))
    return page(
        request,
        "desk/papers/report.html",
        status=form.status,
        form=form,
        report=found,
        papers=(found or report(call, this_month)).papers,
        most_shown=MOST_SHOWN,
    )


@router.get("/report/{month}.{format}")
def download_report(call: ThisCall, month: str, format: str, publication: str = "") -> Response:
    found = report(call, month, publication)
    name = f"{publication or 'gridpress'}-report-{found.month:%Y-%m}.{format}"
    return attachment(Download(name, b"".join(found.as_file(format))))


@router.post("/deliveries/{slug}/{remedy}")
def mend_delivery(
    request: Request, call: ThisCall, form: ThisForm, slug: str, remedy: Remedy
) -> Response:
    def work() -> str:
        destination, seen = (form.text(name, required=True) for name in ("destination", "seen"))
        mend(call, slug, remedy, destination, seen)
        return f"/desk/publications/{slug}"

    return form.submit(request, work, None)
