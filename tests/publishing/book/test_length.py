"""A book's length is known before it has puzzles, and can be set exactly."""

import random
from collections import defaultdict

import pytest

from gridpress.errors import RequestError
from publishing.book.filling import counts_to_fill
from publishing.book.interior import plan_interior
from publishing.book.manuscript import Manuscript, stand_in
from publishing.book.settings import BookSettings
from publishing.drawing.fonts import standard_typeface
from publishing.settings.schedule import Slot
from tests.books import book_file, build, manuscript
from tests.pictures import pdf_text

KINDS = "classic", "classic", "x", "jigsaw", "killer", "6x6", "12x12", "samurai"


@pytest.mark.parametrize("seed", range(30))
def test_any_mix_on_any_trim_has_exactly_its_pages_or_is_refused_clearly(seed):
    chance = random.Random(seed)
    pages, kinds = chance.randrange(32, 100, 2), chance.sample(KINDS, chance.randint(1, 4))
    keys = {
        "name": "Any",
        "pages": pages,
        "layout": chance.choice(["book", "magazine"]),
        "printer": chance.choice(["kdp", "ingram", "lulu"]),
        "trim": f"{chance.uniform(5, 8.5):.2f}x{chance.uniform(8, 11.6):.2f}",
        "section": [{"kind": x, "level": "easy", "count": chance.randint(1, 40)} for x in kinds],
        "page": [{"title": "Ours", "at": at} for at in chance.sample(range(2, pages), 2)],
    }
    if keys["printer"] == "lulu":
        keys["trim"] = chance.choice(["5x8", "A5", "6x9", "7x10", "8.5x8.5", "A4", "8.5x11"])
    empty = Manuscript(look := BookSettings.of(keys), [], standard_typeface(), {})
    blanks = [stand_in(Slot(kind=kind, level="easy")) for kind in kinds]

    def book_with(counts):
        return empty.holding((n, blanks[n]) for n, count in enumerate(counts) for _ in range(count))

    try:
        counts = counts_to_fill([section.count for section in look.section], book_with)
    except RequestError as error:
        assert error.problem.code == "cannot_fill" and pages < 44
        return
    interior = plan_interior(book_with(counts))
    assert (interior.page_count, interior.note_pages) == (pages, 0)
    assert len(interior.puzzle_pages) == len(interior.answer_pages) == sum(counts)
    assert not interior.page(pages).marks and interior.page(pages - 1).marks
    for own in look.page:
        assert "Ours" in [getattr(mark, "text", "") for mark in interior.page(own.at).marks]
    links, (width, height) = interior.navigation().links, empty.trim
    for n, (page, x, y, across, down, _) in enumerate(links):
        assert 35.9 < x < x + across < width - 35.9 and 36 < y < y + down < height - 54
        for other in (each for each in links[:n] if each.page == page):
            is_beside = other.x + other.width <= x or x + across <= other.x
            assert is_beside or other.y + other.height <= y or y + down <= other.y


@pytest.mark.parametrize(("trim", "to_a_page"), [("A4", 4), ("8.5x11", 3.5), ("A5", 1.7)])
def test_a_magazine_mixes_its_kinds_within_its_margins_and_packs_its_answers(trim, to_a_page):
    counts = {"classic": 32, "x": 13, "killer": 7, "samurai": 3, "jigsaw": 21}
    sections = [[stand_in(Slot(kind=kind, level="easy"))] * n for kind, n in counts.items()]
    interior = plan_interior(book := manuscript(sections, layout="magazine", trim=trim))
    pages, setter = defaultdict(list), interior.setter
    for page, x, y, across, down, _ in interior.navigation().links:
        pages[page].append((x - setter.left(page), y, across, down))
    puzzles, answers = (
        set(interior.puzzle_pages.values()),
        sorted({*interior.answer_pages.values()}),
    )
    kinds = {(page, book.puzzles[n - 1].clues.kind) for n, page in interior.puzzle_pages.items()}
    assert len(kinds) > len(puzzles) and len(book.puzzles) / len(puzzles) > to_a_page
    for page in puzzles:
        for _, y, *_ in pages[page]:
            right = max(x + across for x, top, across, _ in pages[page] if top == y)
            assert right == pytest.approx(setter.width), page
    for page in answers[:-1]:
        assert (
            sum(across * down for *_, across, down in pages[page])
            > setter.width * setter.height * 0.55
        )
    *_, folio, reference = interior.page(min(puzzles)).marks
    assert reference.text.startswith("Solutions") and abs(folio.x - reference.x) > setter.width / 2


def test_a_dry_run_is_exact_and_neither_takes_nor_makes_a_puzzle(newsroom):
    lesson = {"hardest": "pointing", "count": 2, "lesson": True}
    file = book_file(lesson, {"kind": "6x6", "level": "easy", "count": 3}, pages=32, trim="A5")
    told = build(newsroom, file, dry_run=True)
    assert newsroom.sql("SELECT * FROM puzzles") == newsroom.sql("SELECT * FROM books") == []
    made = build(newsroom, file)
    assert (told.sections, told.taken) == (made.sections, len(made.ids))
    pages = pdf_text(made.file)
    assert len(pages) == told.pages == 32 and not any(x.startswith("Notes") for x in pages)
    assert sum("is from puzzle" in page for page in pages) >= 2

    assert build(newsroom, None, printer="lulu").ids == made.ids
    with pytest.raises(RequestError, match=r"take \d+ pages, not 32; add `replace`"):
        build(newsroom, None, large_print=False, per_page=1)
    fewer = build(newsroom, None, per_page=1, replace=True)
    assert fewer.pages == 32 and set(fewer.ids) < set(made.ids)


def test_a_book_in_the_early_layout_keeps_its_length_though_its_words_have_changed(newsroom):
    first = build(newsroom, {"easy": 18}, per_page=1)
    newsroom.sql(f"UPDATE books SET early_layout = true, pages = {first.pages + 2}")
    for _ in range(2):
        again = build(newsroom, None, with_cover=True)
        assert (again.ids, again.pages) == (first.ids, first.pages + 2)
    assert "18 puzzles with solutions" in pdf_text(again.cover)[0], "as only `tiles` has it"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"page": [{"title": "A", "at": 90}]}, r"page 1 \(A\): at: runs beyond page 24"),
        ({"page": [{"title": "A", "at": 5}] * 2}, "page 5 has another"),
        ({"page": [{"title": "A", "at": 24}], "pages": 24, "printer": "ingram"}, "the last blank"),
        ({"section": [{"level": "easy", "count": 1}] * 12, "pages": 24}, "give more pages"),
    ],
)
def test_pages_that_cannot_be_are_refused(newsroom, keys, message):
    with pytest.raises(RequestError, match=message):
        build(newsroom, book_file({"level": "easy", "count": 1}, **keys), dry_run=True)
