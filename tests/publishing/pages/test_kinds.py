"""Every kind, and symbols, from the publication's file to the page."""

import re

import numpy as np
import pytest
from PIL import Image

import gridpress
from gridpress.errors import RequestError
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.symbols import symbols_for
from publishing.book.building import Look, build_book
from publishing.book.contents import Reprint, read_source
from publishing.calendar.lookup import look_up_issue
from publishing.languages.captions import LANGUAGES, captions_for
from publishing.pages.checking import UnfitForPrintError
from publishing.pages.layout.grid import Grid
from publishing.pages.proof import write_proof
from publishing.settings.publication import WEEKDAYS
from tests.newsroom import MONDAY, OLD_JIGSAW, OLD_PUZZLE, assert_continuous, march
from tests.pictures import cells_of, framed_squares, pdf_text, rasterise, read_grid, run_tool

OTHER_KINDS = [kind for kind in KINDS if kind != "classic"]
WEEK = {day: {"level": "beginner", "kind": k} for day, k in zip(WEEKDAYS, OTHER_KINDS, strict=True)}


def slot(kind, **keys):
    return {"level": "beginner", "kind": kind, **keys}


def page(desk, day, extension="pdf"):
    return desk.out / f"gazette-{march(day)}.{extension}"


def book(desk, source, **look):
    out = desk.folder / "book.pdf"
    return build_book(desk.engine, "One", source, Look(**look), out, desk.now, desk.restock)


def test_a_week_of_every_kind_in_the_paper_its_proof_and_a_reprint(desk):
    desk.add(week=WEEK, end=march(8), width="4in")
    records = desk.daily(MONDAY, march(8), formats=["pdf", "txt"])
    assert [record["kind"] for record in records[:7]] == OTHER_KINDS
    assert [record["minutes"] for record in records] == [None] * 8
    assert_continuous(records)
    assert records[7]["answers"][0]["regions"] == records[6]["regions"]
    for day, record in enumerate(records[:7], 1):
        alphabet = symbols_for(None, KINDS[record["kind"]].size)
        grid = framed_squares(rasterise(page(desk, day)))[0]
        assert read_grid(grid, alphabet=alphabet) == record["puzzle"]
        assert record["solution"] in pdf_text(page(desk, day + 1))[0].replace(" ", "")
    assert re.search("^Harbour Gazette Sudoku X.*shaded diagonal", pdf_text(page(desk, 5))[0])
    assert "* marks a shaded cell" in page(desk, 6, "txt").read_text()

    proof = desk.folder / "proof.pdf"
    write_proof(desk.engine, "gazette", "2027-03", proof, desk.now, desk.restock)
    front = pdf_text(proof)[0]
    assert "Sun 7 7 jigsaw Beginner" in front
    assert "Minutes to solve" not in front

    desk.set_today(march(9))
    text = " ".join(pdf_text(book(desk, Reprint("gazette")).file))
    for words in ("digits 1 to 6", "A\N{EN DASH}G", "shaded diagonal", "window", "outlined region"):
        assert words in text
    assert all(record["solution"] in text.replace(" ", "") for record in records)


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_names_every_kind_and_states_its_own_rules(language):
    captions = captions_for(language)
    assert len({captions.titles[kind] for kind in KINDS}) == len(KINDS)
    assert len({captions.rules_for(Grid(kind)) for kind in KINDS}) == len(KINDS)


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
    grid = Grid(kind, symbols=symbols_for(symbols, KINDS[kind].size))
    assert captions_for("en-GB").rules_for(grid).endswith(words.replace("-", "\N{EN DASH}"))


def test_an_own_line_of_rules_is_not_printed_under_another_kind(desk):
    week = {"mon": slot("classic", symbols="letters"), "tue": slot("x")}
    desk.add(week=week, rules="Use {symbols} {0}.")
    desk.daily(MONDAY, march(2), formats=["txt"])
    assert "Use the symbols A\N{EN DASH}I {0}." in page(desk, 1, "txt").read_text()
    assert "shaded diagonal" in page(desk, 2, "txt").read_text()
    with pytest.raises(RequestError, match=r"rules: is for classic .*rules = \{ x = "):
        desk.add("other", week={"mon": slot("x")}, rules="Use 1 to 9.")


