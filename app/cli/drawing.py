"""A grid drawn with box-drawing characters."""

import sys
from collections.abc import Mapping, Sequence

# Indexed by the arms that meet: 1 up, 2 down, 4 left, 8 right.
_JUNCTIONS = " ╵╷│╴┘┐┤╶└┌├─┴┬┼"
_PLAIN = str.maketrans("┌┬┐├┼┤└┴┘─│·", "+++++++++-|.")
_MARK = "*"


def draw_grid(
    cells: Sequence[str],
    boxes: Sequence[Sequence[int]],
    extra_houses: Mapping[str, Sequence[int]] | None = None,
) -> str:
    """Draw a puzzle or a solution, with boxes of any shape outlined.

    The cells of `extra_houses` are marked, and a last line names those houses.
    """
    marked = {cell for house in (extra_houses or {}).values() for cell in house}
    grid = _Grid(cells, boxes, marked)
    lines = []
    for row in range(grid.size + 1):
        if any(grid.wall_above(row, column) for column in range(grid.size)):
            lines.append(grid.rule(row))
        if row < grid.size:
            lines.append(grid.line(row))
    if extra_houses:
        lines.append(f"{_MARK} each digit once in {', '.join(extra_houses)}")
    drawing = "\n".join(lines)
    return drawing if (sys.stdout.encoding or "").lower() == "utf-8" else drawing.translate(_PLAIN)


class _Grid:
    """Walls get a row or a column of their own only where some box ends."""

    def __init__(
        self, cells: Sequence[str], boxes: Sequence[Sequence[int]], marked: set[int]
    ) -> None:
        self.size = size = len(boxes)
        width = max(map(len, cells))
        self._texts = [
            ("·" if symbol == "." else symbol).rjust(width) + (_MARK if cell in marked else " ")
            for cell, symbol in enumerate(cells)
        ]
        self._box_at = {divmod(cell, size): n for n, box in enumerate(boxes) for cell in box}
        self._walled = {
            column
            for column in range(size + 1)
            if any(self._wall_left(row, column) for row in range(size))
        }

    def wall_above(self, row: int, column: int) -> bool:
        return self._box_at.get((row - 1, column)) != self._box_at.get((row, column))

    def _wall_left(self, row: int, column: int) -> bool:
        return self._box_at.get((row, column - 1)) != self._box_at.get((row, column))

    def line(self, row: int) -> str:
        text = ""
        for column in range(self.size):
            if column in self._walled:
                text += "│ " if self._wall_left(row, column) else "  "
            text += self._texts[row * self.size + column]
        return text + "│"

    def rule(self, row: int) -> str:
        text = ""
        for column in range(self.size):
            stroke = "─" if self.wall_above(row, column) else " "
            if column in self._walled:
                text += self._junction(row, column) + stroke
            text += len(self._texts[0]) * stroke
        return text + self._junction(row, self.size)

    def _junction(self, row: int, column: int) -> str:
        up, down = self._wall_left(row - 1, column), self._wall_left(row, column)
        left, right = self.wall_above(row, column - 1), self.wall_above(row, column)
        return _JUNCTIONS[up + 2 * down + 4 * left + 8 * right]
