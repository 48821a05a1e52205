"""Finds the nine columns of a grid in its nine rows, which may hold more than the grid."""

from collections.abc import Sequence

import gridpress
from gridpress.formats.entries import Choices
from gridpress.formats.grids import DIGITS, SIDE, SYMBOLS, Grid, grid_of_rows
from gridpress.formats.rows import Row

_SPACERS = (3, 7)
_WHICH_COLUMN = "give the number of the grid's first column with --column"


def readings(rows: Sequence[Row], choices: Choices) -> list[Grid]:
    """Every way to read the rows. There are several if an empty edge hides where the grid lies."""
    if choices.column_index is not None:
        return [_columns(rows, range(choices.column_index, choices.column_index + SIDE))]
    if not any(row.in_sheet for row in rows):
        return [_written_out(["".join(row.cells) for row in rows])]
    used = sorted({i for row in rows for i, cell in enumerate(row.cells) if cell in SYMBOLS})
    if not used:
        return [Grid("", "a grid with no cells")]
    if used[-1] - used[0] >= SIDE and _is_numbered([_cell(row, used[0]) for row in rows]):
        del used[0]
    first, last = used[0], used[-1]
    if last - first < SIDE:
        width = max(len(row.cells) for row in rows)
        starts = range(max(0, last - SIDE + 1), min(first, width - SIDE) + 1)
        return [_columns(rows, range(start, start + SIDE)) for start in starts]
    boxed = [first + offset for offset in range(SIDE + len(_SPACERS)) if offset not in _SPACERS]
    if last == boxed[-1] and set(used) <= set(boxed):
        return [_columns(rows, boxed)]
    return [Grid("", f"cells in {last - first + 1} columns, {SIDE} expected; {_WHICH_COLUMN}")]


def likeliest(grids: Sequence[Grid]) -> Grid:
    """The only reading, or the only one that is a proper puzzle."""
    if len(grids) > 1:
        grids = [
            grid for grid in grids if not grid.flaw and gridpress.count_solutions(grid.cells) == 1
        ]
    if len(grids) == 1:
        return grids[0]
    return Grid(
        "", f"empty cells hide the edge of this grid; write 0 in its blanks, or {_WHICH_COLUMN}"
    )


def _written_out(rows: list[str]) -> Grid:
    if all(len(row) == SIDE + 1 for row in rows) and _is_numbered([row[0] for row in rows]):
        rows = [row[1:] for row in rows]
    grid = grid_of_rows(rows)
    if all(len(row) >= 2 * SIDE for row in rows):
        return grid._replace(flaw=f"{grid.flaw}; if grids stand side by side, {_WHICH_COLUMN}")
    return grid


def _is_numbered(column: list[str]) -> bool:
    return column == list(DIGITS)


def _cell(row: Row, column: int) -> str:
    """A cell that is missing is a blank in a sheet, and a flaw anywhere else."""
    cell = row.cells[column] if column < len(row.cells) else ""
    return cell or ("." if row.in_sheet else "")


def _columns(rows: Sequence[Row], columns: Sequence[int]) -> Grid:
    return grid_of_rows([[cell for i in columns if (cell := _cell(row, i))] for row in rows])
