"""What covers are made of: their colours, a puzzle on a card, a badge, a pencil and a pattern."""

from collections.abc import Iterable
from math import cos, pi, sin
from typing import NamedTuple

from gridpress.puzzle.grid import Grid
from publishing.book.kdp import SMALLEST_TYPE, THINNEST_RULE
from publishing.drawing.fonts import Font, Typeface, standard_font, standard_typeface
from publishing.drawing.page import WHITE, Colour, Fill, Layer, Mark, corners
from publishing.pages.layout.grid import draw_grid
from publishing.pages.layout.text import CENTRE, fitted, line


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
_WOOD: Colour = (0.02, 0.2, 0.42, 0)
_LEAD: Colour = (0, 0, 0, 0.62)
_METAL: Colour = (0.08, 0.04, 0.04, 0.24)
_RUBBER: Colour = (0, 0.5, 0.25, 0)


def display_font(typeface: Typeface) -> Font:
    return standard_font("Black") if typeface == standard_typeface() else typeface.bold


def painted(colour: Colour, marks: Iterable[Mark]) -> Layer:
    return Layer(tuple(marks), colour=colour)


def placed(layers: Iterable[Layer], x: float, y: float, turn: float = 0) -> list[Layer]:
    """Layers that were drawn around their origin, with that origin here."""
    return [layer._replace(x=x, y=y, turn=turn) for layer in layers]


def rounded(left: float, top: float, right: float, bottom: float, radius: float) -> Fill:
    centres = corners(left + radius, top + radius, right - radius, bottom - radius)
    arcs = (
        (x - radius * cos(turn), y - radius * sin(turn))
        for corner, (x, y) in enumerate(centres)
        for turn in (pi / 2 * (corner + step / 10) for step in range(11))
    )
    return Fill(tuple(arcs))


def scatter(scheme: Scheme, rows: int, cell: float, start: float) -> Layer:
    """Seven columns of cells in a lighter shade, scattered as a puzzle's clues are."""
    squares = (
        rounded(start + x * cell, y * cell, start + (x + 0.92) * cell, (y + 0.92) * cell, cell / 12)
        for y in range(rows)
        for x in range(7)
        if (3 * x * x + 5 * y * y + 7 * x * y + x + 2 * y) % 11 < 5
    )
    return painted(scheme.pattern, squares)


def card(grid: Grid, side: float, scheme: Scheme, font: Font) -> list[Layer]:
    """A puzzle on a white card of this side, around the origin."""
    half, edge, drop = side / 2, side * 0.04, side * 0.022
    drawn = draw_grid(grid, side - 2 * edge, font, thinnest=THINNEST_RULE, smallest=SMALLEST_TYPE)
    kind, start = grid.constraints.kind, edge - half
    cell, is_plain = drawn.width / kind.side, not (grid.constraints.shaded or kind.brings)
    # Every second box is tinted, as on a chessboard.
    tints = (
        Fill(corners(*(start + cell * at for at in (x, y, x + 1, y + 1))), 0.32)
        for y, x in (kind.cells[index] for box in grid.constraints.boxes for index in box)
        if is_plain and (y // kind.box_height + x // kind.box_width) % 2
    )
    shadow = rounded(drop - half, drop - half, half + drop, half + drop, edge * 0.8)
    return [
        painted(_darker(scheme.ground), [shadow]),
        painted(WHITE, [rounded(-half, -half, half, half, edge * 0.8)]),
        painted(scheme.bright, tints),
        painted(scheme.dark, drawn.at(start, start)),
    ]


def _darker(colour: Colour) -> Colour:
    cyan, magenta, yellow, black = colour
    return cyan * 0.92, magenta * 0.92, yellow * 0.92, black + 0.25


def badge(number: str, word: str, radius: float, scheme: Scheme, font: Font) -> list[Layer]:
    """A rosette around the origin."""
    turns = (2 * pi * step / 400 for step in range(400))
    reaches = ((radius * (0.965 + 0.035 * cos(20 * turn)), turn) for turn in turns)
    rim = Fill(tuple((reach * cos(turn), reach * sin(turn)) for reach, turn in reaches))
    large = fitted(number, font, radius * 0.86, radius * 1.4, 0)
    small = fitted(word, font, radius * 0.3, radius * 1.25, 0)
    words = (
        line(number, font, large, 0, radius * 0.12, CENTRE),
        line(word, font, small, 0, radius * 0.46, CENTRE),
    )
    return [painted(scheme.badge, [rim]), painted(WHITE, words)]


def pencil(length: float, scheme: Scheme) -> list[Layer]:
    """With its point on the origin, lying to the right."""
    half = length / 26

    def band(start: float, end: float, top: float = -1, bottom: float = 1) -> Fill:
        return Fill(corners(start * length, top * half, end * length, bottom * half))

    def cone(share: float) -> Fill:
        base = 0.165 * share * length
        return Fill(((0, 0), (base, -share * half), (base, share * half)))

    return [
        painted(_WOOD, [cone(1)]),
        painted(_LEAD, [cone(0.36)]),
        painted(_RUBBER, [rounded(0.88 * length, -half, length, half, half * 0.6)]),
        painted(scheme.badge, [band(0.164, 0.86)]),
        painted(_darker(scheme.badge), [band(0.164, 0.86, 0.36)]),
        painted(scheme.badge, [band(0.164, 0.86, -1, -0.36)._replace(ink=0.75)]),
        painted(_METAL, [band(0.855, 0.925)]),
    ]
