"""PNG for screens and one-bit TIFF for plates, both rasterised from the PDF."""

import io
import threading

import pypdfium2
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from publishing.drawing.page import INCH, Drawing, Fill
from publishing.drawing.pdf import write_pdf

PNG_DPI = 300
TIFF_DPI = 1200

_lock = threading.Lock()
"""PDFium must not be entered by two threads at once."""


def write_png(page: Drawing, title: str) -> bytes:
    about = PngInfo()
    about.add_text("Title", title)
    file = io.BytesIO()
    _rasterise(page, PNG_DPI).save(file, "PNG", dpi=(PNG_DPI, PNG_DPI), pnginfo=about)
    return file.getvalue()


def write_tiff(page: Drawing) -> bytes:
    tinted = any(isinstance(mark, Fill) and 0 < mark.ink < 1 for mark in page.marks)
    dither = Image.Dither.FLOYDSTEINBERG if tinted else Image.Dither.NONE
    image = _rasterise(page, TIFF_DPI).convert("1", dither=dither)
    file = io.BytesIO()
    image.save(file, "TIFF", dpi=(TIFF_DPI, TIFF_DPI), compression="group4")
    return file.getvalue()


def _rasterise(page: Drawing, dpi: int) -> Image.Image:
    # PDFium rounds sizes up, so aim a hair below the whole number of pixels that is wanted.
    scale = (round(page.width * dpi / INCH) - 0.01) / page.width
    data = write_pdf([page], "", for_screen=True)
    with _lock, pypdfium2.PdfDocument(data) as document:
        bitmap = document[0].render(scale=scale, grayscale=True)
        image: Image.Image = bitmap.to_pil().copy()
        bitmap.close()
    return image