def test_shading_is_black_only_and_becomes_a_coarse_screen_in_a_tiff(desk):
    desk.add(week={"mon": slot("hyper")}, width="2in")
    (record,) = desk.daily(MONDAY, formats=["pdf", "eps", "tiff"])
    for extension in ("pdf", "eps"):
        options = "-q", "-dEPSCrop", "-sDEVICE=inkcov", "-o", "-"
        coverage = run_tool("gs", *options, page(desk, 1, extension)).split()
        assert [float(share) for share in coverage[:3]] == [0, 0, 0]
    with Image.open(page(desk, 1, "tiff")) as image:
        assert image.mode == "1"
    cells = cells_of(framed_squares(rasterise(page(desk, 1, "tiff")))[0])
    for index in (index for index, clue in enumerate(record["puzzle"]) if clue == "."):
        ink, shaded = cells[index], bool(index // 9 % 4 and index % 9 % 4)
        assert ink.mean() == (pytest.approx(0.12, abs=0.015) if shaded else 0)
        if shaded:
            run_length = ink.sum() / np.count_nonzero(ink[:, 1:] & ~ink[:, :-1])
            assert run_length > 4


def test_a_width_too_small_for_a_kind_is_refused_in_followers_too(desk):
    giant = {"sun": slot("16x16", symbols="1-16")}
    with pytest.raises(RequestError, match=r"gazette: width: .*16x16.*at least 2.22in or 57mm"):
        desk.add(week=giant, width="2in")
    desk.add()
    desk.add("small", follows="gazette", width="2in")
    with pytest.raises(RequestError, match="small: width"):
        desk.update(week=giant)


def test_a_former_suppliers_jigsaw_and_lettered_puzzle_get_their_answers(desk):
    letters = str.maketrans("123456789", "ABCDEFGHI")
    previous = [OLD_JIGSAW, {"puzzle": OLD_PUZZLE.translate(letters), "symbols": "letters"}]
    desk.add(first_number=9, previous=previous)
    (record,) = desk.daily(MONDAY, formats=["pdf"])
    jigsaw, lettered = record["answers"]
    assert jigsaw["regions"] == OLD_JIGSAW["regions"]
    assert jigsaw["solution"] == gridpress.solve(OLD_JIGSAW["puzzle"], regions=jigsaw["regions"])
    assert lettered["puzzle"] == OLD_PUZZLE
    assert lettered["solution"].translate(letters) in pdf_text(page(desk, 1))[0].replace(" ", "")
    assert desk.used() == 3


def test_a_jigsaw_whose_regions_were_changed_is_not_printed(desk):
    desk.add(week={"mon": slot("jigsaw")})
    desk.daily(MONDAY)
    desk.sql(f"UPDATE puzzles SET regions = '{OLD_JIGSAW['regions']}'")
    with pytest.raises(UnfitForPrintError):
        desk.daily(MONDAY)


def test_new_symbols_reach_the_answer_that_is_in_the_folder_already(desk):
    desk.add(week={"mon": "beginner", "tue": "beginner"})
    monday, _ = desk.daily(MONDAY, march(2), formats=["pdf"])
    week = {"mon": slot("classic", symbols="letters"), "tue": "beginner"}
    desk.update(week=week, options={"reassign_from": MONDAY})
    desk.daily(MONDAY, formats=["pdf"])
    answer = monday["solution"].translate(str.maketrans("123456789", "ABCDEFGHI"))
    assert answer in pdf_text(page(desk, 2))[0].replace(" ", "")


def test_a_lookup_shows_and_explains_what_the_reader_saw(desk):
    desk.add(week={"mon": slot("jigsaw", symbols="STUVWXYZQ")})
    desk.daily(MONDAY)
    (record,) = desk.do(look_up_issue, "gazette", "1", desk.now, explain=True)
    printed = record["solution"].translate(str.maketrans("123456789", "STUVWXYZQ"))
    assert re.sub(r"\W", "", record["drawn"]["solution"]) == printed
    assert len(record["steps"]) == 81 - record["clues"]
    assert all(re.search(r"\b[S-ZQ]\b", step["text"]) for step in record["steps"])


def test_a_books_symbols_are_part_of_its_look(desk):
    source = read_source({"beginner": 3}, "12x12")
    plain, numbered = book(desk, source), book(desk, source, symbols="1-12")
    assert plain.ids == numbered.ids
    assert "the numbers 1 to 12" in pdf_text(numbered.file)[3]
    with pytest.raises(RequestError, match="smaller than 16 pt"):
        book(desk, None, symbols="1-12", large_print=True, per_page=2)
    with pytest.raises(RequestError, match="12 different characters"):
        book(desk, None, symbols="ABC")


@pytest.mark.parametrize(
    "slot",
    [
        {"level": "easy"},
        {"level": "easy", "symbols": "letters"},
        {"level": "easy", "kind": "jigsaw"},
        {"level": "easy", "kind": "16x16", "symbols": "1-16"},
    ],
)
def test_a_days_json_is_read_back_as_its_own_puzzle(desk, cli, slot):
    desk.add(week={"mon": slot, "tue": slot})
    _, tuesday = desk.daily(MONDAY, march(2))
    (read,) = cli("grade", desk.out / "gazette-2027-03-02.json", "--json").records
    assert (read["fingerprint"], read["puzzle"]) == (tuesday["fingerprint"], tuesday["puzzle"])
    assert bool(tuesday["printed_symbols"]) == ("symbols" in slot)
