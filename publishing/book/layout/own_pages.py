"""The author's own pages: text, a picture, or pages of a PDF."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil

from PIL.Image import Image

from publishing.book.kdp import LEAST_DPI
from publishing.book.layout.design import Frame
from publishing.book.layout.flow import Block, paginate, prose, together
from publishing.book.layout.typesetter import Typesetter
from publishing.book.mistakes import blaming
from publishing.book.pictures import FINEST_DPI, open_picture, pdf_page, pdf_pages
from publishing.book.settings import Files, OwnPage
from publishing.drawing.page import INCH, Drawing, Halftone
from publishing.pages.layout.text import CENTRE


def set_page(setter: Typesetter, page: OwnPage, files: Files) -> list[Block]:
    """A heading, the picture, the text and lines to write on, each if it is given."""
    frame, is_centred = setter.frame, page.align == "centre"
    with blaming("title"):
        title = Block(setter.display(page.title, 24, 0.2), keep=True)
        heading = [title if is_centred else setter.heading(page.title)] if page.title else []
    with blaming("text"):
        if is_centred:
            size = max(setter.design.type_size(13), setter.body * 1.15)
            text = list(prose(page.text, setter.face.regular, size, frame.width, CENTRE))
        else:
            text = setter.prose(page.text)
    ruled = setter.ruled_line(0.75 if is_centred else 1)
    below = text + [replace(ruled, above=ruled.above * 1.4)] * page.lines
    if page.picture:
        with blaming("picture", page.picture):
            image = open_picture(files[page.picture]).convert("L")
        taken = sum(each.above + each.drawing.height for each in (*heading, *below))
        room = frame.height - taken - setter.body * 2
        most = room if room > frame.height * 0.3 else frame.height * 0.45
        below.insert(0, _picture(image, frame.width, most, setter.body * 1.5))
    pages = paginate([*heading, *below], frame.height)
    if len(pages) > 1 or not (is_centred or not (heading or text)):
        return pages
    return [together(pages, (frame.height - pages[0].drawing.height) * 0.38)]


def _picture(image: Image, width: float, height: float, above: float) -> Block:
    """As large as there is room for, but never so large that it would print coarsely."""
    dot = min(width / image.width, height / image.height, INCH / LEAST_DPI)
    across, down = image.width * dot, image.height * dot
    image.thumbnail((ceil(across / INCH * FINEST_DPI), ceil(down / INCH * FINEST_DPI)))
    picture = Halftone((width - across) / 2, 0, across, down, image)
    return Block(Drawing(width, down, (picture,)), above)


def pages_of_pdf(frame: Frame, page: OwnPage, data: bytes, first: int) -> list[Callable[[], Block]]:
    """They are drawn when called, as each is a large picture."""

    def draw(index: int, number: int) -> Block:
        ink = pdf_page(data, index, frame.page_width, frame.page_height)
        marks = (_within(frame, ink, number),) if ink else ()
        return Block(Drawing(frame.width, frame.height, marks))

    with blaming("pdf", page.pdf or ""):
        indices = pdf_pages(data, page.pages)
    return [partial(draw, index, number) for number, index in enumerate(indices, first)]


def _within(frame: Frame, ink: Halftone, page: int) -> Halftone:
    """Moved, and if need be reduced, to keep out of the margins."""
    room = frame.foot_baseline - frame.top
    scale = min(1, frame.width / ink.width, room / ink.height)
    width, height = ink.width * scale, ink.height * scale
    x = min(max(ink.x - frame.left(page), 0), frame.width - width)
    y = min(max(ink.y - frame.top, 0), room - height)
    return Halftone(x, y, width, height, ink.image)
