"""A samurai, as its 369 cells, as 21 by 21 with its gaps, or as its five grids."""

from collections.abc import Iterable, Sequence
from itertools import groupby, permutations

from gridpress.formats.entries import Stated, spellings
from gridpress.formats.findings import CELLS, SIDE, RawGrid, cell_name
from gridpress.puzzle.kinds import KINDS

SAMURAI = KINDS["samurai"]
WIDTH = SAMURAI.side
SHORTEST = SAMURAI.cell_count - SIDE
"""A word of fewer characters is not even a damaged samurai."""

_COLUMNS = [[column for at, column in SAMURAI.cells if at == row] for row in range(WIDTH)]
_GRIDS = [SAMURAI.block(*corner, SIDE, SIDE) for corner in SAMURAI.grids.values()]
_CORNERS = [
    [(one.index(cell), _GRIDS[-1].index(cell)) for cell in one if cell in _GRIDS[-1]]
    for one in _GRIDS[:-1]
]
"""For each outer grid, where the cells of its shared box are in it and in the middle grid."""
_GAPS = ("#", "-1")
_PIECES = WIDTH + 12
"""The words that its rows make, where spaces fill the gaps."""


def may_be_samurai(rules: Stated) -> bool:
    return rules.kind in (None, SAMURAI.name) and SIDE in rules.sides


def samurai_of_cells(cells: Sequence[str], rules: Stated) -> RawGrid | None:
    """None unless their number and their symbols are about right."""
    if not may_be_samurai(rules):
        return None
    if len(cells) == WIDTH * WIDTH:
        rows = [cells[start : start + WIDTH] for start in range(0, len(cells), WIDTH)]
        return samurai_of_rows(rows, rules)
    if len(cells) == len(_GRIDS) * CELLS:
        text = _standard(cells, rules)
        five = [RawGrid(text[start : start + CELLS]) for start in range(0, len(text), CELLS)]
        return None if "?" in text else samurai_of_grids(five, rules)
    return _spelled(cells, rules) if abs(len(cells) - SAMURAI.cell_count) <= SIDE else None


def samurai_of_rows(rows: Sequence[Sequence[str]], rules: Stated) -> RawGrid | None:
    """Each row has its gaps left out, or filled with blanks."""
    if len(rows) != WIDTH:
        return RawGrid("", f"{len(rows)} rows, but a samurai has {WIDTH}")
    known, cells = spellings(rules.symbols, SIDE), list[str]()
    for number, (row, columns) in enumerate(zip(rows, _COLUMNS, strict=True)):
        if len(row) == len(columns):
            cells += row
            continue
        if len(row) != WIDTH:
            cause = f"has {len(row)} cells, {len(columns)} expected"
            return RawGrid("", f"row {number + 1} of the samurai {cause}")
        for column, cell in enumerate(row):
            if column in columns:
                cells.append(cell)
            elif cell not in _GAPS and known.get(cell) != "." and not _is_a_note(cell):
                where = cell_name(number * WIDTH + column, WIDTH)
                return RawGrid("", f"{cell[:40]!r} in {where}, where a samurai has a gap")
    return _spelled(cells, rules)


def _is_a_note(field: str) -> bool:
    """The gaps of a sheet are a natural place for a title."""
    return len(field) > 2 and not field.isdigit()


def _standard(cells: Sequence[str], rules: Stated) -> str:
    # Beside -1, a 0 may well be a clue.
    known = spellings(rules.symbols, SIDE) | ({} if "0" in cells else {"-1": "."})
    return "".join([known.get(cell, "?") for cell in cells])


def _spelled(cells: Sequence[str], rules: Stated) -> RawGrid | None:
    text = _standard(cells, rules)
    if text.count("?") > SIDE or len(set(text)) == 1:
        return None
    if len(text) != SAMURAI.cell_count:
        return RawGrid(text, f"{len(text)} cells, but a samurai has {SAMURAI.cell_count}")
    if (cell := text.find("?")) >= 0:
        where = f"{cells[cell][:40]!r} in {SAMURAI.cell_name(cell)}"
        return RawGrid(text, f"{where} is neither a digit nor a blank")
    return RawGrid(text, None, rules)


def samurais_in_words(words: Sequence[str], rules: Stated) -> list[RawGrid]:
    """Those of a line, each in one word, in a word for each row, or in even groups of cells."""
    runs: Iterable[Sequence[str]] = [word for word in words if len(word) >= SHORTEST]
    in_rows = len(words) == WIDTH or (len(words) == _PIECES and len(words[0]) == SIDE)
    if not runs and in_rows and max(map(len, words)) <= WIDTH:
        runs = ["".join(words)]
    elif not runs:
        groups = ("".join(run) for size, run in groupby(words, len) if size in (1, 3, SIDE))
        runs = (run for run in groups if len(run) in (SAMURAI.cell_count, WIDTH * WIDTH))
    return [grid for run in runs if (grid := samurai_of_cells(run, rules))]


def samurai_of_grids(
    five: Sequence[RawGrid], rules: Stated, answers: Sequence[str | None] = ()
) -> RawGrid | None:
    """None for five puzzles of their own. With `answers` to the five, the samurai's answer."""
    if not may_be_samurai(rules) or any(grid.flaw or len(grid.cells) != CELLS for grid in five):
        return None
    orders = [order for order in permutations(range(len(_GRIDS))) if _fits(five, order, rules)]
    if len(orders) > 1:  # Shared boxes with no clue fit anywhere.
        orders = [order for order in orders if order[:-1] == tuple(sorted(order[:-1]))] or orders
    if not orders:
        cause = "the five grids of this samurai do not agree in their shared boxes"
        return RawGrid("", cause) if rules.kind else None
    if len(orders) > 1:
        return RawGrid("", "the shared boxes do not show how the five grids lie; give 21 rows")
    cells: dict[int, str] = {}
    for place, number in zip(_GRIDS, orders[0], strict=True):
        answer = answers[number] if answers else None
        cells.update(zip(place, answer or five[number].cells, strict=True))
    return RawGrid("".join(cells[cell] for cell in sorted(cells)), None, rules)


def _fits(five: Sequence[RawGrid], order: Sequence[int], rules: Stated) -> bool:
    *outer, middle = (five[number].cells for number in order)
    pairs = [
        (grid[own], middle[shared])
        for grid, corner in zip(outer, _CORNERS, strict=True)
        for own, shared in corner
    ]
    agree = all(one == other for one, other in pairs)
    return agree and (rules.kind is not None or set(pairs) != {(".", ".")})
