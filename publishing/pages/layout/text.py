"""Setting type: single lines, paragraphs, and the stars that show a level."""

import math
from collections.abc import Iterator

from gridpress.puzzle.ratings import LEVELS
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Fill, Line, Mark, Point, Text

SMALLEST_TYPE = 6.0

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0

ASCENT = 0.94
"""Room above the baseline, in ems: enough for an accented capital."""
DESCENT = 0.26

_SHORTEST_LAST_LINE = 7
_STAR_PITCH = 1.1
_FULL_MARKS = 5


def line(text: str, font: Font, size: float, x: float, y: float, align: float = LEFT) -> Text:
    """Text with its start, middle or end at `x`."""
    before, after = font.overhang(text)
    inset = size * (before * (1 - align) - after * align)
    return Text(x + inset - align * font.width(text, size), y, text, font, size)


def fitted(text: str, font: Font, size: float, width: float, smallest: float) -> float:
    """The type size, between `smallest` and `size`, that comes nearest to fitting on one line."""
    needed = font.width(text, size)
    return size if needed <= width else max(smallest, size * width / needed * 0.999)


def paragraph(
    text: str, font: Font, size: float, width: float, align: float = LEFT, leading: float = 1.2
) -> Drawing:
    """The text wrapped to the width. Without text it has no height."""
    lines = lines_of(text, font, size, width)
    if not lines:
        return Drawing(width, 0)
    # Stacked accents reach higher than the usual ascent.
    ascent = max(ASCENT, *(font.extent(character)[1] for character in lines[0]))
    descent = max(DESCENT, *(-font.extent(character)[0] for character in lines[-1]))
    marks = tuple(
        line(words, font, size, align * width, (ascent + index * leading) * size, align)
        for index, words in enumerate(lines)
    )
    return Drawing(width, marks[-1].y + descent * size, marks)


def lines_of(text: str, font: Font, size: float, width: float, indent: float = 0) -> list[str]:
    """As from `wrap`, but a scrap of a last line takes words from the line above."""
    lines = list(wrap(text, font, size, width, indent))
    while len(lines) > 1 and len(lines[-1]) < _SHORTEST_LAST_LINE and " " in lines[-2]:
        above, _, word = lines[-2].rpartition(" ")
        if font.width(f"{word} {lines[-1]}", size) > width:
            break
        lines[-2:] = above, f"{word} {lines[-1]}"
    # A dot that parts two items is not needed where the line does that.
    return [x.removesuffix(" ·").removeprefix("· ") for x in lines] if lines[1:] else lines


def wrap(text: str, font: Font, size: float, width: float, indent: float = 0) -> Iterator[str]:
    """The first line is shorter by `indent`, and may then be empty."""
    current = ""
    for word in filter(None, text.split(" ")):
        longer = f"{current} {word}" if current else word
        if font.width(longer, size) <= width - indent:
            current = longer
            continue
        if current or indent:
            yield current
        current, indent = "", 0
        # A word that is wider than the whole line is broken wherever it must be.
        for character in word:
            if current and font.width(current + character, size) > width:
                yield current
                current = ""
            current += character
    if current:
        yield current


def stars_for(level: str) -> int:
    return [each.name for each in LEVELS].index(level) + 1


def stars(level: str, size: float, weight: float) -> Drawing:
    """One to five stars out of five. The two hardest levels go off the scale, to six and seven."""
    earned = stars_for(level)
    count = max(earned, _FULL_MARKS)
    marks: list[Mark] = []
    for index in range(count):
        centre = (size / 2 + index * size * _STAR_PITCH, size * 0.525)
        if index < earned:
            marks.append(Fill(_star(centre, size * 0.525)))
        else:
            # The stroke's pointed corners reach well beyond its path.
            marks.append(Line(_star(centre, size * 0.525 - 1.25 * weight), weight, closed=True))
    return Drawing(size + (count - 1) * size * _STAR_PITCH, size * 0.95, tuple(marks))


def _star(centre: Point, radius: float) -> tuple[Point, ...]:
    rays = ((index * math.pi / 5, radius * (0.47 if index % 2 else 1)) for index in range(10))
    x, y = centre
    return tuple((x + reach * math.sin(turn), y - reach * math.cos(turn)) for turn, reach in rays)
