"""Volumes, named and swapped puzzles, and the list of builds."""

import pytest

from app.actions.books import show_book
from gridpress.errors import RequestError
from publishing.book.file import BookFile
from publishing.book.series import renumbered
from publishing.book.settings import BookSettings
from publishing.settings.schedule import Slot
from tests.books import book_file, build
from tests.pictures import pdf_text

ISBN, OTHER = "978-0-306-40615-7", "9781861972712"
EASY = {"level": "easy", "count": 3}


def lantern(**keys):
    keys = {"series": "Lantern Sudoku", "section": [EASY], "isbn": ISBN} | keys
    return BookFile(BookSettings.of(keys), {})


def test_three_volumes_share_no_puzzle_and_no_isbn_and_each_builds_again_the_same(newsroom):
    def made(volume, **look):
        book = build(newsroom, lantern(), with_cover=True, volume=volume, **look)
        return book.name, book.ids, book.file.read_bytes(), book.cover.read_bytes()

    third, first, second = made(3, isbn=OTHER), made(1), made(2)
    assert [each[0] for each in (first, second, third)] == [f"Lantern Sudoku {n}" for n in "123"]
    assert len({*first[1], *second[1], *third[1]}) == 9
    assert "ISBN" not in pdf_text(newsroom.folder / "book.pdf")[1]
    assert (made(1), made(2), made(3)) == (first, second, third)
    title, imprint, *_ = pdf_text(newsroom.folder / "book.pdf")
    assert "Volume 3" in title and "Volume 3" in pdf_text(newsroom.folder / "cover.pdf")[0]
    assert "Lantern Sudoku 1, Lantern Sudoku 2" in imprint and imprint.endswith(OTHER)
    assert build(newsroom, None, "Lantern Sudoku 2", volume=4).name == "Lantern Sudoku 4"

    for keys, message in (
        ({"volume": 5}, "isbn: is that of 'Lantern Sudoku 1'"),
        ({"volume": 5, "name": "Lantern Sudoku 1"}, "volume 5 needs new puzzles"),
        ({"volume": 2, "name": "Other", "isbn": None}, "volume: is that of 'Lantern Sudoku 2'"),
    ):
        with pytest.raises(RequestError, match=message):
            build(newsroom, lantern(**keys))
    assert newsroom.used() == 12


def test_a_section_names_its_puzzles_and_any_other_can_be_swapped(newsroom):
    newsroom.restock({Slot(level="hard", kind="x"): 2})
    file = book_file({"puzzles": [2, 1]}, EASY)
    first = build(newsroom, file)
    assert first.ids[:2] == [2, 1] and "Sudoku X" in pdf_text(first.file)[2]
    swapped = build(newsroom, None, swap=[4], trim="A5")
    assert [a == b for a, b in zip(first.ids, swapped.ids, strict=True)] == [1, 1, 1, 0, 1]
    assert newsroom.sql("SELECT puzzle_id FROM uses WHERE purpose = 'retired'") == [(first.ids[3],)]
    assert build(newsroom, file).ids == swapped.ids
    assert [each["changes"] for each in show_book(newsroom.call, "volume 1")["builds"]] == [
        ["Trim: 6x9"],
        ["Trim: A5", "Swapped number 4", "Took 1 puzzle and dropped 1"],
        ["First made"],
    ]
    for source, swap, message in (
        (None, [1], "number 1 is named by its section"),
        (None, [6], "1 to 5, and no 6"),
        (book_file({"puzzles": [1]}, name="B"), (), "puzzles: puzzle 1 is used already"),
        (book_file({"puzzles": [999]}, name="B"), (), "there is no puzzle 999"),
    ):
        with pytest.raises(RequestError, match=message):
            build(newsroom, source, swap=swap)


def test_named_puzzles_must_suit_their_section_and_the_next_volume_has_like_ones(newsroom):
    newsroom.restock({Slot(level="easy", kind="x"): 2, Slot(level="medium"): 1})
    for section, message in (
        ({"level": "hard"}, r"puzzle 1 \(easy x\) does not meet the section's level, hard"),
        ({"kind": "classic"}, "section's kind, classic"),
        ({"count": 2}, "section's kind, classic"),
        ({"kind": "x", "hardest": "pointing"}, "section's hardest, pointing"),
    ):
        with pytest.raises(RequestError, match=message):
            build(newsroom, book_file({"puzzles": [1]} | section), dry_run=True)
    sections = [{"puzzles": [2, 1]}, {"puzzles": [3], "level": "medium", "count": 2}]
    file = lantern(section=sections, title="Book 1: The Lantern")
    first, second = build(newsroom, file), build(newsroom, file, volume=2)
    shown = show_book(newsroom.call, second.name)
    sorts = [(each["kind"], each["level"]) for each in shown["puzzles"]]
    assert sorts == [("x", "easy")] * 2 + [("classic", "medium")] * 2
    assert set(first.ids).isdisjoint(second.ids)
    assert shown["next_volume"]["title"] == "Book 3: The Lantern"
    assert build(newsroom, None, second.name, volume=1).ids == first.ids
    with pytest.raises(RequestError, match="section's level, hard"):
        build(newsroom, lantern(section=[sections[0] | {"level": "hard"}, sections[1]]))


@pytest.mark.parametrize(
    ("text", "is_title", "wanted"),
    [
        ("Sudoku 9 for Travellers", True, "Sudoku 10 for Travellers"),
        ("Vol. IX: 9 Kinds of 9x9", True, "Vol. X: 9 Kinds of 9x9"),
        ("Take 9 Sudoku", True, None),
        ("Take 9 Sudoku 9, Large Print", True, "Take 9 Sudoku 10, Large Print"),
        ("9 Lives (#09)", True, "9 Lives (#10)"),
        ("Sudoku for Ages 5 to 9", True, None),
        ("Band 9, für Kinder ab 9", False, "Band 10, für Kinder ab 9"),
        ("With 9 kinds, as in volume 19", False, None),
    ],
)
def test_a_volumes_number_moves_on_and_no_other_does(text, is_title, wanted):
    settings = lantern(series="Take 9 Sudoku", volume=9).settings
    assert renumbered(text, settings, 10, is_title=is_title) == (wanted or text)
