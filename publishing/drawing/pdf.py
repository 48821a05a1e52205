"""PDF with a TrimBox, and with fonts embedded as subsets that are named by their contents.

Only a collage has more than black.
"""

import hashlib
import io
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from string import ascii_uppercase
from typing import Any, NamedTuple, cast

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc, pdfmetrics
from reportlab.pdfbase.pdfdoc import PDFArray, PDFDate, PDFDictionary, PDFInfo, PDFName, PDFString
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from gridpress.errors import RequestError
from publishing.drawing.caps import capped
from publishing.drawing.fonts import Font, standard_typeface
from publishing.drawing.page import (
    BLACK,
    Circle,
    Collage,
    Colour,
    Drawing,
    Fill,
    Halftone,
    Line,
    Mark,
    PdfObject,
    PdfStream,
    Text,
)
from publishing.drawing.shapes import OUTLINES

MOST_FONT_MEGABYTES = 64
"""Enough for a font of all Chinese, Japanese and Korean."""

_MAPPINGS_IN_A_BLOCK = 100
"""The most that the CMap format allows."""

_reportlab_lock = threading.RLock()
"""reportlab's fonts are global, and keep a file position while they are subset."""


# ASCII85 makes files a quarter larger, and takes longer than all the drawing.
rl_config.useA85 = 0


class Link(NamedTuple):
    """A rectangle that leads to another page. Pages count from 1."""

    page: int
    x: float
    y: float
    width: float
    height: float
    target: int


class Navigation(NamedTuple):
    """What a reader on a screen needs. Printers want none of it."""

    language: str
    bookmarks: Sequence[tuple[str, int]]
    links: Sequence[Link] = ()


def write_pdf(
    pages: Iterable[Drawing | Collage],
    title: str,
    *,
    condition: str | None = None,
    grey: bool = False,
    navigation: Navigation | None = None,
) -> bytes:
    """With a printing `condition` from the ICC's registry, the file is PDF/X-1a:2001.

    `grey` paints in grey levels in place of the black plate, which a screen shows as dark grey.
    """
    with _reportlab_lock:
        file = io.BytesIO()
        canvas = Canvas(
            file,
            invariant=1,
            pageCompression=1,
            lang=navigation.language if navigation else None,
            # Otherwise every page lists Helvetica, which is not embedded.
            initialFontName=_register(standard_typeface().regular),  # type: ignore[arg-type]
        )
        canvas.setTitle(title)
        canvas.setCreator("Gridpress")
        canvas.setAuthor("")
        canvas.setSubject("")
        if condition:
            _declare_pdfx(canvas, condition)
        for number, page in enumerate(pages, 1):
            _draw_page(canvas, page, grey)
            if navigation:
                _navigate(canvas, navigation, number, page.height)
            canvas.showPage()
        canvas.save()
        return file.getvalue()


def _draw_page(canvas: Canvas, page: Drawing | Collage, grey: bool) -> None:
    bleed = page.bleed if isinstance(page, Collage) else 0
    canvas.setPageSize((page.width, page.height))
    canvas.setTrimBox((bleed, bleed, page.width - bleed, page.height - bleed))
    canvas.setBleedBox((0, 0, page.width, page.height) if bleed else None)
    canvas.setLineCap(2)
    if isinstance(page, Collage):
        for layer in page.layers:
            canvas.saveState()
            canvas.translate(layer.x, page.height - layer.y)
            canvas.rotate(-layer.turn)
            _draw_marks(canvas, layer.marks, 0, None if grey else layer.colour)
            canvas.restoreState()
    else:
        _draw_marks(canvas, page.marks, page.height, None if grey else BLACK)


def _navigate(canvas: Canvas, navigation: Navigation, number: int, height: float) -> None:
    canvas.bookmarkPage(str(number))
    canvas.setViewerPreference("DisplayDocTitle", "true")
    for place, (heading, page) in enumerate(navigation.bookmarks):
        if page == number:
            canvas.bookmarkPage(key := f"heading {place}")
            canvas.addOutlineEntry(heading, key)
    for page, x, y, across, down, target in navigation.links:
        if page == number:
            canvas.linkRect("", str(target), (x, height - y - down, x + across, height - y))


