"""Books: made at once from a file or flags, or reviewed on the desk and then made by a task."""

import copy
import re
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection

from app.actions.call import Call, Permission, action
from app.actions.downloads import Download
from app.actions.previewing import SAMPLES, Preview, sample_puzzle
from app.actions.uploading import uploaded
from gridpress.errors import RequestError, counted, within
from gridpress.whole_files import whole_file
from models.database import snapshot
from models.names import check_name, normal_name
from models.publishing.books import StoredBook, all_books, files_of, find_book, lock_book
from models.publishing.publications import all_publications
from models.refusals import ConflictError, NotFoundError
from models.tasks import StoredTask, add_task, get_task, latest_tasks, read_file
from publishing.book.building import Order, lay_out, make_book
from publishing.book.choosing import by_level, describe, past_issues, slots_held
from publishing.book.interior import Interior
from publishing.book.manuscript import BookPuzzle
from publishing.book.settings import BookFile, BookSettings, check_size, file_keys, read_files
from publishing.drawing.page import Collage
from publishing.drawing.pdf import write_pdf
from publishing.drawing.pictures import pictures_of_pages
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.settings.values import LONGEST_TEXT

if TYPE_CHECKING:
    from workers.runner import Task

Table = Mapping[str, Any]

_MOST_TASKS = 100


@action(Permission.READ_STOCK)
def list_books(call: Call) -> list[Table]:
    """With the title, pages and trim of each one's last build."""
    with snapshot(call.engine) as connection:
        return [
            {
                "name": book.name,
                "source": "file" if book.has_file else "mix" if settings.section else "reprint",
                "contents": describe(settings),
                "puzzles": count,
                **{key: getattr(book, key) for key in ("created_at", "title", "pages", "trim")},
            }
            for count, book in all_books(connection)
            for settings in [BookSettings.of(book.settings)]
        ]


def sections_for(mix: Mapping[str, int], **options: str | None) -> list[Table]:
    """A mix has a section for each level, from the easiest."""
    given = {name: value for name, value in options.items() if value is not None}
    return [{"level": level, "count": mix[level]} | given for level in sorted(mix, key=stars_for)]


@action(Permission.MAKE_BOOKS)
def write_book(
    call: Call,
    name: str,
    source: BookFile | Table | None,
    look: Table,
    out: Path,
    cover: Path | None = None,
    *,
    replace: bool = False,
) -> dict[str, Any]:
    """`source` is a file, or the keys that say what the book holds, or None for what it has.

    `look` has keys that differ from the file's, or from those that the book has.
    """
    if cover and cover.resolve() == out.resolve():
        words = "{@out} and {@cover} name the same file; give each its own"
        raise RequestError(words, code="same_file")
    files = read_files(look, Path())

    def order(connection: Connection) -> Order:
        stored = lock_book(connection, name)
        was = _as_stored(connection, stored, name, source)
        printed = BookFile(was.settings.with_look(look), {**was.files, **files})
        has_file = isinstance(source, BookFile) or bool(stored and stored.has_file and not source)
        kept = was if has_file else printed
        replacing = replace and bool(source)
        return Order(stored, kept, printed, has_file, replacing, bool(cover), call.now())

    # The files are opened first, so that a wrong path uses no puzzles either.
    with ExitStack() as stack:
        streams = [stack.enter_context(whole_file(path)) for path in (out, cover) if path]
        book, *pdfs = call.change(lambda each: make_book(each, order(each)))
        for stream, pdf in zip(streams, pdfs, strict=False):
            stream.write(pdf)
    return book


def _as_stored(
    connection: Connection, stored: StoredBook | None, name: str, source: BookFile | Table | None
) -> BookFile:
    """The book before any flag changes its look, under the name that it was first given."""
    if not stored:
        check_name(name, "book", LONGEST_TEXT)
    if isinstance(source, BookFile):
        if normal_name(name) != normal_name(source.settings.name):
            raise RequestError(f"the file is the book {source.settings.name!r}, not {name!r}")
        named = {"name": stored.name} if stored else {}
        return BookFile(source.settings.model_copy(update=named), source.files)
    if stored:
        keys, files = stored.settings, files_of(connection, stored.name)
    elif source:
        keys, files = {"name": name, "minutes": True}, {}
    else:
        advice = "give {@file}, {@mix} or {@reprint}"
        raise RequestError(
            "there is no book {name!r} yet", code="no_book", advice=advice, name=name
        )
    if not source:
        return BookFile(BookSettings.of(keys), files)
    unset = {"section": (), "reprint": None, "start": None, "end": None}
    settings = BookSettings.of({**keys, **unset, **source})
    if stored and (before := BookSettings.of(keys)).recipe() == settings.recipe():
        settings = before  # Its sections keep their headings.
    return BookFile(settings, files)


