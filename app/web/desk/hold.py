"""Ending the hold after a restore, and saying which puzzles a doubted issue had."""

import re
from contextlib import suppress

from fastapi import APIRouter, Request, Response

from app.actions import backups
from app.actions.backups import Resumption
from app.actions.call import Call
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.pages import page
from gridpress.errors import RequestError
from models.refusals import NothingToDoError

router = APIRouter(prefix="/desk/hold")


@router.get("")
def hold_page(request: Request, call: ThisCall) -> Response:
    return _hold_page(request, call, Form(lost="work"))


@router.post("")
def resume(request: Request, call: ThisCall, form: ThisForm) -> Response:
    """It answers with what was done, which is kept nowhere. A second click finds nothing to do."""
    done = None
    with form.refusing(), suppress(NothingToDoError):
        if form.typed("lost") not in ("work", "nothing"):
            raise RequestError("choose one", at="lost")
        done = backups.resume(call, nothing_lost=form.typed("lost") == "nothing")
    return _hold_page(request, call, form, done)


def _hold_page(
    request: Request, call: Call, form: Form, done: Resumption | None = None
) -> Response:
    values = {"plan": backups.plan_resumption(call), "doubts": backups.answers_left_out(call)}
    return page(
        request, "desk/access/hold.html", status=form.status, form=form, done=done, **values
    )


@router.get("/{slug}/{date}")
def printed_page(request: Request, call: ThisCall, slug: str, date: str) -> Response:
    return _printed_page(request, call, slug, date, Form())


@router.post("/{slug}/{date}")
def record_printed(
    request: Request, call: ThisCall, form: ThisForm, slug: str, date: str
) -> Response:
    def record() -> str:
        puzzles = re.split(r"\n\s*\n", text) if (text := form.text("puzzles")) else []
        backups.record_printed(call, slug, date, puzzles, as_assigned=form.ticked("as_assigned"))
        return f"/desk/publications/{slug}/{date}"

    return form.submit(request, record, lambda: _printed_page(request, call, slug, date, form))


def _printed_page(request: Request, call: Call, slug: str, date: str, form: Form) -> Response:
    doubt = backups.get_doubt(call, slug, date)
    return page(request, "desk/access/printed.html", doubt=doubt, form=form)
