"""The words on a paper's page, and how they are set around its grids.

The masthead stands above them. The notice, of rules and credit, fills the room that they leave:
where the rules are too short for it, tips follow them, and then lines for the reader's notes.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Typeface
from publishing.drawing.logo import Logo
from publishing.drawing.page import Drawing, Line, Mark, Text, rule, space, stack
from publishing.pages.layout.grid import NEWSPRINT_RULE
from publishing.pages.layout.text import (
    ASCENT,
    DESCENT,
    LEFT,
    RIGHT,
    SMALLEST_TYPE,
    fitted,
    line,
    lines_of,
    paragraph,
    wrap,
)


@dataclass(frozen=True, slots=True)
class Answer:
    caption: str
    grid: Grid


@dataclass(frozen=True, slots=True)
class Copy:
    """All that goes with one puzzle. A part that is empty is left out."""

    name: str = ""
    title: str = ""
    kind_name: str = ""
    """What tells it from other puzzles on its page, which may share the paper's own title."""
    number: str = ""
    dates: tuple[str, ...] = ()
    """Ways to write the date, longest first. The first that fits is set."""
    level_name: str = ""
    level: str = ""
    """The level that the stars show."""
    grid: Grid | None = None
    rules: str = ""
    rules_heading: str = ""
    tips: tuple[str, ...] = ()
    """Set after the rules, as far as there is room."""
    notes_heading: str = ""
    """For ruled lines in any room that is left."""
    shading_key: str = ""
    """For plain text, which marks shaded cells in another way."""
    credit: str = ""
    byline: str = ""


_WIDEST_LOGO = 0.5
"""As a share of the width."""
_LONGEST_DATE = 25
"""In figures, without its weekday."""


def masthead(
    name: str,
    logo: Logo | None,
    face: Typeface,
    size: float,
    width: float,
    dates: Sequence[str] = (),
) -> Drawing:
    """Any part may be missing. Its height is the same on every date.

    The first of the `dates` that fits is set beside the name, or else under the rule.
    """
    picture = _logo(logo, size, width)
    indent = picture.width and picture.width + size
    beside = width - indent - face.medium.width(name, size) - size
    is_beside = bool(dates) and beside >= face.regular.width("0" * _LONGEST_DATE, size)
    name_size = fitted(name, face.medium, size, width - indent, SMALLEST_TYPE)
    align = RIGHT if logo and not is_beside else LEFT
    words = paragraph(name, face.medium, name_size, width - indent, align)
    date = _date(dates, face, size, beside if is_beside else width, RIGHT if is_beside else LEFT)
    below = DESCENT * name_size
    height = max(picture.height and picture.height + below, words.height, date.height * is_beside)
    marks = picture.at(0, height - below - picture.height) + words.at(indent, height - words.height)
    if is_beside:
        marks += date.at(width - beside, height - date.height)
    under = rule(width, size / 10) if height else None
    return stack([Drawing(width, height, marks), under, None if is_beside else date], size / 6)


def _logo(logo: Logo | None, size: float, width: float) -> Drawing:
    """A square emblem is set higher than a long word, so that both weigh about the same."""
    if logo is None:
        return space(0)
    ems = min(3.2, max(1.7, 4.4 / logo.aspect**0.5))
    return logo.drawn(min(ems * size, _WIDEST_LOGO * width / logo.aspect))


def _date(dates: Sequence[str], face: Typeface, size: float, width: float, align: float) -> Drawing:
    if not dates:
        return space(0)
    date = next((each for each in dates if face.regular.width(each, size) <= width), dates[-1])
    own = fitted(date, face.regular, size, width, SMALLEST_TYPE)
    text = line(date, face.regular, own, align * width, ASCENT * size, align)
    return Drawing(width, (ASCENT + DESCENT) * size, (text,))


_LARGEST = 1.2
"""How much its type may grow."""

# In ems.
NARROWEST_COLUMN, _WIDEST_COLUMN = 9, 42
_LEADING, _WIDEST_LEADING = 1.2, 1.45
_BETWEEN_PARAGRAPHS = 0.3
_NOTES_PITCH = 1.7
NOTES_WIDTH, NOTES_HEIGHT = 5, 3.5
"""The least room that is worth ruling."""


