"""The author's pictures and PDFs, made fit for print."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2
from PIL import Image, ImageOps

from gridpress.errors import RequestError
from publishing.drawing.bitmap import pdfium_lock
from publishing.drawing.page import INCH, Halftone

MOST_MEGAPIXELS = 80
_SCREEN_PIXELS = 1200
MOST_PDF_PAGES = 40
FINEST_DPI = 600
"""Twice what KDP asks for, which keeps small type sharp."""


def open_picture(data: bytes) -> Image.Image:
    """Upright, and on white where it was transparent."""
    too_large = RequestError(f"has more than {MOST_MEGAPIXELS} million pixels; scale it down")
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            opened = Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF"))
        if opened.width * opened.height > MOST_MEGAPIXELS * 10**6:
            raise too_large
        image = ImageOps.exif_transpose(opened)
    except (RequestError, Image.DecompressionBombError):
        raise too_large from None
    except Exception:  # Pillow raises whatever a damaged file leads to.
        raise RequestError("is not a JPEG, PNG or TIFF picture, or is damaged") from None
    if image.mode.startswith("I;16"):
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "CMYK") else image.convert("RGB")


def pdf_pages(data: bytes, wanted: tuple[int, int] | None) -> range:
    """The indices of the pages that are wanted, by default all."""
    with _opened(data) as document:
        count = len(document)
    first, last = wanted or (1, count)
    if last > count:
        raise RequestError(f"has no page {last}; its last is {count}")
    if last - first >= MOST_PDF_PAGES:
        raise RequestError(f"gives more than {MOST_PDF_PAGES} pages; choose some with pages")
    return range(first - 1, last)


def pdf_page(data: bytes, index: int, width: float, height: float) -> Halftone | None:
    """The ink of a page, in grey, where it lies when the page is fitted into this size.

    As a picture it needs no font, and brings no colour, transparency or link into the book.
    """
    with _opened(data) as document:
        page = document[index]
        scale = min(width / page.get_width(), height / page.get_height())
        bitmap = page.render(scale=scale * FINEST_DPI / INCH, grayscale=True)
        image: Image.Image = bitmap.to_pil().copy()
        bitmap.close()
    if (box := ImageOps.invert(image).getbbox()) is None:
        return None
    dot, ink = INCH / FINEST_DPI, image.crop(box)
    x, y = (width - image.width * dot) / 2, (height - image.height * dot) / 2
    return Halftone(x + box[0] * dot, y + box[1] * dot, ink.width * dot, ink.height * dot, ink)


def picture_of_page(data: bytes, index: int) -> bytes:
    """A PNG for the screen, in colour."""
    file = io.BytesIO()
    with _opened(data) as document:
        page = document[index]
        bitmap = page.render(scale=_SCREEN_PIXELS / max(page.get_size()))
        bitmap.to_pil().save(file, "PNG")
        bitmap.close()
    return file.getvalue()


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with pdfium_lock, pypdfium2.PdfDocument(data) as document:
            yield document
    except pypdfium2.PdfiumError:
        raise RequestError("is not a PDF, or is damaged or locked with a password") from None
