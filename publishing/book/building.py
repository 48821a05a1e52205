"""Making a book: from its keys and its puzzles to a manuscript, its PDFs and its record."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from gridpress.errors import GridpressError, Problem, RequestError, within
from gridpress.grading.phrases import catalogue_for
from gridpress.puzzle.grid import Grid
from models.publishing.books import BookEntry, StoredBook, store_book
from models.publishing.publications import fonts_of
from models.stock.puzzles import get_puzzles
from publishing.book.contents import choose
from publishing.book.cover import draw_cover
from publishing.book.design import BookPuzzle, Chapter, Design, levels_of
from publishing.book.interior import Interior, Manuscript, plan_interior
from publishing.book.kdp import spine_inches
from publishing.book.settings import (
    ALSO_OF_SECTIONS,
    BookFile,
    BookSettings,
    Files,
    Section,
    table_name,
)
from publishing.calendar.store import read_calendar
from publishing.drawing.fonts import own_typeface
from publishing.drawing.page import Collage, Drawing
from publishing.drawing.pdf import write_pdf
from publishing.languages.captions import captions_for
from publishing.pages.artwork import checked_grids
from publishing.settings.schedule import Slot
from publishing.settings.values import check_symbols


@dataclass(frozen=True, slots=True)
class Order:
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
    version: str


class Printed(NamedTuple):
    book: Book
    interior: bytes
    cover: bytes


Progress = Callable[[int, int], None]
"""Is told how many pages are drawn, and of how many."""


def make_book(
    connection: Connection, order: Order, now: datetime, progress: Progress | None = None
) -> Printed:
    """Draw it and store it. If it cannot be drawn, the transaction fails and uses no puzzles."""
    stored, look = order.stored, order.printed.settings
    created_at = stored.created_at if stored else now
    drafter = Drafter(connection, order, created_at.year)
    with drafter.blaming():
        if look.section:
            drafter.lay_out(drafter.with_stand_ins([each.mix() for each in look.section]))
        before = BookSettings.of(stored.settings) if stored else None
        settings, entries = choose(
            connection,
            order.kept.settings,
            before,
            now,
            replace=order.replace,
            spares=order.has_file,
        )
        interior, cover = drafter.lay_out(drafter.with_puzzles(entries))
        pages, title = interior.page_count, interior.design.title
        inside = write_pdf(_counted(interior, progress), title)
        outside = write_pdf([cover], title) if cover else b""
    ids, names = [x.puzzle_id for x in entries], {name for _, name in settings.file_names()}
    files = {name: data for name, data in order.kept.files.items() if name in names}
    version = _version(settings, ids, files)
    record = StoredBook(
        settings.written(), order.has_file, version, created_at, title, look.trim, pages
    )
    store_book(connection, record, entries, files)
    book = Book(
        name=settings.name,
        pages=pages,
        trim=look.trim,
        paper=look.paper,
        gutter=interior.gutter,
        spine=spine_inches(pages, look.paper),
        note_pages=interior.note_pages,
        puzzles=len(ids),
        ids=ids,
        version=version,
    )
    return Printed(book, inside, outside)


def _version(settings: BookSettings, ids: list[int], files: Files) -> str:
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    whole = json.dumps([settings.written(), ids, digests], sort_keys=True)
    return hashlib.sha256(whole.encode()).hexdigest()[:16]


def _counted(interior: Interior, progress: Progress | None) -> Iterator[Drawing]:
    for done, page in enumerate(interior.pages()):
        if progress:
            progress(done, interior.page_count)
        yield page


class Drafter:
    """Puts an order's manuscript together: all that its pages and its cover are made from."""

    def __init__(self, connection: Connection, order: Order, year: int) -> None:
        self._connection, self._order, self._year = connection, order, year
        self._settings, self._files = order.printed.settings, order.printed.files
        self._sections = self._settings.section
        for path, name in self._settings.file_names():
            if name not in self._files and (order.cover or path[0] != "cover"):
                with self._settings.blaming(path):
                    raise RequestError(
                        f"{name!r} was not given with the book; give the file itself"
                    )

    def with_stand_ins(self, sections: Sequence[Mapping[Slot, int]]) -> Manuscript:
        """To try the layout before any puzzle is taken, or generated, for it."""
        chapters = []
        for index, mix in enumerate(sections):
            puzzles = []
            for slot, count in mix.items():
                blank = self._blank_grid(index, slot)
                full = blank.holding(b"\1" * len(blank.values))
                puzzles += [BookPuzzle(slot.level, None, blank, full)] * count
            chapters.append(puzzles)
        return self._manuscript(chapters)

    def with_puzzles(self, entries: Sequence[BookEntry]) -> Manuscript:
        ids = (entry.puzzle_id for entry in entries)
        stored = {puzzle.id: puzzle for puzzle in get_puzzles(self._connection, ids)}
        chapters: list[list[BookPuzzle]] = [[] for _ in range(entries[-1].section + 1)]
        for number, (puzzle_id, index, wanted) in enumerate(entries, 1):
            puzzle, slot = stored[puzzle_id], Slot.model_validate(wanted)
            symbols = self._blank_grid(index, slot).symbols
            grids = checked_grids(puzzle, symbols, f"number {number} in {self._settings.name!r}")
            chapters[index].append(
                BookPuzzle(slot.level, puzzle.minutes, *grids, puzzle.techniques)
            )
        return self._manuscript(chapters)

    def lay_out(self, manuscript: Manuscript) -> tuple[Interior, Collage | None]:
        interior, cover = plan_interior(manuscript), self._settings.cover
        wrap = draw_cover(manuscript, cover, interior.page_count) if self._order.cover else None
        return interior, wrap

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """A problem with a key that a section leaves to the book is about the book's key."""

        def moved(problem: Problem) -> Problem:
            match problem.path:
                case ("section", int(index), str(name), *_) if name in ALSO_OF_SECTIONS:
                    if getattr(self._sections[index], name) is None:
                        return replace(problem, path=(name,))
            return problem

        try:
            yield
        except GridpressError as error:
            error.problems = tuple(map(moved, error.problems))
            raise

    def _blank_grid(self, index: int, slot: Slot) -> Grid:
        section = self._sections[index] if self._sections else None
        symbols = (section and section.symbols) or self._settings.symbols or slot.symbols
        place = table_name("section", index, section.title) if section else ""
        with within(*(("section", index) if section else ()), "symbols", place=place):
            grid = Grid.blank(slot.kind).in_symbols(symbols)
            check_symbols(grid)
        return grid

    def _manuscript(self, puzzles: list[list[BookPuzzle]]) -> Manuscript:
        design = self._design(sum(map(len, puzzles)))
        chapters = [self._chapter(design, index, each) for index, each in enumerate(puzzles)]
        return Manuscript(design, chapters, self._settings.page, self._files)

    def _chapter(self, design: Design, index: int, puzzles: list[BookPuzzle]) -> Chapter:
        # Flags cannot reach a section, so there the book's number holds even for a large grid.
        per_page = None if self._order.has_file else self._settings.per_page
        if not self._sections:
            return Chapter(design.level_name(puzzles[0].level), puzzles, per_page=per_page)
        section = self._sections[index]
        return Chapter(
            title=section.title or self._title(design, section, puzzles),
            puzzles=puzzles,
            text=section.text,
            per_page=section.per_page or per_page,
            answers_per_page=section.answers_per_page,
            lesson=section.lesson,
            technique=section.technique(),
            path=("section", index),
            place=table_name("section", index, section.title),
        )

    def _title(self, design: Design, section: Section, puzzles: Sequence[BookPuzzle]) -> str:
        """Its technique, or else as much of its kind and level as tells it from the others."""
        if technique := section.technique():
            return catalogue_for(design.captions.locale.language).names[technique.label]
        kind, level = design.captions.titles[section.kind], design.level_range(levels_of(puzzles))
        kinds = [each.kind for each in self._sections]
        if len(set(kinds)) == 1:
            return level
        return kind if kinds.count(section.kind) == 1 else f"{kind} · {level}"

    def _design(self, count: int) -> Design:
        look, slug = self._settings, self._settings.reprint
        paper = read_calendar(self._connection, slug).paper(slug).publication if slug else None
        font = self._files[look.font] if look.font else None
        fonts = fonts_of(self._connection, slug) if slug and not font else (font, None)
        with within("font"):
            typeface = own_typeface(*fonts)
        captions = captions_for(look.language or (paper.language if paper else "en"))
        subtitle = captions.book.subtitle.format(count=count) if count > 1 else captions.book.single
        notice = f"© {self._year} {look.author or (paper.name if paper else '')}".strip()
        for level, name in look.level_names.items():
            with within("level_names", level):
                typeface.medium.check(name)
        return Design(
            title=look.title or look.name,
            subtitle=subtitle if look.subtitle is None else look.subtitle,
            author=look.author,
            copyright=notice if look.copyright is None else look.copyright,
            captions=captions,
            typeface=typeface,
            trim=look.trim,
            paper=look.paper,
            isbn=look.isbn,
            per_page=look.per_page or (1 if look.large_print else 2),
            answers_per_page=look.answers_per_page,
            large_print=look.large_print,
            minutes=look.minutes,
            level_names={**(paper.level_names if paper else {}), **look.level_names},
        )
