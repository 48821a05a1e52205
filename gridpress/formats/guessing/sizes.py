"""Grids that are not 9x9 in digits: the other sizes, and any size in other symbols.

Sixteen digits may as well be an id, and 36 cells a piece of a broken 9x9. So where nobody has
stated the size, a grid must show by its clues that it is one.
"""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from math import sqrt

from gridpress.formats.raw import CELLS, SIDE, SYMBOLS, RawGrid, spelled_grid
from gridpress.formats.stated import SIDES, UNSAID, Stated, spellings
from gridpress.grading.grade import solution_count

_NEAR = 2
"""Cells that a damaged grid may have lost or gained, and still be known by its size."""


def guessed_grid(cells: Sequence[str], rules: Stated, *, alone: bool) -> RawGrid | None:
    """The grid that the cells make, unless they are more likely something else.

    `alone` says that they have a line, a field or a block to themselves.
    """
    side, is_number = round(sqrt(len(cells))), "".join(cells).isdigit()
    missing = abs(side * side - len(cells))
    if missing and rules.side is None and (is_number or not alone or missing > _NEAR):
        return None
    grid = spelled_grid(cells, rules)
    if grid.cells.count("?") > (len(cells) // SIDE if rules.side or side >= SIDE else 0):
        return None
    if rules.side:
        return grid
    clues = set(grid.cells) - {".", "?"}
    if side not in rules.sides or len(clues) < min(side - 1, SIDE + 1):
        return None
    if side >= SIDE:
        # A long hash has a few zeros, and no other blank.
        is_hash = "".join(cells).isalnum() and grid.cells.count(".") < len(cells) // 5
        return None if is_hash and (grid.flaw or UNSAID.grid(grid.cells).clash()) else grid
    # Many pieces of a 9x9 obey the rules of a 4x4, and hardly any those of a 6x6.
    if grid.flaw or (doubt := _doubt(grid, sure=alone and not is_number and side > 4)) is None:
        return grid
    size = f"{len(cells)} cells, {CELLS} expected"
    return RawGrid(grid.cells, f"{size}; as `kind {side}x{side}`, {doubt}") if alone else None


def _doubt(small: RawGrid, *, sure: bool) -> str | None:
    grid = UNSAID.grid(small.cells)
    if (reason := grid.clash()) or sure or small.complete:
        return reason
    return None if solution_count(grid) == 1 else "it has no single solution"


def grids_in_words(words: Sequence[str], rules: Stated) -> list[RawGrid]:
    """The grids of a line, each in one word, or in a word for each cell or row."""
    sides, lengths = _sought(rules.side, rules.sides, rules.symbols is not None)
    sized = (w for w in words if len(w) in lengths and (len(set(w)) > 1 or w[0] in ".0"))
    grids = [grid for w in sized if (grid := guessed_grid(w, rules, alone=len(words) == 1))]
    if grids or not words or (len(words) < min(SIDES) ** 2 and len(words[0]) != len(words)):
        return grids
    fitting = (side for side in sides if side == len(words) or side * side <= len(words))
    return [grid for side in fitting for grid in _grouped(words, side, rules)]


@cache
def _sought(
    stated: int | None, sides: tuple[int, ...], with_classic: bool
) -> tuple[list[int], set[int]]:
    """The sizes to look for, and the lengths that a word may have, damaged or not."""
    ours = [side for side in sides if with_classic or side != SIDE]
    slack = stated // 2 if stated else _NEAR
    return ours, {side * side + more for side in ours for more in range(-slack, slack + 1)}


def _grouped(words: Sequence[str], side: int, rules: Stated) -> list[RawGrid]:
    known, count = spellings(rules.symbols, side), side * side
    runs: list[Sequence[str]] = []
    if len(words) >= count:
        runs += [list(run) for are_cells, run in groupby(words, known.__contains__) if are_cells]
    if len(words) == side and set(map(len, words)) == {side}:
        runs.append("".join(words))
    alone = len(runs) == 1 and len(runs[0]) >= len(words)
    # Four 6x6 grids are one 12x12, so a small grid is never cut out of a longer run.
    whole = [run for run in runs if len(run) == count or (side >= SIDE and len(run) % count == 0)]
    parts = (run[start : start + count] for run in whole for start in range(0, len(run), count))
    if whole and is_a_piece(sum(map(len, whole)), words):
        return []
    return [grid for part in parts if (grid := guessed_grid(part, rules, alone=alone))]


def is_a_piece(cell_count: int, words: Sequence[str]) -> bool:
    """Whether a reading leaves more cells over than a number, a date and a rating explain."""
    cells = (word in SYMBOLS or (len(word) <= 2 and word.isdigit()) for word in words)
    return sum(cells) - cell_count >= SIDE
