"""A line that may be a row of a grid, and how such lines can lie as grids."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from gridpress.formats.entries import Place


class HeldLine(NamedTuple):
    place: Place
    text: str
    cells: Sequence[str] = ()
    """Empty for a frame or a blank line."""
    in_sheet: bool = False
    notes: tuple[tuple[int, str], ...] = ()
    """The fields of a sheet's row that are no cells, by column. They are empty in `cells`."""

    @property
    def is_row(self) -> bool:
        return any(self.cells)


def span(lines: Sequence[HeldLine]) -> int:
    """The columns from the first cell to the last."""
    used = [column for line in lines for column, cell in enumerate(line.cells) if cell]
    return max(used) - min(used) + 1 if used else 0


def numbers_the_columns(row: HeldLine, side: int) -> bool:
    return any([*filter(None, row.cells)] == [*map(str, range(n, n + side))] for n in (0, 1))


def layout(lines: Sequence[HeldLine], side: int) -> list[list[HeldLine]]:
    """The rows of each grid, if the lines are whole grids with evenly placed gaps."""
    indices = [index for index, line in enumerate(lines) if line.is_row]
    if lines[indices[0]].in_sheet:
        # An empty row of a sheet may be a row with no clue.
        for rows in (lines, lines[indices[0] : indices[-1] + 1]):
            if len(with_fields := [row for row in rows if row.in_sheet]) == side:
                return [with_fields]
    grids = [indices[start : start + side] for start in range(0, len(indices), side)]
    if len(indices) % side or not all(map(_is_even, grids)):
        return []
    return [[lines[index] for index in grid] for grid in grids]


def _is_even(indices: Sequence[int]) -> bool:
    steps = [after - before for before, after in pairwise(indices)]
    return steps == steps[::-1]


def ways_to_read(rows: Sequence[HeldLine], side: int) -> list[list[str]]:
    """Every way to read the rows. There are several if an empty edge hides where a grid lies."""
    if not all(row.in_sheet for row in rows):
        even = all(len(row.cells) == side for row in rows)
        return [[cell for row in rows for cell in row.cells]] if even else []
    used = [column for row in rows for column, cell in enumerate(row.cells) if cell]
    width = max(side, *(len(row.cells) for row in rows))
    padded = [[*row.cells, *[""] * width] for row in rows]
    for row, fields in zip(rows, padded, strict=True):
        for column, note in row.notes:
            fields[column] = note
    starts = range(max(0, max(used) - side + 1), min(*used, width - side) + 1)
    return [[cell or "." for row in padded for cell in row[at : at + side]] for at in starts]


def parted(lines: Sequence[HeldLine]) -> list[list[HeldLine]]:
    stretches = [list(group) for _, group in groupby(lines, lambda line: line.is_row)]
    widest = max((len(each) for each in stretches[1:-1] if not each[0].is_row), default=0)
    parts: list[list[HeldLine]] = [[]]
    for number, stretch in enumerate(stretches, 1):
        parts[-1] += stretch
        if 1 < number < len(stretches) and not stretch[0].is_row and len(stretch) == widest:
            parts.append([])
    return parts
