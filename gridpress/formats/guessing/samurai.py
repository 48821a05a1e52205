"""Grids that overlap: as their cells, or as a square with gaps. A samurai also as its five grids.

A butterfly has the cells of a 12x12, so it is read only if its kind is stated.
"""

from collections.abc import Iterable, Sequence
from itertools import groupby, permutations

from gridpress.formats.entries import Stated, Unread
from gridpress.formats.findings import (
    CELLS,
    CLASSIC,
    SIDE,
    RawGrid,
    Sighting,
    columns_of,
    grid_of,
    grid_of_rows,
    spellings,
)
from gridpress.puzzle.kinds import KINDS, Kind

SAMURAI = KINDS["samurai"]
WIDTH = SAMURAI.side
SHORTEST = KINDS["butterfly"].cell_count - SIDE
"""A word of fewer characters is not even a damaged one."""

_GRIDS = [SAMURAI.block(*corner, SIDE, SIDE) for corner in SAMURAI.grids.values()]
_CORNERS = [CLASSIC.block(top, left, 3, 3) for top in (0, 6) for left in (0, 6)]
_FEWEST_SHARED_CLUES = 3
_PIECES = WIDTH + 12
"""The words that its rows make, where spaces fill the gaps."""


def _shapes(rules: Stated) -> list[Kind]:
    """Those with several grids that a puzzle may have."""
    shapes = [rules.shape] if rules.shape else [SAMURAI, KINDS["twodoku"]]
    return [each for each in shapes if len(each.grids) > 1 and SIDE in rules.sides]


def may_be_samurai(rules: Stated) -> bool:
    return SAMURAI in _shapes(rules)


def shape_with(rows: int, rules: Stated) -> Kind | None:
    return next((shape for shape in _shapes(rules) if shape.side == rows), None)


def samurai_of_cells(cells: Sequence[str], rules: Stated) -> RawGrid | None:
    """None unless their number and their symbols are about right."""
    if len(cells) == len(_GRIDS) * CELLS:
        five = [grid_of(cells[at : at + CELLS], rules) for at in range(0, len(cells), CELLS)]
        return samurai_of_grids(five, rules)
    for shape in _shapes(rules):
        if len(cells) == (side := shape.side) ** 2:
            return samurai_of_rows([cells[at : at + side] for at in range(0, side**2, side)], rules)
        # A twodoku is nearly as long as a 12x12, or as two classics.
        if abs(len(cells) - shape.cell_count) <= (SIDE if rules.kind or shape is SAMURAI else 0):
            return _if_meant(grid_of(cells, rules, shape))
    return None


def samurai_of_rows(rows: Sequence[Sequence[str]], rules: Stated) -> RawGrid | None:
    """Each has its gaps left out, or filled with blanks."""
    shape = shape_with(len(rows), rules) or SAMURAI
    known, bare = spellings(rules.symbols, SIDE) | {"#": ".", "-1": "."}, list(rows)
    for number, (row, columns) in enumerate(zip(rows, columns_of(shape), strict=True)):
        if len(row) == shape.side:
            bare[number] = [row[column] for column in columns]
            for column, cell in enumerate(row):
                is_a_title = len(cell) > 2 and not cell.isdigit()  # A natural place for one.
                if column not in columns and known.get(cell) != "." and not is_a_title:
                    where = f"r{number + 1}c{column + 1}"
                    return RawGrid("", f"{cell[:40]!r} in {where}, where a {shape.name} has a gap")
    return _if_meant(grid_of_rows(bare, rules, shape))


def _if_meant(grid: RawGrid) -> RawGrid | None:
    is_decoration = len(set(grid.cells)) == 1 and grid.rules.own is None
    return None if grid.cells.count("?") > SIDE or is_decoration else grid


def samurais_in_words(words: Sequence[str], rules: Stated) -> list[RawGrid]:
    """Those of a line, each in one word, in a word for each row, or in even groups of cells."""
    runs: Iterable[Sequence[str]] = [word for word in words if len(word) >= SHORTEST]
    in_rows = len(words) == WIDTH or (len(words) == _PIECES and len(words[0]) == SIDE)
    if not runs and in_rows and max(map(len, words)) <= WIDTH:
        runs = ["".join(words)]
    elif not runs:
        groups = ("".join(run) for size, run in groupby(words, len) if size in (1, 3, SIDE))
        sizes = [size for shape in _shapes(rules) for size in (shape.cell_count, shape.side**2)]
        runs = (run for run in groups if len(run) in sizes)
    return [grid for run in runs if (grid := samurai_of_cells(run, rules))]


def samurai_of_grids(five: Sequence[RawGrid], rules: Stated) -> RawGrid | None:
    """They may come in any order. None for puzzles of their own."""
    are_sound = [not grid.flaw and len(grid.cells) == CELLS for grid in five] == [True] * 5
    if not are_sound or not may_be_samurai(rules):
        return None
    cells = [grid.cells for grid in five]
    orders = [order for order in permutations(range(5)) if _fits([cells[i] for i in order], rules)]
    # Shared boxes with no clue fit anywhere.
    orders = [order for order in orders if order[:-1] == tuple(sorted(order[:-1]))] or orders
    if not orders:
        cause = "the five grids of this samurai do not agree in their shared boxes"
        return RawGrid("", cause) if rules.kind else None
    if len(orders) > 1:
        return RawGrid("", "the shared boxes do not show how the five grids lie; give 21 rows")
    placed = zip(_GRIDS, (cells[number] for number in orders[0]), strict=True)
    whole = dict(pair for place, grid in placed for pair in zip(place, grid, strict=True))
    return RawGrid("".join(whole[cell] for cell in sorted(whole)), None, rules)


def _corner(cells: str, number: int) -> str:
    return "".join(cells[cell] for cell in _CORNERS[number])


def _fits(five: Sequence[str], rules: Stated) -> bool:
    """Whether the last grid has a corner box of each of the others."""
    shared = [_corner(five[-1], number) for number in range(4)]
    agree = all(_corner(five[number], 3 - number) == box for number, box in enumerate(shared))
    return agree and (rules.kind is not None or set("".join(shared)) != {"."})


def joined(several: Sequence[Sighting]) -> list[Sighting]:
    """A few grids that may be the parts of one puzzle: that, or a note on each that overlaps."""
    rules, left = several[0].grid.rules, tuple(each for part in several for each in part.unread)
    answers = [RawGrid(each.answer or each.grid.cells) for each in several]
    if whole := samurai_of_grids([each.grid for each in several], rules):
        answer = samurai_of_grids(answers, rules) if any(x.answer for x in several) else None
        return [Sighting(several[0].place, whole, answer and answer.cells, unread=left)]
    grids = {index: grid.cells for index, grid in enumerate(answers) if len(grid.cells) == CELLS}
    shared = [
        (one, other, SIDE - box.count("."))
        for one, other in permutations(grids, 2)
        for corner in (0, 1)
        if (box := _corner(grids[one], corner)) == _corner(grids[other], 3 - corner)
    ]
    if sum(clues for *_, clues in shared) < _FEWEST_SHARED_CLUES:
        return list(several)
    parts = {index for *pair, _ in shared for index in pair}
    what = "two grids share a box" if len(parts) == 2 else "grids share their corner boxes"
    note = Unread(what, None, True, "{@every_grid} takes each as a puzzle of its own")
    return [x._replace(unread=(note,)) if i in parts else x for i, x in enumerate(several)]
