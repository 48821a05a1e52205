"""A book's type: its styles, and running text and figures broken into pages."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from publishing.book.manuscript import Manuscript
from publishing.book.printers import KDP, THINNEST_RULE
from publishing.drawing.fonts import Font
from publishing.drawing.page import INCH, Drawing, Fill, Mark, corners, moved, rule, space, stack
from publishing.pages.layout.text import (
    ASCENT,
    CENTRE,
    DESCENT,
    LEFT,
    RIGHT,
    fitted,
    line,
    paragraph,
)

LEADING = 1.35
LEAST_FILL = 0.25
"""A page that is less full than this looks like a mistake, so it takes lines from a neighbour."""

_OUTSIDE = 0.5 * INCH
_ITEM = re.compile("[-*\N{BULLET}] ")


Body = Drawing | Callable[[], Drawing]
"""What a page holds. If it is slow to draw, or refers to later pages, it is drawn last."""


@dataclass(frozen=True, slots=True)
class Block:
    """Something that is never divided: a line, a heading or a figure."""

    drawing: Drawing
    above: float = 0
    """The space before it, unless it begins a page."""
    keep: bool = False
    """Whether the next block belongs on the same page."""


def lines(text: str, font: Font, size: float, width: float, align: float = LEFT) -> list[Block]:
    """A paragraph that may be divided, but not so as to leave a line alone."""
    marks = paragraph(text, font, size, width, align, LEADING).marks
    height = (ASCENT + DESCENT) * size
    return [
        Block(
            Drawing(width, height, (moved(mark, 0, -index * LEADING * size),)),
            LEADING * size - height if index else size * 0.85,
            keep=len(marks) > 1 and index in (0, len(marks) - 2),
        )
        for index, mark in enumerate(marks)
    ]


def prose(text: str, font: Font, size: float, width: float, align: float = LEFT) -> Iterator[Block]:
    """An empty line ends a paragraph, and `- ` begins an item. Centred text keeps its lines."""
    for part in re.split(r"\n\n+", text):
        pieces = re.split(f"\n(?={_ITEM.pattern})" if align == LEFT else "\n", part)
        for index, piece in enumerate(pieces):
            piece = piece.replace("\n", " ")
            if align == LEFT and _ITEM.match(piece):
                blocks = _item(piece[2:], font, size, width)
            else:
                blocks = lines(piece, font, size, width, align)
            if index:
                blocks[0] = replace(blocks[0], above=size * 0.3)
            yield from blocks


def _item(text: str, font: Font, size: float, width: float) -> list[Block]:
    blocks, indent = [], size * 1.2
    for index, block in enumerate(lines(text, font, size, width - indent)):
        bullet = () if index else (line("\N{BULLET}", font, size, 0, ASCENT * size),)
        marks = *bullet, *block.drawing.at(indent, 0)
        blocks.append(replace(block, drawing=Drawing(width, block.drawing.height, marks)))
    return blocks


def together(blocks: Sequence[Block]) -> Drawing:
    """One below the other."""
    marks: list[Mark] = []
    y = -blocks[0].above
    for block in blocks:
        y += block.above
        marks += block.drawing.at(0, y)
        y += block.drawing.height
    return Drawing(max(block.drawing.width for block in blocks), y, tuple(marks))


def paginate(blocks: Sequence[Block], height: float) -> list[Drawing]:
    """The fewest pages, filled from the first, with none that holds only a scrap."""
    count = len(blocks)
    best: list[tuple[float, int]] = [(inf, count)] * count + [(0, count)]
    for start in reversed(range(count)):
        used = -blocks[start].above
        for end in range(start + 1, count + 1):
            used += blocks[end - 1].above + blocks[end - 1].drawing.height
            if used > height + 0.01 and end > start + 1:
                break
            cost = 10 + best[end][0] + 30 * (used < LEAST_FILL * height)
            if end < count:
                cost += (1 - used / height) + 100 * blocks[end - 1].keep
            # Of two ways that are as good, the one with more on the earlier page.
            best[start] = min(best[start], (round(cost - end / 1000, 6), end))
    pages, start = [], 0
    while start < count:
        pages.append(together(blocks[start : (start := best[start][1])]))
    return pages


class Typesetter:
    """Sets type within a book's margins, above the line with the page number."""

    def __init__(self, book: Manuscript, inside: float) -> None:
        self.book, self.face, self.words = book, book.typeface, book.captions.book
        self.body = book.type_size(11)
        self.inside, self.top = inside, 0.55 * INCH + book.is_magazine * 2.3 * book.type_size(8)
        # KDP asks for less than half an inch, so there a descender may reach into that.
        descent = 0 if book.printer is KDP else DESCENT * book.type_size(9)
        self.foot_baseline = book.trim.height - _OUTSIDE - descent
        self.width = book.trim.width - self.inside - _OUTSIDE
        self.height = book.trim.height - self.top - (_OUTSIDE + 2.4 * book.type_size(9))

    def left(self, page: int) -> float:
        """Odd pages are on the right, so their inside margin is on the left."""
        return self.inside if page % 2 else _OUTSIDE

    def heading(self, text: str) -> Block:
        if self.book.is_magazine:
            return Block(self.band(text), keep=True)
        size = self._size_for(text, 22, 0.2)
        words = paragraph(text, self.face.bold, size, self.width)
        ruled = stack([words, rule(self.width, 2), space(self.body / 10)], self.body * 0.45)
        return Block(ruled, keep=True)

    def band(self, title: str, aside: str = "") -> Drawing:
        """A magazine's heading, under a heavy bar across the page."""
        face, width, small = self.face, self.width, self.book.type_size(10)
        aside = "" if aside.lower() in title.lower() else aside
        aside = aside if face.medium.width(aside, small) < width / 3 else ""
        room = width - 2 * small - face.medium.width(aside, small)
        size = fitted(title, face.bold, self.book.type_size(18), room, self.book.type_size(11))
        words, bar = paragraph(title, face.bold, size, room), small * 0.4
        marks = (
            Fill(corners(0, 0, width, bar)),
            *words.at(0, bar + 2),
            line(aside, face.medium, small, width, bar + 2 + size * ASCENT, RIGHT),
        )
        return Drawing(width, bar + 2 + words.height + small * 0.3, marks)

    def subheading(self, text: str) -> Block:
        size = max(self.book.type_size(13.5), self.body * 1.2)
        words = paragraph(text, self.face.bold, size, self.width)
        # The paragraph below brings its own space, which is more than a heading should have.
        tight = Drawing(words.width, words.height - self.body * 0.5, words.marks)
        return Block(tight, self.body * 1.6, keep=True)

    def text(self, text: str, font: Font | None = None) -> list[Block]:
        return lines(text, font or self.face.regular, self.body, self.width)

    def display(self, text: str, size: float, share: float) -> Drawing:
        """A centred title that takes at most this share of the page, if it can."""
        size = self._size_for(text, size, share)
        return balanced(text, self.face.bold, size, self.width, 1.12)

    def centred(self, text: str, font: Font, size: float) -> Drawing:
        return balanced(text, font, self.book.type_size(size), self.width, 1.2)

    def ruled_line(self, share: float = 1) -> Block:
        return Block(
            rule(self.width * share, THINNEST_RULE).centred_in(self.width), self.body * 2.4
        )

    def _size_for(self, text: str, size: float, share: float) -> float:
        room = self.width, self.height * share
        least = self.book.type_size(14)
        return size_to_fit(text, self.face.bold, self.book.type_size(size), least, *room)


def size_to_fit(
    text: str, font: Font, size: float, least: float, width: float, height: float
) -> float:
    """The largest size at which the text fits with no word broken, or else the least."""
    widest = max((font.width(word, 1) for word in text.split()), default=0)
    while size > least and (
        widest * size > width or paragraph(text, font, size, width, LEFT, 1.12).height > height
    ):
        size *= 0.97
    return max(size, least)


def balanced(text: str, font: Font, size: float, width: float, leading: float) -> Drawing:
    """Centred, in lines of about one length."""
    widest = max((font.width(word, size) for word in text.split()), default=0)
    best = paragraph(text, font, size, width, CENTRE, leading)
    while len(best.marks) > 1 and best.width * 0.96 > widest:
        narrower = paragraph(text, font, size, best.width * 0.96, CENTRE, leading)
        if len(narrower.marks) > len(best.marks):
            break
        best = narrower
    return best.centred_in(width)
