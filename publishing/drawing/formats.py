"""The graphic formats of a page, by file extension.

SVG is true black on white, and EPS is on the black plate only. Both have their text as outlines.
PNG for screens and one-bit TIFF for plates are rasterised from the PDF.
"""

import base64
import io
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from xml.sax.saxutils import escape

import numpy as np
from PIL import Image, ImageChops
from PIL.PngImagePlugin import PngInfo

from publishing.drawing.caps import capped
from publishing.drawing.fonts import EM, Font, Segment, standard_typeface
from publishing.drawing.page import INCH, Circle, Drawing, Fill, Halftone, Line, Mark, Text, decimal
from publishing.drawing.pdf import write_pdf
from publishing.drawing.pictures import rasterised

_outline = lru_cache(maxsize=4096)(Font.outline)


def _glyphs(text: Text) -> Iterator[tuple[str, list[Segment], float]]:
    """Each visible glyph's name, outline, and distance from the start in outline units."""
    x = 0.0
    for character in text.text:
        if outline := _outline(text.font, character):
            # Named by font and character, so that SVGs pasted into one web page agree.
            yield f"g{text.font.digest[:6]}{ord(character):x}", outline, x
        x += text.font.width(character, EM)


def _outlines(page: Drawing) -> Iterable[tuple[str, list[Segment]]]:
    """Those that a page uses, with their names, so that each is written only once."""
    texts = (mark for mark in page.marks if isinstance(mark, Text))
    return {name: outline for text in texts for name, outline, _ in _glyphs(text)}.items()


def write_svg(page: Drawing, title: str) -> bytes:
    width, height = decimal(page.width), decimal(page.height)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" role="img">',
        f"<title>{escape(title)}</title>",
        "<defs>",
        *(f'<path id="{name}" d="{_svg_path(outline)}"/>' for name, outline in _outlines(page)),
        "</defs>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *map(_element, page.marks),
        "</svg>\n",
    ]
    return "\n".join(lines).encode()


def _element(mark: Mark) -> str:
    match mark:
        case Line(points, weight, closed, dash):
            dashes = f' stroke-dasharray="{" ".join(map(decimal, dash))}"' if dash else ""
            return (
                f'<{"polygon" if closed else "polyline"} points="{_points(points)}" fill="none" '
                f'stroke="#000" stroke-width="{decimal(weight)}" stroke-linecap="square"{dashes}/>'
            )
        case Circle(x, y, radius, weight, ink):
            return (
                f'<circle cx="{decimal(x)}" cy="{decimal(y)}" r="{decimal(radius)}" '
                f'fill="{_grey(ink)}" stroke="#000" stroke-width="{decimal(weight)}"/>'
            )
        case Fill(points, ink):
            return f'<polygon points="{_points(points)}" fill="{_grey(ink)}"/>'
        case Halftone(x, y, width, height, image):
            image.save(png := io.BytesIO(), "PNG")
            return (
                f'<image x="{decimal(x)}" y="{decimal(y)}" width="{decimal(width)}" '
                f'height="{decimal(height)}" preserveAspectRatio="none" '
                f'xlink:href="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"/>'
            )
        case Text():
            scale = f"{mark.size / EM:.6f}"
            matrix = f"{scale} 0 0 -{scale} {decimal(mark.x)} {decimal(mark.y)}"
            uses = (f'<use xlink:href="#{n}" x="{decimal(x)}"/>' for n, _, x in _glyphs(mark))
            return f'<g transform="matrix({matrix})">{"".join(uses)}</g>'


def _grey(ink: float) -> str:
    return "#" + f"{round(255 * (1 - ink)):02x}" * 3


def _points(points: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{decimal(x)},{decimal(y)}" for x, y in points)


def _svg_path(outline: list[Segment]) -> str:
    return "".join(command + " ".join(map(decimal, values)) for command, values in outline)


_OPERATORS = {"M": "moveto", "L": "lineto", "C": "curveto", "Z": "closepath"}
_TITLE_BYTES = 60
"""With four characters to an escaped byte, this keeps to the 255 that a line may have."""


def write_eps(page: Drawing, title: str) -> bytes:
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
        *_definitions(page),
        "0 0 0 1 setcmykcolor 2 setlinecap 0 setlinejoin",
        *(line for mark in page.marks for line in _commands(mark, page.height)),
        "end restore showpage",
        "%%EOF\n",
    ]
    return "\n".join(lines).encode("ascii")


def _definitions(page: Drawing) -> Iterator[str]:
    for name, outline in _outlines(page):
        yield f"/{name} {{ gsave 0 translate newpath"
        for command, values in outline:
            yield " ".join((*map(decimal, values), _OPERATORS[command]))
        yield "fill grestore } bind def"


