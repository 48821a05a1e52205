"""Every kind, and symbols, from the publication's file to the page."""

import io
import re

import numpy as np
import pytest
from PIL import Image

import gridpress
from app.actions.downloads import write_proof
from app.actions.issues import look_up_issue
from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid, symbols_for
from gridpress.puzzle.kinds import KINDS
from publishing.calendar.files import puzzles_of
from publishing.calendar.store import reading
from publishing.drawing.page import Text
from publishing.languages.captions import LANGUAGES, captions_for
from publishing.pages.artwork import UnfitForPrintError, artwork_for
from publishing.pages.proof import draw_proof
from publishing.pages.worksheets import puzzle_picture
from publishing.settings.schedule import Week
from tests.books import build as book
from tests.books import mix
from tests.newsroom import MONDAY, OLD_JIGSAW, OLD_PUZZLE, assert_continuous, march
from tests.pictures import cells_of, framed_squares, pdf_text, rasterise, read_grid, run_tool

OTHER_KINDS = ["4x4", "6x6", "12x12", "16x16", "x", "hyper", "jigsaw"]
WEEK = {
    day: {"level": "beginner", "kind": k}
    for day, k in zip(list(Week.model_fields), OTHER_KINDS, strict=True)
}


def slot(kind, **keys):
    return {"level": "beginner", "kind": kind, **keys}


def page(newsroom, day, extension="pdf"):
    return newsroom.out / f"gazette-{march(day)}.{extension}"


def test_a_week_of_every_kind_in_the_paper_its_proof_and_a_reprint(newsroom):
    newsroom.add(week=WEEK, end=march(8), width="4in")
    records = newsroom.daily(MONDAY, march(8), formats=["pdf", "txt"])
    assert [record["kind"] for record in records[:7]] == OTHER_KINDS
    assert [record["minutes"] for record in records] == [None] * 8
    assert_continuous(records)
    assert records[7]["answers"][0]["regions"] == records[6]["regions"]
    for day, record in enumerate(records[:7], 1):
        alphabet = symbols_for(None, KINDS[record["kind"]].digits)
        grid = framed_squares(rasterise(page(newsroom, day)))[0]
        assert read_grid(grid, alphabet=alphabet) == record["puzzle"]
        assert record["solution"] in pdf_text(page(newsroom, day + 1))[0].replace(" ", "")
    assert re.search("^Harbour Gazette Sudoku X.*shaded diagonal", pdf_text(page(newsroom, 5))[0])
    assert "* marks a shaded cell" in page(newsroom, 6, "txt").read_text()

    proof = newsroom.folder / "proof.pdf"
    write_proof(newsroom.call, "gazette", "2027-03", proof)
    front = pdf_text(proof)[0]
    assert "Sun 7 7 jigsaw Beginner" in front
    assert "Minutes to solve" not in front

    newsroom.set_today(march(9))
    text = " ".join(pdf_text(book(newsroom, {"reprint": "gazette"}).file))
    for words in ("digits 1 to 6", "A\N{EN DASH}G", "shaded diagonal", "window", "outlined region"):
        assert words in text
    assert all(record["solution"] in text.replace(" ", "") for record in records)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_names_every_kind_and_states_its_own_rules(language):
    captions = captions_for(language)
    assert len({captions.titles[kind] for kind in KINDS}) == len(KINDS)
    assert len({captions.rules_for(Grid.blank(kind)) for kind in KINDS}) == len(KINDS)


@pytest.mark.parametrize(
    ("kind", "symbols", "words"),
    [
        ("16x16", "1-16", "the numbers 1 to 16."),
        ("16x16", "hex", "the symbols 0-9 and A-F."),
        ("6x6", "ABCDEK", "the symbols A-E and K."),
        ("4x4", "WORD", "the symbols W, O, R and D."),
    ],
)
def test_the_rules_name_the_symbols(kind, symbols, words):
    grid = Grid.blank(kind).in_symbols(symbols)
    assert captions_for("en-GB").rules_for(grid).endswith(words.replace("-", "\N{EN DASH}"))


