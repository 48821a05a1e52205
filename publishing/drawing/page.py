"""The drawing model. Lengths are in points, measured right and down from the top left corner."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from PIL.Image import Image

from publishing.drawing.fonts import Font

INCH = 72.0
MM = INCH / 25.4

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Line:
    """A black stroke with square ends, which reach half its weight past the end points."""

    points: tuple[Point, ...]
    weight: float
    closed: bool = False
    dash: tuple[float, ...] = ()
    """The length of each dash and of the gap after it. A dash has square ends too."""

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(_moved(self.points, dx, dy), self.weight, self.closed, self.dash)


@dataclass(frozen=True, slots=True)
class Circle:
    """A black ring, whose stroke is centred on the radius."""

    x: float
    y: float
    radius: float
    weight: float
    ink: float = 0.0
    """The share of black inside it, where it hides what lies below."""

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(self.x + dx, self.y + dy, self.radius, self.weight, self.ink)


@dataclass(frozen=True, slots=True)
class Fill:
    points: tuple[Point, ...]
    ink: float = 1.0
    """The share of black, from 0 to 1."""

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(_moved(self.points, dx, dy), self.ink)


@dataclass(frozen=True, slots=True)
class Text:
    """One line of black type that starts at `x` and stands on the baseline `y`."""

    x: float
    y: float
    text: str
    font: Font
    size: float

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(self.x + dx, self.y + dy, self.text, self.font, self.size)


@dataclass(frozen=True, slots=True)
class Halftone:
    """A grey picture in black ink, with its top left corner at `x` and `y`."""

    x: float
    y: float
    width: float
    height: float
    image: Image

    def moved(self, dx: float, dy: float) -> Self:
        return type(self)(self.x + dx, self.y + dy, self.width, self.height, self.image)


Mark = Line | Circle | Fill | Text | Halftone


@dataclass(frozen=True, slots=True)
class Drawing:
    """Marks within a rectangle: a whole page, or a part to be placed on one."""

    width: float
    height: float
    marks: tuple[Mark, ...] = ()

    def at(self, x: float, y: float) -> tuple[Mark, ...]:
        return tuple(mark.moved(x, y) for mark in self.marks)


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


def _moved(points: tuple[Point, ...], dx: float, dy: float) -> tuple[Point, ...]:
    return tuple((x + dx, y + dy) for x, y in points)


Colour = tuple[float, float, float, float]
"""The shares of cyan, magenta, yellow and black."""

BLACK: Colour = (0, 0, 0, 1)
WHITE: Colour = (0, 0, 0, 0)


@dataclass(frozen=True, slots=True)
class Layer:
    """A drawing with its top left corner at `x` and `y`, in `colour` where it has black."""

    drawing: Drawing
    x: float = 0
    y: float = 0
    colour: Colour = BLACK
    turn: float = 0
    """In degrees, clockwise about that corner."""


@dataclass(frozen=True, slots=True)
class Photo:
    image: Image
    """Grey, RGB or CMYK, and opaque."""
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Collage:
    width: float
    height: float
    parts: tuple[Layer | Photo, ...]
    """Each hides what it covers of those before it."""
    bleed: float = 0
    """How much of each edge is cut off."""
