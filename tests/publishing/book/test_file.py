"""A book with a file: what is stored, the author's own pages, and mistakes."""

import io
import re
from datetime import date

import numpy as np
import pypdfium2
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from app.actions.books import list_books
from gridpress.errors import RequestError
from publishing.book.file import read_book
from tests.books import assert_interior_within_limits, book_file, build, pixels
from tests.newsroom import toml_value
from tests.pictures import pdf_text

SMALL = {"title": "Small", "kind": "4x4", "count": 5, "per_page": 4, "symbols": "letters"}
EASY = {"title": "Big", "level": "easy", "count": 3}


def picture(width, height, colour="red", format="PNG"):
    Image.new("RGB", (width, height), colour).save(file := io.BytesIO(), format)
    return file.getvalue()


def leaflet():
    """Three pages. The second is red from edge to edge, and the last is empty."""
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(100, 700, "First")
    canvas.showPage()
    canvas.setFillColorRGB(1, 0, 0)
    canvas.rect(0, 0, 900, 900, fill=1)
    canvas.showPage()
    canvas.showPage()
    canvas.save()
    return file.getvalue()


def rendered(path):
    with pypdfium2.PdfDocument(path) as document:
        return [pixels(page, 40) for page in document]


def test_the_name_alone_gives_the_same_bytes_and_a_subtitle_changes_only_that(newsroom):
    own = [{"title": "Hello", "picture": "me.png"}]
    file = book_file(
        SMALL,
        EASY,
        page=own,
        files={"me.png": picture(90, 60)},
        trim="A5",
        cover={"design": "tiles"},
    )
    first = build(newsroom, file, with_cover=True)
    data, pages, words = first.file.read_bytes(), rendered(first.file), pdf_text(first.file)
    cover, cover_words = first.cover.read_bytes(), pdf_text(first.cover)[0]
    newsroom.set_today(date(2031, 1, 1))

    (wrap,), subtitle = rendered(first.cover), "Mended, and now so long that it takes two lines"
    mended = build(newsroom, None, with_cover=True, subtitle=subtitle)
    rows, columns = np.nonzero((wrap != rendered(mended.cover)[0]).any(axis=2))
    assert np.ptp(rows) < 0.7 * 40 and columns.min() > wrap.shape[1] / 2
    assert mended.ids == first.ids
    same = [np.array_equal(*pair) for pair in zip(pages, rendered(mended.file), strict=True)]
    assert same == [False] + [True] * (first.pages - 1)
    for before, after in ((words[0], mended.file), (cover_words, mended.cover)):
        assert pdf_text(after)[0] == before.replace("8 puzzles with solutions", subtitle)

    for source in (None, file):
        again = build(newsroom, source, with_cover=True)
        assert (again.file.read_bytes(), again.cover.read_bytes()) == (data, cover)
    (listed,) = list_books(newsroom.call)
    assert [listed[key] for key in ("source", "puzzles", "pages", "trim")] == ["file", 8, 24, "A5"]
    assert newsroom.used() == 8


def test_flags_override_the_look_and_only_other_puzzles_need_replace(newsroom):
    first = build(newsroom, book_file(SMALL, EASY, level_names={"easy": "Mild"}))
    text = " ".join(pdf_text(first.file))
    assert text.index("Small") < text.index("Big") and "Mild" in text and " min " not in text
    large = build(newsroom, None, large_print=True, minutes=True, symbols="shapes")
    text = " ".join(pdf_text(large.file))
    assert (
        large.note_pages < first.note_pages
        and " min " in text
        and " A " not in text.replace("A worked", "")
    )

    renamed = book_file(SMALL | {"title": "Tiny", "symbols": "shapes"}, EASY | {"lesson": True})
    assert build(newsroom, renamed).ids == large.ids == first.ids
    assert "Tiny" in pdf_text(build(newsroom, None).file)[2]
    turned = book_file(EASY | {"count": 4}, SMALL)
    with pytest.raises(RequestError, match=r"holds the sections .*4x4.*=5, easy=3; add `replace`"):
        build(newsroom, turned)
    second = build(newsroom, turned, replace=True)
    assert second.ids[4:] == first.ids[:5] and set(second.ids[:4]) > set(first.ids[5:])


