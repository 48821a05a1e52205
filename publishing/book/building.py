"""Making a book: from its keys and its puzzles to a manuscript, its PDFs and its record."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from gridpress.errors import RequestError, within
from models.publishing.books import BookEntry, StoredBook, store_book, store_pages
from models.publishing.publications import own_files
from models.stock.puzzles import get_puzzles
from publishing.book.choosing import choose
from publishing.book.cover import draw_cover
from publishing.book.interior import Interior, plan_interior
from publishing.book.manuscript import BookPuzzle, Manuscript, stand_ins
from publishing.book.settings import BookFile, BookSettings, Files
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import own_typeface
from publishing.drawing.page import Collage, Drawing
from publishing.drawing.pdf import checked_font, write_pdf
from publishing.pages.artwork import type_of
from publishing.settings.schedule import Slot


class Order(NamedTuple):
    """What to make. It holds no path, so it may come from a form."""

    stored: StoredBook | None
    """The book as it is. To make the order, this must have come from `lock_book`."""
    kept: BookFile
    """What it is to be from now on."""
    printed: BookFile
    """The same, unless flags give a file's book another look for this once."""
    has_file: bool
    replace: bool
    cover: bool
    now: datetime

    @property
    def created_at(self) -> datetime:
        return self.stored.created_at if self.stored else self.now


def make_book(
    connection: Connection, order: Order, progress: Callable[[int, int], None] | None = None
) -> tuple[dict[str, Any], bytes, bytes]:
    """Store it, and give its facts, its pages and its cover. If that fails, no puzzle is used.

    `progress` is told how many pages are drawn, and of how many.
    """

    def drawn() -> Iterator[Drawing]:
        for number in range(1, pages + 1):
            if progress:
                progress(number - 1, pages)
            yield interior.page(number)

    look = order.printed.settings
    if look.section:  # A mistake shows before any puzzle is generated.
        lay_out(connection, order, [stand_ins(section.mix()) for section in look.section])
    before = BookSettings.of(order.stored.settings) if order.stored else None
    rules = {"replace": order.replace, "spares": order.has_file}
    settings, entries = choose(connection, order.kept.settings, before, order.now, **rules)
    interior, cover = lay_out(connection, order, _puzzles(connection, entries, settings.name))
    pages, title = interior.page_count, interior.book.title
    inside, outside = write_pdf(drawn(), title), write_pdf([cover], title) if cover else b""

    ids, names = [x.puzzle_id for x in entries], {name for _, name in settings.file_names()}
    files = {name: data for name, data in order.kept.files.items() if name in names}
    version = _version(settings, ids, files)
    record = settings.written(), order.has_file, version, order.created_at, title, look.trim, pages
    store_book(connection, StoredBook(*record), entries, files)
    store_pages(connection, settings.name, interior.puzzle_pages)
    facts = {"name": settings.name, "puzzles": len(ids), "ids": ids, "version": version}
    return facts | interior.facts(), inside, outside


def lay_out(
    connection: Connection, order: Order, sections: Sequence[Sequence[BookPuzzle]]
) -> tuple[Interior, Collage | None]:
    """The book with these puzzles, and its cover if the order wants one."""
    look, files = order.printed.settings, order.printed.files
    for path, name in look.file_names():
        with look.blaming(path), within(place=name[-100:]):
            if name not in files:
                raise RequestError("has not been uploaded; send the file itself")
            if path == ("font",):
                checked_font(files[name])
    owner, typeface = look.author, own_typeface(files[look.font] if look.font else None)
    if slug := look.reprint:
        paper = read_calendar(connection, slug).paper(slug).publication
        typeface = typeface if look.font else type_of(own_files(connection, slug))[0]
        names = {**paper.level_names, **look.level_names}
        owner, language = owner or paper.name, look.language or paper.language
        look = look.model_copy(update={"language": language, "level_names": names})
    if look.copyright is None:
        look = look.model_copy(update={"copyright": f"© {order.created_at.year} {owner}".strip()})
    for level, name in look.level_names.items():
        with within("level_names", level):
            typeface.medium.check(name)
    interior = plan_interior(book := Manuscript(look, sections, typeface, files, order.has_file))
    return interior, draw_cover(book, interior.page_count) if order.cover else None


def _puzzles(connection: Connection, entries: list[BookEntry], name: str) -> list[list[BookPuzzle]]:
    stored = {x.id: x for x in get_puzzles(connection, (entry.puzzle_id for entry in entries))}
    sections: list[list[BookPuzzle]] = [[] for _ in range(entries[-1].section + 1)]
    for number, (puzzle_id, index, wanted) in enumerate(entries, 1):
        slot, where = Slot.model_validate(wanted), f"number {number} in {name!r}"
        sections[index].append(BookPuzzle.checked(stored[puzzle_id], slot, where))
    return sections


def _version(settings: BookSettings, ids: list[int], files: Files) -> str:
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    whole = json.dumps([settings.written(), ids, digests], sort_keys=True)
    return hashlib.sha256(whole.encode()).hexdigest()[:16]
