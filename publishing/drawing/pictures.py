"""A user's pictures and PDFs as pixels. Each is opened only in a process with caps."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from gridpress.errors import RequestError
from publishing.drawing.caps import capped
from publishing.drawing.page import INCH, Halftone

MOST_MEGAPIXELS = 80
MOST_PDF_PAGES = 40
FINEST_DPI = 600
"""Twice what printers ask for, which keeps small type sharp."""
MOST_INK = 2.39
"""Of all four together, on a press that allows 240%."""
_FINEST_COVER = 400
_LONGEST_PAGE = 12 * FINEST_DPI
_SCREEN_PIXELS = 1200

_pdfium_lock = threading.Lock()
"""PDFium must not be entered by two threads at once."""


@lru_cache(maxsize=4)
@capped
def picture_size(data: bytes) -> tuple[int, int]:
    return decoded(data, MOST_MEGAPIXELS).size


@lru_cache(maxsize=1)
@capped
def cover_picture(data: bytes, width: float, height: float, inks: str) -> Image.Image:
    """Cropped evenly to this shape, in a printer's `cover_inks`. It is kept; do not change it."""
    image = _opaque(data)
    dots = min(image.width / width, image.height / height)
    across, down = round(width * dots), round(height * dots)
    left, top = (image.width - across) // 2, (image.height - down) // 2
    image = image.crop((left, top, left + across, top + down))
    image.thumbnail((round(width * _FINEST_COVER / INCH), down))
    if image.mode == "L" or inks == "any":
        return image
    return image.convert("RGB") if inks == "rgb" else _separated(image)


def _separated(image: Image.Image) -> Image.Image:
    """In CMYK, within the limit of ink. Black takes over from the other inks in the shadows."""
    inks = np.array(image.convert("CMYK"))
    for row in inks:
        colours, black = row[:, :3].astype(float), row[:, 3:].astype(float)
        if image.mode != "CMYK":
            black = colours.min(axis=1, keepdims=True) ** 2 / 255
            colours -= black * 0.55
        room = MOST_INK * 255 - black
        share = np.minimum(1, room / np.maximum(1, colours.sum(axis=1, keepdims=True)))
        row[:] = np.hstack([colours * share, black])
    return Image.frombytes("CMYK", image.size, inks.tobytes())


@lru_cache(maxsize=8)
@capped
def grey_picture(data: bytes) -> Image.Image:
    """No finer than a page needs. It is kept, so do not change it."""
    image = _opaque(data).convert("L")
    image.thumbnail((_LONGEST_PAGE, _LONGEST_PAGE))
    return image


def decoded(data: bytes, megapixels: int) -> Image.Image:
    """Upright, with eight bits to a colour. Call it within `capped`."""
    try:
        image: Image.Image = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF"))
        if image.width * image.height > megapixels * 10**6:
            raise Image.DecompressionBombError
        ImageOps.exif_transpose(image, in_place=True)
    except Image.DecompressionBombError:
        raise RequestError(f"has more than {megapixels} million pixels; scale it down") from None
    except Exception:  # Pillow raises whatever a damaged file leads to.
        raise RequestError("is not a JPEG, PNG or TIFF picture, or is damaged") from None
    if image.mode.startswith("I;16"):  # Pillow would clip these to eight bits.
        return image.convert("I").point(lambda value: value / 257).convert("L")
    return image.convert("RGBA") if image.has_transparency_data else image


def on_white(image: Image.Image) -> Image.Image:
    paper = Image.new("RGB", image.size, "white")
    paper.paste(image, mask=image)
    return paper


def _opaque(data: bytes) -> Image.Image:
    """Upright, and on white where it was transparent."""
    image = decoded(data, MOST_MEGAPIXELS)
    if image.mode == "RGBA":
        return on_white(image)
    return image.convert(image.mode if image.mode in ("L", "CMYK") else "RGB")


def pdf_pages(data: bytes, wanted: tuple[int, int] | None) -> range:
    """The indices of the pages that are wanted, by default all."""
    count = _page_count(data)
    first, last = wanted or (1, count)
    if last > count:
        raise RequestError(f"has no page {last}; its last is {count}")
    if last - first >= MOST_PDF_PAGES:
        words = "gives more than {most} pages"
        advice = "choose some with {@pages}"
        raise RequestError(words, code="too_many_pages", advice=advice, most=MOST_PDF_PAGES)
    return range(first - 1, last)


@capped
def pdf_page(data: bytes, index: int, width: float, height: float) -> Halftone | None:
    """The ink of a page, in grey, where it lies when the page is fitted into this size.

    It brings no colour, transparency or link into the book, and no font that is not embedded.
    """
    from publishing.drawing.vectors import vector_page  # Only the capped process needs pypdf.

    with _opened(data) as document:
        page = document[index]
        if min(page.get_size()) <= 0:
            raise RequestError(f"has its page {index + 1} cropped to nothing; save it uncropped")
        scale = min(width / page.get_width(), height / page.get_height())
        own_width, own_height = page.get_size()
        image = _pixels(page, scale * FINEST_DPI / INCH)
    if (box := ImageOps.invert(image).getbbox()) is None:
        return None
    dot, ink = INCH / FINEST_DPI, image.crop(box)
    x, y = (width - image.width * dot) / 2, (height - image.height * dot) / 2
    across, up = own_width / image.width, own_height / image.height
    own = box[0] * across, own_height - box[3] * up, box[2] * across, own_height - box[1] * up
    vector, size = vector_page(data, index, own), (ink.width * dot, ink.height * dot)
    return Halftone(
        x + box[0] * dot, y + box[1] * dot, *size, ink.reduce(8) if vector else ink, vector
    )


def check_pdf(data: bytes) -> None:
    pdf_page(data, 0, INCH, INCH)


@capped
def pictures_of_pages(data: bytes, indices: Sequence[int]) -> list[bytes]:
    """PNGs for the screen, in colour."""
    pictures = []
    with _opened(data) as document:
        for page in (document[index] for index in indices):
            image = _pixels(page, _SCREEN_PIXELS / max(page.get_size()), grey=False)
            image.save(file := io.BytesIO(), "PNG")
            pictures.append(file.getvalue())
    return pictures


def rasterised(data: bytes, scale: float, *, grey: bool = True) -> Image.Image:
    """The first page. Call it within `capped` unless Gridpress made all that it holds."""
    with _opened(data) as document:
        return _pixels(document[0], scale, grey=grey)


@lru_cache(maxsize=8)
@capped
def _page_count(data: bytes) -> int:
    with _opened(data) as document:
        return len(document)


def _pixels(page: pypdfium2.PdfPage, scale: float, *, grey: bool = True) -> Image.Image:
    bitmap = page.render(scale=scale, grayscale=grey)
    image: Image.Image = bitmap.to_pil().copy()
    bitmap.close()
    return image


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _pdfium_lock, pypdfium2.PdfDocument(data) as document:
            yield document
    except pypdfium2.PdfiumError:
        raise RequestError("is not a PDF, or is damaged or locked with a password") from None
