"""The files as a printer's prepress would judge them."""

import json
import re
from importlib.resources import files
from xml.etree import ElementTree

import pypdfium2
import pytest
from PIL import Image

from app.actions.downloads import write_proof
from publishing.settings.values import FORMATS
from tests.newsroom import MONDAY, OLD_ANSWER, OLD_PUZZLE, contents, march
from tests.pictures import (
    cells_of,
    framed_squares,
    ink_box,
    pdf_text,
    rasterise,
    read_grid,
    run_tool,
)

TAKE_OVER = {"first_number": 1234, "previous": [OLD_PUZZLE], "credit": "(c) Harbour Gazette"}
HOSTILE = r"<b>A&B</b> (x\ ../../up %!PS {0} $(id)"


def export(newsroom, extension, **keys):
    newsroom.add(**TAKE_OVER | keys)
    (record,) = newsroom.daily(MONDAY, formats=[extension])
    return record, newsroom.out / f"gazette-2027-03-01.{extension}"


@pytest.mark.parametrize("extension", ["pdf", "eps", "svg", "png", "tiff"])
def test_the_picture_shows_exactly_the_clues_and_the_previous_answer(newsroom, extension):
    record, path = export(newsroom, extension, name=HOSTILE)
    grid, answer = framed_squares(rasterise(path))
    assert read_grid(grid) == record["puzzle"]
    assert read_grid(answer, "Regular") == OLD_ANSWER


def test_digits_stand_in_the_middle_of_their_cells(newsroom):
    _, path = export(newsroom, "png", width="5in")
    for cell in filter(lambda cell: cell.any(), cells_of(framed_squares(rasterise(path))[0])):
        top, bottom, left, right = ink_box(cell)
        assert (top + bottom) / 2 == pytest.approx(len(cell) / 2, rel=0.04)
        assert (left + right) / 2 == pytest.approx(len(cell) / 2, rel=0.05)


@pytest.mark.parametrize("extension", ["pdf", "eps"])
def test_only_the_black_plate_has_ink(newsroom, extension):
    _, path = export(newsroom, extension)
    coverage = run_tool("gs", "-q", "-dEPSCrop", "-sDEVICE=inkcov", "-o", "-", path).split()
    assert [float(share) for share in coverage[:3]] == [0, 0, 0]
    assert float(coverage[3]) > 0.05


@pytest.mark.parametrize(
    ("keys", "condition"),
    [
        ({}, "IFRA26"),
        ({"timezone": "America/Chicago"}, "CGATS TR 002"),
        ({"printing_condition": "FOGRA39"}, "FOGRA39"),
    ],
)
def test_every_pdf_is_pdfx_for_the_papers_printing_condition(newsroom, keys, condition):
    _, path = export(newsroom, "pdf", answer_file=True, **keys)
    proof = newsroom.folder / "proof.pdf"
    write_proof(newsroom.call, "gazette", "2027-03", proof)
    for each in (path, path.with_stem(f"{path.stem}-answer"), proof):
        about = " ".join(run_tool("pdfinfo", "-custom", each).decode().split())
        assert re.search(
            "GTS_PDFXConformance: ?PDF/X-1a:2001 GTS_PDFXVersion: ?PDF/X-1:2001", about
        )
        assert all(f"{key}: " in about for key in ("Title", "CreationDate", "ModDate"))
        data = " ".join(each.read_bytes().decode("latin-1").split())
        assert data.startswith("%PDF-1.3")
        assert all(words in data for words in ("/Trapped /False", "/ID [", "/TrimBox"))
        assert (
            f"/OutputIntents [ << /OutputConditionIdentifier ({condition}) /RegistryName "
            "(http://www.color.org) /S /GTS_PDFX /Type /OutputIntent >> ]"
        ) in data


def test_tips_or_notes_fill_the_room_beside_the_answer(newsroom):
    def words(**keys):
        newsroom.update(**TAKE_OVER, **keys)
        newsroom.daily(MONDAY, formats=["pdf"])
        (text,) = pdf_text(path)
        return [each for each in ("never need to guess", "Notes") if each in text]

    _, path = export(newsroom, "pdf")
    assert words() == ["never need to guess"]
    assert words(rules="Use each digit once.") == words(show={"tips": False}) == ["Notes"]
    assert words(show={"tips": False, "notes": False}) == []


def test_every_font_is_an_embedded_simple_truetype_subset(newsroom):
    _, path = export(newsroom, "pdf", name="Ελληνική Газета Việt")
    fonts = run_tool("pdffonts", path).decode().splitlines()[2:]
    assert len(fonts) == 3
    assert all(re.search(r" TrueType +\w+ +yes yes yes ", font) for font in fonts), fonts


@pytest.mark.parametrize(("width", "points"), [("2in", 144), ("83mm", 235.276), ("19p6", 234)])
def test_every_format_has_the_width_asked_for(newsroom, width, points):
    newsroom.add(width=width)
    newsroom.daily(MONDAY, formats=FORMATS)
    path = newsroom.out / "gazette-2027-03-01"
    with pypdfium2.PdfDocument(path.with_suffix(".pdf")) as document:
        (page,) = document
        assert page.get_width() == pytest.approx(points, abs=0.001)
        assert page.get_trimbox(fallback_ok=False) == page.get_mediabox()
    assert f"%%HiResBoundingBox: 0 0 {points} " in path.with_suffix(".eps").read_text()
    assert ElementTree.parse(path.with_suffix(".svg")).getroot().get("width") == f"{points}pt"
    with Image.open(path.with_suffix(".png")) as png, Image.open(path.with_suffix(".tiff")) as tiff:
        assert (png.width, png.getextrema()) == (round(points * 300 / 72), (0, 255))
        assert (tiff.width, tiff.mode) == (round(points * 1200 / 72), "1")
        assert tiff.info["dpi"] == (1200, 1200)