def _draw_marks(
    canvas: Canvas, marks: Iterable[Mark], height: float, colour: Colour | None
) -> None:
    """Without a colour, in grey levels."""
    _set_ink(canvas, 1, colour)
    for sort, run in groupby(_with_shapes(marks), type):
        if sort is Text:
            _draw_texts(canvas, cast(Iterable[Text], run), height)
            continue
        for mark in run:
            if isinstance(mark, Halftone):
                _draw_picture(canvas, mark, height - mark.y - mark.height)
            elif not isinstance(mark, Text):
                _draw_shape(canvas, mark, height, colour)


def _draw_picture(canvas: Canvas, picture: Halftone, bottom: float) -> None:
    x, _, width, height, image, vector = picture
    if not vector:
        canvas.drawImage(ImageReader(image), x, bottom, width, height)
        return
    document: Any = canvas._doc  # type: ignore[attr-defined]

    def adopted(value: PdfObject, name: str | None = None) -> Any:
        if isinstance(value, PdfStream):
            stream = pdfdoc.PDFStream(adopted(value.keys), value.data, [pdfdoc.PDFZCompress])
            return document.Reference(stream, name)
        if isinstance(value, Mapping):
            table = PDFDictionary({key[1:]: adopted(each) for key, each in value.items()})
            is_of_a_font = value.get("/Type") in ("/Font", "/FontDescriptor")
            return document.Reference(table) if is_of_a_font else table
        return value if isinstance(value, str) else PDFArray([*map(adopted, value)])

    adopted(vector, document.getXObjectName(name := f"own{canvas.getPageNumber()}"))
    canvas.saveState()
    canvas.setLineCap(0)
    canvas.transform(width, 0, 0, height, x, bottom)
    canvas.doForm(name)
    canvas.restoreState()


def _with_shapes(marks: Iterable[Mark]) -> Iterator[Mark]:
    """The children's shapes are in no font file, so they are taken out of the text and filled."""
    for mark in marks:
        if not isinstance(mark, Text) or OUTLINES.keys().isdisjoint(mark.text):
            yield mark
            continue
        left, size = mark.x, mark.size
        for shape, run in groupby(mark.text, OUTLINES.get):
            for text in run if shape else ["".join(run)]:
                if shape:
                    yield Fill(tuple((left + x * size, mark.y - y * size) for x, y in shape))
                else:
                    yield Text(left, mark.y, text, mark.font, size)
                left += mark.font.width(text, size)


def _set_ink(canvas: Canvas, ink: float, colour: Colour | None) -> None:
    if colour is None:
        canvas.setFillGray(1 - ink)
    elif len(colour) == 3:
        red, green, blue = (1 - (1 - share) * ink for share in colour)
        canvas.setFillColorRGB(red, green, blue)
        canvas.setStrokeColorRGB(red, green, blue)
    else:
        cyan, magenta, yellow, black = (share and share * ink for share in colour)
        canvas.setFillColorCMYK(cyan, magenta, yellow, black)
        canvas.setStrokeColorCMYK(cyan, magenta, yellow, black)


def _draw_shape(
    canvas: Canvas, shape: Line | Circle | Fill, height: float, colour: Colour | None
) -> None:
    path = canvas.beginPath()
    if isinstance(shape, Circle):
        path.circle(shape.x, height - shape.y, shape.radius)
    else:
        for index, (x, y) in enumerate(shape.points):
            (path.lineTo if index else path.moveTo)(x, height - y)
    if isinstance(shape, Line):
        if shape.closed:
            path.close()
        if shape.dash:
            canvas.setDash(list(shape.dash))
    else:
        _set_ink(canvas, shape.ink, colour)
        canvas.drawPath(path, stroke=0, fill=1)
        _set_ink(canvas, 1, colour)
    if not isinstance(shape, Fill):
        canvas.setLineWidth(shape.weight)
        canvas.drawPath(path, stroke=1, fill=0)
    if isinstance(shape, Line) and shape.dash:
        canvas.setDash()


def _draw_texts(canvas: Canvas, texts: Iterable[Text], height: float) -> None:
    block = canvas.beginText()
    for (font, size), run in groupby(texts, lambda text: (text.font, text.size)):
        block.setFont(_register(font), size)
        for text in run:
            block.setTextOrigin(text.x, height - text.y)
            block.textOut(text.text)
    canvas.drawText(block)


