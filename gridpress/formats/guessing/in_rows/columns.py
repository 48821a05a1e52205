"""Finds the nine columns of a grid in its nine rows, which may hold more than the grid."""

from collections.abc import Iterator, Sequence

from gridpress.errors import GridpressError
from gridpress.formats.entries import Choices, Stated
from gridpress.formats.findings import CLASSIC_CELLS, SIDE, RawGrid, grid_of_rows
from gridpress.formats.guessing.in_rows.rows import RULERS, Row
from gridpress.grading.grade import solution_count

BETWEEN_SPACERS = (0, 1, 2, 4, 5, 6, 8, 9, 10)
"""The rows or columns of a grid that has an empty one between its boxes."""

_WHICH_COLUMN = "give the number of the grid's first column with `column`"


def readings(rows: Sequence[Row], choices: Choices) -> list[RawGrid]:
    """Every way to read the rows. There are several if an empty edge hides where the grid lies."""
    if choices.column_index is not None:
        return [_columns(rows, range(choices.column_index, choices.column_index + SIDE))]
    if not any(row.in_sheet for row in rows):
        return [_written_out(["".join(row.cells) for row in rows])]
    used = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell in CLASSIC_CELLS})
    if not used:
        return [RawGrid("", "a grid with no cells")]
    width = max(len(row.cells) for row in rows)
    windows = list(_windows(used, width))
    if len(used) > 1 and "".join(_cell(row, used[0]) for row in rows) in RULERS:
        windows += (window for window in _windows(used[1:], width) if used[0] not in window)
    if not windows:
        span = used[-1] - used[0] + 1
        return [RawGrid("", f"cells in {span} columns, {SIDE} expected; {_WHICH_COLUMN}")]
    return [_columns(rows, window) for window in windows]


def _windows(used: list[int], width: int) -> Iterator[list[int]]:
    """Nine columns, next to each other or in threes, that hold all the used ones."""
    offsets = range(SIDE) if used[-1] - used[0] < SIDE else BETWEEN_SPACERS
    for start in range(max(0, used[-1] - offsets[-1]), min(used[0] + 1, width - offsets[-1])):
        window = [start + offset for offset in offsets]
        if set(used) <= set(window):
            yield window


def likeliest(grids: Sequence[RawGrid], rules: Stated) -> RawGrid:
    """The only reading, or the only one that is a proper puzzle."""
    if len(grids) > 1:
        grids = [grid for grid in grids if not grid.flaw and _is_proper(grid, rules)]
    if len(grids) == 1:
        return grids[0]
    return RawGrid(
        "", f"empty cells hide the edge of this grid; write 0 in its blanks, or {_WHICH_COLUMN}"
    )


def _is_proper(grid: RawGrid, rules: Stated) -> bool:
    try:
        return solution_count((grid.rules or rules).grid(grid.cells)) == 1
    except GridpressError:  # The search reached its limit, or the rules fit no such grid.
        return False


def _written_out(rows: list[str]) -> RawGrid:
    if all(len(row) == SIDE + 1 for row in rows) and "".join(row[0] for row in rows) in RULERS:
        rows = [row[1:] for row in rows]
    grid = grid_of_rows(rows)
    if all(len(row) >= 2 * SIDE for row in rows):
        return grid._replace(flaw=f"{grid.flaw}; if grids stand side by side, {_WHICH_COLUMN}")
    return grid


def _cell(row: Row, column: int) -> str:
    """A cell that is missing is a blank in a sheet, and a flaw anywhere else."""
    cell = row.cells[column] if column < len(row.cells) else ""
    return cell or ("." if row.in_sheet else "")


def _columns(rows: Sequence[Row], columns: Sequence[int]) -> RawGrid:
    return grid_of_rows([[cell for i in columns if (cell := _cell(row, i))] for row in rows])
