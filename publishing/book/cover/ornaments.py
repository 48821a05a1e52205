"""The things that a cover is made of: a puzzle on a card, a badge, a pencil, a pattern."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from math import cos, pi, sin

from gridpress.puzzle.grid import Grid
from publishing.book.cover.schemes import Scheme
from publishing.book.kdp import SMALLEST_TYPE, THINNEST_RULE
from publishing.drawing.collage import WHITE, Colour, Layer
from publishing.drawing.fonts import Font, Typeface, standard_font, standard_typeface
from publishing.drawing.page import Drawing, Fill, Mark, Point, corners
from publishing.pages.layout.grid import draw_grid
from publishing.pages.layout.text import CENTRE, fitted, line

_WOOD: Colour = (0.02, 0.2, 0.42, 0)
_LEAD: Colour = (0, 0, 0, 0.62)
_METAL: Colour = (0.08, 0.04, 0.04, 0.24)
_RUBBER: Colour = (0, 0.5, 0.25, 0)


@cache
def display_font(typeface: Typeface) -> Font:
    return standard_font("Black") if typeface == standard_typeface() else typeface.bold


def painted(colour: Colour, marks: Iterable[Mark]) -> Layer:
    return Layer(Drawing(0, 0, tuple(marks)), colour=colour)


def placed(layers: Iterable[Layer], x: float, y: float, turn: float = 0) -> list[Layer]:
    """Layers that were drawn around their origin, with that origin here."""
    return [replace(layer, x=x, y=y, turn=turn) for layer in layers]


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
    constraints, cell = grid.constraints, drawn.width / grid.constraints.side
    is_plain = not (constraints.shaded or constraints.kind.brings)
    tinted = (
        constraints.cells[index]
        for box in constraints.boxes
        for index in box
        if is_plain and _is_tinted(grid, index)
    )
    start = edge - half
    tints = (
        Fill(corners(*(start + cell * at for at in (x, y, x + 1, y + 1))), 0.32) for y, x in tinted
    )
    shadow = rounded(drop - half, drop - half, half + drop, half + drop, edge * 0.8)
    return [
        painted(_darker(scheme.ground), [shadow]),
        painted(WHITE, [rounded(-half, -half, half, half, edge * 0.8)]),
        painted(scheme.bright, tints),
        painted(scheme.dark, drawn.at(start, start)),
    ]


def _is_tinted(grid: Grid, cell: int) -> bool:
    """Every second box, as on a chessboard."""
    kind = grid.constraints.kind
    row, column = kind.cells[cell]
    return (row // kind.box_height + column // kind.box_width) % 2 == 1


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
        points: tuple[Point, ...] = (0, 0), (base, -share * half), (base, share * half)
        return Fill(points)

    return [
        painted(_WOOD, [cone(1)]),
        painted(_LEAD, [cone(0.36)]),
        painted(_RUBBER, [rounded(0.88 * length, -half, length, half, half * 0.6)]),
        painted(scheme.badge, [band(0.164, 0.86)]),
        painted(_darker(scheme.badge), [band(0.164, 0.86, 0.36)]),
        painted(scheme.badge, [replace(band(0.164, 0.86, -1, -0.36), ink=0.75)]),
        painted(_METAL, [band(0.855, 0.925)]),
    ]
