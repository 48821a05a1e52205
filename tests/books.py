"""Makes books in a newsroom, and holds their PDFs to KDP's limits, stated here once more."""

from types import SimpleNamespace

import numpy as np
import pypdfium2
import pytest
from pypdfium2 import raw

from app.actions.books import sections_for, write_book
from publishing.book.file import BookFile
from publishing.book.manuscript import Manuscript
from publishing.book.settings import BookSettings
from publishing.drawing.fonts import standard_typeface

SIZES = {"8.5x11": (8.5, 11), "6x9": (6, 9), "A5": (148 / 25.4, 210 / 25.4)}
SIZES["A4"] = 210 / 25.4, 297 / 25.4
THICKNESS = {"white": 0.002252, "cream": 0.0025}


def book_file(*sections, files=None, **keys):
    keys = {"name": "Volume 1", "section": list(sections)} | keys
    return BookFile(BookSettings.of(keys), files or {})


def manuscript(sections, files=None, **keys):
    """Of these lists of puzzles, with no database."""
    own = [{"level": each[0].level, "count": 1} for each in sections]
    look = BookSettings.of({"name": "Title", "section": own} | keys)
    return Manuscript(look, sections, standard_typeface(), files or {})


def mix(counts, kind=None):
    return {"section": sections_for(counts, kind=kind)}


def build(
    newsroom,
    source,
    name="Volume 1",
    *,
    replace=False,
    with_cover=False,
    screen=False,
    swap=(),
    dry_run=False,
    **look,
):
    """`source` may be counts by level. Gives the book's record, with `file` and `cover`."""
    if isinstance(source, BookFile):
        name = source.settings.name
    elif source and source.keys().isdisjoint({"section", "reprint"}):
        source = mix(source)
    out, cover = newsroom.folder / "book.pdf", newsroom.folder / "cover.pdf" if with_cover else None
    paths = {"interior": out} | ({"cover": cover} if cover else {})
    paths |= {"screen": newsroom.folder / "screen.pdf"} if screen else {}
    rules = {"replace": replace, "swap": swap, "dry_run": dry_run}
    book = write_book(newsroom.call, name, source, look, paths, **rules)
    return SimpleNamespace(**book, file=out, cover=cover)


def pixels(page, dpi):
    return np.asarray(page.render(scale=dpi / 72).to_pil().convert("RGB")).astype(int)


def letters(page):
    """The type size of each, and its box in inches: left, bottom, right, top."""
    text = page.get_textpage()
    return [
        (raw.FPDFText_GetFontSize(text, index), [edge / 72 for edge in text.get_charbox(index)])
        for index in range(text.count_chars())
        if raw.FPDFText_GetUnicode(text, index) > 32
    ]


def assert_interior_within_limits(book, smallest=7):
    with pypdfium2.PdfDocument(book.file) as document:
        assert 24 <= len(document) == book.pages <= 150
        assert book.pages % 2 == 0
        inked = ""
        for number, page in enumerate(document, 1):
            assert [side / 72 for side in page.get_size()] == pytest.approx(SIZES[book.trim])
            assert all(size >= smallest - 0.001 for size, _ in letters(page)), number
            colours = pixels(page, 24)
            assert np.ptp(colours, axis=2).max() < 16, number
            ink = colours.min(axis=2) < 250
            left, right = (9, 6) if number % 2 else (6, 9)
            assert ink[6:-6, left:-right].sum() == ink.sum(), number
            inked += "x" if ink.any() else " "
        assert "  " not in inked


def assert_cover_within_limits(file, pages, trim, paper):
    (width, height), spine = SIZES[trim], pages * THICKNESS[paper]
    back, front = 0.125 + width, 0.125 + width + spine
    with pypdfium2.PdfDocument(file) as document:
        (page,) = document
        wrap = 2 * width + spine + 0.25, height + 0.25
        assert [side / 72 for side in page.get_size()] == pytest.approx(wrap, abs=0.001)
        for size, (left, bottom, right, top) in letters(page):
            assert size >= 6.999
            assert 0.375 <= bottom < top <= height - 0.125
            assert (
                0.375 <= left < right <= back - 0.25
                or front + 0.25 <= left < right <= front + width - 0.25
                or (pages > 79 and back + 0.0625 <= left < right <= front - 0.0625)
            )
        colours = pixels(page, 40)
    middle = colours.shape[1] // 2
    edges = colours[0, :middle], colours[-2], colours[:, 0]
    assert all((edge.min(axis=1) < 240).mean() > 0.25 for edge in edges), "colour in the bleed"
    barcode = colours[
        -round(1.575 * 40) : -15, round((back - 2.25) * 40) : round((back - 0.25) * 40)
    ]
    assert np.ptp(barcode, axis=(0, 1)).max() == 0, "only the ground lies under the barcode"
