"""The books in `examples/`, each with its cover."""

import re
from itertools import groupby
from pathlib import Path

import pypdfium2
import pytest

from gridpress.puzzle.ratings import Technique
from models.stock.puzzles import get_puzzles
from publishing.book.file import read_book
from publishing.book.teaching import family_of
from publishing.languages.captions import LANGUAGES, captions_for
from tests.books import assert_cover_within_limits, assert_interior_within_limits, build, pixels
from tests.pictures import pdf_text

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize("example", ["large-print", "children", "variety", "teaching"])
def test_an_example_can_go_on_sale(newsroom, example):
    file = read_book(EXAMPLES / f"{example}.toml")
    settings = file.settings
    book = build(newsroom, file, settings.name, with_cover=True)
    assert_interior_within_limits(book, 16 if settings.large_print else 7)
    assert_cover_within_limits(book.cover, book.pages, book.trim, book.paper)
    (cover,), pages = pdf_text(book.cover), pdf_text(book.file)
    assert settings.title.upper() in cover.upper() and settings.cover.blurb.split("\n")[0] in cover
    assert not re.search(r"about \d+ min", " ".join(pages))

    by_id = {each.id: each for each in newsroom.do(get_puzzles, book.ids)}
    puzzles = (by_id[id] for id in book.ids)
    for section in settings.section:
        own = [next(puzzles) for _ in range(section.count)]
        assert {each.kind for each in own} == {section.kind}
        for _, of_level in groupby(own, lambda each: each.level):
            efforts = [each.effort for each in of_level]
            assert efforts == sorted(efforts) and efforts[0] < efforts[-1]
        if section.lesson:
            assert {list(each.techniques)[-1] for each in own} == {section.hardest}
            opener = next(n for n, page in enumerate(pages) if page.startswith(section.title))
            idea = captions_for("en").lessons[family_of(section.technique())]
            assert idea in pages[opener + 1] and "is from puzzle" in pages[opener + 1]

    kinds = {section.kind for section in settings.section}
    start = next(n for n, page in enumerate(pages) if page.startswith("How to play"))
    end = next(n for n, page in enumerate(pages) if "Puzzles 1\N{EN DASH}" in page)
    assert " ".join(pages[start:end]).count("is from puzzle") == len(kinds)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_technique_has_a_lesson(language):
    assert set(map(family_of, Technique)) == set(captions_for(language).lessons)


@pytest.mark.long
def test_the_magazine_has_exactly_its_pages_and_none_is_nearly_empty(newsroom):
    book = build(newsroom, read_book(EXAMPLES / "magazine.toml"), with_cover=True)
    assert_interior_within_limits(book)
    assert_cover_within_limits(book.cover, 64, "A4", "white")
    with pypdfium2.PdfDocument(book.file) as document:
        inked = [(pixels(page, 8).min(axis=2) < 250).any(axis=1).mean() for page in document]
    assert (len(inked), book.note_pages) == (64, 0) and min(inked[1:-1]) > 0.3
    pages = pdf_text(book.file)
    for rule in ("dashed cage", "white dot", "shaded diagonal", "five overlapping"):
        assert sum(rule in page for page in pages) == 1
    assert "More to solve" in pages[32] and "Our books 33" in pages[1]
    assert all("Harbour Sudoku Monthly · No. 1" in page for page in pages[1:32] + pages[33:-1])
