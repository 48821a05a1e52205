"""What Amazon's print on demand, KDP, can print and bind."""

from typing import NamedTuple

from publishing.drawing.page import INCH, MM

PAPERS = {"white": 0.002252, "cream": 0.0025}
"""What a page adds to the spine, in inches."""


class Trim(NamedTuple):
    width: float
    height: float
    most_pages: dict[str, int]
    """By paper."""


TRIMS = {
    "8.5x11": Trim(8.5 * INCH, 11 * INCH, {"white": 590, "cream": 550}),
    "8x10": Trim(8 * INCH, 10 * INCH, {"white": 828, "cream": 776}),
    "6x9": Trim(6 * INCH, 9 * INCH, {"white": 828, "cream": 776}),
    "5.5x8.5": Trim(5.5 * INCH, 8.5 * INCH, {"white": 828, "cream": 776}),
    "A4": Trim(210 * MM, 297 * MM, {"white": 780, "cream": 730}),
    "A5": Trim(148 * MM, 210 * MM, {"white": 828, "cream": 776}),
}

GUTTERS = {150: 0.375, 300: 0.5, 500: 0.625, 700: 0.75, 828: 0.875}
"""The least inside margin in inches, by the most pages that it serves."""
FEWEST_PAGES, MOST_PAGES = 24, max(GUTTERS)
THINNEST_RULE = 0.75
SMALLEST_TYPE = 7.0
LARGE_PRINT = 16.0
LEAST_DPI = 300

BLEED = 0.125 * INCH
COVER_MARGIN = 0.25 * INCH
FEWEST_PAGES_FOR_SPINE_TEXT = 80
FOLD_MARGIN = 0.0625 * INCH
BARCODE_WIDTH, BARCODE_HEIGHT = 2 * INCH, 1.2 * INCH
"""KDP prints it at the lower right of the back, within `COVER_MARGIN`."""


def gutter_for(pages: int) -> float:
    return next(gutter for most, gutter in GUTTERS.items() if pages <= most)


def spine_inches(pages: int, paper: str) -> float:
    return round(pages * PAPERS[paper], 6)
