"""Each printer's limits in the finished PDFs, a publisher's own pages, and copies for a screen."""

import io

import numpy as np
import pypdfium2
import pytest
import zxingcpp
from PIL import Image
from pypdf import PdfReader
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

import gridpress
from gridpress.errors import RequestError
from publishing.book.cover import draw_cover
from publishing.book.manuscript import stand_in
from publishing.book.ornaments import SCHEMES
from publishing.drawing.fonts import standard_font
from publishing.drawing.page import Halftone
from publishing.pages.worksheets import Worksheets
from publishing.settings.schedule import Slot
from tests.books import book_file, build, letters, manuscript, pixels
from tests.pictures import pdf_text, run_tool

EASY = {"level": "easy", "count": 3}


def operations(page):
    return page.get_contents().operations


def test_one_book_gives_each_printers_files(newsroom):
    section = {"level": "easy", "count": 70}
    keys = {"isbn": "978-0-306-40615-7", "spine": "0.3in", "trim": "7x10", "per_page": 1}
    file = book_file(section, author="Harbour Press", cover={"scheme": "forest"}, **keys)
    ids = build(newsroom, file).ids
    for printer, bleed, gutter in (("ingram", 0, 0.5), ("lulu", 0.125, 0.625)):
        book = build(newsroom, None, with_cover=True, printer=printer)
        is_ingram = printer == "ingram"
        spine = 0.3 if is_ingram else book.pages / 444 + 0.06
        assert book.ids == ids and book.pages % 2 == 0 and book.pages > 81
        with pypdfium2.PdfDocument(book.file) as inside:
            assert not (is_ingram and letters(inside[book.pages - 1]))
            for number in (1, 2, 3, 4, 8, 9, book.pages - 3, book.pages - 2):
                page = inside[number - 1]
                assert page.get_size() == ((7 + 2 * bleed) * 72, (10 + 2 * bleed) * 72)
                low, high = (gutter, 6.5) if number % 2 else (0.5, 7 - gutter)
                for _, box in letters(page):
                    left, bottom, right, top = (edge - bleed for edge in box)
                    assert (
                        low <= left + 0.002 and right <= high + 0.002 and 0.5 <= bottom < top <= 9.5
                    )
        used = {op for _, op in operations(PdfReader(book.file).pages[8])}
        assert b"g" in used and not used & {b"k", b"K", b"rg", b"RG"}
        for pdf in (book.file, book.cover):
            assert (b"PDF/X-1a:2001" in pdf.read_bytes()) == is_ingram
            assert pdf.read_bytes().startswith(b"%PDF-1.3")

        with pypdfium2.PdfDocument(book.cover) as cover:
            assert cover[0].get_size() == pytest.approx(((14.25 + spine) * 72, 738), abs=0.01)
            clear = 0.0625 / 2 if is_ingram else 0.125
            for _, (left, bottom, right, top) in letters(cover[0]):
                on_spine = 7.125 + clear <= left < right <= 7.125 + spine - clear
                on_a_side = 0.625 <= left < right <= 6.625 or 7.625 <= left - spine < 13.625
                assert (on_spine or on_a_side) and 0.625 <= bottom < top <= 9.625
            corner = cover[0].render(scale=300 / 72, crop=(300, 0, 510, 560)).to_pil()
        assert [(x.format.name, x.text) for x in zxingcpp.read_barcodes(corner)] in (
            [(name, "9780306406157")] for name in ("EAN13", "ISBN")
        )
        fill, size = None, 0
        for operands, operator in operations(PdfReader(book.cover).pages[0]):
            assert operator not in ((b"rg", b"RG") if is_ingram else (b"k", b"K"))
            if operator == b"k":
                assert sum(fill := operands) <= 2.4
            size = operands[1] if operator == b"Tf" else size
            assert not (is_ingram and operator == b"Tj" and size <= 24 and any(fill[:3]))


@pytest.mark.parametrize(
    ("look", "message"),
    [
        ({"printer": "ingram", "spine": "2in"}, "2in cannot be the spine of 18 pages"),
        ({"printer": "ingram", "spine": "0.1in", "pages": 200}, "which make about 0.45in"),
        ({"printer": "lulu", "spine": "0.2in"}, "Lulu's follows from the page count"),
        ({"spine": "0.2in"}, "KDP's follows from the page count"),
        ({"printer": "lulu", "trim": "4.3x11"}, "Lulu does not bind 4.3x11; it has 4.25x6.875"),
    ],
)
def test_a_spine_or_a_trim_that_the_printer_cannot_bind_is_refused(newsroom, look, message):
    with pytest.raises(RequestError, match=message):
        build(newsroom, book_file(EASY), dry_run=True, **look)
    assert build(newsroom, book_file(EASY), dry_run=True, printer="lulu", trim="156x234mm").spine


