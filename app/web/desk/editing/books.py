"""The books, and the form that makes one and its cover."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from fastapi import APIRouter, Request, Response

from app.actions.books import PARTS_OF_A_BOOK, new_puzzles, read_order, start_book, stored_keys
from app.actions.call import Caller
from app.actions.downloads import Download
from app.actions.previewing import Preview, preview_book
from app.web.changes import call_by
from app.web.desk.editing import drafts
from app.web.desk.editing.book_fields import GROUPS, PAGES, PARTS, SECTIONS
from app.web.desk.editing.fields import Table, fill, read
from app.web.desk.forms import FieldError, Form, ThisForm
from app.web.pages import attachment, page
from app.web.site import Site, ThisSite
from models.database import snapshot
from models.publishing.books import find_book
from models.publishing.publications import all_publications
from models.refusals import NotFoundError
from models.tasks import get_task, latest_tasks, read_file
from publishing.book.listing import list_books
from publishing.book.validation import validate_book
from publishing.drawing.pictures import pictures_of_pages
from publishing.settings.values import clean_name

router = APIRouter(prefix="/desk")

_FIRST_SECTIONS = [{"level": level, "count": 20} for level in ("easy", "medium", "hard")]
_FOR_EVERY_SECTION = ("symbols", "per_page", "answers_per_page")
_MOST_BUILDS = 100
_IN_A_TABLE = re.compile(r"(section|page) (\d+)(?: \(.*?\))?: (.*)")


@router.get("/books")
def books_page(request: Request, site: ThisSite) -> Response:
    with snapshot(site.engine) as connection:
        books, builds = list_books(connection), latest_tasks(connection, _MOST_BUILDS, "book")
    latest = {each.options["keys"]["name"]: each for each in reversed(builds)}
    unmade = [task for name, task in latest.items() if name not in (each.name for each in books)]
    return page(request, "desk/editing/books.html", books=books, builds=latest, unmade=unmade)


@router.get("/book")
def book_page(
    request: Request, site: ThisSite, name: str | None = None, task: int | None = None
) -> Response:
    """Empty, or with a book as it is stored, or as a task was asked to make it."""
    keys: Table = {"section": _FIRST_SECTIONS}
    with snapshot(site.engine) as connection:
        if task is not None:
            if (asked := get_task(connection, task)).action != "book":
                raise NotFoundError(f"task {task} made no book")
            keys = asked.options["keys"]
        elif name is not None:
            keys = stored_keys(connection, name)
        exists = "name" in keys and find_book(connection, keys["name"])
    form = fill(PARTS, Form(existing=keys["name"] if exists else None), keys)
    return _Draft(request, site, form).page()


@router.post("/book")
def make_book(request: Request, site: ThisSite, form: ThisForm) -> Response:
    return _Draft(request, site, form).answer()


@router.get("/book.toml")
def download_book_file(site: ThisSite, name: str = "") -> Response:
    with snapshot(site.engine) as connection:
        return attachment(
            Download("book.toml", validate_book(stored_keys(connection, name)).as_toml())
        )


@router.get("/tasks/{task_id}/pages/{number}.png")
def picture_of_a_page(site: ThisSite, task_id: int, number: int) -> Response:
    """Of a book that a task has made. Page 0 is its cover."""
    with snapshot(site.engine) as connection:
        made = get_task(connection, task_id).result or {}
        if not (made.get("files") and 0 <= number <= made["pages"]):
            raise NotFoundError(f"task {task_id} has made no page {number}")
        name = made["files"][PARTS_OF_A_BOOK[number == 0]]
        pdf = read_file(connection, task_id, name, made=True)
    return Response(pictures_of_pages(pdf, [max(0, number - 1)])[0], media_type="image/png")


@dataclass
class _Draft:
    """One request's work on the form."""

    request: Request
    site: Site
    form: Form
    shown: dict[str, Any] = field(default_factory=dict)
    """What the page has besides its fields."""

    def __post_init__(self) -> None:
        self.stored: Table = {}
        if name := self.form.typed("existing"):
            with snapshot(self.site.engine) as connection:
                self.stored = stored_keys(connection, name)
            self.form.put("name", name)
            self.form.put("reprint", None)

    def answer(self) -> Response:
        form, (job, _) = self.form, drafts.job_of(self.form)
        if job == "preview":
            return drafts.preview_part(self.request, PARTS, form, self._preview)
        self.shown["focus"] = drafts.arrange(self.site, PARTS, form)
        if job == "save" and not form.problems:
            return form.submit(self.request, self._start, self.page)
        with form.refusing():
            if job == "load":
                self._take_toml()
            elif job == "review" and not form.problems:
                self._review()
        return self.page()

    def page(self) -> Response:
        with snapshot(self.site.engine) as connection:
            papers = {
                row.slug: f"past issues of {row.settings['name']}"
                for row in all_publications(connection)
            }
        values = dict.fromkeys(["focus", "review", "loaded"]) | self.shown
        return drafts.editing_page(
            self.request,
            "desk/editing/book.html",
            GROUPS,
            self.form,
            stored=self.stored,
            offered={"reprint": papers},
            **values,
        )

    def _keys(self) -> Table:
        keys = read(PARTS, self.form, stored=self.stored)
        has_file = "section" in self.stored if self.stored else "reprint" not in keys
        unused = {"from", "to"} if "reprint" not in keys else set()
        unused |= set() if has_file else {"section", "page"}
        return {key: value for key, value in keys.items() if key not in unused}

    def _preview(self) -> Preview:
        with self._placing_reasons(), snapshot(self.site.engine) as connection:
            order = read_order(connection, {"name": "Your book"} | self._keys())
            wanted = self.form.typed("shown")
            return preview_book(self.site.engine, connection, order, self.site.now(), wanted)

    def _take_toml(self) -> None:
        with self.form.about("toml"):
            keys = validate_book(drafts.uploaded_toml(self.form, "book")).written()
            if self.stored and keys["name"] != self.stored["name"]:
                raise FieldError(
                    {"toml": f"this file is that of {keys['name']}, which is another book"}
                )
        drafts.keeping_uploads(PARTS, self.form, lambda: fill(PARTS, self.form, keys))
        self.shown |= {"loaded": True, "focus": "loaded"}

    def _review(self) -> Table:
        """Puzzles leave the stock for good, so the editor is told how many first."""
        form, site = self.form, self.site
        with form.about("name"):
            name = clean_name(form.text("name", required=True))
        with self._placing_reasons(), snapshot(site.engine) as connection:
            if not self.stored and find_book(connection, name):
                raise FieldError({"name": "another book has this name; give this one its own"})
            order = read_order(connection, keys := self._keys() | {"name": name})
            summary = preview_book(site.engine, connection, order, site.now(), "").summary
            taken, dropped = new_puzzles(connection, order)
        form.put("reviewed", drafts.digest([keys, taken, dropped]))
        self.shown |= {
            "review": {"summary": summary, "taken": taken, "dropped": dropped},
            "focus": "review",
        }
        return keys

    def _start(self) -> str:
        told = self.form.typed("reviewed")
        keys = self._review()
        if told != self.form.typed("reviewed"):
            raise FieldError(
                {"review": "nothing is made yet, as the book has changed since its review"}
            )
        options = {"keys": keys, "replace": bool(self.stored), "now": self.site.now().isoformat()}
        task_id = start_book(call_by(self.site, Caller()), f"The book {keys['name']}", options)
        return f"/desk/tasks/{task_id}"

    @contextmanager
    def _placing_reasons(self) -> Iterator[None]:
        def reworded(line: str) -> str:
            if found := _IN_A_TABLE.fullmatch(line):
                place = int(found[2])
                rows = (SECTIONS if found[1] == "section" else PAGES).rows(self.form)
                row, key = rows[place - 1], re.split(r"\W", found[3])[0]
                is_the_books = self.form.typed(key) and not self.form.typed(f"{row}.{key}")
                return f"{key if key in _FOR_EVERY_SECTION and is_the_books else row}: {found[3]}"
            line = re.sub("^reprint: (?=only past|the last date)", "to: ", line)
            return re.sub(r"^`(\w+)`:", r"\1:", line)

        with drafts.placing_reasons(PARTS, self.form, reworded):
            yield
