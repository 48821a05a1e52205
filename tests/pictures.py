"""Reads grids back from pictures, sharing no code with the layout or the writers."""

import io
import subprocess
from functools import cache
from importlib.resources import files
from itertools import groupby

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageFont

from tests.tools import system_tool

DPI = 400
RED_FLAG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">
<path d="M0 0h10v20H0zM20 0h20v8H20z" fill="#b00020"/></svg>"""


def run_tool(name, *arguments):
    command = [system_tool(name), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def rasterise(path):
    """True where there is ink."""
    if path.suffix == ".pdf":
        with pypdfium2.PdfDocument(path) as document:
            return ink_of(document[0], DPI)
    source = path
    if path.suffix == ".eps":
        options = "-q", "-dEPSCrop", "-sDEVICE=pnggray", "-dGraphicsAlphaBits=4", f"-r{DPI}"
        source = io.BytesIO(run_tool("gs", *options, "-o", "-", path))
    elif path.suffix == ".svg":
        source = io.BytesIO(run_tool("rsvg-convert", "-d", DPI, "-p", DPI, path))
    with Image.open(source) as image:
        return np.asarray(image.convert("L")) < 150


def ink_of(page, dpi):
    return np.asarray(page.render(scale=dpi / 72).to_pil().convert("L")) < 150


def framed_squares(ink):
    """The grids whose frame touches the picture's right edge, from the top."""
    edge = ink[:, -1 - max(1, ink.shape[1] // 700)]
    squares, top = [], 0
    for dark, run in groupby(edge):
        side = len(list(run))
        if dark and side > ink.shape[1] / 5:
            squares.append(ink[top : top + side, -side:])
        top += side
    return squares


def cells_of(square, size=9):
    """The inside of each cell, clear of the rules."""
    frame = np.argmin(square[len(square) // (2 * size)])
    pitch = (len(square) - frame) / size
    spans = [
        slice(round(frame / 2 + pitch * (step + 0.13)), round(frame / 2 + pitch * (step + 0.87)))
        for step in range(size)
    ]
    return [square[rows, columns] for rows in spans for columns in spans]


def read_grid(square, weight="Semibold", alphabet="123456789"):
    def read(cell):
        shape = _normalised(cell)
        return min(alphabet, key=lambda each: np.abs(_template(each, weight) - shape).sum())

    return "".join(read(cell) if cell.any() else "." for cell in cells_of(square, len(alphabet)))


def ink_box(ink):
    """Top, bottom, left and right."""
    rows, columns = np.flatnonzero(ink.any(1)), np.flatnonzero(ink.any(0))
    return rows[0], rows[-1] + 1, columns[0], columns[-1] + 1


def _normalised(ink):
    top, bottom, left, right = ink_box(ink)
    image = Image.fromarray(ink[top:bottom, left:right].astype("float32"))
    return np.asarray(image.resize((12, 16), Image.Resampling.BILINEAR))


@cache
def _template(character, weight):
    font = ImageFont.truetype(
        files("font_source_sans_pro") / f"files/SourceSansPro-{weight}.ttf", 96
    )
    image = Image.new("L", (128, 160))
    ImageDraw.Draw(image).text((8, 8), character, 255, font)
    return _normalised(np.asarray(image) > 100)


def pdf_text(path):
    """The words of each page, with single spaces between them."""
    with pypdfium2.PdfDocument(path) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]
