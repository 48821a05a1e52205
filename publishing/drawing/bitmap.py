"""PNG for screens and one-bit TIFF for plates, both rasterised from the PDF."""

import io
import threading
from dataclasses import replace

import numpy as np
import pypdfium2
from PIL import Image, ImageChops
from PIL.PngImagePlugin import PngInfo

from publishing.drawing.page import INCH, Drawing, Fill, Halftone, Mark
from publishing.drawing.pdf import write_pdf

PNG_DPI = 300
TIFF_DPI = 1200
_BAND = 3000
"""In pixels, and a whole number of tiles."""
_SCREEN_TILE = 20
"""In pixels. With two dots to a tile, this is the 85 lines per inch of newsprint."""

pdfium_lock = threading.Lock()
"""PDFium must not be entered by two threads at once."""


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
    data = write_pdf([page], "", for_screen=True)
    with pdfium_lock, pypdfium2.PdfDocument(data) as document:
        bitmap = document[0].render(scale=scale, grayscale=True)
        image: Image.Image = bitmap.to_pil().copy()
        bitmap.close()
    return image
