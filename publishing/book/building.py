"""Building a named book."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine

from gridpress.errors import RequestError
from gridpress.grading.levels import LEVELS
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.whole_files import whole_file
from models.publishing.books import StoredBook, lock_book, store_book
from models.publishing.publications import fonts_of
from models.stock.puzzles import get_puzzles
from publishing.book import contents
from publishing.book.contents import Chosen, Reprint
from publishing.book.design import TRIMS, Design
from publishing.book.interior import Interior, plan_interior
from publishing.book.panels import BookPuzzle
from publishing.calendar.loading import read_series
from publishing.drawing.fonts import FontError, own_typeface
from publishing.drawing.pdf import write_pdf
from publishing.languages.captions import captions_for
from publishing.pages.checking import checked_grids
from publishing.pages.layout.text import stars_for
from publishing.settings.schedule import Slot
from publishing.settings.values import clean_name, clean_text
from publishing.stock.taking import Restock, with_stock

_KIND_ORDER = {name: place for place, name in enumerate(KINDS)}


@dataclass(frozen=True, slots=True, kw_only=True)
class Look:
    """The publisher's wishes. A reprint takes from its paper what is left open."""

    title: str | None = None
    subtitle: str | None = None
    author: str = ""
    copyright: str | None = None
    trim: str = "6x9"
    per_page: int | None = None
    large_print: bool = False
    language: str | None = None
    font: bytes | None = None
    symbols: str | None = None


@dataclass(frozen=True, slots=True)
class Book:
    name: str
    file: Path
    pages: int
    trim: str
    gutter: float
    """KDP's least inside margin for this page count, in inches. The book's is wider."""
    note_pages: int
    """Ruled pages at the end, which make the count even and at least KDP's least."""
    puzzles: int
    ids: list[int]
    """The puzzles, in the order of their numbers."""


def build_book(
    engine: Engine,
    name: str,
    source: dict[Slot, int] | Reprint | None,
    look: Look,
    out: Path,
    now: datetime,
    restock: Restock,
    *,
    replace: bool = False,
) -> Book:
    """Without a `source`, the book must exist. Puzzles are used only if the pages can be made."""
    name = _cleaned("the book's name", name, required=True)

    def compose(connection: Connection) -> tuple[Book, bytes]:
        stored = lock_book(connection, name)
        year = (stored.created_at if stored else now).year
        if isinstance(source, dict):
            # A book that cannot be laid out is refused before any puzzle is generated for it.
            _plan(_design(connection, name, look, {}, year), source, look)
        recipe, chosen = _choose(connection, name, stored, source, now, replace)
        design = _design(connection, name, look, recipe, year)
        interior = _plan(design, Counter(chosen.values()), look)
        puzzles = _in_order(connection, name, chosen, look)
        data = write_pdf(interior.pages(list(puzzles.values())), design.title)
        pages, notes = interior.page_count, interior.page_count - interior.last_answers
        book = Book(name, out, pages, design.trim, interior.gutter, notes, len(puzzles), [*puzzles])
        return book, data

    # The file is opened first, so that a wrong path uses no puzzles either.
    with whole_file(out) as stream:
        book, data = with_stock(engine, compose, restock)
        stream.write(data)
    return book


def _choose(
    connection: Connection,
    name: str,
    stored: StoredBook | None,
    source: dict[Slot, int] | Reprint | None,
    now: datetime,
    replace: bool,
) -> tuple[dict[str, Any], Chosen]:
    if source is None:
        if stored is None:
            raise RequestError(f"there is no book {name!r} yet; give `mix` or `reprint`")
        return stored.recipe, contents.stored_choice(connection, name)
    if isinstance(source, Reprint):
        recipe, chosen = contents.choose_reprint(connection, source, now)
    else:
        recipe, chosen = contents.mix_recipe(source), {}
    if stored and not replace:
        if stored.recipe != recipe:
            raise RequestError(
                f"the book {name!r} holds {contents.describe(stored.recipe)}; "
                "add `replace` to change that, or choose another name"
            )
        return recipe, contents.stored_choice(connection, name)
    if isinstance(source, dict):
        chosen = contents.choose_mix(connection, name, source)
    contents.retire_dropped(connection, name, chosen)
    book = StoredBook(recipe, stored.created_at if stored else now)
    store_book(connection, name, book, {key: slot.as_dict() for key, slot in chosen.items()})
    return recipe, chosen


def _design(
    connection: Connection, name: str, look: Look, recipe: dict[str, Any], year: int
) -> Design:
    slug = recipe.get("reprint")
    paper = read_series(connection, slug).paper(slug).publication if slug else None
    fonts = fonts_of(connection, slug) if slug and not look.font else (look.font, None)
    author = _cleaned("`author`", look.author)
    notice = f"© {year} {author or (paper.name if paper else '')}"
    trims = {trim.lower(): trim for trim in TRIMS}
    return Design(
        title=_cleaned("`title`", name if look.title is None else look.title, required=True),
        subtitle=look.subtitle and _cleaned("`subtitle`", look.subtitle),
        author=author,
        copyright=_cleaned("`copyright`", notice if look.copyright is None else look.copyright),
        captions=captions_for(look.language or (paper.language if paper else "en")),
        typeface=own_typeface(*fonts),
        trim=trims.get("".join(look.trim.lower().split()).removesuffix("in"), look.trim),
        per_page=(1 if look.large_print else 2) if look.per_page is None else look.per_page,
        large_print=look.large_print,
        level_names=paper.level_names if paper else {},
    )


def _plan(design: Design, mix: Mapping[Slot, int], look: Look) -> Interior:
    counts = {
        level.name: count
        for level in LEVELS
        if (count := sum(each for slot, each in mix.items() if slot.level == level.name))
    }
    grids = {_blank_grid(slot, look) for slot in mix}
    ordered = sorted(grids, key=lambda grid: (_KIND_ORDER[grid.kind], grid.symbols or ()))
    try:
        return plan_interior(design, counts, ordered)
    except FontError as error:
        raise RequestError(str(error)) from None


def _blank_grid(slot: Slot, look: Look) -> Grid:
    grid = slot.blank_grid()
    if look.symbols is None:
        return grid
    return grid.in_symbols(_cleaned("`symbols`", look.symbols))


def _in_order(
    connection: Connection, name: str, chosen: Chosen, look: Look
) -> dict[int, BookPuzzle]:
    """By level, then kind, then minutes. Where those are unknown, by rating and empty cells."""
    puzzles = get_puzzles(connection, chosen)
    puzzles.sort(key=lambda p: (p.minutes or 0, p.rating, -p.clues, p.id))
    puzzles.sort(key=lambda p: (stars_for(chosen[p.id].level), _KIND_ORDER[p.kind]))
    ordered = {}
    for number, puzzle in enumerate(puzzles, 1):
        slot = chosen[puzzle.id]
        symbols = _blank_grid(slot, look).symbols
        grids = checked_grids(puzzle, symbols, f"number {number} in {name!r}")
        ordered[puzzle.id] = BookPuzzle(slot.level, puzzle.minutes, *grids)
    return ordered


def _cleaned(what: str, text: str, *, required: bool = False) -> str:
    try:
        return clean_name(text) if required else clean_text(text)
    except RequestError as error:
        raise RequestError(f"{what} {error}") from None
