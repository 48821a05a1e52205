"""Browsing puzzles, and stepping through a solve."""

from typing import Any

from fastapi import APIRouter, Request, Response

from app.web.boards import PageBoard, board_of, step_data
from app.web.desk.choices import CHOICES
from app.web.desk.forms import ThisForm
from app.web.desk.puzzles.searching import search_fields, selection_of
from app.web.filters import Filters
from app.web.pages import page
from app.web.site import ThisSite
from gridpress.errors import PuzzleError
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from models.database import snapshot
from models.publishing.editions import appearances
from models.stock.puzzles import CountedPage, browse_puzzles, get_puzzle
from models.stock.uses import uses_of
from publishing.languages.captions import captions_for

router = APIRouter(prefix="/desk/puzzles")

PAGE_SIZE = 24


@router.get("")
def puzzles_page(request: Request, site: ThisSite, form: ThisForm) -> Response:
    found = CountedPage([], None, 0, 0, None)
    with snapshot(site.engine) as connection:
        with form.refusing():
            selection = selection_of(form)
            found = browse_puzzles(connection, selection, PAGE_SIZE, form.read(Filters).after)
        uses = uses_of(connection, (puzzle.id for puzzle in found.puzzles))
    return page(
        request,
        "desk/puzzles/puzzles.html",
        status=form.status,
        found=[(puzzle, _board(puzzle), uses.get(puzzle.id)) for puzzle in found.puzzles],
        shown=found,
        search=search_fields(form),
        choices=CHOICES,
        form=form,
    )


def _board(puzzle: Puzzle) -> PageBoard | str:
    """Or else why it cannot be drawn, as one cage in pieces must not cost a whole page."""
    try:
        return board_of(Grid.of(puzzle))
    except PuzzleError as error:
        return str(error)


@router.get("/{puzzle_id}")
def puzzle_page(request: Request, site: ThisSite, puzzle_id: int) -> Response:
    with site.engine.connect() as connection:
        puzzle = get_puzzle(connection, puzzle_id)
        use = uses_of(connection, [puzzle.id]).get(puzzle.id)
        printings = appearances(connection, [puzzle.id], site.now()).get(puzzle.id, [])
    values = {
        "puzzle": puzzle,
        "board": _board(puzzle),
        "words": captions_for("en").player,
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
        clues = Grid.of(puzzle)
        return [step_data(clues.constraints, step) for step in steps_of(clues)]

    return await site.examining.run(explain)