def test_markup_in_names_stays_text(newsroom):
    newsroom.add(name=HOSTILE, credit=HOSTILE, level_names={"beginner": "<i>&amp;"}, width="5in")
    newsroom.daily(MONDAY, formats=FORMATS)
    path = newsroom.out / "gazette-2027-03-01"
    assert {each.name for each in newsroom.folder.iterdir()} == {"out", "publication.toml"}
    assert set(contents(newsroom.out)) == {"manifest.json", *(f"{path.name}.{f}" for f in FORMATS)}
    assert pdf_text(path.with_suffix(".pdf"))[0].count(HOSTILE) == 2
    assert ElementTree.parse(path.with_suffix(".svg")).getroot()[0].text == f"{HOSTILE}, 2027-03-01"
    assert r"%%Title: (<b>A&B</b> \050x\134 ../../up" in path.with_suffix(".eps").read_text()
    assert json.loads(path.with_suffix(".json").read_text())["name"] == HOSTILE
    assert path.with_suffix(".txt").read_text().count(HOSTILE) == 2


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("en", ["No. 1234", "Monday, March 1, 2027", "Beginner", "Solution to No. 1233"]),
        ("en-GB", ["1 March 2027"]),
        ("de", ["Nr. 1234", "Montag, 1. März 2027", "Sehr leicht", "die Ziffern 1 bis 9"]),
        ("fr", ["N° 1234", "Lundi 1er mars 2027", "Débutant", "Solution du n° 1233"]),
        ("es", ["Lunes, 1 de marzo de 2027", "Muy fácil", "Solución del n.º 1233"]),
        ("it", ["Lunedì 1º marzo 2027", "Soluzione del n. 1233"]),
        ("pt_BR", ["Segunda-feira, 1 de março de 2027", "Solução do n.º 1233"]),
        ("nl", ["Maandag 1 maart 2027", "Oplossing van nr. 1233"]),
    ],
)
def test_captions_and_dates_are_in_the_papers_language(newsroom, language, words):
    _, path = export(newsroom, "pdf", language=language)
    (text,) = pdf_text(path)
    assert [each for each in words if each not in text] == []


def test_each_part_can_be_switched_off(newsroom):
    parts = {
        "name": "Harbour Gazette\n",
        "title": "Sudoku",
        "number": "No. 1234",
        "date": "March",
        "level": "Beginner",
        "stars": "*",
        "grid": ". ",
        "rules": "Fill the grid",
        "credit": "Own work",
        "answer": "1 7 5 | 8 9 3",
    }
    keys = TAKE_OVER | {"credit": "Own work"}
    newsroom.add(**keys)
    drawings = set()
    for part in parts:
        newsroom.update(**keys, show={part: False})
        newsroom.daily(MONDAY, formats=["txt", "svg"])
        text = (newsroom.out / "gazette-2027-03-01.txt").read_text().replace("No. 1", "No.1")
        shown = {name for name, mark in parts.items() if mark.replace("No. 1", "No.1") in text}
        assert shown == parts.keys() - {part}
        drawings.add((newsroom.out / "gazette-2027-03-01.svg").read_bytes())
    assert len(drawings) == len(parts)


def test_the_answer_can_be_a_file_of_its_own(newsroom):
    record, path = export(newsroom, "png", answer_file=True, show={"answer": False})
    assert len(framed_squares(rasterise(path))) == 1
    assert record["files"] == [str(path), str(newsroom.out / "gazette-2027-03-01-answer.png")]
    answer = rasterise(newsroom.out / "gazette-2027-03-01-answer.png")
    (square,) = framed_squares(answer[:, : ink_box(answer)[3]])
    assert read_grid(square, "Regular") == OLD_ANSWER


def test_an_answer_keeps_the_symbols_of_its_puzzle(newsroom):
    newsroom.add(week={"mon": {"level": "easy", "symbols": "ABCDEFGHK"}, "tue": "easy"})
    monday, tuesday = newsroom.daily(MONDAY, march(2), formats=["png"])
    letters = str.maketrans("123456789", "ABCDEFGHK")
    grid = framed_squares(rasterise(newsroom.out / "gazette-2027-03-01.png"))[0]
    assert read_grid(grid, alphabet="ABCDEFGHK") == monday["puzzle"].translate(letters)
    grid, answer = framed_squares(rasterise(newsroom.out / "gazette-2027-03-02.png"))
    assert read_grid(grid) == tuesday["puzzle"]
    assert read_grid(answer, "Regular", "ABCDEFGHK") == monday["solution"].translate(letters)


def test_a_papers_own_font_is_stored_with_it(newsroom):
    font = newsroom.folder / "house.ttf"
    font.write_bytes((files("font_source_sans_pro") / "files/SourceSansPro-Black.ttf").read_bytes())
    newsroom.add(font="house.ttf")
    font.unlink()
    newsroom.daily(MONDAY, formats=["pdf"])
    data = (newsroom.out / "gazette-2027-03-01.pdf").read_bytes()
    assert b"SourceSansPro-Black" in data
    assert b"SourceSansPro-Semibold" not in data