def _declare_pdfx(canvas: Canvas, condition: str) -> None:
    """What PDF/X-1a asks for besides. A condition that the ICC has registered needs no profile."""
    document: Any = canvas._doc  # type: ignore[attr-defined]
    document.info.__class__ = _Info
    intent = {
        "Type": PDFName("OutputIntent"),
        "S": PDFName("GTS_PDFX"),
        "OutputConditionIdentifier": PDFString(condition),
        "RegistryName": PDFString("http://www.color.org"),
    }
    catalogue = document.Catalog
    catalogue.__Defaults__ = catalogue.__Defaults__ | {
        "OutputIntents": PDFArray([PDFDictionary(intent)])
    }


class _Info(PDFInfo):
    """reportlab's own information dictionary takes no further keys."""

    def format(self, document: Any) -> Any:
        made = PDFDate(ts=document._timeStamp)
        entries = {
            "Title": PDFString(self.title),
            "Creator": PDFString(self.creator),
            "Producer": PDFString(self.producer),
            "CreationDate": made,
            "ModDate": made,
            "Trapped": PDFName("False"),
            "GTS_PDFXVersion": PDFString("PDF/X-1:2001"),
            "GTS_PDFXConformance": PDFString("PDF/X-1a:2001"),
        }
        return PDFDictionary(entries).format(document)


@lru_cache(maxsize=4)
def checked_font(data: bytes) -> bytes:
    """The bytes of a font file, if it can be drawn and embedded."""
    if len(data) > MOST_FONT_MEGABYTES * 2**20:
        raise RequestError(f"a font file may have at most {MOST_FONT_MEGABYTES} MB")
    _try_font(data)
    return data


@capped
def _try_font(data: bytes) -> None:
    font = Font(data)
    font.check_glyphs()
    _register(font)


def _register(font: Font) -> str:
    """Make the font known to reportlab, and give its name there."""
    with _reportlab_lock:
        if font.digest not in pdfmetrics.getRegisteredFontNames():
            try:
                embedded = _SubsetFont(font.digest, io.BytesIO(font.data), asciiReadable=False)
            except Exception as error:  # reportlab raises whatever a damaged table leads to
                raise RequestError(f"the font {font.name} cannot be embedded: {error}") from error
            # reportlab takes two fonts of one name for the same font.
            embedded.face.name += f"-{font.digest[:6]}".encode()
            pdfmetrics.registerFont(embedded)
    return font.digest


class _SubsetFont(TTFont):
    """reportlab tags every first subset AAAAAA, and maps codes back to 16-bit characters only."""

    def addObjects(self, doc: Any) -> None:  # noqa: N802
        """A subset lists the character that each one-byte code stands for."""
        face: Any = self.face
        for number, subset in enumerate(self.state[doc].subsets):
            key = self.getSubsetInternalName(number, doc).removeprefix("/")
            name = f"{_tag(self.fontName, subset)}+{face.name.decode('pdfdoc')}"
            characters = pdfdoc.PDFStream(None, _to_unicode(subset), [pdfdoc.PDFZCompress])
            entries = {
                "Type": "/Font",
                "Subtype": "/TrueType",
                "BaseFont": PDFName(name),
                "FirstChar": 0,
                "LastChar": len(subset) - 1,
                "Widths": PDFArray([face.getCharWidth(each) for each in subset]),
                "ToUnicode": doc.Reference(characters),
                "FontDescriptor": face.addSubsetObjects(doc, name, subset),
            }
            fonts = doc.idToObject[pdfdoc.BasicFonts].dict
            fonts[key] = doc.Reference(PDFDictionary(entries), key)
        del self.state[doc]


def _tag(font_digest: str, subset: list[int]) -> str:
    """Six capitals. A tool that merges pages may take two subsets of one name for the same."""
    digest = hashlib.sha256(f"{font_digest} {subset}".encode()).digest()
    return "".join(ascii_uppercase[byte % 26] for byte in digest[:6])


def _to_unicode(subset: list[int]) -> str:
    """The CMap by which text is copied and searched. Its characters are in UTF-16."""
    pairs = [
        f"<{code:02x}> <{chr(character).encode('utf-16-be').hex()}>"
        for code, character in enumerate(subset)
    ]
    lines = [
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap",
        "/CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def",
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def",
        "1 begincodespacerange <00> <ff> endcodespacerange",
    ]
    for start in range(0, len(pairs), _MAPPINGS_IN_A_BLOCK):
        block = pairs[start : start + _MAPPINGS_IN_A_BLOCK]
        lines += [f"{len(block)} beginbfchar", *block, "endbfchar"]
    return "\n".join([*lines, "endcmap CMapName currentdict /CMap defineresource pop end end"])
