"""The books, and the form that makes one and its cover."""

from dataclasses import dataclass, field, replace
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions import books
from app.actions.books import BookReview, Draft
from app.actions.call import Call
from app.actions.previewing import Preview
from app.web.changes import ThisCall
from app.web.desk.editing import drafts
from app.web.desk.editing.fields import Table, fill, groups_of, parts_of, placing, read, rows_for
from app.web.desk.forms import Form, ThisForm
from app.web.pages import attachment, page
from gridpress.errors import RequestError
from models.names import normal_name
from publishing.book.settings import BookSettings, Section

router = APIRouter(prefix="/desk")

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
    request: Request, call: ThisCall, name: str | None = None, task: int | None = None
) -> Response:
    """Empty, or with a book as it is stored, or as a task was asked to make it."""
    keys, version = _NEW
    if task is not None:
        keys, version = books.open_task(call, task)
    elif name is not None:
        keys, version = books.open_book(call, name)
    form = Form(existing=keys["name"] if version else None, version=version)
    return _BookForm(request, call, fill(PARTS, form, keys)).page()


@router.post("/book")
def make_book(request: Request, call: ThisCall, form: ThisForm) -> Response:
    return _BookForm(request, call, form).answer()


@router.get("/book.toml")
def download_book_file(call: ThisCall, name: str = "") -> Response:
    return attachment(books.book_file(call, name))


@router.get("/tasks/{task_id}/pages/{number}.png")
def picture_of_a_page(call: ThisCall, task_id: int, number: int) -> Response:
    return Response(books.picture_of_page(call, task_id, number), media_type="image/png")


@dataclass
class _BookForm:
    """One request's work on the form."""

    request: Request
    call: Call
    form: Form
    shown: dict[str, Any] = field(default_factory=dict)
    """What the page has besides its fields."""

    def __post_init__(self) -> None:
        name = self.form.typed("existing")
        self.stored: Table = dict(books.open_book(self.call, name).keys) if name else {}

    def answer(self) -> Response:
        form, (job, _) = self.form, drafts.job_of(self.form)
        if job == "preview":
            return drafts.preview_part(self.request, PARTS, form, self._preview)
        self.shown["focus"] = drafts.arrange(self.call, PARTS, form)
        if job == "save" and not form.problems:
            return form.submit(self.request, self._start, self.page)
        with form.refusing():
            if job == "load":
                self._take_toml()
            elif job == "review" and not form.problems:
                self._review()
        return self.page()

    def page(self) -> Response:
        papers = books.papers_to_reprint(self.call)
        return drafts.editing_page(
            self.request,
            "desk/editing/book.html",
            GROUPS,
            self.form,
            stored=self.stored,
            offered={"reprint": {slug: f"past issues of {name}" for slug, name in papers.items()}},
            **dict.fromkeys(["focus", "review", "loaded"]) | self.shown,
        )

    def _keys(self) -> Table:
        keys = read(PARTS, self.form, stored=self.stored)
        if self.stored:
            keys |= {key: self.stored.get(key) for key in _FIXED}
        unused = ("section",) if keys.get("reprint") else ("start", "end")
        return {key: value for key, value in keys.items() if key not in unused}

    def _preview(self) -> Preview:
        draft = Draft(keys := {"name": "Your book"} | self._keys(), self.form.typed("version"))
        with placing(PARTS, self.form, keys):
            return books.preview_book(self.call, draft, self.form.typed("shown"))

    def _take_toml(self) -> None:
        with self.form.about("toml"):
            keys = BookSettings.of(drafts.uploaded_toml(self.form, "book")).written()
            if self.stored and normal_name(keys["name"]) != normal_name(self.stored["name"]):
                raise RequestError(f"this file is that of {keys['name']}, which is another book")
        drafts.keeping_uploads(PARTS, self.form, lambda: fill(PARTS, self.form, keys))
        self.shown |= {"loaded": True, "focus": "loaded"}

    def _review(self) -> BookReview:
        with placing(PARTS, self.form, keys := self._keys()):
            review = books.review_book(self.call, Draft(keys, self.form.typed("version")))
        self.form.put("reviewed", drafts.digest(review))
        self.shown |= {"review": review, "focus": "review"}
        return review

    def _start(self) -> str:
        told = self.form.typed("reviewed")
        review = self._review()
        if told != self.form.typed("reviewed"):
            words = "nothing is made yet, as the book has changed since its review"
            raise RequestError(words, at="review")
        return f"/desk/tasks/{books.start_book(self.call, review.draft)}"
