from itertools import combinations

import pytest

from gridpress.errors import RequestError
from gridpress.puzzle.grid import SHAPES, symbols_for
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.formats import WRITERS
from publishing.drawing.page import Drawing, Text
from publishing.drawing.shapes import SHAPE_WIDTH
from tests.pictures import pdf_text, rasterise


def test_there_are_shapes_for_grids_up_to_nine():
    assert symbols_for(" Shapes", 4) == ("●", "■", "▲", "★")
    with pytest.raises(RequestError, match="letters, hex, 1-12 or 12 different"):
        symbols_for("shapes", 12)


def test_shapes_are_told_apart_and_come_out_alike_in_every_format(tmp_path):
    font, size = standard_typeface().medium, 18 / SHAPE_WIDTH
    page = Drawing(180, 27, (Text(0, 20, f"{SHAPES}a", font, size),))
    inks = {}
    for format in ("pdf", "eps", "svg"):
        (path := tmp_path / f"shapes.{format}").write_bytes(WRITERS[format](page, ""))
        inks[format] = rasterise(path)[:150, :1000]
    assert pdf_text(tmp_path / "shapes.pdf") == ["a"]
    assert all((ink != inks["pdf"]).mean() < 0.02 for ink in inks.values())
    shapes = [inks["pdf"][:, 100 * place : 100 * (place + 1)] for place in range(9)]
    for one, other in combinations(shapes, 2):
        assert (one != other).sum() > 0.15 * (one | other).sum()
