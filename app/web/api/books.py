"""Books, by the keys of their files, and the tasks that make them."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import JSONResponse
from pydantic import Field

from app.actions import books, tasks
from app.web.api.records import BodyOptions, Json, Moment, Record, list_of
from app.web.pages import attachment
from app.web.site import ThisCall

router = APIRouter(tags=["books"])


class BookRecord(Record):
    name: str
    source: str
    contents: str
    puzzles: int
    created_at: Moment
    title: str | None
    pages: int | None
    trim: str | None
    series: str | None
    volume: int | None


class BookPuzzleRecord(Record):
    number: int
    page: int | None
    id: int
    kind: str
    level: str


class BuildRecord(Record):
    built_at: Moment
    pages: int
    printer: str
    changes: list[str]
    task: int | None = Field(description="That which has its PDFs, for as long as it is kept.")


class ShownBook(Record):
    keys: Json
    version: str
    puzzles: list[BookPuzzleRecord]
    builds: list[BuildRecord] = Field(description="The latest first.")
    next_volume: Json | None = Field(description="The keys to send for it, in a series.")


class BookOptions(BodyOptions):
    keys: Json = Field(
        description="Those of a book's file. A font, picture or PDF is an upload.",
        examples=[{"name": "Volume 1", "section": [{"level": "easy", "count": 40}]}],
    )
    version: str = Field("", description="To change a book: the one that was read.")
    swap: list[int] = Field([], max_length=100, description="The numbers of puzzles to replace.")
    dry_run: bool = Field(False, description="Only tell its pages and puzzles.")


class PlanRecord(Record):
    name: str
    puzzles: int
    sections: list[int] = Field(description="The puzzles of each.")
    pages: int
    note_pages: int
    printer: str
    trim: str
    paper: str
    gutter: float
    spine: float | None
    taken: int = Field(description="From the stock, for good.")
    dropped: int = Field(description="Of its own. They never return to the stock.")
    task: int | None = Field(description="That which makes it. Null in a dry run.")


class TaskRecord(Record):
    id: int
    status: str
    reason: str | None
    result: Json | None = Field(description="A book's is that of `book --json`, with its `files`.")


@router.get("/books", response_model=list_of("books", BookRecord))
def list_books(call: ThisCall) -> Json:
    return {"books": books.list_books(call)}


@router.get("/book", response_model=ShownBook)
def show_book(call: ThisCall, name: Annotated[str, Query(examples=["Volume 1"])] = "") -> Json:
    return books.show_book(call, name)


@router.post(
    "/books", status_code=202, response_model=PlanRecord, responses={200: {"model": PlanRecord}}
)
def make_book(call: ThisCall, options: BookOptions) -> Response:
    """As `gridpress book --replace`. It answers at once, and a task makes the PDFs."""
    draft = books.Draft(options.keys, options.version, options.swap)
    facts = books.order_book(call, draft, dry_run=options.dry_run)
    return JSONResponse(facts, 202 if facts["task"] else 200)


@router.get("/tasks/{task_id}", response_model=TaskRecord)
def show_task(call: ThisCall, task_id: int) -> object:
    return tasks.show_task(call, task_id)["task"]


@router.get(
    "/tasks/{task_id}/files/{name}",
    response_class=Response,
    responses={200: {"content": {"application/pdf": {}}}},
)
def task_file(call: ThisCall, task_id: int, name: str) -> Response:
    return attachment(tasks.task_file(call, task_id, name))
