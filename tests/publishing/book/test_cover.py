import io
from itertools import product

import numpy as np
import pypdfium2
import pytest
from PIL import Image

import gridpress
from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from publishing.book.cover import draw_cover
from publishing.book.manuscript import BookPuzzle
from publishing.book.ornaments import SCHEMES, magnifier
from publishing.book.settings import DESIGNS
from publishing.drawing.fonts import standard_font
from publishing.drawing.page import Text
from publishing.drawing.pdf import write_pdf
from publishing.languages.captions import captions_for
from publishing.settings.schedule import Slot
from tests.books import assert_cover_within_limits, letters, manuscript, pixels
from tests.newsroom import OLD_PUZZLE
from tests.pictures import pdf_text

GRID = Grid.read(OLD_PUZZLE)
INGRAM = {"printer": "ingram", "spine": "0.3in"}
LONG = "Das große Rätselbuch der Donaudampfschifffahrtsgesellschaft für lange Winterabende"
LEVELS = ["beginner", "easy", "medium", "hard", "expert", "diabolical", "extreme"]


def cover(pages, title="Sudoku", levels=("easy",), files=None, keys=None, **look):
    sections = [[BookPuzzle(level, GRID, GRID)] * 9 for level in levels]
    words = {"title": title, "subtitle": "Band 1", "author": "Hafenverlag", "language": "de"}
    return draw_cover(manuscript(sections, files, cover=keys or {}, **words, **look), pages)


@pytest.mark.parametrize(
    ("pages", "trim", "paper", "title", "scheme", "has_spine_text"),
    [
        (24, "A5", "white", LONG, "navy", False),
        (78, "6x9", "cream", "Sudoku", "forest", False),
        (110, "6x9", "white", "Noch mehr Sudoku: Band 2", "berry", True),
        (200, "A5", "cream", f"{LONG} Sudoku {LONG}", "sky", False),
        (590, "8.5x11", "white", "Ärger", "sunshine", True),
    ],
)
def test_a_cover_is_within_limits(tmp_path, pages, trim, paper, title, scheme, has_spine_text):
    drawn = cover(
        pages, title, LEVELS, keys={"scheme": scheme, "design": "tiles"}, trim=trim, paper=paper
    )
    (file := tmp_path / "cover.pdf").write_bytes(write_pdf([drawn], ""))
    assert_cover_within_limits(file, pages, trim, paper)
    (text,) = pdf_text(file)
    assert (title.upper() in text and "HAFENVERLAG" in text) == has_spine_text
    assert "ANFÄNGER" in text or captions_for("de").levels["beginner"].upper() in text


@pytest.mark.parametrize("design", ["bold", "classic", "children", "large-print"])
def test_each_design_keeps_the_limits_and_can_be_read_in_a_thumbnail(tmp_path, design):
    for title, trim in (("Sudoku", "A5"), ("Das große Sudoku für lange Abende", "8.5x11")):
        keys, look = {"design": design}, {"trim": trim, "series": "Hafen", "volume": 3}
        drawn = cover(120, title, LEVELS[1:4], keys=keys, large_print=True, **look)
        (file := tmp_path / "cover.pdf").write_bytes(write_pdf([drawn], ""))
        assert_cover_within_limits(file, 120, trim, "white")
        front = (each for each in drawn.layers if each.x > drawn.width / 2 + 5)
        texts = [mark for layer in front for mark in layer.marks if isinstance(mark, Text)]
        read = "".join(x.text for x in texts if x.size / (drawn.height - 18) * 160 >= 5.5)
        words = captions_for("de")
        wanted = title, "27", words.book["count"], words.book["large_print"], words.levels["hard"]
        for each in wanted:
            assert each.upper().replace(" ", "") in read.upper().replace(" ", ""), (each, trim)
        spine = (x for y in drawn.layers if abs(y.x - drawn.width / 2) < 1 for x in y.marks)
        assert "3" in [each.text for each in spine]
        (word,) = (n for n, each in enumerate(texts) if each.text == "Band ")
        assert texts[word + 1].text == "3" and texts[word + 1].size / drawn.height * 160 > 9