@dataclass(frozen=True, slots=True)
class Notice:
    """Rules and credit, in one size of type. A part that is empty is left out."""

    face: Typeface
    size: float
    heading: str = ""
    rules: tuple[tuple[str, str], ...] = ()
    """Each paragraph, after the words in bold that lead into it."""
    tips: tuple[str, ...] = ()
    notes_heading: str = ""
    credit_line: str = ""

    def least_height(self, width: float) -> float:
        rules = self._columns(width, 0, 1, _LEADING).height
        credit = self.credit(width).height
        return rules + credit + (self._above_credit if rules and credit else 0)

    def full_area(self) -> float:
        """About what it covers with all its tips, and its type enlarged."""
        width = _WIDEST_COLUMN * self.size * 0.6
        words = self._columns(width, len(self.tips), 1, _WIDEST_LEADING)
        return width * (words.height + self.credit(width).height) * _LARGEST

    def filling(self, width: float, height: float) -> Drawing:
        """`height` must be at least `least_height`."""
        credit = self.credit(width)
        room = height - (credit.height and credit.height + self._above_credit)
        words = self._words(width, room)
        between = self.size * 0.8
        notes = self.notes(width, room - (words.height and words.height + between))
        marks = *stack([words, notes], between).marks, *credit.at(0, height - credit.height)
        return Drawing(width, height, marks)

    def enlarged(self, width: float, height: float) -> Self:
        """In larger type, if all its words would still fit."""
        for larger in (replace(self, size=self.size * step) for step in (_LARGEST, 1.1)):
            words = larger._columns(width, len(self.tips), 1, _LEADING)
            needed = words.height + larger._above_credit + larger.credit(width).height
            if needed <= height and width >= 1.5 * NARROWEST_COLUMN * larger.size:
                return larger
        return self

    def credit(self, width: float) -> Drawing:
        size = max(SMALLEST_TYPE, self.size * 0.8)
        return paragraph(self.credit_line, self.face.regular, size, width)

    def notes(self, width: float, height: float) -> Drawing:
        """Ruled lines down to the foot of the room. Where that is too small, it has no height."""
        words, bold, size = self.notes_heading, self.face.bold, self.size
        too_narrow = width < max(NOTES_WIDTH * size, bold.width(words, size)) - 1e-6
        if not words or too_narrow or height < NOTES_HEIGHT * size - 1e-6:
            return Drawing(width, 0)
        top, edge = ASCENT * size, NEWSPRINT_RULE / 2
        count = round((height - top) / (_NOTES_PITCH * size))
        ys = (top + (height - edge - top) * step / count for step in range(1, count + 1))
        rules = (Line(((edge, y), (width - edge, y)), NEWSPRINT_RULE) for y in ys)
        return Drawing(width, height, (line(words, bold, size, 0, top), *rules))

    @property
    def _above_credit(self) -> float:
        return self.size * 0.34

    def _words(self, width: float, room: float) -> Drawing:
        """With as many tips as fit, and lines that open up to take what notes would not."""
        columns = range(math.ceil(width / (_WIDEST_COLUMN * self.size)), 0, -1)
        ways = ((tips, n) for n in columns for tips in range(len(self.tips), -1, -1))
        fitting = (way for way in ways if self._columns(width, *way, _LEADING).height <= room)
        tips, count = next(fitting, (0, 1))
        close = self._columns(width, tips, count, _LEADING)
        if not close.height or self.notes(width, room - close.height - self.size * 0.8).height:
            return close
        gain = self._columns(width, tips, count, _WIDEST_LEADING).height - close.height
        share = min(1, max(0, room - close.height - self._above_credit) / gain) if gain else 0
        return self._columns(width, tips, count, _LEADING + share * (_WIDEST_LEADING - _LEADING))

    @lru_cache(maxsize=256)  # noqa: B019 - instances are small values
    def _columns(self, width: float, tips: int, count: int, leading: float) -> Drawing:
        face, size = self.face, self.size
        pitch = (width + 1.5 * size) / count
        rows = list(self._rows(pitch - 1.5 * size, tips))
        deep = max(2, math.ceil(len(rows) / count))
        marks: list[Mark] = []
        y = lowest = 0.0
        for index, (bold, text, opens) in enumerate(rows):
            column, place = divmod(index, deep)
            step = leading + _BETWEEN_PARAGRAPHS * opens
            y = y + step * size if place else ASCENT * size
            x, lowest = column * pitch, max(lowest, y + DESCENT * size)
            if bold:
                marks.append(lead := line(bold, face.bold, size, x, y))
                x = lead.x + face.bold.width(f"{bold} ", size)
                marks += [Text(x, y, text, face.regular, size)] if text else []
            else:
                marks.append(line(text, face.regular, size, x, y))
        return Drawing(width, lowest, tuple(marks))

    def _rows(self, width: float, tips: int) -> Iterator[tuple[str, str, bool]]:
        """Each line: its words in bold, its other words, and whether a new paragraph begins."""
        face, size = self.face, self.size
        if not self.rules:
            return
        yield from ((words, "", False) for words in wrap(self.heading, face.bold, size, width))
        paragraphs = *self.rules, ("", " ".join(self.tips[:tips]))
        for number, (lead, text) in enumerate(paragraphs):
            leads = list(wrap(lead, face.bold, size, width)) or [""]
            indent = face.bold.width(f"{leads[-1]} ", size) if lead else 0
            first, *rest = lines_of(text, face.regular, size, width, indent) or [""]
            rows = [*((each, "") for each in leads[:-1]), (leads[-1], first)]
            for place, row in enumerate([*rows, *(("", each) for each in rest)]):
                if any(row):
                    yield *row, number > 0 and place == 0
