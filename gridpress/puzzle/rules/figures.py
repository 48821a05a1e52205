"""What a rule's figure is made of: plain geometry, for print and screen alike.

A cell is one unit wide, and a point is x and y from the top left corner of the puzzle. Parts are
drawn in order: first those that lie under the grid's own lines, and then those `on_top`.
"""

from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from gridpress.puzzle.shapes import Shape

Point = tuple[float, float]
Path = tuple[Point, ...]

HAIRLINE = 0.0
"""A width: that of the lines between cells. Nothing is drawn thinner."""


class Tone(Enum):
    """Digits and pencil marks must stay legible on all but black."""

    WHITE = auto()
    TINT = auto()
    GREY = auto()
    BLACK = auto()


class Stroke(NamedTuple):
    """A line with round ends and corners."""

    points: Path
    width: float
    tone: Tone = Tone.BLACK
    on_top: bool = False


class Disc(NamedTuple):
    centre: Point
    radius: float
    fill: Tone | None
    rim: float | None = None
    """The width of a black line around it."""
    on_top: bool = False


class Patch(NamedTuple):
    """An upright rectangle."""

    centre: Point
    width: float
    height: float
    fill: Tone
    rim: float | None = None
    on_top: bool = False


class Label(NamedTuple):
    """Black type. Its centre may lie outside the grid."""

    centre: Point
    text: str
    height: float
    """Of its capitals and figures."""
    on_top: bool = True


class Gap(NamedTuple):
    """The line between two cells stops so far short of its middle, on both sides."""

    centre: Point
    reach: float
    on_top: bool = False


class CageOutline(NamedTuple):
    sum: int
    loops: tuple[Path, ...]
    """The corners, clockwise from the sum's. A cage around other cells has a second loop."""
    on_top: bool = True

    @property
    def corner(self) -> Point:
        """Where the sum goes: the top left corner of the outline, in the cage's first cell."""
        return self.loops[0][0]

    def paths(self, across: float, down: float) -> tuple[Path, ...]:
        """The lines to dash. They leave the sum so much room, across and down from `corner`."""
        (x, y), (outer, *inner) = self.corner, self.loops
        opened = ((x + across, y), *outer[1:], (x, y + down))
        return opened, *((*loop, loop[0]) for loop in inner)


Part = Stroke | Disc | Patch | Label | Gap | CageOutline


def centre_of(shape: Shape, *cells: int) -> Point:
    """Of one cell, or of the edge between two."""
    rows, columns = zip(*(shape.cells[cell] for cell in cells), strict=True)
    return sum(columns) / len(cells) + 0.5, sum(rows) / len(cells) + 0.5


def path_through(shape: Shape, cells: Iterable[int]) -> Path:
    return tuple(centre_of(shape, cell) for cell in cells)


def loops_around(places: Iterable[tuple[int, int]], inset: float) -> tuple[Path, ...]:
    """The borders of the cells at these rows and columns, walked with the cells on the right."""
    inside = set(places)
    # An edge is its start and its direction, as y, x, dy, dx. The least is the first cell's top.
    edges = {
        (row + y, column + x, dy, dx)
        for row, column in inside
        for y, x, dy, dx in ((0, 0, 0, 1), (0, 1, 1, 0), (1, 1, 0, -1), (1, 0, -1, 0))
        if (row - dx, column + dy) not in inside
    }
    loops, unwalked = [], set(edges)
    while unwalked:
        edge, turns = min(unwalked), list[Point]()
        while edge in unwalked:
            unwalked.remove(edge)
            y, x, dy, dx = edge
            y, x = y + dy, x + dx
            # Right before left, so that cells which meet only at a corner stay apart.
            ways = (y, x, dx, -dy), (y, x, dy, dx), (y, x, -dx, dy)
            edge = next(way for way in ways if way in edges)
            if edge[2:] != (dy, dx):
                turns.append((x - inset * (dy + edge[2]), y + inset * (dx + edge[3])))
        loops.append((turns[-1], *turns[:-1]))
    return tuple(loops)
