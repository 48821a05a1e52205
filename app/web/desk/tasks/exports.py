"""Exporting or claiming the puzzles of a search. The search is the page's query."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions.exporting import Pack, check_export
from app.actions.packing import FORMATS
from app.tasks.exporting import destination_of, pack_of
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.desk.puzzles.searching import search_fields, selection_of
from app.web.desk.tasks.watching import start_task
from app.web.pages import page
from app.web.site import Site, ThisSite
from models.stock.puzzles import count_puzzles, count_quickly
from models.stock.uses import describe_options, list_claims, open_claim
from publishing.languages.captions import LANGUAGES

router = APIRouter(prefix="/desk/exports")

MOST_EXPORTED = 100_000


@router.get("")
def export_page(request: Request, site: ThisSite, form: ThisForm) -> Response:
    return _export_page(request, site, Form(**{"format": "csv"} | form.given()))


@router.post("")
def start_export(request: Request, site: ThisSite, form: ThisForm) -> Response:
    def start() -> str:
        options = _options(form)
        pack, destination = pack_of(options), destination_of(options, Path("folder"))
        check_export(site.engine, pack, destination)
        options["expected"] = count = _count(site, pack.bound_for(destination), form)
        with form.about("mix" if pack.mix else "limit"):
            destination.check_count(count)
        what = f"Claim “{pack.claim_name}”" if pack.claim_name else "Export"
        return start_task(site, "exporting", f"{what} as {destination.codec.name}", options)

    return form.submit(request, start, lambda: _export_page(request, site, form))


def _options(form: Form) -> dict[str, Any]:
    if (limit := form.optional_number("limit")) is not None and limit < 1:
        raise FieldError({"limit": "this must be 1 or more"})
    look = {name: form.text(name) or None for name in ("title", "paper", "language")}
    return {
        "selection": asdict(selection_of(form)),
        "format": form.text("format", required=True),
        "limit": limit,
        "hints": form.ticked("hints"),
        "look": look | {"per_page": form.optional_number("per_page")},
        **{name: form.text(name) or None for name in ("mix", "claim", "symbols")},
    }


def _count(site: Site, pack: Pack, form: Form) -> int:
    """How many it will be. A new claim is for good, so it must say that itself."""
    amount: dict[str, Any] = {"limit": pack.limit}
    if pack.mix:
        amount = {"mix": {slot.level: count for slot, count in pack.mix.items()}}
    # Never committed: it only asks whether the name is taken.
    with site.engine.connect() as connection, form.about("claim"):
        name, matching = pack.claim_name, count_puzzles(connection, pack.selection)
        earlier = name and open_claim(connection, name, pack.selection, **amount)
    if earlier:
        count = earlier.count
    elif pack.mix:
        count = sum(pack.mix.values())
    elif not matching:
        raise FieldError({"": "no puzzle matches, so there is nothing to export"})
    elif name and not 0 < (pack.limit or 0) <= matching:
        raise FieldError({"limit": f"say how many to claim for good, from 1 to {matching:,}"})
    else:
        count = min(matching, pack.limit or matching)
    if count > MOST_EXPORTED:
        reason = f"the desk exports at most {MOST_EXPORTED:,} at a time, and this is {count:,}"
        raise FieldError({"mix" if pack.mix else "limit": reason})
    return count


def _export_page(request: Request, site: Site, form: Form) -> Response:
    selection = selection_of(form)
    with site.engine.connect() as connection:
        matching, claims = count_quickly(connection, selection), list_claims(connection)
    return page(
        request,
        "desk/tasks/export.html",
        form=form,
        search=search_fields(form),
        matching=matching,
        formats=FORMATS,
        languages=LANGUAGES,
        claims=[(each, describe_options(each.options)) for each in reversed(claims)],
    )
