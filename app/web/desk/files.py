"""The desk's pages for files of puzzles: exporting a search or a claim, and importing."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions import exports, imports
from app.actions.call import Call
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.desk.stock import search_fields, selection_of
from app.web.guards.limits import LARGEST_ARCHIVE
from app.web.pages import page
from gridpress.errors import Problem, RequestError
from publishing.languages.captions import LANGUAGES

router = APIRouter(prefix="/desk")


@router.get("/exports")
def export_page(request: Request, call: ThisCall, form: ThisForm) -> Response:
    """The search is the page's query."""
    return _export_page(request, call, Form(**{"format": "csv"} | form.given()))


@router.post("/exports")
def start_export(request: Request, call: ThisCall, form: ThisForm) -> Response:
    def start() -> str:
        options = _format_in(form) | {name: form.text(name) or None for name in ("mix", "claim")}
        options |= {"selection": asdict(selection_of(form)), "yes": form.ticked("yes")}
        options["limit"] = form.optional_number("limit")
        return f"/desk/tasks/{exports.start_export(call, options)}"

    return form.submit(request, start, lambda: _export_page(request, call, form))


def _export_page(request: Request, call: Call, form: Form) -> Response:
    claims = exports.all_claims(call)[::-1]
    matching = exports.count_matches(call, selection_of(form))
    return _page(request, form, search=search_fields(form), matching=matching, claims=claims)


@router.get("/claim")
def claim_page(request: Request, call: ThisCall, name: str) -> Response:
    """It has no field that chooses puzzles, so it gives this claim's and no others."""
    return _page(request, Form(format="csv"), claim=exports.claim_named(call, name))


@router.post("/claim")
def export_claim(request: Request, call: ThisCall, form: ThisForm, name: str) -> Response:
    claim = exports.claim_named(call, name)

    def start() -> str:
        options = _format_in(form) | {"selection": {}, "claim": claim.name}
        return f"/desk/tasks/{exports.start_export(call, options, again=True)}"

    return form.submit(request, start, lambda: _page(request, form, claim=claim))


def _format_in(form: Form) -> dict[str, Any]:
    look = {name: form.text(name) or None for name in ("title", "paper", "language")}
    return {
        "format": form.text("format", required=True),
        "symbols": form.text("symbols") or None,
        "hints": form.ticked("hints"),
        "look": look | {"per_page": form.optional_number("per_page")},
    }


def _page(request: Request, form: Form, **values: Any) -> Response:
    values = {"claim": None, "formats": exports.FORMATS, "languages": LANGUAGES} | values
    return page(request, "desk/tasks/export.html", form=form, **values)


@router.get("/imports")
def import_page(request: Request) -> Response:
    return _import_page(request, Form())


@router.post("/imports")
def try_archive(request: Request, call: ThisCall, form: ThisForm) -> Response:
    """A file is always tried first, and imported from that report."""

    def start() -> str:
        archive, purpose, lacking = form.upload("archive"), form.text("purpose"), []
        if archive is None:
            lacking.append(Problem("no_file", "choose a file", path=("archive",)))
        if purpose not in ("published", "stock"):
            words = "say whether these puzzles were printed before"
            lacking.append(Problem("no_purpose", words, path=("purpose",)))
        if archive is None or lacking:
            raise RequestError.of(*lacking)
        options = {
            "name": archive.name,
            "published": purpose == "published",
            "every_grid": form.ticked("every_grid"),
            **{name: form.text(name) or None for name in ("kind", "symbols", "regions", "column")},
        }
        return f"/desk/tasks/{imports.start_dry_run(call, archive.content, options)}"

    return form.submit(request, start, lambda: _import_page(request, form))


@router.post("/imports/{task_id}")
def import_archive(request: Request, call: ThisCall, form: ThisForm, task_id: int) -> Response:
    return form.submit(request, lambda: f"/desk/tasks/{imports.start_import(call, task_id)}", None)


def _import_page(request: Request, form: Form) -> Response:
    return page(request, "desk/tasks/import.html", form=form, largest=LARGEST_ARCHIVE)
