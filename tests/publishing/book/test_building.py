import re
from datetime import date

import pytest

from gridpress.errors import RequestError
from models.stock.claims import claim
from models.stock.puzzles import Selection, get_puzzles
from publishing.book.building import Look, build_book
from publishing.book.contents import Reprint, read_source
from tests.newsroom import MONDAY, march
from tests.pictures import pdf_text, run_tool


def build(desk, source, name="Volume 1", *, replace=False, out="book.pdf", **look):
    source = read_source(source) if isinstance(source, dict) else source
    arguments = name, source, Look(**look), desk.folder / out, desk.now, desk.restock
    return build_book(desk.engine, *arguments, replace=replace)


def test_puzzles_rise_by_level_and_minutes_and_refer_to_their_answers_both_ways(desk):
    book = build(desk, {"hard": 14, "beginner": 17}, author="Harbour Press")
    puzzles = {each.id: each for each in desk.do(get_puzzles, book.ids)}
    ordered = [puzzles[id] for id in book.ids]
    assert [each.level for each in ordered] == ["beginner"] * 17 + ["hard"] * 14
    for section in (ordered[:17], ordered[17:]):
        assert [each.minutes for each in section] == sorted(each.minutes for each in section)

    pages = dict(enumerate(pdf_text(book.file), 1))
    assert len(pages) == book.pages == 26
    assert "31 puzzles with solutions" in pages[1]
    assert "© 2027 Harbour Press" in pages[2]
    for heading in ("How to play", "Beginner", "Hard", "Solutions"):
        assert pages[int(re.search(rf"{heading} (\d+)", pages[3])[1])].startswith(heading)
    packed = {number: text.replace(" ", "") for number, text in pages.items()}
    for number, puzzle in enumerate(ordered, 1):
        start = f"{number}{puzzle.puzzle.replace('.', '')}Solutiononpage"
        (page,) = (page for page, text in packed.items() if start in text)
        answer_page = int(packed[page].partition(start)[2][:2])
        assert f"{number}page{page}{puzzle.solution}" in packed[answer_page]


def test_the_book_passes_prepress(desk):
    book = build(desk, {"easy": 2}, name=r"<A&B> (\ ../x")
    assert (book.pages, book.note_pages) == (24, 16)
    assert pdf_text(book.file)[0].startswith(r"<A&B> (\ ../x")
    assert b"/Outlines" not in book.file.read_bytes()
    fonts = run_tool("pdffonts", book.file).decode().splitlines()[2:]
    assert all(" yes yes yes " in font for font in fonts)
    coverage = run_tool("gs", "-q", "-r40", "-sDEVICE=inkcov", "-o", "-", book.file).splitlines()
    assert [[float(share) for share in page.split()[:3]] for page in coverage] == [[0, 0, 0]] * 24


def test_the_same_name_gives_the_same_book(desk):
    first = build(desk, {"easy": 3, "beginner": 2})
    data = first.file.read_bytes()
    desk.set_today(date(2031, 1, 1))
    assert build(desk, {"beginner": 2, "easy": 3}).file.read_bytes() == data
    assert build(desk, None, trim="a5", per_page=4).ids == first.ids
    assert desk.used() == 5


def test_a_changed_mix_needs_replace_and_frees_no_puzzle(desk):
    first = build(desk, {"easy": 3, "beginner": 2})
    with pytest.raises(RequestError, match=r"holds the mix .*easy=3.*--replace"):
        build(desk, {"easy": 4})
    second = build(desk, {"easy": 4}, replace=True)
    assert set(first.ids) & set(second.ids) == set(first.ids[2:])
    assert not set(build(desk, {"beginner": 2}, "Volume 2").ids) & set(first.ids)


def test_books_papers_and_claims_never_share_a_puzzle(desk):
    desk.restock(read_source({"beginner": 4}))
    desk.add()
    book, (edition,) = build(desk, {"beginner": 2}), desk.daily(MONDAY)
    assert edition["id"] not in book.ids
    assert desk.do(claim, "customer", Selection(), None).count == 1


def test_a_reprint_collects_past_issues_in_the_papers_own_words(desk):
    desk.add(language="de", level_names={"hard": "Knifflig"})
    desk.daily(march(13))
    desk.swap(march(3))
    desk.skip(march(4))
    printed = desk.daily(march(2), march(6))
    desk.set_today(march(8))
    book = build(desk, Reprint("gazette", march(2), march(7)))
    assert sorted(book.ids) == sorted(each["id"] for each in printed)
    assert re.search("Inhalt.*Knifflig", pdf_text(book.file)[2])
    with pytest.raises(RequestError, match="only past issues"):
        build(desk, Reprint("gazette", march(2), "today"), "Volume 2")
    build(desk, {"easy": 1}, replace=True)
    assert desk.sql("SELECT count(*) FROM uses WHERE purpose = 'edition'") == [(12,)]


@pytest.mark.parametrize(
    ("mix", "look", "message"),
    [
        ({"easy": 2000}, {}, "pages, and KDP allows 828"),
        ({"easy": 10**400}, {}, "828 pages"),
        ({"easy": 0}, {}, "at least 1 easy"),
        (None, {}, "no book 'Volume 1' yet"),
        ({"easy": 1}, {"trim": "7x7"}, "unknown trim '7x7'; choose from 8.5x11"),
        ({"easy": 1}, {"per_page": 3}, "1, 2, 4 or 6"),
        ({"easy": 1}, {"per_page": 6, "large_print": True}, "smaller than 16 pt"),
        ({"easy": 1}, {"title": "数独"}, "lacks the character '数'"),
        ({"easy": 1}, {"title": " "}, "--title is empty"),
        ({"easy": 1}, {"language": "xx"}, "unknown language"),
    ],
)
def test_a_book_that_cannot_be_made_costs_nothing(desk, mix, look, message):
    with pytest.raises(RequestError, match=message):
        build(desk, mix, **look)
    assert (desk.sql("SELECT * FROM puzzles"), list(desk.folder.iterdir())) == ([], [])


def test_one_grid_that_is_too_large_for_the_page_needs_a_larger_trim(desk):
    source, look = read_source({"easy": 1}, "16x16"), Look(large_print=True, symbols="1-16")
    out = desk.folder / "book.pdf"
    with pytest.raises(RequestError, match="16 pt; choose a larger trim"):
        build_book(desk.engine, "Volume 1", source, look, out, desk.now, desk.restock)
