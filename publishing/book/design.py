"""A book's size and look, within the limits of Amazon KDP."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gridpress.errors import RequestError
from publishing.drawing.fonts import Typeface
from publishing.drawing.page import INCH, MM
from publishing.languages.captions import Captions

TRIMS = {
    "8.5x11": (8.5 * INCH, 11 * INCH),
    "8x10": (8 * INCH, 10 * INCH),
    "6x9": (6 * INCH, 9 * INCH),
    "5.5x8.5": (5.5 * INCH, 8.5 * INCH),
    "A4": (210 * MM, 297 * MM),
    "A5": (148 * MM, 210 * MM),
}
ARRANGEMENTS = {1: (1, 1), 2: (1, 2), 4: (2, 2), 6: (2, 3)}
"""Columns and rows, by puzzles to a page."""

GUTTERS = {150: 0.375, 300: 0.5, 500: 0.625, 700: 0.75, 828: 0.875}
"""KDP's least inside margin in inches, by the most pages that it serves."""
FEWEST_PAGES, MOST_PAGES = 24, max(GUTTERS)
THINNEST_RULE = 0.75
SMALLEST_TYPE = 7.0
LARGE_PRINT = 16.0

_OUTSIDE = 0.5 * INCH
_BEYOND_THE_GUTTER = 0.3 * INCH
"""KDP's gutter is enough to read by, but a solver also has to write there."""


@dataclass(frozen=True, slots=True)
class Design:
    title: str
    subtitle: str | None
    author: str
    copyright: str
    captions: Captions
    typeface: Typeface
    trim: str = "6x9"
    per_page: int = 2
    large_print: bool = False
    level_names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.trim not in TRIMS:
            raise RequestError.unknown("trim", self.trim, TRIMS)
        if self.per_page not in ARRANGEMENTS:
            raise RequestError(f"a page holds 1, 2, 4 or 6 puzzles, not {self.per_page}")

    @property
    def smallest(self) -> float:
        return LARGE_PRINT if self.large_print else SMALLEST_TYPE

    def type_size(self, size: float) -> float:
        """A size chosen for a 6x9 page, adapted to this one."""
        return max(self.smallest, size * (TRIMS[self.trim][0] / TRIMS["6x9"][0]) ** 0.5)

    def level_name(self, level: str) -> str:
        return self.level_names.get(level, self.captions.levels[level])


@dataclass(frozen=True, slots=True)
class Frame:
    """The part of a page that is printed on, above the line with the page number."""

    page_width: float
    page_height: float
    inside: float
    top: float
    bottom: float

    @classmethod
    def of(cls, design: Design, gutter: float) -> "Frame":
        bottom = _OUTSIDE + 2.4 * design.type_size(9)
        return cls(*TRIMS[design.trim], gutter * INCH + _BEYOND_THE_GUTTER, 0.55 * INCH, bottom)

    @property
    def width(self) -> float:
        return self.page_width - self.inside - _OUTSIDE

    @property
    def height(self) -> float:
        return self.page_height - self.top - self.bottom

    @property
    def foot_baseline(self) -> float:
        return self.page_height - _OUTSIDE

    def left(self, page: int) -> float:
        """Odd pages are on the right, so their inside margin is on the left."""
        return self.inside if page % 2 else _OUTSIDE
