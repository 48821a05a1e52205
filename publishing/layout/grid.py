"""A puzzle's grid, drawn from its geometry."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from gridpress.geometry import geometry_of
from gridpress.notation import SYMBOLS
from publishing.drawing.fonts import Font
from publishing.drawing.page import Drawing, Line, Text, corners

NEWSPRINT_RULE = 0.35
"""The thinnest rule that newsprint holds is a third of a point."""

_DIGIT_SHARE = 0.72
"""The type size of a clue, as a share of its cell."""


@dataclass(frozen=True, slots=True)
class Grid:
    """What stands in the cells of a puzzle or of its answer."""

    kind: str
    cells: str
    symbols: tuple[str, ...] | None = None
    """What is printed for 1, 2, 3 and so on, if not the digits."""

    @property
    def size(self) -> int:
        return geometry_of(self.kind).size

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self.symbols or tuple(SYMBOLS[: self.size])

    def printed(self) -> list[str]:
        """What each cell shows, which is nothing for a blank."""
        shown = dict(zip(SYMBOLS, self.alphabet, strict=False)) | {".": ""}
        return [shown[cell] for cell in self.cells]


def draw_grid(
    grid: Grid,
    width: float,
    font: Font,
    *,
    thinnest: float = NEWSPRINT_RULE,
    smallest: float = 0,
) -> Drawing:
    """The grid, frame included, in a square. Rules and type keep above the given limits."""
    pitch = width / grid.size
    thin = max(thinnest, pitch / 52)
    # Boxes get nearly three times the weight, except where that would choke small cells.
    heavy = max(thin * 2, 0.95, min(thin * 2.8, pitch / 10), pitch / 14)
    inset = heavy / 2
    cell = (width - heavy) / grid.size
    rules = _rules(geometry_of(grid.kind).boxes, grid.size, inset, cell, thin, heavy)
    frame = Line(corners(inset, inset, width - inset, width - inset), heavy, closed=True)
    symbols = _symbols(grid, font, max(cell * _DIGIT_SHARE, smallest), inset, cell)
    return Drawing(width, width, (*rules, frame, *symbols))


def _symbols(grid: Grid, font: Font, size: float, inset: float, cell: float) -> Iterator[Text]:
    widths = {symbol: font.width(symbol, 1) for symbol in grid.alphabet}
    size = min(size, 0.8 * cell / max(widths.values()))
    # All share a baseline, which puts the ink of the typical symbol in the middle of its cell.
    middles = sorted(sum(font.extent(symbol[0])) / 2 for symbol in grid.alphabet)
    drop = middles[len(middles) // 2] * size
    columns = grid.size
    for index, symbol in enumerate(grid.printed()):
        if symbol:
            row, column = divmod(index, columns)
            x = inset + (column + 0.5) * cell - widths[symbol] * size / 2
            yield Text(x, inset + (row + 0.5) * cell + drop, symbol, font, size)


@lru_cache(maxsize=64)
def _rules(
    boxes: Sequence[Sequence[int]], size: int, inset: float, cell: float, thin: float, heavy: float
) -> tuple[Line, ...]:
    """The inner rules: heavy wherever the cells on either side lie in different boxes."""
    box_of = {member: number for number, box in enumerate(boxes) for member in box}
    lines = []
    for upright in (False, True):
        along, across = (size, 1) if upright else (1, size)
        for line in range(1, size):
            beyond = [line * across + step * along for step in range(size)]
            start = 0
            for divides, run in groupby(box_of[each] != box_of[each - across] for each in beyond):
                end = start + len(list(run))
                ends = [(inset + step * cell, inset + line * cell) for step in (start, end)]
                points = tuple((y, x) if upright else (x, y) for x, y in ends)
                lines.append(Line(points, heavy if divides else thin))
                start = end
    return tuple(lines)
