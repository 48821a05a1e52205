"""The books, and the form that makes one and its cover."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from app.actions import books
from app.actions.books import BookReview, Draft
from app.actions.call import Call, Permission
from app.actions.previewing import Preview
from app.web.desk.drafts import LongForm, digest
from app.web.desk.fields import Table, fill, groups_of, parts_of, placing, read, rows_for
from app.web.desk.forms import SHOWN_AND_SENT, Form, ThisForm
from app.web.pages import attachment, page
from app.web.site import ThisCall, needs
from gridpress.errors import RequestError
from models.names import normal_name
from publishing.book.printers import PRINTERS
from publishing.book.sections import Section
from publishing.book.settings import BookSettings

router = APIRouter(prefix="/desk", dependencies=needs(Permission.MAKE_BOOKS))

_SECTIONS = rows_for(BookSettings, "section", Section)
GROUPS = groups_of(
    BookSettings,
    section=[replace(_SECTIONS, always_one=True, added={"count": 20, "level": "medium"})],
)
PARTS = parts_of(GROUPS)
_NEW = Draft({"section": [{"level": x, "count": 20} for x in ("easy", "medium", "hard")]}, "")
_FIXED = ("name", "reprint", "start", "end")
"""The keys that a stored book keeps."""


@router.get("/books")
def books_page(request: Request, call: ThisCall, puzzle: int | None = None) -> Response:
    """With a `puzzle`, it asks which book that is to go in."""
    listed, (builds, unmade) = books.list_books(call), books.book_tasks(call)
    values: Table = {"books": listed, "builds": builds, "unmade": unmade, "puzzle": puzzle}
    return page(request, "desk/editing/books.html", **values)


@router.get("/book")
def book_page(
    call: ThisCall,
    form: ThisForm,
    name: str | None = None,
    task: int | None = None,
    puzzle: int | None = None,
) -> Response:
    """Empty, or with a book as it is stored, or its next volume, or what a task was asked for."""
    keys, version, _ = _NEW
    if task is not None:
        keys, version, _ = books.open_task(call, task)
    elif name is not None and form.ticked("next_volume"):
        keys = books.show_book(call, name)["next_volume"] or keys
    elif name is not None:
        keys, version, _ = books.open_book(call, name)
    if puzzle is not None:
        keys = {**keys} | {"section": [*keys.get("section", ()), {"puzzles": [str(puzzle)]}]}
    form.suggest(existing=keys["name"] if version else None, version=version)
    return _BookForm(call, fill(PARTS, form, keys)).page()


@router.post("/book")
def make_book(call: ThisCall, form: ThisForm) -> Response:
    return _BookForm(call, form).answer()


@router.api_route("/book/builds", methods=SHOWN_AND_SENT)
def builds_page(call: ThisCall, form: ThisForm, name: str = "", swap: int = 0) -> Response:
    """A book's builds and puzzles. With the number of one to `swap`, it asks whether to."""
    book = books.show_book(call, name)
    form.suggest(version=book["version"])

    def start() -> str:
        draft = Draft(book["keys"], form.typed("version") or "unknown", [swap])
        return f"/desk/tasks/{books.order_book(call, draft)['task']}"

    swapping = next((each for each in book["puzzles"] if each["number"] == swap), None)
    values = {"book": book, "swapping": swapping, "printers": PRINTERS}
    return form.submit(start) or form.page("desk/editing/builds.html", **values)


@router.get("/book.toml")
def download_book_file(call: ThisCall, name: str = "") -> Response:
    return attachment(books.book_file(call, name))


@router.get("/tasks/{task_id}/pages/{number}.png")
def picture_of_a_page(call: ThisCall, task_id: int, number: int) -> Response:
    return Response(books.picture_of_page(call, task_id, number), media_type="image/png")


class _BookForm(LongForm):
    noun, template, groups = "book", "desk/editing/book.html", GROUPS

    def __init__(self, call: Call, form: Form) -> None:
        super().__init__(call, form)
        name, papers = form.typed("existing"), books.papers_to_reprint(call)
        self.stored: Table = dict(books.open_book(call, name).keys) if name else {}
        reprints = {slug: f"past issues of {name}" for slug, name in papers.items()}
        self.shown |= {"stored": self.stored, "offered": {"reprint": reprints}}

    def _keys(self) -> Table:
        keys = read(PARTS, self.form, stored=self.stored)
        if self.stored:
            keys |= {key: self.stored.get(key) for key in _FIXED}
        unused = ("section",) if keys.get("reprint") else ("start", "end")
        return {key: value for key, value in keys.items() if key not in unused}

    def preview(self) -> Preview:
        keys = self._keys()
        keys = keys if keys.get("series") else {"name": "Your book"} | keys
        draft = Draft(keys, self.form.typed("version"))
        with placing(PARTS, self.form, keys):
            return books.preview_book(self.call, draft, self.form.typed("shown"))

    def keys_of_file(self, written: Table) -> Table:
        keys = BookSettings.of(written).written()
        if self.stored and normal_name(keys["name"]) != normal_name(self.stored["name"]):
            raise RequestError(f"this file is that of {keys['name']}, which is another book")
        return keys

    def review(self) -> BookReview:
        with placing(PARTS, self.form, keys := self._keys()):
            review = books.review_book(self.call, Draft(keys, self.form.typed("version")))
        self.form.put("reviewed", digest(review))
        self.shown |= {"review": review, "focus": "review"}
        return review

    def save(self) -> str:
        told = self.form.typed("reviewed")
        review = self.review()
        if told != self.form.typed("reviewed"):
            words = "nothing is made yet, as the book has changed since its review"
            raise RequestError(words, at="review")
        return f"/desk/tasks/{books.start_book(self.call, review.draft)}"