class Draft(NamedTuple):
    """A book as the desk's form has it."""

    keys: Table
    """A font or a picture is an upload, or else the name under which the book has it already."""
    version: str
    """That of the book when the form was opened. It is empty for a new book."""


class BookReview(NamedTuple):
    summary: str
    taken: int
    dropped: int
    """How many puzzles it would take from the stock, and how many of its own it would drop."""
    draft: Draft
    """With a reprint's dates filled in, so that it holds what the editor was told."""


@action(Permission.READ_STOCK)
def open_book(call: Call, name: str) -> Draft:
    with snapshot(call.engine) as connection:
        if not (book := find_book(connection, name)):
            raise NotFoundError(f"there is no book {name!r}")
    return Draft(BookSettings.of(book.settings).written(), book.version)


@action(Permission.READ_STOCK)
def open_task(call: Call, task_id: int) -> Draft:
    """What a task was asked to make, or if it has made it, the book as it is now."""
    with snapshot(call.engine) as connection:
        task = _book_task(connection, task_id)
    asked = Draft(task.options["keys"], task.options["version"])
    return open_book(call, asked.keys["name"]) if task.result else asked


@action(Permission.READ_STOCK)
def book_file(call: Call, name: str) -> Download:
    return Download("book.toml", BookSettings.of(open_book(call, name).keys).as_toml())


@action(Permission.READ_STOCK)
def papers_to_reprint(call: Call) -> dict[str, str]:
    """Their names, by slug."""
    with snapshot(call.engine) as connection:
        return {row.slug: row.settings["name"] for row in all_publications(connection)}


@action(Permission.READ_STOCK)
def book_tasks(call: Call) -> tuple[dict[str, StoredTask], list[StoredTask]]:
    """By a book's name, the task with the PDFs of its present version; and unmade books' tasks."""
    with snapshot(call.engine) as connection:
        books = [book for _, book in all_books(connection)]
        tasks = latest_tasks(connection, _MOST_TASKS, "book")[::-1]
    made = {task.result.get("version"): task for task in tasks if task.result}
    unmade = {normal_name(task.options["keys"]["name"]): task for task in tasks}
    for book in books:
        unmade.pop(normal_name(book.name), None)
    return {x.name: made[x.version] for x in books if x.version in made}, [*unmade.values()]


@action(Permission.MAKE_BOOKS)
def preview_book(call: Call, draft: Draft, wanted: str) -> Preview:
    """Its cover, and one page: by default the first with puzzles. It has no worked examples."""
    with snapshot(call.engine) as connection:
        review, interior, cover = _tried(call, connection, draft)
    choices = _pages_to_show(interior)
    chosen = wanted if wanted in choices else str(interior.puzzle_pages[1])
    pictures = pictures_of_pages(write_pdf([cover, interior.page(int(chosen))], ""), (0, 1))
    shown = dict(zip(("the cover", f"page {chosen}"), pictures, strict=True))
    return Preview(shown, review.summary, choices, chosen)


@action(Permission.MAKE_BOOKS)
def review_book(call: Call, draft: Draft) -> BookReview:
    """Puzzles leave the stock for good, so the editor is told how many first."""
    with snapshot(call.engine) as connection:
        if name := draft.keys.get("name"):
            _check_version(find_book(connection, name), name, draft.version)
        return _tried(call, connection, draft)[0]


@action(Permission.MAKE_BOOKS)
def start_book(call: Call, draft: Draft) -> int:
    """Gives the id of the task that makes it."""
    title = f"The book {draft.keys['name']}"
    options = draft._asdict() | {"now": call.now().isoformat()}
    return call.change(lambda connection: add_task(connection, "book", title, options))


@action(Permission.MAKE_BOOKS)
def run_book(call: Call, task: "Task") -> dict[str, Any]:
    """One transaction checks the book's version, stores the book, and ends the task."""
    draft = Draft(task.options["keys"], task.options["version"])
    name, now = draft.keys["name"], datetime.fromisoformat(task.options["now"])

    def make(connection: Connection) -> dict[str, Any]:
        _check_version(stored := lock_book(connection, name), name, draft.version)
        order = _order_from(connection, draft, stored, now)
        book, interior, cover = make_book(connection, order, task.report)
        stem = "-".join(re.findall(r"\w+", book["name"]))[:60] or "book"
        files = {"interior": f"{stem}.pdf", "cover": f"{stem}-cover.pdf"}
        task.keep(files["interior"], interior)
        task.keep(files["cover"], cover)
        task.finish(connection, result := book | {"files": files})
        return result

    return call.change(make)


