"""Putting a chosen puzzle on a date."""

from functools import partial

from fastapi import APIRouter, Request, Response

from app.actions.issues import set_puzzle
from app.web.changes import change_editions
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.pages import page
from app.web.site import Site, ThisSite
from models.database import snapshot
from models.publishing.publications import all_publications
from models.stock.puzzles import get_puzzle
from models.stock.uses import uses_of
from publishing.calendar.issues import day_in_run, require_issue
from publishing.calendar.store import read_calendar

router = APIRouter(prefix="/desk/puzzles/{puzzle_id}/place")


@router.get("")
def placing_page(request: Request, site: ThisSite, puzzle_id: int) -> Response:
    return _placing_page(request, site, puzzle_id, Form(slot=1))


@router.post("")
def place_puzzle(request: Request, site: ThisSite, form: ThisForm, puzzle_id: int) -> Response:
    def place() -> str:
        slug, now = form.text("publication", required=True), site.now()
        with form.about("publication"), snapshot(site.engine) as connection:
            calendar, puzzle = read_calendar(connection, slug), get_puzzle(connection, puzzle_id)
        paper = calendar.paper(slug)
        with form.about("date"):
            day = day_in_run(paper.publication, form.text("date", required=True), now)
            require_issue(calendar, paper, day)
        slot, editions = form.number("slot"), calendar.days[day]
        if 1 <= slot <= len(editions) and not form.ticked("yes"):
            wanted = editions[slot - 1].wanted
            if wanted.kind == puzzle.kind and wanted.level != puzzle.level:
                raise FieldError(
                    {"yes": f"that slot is {wanted.level}, and this is {puzzle.level}"}
                )
        change = partial(set_puzzle, slug=slug, when=day, now=now, puzzle=puzzle_id, slot=slot)
        change_editions(site, partial(change, force=form.ticked("force")))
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