def test_an_own_line_of_rules_is_not_printed_under_another_kind(newsroom):
    week = {"mon": slot("classic", symbols="letters"), "tue": slot("x")}
    newsroom.add(week=week, rules="Use {symbols} {0}.")
    newsroom.daily(MONDAY, march(2), formats=["txt"])
    assert "Use the symbols A\N{EN DASH}I {0}." in page(newsroom, 1, "txt").read_text()
    assert "shaded diagonal" in page(newsroom, 2, "txt").read_text()
    with pytest.raises(RequestError, match=r"rules: is for classic .*rules = \{ x = "):
        newsroom.add("other", week={"mon": slot("x")}, rules="Use 1 to 9.")


def test_shading_is_black_only_and_becomes_a_coarse_screen_in_a_tiff(newsroom):
    newsroom.add(week={"mon": slot("hyper")}, width="2in")
    (record,) = newsroom.daily(MONDAY, formats=["pdf", "eps", "tiff"])
    for extension in ("pdf", "eps"):
        options = "-q", "-dEPSCrop", "-sDEVICE=inkcov", "-o", "-"
        coverage = run_tool("gs", *options, page(newsroom, 1, extension)).split()
        assert [float(share) for share in coverage[:3]] == [0, 0, 0]
    with Image.open(page(newsroom, 1, "tiff")) as image:
        assert image.mode == "1"
    cells = cells_of(framed_squares(rasterise(page(newsroom, 1, "tiff")))[0])
    for index in (index for index, clue in enumerate(record["puzzle"]) if clue == "."):
        ink, shaded = cells[index], bool(index // 9 % 4 and index % 9 % 4)
        assert ink.mean() == (pytest.approx(0.12, abs=0.015) if shaded else 0)
        if shaded:
            run_length = ink.sum() / np.count_nonzero(ink[:, 1:] & ~ink[:, :-1])
            assert run_length > 4


def test_a_width_too_small_for_a_kind_is_refused_in_followers_too(newsroom):
    giant = {"sun": slot("16x16", symbols="1-16")}
    with pytest.raises(RequestError, match=r"gazette: width: .*16x16.*at least 2.22in or 57mm"):
        newsroom.add(week=giant, width="2in")
    newsroom.add()
    newsroom.add("small", follows="gazette", width="2in")
    with pytest.raises(RequestError, match="small: width"):
        newsroom.update(week=giant)


def test_a_former_suppliers_jigsaw_and_lettered_puzzle_get_their_answers(newsroom):
    letters = str.maketrans("123456789", "ABCDEFGHI")
    previous = [OLD_JIGSAW, {"puzzle": OLD_PUZZLE.translate(letters), "symbols": "letters"}]
    newsroom.add(first_number=9, previous=previous)
    (record,) = newsroom.daily(MONDAY, formats=["pdf"])
    jigsaw, lettered = record["answers"]
    assert jigsaw["regions"] == OLD_JIGSAW["regions"]
    assert jigsaw["solution"] == gridpress.solve(OLD_JIGSAW["puzzle"], regions=jigsaw["regions"])
    assert lettered["puzzle"] == OLD_PUZZLE
    assert lettered["solution"].translate(letters) in pdf_text(page(newsroom, 1))[0].replace(
        " ", ""
    )
    assert newsroom.used() == 3


def test_a_jigsaw_whose_regions_were_changed_is_not_printed(newsroom):
    newsroom.add(week={"mon": slot("jigsaw")})
    newsroom.daily(MONDAY)
    newsroom.sql(f"UPDATE puzzles SET regions = '{OLD_JIGSAW['regions']}'")
    with pytest.raises(UnfitForPrintError):
        newsroom.daily(MONDAY)


def test_new_symbols_reach_the_answer_that_is_in_the_folder_already(newsroom):
    newsroom.add(week={"mon": "beginner", "tue": "beginner"})
    monday, _ = newsroom.daily(MONDAY, march(2), formats=["pdf"])
    week = {"mon": slot("classic", symbols="letters"), "tue": "beginner"}
    newsroom.update(week=week, options={"reassign_from": MONDAY})
    newsroom.daily(MONDAY, formats=["pdf"])
    answer = monday["solution"].translate(str.maketrans("123456789", "ABCDEFGHI"))
    assert answer in pdf_text(page(newsroom, 2))[0].replace(" ", "")


def test_a_lookup_shows_and_explains_what_the_reader_saw(newsroom):
    newsroom.add(week={"mon": slot("jigsaw", symbols="STUVWXYZQ")})
    newsroom.daily(MONDAY)
    (record,) = look_up_issue(newsroom.call, "gazette", "1", explain=True)
    printed = record["solution"].translate(str.maketrans("123456789", "STUVWXYZQ"))
    assert re.sub(r"\W", "", record["drawn"]["solution"]) == printed
    assert len(record["steps"]) == 81 - record["clues"]
    assert all(re.search(r"\b[S-ZQ]\b", step["text"]) for step in record["steps"])


def test_a_books_symbols_are_part_of_its_look(newsroom):
    source = mix({"beginner": 3}, "12x12")
    plain, numbered = book(newsroom, source), book(newsroom, source, symbols="1-12")
    assert plain.ids == numbered.ids
    assert "the numbers 1 to 12" in pdf_text(numbered.file)[3]
    with pytest.raises(RequestError, match="smaller than 16 pt"):
        book(newsroom, None, symbols="1-12", large_print=True, per_page=2)
    with pytest.raises(RequestError, match="12 different characters"):
        book(newsroom, None, symbols="ABC")


@pytest.mark.parametrize(
    "slot",
    [
        {"level": "easy"},
        {"level": "easy", "symbols": "letters"},
        {"level": "easy", "kind": "jigsaw"},
        {"level": "easy", "kind": "16x16", "symbols": "1-16"},
    ],
)
def test_a_days_json_is_read_back_as_its_own_puzzle(newsroom, cli, slot):
    newsroom.add(week={"mon": slot, "tue": slot})
    _, tuesday = newsroom.daily(MONDAY, march(2))
    (read,) = cli("grade", newsroom.out / "gazette-2027-03-02.json", "--json").records
    assert (read["fingerprint"], read["puzzle"]) == (tuesday["fingerprint"], tuesday["puzzle"])
    assert bool(tuesday["printed_symbols"]) == ("symbols" in slot)


@pytest.mark.parametrize(("kind", "words"), [("anti-king", "touch"), ("butterfly", "overlapping")])
def test_no_page_leaves_out_a_rule_that_has_no_figure(newsroom, kind, words):
    slots = [{"level": "easy", "kind": kind}, "easy"]
    newsroom.add(week={"mon": slots}, show={"rules": False, "title": False}, width="4in")
    newsroom.daily(MONDAY)
    with reading(newsroom.engine, "gazette") as (connection, calendar, paper):
        pages = puzzles_of(calendar, paper, MONDAY, MONDAY)
        artwork = artwork_for(connection, paper, pages)

    def texts(drawing):
        return " ".join(mark.text for mark in drawing.marks if isinstance(mark, Text))

    own, classic = pages
    assert words in texts(artwork.drawing(own)) and "Fill" not in texts(artwork.drawing(classic))
    assert words in texts(artwork.drawing(own.grid_alone()))
    pictures = (puzzle_picture(artwork.puzzle(each.edition), "png") for each in pages)
    tall, square = (Image.open(io.BytesIO(each)) for each in pictures)
    assert tall.height > tall.width == square.width == square.height
    assert kind in pdf_text(draw_proof(artwork, pages))[0]
