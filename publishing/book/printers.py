"""What the printers can print and bind: Amazon's KDP, IngramSpark and Lulu."""

import re
from collections.abc import Mapping
from math import dist
from typing import Literal, NamedTuple

from gridpress.errors import RequestError
from publishing.drawing.page import INCH, MM

# KDP's limits, which are kept for every printer.
THINNEST_RULE = 0.75
SMALLEST_TYPE = 7.0
LARGE_PRINT = 16.0
LEAST_DPI = 300
BLEED = 0.125 * INCH
BARCODE_WIDTH, BARCODE_HEIGHT = 2 * INCH, 1.2 * INCH
"""At the lower right of the back, within the cover's margin."""

PAPERS = "white", "cream"
_BEYOND_THE_GUTTER = 0.3 * INCH
"""KDP's gutter is enough to read by, but a solver also has to write there."""


class Trim(NamedTuple):
    width: float
    height: float


TRIMS = "8.5x11", "8x10", "7x10", "6x9", "5.5x8.5", "5x8", "A4", "A5"
"""The usual ones."""
_NAMED = {"a4": "210x297mm", "a5": "148x210mm", "letter": "8.5x11"}
_NUMBER = r"(\d{1,3}(?:\.\d{1,3})?)"


def trim_named(given: object) -> str:
    """In its one spelling: `A4`, or inches as in `7x10`, or `170x240mm`."""
    text = re.sub(r'\s|"|in\b|in(?=x)', "", str(given).lower().replace("\u00d7", "x"))
    text = text.replace(",", ".").replace("mmx", "x")
    if not (found := re.fullmatch(f"{_NUMBER}x{_NUMBER}(mm|)", _NAMED.get(text, text))):
        others = "any other in inches, or as in 170x240mm"
        raise RequestError.unknown("trim", given, (*TRIMS, others))
    name = f"{float(found[1]):g}x{float(found[2]):g}{found[3]}"
    width, height = (side / INCH for side in trim_size(name))
    if not (3.999 < width < 8.501 and 5.999 < height < 11.7):
        raise RequestError(
            f"{name} is {width:.3g} by {height:.3g} in, and a page can be 4 to 8.5 in wide and 6 "
            "to 11.69 in high; the width comes first, and millimetres end in mm"
        )
    return next((each for each in TRIMS if _NAMED.get(each.lower()) == name), name)


def trim_size(name: str) -> Trim:
    sides = _NAMED.get(name.lower(), name)
    unit = MM if sides.endswith("mm") else INCH
    return Trim(*(float(side) * unit for side in sides.removesuffix("mm").split("x")))


class Printer(NamedTuple):
    name: str
    fewest_pages: int
    most_pages: Mapping[float, tuple[int, int]]
    """On white and on cream, by the widest trim, in inches, that they hold for."""
    gutters: Mapping[int, float]
    """The least inside margin in inches, by the most pages that it serves."""
    spine: tuple[float, float, float] | None
    """In inches: what a white page adds, a cream one, and the binding. None if it has no rule."""
    spine_text_from: int
    """In pages."""
    fold_margin: float
    cover_margin: float
    cover_inks: Literal["any", "press", "rgb"]
    """`press` is CMYK within a limit of ink, with small type in black alone."""
    grey_inside: bool = True
    """Or else black is the K of CMYK."""
    page_bleed: float = 0
    ends_blank: bool = False
    adds_barcode: bool = False
    condition: str | None = None
    """The printing condition, if it wants PDF/X-1a."""
    trims: tuple[str, ...] = ()
    """If it binds no others."""

    def check_trim(self, name: str) -> None:
        """The same size in the other unit is rounded, so half a millimetre makes no difference."""
        near = (dist(trim_size(name), trim_size(each)) < MM / 2 for each in self.trims)
        if self.trims and not any(near):
            raise RequestError(f"{self.name} does not bind {name}; it has {', '.join(self.trims)}")

    def page_limit(self, trim: Trim, paper: str) -> int:
        limits = (x for widest, x in self.most_pages.items() if trim.width <= widest * INCH)
        return next(limits)[PAPERS.index(paper)]

    def gutter(self, pages: int) -> float:
        fitting = (gutter for most, gutter in self.gutters.items() if pages <= most)
        return next(fitting, max(self.gutters.values()))

    def inside_margin(self, pages: int) -> float:
        return max(self.gutter(pages) * INCH, KDP.gutter(pages) * INCH + _BEYOND_THE_GUTTER)

    def spine_inches(self, pages: int, paper: str) -> float | None:
        return self.spine and round(pages * self.spine[PAPERS.index(paper)] + self.spine[2], 6)


def likely_spines(pages: int) -> tuple[float, float]:
    """In inches, with wide room: from half of the usual paper, to twice it and a stiff binding."""
    return pages * 0.0011, pages * 0.005 + 0.25


KDP = Printer(
    name="KDP",
    fewest_pages=24,
    most_pages={8.2: (828, 776), 8.25: (800, 750), 8.27: (780, 730), 9: (590, 550)},
    gutters={150: 0.375, 300: 0.5, 500: 0.625, 700: 0.75, 828: 0.875},
    spine=(0.002252, 0.0025, 0),
    spine_text_from=80,
    fold_margin=0.0625 * INCH,
    cover_margin=0.25 * INCH,
    cover_inks="any",
    grey_inside=False,
    adds_barcode=True,
)
INGRAM = Printer(
    name="IngramSpark",
    fewest_pages=18,
    most_pages={9: (1200, 1050)},
    gutters={1200: 0.5},
    spine=None,
    spine_text_from=48,
    fold_margin=0.0625 * INCH,
    cover_margin=0.5 * INCH,
    cover_inks="press",
    ends_blank=True,
    condition="CGATS TR 001",
)
LULU = Printer(
    name="Lulu",
    fewest_pages=32,
    most_pages={9: (800, 800)},
    gutters={59: 0.5, 150: 0.625, 400: 1.0, 600: 1.125, 800: 1.25},
    spine=(1 / 444, 1 / 444, 0.06),
    spine_text_from=81,
    fold_margin=0.125 * INCH,
    cover_margin=0.5 * INCH,
    cover_inks="rgb",
    page_bleed=BLEED,
    trims=(
        *("4.25x6.875", "5x8", "5.5x8.5", "A5", "6x9", "6.14x9.21", "6.625x10.25", "7x10"),
        *("7.44x9.68", "7.5x7.5", "8.5x8.5", "A4", "8.5x11"),
    ),
)
PRINTERS = {"kdp": KDP, "ingram": INGRAM, "lulu": LULU}
MOST_PAGES = 1200
