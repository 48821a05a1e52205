import io
import re
import tracemalloc

import pypdfium2
import pytest
from fontTools.ttLib import TTFont

from gridpress.errors import RequestError
from publishing.drawing import pdf as embedding
from publishing.drawing.fonts import Font, standard_typeface
from publishing.drawing.page import Drawing
from publishing.drawing.pdf import checked_font, write_pdf
from publishing.pages.layout.text import LEFT, line
from tests.newsroom import contents, manifest, march
from tests.pictures import run_tool

REGULAR = standard_typeface().regular


def pdf_of(text, font=REGULAR):
    return write_pdf([Drawing(4000, 50, (line(text, font, 10, 10, 30, LEFT),))], "Title")


def tags(pdf):
    named = re.findall(rb"/BaseFont /([A-Z]{6})\+", pdf)
    assert sorted(named) == sorted(re.findall(rb"/FontName /([A-Z]{6})\+", pdf))
    return named


def test_subsets_share_a_tag_only_if_they_are_the_same():
    bold = standard_typeface().bold
    different = [pdf_of("69"), pdf_of("96"), pdf_of("6"), pdf_of("69", bold)]
    assert len({tag for pdf in different for tag in tags(pdf)}) == 4
    assert tags(pdf_of("6969")) == tags(different[0]) and pdf_of("69") == different[0]


def test_text_extracts_as_it_was_set_across_subsets_and_beyond_16_bits(tmp_path):
    source = TTFont(io.BytesIO(REGULAR.data))
    (wide, *_) = (table for table in source["cmap"].tables if table.format == 12)
    wide.cmap |= {0x1D7D4: "six", 0x20BB7: "nine"}
    source.save(data := io.BytesIO())
    text = (
        "\U0001d7d4" + "".join(map(chr, [*range(0xC0, 0x17F), *range(0x410, 0x460)])) + "\U00020bb7"
    )
    (path := tmp_path / "wide.pdf").write_bytes(pdf_of(text, Font(data.getvalue())))
    assert len(set(tags(path.read_bytes()))) == 2
    assert run_tool("pdftotext", path, "-").decode().strip() == text
    with pypdfium2.PdfDocument(path) as document:
        assert document[0].get_textpage().get_text_bounded() == text


def test_a_folder_with_the_tags_of_release_1_carries_on(newsroom, monkeypatch):
    newsroom.add()
    with monkeypatch.context() as release:
        release.delattr(embedding._SubsetFont, "addObjects")
        newsroom.daily(march(1), formats=["pdf"])
    name = "gazette-2027-03-01.pdf"
    old = contents(newsroom.out)[name]
    newsroom.daily(march(2), formats=["pdf"])
    assert set(tags(old)) == {b"AAAAAA"} and contents(newsroom.out)[name] == old
    newsroom.daily(march(1), formats=["pdf"])
    assert b"AAAAAA" not in tags(contents(newsroom.out)[name])
    assert manifest(newsroom.out)[name]["revision"] == 2


def test_a_huge_file_is_refused_without_being_read(newsroom, tmp_path):
    with (tmp_path / "huge.ttf").open("wb") as file:
        file.truncate(2**31)
    tracemalloc.start()
    try:
        with pytest.raises(RequestError, match=r"font: .*huge\.ttf: .* at most 64 MB"):
            newsroom.add(font="huge.ttf")
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "damage",
    [
        lambda own: b"\x7f\xff",
        lambda own: b"\xff\xff" + bytes(8) + b"\0\2" + b"\xff\xff" + bytes(2),
        lambda own: b"\xff\xff" + bytes(8) + b"\0\2" + own.to_bytes(2) + bytes(2),
    ],
    ids=["too many contours", "made of a glyph that is not there", "made of itself"],
)
def test_a_damaged_glyph_is_refused_when_the_font_is_given(damage):
    source, data = TTFont(io.BytesIO(REGULAR.data)), bytearray(REGULAR.data)
    glyph = source.getGlyphID(source.getBestCmap()[ord("7")])
    start = source.reader.tables["glyf"].offset + source["loca"][glyph]
    data[start : start + len(damage(glyph))] = damage(glyph)
    with pytest.raises(RequestError, match="damaged glyph for '7'"):
        checked_font(bytes(data))
