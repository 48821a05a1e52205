"""Encapsulated PostScript, on the black plate only, with text as outlines."""

import math
from collections.abc import Iterator

from publishing.drawing.fonts import EM
from publishing.drawing.outlines import Glyphs
from publishing.drawing.page import (
    Circle,
    Drawing,
    Fill,
    Halftone,
    Line,
    Mark,
    Point,
    Text,
    decimal,
)

_OPERATORS = {"M": "moveto", "L": "lineto", "C": "curveto", "Z": "closepath"}
_TITLE_BYTES = 60
"""With four characters to an escaped byte, this keeps to the 255 that a line may have."""


def write_eps(page: Drawing, title: str) -> bytes:
    glyphs = Glyphs()
    body = [line for mark in page.marks for line in _commands(mark, page.height, glyphs)]
    lines = [
        "%!PS-Adobe-3.0 EPSF-3.0",
        f"%%BoundingBox: 0 0 {math.ceil(page.width)} {math.ceil(page.height)}",
        f"%%HiResBoundingBox: 0 0 {decimal(page.width)} {decimal(page.height)}",
        f"%%Title: ({_string(title)})",
        "%%Creator: Gridpress",
        "%%LanguageLevel: 2",
        "%%DocumentData: Clean7Bit",
        "%%DocumentProcessColors: Black",
        "%%EndComments",
        "save 64 dict begin",
        *_definitions(glyphs),
        "0 0 0 1 setcmykcolor 2 setlinecap 0 setlinejoin",
        *body,
        "end restore showpage",
        "%%EOF\n",
    ]
    return "\n".join(lines).encode("ascii")


def _definitions(glyphs: Glyphs) -> Iterator[str]:
    for name, outline in glyphs.outlines():
        yield f"/{name} {{ gsave 0 translate newpath"
        for command, values in outline:
            yield " ".join((*map(decimal, values), _OPERATORS[command]))
        yield "fill grestore } bind def"


def _commands(mark: Mark, height: float, glyphs: Glyphs) -> Iterator[str]:
    match mark:
        case Line(points, weight, closed, dash):
            yield from _path(points, height)
            stroke = f"{'closepath ' * closed}{decimal(weight)} setlinewidth stroke"
            pattern = " ".join(map(decimal, dash))
            yield f"[{pattern}] 0 setdash {stroke} [] 0 setdash" if dash else stroke
        case Circle(x, y, radius, weight, ink):
            centre = f"{decimal(x)} {decimal(height - y)}"
            yield f"newpath {centre} {decimal(radius)} 0 360 arc closepath"
            yield f"gsave 0 0 0 {decimal(ink)} setcmykcolor fill grestore"
            yield f"{decimal(weight)} setlinewidth stroke"
        case Fill(points, ink):
            yield f"gsave 0 0 0 {decimal(ink)} setcmykcolor"
            yield from _path(points, height)
            yield "fill grestore"
        case Halftone():
            yield from _picture(mark, height)
        case Text():
            origin = f"{decimal(mark.x)} {decimal(height - mark.y)}"
            yield f"gsave {origin} translate {mark.size / EM:.6f} dup scale"
            yield from (f"{decimal(x)} {name}" for name, x in glyphs.place(mark))
            yield "grestore"


def _picture(mark: Halftone, height: float) -> Iterator[str]:
    across, down = mark.image.size
    yield f"gsave {decimal(mark.x)} {decimal(height - mark.y - mark.height)} translate"
    yield f"{decimal(mark.width)} {decimal(mark.height)} scale /row {across} string def"
    yield f"{across} {down} 8 [{across} 0 0 -{down} 0 {down}]"
    yield "{ currentfile row readhexstring pop } image"
    yield mark.image.tobytes().hex("\n", -60)
    yield "grestore"


def _path(points: tuple[Point, ...], height: float) -> Iterator[str]:
    yield "newpath"
    for index, (x, y) in enumerate(points):
        yield f"{decimal(x)} {decimal(height - y)} {'lineto' if index else 'moveto'}"


def _string(text: str) -> str:
    """The text for a PostScript string, with all that could end it or its line escaped."""
    data = text.encode()[:_TITLE_BYTES].decode(errors="ignore").encode()
    return "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b"()\\" else f"\\{byte:03o}" for byte in data
    )
