"""A puzzle's grid in print: its figure, with weights, ink and type."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, pairwise

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.figures import CageOutline, Disc, Label, Patch, Path, Stroke, Tone
from publishing.drawing.fonts import Font
from publishing.drawing.page import Circle, Drawing, Fill, Line, Mark, Point, Text, corners
from publishing.pages.layout.figure import Figure, Sign, around, figure_of, shown, tone_of
from publishing.settings.values import check_symbols

NEWSPRINT_RULE = 0.35
"""The thinnest rule that newsprint holds is a third of a point."""
TINT = 0.12
"""Light enough to write on after newsprint's dot gain, and above KDP's least of 10%."""
_INKS = {Tone.WHITE: 0.0, Tone.TINT: TINT, Tone.GREY: 0.25, Tone.BLACK: 1.0}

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
_CLEARING = 0.24
_FULLEST_LABEL = 1.2
"""How much a label may grow, to keep to the smallest type."""
_FINE_LINE = 0.025
"""A sign's line of this width, or less, is never thinner than the rules between cells."""


def narrowest(grid: Grid, font: Font, type_size: float) -> float:
    """The least width at which symbols and sums of this size do not crowd their cells."""
    figure = figure_of(shown(grid))
    beside = _FULLEST_SUM if figure.cages else _FULLEST_BESIDE_MARKS
    share = _share(grid, font, *(beside if figure.is_marked else _FULLEST_SYMBOL))
    labels = (_FULLEST_LABEL * _size_of(label, font) for label in figure.labels)
    return figure.span * type_size / min([share, *labels])


def _size_of(label: Label, font: Font) -> float:
    return label.height / font.extent("8")[1]


def _share(grid: Grid, font: Font, size: float, width: float) -> float:
    return min(size, width / max(font.width(symbol, 1) for symbol in grid.alphabet))


@dataclass(frozen=True, slots=True)
class Scale:
    """From a figure's cells to points."""

    cell: float
    thin: float
    heavy: float
    margin: float = 0
    """Above the grid and to its left, in cells."""

    def point(self, x: float, y: float) -> Point:
        corner = self.heavy / 2 + self.margin * self.cell
        return corner + x * self.cell, corner + y * self.cell

    def path(self, path: Path) -> Path:
        return tuple(self.point(*each) for each in path)

    def tint(self, x: float, y: float, side: float) -> Fill:
        half = side / 2
        return Fill(self.path(corners(x - half, y - half, x + half, y + half)), TINT)


def needs_words(grid: Grid) -> bool:
    """Whether it has a rule with no figure, and so looks like another kind unless words say so."""
    kind = grid.constraints.kind
    return kind.shape == "butterfly" or any(x.unmarked and not x.brings for x in kind.rules)


def draw_grid(
    grid: Grid,
    width: float,
    font: Font,
    *,
    thinnest: float = NEWSPRINT_RULE,
    smallest: float = 0,
    shaded: Iterable[int] = (),
) -> Drawing:
    """The grid, with its frame and all that stands outside, in a square.

    Rules and type keep above the given limits. `shaded` adds to the cells of extra houses.
    """
    check_symbols(grid)
    constraints = shown(grid)
    figure, scale = figure_of(constraints), scale_of(constraints, width, thinnest)
    tinted = sorted(constraints.shaded.union(shaded, grid.prize))
    usual = _MARKED_CLUE if figure.is_marked else _SYMBOL
    clue_size = max(smallest, scale.cell * _share(grid, font, *usual))
    sum_size = max(smallest, scale.cell * _share(grid, font, *_SUM))
    marks = [
        *(scale.tint(*figure.cells[cell], 1) for cell in tinted),
        *_rules_and_signs(constraints, scale, bool(tinted)),
        *_clearings(grid, figure, scale),
        *(line for cage in figure.cages for line in _dashes(cage, scale, font, sum_size)),
        *(_sum(cage, scale, font, sum_size) for cage in figure.cages),
        *(_label(label, scale, font, smallest) for label in figure.labels),
        *_symbols(grid, figure, scale, font, clue_size),
    ]
    return Drawing(width, width, tuple(marks))


