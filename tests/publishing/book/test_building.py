import json
import re
import runpy
from datetime import date
from pathlib import Path

import pytest
from sqlalchemy import text

import models
from gridpress.errors import RequestError
from models.database import open_engine
from models.schema import migrate
from models.stock.puzzles import get_puzzles
from models.stock.selection import Selection
from models.stock.uses import claim
from publishing.book.settings import BookSettings
from publishing.drawing.fonts import standard_font
from publishing.settings.schedule import Slot
from tests.books import book_file, build, mix
from tests.newsroom import MONDAY, march
from tests.pictures import pdf_text, run_tool


def test_puzzles_rise_by_level_and_minutes_and_refer_to_their_answers_both_ways(newsroom):
    book = build(newsroom, {"hard": 14, "beginner": 17}, author="Harbour Press")
    puzzles = {each.id: each for each in newsroom.do(get_puzzles, book.ids)}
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


def test_the_book_passes_prepress(newsroom):
    book = build(newsroom, {"easy": 2}, name=r"<A&B> (\ ../x")
    assert (book.pages, book.note_pages) == (24, 16)
    assert pdf_text(book.file)[0].startswith(r"<A&B> (\ ../x")
    assert b"/Outlines" not in book.file.read_bytes()
    fonts = run_tool("pdffonts", book.file).decode().splitlines()[2:]
    assert all(" yes yes yes " in font for font in fonts)
    coverage = run_tool("gs", "-q", "-r40", "-sDEVICE=inkcov", "-o", "-", book.file).splitlines()
    assert [[float(share) for share in page.split()[:3]] for page in coverage] == [[0, 0, 0]] * 24


def test_the_same_name_gives_the_same_book(newsroom):
    first = build(newsroom, {"easy": 3, "beginner": 2})
    data = first.file.read_bytes()
    newsroom.set_today(date(2031, 1, 1))
    assert build(newsroom, {"beginner": 2, "easy": 3}).file.read_bytes() == data
    assert build(newsroom, None, trim="a5", per_page=4).ids == first.ids
    assert newsroom.used() == 5


def test_a_changed_mix_needs_replace_and_frees_no_puzzle(newsroom):
    first = build(newsroom, {"easy": 3, "beginner": 2})
    with pytest.raises(RequestError, match=r"holds the sections .*easy=3.*`replace`"):
        build(newsroom, {"easy": 4})
    second = build(newsroom, {"easy": 4}, replace=True)
    assert set(first.ids) & set(second.ids) == set(first.ids[2:])
    assert not set(build(newsroom, {"beginner": 2}, "Volume 2").ids) & set(first.ids)


def test_books_papers_and_claims_never_share_a_puzzle(newsroom):
    newsroom.restock({Slot(level="beginner"): 4})
    newsroom.add()
    book, (edition,) = build(newsroom, {"beginner": 2}), newsroom.daily(MONDAY)
    assert edition["id"] not in book.ids
    assert newsroom.do(claim, "customer", Selection(), None).puzzles == 1


def test_a_reprint_collects_past_issues_in_the_papers_own_words(newsroom):
    newsroom.add(language="de", level_names={"hard": "Knifflig"})
    newsroom.daily(march(13))
    newsroom.swap(march(3))
    newsroom.skip(march(4))
    printed = newsroom.daily(march(2), march(6))
    newsroom.set_today(march(8))
    book = build(newsroom, {"reprint": "gazette", "start": march(2), "end": march(7)})
    assert sorted(book.ids) == sorted(each["id"] for each in printed)
    assert re.search("Inhalt.*Knifflig", pdf_text(book.file)[2])
    with pytest.raises(RequestError, match="only past issues"):
        build(newsroom, {"reprint": "gazette", "end": "today"}, "Volume 2")
    build(newsroom, {"easy": 1}, replace=True)
    assert newsroom.sql("SELECT count(*) FROM uses WHERE purpose = 'edition'") == [(12,)]


@pytest.mark.parametrize(
    ("counts", "look", "message"),
    [
        ({"easy": 2000}, {}, "pages, and KDP allows 828"),
        ({"easy": 10**400}, {}, "count: must be at most 10800"),
        ({"easy": 0}, {}, "count: must be at least 1"),
        (None, {}, "no book 'Volume 1' yet"),
        ({"easy": 1}, {"trim": "7"}, "unknown trim '7'; choose from 8.5x11"),
        ({"easy": 1}, {"trim": "9x6"}, "the width comes first"),
        ({"easy": 1}, {"pages": 25}, "pages: KDP binds an even number from 24 to 828"),
        ({"easy": 1}, {"volume": 2}, "volume: goes with `series`"),
        ({"easy": 1}, {"per_page": 3}, "1, 2, 4, 6 or 9"),
        ({"easy": 1}, {"per_page": 6, "large_print": True}, "smaller than 16 pt"),
        ({"easy": 1}, {"title": "数独"}, "lacks the character '数'"),
        ({"easy": 1}, {"title": " "}, "title: is empty"),
        ({"easy": 1}, {"language": "xx"}, "unknown language"),
    ],
)
def test_a_book_that_cannot_be_made_costs_nothing(newsroom, counts, look, message):
    with pytest.raises(RequestError, match=message):
        build(newsroom, counts, **look)
    assert (newsroom.sql("SELECT * FROM puzzles"), list(newsroom.folder.iterdir())) == ([], [])