@pytest.mark.parametrize("design", DESIGNS)
def test_a_long_title_keeps_its_emphasis_and_no_line_ends_in_a_dot(design):
    title = "Das große dicke Buch der Sudoku-Rätsel für lange Winterabende am Kamin"
    drawn = cover(120, title, keys={"design": design}, series="Hafen", volume=3)
    texts = [x for layer in drawn.layers for x in layer.marks if isinstance(x, Text)]
    assert not any(x.text.startswith("·") or x.text.endswith("·") for x in texts)
    if design in ("bold", "classic", "large-print"):
        sizes = {x.text.upper().split()[0]: x.size for x in texts if x.text}
        assert sizes["SUDOKU-RÄTSEL"] > 1.6 * sizes["DAS"]


@pytest.mark.parametrize("kind", ["classic", "4x4", "6x6", "jigsaw", "killer"])
def test_the_magnifier_never_shows_a_clue_twice(kind):
    for puzzle in gridpress.generate("easy" if kind != "4x4" else None, kind=kind, count=4, seed=1):
        grid = BookPuzzle.checked(puzzle, Slot(kind=kind, level=puzzle.level), "").clues
        marks = magnifier(grid, 90, SCHEMES["navy"], standard_font("Bold"))[-1].marks
        clues = [x.text for x in marks if isinstance(x, Text)]
        assert len(set(clues)) == len(clues) >= 3


@pytest.mark.parametrize("design", ["bold", "children", "large-print"])
def test_a_band_runs_across_both_folds(design):
    with pypdfium2.PdfDocument(write_pdf([cover(200, keys={"design": design})], "")) as document:
        colours = pixels(document[0], 20)
    assert np.ptp(colours[-5, :-1], axis=0).max() == 0 and (colours[-5, 0] != colours[60, 0]).any()


@pytest.mark.parametrize("trim", ["4x6", "8.5x6", "8.5x8.5", "4x9"])
def test_every_design_fits_an_odd_trim(trim):
    for design, look in product(DESIGNS, ({}, {"series": "Hafen", "large_print": True})):
        drawn = cover(120, "Mehr Sudoku", keys={"design": design}, trim=trim, **INGRAM, **look)
        with pypdfium2.PdfDocument(write_pdf([drawn], "")) as document:
            for size, (left, bottom, right, top) in letters(document[0]):
                assert size > 6.999 and 0.625 <= bottom < top <= drawn.height / 72 - 0.625, design
                assert 0.625 <= left < right <= drawn.width / 72 - 0.625, design


def test_the_wrap_has_the_size_of_kdps_own_example():
    drawn = cover(200)
    assert (round(drawn.width / 72, 3), drawn.height / 72) == (12.7, 9.25)


def test_no_scheme_has_too_much_ink():
    assert max(sum(colour) for scheme in SCHEMES.values() for colour in scheme) <= 2.52


@pytest.mark.parametrize(("width", "back_is_ours"), [(1838, True), (3811, False)])
def test_an_own_picture_is_the_front_or_the_whole_wrap_if_it_has_300_dpi(width, back_is_ours):
    def with_picture(*size):
        Image.new("RGB", size, "red").save(file := io.BytesIO(), "JPEG")
        return cover(200, files={"mine": file.getvalue()}, keys={"picture": "mine"})

    drawn = with_picture(width, 2775)
    with pypdfium2.PdfDocument(write_pdf([drawn], "")) as document:
        is_red = (abs(pixels(document[0], 20) - (255, 0, 0)).max(axis=2) < 9)[:-1, :-1]
    assert is_red[:, 133:].all() and is_red[:, :130].any() != back_is_ours
    with pytest.raises(RequestError, match=f"299 dpi.*at least {width} by 2775"):
        with_picture(width, 2770)
