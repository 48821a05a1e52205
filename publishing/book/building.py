"""Making a named book and its cover."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine

from gridpress.errors import RequestError
from gridpress.whole_files import whole_file
from models.publishing.books import StoredBook, entries_of, files_of, lock_book, store_book
from publishing.book import contents
from publishing.book.contents import Reprint, Source
from publishing.book.cover import draw_cover
from publishing.book.design import Design
from publishing.book.interior import Interior, Manuscript, plan_interior
from publishing.book.kdp import spine_inches
from publishing.book.manuscript import Drafter
from publishing.book.mistakes import blaming
from publishing.book.settings import BookFile, Files, Look
from publishing.book.validation import validate_book
from publishing.drawing.page import Collage, Drawing
from publishing.drawing.pdf import write_pdf
from publishing.settings.values import clean_name
from publishing.stock import Restock, with_stock


@dataclass(frozen=True, slots=True)
class Order:
    """What to make. It holds no path, so it may come from a form."""

    name: str
    source: Source | None = None
    """Without one, the book must exist."""
    look: Look = field(default_factory=Look)
    """For a book with a file, the keys that were set override the file's, for this once."""
    files: Files = field(default_factory=dict)
    """Those that `look` names."""
    replace: bool = False
    cover: bool = False


@dataclass(frozen=True, slots=True)
class Book:
    name: str
    pages: int
    trim: str
    paper: str
    gutter: float
    """KDP's least inside margin for this page count, in inches. The book's is wider."""
    spine: float
    """In inches."""
    note_pages: int
    """Ruled pages at the end, which make the count even and at least KDP's least."""
    puzzles: int
    ids: list[int]
    """The puzzles, in the order of their numbers."""
    warnings: list[str]


class Printed(NamedTuple):
    book: Book
    interior: bytes
    cover: bytes | None


Progress = Callable[[int, int], None]
"""Is told how many pages are drawn, and of how many."""


def make_book(
    engine: Engine, order: Order, now: datetime, restock: Restock, progress: Progress | None = None
) -> Printed:
    """Puzzles are used only if the pages, and any cover, can be made."""
    with blaming("name"):
        name = clean_name(order.name)
    with blaming():
        return with_stock(engine, lambda each: _make(each, name, order, now, progress), restock)


def write_book(
    engine: Engine, order: Order, out: Path, cover: Path | None, now: datetime, restock: Restock
) -> Book:
    """The files are opened first, so that a wrong path uses no puzzles either."""
    if cover and cover.resolve() == out.resolve():
        raise RequestError("`out` and `cover` name the same file; give each its own")
    with ExitStack() as files:
        streams = [files.enter_context(whole_file(path)) for path in (out, cover) if path]
        book, *pdfs = make_book(engine, replace(order, cover=cover is not None), now, restock)
        for stream, pdf in zip(streams, pdfs, strict=False):
            stream.write(pdf or b"")
    return book


def _make(
    connection: Connection, name: str, order: Order, now: datetime, progress: Progress | None
) -> Printed:
    stored, source = lock_book(connection, name), order.source
    file = source if isinstance(source, BookFile) else None
    if source is None and stored and stored.settings:
        file = BookFile(validate_book(stored.settings), files_of(connection, name))
    look = file.settings.overridden(order.look) if file else order.look
    files = {**(file.files if file else {}), **order.files}
    for key, named in look.file_names():
        if named not in files:
            raise RequestError(f"{key}: {named!r} was not given with the book")
    created_at = stored.created_at if stored else now
    drafter = Drafter(connection, name, look, files, created_at.year)
    if source is not None:
        if not isinstance(source, Reprint):
            _lay_out(drafter.with_stand_ins(contents.sections_of(source)), look, order)
        recipe, entries = contents.choose(
            connection, name, stored, source, now, replace=order.replace
        )
    elif stored:
        recipe, entries = stored.recipe, entries_of(connection, name)
    else:
        raise RequestError(f"there is no book {name!r} yet; give `file`, `mix` or `reprint`")
    manuscript = drafter.with_puzzles(entries, recipe.get("reprint"))
    interior, cover = _lay_out(manuscript, look, order)
    pages, title = interior.page_count, manuscript.design.title
    built = _as_built(look, manuscript.design)
    if stored and stored.look and not order.cover:
        built["cover"] = stored.look["cover"]
    settings = file.settings.model_dump(mode="json", exclude_none=True) if file else None
    record = StoredBook(recipe, created_at, settings, built, pages)
    store_book(connection, name, record, entries, file.files if file else {})
    book = Book(
        name=name,
        pages=pages,
        trim=look.trim,
        paper=look.paper,
        gutter=interior.gutter,
        spine=spine_inches(pages, look.paper),
        note_pages=interior.note_pages,
        puzzles=len(entries),
        ids=[entry.puzzle_id for entry in entries],
        warnings=_changes(stored, record) if stored and not file else [],
    )
    wrap = write_pdf([cover], title) if cover else None
    return Printed(book, write_pdf(_counted(interior, progress), title), wrap)


def _counted(interior: Interior, progress: Progress | None) -> Iterator[Drawing]:
    for done, page in enumerate(interior.pages()):
        if progress:
            progress(done, interior.page_count)
        yield page


def _lay_out(manuscript: Manuscript, look: Look, order: Order) -> tuple[Interior, Collage | None]:
    interior = plan_interior(manuscript)
    cover = draw_cover(manuscript, look.cover, interior.page_count) if order.cover else None
    return interior, cover


def _as_built(look: Look, design: Design) -> dict[str, Any]:
    """With the defaults filled in, so that naming one is no change."""
    return look.model_dump(mode="json", include=set(Look.model_fields)) | {
        "title": design.title,
        "per_page": design.per_page,
        "minutes": design.minutes,
        "language": str(design.captions.locale),
    }


def _changes(last: StoredBook, this: StoredBook) -> list[str]:
    """A book without a file takes its whole look from each order, so it is easy to lose some."""
    if not (last.look and this.look):
        return []
    was, now = ({**look, **look["cover"], "cover": None} for look in (last.look, this.look))
    changed = [
        f"`{key}` was {_spelled(was.get(key))} and is {_spelled(value)}"
        for key, value in now.items()
        if was.get(key, value) != value
    ]
    if changed and last.pages != this.pages:
        changed.append(f"it had {last.pages} pages and has {this.pages}")
    return [f"the look differs from the last build: {'; '.join(changed)}"] if changed else []


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return repr(value) if value else "not given"
