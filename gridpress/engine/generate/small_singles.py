"""Singles on a grid of up to 8x8 with no rules of its own, all of which fits into one `Lanes`.

Eight lanes hold the upper four rows, one for each digit, and the other eight hold the rest. The
method is that of `classic/singles.py`, with boxes two rows high.
"""

from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import (
    WIDTH,
    Lanes,
    load,
    load_from,
    merged,
    occupied,
    only,
    store_at,
    swapper,
)
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.puzzle.ratings import BOX_SINGLE, LINE_SINGLE, NAKED_SINGLE

_UPPER, _LOWER = 0x00FF, 0xFF00
_swap_8, _swap_4, _swap_2, _swap_1 = swapper(8), swapper(4), swapper(2), swapper(1)


@struct
class SmallGrid:
    cells: Row = array(WIDTH)
    """All that each lane has."""
    side: int
    """0 for a grid that is not such."""
    box_width: int
    row_ends: int
    box_ends: int
    """The last cell of each row, and of each box's upper row."""
    upper_rows: int
    """Those of the boxes."""


def set_small_grid(grid: SmallGrid, side: int, box_width: int) -> None:
    grid.side, grid.box_width = side, box_width
    for half, rows in enumerate((4, side - 4)):
        grid.cells[8 * half : 8 * half + side] = [(1 << rows * side) - 1] * side
    upper = [cell for cell in range(4 * side) if cell // side % 2 == 0]
    grid.row_ends = sum(1 << cell for cell in range(side - 1, 4 * side, side))
    grid.box_ends = sum(1 << cell for cell in upper[box_width - 1 :: box_width])
    grid.upper_rows = sum(1 << cell for cell in upper)


@inline
def _whole_runs(cells: Lanes, ends: int, length: int) -> Lanes:
    """Each run of this length, up to one of the `ends`, that has any of `cells`."""
    found = ((cells & ~ends) + (ends - (ends >> length - 1)) | cells) & ends
    return (found << 1) - (found >> length - 1)


@inline
def _whole_houses(grid: SmallGrid, cells: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The boxes, the columns and the rows that have any of `cells`."""
    side = grid.side
    pairs = (cells | cells >> side) & grid.upper_rows
    boxes = _whole_runs(pairs, grid.box_ends, grid.box_width)
    columns = (pairs | pairs >> 2 * side) & (1 << side) - 1
    columns |= _swap_8(columns)
    columns |= columns << 2 * side
    return boxes | boxes << side, columns | columns << side, _whole_runs(cells, grid.row_ends, side)


@inline
def _any_digit(cells: Lanes) -> Lanes:
    cells |= _swap_4(cells)
    cells |= _swap_2(cells)
    return cells | _swap_1(cells)


@inline
def _holding(values: Row, value: int) -> int:
    others = 0
    for first in range(0, 64, WIDTH):
        others |= occupied(load_from(values, first) ^ value) << first
    return ~others


@inline
def _in_lanes(grid: SmallGrid, cells: int, digits: int) -> Lanes:
    return (only(digits, cells) | only(digits << 8, cells >> 4 * grid.side)) & load(grid.cells)


@inline
def _singles(grid: SmallGrid, filled: Lanes, solution: Lanes, ceiling: int) -> Lanes:
    boxes, columns, rows = _whole_houses(grid, filled)
    blanks = load(grid.cells) & ~(_any_digit(filled) | solution)
    wrong = blanks & ~(boxes | columns | rows)
    boxes, columns, rows = _whole_houses(grid, wrong if ceiling >= LINE_SINGLE else blanks)
    if ceiling >= BOX_SINGLE:
        boxes = _whole_houses(grid, wrong)[0]
    doubtful = boxes & columns & rows
    return solution & ~(doubtful & _any_digit(wrong) if ceiling >= NAKED_SINGLE else doubtful)


@kernel
def fill_small(
    grid: SmallGrid, values: Row, clues: Row, full_grid: Row, ceiling: int, cells: int
) -> bool:
    """Whether singles up to this rating fill the set of cells. If not, `values` show how far."""
    solution = only(0, 0)
    for digit in range(grid.side):
        solution |= _in_lanes(grid, _holding(full_grid, digit + 1), 1 << digit)
    filled = solution & ~_in_lanes(grid, _holding(clues, 0), _UPPER)
    wanted = solution & _in_lanes(grid, cells, _UPPER)
    while True:
        new = _singles(grid, filled, solution, ceiling) & ~filled
        filled |= new
        if not occupied(wanted & ~filled):
            return True
        if not occupied(new):
            break
    known = merged(filled & only(_UPPER, -1)) | merged(filled & only(_LOWER, -1)) << 4 * grid.side
    for first in range(0, 64, WIDTH):
        store_at(values, first, load_from(full_grid, first) & only(known >> first, -1))
    return False
