"""Books: made at once from a file or flags, or reviewed on the desk and then made by a task."""

import copy
import re
from collections.abc import Callable, Mapping, Sequence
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
from models.publishing.books import (
    StoredBook,
    all_books,
    builds_of,
    entries_of,
    files_of,
    find_book,
    lock_book,
    volumes_of,
)
from models.publishing.publications import all_publications
from models.refusals import ConflictError, NotFoundError
from models.tasks import StoredTask, add_task, get_task, latest_tasks, read_file
from publishing.book.building import Order, Plan, make_book, plan_book
from publishing.book.choosing import describe
from publishing.book.cover import draw_cover
from publishing.book.file import BookFile, check_size, read_files
from publishing.book.interior import Interior, plan_interior
from publishing.book.manuscript import BookPuzzle
from publishing.book.printers import PRINTERS
from publishing.book.series import as_volume
from publishing.book.settings import BookSettings, file_keys
from publishing.drawing.page import Collage, Drawing
from publishing.drawing.pdf import write_pdf
from publishing.drawing.pictures import pictures_of_pages
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.settings.values import LONGEST_TEXT

if TYPE_CHECKING:
    from workers.runner import Task

Table = Mapping[str, Any]

_MOST_TASKS = 100
_LASTING = "series", "volume", "pages"
"""Keys that say which book it is or how much it holds, so no flag changes them for one build."""
_ENDINGS = {"interior": "", "cover": "-cover", "screen": "-screen"}
_LARGEST_WITH_A_SCREEN_EDITION = 90_000_000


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
                "series": settings.series,
                "volume": settings.volume,
            }
            for count, book in all_books(connection)
            for settings in [BookSettings.of(book.settings)]
        ]


@action(Permission.READ_STOCK)
def show_book(call: Call, name: str) -> dict[str, Any]:
    """Its keys, puzzles and builds, and the keys of its series' next volume."""
    with snapshot(call.engine) as connection:
        book = _book(connection, name)
        settings, entries = BookSettings.of(book.settings), entries_of(connection, book.name)
        builds, volumes = builds_of(connection, book.name), volumes_of(connection, settings.series)
        tasks = latest_tasks(connection, _MOST_TASKS, "book")
        last = volumes[-1].settings["volume"] if volumes else 0
        following = as_volume(connection, settings, last + 1) if last else None
    kept = {(task.id, task.result.get("version")) for task in tasks if task.result}
    return {
        "keys": settings.written(),
        "version": book.version,
        "puzzles": [
            {"number": number, "page": entry.page, "id": entry.puzzle_id}
            | {"kind": entry.wanted.get("kind", "classic"), "level": entry.wanted["level"]}
            for number, entry in enumerate(entries, 1)
        ],
        "builds": [
            {key: getattr(build, key) for key in ("built_at", "pages", "changes")}
            | {"printer": build.settings.get("printer", "kdp")}
            | {"task": build.task_id if (build.task_id, build.version) in kept else None}
            for build in builds
        ],
        "next_volume": following and following.written(),
    }


def _book(connection: Connection, name: str) -> StoredBook:
    if not (book := find_book(connection, name)):
        raise NotFoundError(f"there is no book {name!r}")
    return book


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
    paths: Mapping[str, Path],
    *,
    replace: bool = False,
    swap: Sequence[int] = (),
    dry_run: bool = False,
) -> dict[str, Any]:
    """`source` is a file, or the keys that say what the book holds, or None for what it has.

    `look` has keys that differ from the file's, or from those that the book has. `paths` says
    where the `interior` goes, and the `cover` and the `screen` edition if they are wanted.
    """
    if len({path.resolve() for path in paths.values()}) < len(paths):
        words = "two of {@out}, {@cover} and {@screen} name the same file; give each its own"
        raise RequestError(words, code="same_file")
    files = read_files(look, Path())

    def order(connection: Connection) -> Order:
        stored = lock_book(connection, name)
        was, own = _as_stored(connection, stored, name, source), {*_LASTING}
        has_file = isinstance(source, BookFile) or bool(stored and stored.has_file and not source)
        if was.settings.series and look.get("volume") not in (None, was.settings.volume):
            was, stored = _as_volume(connection, was, look["volume"])
            own.add("isbn")  # No file has that volume's.
        lasting = was.settings.with_look({key: look[key] for key in look.keys() & own})
        printed = BookFile(was.settings.with_look(look), {**was.files, **files})
        if look.get("spine") and (printer := PRINTERS[printed.settings.printer]).spine:
            words = f"is for IngramSpark; {printer.name}'s follows from the page count"
            raise RequestError(words, at="spine")
        kept = was._replace(settings=lasting) if has_file else printed
        return Order(stored, kept, printed, has_file, replace, call.now(), paths.keys(), swap)

    if dry_run:
        with snapshot(call.engine) as connection:
            return plan_book(connection, order(connection)).facts()
    # The files are opened first, so that a wrong path uses no puzzles either.
    with ExitStack() as stack:
        streams = {part: stack.enter_context(whole_file(path)) for part, path in paths.items()}
        facts, pdfs = call.change(lambda connection: make_book(connection, order(connection)))
        for part, stream in streams.items():
            stream.write(pdfs[part])
    return facts


