"""Searching and claiming puzzles."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy import Connection

from app.web.api.records import LARGEST_PAGE, USUAL_PAGE, Moment, Options, StoredPuzzle
from app.web.filters import Filters
from app.web.options import with_options
from app.web.site import ThisSite
from models.database import snapshot
from models.pipeline.batches import get_batch
from models.stock import puzzles
from models.stock.puzzles import search_puzzles
from models.stock.selection import Selection
from models.stock.uses import LONGEST_NAME, Purpose, claim, stream_used, uses_of

router = APIRouter(tags=["puzzles"])


class PageOptions(Filters):
    limit: int = Field(USUAL_PAGE, ge=1, le=LARGEST_PAGE)


class Use(BaseModel, from_attributes=True):
    purpose: Purpose
    name: str = Field(description="The publication, book, claim or file.")
    used_at: Moment


class FoundPuzzle(StoredPuzzle):
    use: Use | None = Field(description="Null while the puzzle is unused.")


class PuzzlePage(BaseModel):
    puzzles: list[FoundPuzzle]
    next_cursor: str | None = Field(description="Null at the end. Until then a page may be empty.")


@with_options()
class ClaimOptions(Options):
    name: str = Field(min_length=1, max_length=LONGEST_NAME, examples=["march"])
    limit: int = Field(ge=1, le=LARGEST_PAGE, description="Exactly so many are claimed.")
    batch: int | None = Field(None, ge=1, lt=2**31)


class Claim(BaseModel):
    name: str
    puzzles: list[StoredPuzzle]


@router.get("/puzzles")
def list_puzzles(site: ThisSite, options: Annotated[PageOptions, Query()]) -> PuzzlePage:
    """Search the unused puzzles, oldest first. This reserves none: only a claim does."""
    search = options.search()
    with snapshot(site.engine) as connection:
        found = search_puzzles(connection, search, options.limit, options.after)
        records = _with_uses(connection, found.puzzles)
    cursor = str(found.goes_on_after) if found.goes_on_after else None
    return PuzzlePage(puzzles=records, next_cursor=cursor)


@router.get("/puzzles/{puzzle_id}")
def show_puzzle(site: ThisSite, puzzle_id: int) -> FoundPuzzle:
    with site.engine.connect() as connection:
        return _with_uses(connection, [puzzles.get_puzzle(connection, puzzle_id)])[0]


def _with_uses(connection: Connection, found: list[puzzles.StoredPuzzle]) -> list[FoundPuzzle]:
    uses = uses_of(connection, (puzzle.id for puzzle in found))
    return [FoundPuzzle(**puzzle.as_dict(), use=uses.get(puzzle.id)) for puzzle in found]


@router.post("/claims", status_code=201, responses={200: {"model": Claim}})
def claim_puzzles(site: ThisSite, options: ClaimOptions, response: Response) -> Claim:
    """Reserve puzzles for good, all or none. The same name gives them again, with status 200."""
    selection = Selection.parse(**options.model_dump(exclude={"name", "limit"}))
    with site.engine.begin() as connection:
        if options.batch is not None:
            get_batch(connection, options.batch)
        made = claim(connection, options.name, selection, options.limit)
        held = [StoredPuzzle.of(each) for each in stream_used(connection, Purpose.CLAIM, made.name)]
    response.status_code = 201 if made.new else 200
    return Claim(name=made.name, puzzles=held)