def _commands(mark: Mark, height: float) -> Iterator[str]:
    match mark:
        case Line(points, weight, closed, dash):
            yield from _eps_path(points, height)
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
            yield from _eps_path(points, height)
            yield "fill grestore"
        case Halftone():
            yield from _picture(mark, height)
        case Text():
            origin = f"{decimal(mark.x)} {decimal(height - mark.y)}"
            yield f"gsave {origin} translate {mark.size / EM:.6f} dup scale"
            yield from (f"{decimal(x)} {name}" for name, _, x in _glyphs(mark))
            yield "grestore"


def _picture(mark: Halftone, height: float) -> Iterator[str]:
    across, down = mark.image.size
    yield f"gsave {decimal(mark.x)} {decimal(height - mark.y - mark.height)} translate"
    yield f"{decimal(mark.width)} {decimal(mark.height)} scale /row {across} string def"
    yield f"{across} {down} 8 [{across} 0 0 -{down} 0 {down}]"
    yield "{ currentfile row readhexstring pop } image"
    yield mark.image.tobytes().hex("\n", -60)
    yield "grestore"


def _eps_path(points: Iterable[tuple[float, float]], height: float) -> Iterator[str]:
    yield "newpath"
    for index, (x, y) in enumerate(points):
        yield f"{decimal(x)} {decimal(height - y)} {'lineto' if index else 'moveto'}"


def _string(text: str) -> str:
    """The text for a PostScript string, with all that could end it or its line escaped."""
    data = text.encode()[:_TITLE_BYTES].decode(errors="ignore").encode()
    return "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b"()\\" else f"\\{byte:03o}" for byte in data
    )


PNG_DPI = 300
TIFF_DPI = 1200
_BAND = 3000
"""In pixels, and a whole number of tiles."""
_SCREEN_TILE = 20
"""In pixels. With two dots to a tile, this is the 85 lines per inch of newsprint."""


def write_png(page: Drawing, title: str) -> bytes:
    about = PngInfo()
    about.add_text("Title", title)
    file = io.BytesIO()
    _rasterise(page, PNG_DPI).save(file, "PNG", dpi=(PNG_DPI, PNG_DPI), pnginfo=about)
    return file.getvalue()


def write_tiff(page: Drawing) -> bytes:
    """Drawn in bands, as a whole newspaper page in grey would take gigabytes."""
    width, height = (round(side * TIFF_DPI / INCH) for side in (page.width, page.height))
    image = Image.new("1", (width, height))
    for top in range(0, height, _BAND):
        y, depth = (pixels * INCH / TIFF_DPI for pixels in (top, min(_BAND, height - top)))
        image.paste(_one_bit(Drawing(page.width, depth, page.at(0, -y))), (0, top))
    file = io.BytesIO()
    image.save(file, "TIFF", dpi=(TIFF_DPI, TIFF_DPI), compression="group4")
    return file.getvalue()


def _one_bit(page: Drawing) -> Image.Image:
    solids = tuple(mark for mark in page.marks if not isinstance(mark, Halftone))
    image = _rasterise(replace(page, marks=solids), TIFF_DPI).convert("1", dither=Image.Dither.NONE)
    # Tints are screened on their own, so that the edges of rules and type stay clean.
    if tints := tuple(mark for mark in page.marks if _is_tint(mark)):
        dots = _screened(_rasterise(replace(page, marks=tints), TIFF_DPI))
        return ImageChops.logical_and(image, dots)
    return image


def _is_tint(mark: Mark) -> bool:
    return isinstance(mark, Halftone) or (isinstance(mark, Fill) and mark.ink < 1)


def _screened(grey: Image.Image) -> Image.Image:
    """Tints as round dots at 45 degrees. A plate would lose a dither's lone pixels."""
    wave = np.cos(2 * np.pi * np.arange(_SCREEN_TILE) / _SCREEN_TILE)
    nearness = np.outer(wave, wave).round(9)
    ranks = nearness.argsort(None, kind="stable").argsort().reshape(nearness.shape)
    thresholds = (255 * ranks // ranks.size).astype(np.uint8)
    tiles = np.tile(thresholds, (grey.height // _SCREEN_TILE + 1, grey.width // _SCREEN_TILE + 1))
    return Image.fromarray(np.asarray(grey) > tiles[: grey.height, : grey.width])


def _rasterise(page: Drawing, dpi: int) -> Image.Image:
    # PDFium rounds sizes up, so aim a hair below the whole number of pixels that is wanted.
    scale = (round(page.width * dpi / INCH) - 0.01) / page.width
    data = write_pdf([page], "", grey=True)
    own = {x.font for x in page.marks if isinstance(x, Text)}.difference(standard_typeface())
    return (capped(rasterised) if own else rasterised)(data, scale)


WRITERS: dict[str, Callable[[Drawing, str], bytes]] = {
    "pdf": lambda page, title: write_pdf([page], title),
    "eps": write_eps,
    "svg": write_svg,
    "png": write_png,
    "tiff": lambda page, title: write_tiff(page),
}
"""Each takes a page and its title, and gives the bytes of the file."""
