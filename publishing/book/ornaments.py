"""What covers are made of: their colours, a puzzle on a card, a badge, a barcode and so on."""

import re
from collections.abc import Iterable, Iterator
from math import ceil, cos, pi, sin
from typing import NamedTuple

from gridpress.puzzle.grid import Grid
from publishing.book.printers import SMALLEST_TYPE, THINNEST_RULE
from publishing.drawing.fonts import Font, standard_typeface
from publishing.drawing.page import (
    BLACK,
    INCH,
    MM,
    WHITE,
    Colour,
    Fill,
    Layer,
    Line,
    Mark,
    Point,
    corners,
)
from publishing.drawing.shapes import OUTLINES
from publishing.pages.layout.grid import draw_grid, narrowest
from publishing.pages.layout.room import centred
from publishing.pages.layout.text import CENTRE, RIGHT, fitted, line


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

    @property
    def accent(self) -> Colour:
        """For large type on the ground."""
        return self.bright if self.lettering == WHITE else self.badge


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def within(self, by: float) -> "Box":
        return Box(self.left + by, self.top + by, self.right - by, self.bottom - by)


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

CREAM: Colour = (0.01, 0.03, 0.11, 0)
CRAYONS = _RED, (0, 0.55, 1, 0), (0.75, 0, 1, 0.08), (0.88, 0.3, 0, 0), (0.55, 0.85, 0, 0)
_WOOD: Colour = (0.02, 0.2, 0.42, 0)
_LEAD: Colour = (0, 0, 0, 0.62)
_METAL: Colour = (0.08, 0.04, 0.04, 0.24)
_RUBBER: Colour = (0, 0.5, 0.25, 0)


def painted(colour: Colour, marks: Iterable[Mark]) -> Layer:
    return Layer(tuple(marks), colour=colour)


def placed(layers: Iterable[Layer], x: float, y: float, turn: float = 0) -> list[Layer]:
    """Layers that were drawn around their origin, with that origin here."""
    return [layer._replace(x=x, y=y, turn=layer.turn + turn) for layer in layers]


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


