"""A page with colour, turned parts or photographs, such as a cover. Only PDF can hold one."""

from dataclasses import dataclass

from PIL.Image import Image

from publishing.drawing.page import Drawing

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
