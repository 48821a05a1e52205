"""Putting a chosen puzzle on a date."""

from fastapi import APIRouter, Request, Response

from app.actions.issues import set_puzzle
from app.actions.publications import show_publication
from app.web.changes import ThisCall
from app.web.desk.forms import Form, ThisForm
from app.web.pages import page
from app.web.site import Site, ThisSite
from models.database import snapshot
from models.publishing.publications import all_publications
from models.stock.puzzles import get_puzzle
from models.stock.uses import uses_of

router = APIRouter(prefix="/desk/puzzles/{puzzle_id}/place")


@router.get("")
def placing_page(request: Request, site: ThisSite, puzzle_id: int) -> Response:
    return _placing_page(request, site, puzzle_id, Form(slot=1))


@router.post("")
def place_puzzle(
    request: Request, site: ThisSite, call: ThisCall, form: ThisForm, puzzle_id: int
) -> Response:
    def place() -> str:
        slug, day = form.text("publication", required=True), form.text("date", required=True)
        with form.about("publication"):
            show_publication(call, slug)
        allowed = {"force": form.ticked("force"), "any_level": form.ticked("yes")}
        set_puzzle(call, slug, day, puzzle=puzzle_id, slot=form.number("slot"), **allowed)
        return f"/desk/publications/{slug}/{day}"

    return form.submit(request, place, lambda: _placing_page(request, site, puzzle_id, form))


def _placing_page(request: Request, site: Site, puzzle_id: int, form: Form) -> Response:
    with snapshot(site.engine) as connection:
        return page(
            request,
            "desk/puzzles/place.html",
            puzzle=get_puzzle(connection, puzzle_id),
            is_used=bool(uses_of(connection, [puzzle_id])),
            papers={row.slug: row.settings["name"] for row in all_publications(connection)},
            form=form,
        )
