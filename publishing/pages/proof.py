"""The proof of a month."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Engine

from gridpress.errors import RequestError
from gridpress.whole_files import whole_file
from models.database import snapshot
from publishing.calendar.dates import month_range
from publishing.calendar.editions import assign
from publishing.calendar.loading import read_series
from publishing.calendar.sheets import Sheet, puzzles_of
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
        publication = read_series(connection, slug).paper(slug).publication
    first, last = month_range(publication, month, now)
    with whole_file(out) as stream:
        with_stock(engine, lambda c: assign(c, slug, last, confirmed=confirmed), restock)
        with snapshot(engine) as connection:
            series = read_series(connection, slug)
            paper = series.paper(slug)
            sheets = puzzles_of(series, paper, first, last)
            artwork = artwork_for(connection, paper, sheets)
        if not sheets:
            raise RequestError(f"{slug} has no issues in {month}")
        stream.write(draw_proof(artwork, sheets))
    return [artwork.record(sheet) for sheet in sheets]


def draw_proof(artwork: Artwork, sheets: Sequence[Sheet]) -> bytes:
    """The PDF for one month's sheets."""
    publication = artwork.publication
    # A name that is not printed may have characters that the font lacks.
    name = publication.name if publication.show.name else publication.slug
    entries = [_entry(artwork, sheet) for page in sheets for sheet in page.puzzles]
    pages = ProofLayout(name, entries, artwork.typeface.regular).pages()
    title = f"{publication.name}, proof for {sheets[0].date:%Y-%m}"
    return write_pdf(pages, title, condition=publication.condition)


def _entry(artwork: Artwork, sheet: Sheet) -> ProofEntry:
    assert sheet.edition is not None
    puzzle, level = artwork.puzzle(sheet.edition), sheet.edition.wanted.level
    return ProofEntry(
        date=sheet.date,
        number=label(sheet.number, sheet.slot),
        level=level,
        level_name=artwork.publication.level_name(level),
        rating=puzzle.rating,
        rating_exact=puzzle.rating_exact,
        minutes=puzzle.minutes,
        clues=puzzle.clues,
        hardest=next(reversed(puzzle.techniques), ""),
        grid=drawable(artwork.grids(sheet.edition, sheet.stem)[0], sheet.stem),
    )