def _as_volume(
    connection: Connection, book: BookFile, volume: int
) -> tuple[BookFile, StoredBook | None]:
    """Another book in the same look. If it is made, its name, ISBN and named puzzles stay."""
    settings = as_volume(connection, book.settings, volume)
    made = (x for x in volumes_of(connection, settings.series) if x.settings["volume"] == volume)
    stored = lock_book(connection, next(made, settings).name)
    if stored and stored.settings.get("volume") != volume:
        words = f"the book {stored.name!r} is not of this series; give it `series` and `volume`"
        raise RequestError(words, at="volume")
    own = {"name": stored.name, "isbn": stored.settings.get("isbn")} if stored else {}
    sections = BookSettings.of(stored.settings).section if stored else ()
    own |= {"section": sections} if any(each.puzzles for each in sections) else {}
    return book._replace(settings=settings.model_copy(update=own)), stored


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
    swap: Sequence[int] = ()
    """The numbers of the puzzles that are to give way to others."""


class BookReview(NamedTuple):
    summary: str
    facts: Table
    draft: Draft
    """With its name and a reprint's dates filled in, so that it holds what the editor was told."""


@action(Permission.READ_STOCK)
def open_book(call: Call, name: str) -> Draft:
    with snapshot(call.engine) as connection:
        book = _book(connection, name)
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
        stored = _book(connection, draft.keys["name"]) if draft.version else None
        order = _order_from(connection, draft, stored, call.now())
        plan = plan_book(connection, order._replace(extras=()))

    @cache
    def sample(slot: Slot, turn: int) -> BookPuzzle:
        puzzle = replace(sample_puzzle(call.engine, slot.kind, turn), techniques={})
        return BookPuzzle.checked(puzzle, slot, "a preview")

    places = enumerate(plan.places)
    book = plan.interior.book.holding((x.section, sample(x.slot, n % SAMPLES)) for n, x in places)
    choices = _pages_to_show(interior := plan_interior(book))
    chosen = wanted if wanted in choices else str(interior.puzzle_pages[1])
    pages: dict[str, Drawing | Collage] = {f"page {chosen}": interior.page(int(chosen))}
    if "cover" in order.extras:
        pages = {"the cover": draw_cover(book, plan.interior.page_count), **pages}
    pictures = pictures_of_pages(write_pdf(pages.values(), ""), range(len(pages)))
    return Preview(dict(zip(pages, pictures, strict=True)), _summary(plan), choices, chosen)


@action(Permission.MAKE_BOOKS)
def review_book(call: Call, draft: Draft) -> BookReview:
    """Puzzles leave the stock for good, so the editor is told how many first."""
    with snapshot(call.engine) as connection:
        stored = _checked_version(connection, draft, find_book)
        plan = plan_book(connection, _order_from(connection, draft, stored, call.now()))
    told = {key: getattr(plan.settings, key) for key in ("name", "start", "end")}
    return BookReview(_summary(plan), plan.facts(), draft._replace(keys={**draft.keys, **told}))


@action(Permission.MAKE_BOOKS)
def order_book(call: Call, draft: Draft, *, dry_run: bool = False) -> dict[str, Any]:
    """Review it and start it in one. Gives the facts of the review, and its `task`."""
    review = review_book(call, draft)
    return {**review.facts, "task": None if dry_run else start_book(call, review.draft)}


@action(Permission.MAKE_BOOKS)
def start_book(call: Call, draft: Draft) -> int:
    """Gives the id of the task that makes it."""
    title = f"The book {draft.keys['name']}"
    options = draft._asdict() | {"now": call.now().isoformat()}
    return call.change(lambda connection: add_task(connection, "book", title, options))


