"""Python's side of making a killer: the style of its cages by level, and reading them out."""

from gridpress.engine.generate.cages import Caging
from gridpress.engine.runtime.structs import allocate
from gridpress.engine.tables import Tables
from gridpress.generating.request import Request
from gridpress.grading.levels import level_of
from gridpress.grading.techniques import Technique
from gridpress.puzzle.cages import Cage
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.symmetry import images

# By level: the merges before a layout is first graded, and the most cells of a merged cage.
_STYLES = {
    "beginner": (0, 4),
    "easy": (2, 4),
    "medium": (6, 5),
    "hard": (8, 6),
    "expert": (7, 7),
    "diabolical": (12, 7),
}


def caging_for(request: Request, tables: Tables) -> Caging:
    caging, ways = allocate(Caging), images(request.symmetry, kind_named(request.kind))
    caging.image_count = len(ways)
    for row, image in zip(caging.images, ways, strict=False):
        row[:] = image
    merges, caging.largest = _STYLES[level_of(request.ratings[0]).name]
    caging.merges = merges // len(ways)
    if request.tenths[1] < Technique.WIDE_RULE_OF_45.lowest:
        tables.sums.area_count = tables.house_count  # No solve could use the wider ones.
    return caging


def cages_from(cage_of: bytes, solution: bytes) -> tuple[Cage, ...]:
    cells: list[list[int]] = [[] for _ in range(max(cage_of) + 1)]
    totals = [0] * len(cells)
    for cell, cage in enumerate(cage_of):
        cells[cage].append(cell)
        totals[cage] += solution[cell]
    return tuple(map(Cage, map(tuple, cells), totals))