def test_one_grid_that_is_too_large_for_the_page_needs_a_larger_trim(newsroom):
    with pytest.raises(RequestError, match="16 pt; choose a larger trim"):
        build(newsroom, mix({"easy": 1}, "16x16"), large_print=True, symbols="1-16")


def test_a_book_made_by_flags_keeps_its_look_and_its_files(newsroom):
    (font := newsroom.folder / "own.ttf").write_bytes(standard_font("It").data)
    first = build(newsroom, {"easy": 8}, large_print=True, font=str(font), isbn="9780306406157")
    data = first.file.read_bytes()
    font.unlink()
    for source in (None, {"easy": 8}):
        assert build(newsroom, source).file.read_bytes() == data
    build(newsroom, None, subtitle="Mended", isbn="")
    again = build(newsroom, None)
    words = pdf_text(again.file)
    assert "Mended" in words[0] and "ISBN" not in words[1] and "min" in words[7].split()
    assert (
        again.note_pages == first.note_pages < build(newsroom, None, large_print=False).note_pages
    )


def test_another_spelling_of_its_name_is_the_same_book(newsroom):
    first = build(newsroom, {"easy": 2})
    for name in ("Volume\u00a01", "volume  1"):
        for source in (None, {"easy": 2}, book_file({"level": "easy", "count": 2}, name=name)):
            again = build(newsroom, source, name)
            assert (again.name, again.ids) == ("Volume 1", first.ids)
    assert newsroom.used() == 2


def test_a_section_runs_across_the_whole_range_of_the_stock(newsroom):
    newsroom.restock({Slot(level="medium"): 80})
    stock = sorted(minutes for (minutes,) in newsroom.sql("SELECT minutes FROM puzzles"))
    book = build(newsroom, {"medium": 8})
    minutes = {each.id: each.minutes for each in newsroom.do(get_puzzles, book.ids)}
    chosen = [minutes[id] for id in book.ids]
    assert (chosen[0], chosen[-1]) == (stock[0], stock[-1])
    assert chosen == sorted(set(chosen))


def test_the_books_of_release_1_are_numbered_as_it_numbered_them(newsroom):
    """It went by rating where there were no minutes, not by effort."""
    small = mix({"medium": 8, "easy": 2}, "6x6")["section"]
    source = {"section": [*small, {"level": "medium", "count": 3}]}
    puzzles = newsroom.do(get_puzzles, build(newsroom, source).ids)
    (migration,) = Path(models.__file__).parent.glob("migrations/versions/*_book_files.py")
    newsroom.sql(runpy.run_path(migration)["NUMBER_AS_RELEASED"])
    puzzles.sort(key=lambda p: (p.level, p.kind == "6x6", p.minutes or 0, p.rating, -p.clues, p.id))
    for given, replace in ((None, False), (source, False), (source, True)):
        assert build(newsroom, given, replace=replace).ids == [each.id for each in puzzles]


def test_books_without_a_file_get_settings_from_their_recipe_and_last_look(new_database):
    parts = [{"level": x, "kind": "12x12", "count": n} for x, n in (("hard", 20), ("easy", 30))]
    issues = {"reprint": "gazette", "first": "2027-03-01", "last": "2027-03-09"}
    look = {"title": "T", "trim": "A5", "per_page": 4, "font": None, "minutes": False}
    look["cover"] = {"scheme": "sky", "blurb": None}
    asked = {"keys": {"name": "New", "reprint": "gazette", "to": "2027-03-02"}, "now": "2027"}
    engine = open_engine(new_database(empty=True))
    with engine.begin() as connection:
        migrate(connection, "0016")
        for name, recipe, last in (("Mix", {"mix": parts}, None), ("Past", issues, look)):
            row = {"name": name, "recipe": json.dumps(recipe), "look": last and json.dumps(last)}
            add = "INSERT INTO books (name, recipe, look, pages) VALUES (:name, :recipe, :look, 24)"
            connection.execute(text(add), row)
        for replace in (False, True):
            add = "INSERT INTO tasks (action, title, options) VALUES ('book', '', :options)"
            connection.execute(text(add), {"options": json.dumps(asked | {"replace": replace})})
        migrate(connection)
        stored = connection.scalars(text("SELECT settings FROM books ORDER BY name"))
        assert [BookSettings.of(each).written() for each in stored] == [
            {"name": "Mix", "minutes": True, "section": parts[::-1]},
            {"name": "Past", "reprint": "gazette", "start": "2027-03-01", "end": "2027-03-09"}
            | {"title": "T", "trim": "A5", "per_page": 4, "cover": {"scheme": "sky"}},
        ]
        keys = {"name": "New", "reprint": "gazette", "end": "2027-03-02"}
        assert connection.scalars(text("SELECT options FROM tasks ORDER BY id")).all() == [
            {"keys": keys, "now": "2027", "version": version} for version in ("", "unknown")
        ]
    engine.dispose()
