"""The books, and the form that makes one and its cover."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response

from app.actions import books
from app.actions.books import BookReview, Draft
from app.actions.call import Call, Permission
from app.actions.previewing import Preview
from app.web.desk.drafts import LongForm, digest
from app.web.desk.fields import Table, fill, groups_of, parts_of, placing, read, rows_for
from app.web.desk.forms import Form, ThisForm
from app.web.pages import attachment, page
from app.web.site import ThisCall, needs
from gridpress.errors import RequestError
from models.names import normal_name
from publishing.book.settings import BookSettings, Section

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
def books_page(request: Request, call: ThisCall) -> Response:
    listed, (builds, unmade) = books.list_books(call), books.book_tasks(call)
    return page(request, "desk/editing/books.html", books=listed, builds=builds, unmade=unmade)


@router.get("/book")
def book_page(
    call: ThisCall, form: ThisForm, name: str | None = None, task: int | None = None
) -> Response:
    """Empty, or with a book as it is stored, or as a task was asked to make it."""
    keys, version = _NEW
    if task is not None:
        keys, version = books.open_task(call, task)
    elif name is not None:
        keys, version = books.open_book(call, name)
    form.suggest(existing=keys["name"] if version else None, version=version)
    return _BookForm(call, fill(PARTS, form, keys)).page()


@router.post("/book")
def make_book(call: ThisCall, form: ThisForm) -> Response:
    return _BookForm(call, form).answer()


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
        draft = Draft(keys := {"name": "Your book"} | self._keys(), self.form.typed("version"))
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
