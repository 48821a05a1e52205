"""Work that takes a while: starting an export or an import, and watching any task."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions import exports, imports, tasks
from app.actions.call import Permission
from app.actions.publications import list_settings
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.desk.puzzles import search_fields, selection_of
from app.web.limits import LARGEST_ARCHIVE
from app.web.pages import attachment, page, see_other
from app.web.site import ThisCall, needs
from gridpress.errors import Problem, RequestError
from publishing.languages.captions import LANGUAGES

router = APIRouter(prefix="/desk", dependencies=needs(Permission.CHANGE_STOCK))


@router.api_route("/exports", methods=SHOWN_AND_SENT)
def export_page(call: ThisCall, form: ThisForm) -> Response:
    """The search is the page's query."""

    def start() -> str:
        options = _format_in(form) | form.texts("mix", "claim")
        options |= {"selection": asdict(selection_of(form)), "yes": form.ticked("yes")}
        options["limit"] = form.optional_number("limit")
        return f"/desk/tasks/{exports.start_export(call, options)}"

    return form.submit(start) or _export_page(
        form,
        claim=None,
        search=search_fields(form),
        matching=exports.count_matches(call, selection_of(form)),
        claims=exports.all_claims(call)[::-1],
    )


@router.api_route("/claim", methods=SHOWN_AND_SENT)
def claim_page(call: ThisCall, form: ThisForm, name: str) -> Response:
    """It has no field that chooses puzzles, so it gives this claim's and no others."""
    claim = exports.claim_named(call, name)

    def start() -> str:
        options = _format_in(form) | {"selection": {}, "claim": claim.name}
        return f"/desk/tasks/{exports.start_export(call, options, again=True)}"

    return form.submit(start) or _export_page(form, claim=claim)


def _format_in(form: Form) -> dict[str, Any]:
    look = form.texts("title", "paper", "language")
    look["candidates"] = form.ticked("candidates") or None
    return {
        "format": form.text("format", required=True),
        "symbols": form.text("symbols") or None,
        "hints": form.ticked("hints"),
        "look": look | {"per_page": form.optional_number("per_page")},
    }


def _export_page(form: Form, **values: Any) -> Response:
    form.suggest(format="csv")
    return form.page(
        "desk/tasks/export.html", formats=exports.FORMATS, languages=LANGUAGES, **values
    )


@router.api_route("/imports", methods=SHOWN_AND_SENT)
def import_page(call: ThisCall, form: ThisForm) -> Response:
    """A file is always tried first, and imported from that report."""

    def start() -> str:
        archive, purpose, lacking = form.upload("archive"), form.text("purpose"), []
        if archive is None:
            lacking.append(Problem("no_file", "choose a file", path=("archive",)))
        if purpose not in ("published", "stock", "reserve"):
            words = "say whether these puzzles were printed before"
            lacking.append(Problem("no_purpose", words, path=("purpose",)))
        elif purpose != "published" and form.text("publication"):
            words = "only puzzles that were printed before can be a paper's past"
            lacking.append(Problem("needs_published", words, path=("publication",)))
        if archive is None or lacking:
            raise RequestError.of(*lacking)
        options = {
            "name": archive.name,
            "published": purpose == "published",
            "reserve": purpose == "reserve",
            "publication": form.text("publication") or None,
            "every_grid": form.ticked("every_grid"),
            **form.texts("kind", "symbols", "regions", "column"),
        }
        return f"/desk/tasks/{imports.start_dry_run(call, archive.content, options)}"

    papers = {each["slug"]: each["name"] for each in list_settings(call)}
    values = {"largest": LARGEST_ARCHIVE, "papers": papers}
    return form.submit(start) or form.page("desk/tasks/import.html", **values)


@router.post("/imports/{task_id}")
def import_archive(call: ThisCall, form: ThisForm, task_id: int) -> Response:
    return form.press(lambda: f"/desk/tasks/{imports.start_import(call, task_id)}")


@router.get("/tasks")
def tasks_page(request: Request, call: ThisCall) -> Response:
    return page(request, "desk/tasks/tasks.html", **tasks.list_tasks(call))


@router.get("/tasks/{task_id}")
def task_page(request: Request, call: ThisCall, task_id: int) -> Response:
    return page(request, "desk/tasks/task.html", form=Form(), **tasks.show_task(call, task_id))


@router.get("/tasks/{task_id}/files/{name}")
def download_result(call: ThisCall, task_id: int, name: str) -> Response:
    return attachment(tasks.task_file(call, task_id, name))


@router.post("/tasks/{task_id}/cancel")
def cancel_task(call: ThisCall, task_id: int) -> Response:
    tasks.cancel_task(call, task_id)
    return see_other(f"/desk/tasks/{task_id}")


@router.post("/tasks/{task_id}/retry")
def retry_task(call: ThisCall, task_id: int) -> Response:
    tasks.retry_task(call, task_id)
    return see_other(f"/desk/tasks/{task_id}")