@action(Permission.MAKE_BOOKS)
def run_book(call: Call, task: "Task") -> dict[str, Any]:
    """One transaction checks the book's version, stores the book, and ends the task."""
    draft = Draft(task.options["keys"], task.options["version"], task.options.get("swap", ()))
    now = datetime.fromisoformat(task.options["now"])

    def make(connection: Connection) -> dict[str, Any]:
        order = _order_from(connection, draft, _checked_version(connection, draft, lock_book), now)
        facts, pdfs = make_book(connection, order, task.report, task.stored.id)
        if sum(map(len, pdfs.values())) > _LARGEST_WITH_A_SCREEN_EDITION:
            del pdfs["screen"]
        stem = "-".join(re.findall(r"\w+", facts["name"]))[:60] or "book"
        files = {part: f"{stem}{_ENDINGS[part]}.pdf" for part in pdfs}
        for part, pdf in pdfs.items():
            task.keep(files[part], pdf)
        task.finish(connection, result := facts | {"files": files})
        return result

    return call.change(make)


@action(Permission.READ_STOCK)
def picture_of_page(call: Call, task_id: int, number: int) -> bytes:
    """A PNG, from a book that a task has made. Page 0 is its cover."""
    with snapshot(call.engine) as connection:
        made = _book_task(connection, task_id).result
        if not (made and ("cover" not in made["files"]) <= number <= made["pages"]):
            raise NotFoundError(f"task {task_id} has made no page {number}")
        name = made["files"]["interior" if number else "cover"]
        pdf = read_file(connection, task_id, name, made=True)
    return pictures_of_pages(pdf, [max(0, number - 1)])[0]


def _book_task(connection: Connection, task_id: int) -> StoredTask:
    if (task := get_task(connection, task_id)).action != "book":
        raise NotFoundError(f"task {task_id} made no book")
    return task


def _checked_version(
    connection: Connection, draft: Draft, find: Callable[[Connection, str], StoredBook | None]
) -> StoredBook | None:
    """The book that a draft is to change, if it is still the one that the form was opened on."""
    name, version = _with_uploads(connection, draft.keys).settings.name, draft.version
    stored = find(connection, name)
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
    return stored


def _order_from(
    connection: Connection, draft: Draft, stored: StoredBook | None, now: datetime
) -> Order:
    book = _with_uploads(connection, draft.keys)
    settings, named = book.settings, {name for _, name in book.settings.file_names()}
    # A new volume has the fonts and pictures of the earlier ones.
    owners = [stored] if stored else volumes_of(connection, settings.series)
    own = {name: data for x in owners for name, data in files_of(connection, x.name).items()}
    files = {name: own[name] for name in named & own.keys()} | dict(book.files)
    book = BookFile(settings.model_copy(update={"name": (stored or settings).name}), files)
    from_stock = bool(settings.section)
    has_file = stored.has_file if stored else from_stock
    extras = ["screen"] + ["cover"] * (settings.spine_inches(1) is not None)
    return Order(stored, book, book, has_file, from_stock, now, extras, draft.swap)


def _with_uploads(connection: Connection, given: Table) -> BookFile:
    """Each upload in the keys gives way to a name that no other of its files has."""
    keys, files = copy.deepcopy(dict(given)), dict[str, bytes]()
    places = list(file_keys(keys))
    kept = [table[path[-1]] for path, table in places]
    for number, (path, table) in enumerate(places):
        if isinstance(table[path[-1]], dict):
            with within(*path):
                name, content = uploaded(connection, table[path[-1]])
                if name in kept or files.get(name, content) != content:
                    name = f"{number}-{name}"
                table[path[-1]], files[name] = name, content
                check_size(files)
    return BookFile(BookSettings.of(keys), files)


def _summary(plan: Plan) -> str:
    facts = plan.facts()
    words = f"{counted(facts['puzzles'], 'puzzle')} on {facts['pages']} pages"
    if facts["spine"] is None:
        return f"{words}. For a cover too, give the spine from the printer's template."
    return f"{words}, with a spine of {facts['spine']:.3f} in."


def _pages_to_show(interior: Interior) -> dict[str, str]:
    """Of the puzzles and answers only the first of each sort, as the others are like it."""
    puzzles, answers = interior.puzzle_pages, interior.answer_pages
    last = interior.page_count - interior.note_pages
    pages = dict.fromkeys([*range(1, puzzles[1]), *range(max(answers.values()) + 1, last + 1)], "")
    pages |= {puzzles[each.first]: f": {each.title}" for each in interior.book.chapters}
    pages[answers[1]] = ": the answers"
    return {str(number): f"Page {number}{pages[number]}" for number in sorted(pages)}
