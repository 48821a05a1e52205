"""The desk's first page, which says what needs doing, and the log, which says what was done."""

from fastapi import APIRouter, Response

from app.actions import status
from app.actions.backups import answers_left_out
from app.actions.batches import is_served
from app.actions.call import Permission
from app.actions.delivery import deliveries
from app.actions.log import read_log
from app.actions.publications import paper_names
from app.actions.today import papers_today
from app.web.api.records import Cursor
from app.web.desk.forms import ThisForm
from app.web.pages import see_other
from app.web.site import ThisCall

router = APIRouter()

ENTRIES_TO_A_PAGE = 100
_SAID_OTHERWISE = {"delivery", "unapproved", "on_hold", "no_workers"}
"""The problems that the first page has in its own words, by their code or what they are about."""


@router.get("/")
@router.get("/desk")
async def to_the_desk() -> Response:
    return see_other("/desk/")


@router.get("/desk/")
def today_page(call: ThisCall, form: ThisForm) -> Response:
    late = [each for each in deliveries(call) if each.problem]
    problems, served, doubts = [], True, []
    if call.caller.may(Permission.READ_STOCK):
        problems = [
            x for x in status.problems(call) if _SAID_OTHERWISE.isdisjoint({x.code, *x.path[:1]})
        ]
        served, doubts = is_served(call), answers_left_out(call)
    values = {"late": late, "problems": problems, "served": served, "doubts": doubts}
    return form.page("desk/today.html", papers=papers_today(call), **values)


@router.get("/desk/log")
def log_page(call: ThisCall, form: ThisForm, cursor: Cursor = None) -> Response:
    slug, with_service = form.text("publication") or None, form.ticked("service")
    log, older = read_log(call, slug, ENTRIES_TO_A_PAGE, cursor, with_service=with_service)
    return form.page("desk/log.html", log=log, older=older, papers=paper_names(call))
