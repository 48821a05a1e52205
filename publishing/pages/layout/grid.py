"""A puzzle's grid, drawn from its constraints."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Fill, Line, Text, corners

NEWSPRINT_RULE = 0.35
"""The thinnest rule that newsprint holds is a third of a point."""
TINT = 0.12
"""Light enough to write on after newsprint's dot gain, and above KDP's least of 10%."""

# As shares of a cell: a symbol's type size and width where there is room, and at the very most.
_TYPE_SIZE, _FULLEST_TYPE_SIZE = 0.72, 0.76
_TYPE_WIDTH, _FULLEST_TYPE_WIDTH = 0.62, 0.72


def narrowest(grid: Grid, font: Font, type_size: float) -> float:
    """The least width at which symbols of this size do not crowd their cells."""
    return (
        grid.constraints.side
        * type_size
        / _share(grid, font, _FULLEST_TYPE_SIZE, _FULLEST_TYPE_WIDTH)
    )


def _share(grid: Grid, font: Font, size: float, width: float) -> float:
    return min(size, width / max(font.width(symbol, 1) for symbol in grid.alphabet))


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
    # The huge cells of a small grid would call for rules that blot the page.
    pitch = width / max(grid.constraints.side, 9)
    thin = max(thinnest, pitch / 52)
    # Boxes get nearly three times the weight, except where that would choke small cells.
    # A jigsaw's get more, as the eye cannot guess where they run.
    emphasis = 1.25 if grid.constraints.kind.has_regions else 1
    heavy = max(thin * 2, 0.95, emphasis * max(min(thin * 2.8, pitch / 10), pitch / 14))
    inset = heavy / 2
    cell = (width - heavy) / grid.constraints.side
    rules = _rules(grid.constraints, inset, cell, thin, heavy)
    frame = Line(corners(inset, inset, width - inset, width - inset), heavy, closed=True)
    tints = _tints(grid.constraints.shaded.union(shaded), grid.constraints.side, inset, cell)
    type_size = max(smallest, cell * _share(grid, font, _TYPE_SIZE, _TYPE_WIDTH))
    symbols = _symbols(grid, font, type_size, inset, cell)
    return Drawing(width, width, (*tints, *rules, frame, *symbols))


def _tints(cells: set[int], size: int, inset: float, cell: float) -> Iterator[Fill]:
    for index in sorted(cells):
        y, x = (inset + cell * step for step in divmod(index, size))
        yield Fill(corners(x, y, x + cell, y + cell), TINT)


def _symbols(grid: Grid, font: Font, size: float, inset: float, cell: float) -> Iterator[Text]:
    widths = {symbol: font.width(symbol, 1) for symbol in grid.alphabet}
    # All share a baseline, which puts the ink of the typical symbol in the middle of its cell.
    middles = sorted(sum(font.extent(symbol[0])) / 2 for symbol in grid.alphabet)
    drop = middles[len(middles) // 2] * size
    for index, symbol in enumerate(grid.printed()):
        if symbol:
            row, column = grid.constraints.cells[index]
            x = inset + (column + 0.5) * cell - widths[symbol] * size / 2
            yield Text(x, inset + (row + 0.5) * cell + drop, symbol, font, size)


@lru_cache(maxsize=64)
def _rules(
    constraints: Constraints, inset: float, cell: float, thin: float, heavy: float
) -> tuple[Line, ...]:
    return tuple(
        Line(
            tuple((inset + x * cell, inset + y * cell) for x, y in ends), heavy if divides else thin
        )
        for ends, divides in inner_rules(constraints)
    )


def inner_rules(constraints: Constraints) -> Iterator[tuple[list[tuple[int, int]], bool]]:
    """Each rule's two ends, as x and y in cells, and whether it runs between different boxes."""
    size, boxes = constraints.side, constraints.boxes
    box_of = {member: number for number, box in enumerate(boxes) for member in box}
    for upright in (False, True):
        along, across = (size, 1) if upright else (1, size)
        for line in range(1, size):
            beyond = [line * across + step * along for step in range(size)]
            start = 0
            for divides, run in groupby(box_of[each] != box_of[each - across] for each in beyond):
                end = start + len(list(run))
                yield [(line, step) if upright else (step, line) for step in (start, end)], divides
                start = end