def test_no_scheme_and_no_picture_has_more_ink_than_ingram_takes():
    ramp = Image.linear_gradient("L").resize((1240, 1880))
    Image.merge("RGB", [ramp, ramp.rotate(180), ramp]).save(dark := io.BytesIO(), "PNG")
    Image.new("CMYK", ramp.size, (255,) * 4).save(full := io.BytesIO(), "TIFF")
    look = {"printer": "ingram", "spine": "5mm", "trim": "4x6"}
    sections = [[stand_in(Slot(level="easy"))]]
    for scheme in SCHEMES:
        drawn = draw_cover(manuscript(sections, cover={"scheme": scheme}, **look), 60)
        assert max(sum(layer.colour) for layer in drawn.layers) <= 2.4
    for data in (dark, full):
        book = manuscript(sections, {"a": data.getvalue()}, cover={"picture": "a"}, **look)
        marks = (mark for layer in draw_cover(book, 60).layers for mark in layer.marks)
        (image,) = (mark.image for mark in marks if isinstance(mark, Halftone))
        assert image.mode == "CMYK" and np.asarray(image).sum(axis=2).max() <= 2.4 * 255


def advertisement():
    """Three like pages: one that can stay vector, one with transparency, one with Helvetica."""
    pdfmetrics.registerFont(TTFont("Own", io.BytesIO(standard_font("It").data)))
    canvas = Canvas(file := io.BytesIO(), (432, 648))
    for alpha, font in ((1, "Own"), (0.99, "Own"), (1, "Helvetica")):
        canvas.setFillColorRGB(1, 0, 0, alpha)
        canvas.rect(100, 300, 200, 90, fill=1)
        canvas.drawImage(ImageReader(Image.new("RGB", (9, 9), "blue")), 100, 150, 90, 90)
        canvas.setFont(font, 20)
        canvas.drawString(100, 500, "Buy our boats")
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def test_a_publishers_page_stays_vector_where_a_printer_would_take_it(newsroom):
    file = book_file(EASY, page=[{"pdf": "a.pdf", "at": 7}], files={"a.pdf": advertisement()})
    book = build(newsroom, file, printer="ingram")
    assert pdf_text(book.file)[6:9] == ["Buy our boats", "", ""]
    with pypdfium2.PdfDocument(book.file) as document:
        vector, picture = (pixels(document[n], 30) for n in (6, 7))
    assert np.ptp(vector, axis=2).max() == 0 and (vector < 200).mean() > 0.08
    assert (abs(vector - picture) > 90).mean() < 0.004
    fonts = run_tool("pdffonts", book.file).decode().splitlines()[2:]
    assert all(" yes yes yes " in font for font in fonts), fonts
    assert "Pro-It" in "".join(fonts)


def links_of(pdf):
    numbers = {page.indirect_reference.idnum: n for n, page in enumerate(pdf.pages, 1)}
    return sorted(
        (n, numbers[note.get_object()["/Dest"][0].idnum])
        for n, page in enumerate(pdf.pages, 1)
        for note in page.get("/Annots", ())
    )


def test_the_copy_for_a_screen_has_bookmarks_and_links_and_the_printers_has_none(newsroom):
    book = build(newsroom, book_file(EASY, language="de-CH"), screen=True, printer="lulu")
    screen, printed = PdfReader(newsroom.folder / "screen.pdf"), PdfReader(book.file)
    assert (screen.metadata.title, screen.root_object["/Lang"]) == ("Volume 1", "de-CH")
    for mark in screen.outline:
        page = screen.pages[screen.get_destination_page_number(mark)]
        assert page.extract_text().startswith(mark.title)
    links = links_of(screen)
    assert len(screen.outline) == 3 and len(links) == 6
    assert links == sorted((there, here) for here, there in links)
    assert "Lösung auf Seite" in screen.pages[links[0][0] - 1].extract_text()
    assert not (printed.outline or links_of(printed))


def candidates_of(puzzle):
    def sees(a, b):
        return a // 9 == b // 9 or a % 9 == b % 9 or (a // 27, a % 9 // 3) == (b // 27, b % 9 // 3)

    blanks = (a for a in range(81) if puzzle[a] == ".")
    taken = ({puzzle[b] for b in range(81) if sees(a, b)} for a in blanks)
    return "".join(digit for each in taken for digit in "123456789" if digit not in each)


def test_worksheets_and_books_may_print_the_candidates(newsroom):
    (puzzle,) = gridpress.generate("easy", seed=1)
    sheets = PdfReader(io.BytesIO(Worksheets.parse(candidates=True).pdf([puzzle], None)))
    assert candidates_of(puzzle.puzzle) in "".join(sheets.pages[0].extract_text().split())
    assert [mark.title for mark in sheets.outline] == ["Sudoku", "Solutions: Sudoku"]
    assert (links_of(sheets), sheets.root_object["/Lang"]) == ([(1, 2), (2, 1)], "en")

    book = build(newsroom, book_file(EASY | {"count": 1, "candidates": True}, per_page=9))
    ((clues,),) = newsroom.sql("SELECT puzzle FROM puzzles WHERE used")
    pages = ("".join(page.extract_text().split()) for page in PdfReader(book.file).pages)
    assert any(candidates_of(clues) in page for page in pages)
