"""A user's pictures and PDFs as pixels. Each is opened only in a process with caps."""

import io
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

import pypdfium2
from PIL import Image, ImageOps

from gridpress.errors import RequestError
from publishing.drawing.caps import capped
from publishing.drawing.page import INCH, Halftone

MOST_MEGAPIXELS = 80
MOST_PDF_PAGES = 40
FINEST_DPI = 600
"""Twice what printers ask for, which keeps small type sharp."""
_LONGEST_PAGE = 12 * FINEST_DPI
_SCREEN_PIXELS = 1200

_pdfium_lock = threading.Lock()
"""PDFium must not be entered by two threads at once."""


@capped
def open_picture(data: bytes) -> Image.Image:
    return _opaque(data)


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

    As a picture it needs no font, and brings no colour, transparency or link into the book.
    """
    with _opened(data) as document:
        page = document[index]
        if min(page.get_size()) <= 0:
            raise RequestError(f"has its page {index + 1} cropped to nothing; save it uncropped")
        scale = min(width / page.get_width(), height / page.get_height())
        image = _pixels(page, scale * FINEST_DPI / INCH)
    if (box := ImageOps.invert(image).getbbox()) is None:
        return None
    dot, ink = INCH / FINEST_DPI, image.crop(box)
    x, y = (width - image.width * dot) / 2, (height - image.height * dot) / 2
    return Halftone(x + box[0] * dot, y + box[1] * dot, ink.width * dot, ink.height * dot, ink)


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


def rasterised(data: bytes, scale: float) -> Image.Image:
    """The first page, in grey. Call it within `capped` unless Gridpress made all that it holds."""
    with _opened(data) as document:
        return _pixels(document[0], scale)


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