@action(Permission.READ_STOCK)
def picture_of_page(call: Call, task_id: int, number: int) -> bytes:
    """A PNG, from a book that a task has made. Page 0 is its cover."""
    with snapshot(call.engine) as connection:
        made = _book_task(connection, task_id).result
        if not (made and 0 <= number <= made["pages"]):
            raise NotFoundError(f"task {task_id} has made no page {number}")
        name = made["files"]["interior" if number else "cover"]
        pdf = read_file(connection, task_id, name, made=True)
    return pictures_of_pages(pdf, [max(0, number - 1)])[0]


def _book_task(connection: Connection, task_id: int) -> StoredTask:
    if (task := get_task(connection, task_id)).action != "book":
        raise NotFoundError(f"task {task_id} made no book")
    return task


def _check_version(stored: StoredBook | None, name: str, version: str) -> None:
    if stored and not version:
        words = "another book has this name; give this one its own"
        raise ConflictError(words, code="name_taken", at="name")
    if version and not (stored and stored.version == version):
        raise ConflictError(
            "nothing was changed, as {name!r} has changed since this form was opened; open the "
            "book again, and make your change there",
            code="book_changed",
            name=name,
        )
    if not stored:
        check_name(name, "book", LONGEST_TEXT)


def _order_from(
    connection: Connection, draft: Draft, stored: StoredBook | None, now: datetime
) -> Order:
    """Each upload in its keys gives way to a name that no other of the book's files has."""
    keys, own = copy.deepcopy(dict(draft.keys)), files_of(connection, stored.name) if stored else {}
    places = list(file_keys(keys))
    named = [table[path[-1]] for path, table in places]
    files = {name: data for name, data in own.items() if name in named}
    for number, (path, table) in enumerate(places):
        if isinstance(table[path[-1]], dict):
            with within(*path):
                name, content = uploaded(connection, table[path[-1]])
                name = name if files.get(name, content) == content else f"{number}-{name}"
                table[path[-1]], files[name] = name, content
                check_size(files)
    book = BookFile(BookSettings.of(keys), files)
    from_stock = bool(book.settings.section)
    has_file = stored.has_file if stored else from_stock
    return Order(stored, book, book, has_file, replace=from_stock, cover=True, now=now)


def _tried(
    call: Call, connection: Connection, draft: Draft
) -> tuple[BookReview, Interior, Collage]:
    """The book laid out with practice puzzles."""
    stored = find_book(connection, draft.keys["name"]) if draft.version else None
    order = _order_from(connection, draft, stored, call.now())
    settings = order.kept.settings
    held = slots_held(connection, stored.name) if stored else {}
    mixes = [section.mix() for section in settings.section]
    wanted = sum(map(Counter, mixes), Counter[Slot]())
    own = Counter(held.values() if mixes else ())
    if settings.reprint and not stored:
        settings, held = past_issues(connection, settings, order.now)
        draft = draft._replace(keys={**draft.keys, "start": settings.start, "end": settings.end})

    @cache
    def sample(slot: Slot, turn: int) -> BookPuzzle:
        puzzle = replace(sample_puzzle(call.engine, slot.kind, turn), techniques={})
        return BookPuzzle.checked(puzzle, slot, "a preview")

    slots = [[*Counter(x).elements()] for x in mixes] or [[*x.values()] for x in by_level(held)]
    sections = [[sample(slot, n % SAMPLES) for n, slot in enumerate(each)] for each in slots]
    interior, cover = lay_out(connection, order, sections)
    assert cover
    pages, puzzles = interior.page_count, counted(len(interior.puzzle_pages), "puzzle")
    spine = interior.facts()["spine"]
    summary = f"{puzzles} on about {pages} pages, with a spine of about {spine:.2f} in."
    review = BookReview(summary, (wanted - own).total(), (own - wanted).total(), draft)
    return review, interior, cover


def _pages_to_show(interior: Interior) -> dict[str, str]:
    """Of the puzzles and answers only the first of each sort, as the others are like it."""
    puzzles, answers = interior.puzzle_pages, interior.answer_pages
    last = interior.page_count - interior.note_pages
    pages = dict.fromkeys([*range(1, puzzles[1]), *range(max(answers.values()) + 1, last + 1)], "")
    pages |= {puzzles[each.first]: f": {each.title}" for each in interior.book.chapters}
    pages[answers[1]] = ": the answers"
    return {str(number): f"Page {number}{pages[number]}" for number in sorted(pages)}
