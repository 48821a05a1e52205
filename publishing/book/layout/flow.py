"""Running text and figures, broken into pages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Mark
from publishing.pages.layout.text import ASCENT, DESCENT, LEFT, line, paragraph

LEADING = 1.35
LEAST_FILL = 0.25
"""A page that is less full than this looks like a mistake, so it takes lines from a neighbour."""

_ITEM = re.compile("[-*\N{BULLET}] ")


@dataclass(frozen=True, slots=True)
class Block:
    """Something that is never divided: a line, a heading, a figure or a whole page."""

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
            Drawing(width, height, (mark.moved(0, -index * LEADING * size),)),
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


def together(blocks: Sequence[Block], top: float = 0) -> Block:
    """One below the other, as one block."""
    marks: list[Mark] = []
    y = top - blocks[0].above
    for block in blocks:
        y += block.above
        marks += block.drawing.at(0, y)
        y += block.drawing.height
    drawing = Drawing(max(block.drawing.width for block in blocks), y, tuple(marks))
    return Block(drawing, blocks[0].above, blocks[-1].keep)


def paginate(blocks: Sequence[Block], height: float) -> list[Block]:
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