def test_the_authors_own_pages_stand_in_their_places_and_within_the_margins(newsroom):
    pages = [
        {"place": "back", "title": "Also by", "pdf": "more.pdf", "pages": "1-2"},
        {"title": "Introduction", "text": "Word\nafter word.\n\n- one\n- two\n\n" + "more " * 700},
        {"place": "opening", "title": "This book belongs to", "align": "center", "lines": 2},
        {"picture": "map.jpg"},
    ]
    files = {"more.pdf": leaflet(), "map.jpg": picture(900, 600, format="JPEG")}
    file = book_file(EASY, page=pages, files=files, isbn="ISBN 978-0-306-40615-7")
    book = build(newsroom, file)
    assert_interior_within_limits(book)
    text, ink = pdf_text(book.file), [page[:, :, 0] < 200 for page in rendered(book.file)]
    assert text[1].endswith("ISBN 978-0-306-40615-7") and text[2] == "This book belongs to"
    listed = dict(re.findall(r" (\D+) (\d+)", text[4]))
    assert list(listed) == ["Introduction", "How to play", "Big", "Solutions", "Also by"]
    assert text[5].startswith("Introduction Word after word. • one • two more")
    assert ink[int(listed["How to play"]) - 2].any(axis=0).sum() == pytest.approx(3 * 40, abs=40)
    first, second = ink[int(listed["Also by"]) - 1 :][:2]
    assert 0 < first.mean() < 0.01 and second.mean() > 0.5


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"section": [EASY, SMALL | {"cuont": 3}]}, r"section 2 \(Small\): cuont: .*mean count"),
        ({"section": [{"level": "easy"}]}, "section 1: count: is missing"),
        ({"section": [EASY | {"count": "3"}]}, r"\(Big\): count: must be a whole number"),
        ({"section": [EASY | {"count": 10**30}]}, r"\(Big\): count: must be at most"),
        ({"section": [EASY | {"level": "esay"}]}, r"\(Big\): level: unknown level"),
        ({"section": [{"count": 1, "hardest": "y"}]}, "section 1: hardest: unknown technique"),
        ({"section": [EASY | {"hardest": "x-wing"}]}, r"section 1 \(Big\): .*x-wing"),
        ({"section": [EASY | {"trim": "A4"}]}, "trim: unknown key here; move it above"),
        ({"section": [EASY | {"per_page": 3}]}, r"\(Big\): per_page: a page holds 1, 2, 4, 6 or 9"),
        ({"section": [EASY | {"kind": "samurai", "per_page": 2}]}, "per_page: .*page of its own"),
        ({"section": [EASY | {"kind": "16x16", "per_page": 9}]}, r"\(Big\): per_page: .* 7 pt"),
        ({"section": [EASY | {"kind": "killer"}], "symbols": "shapes"}, r"\(Big\): .*digits only"),
        ({"section": [EASY | {"title": "数"}]}, r"section 1 \(数\): title: .*lacks"),
        ({"section": []}, "section: a book has either 1 to"),
        ({"section": "easy"}, "section 1: must be a table"),
        ({"isbn": "978-0-306-40615-8"}, "isbn: .*check digit"),
        ({"paper": "pink"}, "paper: unknown paper"),
        ({"level_names": {"esay": "x"}}, "level_names.esay: unknown level"),
        ({"page": [{"place": "back"}]}, "page 1: is empty"),
        ({"page": [{"title": "Hi", "text": "数"}]}, r"page 1 \(Hi\): text: .*lacks"),
        ({"page": [{"picture": "gone.png"}]}, "page 1: picture: .*gone.png cannot be read"),
        ({"page": [{"picture": "a.pdf"}]}, "page 1: picture: a.pdf: is not a JPEG"),
        ({"page": [{"pdf": "a.png"}]}, "page 1: pdf: a.png: is not a PDF"),
        ({"page": [{"pdf": "a.pdf", "pages": 4}]}, "page 1: pdf: a.pdf: has no page 4"),
        ({"cover": {"schema": "navy"}}, "cover.schema: .*did you mean scheme"),
        ({"cover": {"blurb": "long " * 900}}, "cover.blurb: is too long"),
        ({"cover": {"picture": "a.png"}}, "cover.picture: a.png: .* 97 dpi.*1838 by 2775"),
    ],
)
def test_a_mistake_names_its_key_and_section_and_costs_nothing(newsroom, keys, message):
    folder, keys = newsroom.folder, {"name": "Volume 1", "section": [EASY]} | keys
    lines = (f"{key} = {toml_value(value)}\n" for key, value in keys.items())
    (folder / "book.toml").write_text("".join(lines))
    (folder / "a.png").write_bytes(picture(600, 900))
    (folder / "a.pdf").write_bytes(leaflet())
    with pytest.raises(RequestError, match=message):
        build(newsroom, read_book(folder / "book.toml"), with_cover=True)
    assert newsroom.sql("SELECT * FROM puzzles") == newsroom.sql("SELECT * FROM books") == []
    assert len(list(folder.iterdir())) == 3


def test_keys_from_a_form_cannot_name_a_file_of_the_server(newsroom):
    (path := newsroom.folder / "private.png").write_bytes(picture(9, 9))
    with pytest.raises(RequestError, match=r"page 1: picture: .* has not been uploaded"):
        build(newsroom, book_file(EASY, page=[{"picture": str(path)}]))
