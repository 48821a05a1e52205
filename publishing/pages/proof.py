"""The proof of a month."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from gridpress.errors import RequestError
from gridpress.whole_files import whole_file
from models.database import snapshot
from publishing.calendar.files import Page, puzzles_of
from publishing.calendar.issues import month_range
from publishing.calendar.store import assign, read_calendar
from publishing.drawing.pdf import write_pdf
from publishing.pages.artwork import Artwork, artwork_for
from publishing.pages.checking import drawable
from publishing.pages.layout.proof import ProofEntry, ProofLayout
from publishing.pages.wording import label
from publishing.stock.taking import Restock, with_stock


def write_proof(
    engine: Engine,
    slug: str,
    month: str,
    out: Path,
    now: datetime,
    restock: Restock,
    *,
    confirmed: bool = False,
) -> list[dict[str, Any]]:
    """Assign the month if need be, write its proof, and give a record for each puzzle."""
    with snapshot(engine) as connection:
        publication = read_calendar(connection, slug).paper(slug).publication
    first, last = month_range(publication, month, now)
    with whole_file(out) as stream:
        with_stock(engine, lambda c: assign(c, slug, last, confirmed=confirmed), restock)
        with snapshot(engine) as connection:
            calendar = read_calendar(connection, slug)
            paper = calendar.paper(slug)
            pages = puzzles_of(calendar, paper, first, last)
            artwork = artwork_for(connection, paper, pages)
        if not pages:
            raise RequestError(f"{slug} has no issues in {month}")
        stream.write(draw_proof(artwork, pages))
    return [artwork.record(page) for page in pages]


def draw_proof(artwork: Artwork, pages: Sequence[Page]) -> bytes:
    """The PDF for one month's pages."""
    publication = artwork.publication
    # A name that is not printed may have characters that the font lacks.
    name = publication.name if publication.show.name else publication.slug
    entries = [_entry(artwork, each) for page in pages for each in page.puzzles]
    drawn = ProofLayout(name, entries, artwork.typeface.regular).pages()
    title = f"{publication.name}, proof for {pages[0].date:%Y-%m}"
    return write_pdf(drawn, title, condition=publication.condition)


def _entry(artwork: Artwork, page: Page) -> ProofEntry:
    assert page.edition is not None
    puzzle, level = artwork.puzzle(page.edition), page.edition.wanted.level
    return ProofEntry(
        date=page.date,
        number=label(page.number, page.slot),
        level=level,
        level_name=artwork.publication.level_name(level),
        rating=puzzle.rating,
        rating_exact=puzzle.rating_exact,
        minutes=puzzle.minutes,
        clues=puzzle.clues,
        hardest=next(reversed(puzzle.techniques), ""),
        grid=drawable(artwork.grids(page.edition, page.stem)[0], page.stem),
    )
