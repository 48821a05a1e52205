"""Captioned squares, set flush with each other in rows and columns.

A square's height is its width plus its caption. So the height of any block of them is a straight
line in its width, and so is the width of each square in it. Every length here includes one gutter.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise, product
from typing import NamedTuple

_MOST_UNEVEN = 3.2
"""No square in a block is this many times larger than another, each against its usual size."""


class Square(NamedTuple):
    caption: float
    """Its height."""
    least: float
    usual: float
    """Its width where there is just enough room."""
    is_answer: bool


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height


class Block(NamedTuple):
    slope: float
    offset: float
    """Its height is `slope * width + offset`."""
    shares: tuple[tuple[float, float], ...]
    """The same two numbers for the width of each of its squares."""
    least: float
    parts: tuple["Block", ...] = ()
    is_row: bool = False

    def height(self, width: float) -> float:
        return self.slope * width + self.offset

    def width(self, height: float) -> float:
        return (height - self.offset) / self.slope

    def sides(self, width: float) -> list[float]:
        return [slope * width + offset for slope, offset in self.shares]

    def places(self, width: float, room: Rect) -> Iterator[Rect]:
        """Those of its squares. Spare room goes between them, or around a square that is alone."""
        height = self.height(width)
        if not self.parts:
            x, y = room.x + (room.width - width) / 2, room.y + (room.height - height) / 2
            yield Rect(x, y, width, height)
        elif self.is_row:
            x, between = room.x, (room.width - width) / (len(self.parts) - 1)
            for part in self.parts:
                own = part.width(height)
                yield from part.places(own, Rect(x, room.y, own, room.height))
                x += own + between
        else:
            y, between = room.y, (room.height - height) / (len(self.parts) - 1)
            for part in self.parts:
                yield from part.places(width, Rect(room.x, y, room.width, part.height(width)))
                y += part.height(width) + between


@lru_cache(maxsize=4096)
def blocks_of(squares: tuple[Square, ...]) -> tuple[Block, ...]:
    """The ways to set these squares, in their order, as a row of columns or a column of rows."""
    singles = [Block(1, each.caption, ((1, 0),), each.least) for each in squares]
    blocks = {
        outer(
            [inner(singles[start:end]) for start, end in pairwise(accumulate(runs, initial=0))]
        ): 0
        for runs in _runs(len(squares))
        for outer, inner in ((_row, _column), (_column, _row))
    }
    return tuple(block for block in blocks if _is_even(block, squares))


def _runs(count: int) -> Iterator[tuple[int, ...]]:
    """Ways to divide so many: all for a few, and for more, equal runs after a lead or none."""
    if count <= 4:
        every = (runs for n in range(count) for runs in product(range(1, count + 1), repeat=n + 1))
        yield from (runs for runs in every if sum(runs) == count)
        return
    for lead, run in product(((), (1,), (2,)), range(1, count + 1)):
        if (count - sum(lead)) % run == 0:
            yield (*lead, *[run] * ((count - sum(lead)) // run))


def _is_even(block: Block, squares: Sequence[Square]) -> bool:
    sides = zip(block.sides(block.least), squares, strict=True)
    scales = [side / square.usual for side, square in sides]
    return max(scales) < _MOST_UNEVEN * min(scales)


def _column(parts: Sequence[Block]) -> Block:
    if len(parts) == 1:
        return parts[0]
    slope, offset = sum(part.slope for part in parts), sum(part.offset for part in parts)
    shares = tuple(share for part in parts for share in part.shares)
    return Block(slope, offset, shares, max(part.least for part in parts), tuple(parts))


def _row(parts: Sequence[Block]) -> Block:
    if len(parts) == 1:
        return parts[0]
    slope = 1 / sum(1 / part.slope for part in parts)
    offset = slope * sum(part.offset / part.slope for part in parts)
    shares = tuple(
        (a * slope / part.slope, a * part.width(offset) + b)
        for part in parts
        for a, b in part.shares
    )
    least = (max(part.height(part.least) for part in parts) - offset) / slope
    return Block(slope, offset, shares, least, tuple(parts), is_row=True)
