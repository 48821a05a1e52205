"""Making a book: first its plan, which takes nothing, and then its puzzles, PDFs and record."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from gridpress.errors import RequestError, counted, within
from models.publishing.books import StoredBook, add_build, builds_of, store_book
from models.publishing.publications import own_files
from models.stock.puzzles import get_puzzles
from publishing.book import choosing
from publishing.book.choosing import Place
from publishing.book.cover import draw_cover
from publishing.book.file import BookFile, Files
from publishing.book.filling import counts_to_fill
from publishing.book.interior import Interior, fills_its_pages, plan_interior, try_interior
from publishing.book.manuscript import BookPuzzle, Manuscript, stand_in
from publishing.book.series import check_series
from publishing.book.settings import BookSettings
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import own_typeface
from publishing.drawing.page import Collage, Drawing, Layer
from publishing.drawing.pdf import checked_font, write_pdf
from publishing.pages.artwork import type_of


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
    now: datetime
    extras: Collection[str] = ()
    """The PDFs to make besides the `interior`: `cover` and `screen`."""
    swap: Collection[int] = ()
    """The numbers of the puzzles that are to give way to others."""

    @property
    def created_at(self) -> datetime:
        return self.stored.created_at if self.stored else self.now


class Plan(NamedTuple):
    """What an order will come to, page for page."""

    settings: BookSettings
    """With a reprint's dates filled in."""
    places: list[Place]
    interior: Interior
    """With blank stand-ins for its puzzles."""
    taken: int
    dropped: int
    """How many puzzles it takes from the stock, and how many of its own it drops for good."""

    def facts(self) -> dict[str, Any]:
        changes = {"taken": self.taken, "dropped": self.dropped}
        return {"name": self.settings.name} | self.interior.facts() | changes


def plan_book(connection: Connection, order: Order) -> Plan:
    """It changes nothing, and finds most mistakes before any puzzle is generated."""
    before = BookSettings.of(order.stored.settings) if order.stored else None
    check_series(connection, order.kept.settings, order.printed.settings.isbn, before)
    settings, places = choosing.settled(
        connection, order.kept.settings, before, order.now, replace=order.replace
    )
    book, own = _manuscript(connection, order), choosing.own_puzzles(connection, settings.name)

    def with_stand_ins(places: Sequence[Place]) -> Manuscript:
        return book.holding((place.section, stand_in(place.slot)) for place in places)

    may_refill = settings.pages and settings.section and order.replace
    if places and may_refill and not fills_its_pages(try_interior(with_stand_ins(places))):
        places = []
    # A book that is only built again stays as it is, even if its puzzles have been regraded.
    sections = settings.written().get("section")
    is_same = places and before and before.written().get("section") == sections
    named = [] if is_same else choosing.named_puzzles(connection, settings, own)
    if not places:

        def places_for(counts: Sequence[int]) -> list[Place]:
            return choosing.places_for(settings, counts, named, own)

        counts = [section.from_stock for section in settings.section]
        if settings.pages:
            counts = counts_to_fill(counts, lambda each: with_stand_ins(places_for(each)))
        book = with_stand_ins(places := places_for(counts))
    elif order.stored and order.stored.early_layout:
        book = _with_puzzles(connection, replace(book, early_layout=True), places)
        if order.stored.pages and before == order.printed.settings:
            book = _as_long_as_before(book, order.stored.pages)
    else:
        book = with_stand_ins(places)
    choosing.check_swap(settings, places, order.swap)
    interior, ids = plan_interior(book), [place.puzzle_id for place in places]
    book.look.check_spine(interior.page_count)
    if "cover" in order.extras:
        draw_cover(book, interior.page_count)
    taken = sum(each not in own for each in ids) if settings.section else 0
    swapped = len(set(order.swap))
    return Plan(settings, places, interior, taken + swapped, len(own.keys() - ids) + swapped)


def _as_long_as_before(book: Manuscript, pages: int) -> Manuscript:
    """A step may be worded at another length by now, and the cover may be at the printer."""
    for leeway in (0, -1, 1, -2, 2):
        with suppress(RequestError):
            if try_interior(fitted := replace(book, leeway=leeway)).page_count == pages:
                return fitted
    return book


