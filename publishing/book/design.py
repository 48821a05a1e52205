"""What the pages and the cover are made from: a look with every gap filled, and the chapters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gridpress.errors import KeyPath
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import LEVELS, Technique
from publishing.book.kdp import LARGE_PRINT, SMALLEST_TYPE, TRIMS
from publishing.drawing.fonts import Typeface
from publishing.drawing.page import INCH, WHITE, Colour
from publishing.languages.captions import Captions

PUZZLES_TO_A_PAGE = {1: (1, 1), 2: (1, 2), 4: (2, 2), 6: (2, 3), 9: (3, 3)}
"""Columns and rows."""
ANSWERS_TO_A_PAGE = PUZZLES_TO_A_PAGE | {12: (3, 4)}

_OUTSIDE = 0.5 * INCH
_BEYOND_THE_GUTTER = 0.3 * INCH
"""KDP's gutter is enough to read by, but a solver also has to write there."""


@dataclass(frozen=True, slots=True)
class BookPuzzle:
    level: str
    minutes: float | None
    clues: Grid
    answer: Grid
    techniques: Mapping[str, int] = field(default_factory=dict)
    """Empty in a stand-in, with which a book is tried before it has its puzzles."""


@dataclass(frozen=True, slots=True)
class Chapter:
    """A section with its puzzles, in the order of their numbers."""

    title: str
    puzzles: Sequence[BookPuzzle]
    text: str = ""
    per_page: int | None = None
    answers_per_page: int | None = None
    """These two are kept to exactly, where the design's give way to a large grid."""
    lesson: bool = False
    technique: Technique | None = None
    """That of the lesson. By default, the hardest that the first puzzle needs."""
    path: KeyPath = ()
    place: str = ""
    """These two say where it is among the book's keys, for a message."""

    @property
    def levels(self) -> list[str]:
        return levels_of(self.puzzles)

    @property
    def kinds(self) -> list[str]:
        return list(dict.fromkeys(puzzle.clues.kind for puzzle in self.puzzles))


def levels_of(puzzles: Sequence[BookPuzzle]) -> list[str]:
    found = {puzzle.level for puzzle in puzzles}
    return [level.name for level in LEVELS if level.name in found]


@dataclass(frozen=True, slots=True)
class Design:
    title: str
    subtitle: str
    author: str
    copyright: str
    captions: Captions
    typeface: Typeface
    trim: str = "6x9"
    paper: str = "white"
    isbn: str | None = None
    per_page: int = 2
    answers_per_page: int | None = None
    large_print: bool = False
    minutes: bool = True
    level_names: Mapping[str, str] = field(default_factory=dict)

    @property
    def smallest(self) -> float:
        return LARGE_PRINT if self.large_print else SMALLEST_TYPE

    def type_size(self, size: float) -> float:
        """A size chosen for a 6x9 page, adapted to this one."""
        return max(self.smallest, size * (TRIMS[self.trim].width / TRIMS["6x9"].width) ** 0.5)

    def level_name(self, level: str) -> str:
        return self.level_names.get(level, self.captions.levels[level])

    def level_range(self, levels: Sequence[str]) -> str:
        ends = dict.fromkeys((levels[0], levels[-1]))
        return " \N{EN DASH} ".join(map(self.level_name, ends))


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


class Scheme(NamedTuple):
    """The colours of a cover. None has more than 250% of ink, so all dry well."""

    ground: Colour
    pattern: Colour
    """A shade of the ground."""
    lettering: Colour
    """For type on the ground."""
    bright: Colour
    """For bands and tiles, which have their type in `dark`."""
    dark: Colour
    badge: Colour
    """With white type."""


_NAVY: Colour = (1, 0.78, 0.22, 0.36)
_YELLOW: Colour = (0, 0.18, 0.92, 0)
_RED: Colour = (0, 0.88, 0.78, 0.04)
_TEAL: Colour = (0.9, 0.2, 0.42, 0.16)

SCHEMES = {
    "navy": Scheme(_NAVY, (1, 0.72, 0.18, 0.24), WHITE, _YELLOW, _NAVY, _RED),
    "forest": Scheme(
        (0.9, 0.34, 0.76, 0.38),
        (0.88, 0.28, 0.72, 0.28),
        WHITE,
        (0.02, 0.2, 0.66, 0),
        (0.9, 0.36, 0.72, 0.52),
        (0.04, 0.76, 0.92, 0.06),
    ),
    "berry": Scheme(
        (0.3, 1, 0.44, 0.26),
        (0.24, 0.98, 0.38, 0.16),
        WHITE,
        (0, 0.24, 0.7, 0),
        (0.45, 1, 0.45, 0.5),
        _TEAL,
    ),
    "sky": Scheme((0.86, 0.36, 0, 0), (0.78, 0.27, 0, 0), WHITE, _YELLOW, _NAVY, _RED),
    "sunshine": Scheme(_YELLOW, (0, 0.11, 0.76, 0), _NAVY, (0.42, 0, 0.14, 0), _NAVY, _RED),
}