def scale_of(constraints: Constraints, width: float, thinnest: float) -> Scale:
    # The huge cells of a small grid would call for rules that blot the page.
    figure = figure_of(constraints)
    pitch = width / max(figure.span, 9)
    # Among cages and marks the cells' own rules step back.
    thin = max(thinnest, pitch / (70 if figure.is_marked else 52))
    # Boxes get nearly three times the weight, except where that would choke small cells.
    # A jigsaw's get more, as the eye cannot guess where they run.
    emphasis = 1.25 if constraints.kind.has_regions else 1
    heavy = max(thin * 2, 0.95, emphasis * max(min(thin * 2.8, pitch / 10), pitch / 14))
    if constraints.cages:
        heavy = min(heavy, max(thin * 2, pitch / 14))  # Any more would touch the sums.
    return Scale((width - heavy) / figure.span, thin, heavy, figure.before)


@lru_cache(maxsize=64)
def _rules_and_signs(constraints: Constraints, scale: Scale, is_tinted: bool) -> tuple[Mark, ...]:
    figure = figure_of(constraints)
    is_tinted |= any(tone_of(sign) is Tone.GREY for sign in figure.under)
    return (
        *(mark for sign in figure.under for mark in _inked(sign, scale, is_tinted)),
        *(Line(scale.path(rule), scale.thin) for rule in figure.thin),
        *(Line(scale.path(rule), scale.heavy) for rule in figure.heavy),
        Line(scale.path(figure.frame), scale.heavy, closed=True),
        *(mark for sign in figure.over for mark in _inked(sign, scale, is_tinted)),
    )


def _inked(sign: Sign, scale: Scale, on_a_tint: bool) -> Iterator[Mark]:
    """Lines in print are black, so a grey one is filled, a step at a time."""

    def weight(width: float) -> float:
        return max(scale.thin * max(1, width / _FINE_LINE), width * scale.cell)

    match sign:
        case Stroke(points, width, Tone.BLACK):
            yield Line(scale.path(points), weight(width))
        case Stroke(points, width, tone):
            for step in pairwise(points):
                yield Fill(scale.path(around(*step, width / 2)), _INKS[tone])
        case Disc(centre, radius, None, float(rim)) if on_a_tint:  # A `Circle` would hide that.
            yield Line(scale.path(around(centre, centre, radius)), weight(rim), closed=True)
        case Disc(centre, radius, fill, float(rim)):
            ink = _INKS[fill or Tone.WHITE]
            yield Circle(*scale.point(*centre), radius * scale.cell, weight(rim), ink)
        case Disc(centre, radius, fill):
            yield Fill(scale.path(around(centre, centre, radius)), _INKS[fill or Tone.WHITE])
        case Patch((x, y), width, height, fill, rim):
            across, down = width / 2, height / 2
            outline = scale.path(corners(x - across, y - down, x + across, y + down))
            yield Fill(outline, _INKS[Tone.GREY if on_a_tint and fill is Tone.TINT else fill])
            if rim is not None:
                yield Line(outline, weight(rim), closed=True)


def _clearings(grid: Grid, figure: Figure, scale: Scale) -> Iterator[Fill]:
    """White behind each clue that a black line would strike through."""
    lines = (x.points for x in figure.under if isinstance(x, Stroke) and x.tone is Tone.BLACK)
    steps = [step for line in lines for step in pairwise(line)]
    for centre in compress(figure.cells, grid.values):
        detours = (math.dist(a, centre) + math.dist(centre, b) - math.dist(a, b) for a, b in steps)
        if min(detours, default=1) < 0.01:
            yield Fill(scale.path(around(centre, centre, _CLEARING)), 0)


def _label(label: Label, scale: Scale, font: Font, smallest: float) -> Text:
    (x, y), size = scale.point(*label.centre), max(smallest, _size_of(label, font) * scale.cell)
    drop = size * font.extent("8")[1] / 2
    return Text(x - font.width(label.text, size) / 2, y + drop, label.text, font, size)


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
