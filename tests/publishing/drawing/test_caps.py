"""A small file that asks for endless work ends only the process that draws it."""

import io
import operator
from pathlib import Path

import pytest
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphComponent

from gridpress.errors import RequestError
from publishing.drawing import caps
from publishing.drawing.fonts import Font
from publishing.drawing.pdf import checked_font
from publishing.drawing.pictures import check_pdf
from publishing.drawing.shapes import shapes_font

PDFS = Path(__file__).parents[2] / "data" / "pdfs"


def saved(font):
    font.recalcBBoxes = False
    font.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("crop-outside", "page 1 cropped to nothing"), ("nested-groups", "save a simpler copy")],
)
def test_a_pdf_that_cannot_be_drawn_is_refused(name, cause):
    with pytest.raises(RequestError, match=cause):
        check_pdf((PDFS / f"{name}.pdf").read_bytes())


def test_memory_is_capped():
    with pytest.raises(RequestError, match="needs over 1,536 MB"):
        caps.capped(operator.mul)(b"x", 2**31)


def test_a_font_whose_glyphs_hold_each_other_many_times_over_is_refused(monkeypatch):
    monkeypatch.setattr(caps, "MOST_SECONDS", 1)
    font = TTFont(io.BytesIO(shapes_font()))
    names = font.getGlyphOrder()[1:]
    for inner, outer in zip(names, names[1:], strict=False):  # noqa: RUF007
        part, glyph = GlyphComponent(), Glyph()
        vars(part).update(glyphName=inner, x=0, y=0, flags=0)
        vars(glyph).update(numberOfContours=-1, components=[part] * 20)
        vars(glyph).update(xMin=0, yMin=0, xMax=9, yMax=9)
        font["glyf"][outer] = glyph
    with pytest.raises(RequestError, match="takes over 1 s"):
        checked_font(saved(font))


@pytest.mark.parametrize(
    ("text", "cause"),
    [(text, "moves or joins") for text in ("कि", "ꦲꦶ", "ꯃꯤ", "ᠮᠣ")] + [("שב", "right to left")],
)
def test_a_script_that_would_be_set_wrongly_is_refused_though_the_font_has_it(text, cause):
    font = TTFont(io.BytesIO(shapes_font()))
    for table in font["cmap"].tables:
        table.cmap |= dict.fromkeys(map(ord, text + "१"), font.getGlyphOrder()[1])
    own = Font(saved(font))
    assert own.width("१", 10) > 0
    with pytest.raises(RequestError, match=cause):
        own.width(text, 10)
