"""A puzzle's grid in print: its figure, with weights, ink and type."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Font
from publishing.drawing.page import Circle, Drawing, Fill, Line, Mark, Point, Text, corners
from publishing.pages.layout.figure import (
    DOT_RADIUS,
    EVEN_SIDE,
    ODD_RADIUS,
    CageOutline,
    Figure,
    Path,
    figure_of,
    shown,
)
from publishing.settings.values import check_symbols

NEWSPRINT_RULE = 0.35
"""The thinnest rule that newsprint holds is a third of a point."""
TINT = 0.12
"""Light enough to write on after newsprint's dot gain, and above KDP's least of 10%."""

# As shares of a cell: a symbol's type size and width where there is room, and at the very most.
_SYMBOL, _FULLEST_SYMBOL = (0.72, 0.62), (0.76, 0.72)
# The same for a clue that shares its cell with a cage or with marks, and for a digit of a sum.
_MARKED_CLUE = 0.56, 0.4
_SUM, _FULLEST_SUM = (0.29, 0.165), (0.35, 0.19)
_FULLEST_BESIDE_MARKS = 0.5, 0.35
"""In any smaller cell, a white dot would fill in."""
_BELOW_SUMS = 0.06
"""How much lower in its cell a killer's clue stands."""
_DASHES_TO_A_CELL = 7


def narrowest(grid: Grid, font: Font, type_size: float) -> float:
    """The least width at which symbols and sums of this size do not crowd their cells."""
    constraints = shown(grid)
    fullest = (
        _FULLEST_SUM
        if constraints.cages
        else _FULLEST_BESIDE_MARKS
        if constraints.marks
        else _FULLEST_SYMBOL
    )
    return constraints.side * type_size / _share(grid, font, *fullest)


def _share(grid: Grid, font: Font, size: float, width: float) -> float:
    return min(size, width / max(font.width(symbol, 1) for symbol in grid.alphabet))


@dataclass(frozen=True, slots=True)
class Scale:
    """From a figure's cells to points."""

    cell: float
    thin: float
    heavy: float

    def point(self, x: float, y: float) -> Point:
        return self.heavy / 2 + x * self.cell, self.heavy / 2 + y * self.cell

    def path(self, path: Path) -> Path:
        return tuple(self.point(*each) for each in path)

    def tint(self, x: float, y: float, side: float) -> Fill:
        half = side / 2
        return Fill(self.path(corners(x - half, y - half, x + half, y + half)), TINT)


def draw_grid(
    grid: Grid,
    width: float,
    font: Font,
    *,
    thinnest: float = NEWSPRINT_RULE,
    smallest: float = 0,
    shaded: Iterable[int] = (),
) -> Drawing:
    """The grid, frame included, in a square. Rules and type keep above the given limits.

    The cells of extra houses are always shaded, and `shaded` adds others.
    """
    check_symbols(grid)
    constraints = shown(grid)
    figure, scale = figure_of(constraints), scale_of(constraints, width, thinnest)
    tinted = sorted(constraints.shaded.union(shaded))
    usual = _MARKED_CLUE if constraints.cages or constraints.marks else _SYMBOL
    clue_size = max(smallest, scale.cell * _share(grid, font, *usual))
    sum_size = max(smallest, scale.cell * _share(grid, font, *_SUM))
    marks = [
        *(scale.tint(*figure.cells[cell], 1) for cell in tinted),
        *_rules_and_marks(constraints, scale),
        *(line for cage in figure.cages for line in _dashes(cage, scale, font, sum_size)),
        *(_sum(cage, scale, font, sum_size) for cage in figure.cages),
        *_symbols(grid, figure, scale, font, clue_size),
    ]
    return Drawing(width, width, tuple(marks))


def scale_of(constraints: Constraints, width: float, thinnest: float) -> Scale:
    # The huge cells of a small grid would call for rules that blot the page.
    pitch = width / max(constraints.side, 9)
    # Among cages and marks the cells' own rules step back.
    thin = max(thinnest, pitch / (70 if constraints.cages or constraints.marks else 52))
    # Boxes get nearly three times the weight, except where that would choke small cells.
    # A jigsaw's get more, as the eye cannot guess where they run.
    emphasis = 1.25 if constraints.kind.has_regions else 1
    heavy = max(thin * 2, 0.95, emphasis * max(min(thin * 2.8, pitch / 10), pitch / 14))
    if constraints.cages:
        heavy = min(heavy, max(thin * 2, pitch / 14))  # Any more would touch the sums.
    return Scale((width - heavy) / constraints.side, thin, heavy)


@lru_cache(maxsize=64)
def _rules_and_marks(constraints: Constraints, scale: Scale) -> tuple[Mark, ...]:
    figure, cell = figure_of(constraints), scale.cell
    stroke = max(scale.thin, cell / 40)
    return (
        *(scale.tint(*centre, EVEN_SIDE) for centre in figure.even),
        *(Circle(*scale.point(*centre), ODD_RADIUS * cell, scale.thin) for centre in figure.odd),
        *(Line(scale.path(rule), scale.thin) for rule in figure.thin),
        *(Line(scale.path(rule), scale.heavy) for rule in figure.heavy),
        Line(scale.path(figure.frame), scale.heavy, closed=True),
        *(Line(scale.path(sign), stroke * 1.4) for sign in figure.signs),
        *(
            Circle(*scale.point(*dot.centre), DOT_RADIUS * cell, stroke, float(dot.black))
            for dot in figure.dots
        ),
    )


def _sum(cage: CageOutline, scale: Scale, font: Font, size: float) -> Text:
    """The top left of its ink is the outline's corner."""
    x, y = scale.point(*cage.corner)
    return Text(x - size * 0.04, y + size * (font.extent("8")[1] - 0.03), str(cage.sum), font, size)


def _dashes(cage: CageOutline, scale: Scale, font: Font, size: float) -> Iterator[Line]:
    """Each side begins and ends with a dash, so that every corner shows."""
    across = font.width(str(cage.sum), size) + size * 0.12
    down = size * (font.extent("8")[1] + 0.17)
    weight = max(scale.thin, scale.cell / 55)
    for path in cage.paths(across / scale.cell, down / scale.cell):
        for ends in pairwise(scale.path(path)):
            length = math.dist(*ends) + weight
            gap = scale.cell / _DASHES_TO_A_CELL * 0.42
            count = max(1, round((length + gap) / scale.cell * _DASHES_TO_A_CELL))
            dash = (length + gap) / count - gap
            yield Line(ends, weight, dash=(max(0, dash - weight), gap + weight))


def _symbols(grid: Grid, figure: Figure, scale: Scale, font: Font, size: float) -> Iterator[Text]:
    widths = {symbol: font.width(symbol, size) for symbol in grid.alphabet}
    # All share a baseline, which puts the ink of the typical symbol in the middle of its cell.
    middles = sorted(sum(font.extent(symbol[0])) / 2 for symbol in grid.alphabet)
    drop = middles[len(middles) // 2] * size + (_BELOW_SUMS * scale.cell if figure.cages else 0)
    for symbol, centre in zip(grid.printed(), figure.cells, strict=True):
        if symbol:
            x, y = scale.point(*centre)
            yield Text(x - widths[symbol] / 2, y + drop, symbol, font, size)