def make_book(
    connection: Connection,
    order: Order,
    progress: Callable[[int, int], None] = lambda *_: None,
    task_id: int | None = None,
) -> tuple[dict[str, Any], dict[str, bytes]]:
    """Store it, and give its facts and its PDFs. If that fails, no puzzle is used.

    `progress` is told how many pages are drawn, and of how many.
    """
    plan = plan_book(connection, order)
    settings, look = plan.settings, order.printed.settings
    places = choosing.take(connection, settings, plan.places, order.swap, spares=order.has_file)
    book = _with_puzzles(connection, plan.interior.book, places)
    interior = plan_interior(book)
    pdfs = _pdfs(interior, order.extras, progress)

    ids, names = [x.puzzle_id for x in places], {name for _, name in settings.file_names()}
    files = {name: data for name, data in order.kept.files.items() if name in names}
    record = StoredBook(
        settings=settings.written(),
        has_file=order.has_file,
        version=_version(settings, ids, files),
        created_at=order.created_at,
        title=book.title,
        trim=look.trim,
        pages=interior.page_count,
        early_layout=book.early_layout,
    )
    look = look.model_copy(update={"start": settings.start, "end": settings.end})
    changes = _changes(connection, order, look, plan, record.version)
    entries = [place.entry(interior.puzzle_pages[n]) for n, place in enumerate(places, 1)]
    store_book(connection, record, entries, files)
    add_build(connection, record, order.now, look.written(), changes, task_id)
    facts = plan._replace(interior=interior).facts()
    return facts | {"ids": ids, "version": record.version}, pdfs


def _pdfs(
    interior: Interior, extras: Collection[str], progress: Callable[[int, int], None]
) -> dict[str, bytes]:
    book, printer, count = interior.book, interior.book.printer, interior.page_count
    title = ", ".join(filter(None, (book.title, book.volume)))
    total = count * (2 if "screen" in extras else 1)

    def pages(done: int, bleed: float) -> Iterator[Drawing | Collage]:
        for number in range(1, count + 1):
            progress(done + number - 1, total)
            page = interior.page(number)
            size = page.width + 2 * bleed, page.height + 2 * bleed
            yield Collage(*size, (Layer(page.marks, bleed, bleed),), bleed) if bleed else page

    inside, condition = pages(0, printer.page_bleed), printer.condition
    pdfs = {"interior": write_pdf(inside, title, condition=condition, grey=printer.grey_inside)}
    if "cover" in extras:
        pdfs["cover"] = write_pdf([draw_cover(book, count)], title, condition=condition)
    if "screen" in extras:
        navigation = interior.navigation()
        pdfs["screen"] = write_pdf(pages(count, 0), title, grey=True, navigation=navigation)
    return pdfs


def _manuscript(connection: Connection, order: Order) -> Manuscript:
    """As yet without puzzles."""
    look, files = order.printed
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
    return Manuscript(look, [], typeface, files, order.has_file)


def _with_puzzles(connection: Connection, book: Manuscript, places: Sequence[Place]) -> Manuscript:
    stored = {x.id: x for x in get_puzzles(connection, (place.puzzle_id for place in places))}
    return book.holding(
        (section, BookPuzzle.checked(stored[puzzle_id], slot, f"number {n} in {book.look.name!r}"))
        for n, (section, slot, puzzle_id) in enumerate(places, 1)
    )


def _version(settings: BookSettings, ids: list[int], files: Files) -> str:
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    whole = json.dumps([settings.written(), ids, digests], sort_keys=True)
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


def _changes(
    connection: Connection, order: Order, look: BookSettings, plan: Plan, version: str
) -> list[str]:
    """Against the build before, in words."""
    if not order.stored:
        return ["First made"]
    last = next(iter(builds_of(connection, order.stored.name)), None)
    changes = list(look.changes_since(BookSettings.of((last or order.stored).settings)))
    if order.swap:
        changes.append(f"Swapped number {', '.join(map(str, sorted(set(order.swap))))}")
    if plan.taken or plan.dropped:
        changes.append(f"Took {counted(plan.taken, 'puzzle')} and dropped {plan.dropped:,}")
    if not changes and last and last.version != version:
        changes.append("A font, picture or PDF")
    return changes
