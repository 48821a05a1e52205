"""PDF, on the black plate only, with embedded TrueType subsets and a TrimBox."""

import io
from collections.abc import Iterable
from itertools import groupby

from reportlab import rl_config
from reportlab.pdfgen.canvas import Canvas

from publishing.drawing.embedding import register, reportlab_lock
from publishing.drawing.fonts import standard_typeface
from publishing.drawing.page import Drawing, Fill, Line, Text

# ASCII85 makes files a quarter larger, and takes longer than all the drawing.
rl_config.useA85 = 0


def write_pdf(pages: Iterable[Drawing], title: str, *, for_screen: bool = False) -> bytes:
    """`for_screen` paints in grey levels, because the black plate rasterises as dark grey."""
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
        for page in pages:
            _draw_page(canvas, page, for_screen)
        canvas.save()
        return file.getvalue()


def _draw_page(canvas: Canvas, page: Drawing, for_screen: bool) -> None:
    canvas.setPageSize((page.width, page.height))
    canvas.setTrimBox((0, 0, page.width, page.height))
    canvas.setLineCap(2)
    _set_ink(canvas, 1, for_screen)
    for is_text, marks in groupby(page.marks, lambda mark: isinstance(mark, Text)):
        if is_text:
            _draw_texts(canvas, (mark for mark in marks if isinstance(mark, Text)), page.height)
        else:
            for mark in marks:
                if not isinstance(mark, Text):
                    _draw_shape(canvas, mark, page.height, for_screen)
    canvas.showPage()


def _set_ink(canvas: Canvas, ink: float, for_screen: bool) -> None:
    if for_screen:
        canvas.setFillGray(1 - ink)
    else:
        canvas.setFillColorCMYK(0, 0, 0, ink)
        canvas.setStrokeColorCMYK(0, 0, 0, ink)


def _draw_shape(canvas: Canvas, shape: Line | Fill, height: float, for_screen: bool) -> None:
    path = canvas.beginPath()
    for index, (x, y) in enumerate(shape.points):
        (path.lineTo if index else path.moveTo)(x, height - y)
    if isinstance(shape, Line):
        if shape.closed:
            path.close()
        canvas.setLineWidth(shape.weight)
        canvas.drawPath(path, stroke=1, fill=0)
    else:
        _set_ink(canvas, shape.ink, for_screen)
        canvas.drawPath(path, stroke=0, fill=1)
        _set_ink(canvas, 1, for_screen)


def _draw_texts(canvas: Canvas, texts: Iterable[Text], height: float) -> None:
    block = canvas.beginText()
    for (font, size), run in groupby(texts, lambda text: (text.font, text.size)):
        block.setFont(register(font), size)
        for text in run:
            block.setTextOrigin(text.x, height - text.y)
            block.textOut(text.text)
    canvas.drawText(block)