def card(
    grid: Grid, side: float, scheme: Scheme, font: Font, *, shadow: bool = True
) -> list[Layer]:
    """A puzzle on a white card of this side, around the origin."""
    half, edge, drop = side / 2, side * 0.04 * shadow, side * 0.022
    drawn = draw_grid(grid, side - 2 * edge, font, thinnest=THINNEST_RULE, smallest=SMALLEST_TYPE)
    kind, start = grid.constraints.kind, edge - half
    cell, is_plain = drawn.width / kind.side, not (grid.constraints.shaded or kind.brings)
    # Every second box is tinted, as on a chessboard.
    tints = (
        Fill(corners(*(start + cell * at for at in (x, y, x + 1, y + 1))), 0.32)
        for y, x in (kind.cells[index] for box in grid.constraints.boxes for index in box)
        if is_plain and (y // kind.box_height + x // kind.box_width) % 2
    )
    below = rounded(drop - half, drop - half, half + drop, half + drop, edge * 0.8)
    return [
        painted(_darker(scheme.ground), [below] * shadow),
        painted(WHITE, [rounded(-half, -half, half, half, edge * 0.8)]),
        painted(scheme.bright, tints),
        painted(scheme.dark, drawn.at(start, start)),
    ]


def least_card(grid: Grid, font: Font) -> float:
    """The side from which its digits and sums have the least size of type."""
    return narrowest(grid, font, SMALLEST_TYPE) / 0.92


def _darker(colour: Colour) -> Colour:
    cyan, magenta, yellow, black = colour
    return cyan * 0.92, magenta * 0.92, yellow * 0.92, black + 0.25


def badge(number: str, word: str, radius: float, scheme: Scheme, font: Font) -> list[Layer]:
    """A rosette around the origin."""
    turns = (2 * pi * step / 400 for step in range(400))
    reaches = ((radius * (0.965 + 0.035 * cos(20 * turn)), turn) for turn in turns)
    rim = Fill(tuple((reach * cos(turn), reach * sin(turn)) for reach, turn in reaches))
    large = fitted(number, font, radius * 0.86, radius * 1.4, 0)
    small = fitted(word := word.upper(), font, radius * 0.36, radius * 1.56, 0)
    words = (
        line(number, font, large, 0, radius * 0.04, CENTRE),
        line(word, font, small, 0, radius * 0.42, CENTRE),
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


def disc(x: float, y: float, radius: float) -> Fill:
    return rounded(x - radius, y - radius, x + radius, y + radius, radius)


def magnifier(grid: Grid, radius: float, scheme: Scheme, font: Font) -> list[Layer]:
    """Around the origin, over nine cells of the puzzle. They look like a box, so none repeats."""
    cell, glass = radius * 0.44, radius * 0.89
    symbols = dict(zip(grid.constraints.cells, grid.printed(), strict=True))
    steps = [(row, column) for row in (-1, 0, 1) for column in (-1, 0, 1)]
    windows = (
        [symbols.get((y + row, x + column), "") for row, column in steps]
        for y, x in symbols
        if y % 3 == x % 3 == 1
    )
    proper = (each for each in windows if len({*each, ""}) + each.count("") == 10)
    shown = min(proper, key=lambda window: abs(window.count("") - 3), default=[])
    if sum(map(bool, shown)) < 3:  # A killer may have no clues.
        shown = [grid.alphabet[n] if n >= 0 else "" for n in (2, -1, -1, -1, 0, 3, -1, 1, -1)]
    size = min(cell * 0.86, cell * 0.7 / max(font.width(each, 1) for each in grid.alphabet))
    marks: list[Mark] = [
        centred(symbol, font, size, (column * cell, row * cell))
        for (row, column), symbol in zip(steps, shown, strict=False)
        if symbol
    ]
    reach = (glass**2 - (cell / 2) ** 2) ** 0.5
    for at in (-cell / 2, cell / 2):
        ends = (at, -reach), (at, reach)
        marks += Line(ends, radius / 45), Line(tuple((y, x) for x, y in ends), radius / 45)
    handle = rounded(radius * 0.95, -radius * 0.12, radius * 1.42, radius * 0.12, radius * 0.06)
    return [
        painted(scheme.dark, [handle])._replace(turn=45),
        painted(scheme.dark, [disc(0, 0, radius)]),
        painted(scheme.bright, [disc(0, 0, glass)._replace(ink=0.3)]),
        painted(scheme.dark, marks),
    ]


def flourishes(x: float, y: float, apart: float, size: float) -> Iterator[Fill]:
    """On each side of a point, so far from it, a diamond and a tapering rule."""
    for way in (-size, size):
        start = x + apart * way / size
        yield Fill(
            ((start, y), (start + way, y - size), (start + 2 * way, y), (start + way, y + size))
        )
        base = start + 2.6 * way
        yield Fill(((base, y - size / 5), (base + 5 * way, y), (base, y + size / 5)))


def label(box: Box, scheme: Scheme) -> list[Layer]:
    """Cream, with a double rule."""
    rules = (Line(corners(*box.within(by)), x, closed=True) for by, x in ((5, 2), (8.5, 0.75)))
    return [painted(CREAM, [Fill(corners(*box))]), painted(scheme.dark, rules)]


def lattice(scheme: Scheme, box: Box, cell: float) -> Layer:
    """The lines of a huge grid, faint and tilted, that reach beyond the box."""
    reach = ceil(max(map(abs, box)) * 1.3 / cell)
    lines = list[Line]()
    for step in range(-reach, reach + 1):
        ends, weight = (
            ((step * cell, way * reach * cell) for way in (-1, 1)),
            cell / (26 if step % 3 else 9),
        )
        lines += Line(down := tuple(ends), weight), Line(tuple((y, x) for x, y in down), weight)
    return painted(scheme.pattern, lines)._replace(turn=-5)


def shapes(size: float, scheme: Scheme) -> Iterator[Layer]:
    """Three in a row, around the origin."""
    for step, shape, colour in ((-1, "★", WHITE), (0, "♥", scheme.badge), (1, "▲", WHITE)):
        outline = (((a - 0.43) * size, (0.33 - b) * size) for a, b in OUTLINES[shape])
        figure = Fill(tuple((x + step * size, y) for x, y in outline))
        yield Layer((figure,), colour=colour)


def sunbeams(x: float, y: float, box: Box) -> Iterator[Fill]:
    """From a point to the edges of a box around it."""

    def at_the_edge(turn: float) -> Point:
        across, down = cos(turn) or 1e-9, sin(turn) or 1e-9
        reach = min(
            ((box.right if across > 0 else box.left) - x) / across,
            ((box.bottom if down > 0 else box.top) - y) / down,
        )
        return x + reach * across, y + reach * down

    for beam in range(12):
        yield Fill(((x, y), *(at_the_edge((beam + step / 80) * pi / 6) for step in range(41))))


def cloud(box: Box, radius: float) -> Iterator[Fill]:
    inner = box.within(radius * 0.55)
    yield Fill(corners(*inner))
    points = corners(*inner)
    for (x, y), (to_x, to_y) in zip(points, (*points[1:], points[0]), strict=True):
        count = ceil(abs(to_x - x + to_y - y) / radius / 1.5)
        for step in range(count):
            centre = x + (to_x - x) * step / count, y + (to_y - y) * step / count
            yield disc(*centre, radius * (1, 0.86)[step % 2])


def hill(box: Box, top: float, swell: float) -> Fill:
    wave = ((box.left + box.width * n / 150, top + swell * cos(n * pi / 25)) for n in range(151))
    return Fill((*wave, (box.right, box.bottom), (box.left, box.bottom)))


_MODULE = 0.33 * MM
_LEFT_HAND = 0x0D, 0x19, 0x13, 0x3D, 0x23, 0x31, 0x2F, 0x3B, 0x37, 0x0B
"""The seven modules of each digit, as bits."""
_MIRRORED = (1, 2, 4)
"""Which digits of the left half are mirrored. That stands for the 9 with which an ISBN begins."""


def barcode(isbn: str) -> list[Layer]:
    """EAN-13, black on a white label whose lower right corner is the origin."""
    digits, font = re.sub(r"\D", "", isbn), standard_typeface().regular
    codes = [f"{_LEFT_HAND[int(digit)]:07b}" for digit in digits[1:]]
    inverse = [code.translate(str.maketrans("01", "10")) for code in codes]
    left = "".join(inverse[n][::-1] if n in _MIRRORED else codes[n] for n in range(6))
    modules = f"101{left}01010{''.join(inverse[6:])}101"
    label = Box(-1.75 * INCH, -1.15 * INCH, 0, 0)
    start, top, foot = (label.left - 91 * _MODULE) / 2, label.top + 17, -15.0
    heading = f"ISBN {isbn}"
    size = fitted(heading, font, 9, label.width - 10, SMALLEST_TYPE)
    marks: list[Mark] = [
        line(heading, font, size, label.left / 2, top - 4.5, CENTRE),
        line(digits[0], font, 9, start - 3, foot + 9, RIGHT),
    ]
    for bar in re.finditer("1+", modules):
        is_guard = bar.start() in (0, 2, 46, 48, 92, 94)
        ends = start + bar.start() * _MODULE, start + bar.end() * _MODULE
        marks.append(Fill(corners(ends[0], top, ends[1], foot + 4.5 * is_guard)))
    for place, digit in enumerate(digits[1:]):
        x = start + (6.5 + 7 * place + 5 * (place > 5)) * _MODULE
        marks.append(line(digit, font, 9, x, foot + 9, CENTRE))
    return [painted(WHITE, [Fill(corners(*label))]), painted(BLACK, marks)]
