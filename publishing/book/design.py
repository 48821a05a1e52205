"""A book's size and look, within the limits of Amazon KDP."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from gridpress.errors import RequestError
from publishing.drawing.fonts import Typeface
from publishing.drawing.page import INCH, MM
from publishing.languages.captions import Captions


@dataclass(frozen=True, slots=True)
class Trim:
    width: float
    height: float
    most_pages: int
    """That KDP binds at this size, on white paper."""


TRIMS = {
    "8.5x11": Trim(8.5 * INCH, 11 * INCH, 590),
    "8x10": Trim(8 * INCH, 10 * INCH, 828),
    "6x9": Trim(6 * INCH, 9 * INCH, 828),
    "5.5x8.5": Trim(5.5 * INCH, 8.5 * INCH, 828),
    "A4": Trim(210 * MM, 297 * MM, 780),
    "A5": Trim(148 * MM, 210 * MM, 828),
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
        return max(self.smallest, size * (TRIMS[self.trim].width / TRIMS["6x9"].width) ** 0.5)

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
        trim, inside = TRIMS[design.trim], gutter * INCH + _BEYOND_THE_GUTTER
        return cls(trim.width, trim.height, inside, 0.55 * INCH, bottom)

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
