"""The month's report, a delivery that has stopped, backups, alerts, and a restore's hold."""

import json
import re
from contextlib import suppress

from fastapi import APIRouter, Response

from app.actions import backups, upkeep
from app.actions.delivery import Remedy, mend, report
from app.actions.downloads import Download
from app.actions.signing_in import show_once
from app.web.desk.forms import SHOWN_AND_SENT, ThisForm
from app.web.pages import attachment, long_attachment
from app.web.site import ThisCall
from gridpress.errors import RequestError
from models.refusals import NothingToDoError

router = APIRouter(prefix="/desk")

MOST_SHOWN = 500
"""A syndicate's month has thousands of files, which are for a spreadsheet."""


@router.get("/report")
def report_page(call: ThisCall, form: ThisForm) -> Response:
    form.suggest(month=(this_month := f"{call.now():%Y-%m}"))
    found = None
    with form.refusing():
        found = report(call, form.text("month"), form.text("publication"))
    papers = (found or report(call, this_month)).papers
    return form.page("desk/papers/report.html", report=found, papers=papers, most_shown=MOST_SHOWN)


@router.get("/report/{month}.{format}")
def download_report(call: ThisCall, month: str, format: str, publication: str = "") -> Response:
    found = report(call, month, publication)
    name = f"{publication or 'gridpress'}-report-{found.month:%Y-%m}.{format}"
    return attachment(Download(name, b"".join(found.as_file(format))))


@router.post("/deliveries/{slug}/{remedy}")
def mend_delivery(call: ThisCall, form: ThisForm, slug: str, remedy: Remedy) -> Response:
    def work() -> str:
        destination, seen = (form.text(name, required=True) for name in ("destination", "seen"))
        mend(call, slug, remedy, destination, seen)
        return f"/desk/publications/{slug}"

    return form.press(work)


@router.api_route("/service", methods=SHOWN_AND_SENT)
def service_page(call: ThisCall, form: ThisForm) -> Response:
    def send_test() -> str:
        show_once(call, "service", json.dumps(upkeep.send_test_alert(call)._asdict()))
        return "/desk/service"

    if form.request.method == "POST":
        return form.press(send_test)
    shown, trial = upkeep.show_upkeep(call), json.loads(show_once(call, "service") or "null")
    return form.page("desk/access/service.html", upkeep=shown, trial=trial)


@router.get("/service/backup")
def download_backup(call: ThisCall) -> Response:
    return long_attachment(*upkeep.download_backup(call))


@router.api_route("/hold", methods=SHOWN_AND_SENT)
def hold_page(call: ThisCall, form: ThisForm) -> Response:
    """It answers with what was done, which is kept nowhere. A second click finds nothing to do."""
    form.suggest(lost="work")
    done = None
    with form.refusing(), suppress(NothingToDoError):
        if form.typed("lost") not in ("work", "nothing"):
            raise RequestError("choose one", at="lost")
        if form.request.method == "POST":
            done = backups.resume(call, nothing_lost=form.typed("lost") == "nothing")
    values = {"plan": backups.plan_resumption(call), "doubts": backups.answers_left_out(call)}
    return form.page("desk/access/hold.html", done=done, **values)


@router.api_route("/hold/{slug}/{date}", methods=SHOWN_AND_SENT)
def printed_page(call: ThisCall, form: ThisForm, slug: str, date: str) -> Response:
    def record() -> str:
        puzzles = re.split(r"\n\s*\n", text) if (text := form.text("puzzles")) else []
        backups.record_printed(call, slug, date, puzzles, as_assigned=form.ticked("as_assigned"))
        return f"/desk/publications/{slug}/{date}"

    return form.submit(record) or form.page(
        "desk/access/printed.html", doubt=backups.get_doubt(call, slug, date)
    )
