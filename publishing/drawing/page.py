"""The drawing model. Lengths are in points, measured right and down from the top left corner."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PIL.Image import Image

from publishing.drawing.fonts import Font

INCH = 72.0
MM = INCH / 25.4

Point = tuple[float, float]


class Line(NamedTuple):
    """A black stroke with square ends, which reach half its weight past the end points."""

    points: tuple[Point, ...]
    weight: float
    closed: bool = False
    dash: tuple[float, ...] = ()
    """The length of each dash and of the gap after it. A dash has square ends too."""


class Circle(NamedTuple):
    """A black ring, whose stroke is centred on the radius."""

    x: float
    y: float
    radius: float
    weight: float
    ink: float = 0.0
    """The share of black inside it, where it hides what lies below."""


class Fill(NamedTuple):
    points: tuple[Point, ...]
    ink: float = 1.0
    """The share of black, from 0 to 1."""


class Text(NamedTuple):
    """One line of black type that starts at `x` and stands on the baseline `y`."""

    x: float
    y: float
    text: str
    font: Font
    size: float


class PdfStream(NamedTuple):
    keys: Mapping[str, "PdfObject"]
    data: bytes


PdfObject = PdfStream | Mapping[str, "PdfObject"] | Sequence["PdfObject"] | str
"""A string is a name, a number or the like, as a PDF writes it."""


class Halftone(NamedTuple):
    """A picture with its top left corner at `x` and `y`. It is grey, except on a cover."""

    x: float
    y: float
    width: float
    height: float
    image: Image
    vector: PdfStream | None = None
    """The same as a PDF's own objects, in a unit square, which a PDF takes in its place."""


Mark = Line | Circle | Fill | Text | Halftone


def moved(mark: Mark, dx: float, dy: float) -> Mark:
    if isinstance(mark, Line | Fill):
        return mark._replace(points=tuple((x + dx, y + dy) for x, y in mark.points))
    return mark._replace(x=mark.x + dx, y=mark.y + dy)


@dataclass(frozen=True, slots=True)
class Drawing:
    """Marks within a rectangle: a whole page, or a part to be placed on one."""

    width: float
    height: float
    marks: tuple[Mark, ...] = ()

    def at(self, x: float, y: float) -> tuple[Mark, ...]:
        return tuple(moved(mark, x, y) for mark in self.marks)

    def centred_in(self, width: float) -> "Drawing":
        return Drawing(width, self.height, self.at((width - self.width) / 2, 0))

    def lowered(self, by: float) -> "Drawing":
        return Drawing(self.width, self.height + by, self.at(0, by))


def stack(parts: Iterable[Drawing | None], gap: float = 0) -> Drawing:
    """The parts one below the other, flush left. Those that are missing or empty leave no gap."""
    marks: list[Mark] = []
    width = y = 0.0
    for part in parts:
        if part and part.height:
            marks += part.at(0, y)
            width = max(width, part.width)
            y += part.height + gap
    return Drawing(width, max(y - gap, 0), tuple(marks))


def space(height: float) -> Drawing:
    return Drawing(0, height)


def rule(width: float, weight: float) -> Drawing:
    half = weight / 2
    return Drawing(width, weight, (Line(((half, half), (width - half, half)), weight),))


def corners(left: float, top: float, right: float, bottom: float) -> tuple[Point, ...]:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def decimal(value: float) -> str:
    """A number for a file: short, and never in scientific notation."""
    return f"{value:.3f}".rstrip("0").rstrip(".")


Colour = tuple[float, ...]
"""The shares of cyan, magenta, yellow and black. Three numbers are red, green and blue."""

BLACK: Colour = (0, 0, 0, 1)
WHITE: Colour = (0, 0, 0, 0)


class Layer(NamedTuple):
    """Marks that are measured from `x` and `y`, and are in `colour` where they have black."""

    marks: tuple[Mark, ...]
    x: float = 0
    y: float = 0
    colour: Colour = BLACK
    turn: float = 0
    """In degrees, clockwise about that point."""


class Collage(NamedTuple):
    width: float
    height: float
    layers: tuple[Layer, ...]
    """Each hides what it covers of those before it."""
    bleed: float = 0
    """How much of each edge is cut off."""
