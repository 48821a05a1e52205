"""Browsing puzzles, and stepping through a solve."""

from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from app.web.boards import board_of
from app.web.desk.choices import CHOICES
from app.web.desk.forms import ThisForm
from app.web.filters import Filters
from app.web.pages import page
from app.web.site import ThisSite
from gridpress.grading.explaining import steps_of
from gridpress.puzzle.grid import Grid
from models.publishing.editions import appearances
from models.stock.puzzles import get_puzzle
from models.stock.search import Page, search_puzzles
from models.stock.uses import uses_of

router = APIRouter(prefix="/desk/puzzles")

PAGE_SIZE = 24


@router.get("")
def puzzles_page(request: Request, site: ThisSite, form: ThisForm) -> Response:
    found = Page([], None)
    with site.engine.connect() as connection:
        with form.refusing():
            filters = form.read(Filters)
            found = search_puzzles(connection, filters.search(), PAGE_SIZE, filters.after)
        uses = uses_of(connection, (puzzle.id for puzzle in found.puzzles))
    return page(
        request,
        "desk/puzzles/puzzles.html",
        status=form.status,
        found=[
            (puzzle, board_of(Grid.of(puzzle)), uses.get(puzzle.id)) for puzzle in found.puzzles
        ],
        goes_on_after=found.goes_on_after,
        next_page=urlencode(form.given() | {"cursor": found.goes_on_after}),
        choices=CHOICES,
        form=form,
    )


@router.get("/{puzzle_id}")
def puzzle_page(request: Request, site: ThisSite, puzzle_id: int) -> Response:
    with site.engine.connect() as connection:
        puzzle = get_puzzle(connection, puzzle_id)
        use = uses_of(connection, [puzzle.id]).get(puzzle.id)
        printings = appearances(connection, [puzzle.id], site.now()).get(puzzle.id, [])
    values = {
        "puzzle": puzzle,
        "board": board_of(Grid.of(puzzle)),
        "use": use,
        "printings": printings,
    }
    return page(request, "desk/puzzles/puzzle.html", status=200, **values)


@router.get("/{puzzle_id}/steps.json")
async def steps(site: ThisSite, puzzle_id: int) -> list[dict[str, Any]]:
    """Apart from the page, as the hardest puzzles take seconds."""

    def explain() -> list[dict[str, Any]]:
        with site.engine.connect() as connection:
            puzzle = get_puzzle(connection, puzzle_id)
        return [step.as_dict() for step in steps_of(Grid.of(puzzle))]

    return await site.examining.run(explain)
