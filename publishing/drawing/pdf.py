"""PDF with embedded TrueType subsets and a TrimBox. Only a collage has more than black."""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby

from reportlab import rl_config
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from publishing.drawing.collage import BLACK, Collage, Colour, Layer, Photo
from publishing.drawing.embedding import register, reportlab_lock
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Circle, Drawing, Fill, Halftone, Line, Mark, Text
from publishing.drawing.pdfx import declare_pdfx
from publishing.drawing.shapes import OUTLINES

# ASCII85 makes files a quarter larger, and takes longer than all the drawing.
rl_config.useA85 = 0


def write_pdf(
    pages: Iterable[Drawing | Collage],
    title: str,
    *,
    condition: str | None = None,
    for_screen: bool = False,
) -> bytes:
    """With a printing `condition` from the ICC's registry, the file is PDF/X-1a:2001.

    `for_screen` paints in grey levels, because the black plate rasterises as dark grey.
    """
    with reportlab_lock:
        file = io.BytesIO()
        canvas = Canvas(
            file,
            invariant=1,
            pageCompression=1,
            # Otherwise every page lists Helvetica, which is not embedded.
            initialFontName=register(standard_typeface().regular),  # type: ignore[arg-type]
        )
        canvas.setTitle(title)
        canvas.setCreator("Gridpress")
        canvas.setAuthor("")
        canvas.setSubject("")
        if condition:
            declare_pdfx(canvas, condition)
        for page in pages:
            _draw_page(canvas, page, for_screen)
        canvas.save()
        return file.getvalue()


def _draw_page(canvas: Canvas, page: Drawing | Collage, for_screen: bool) -> None:
    bleed = page.bleed if isinstance(page, Collage) else 0
    canvas.setPageSize((page.width, page.height))
    canvas.setTrimBox((bleed, bleed, page.width - bleed, page.height - bleed))
    canvas.setLineCap(2)
    if isinstance(page, Collage):
        for part in page.parts:
            _draw_part(canvas, part, page.height)
    else:
        _draw_marks(canvas, page.marks, page.height, None if for_screen else BLACK)
    canvas.showPage()


def _draw_part(canvas: Canvas, part: Layer | Photo, height: float) -> None:
    canvas.saveState()
    canvas.translate(part.x, height - part.y)
    if isinstance(part, Photo):
        canvas.drawImage(ImageReader(part.image), 0, -part.height, part.width, part.height)
    else:
        canvas.rotate(-part.turn)
        _draw_marks(canvas, part.drawing.marks, 0, part.colour)
    canvas.restoreState()


def _draw_marks(
    canvas: Canvas, marks: Iterable[Mark], height: float, colour: Colour | None
) -> None:
    """Without a colour, in grey levels."""
    _set_ink(canvas, 1, colour)
    for is_text, run in groupby(_with_shapes(marks), lambda mark: isinstance(mark, Text)):
        if is_text:
            _draw_texts(canvas, (mark for mark in run if isinstance(mark, Text)), height)
        else:
            for mark in run:
                if isinstance(mark, Halftone):
                    bottom = height - mark.y - mark.height
                    canvas.drawImage(
                        ImageReader(mark.image), mark.x, bottom, mark.width, mark.height
                    )
                elif not isinstance(mark, Text):
                    _draw_shape(canvas, mark, height, colour)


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
        block.setFont(register(font), size)
        for text in run:
            block.setTextOrigin(text.x, height - text.y)
            block.textOut(text.text)
    canvas.drawText(block)
