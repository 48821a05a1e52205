"""A grid drawn in characters, for a terminal or a text file."""

from collections.abc import Sequence

from gridpress.puzzle.constraints import Constraints

# A pen has a character for each set of arms that meet: 1 up, 2 down, 4 left, 8 right.
BOX_DRAWING = " ╵╷│╴┘┐┤╶└┌├─┴┬┼"
ASCII = " |||-+++-+++-+++"
MARK = "*"


def outline(cells: Sequence[str], constraints: Constraints, pen: str) -> list[str]:
    """The lines of a framed grid with boxes of any shape. A mark follows each shaded cell."""
    grid = _Outline(cells, constraints, pen)
    lines = []
    for row in range(grid.size):
        if any(grid.wall_above(row, column) for column in range(grid.size)):
            lines.append(grid.rule(row))
        lines.append(grid.line(row))
    return [*lines, grid.rule(grid.size)]


class _Outline:
    """Walls get a row or a column of their own only where some box ends."""

    def __init__(self, cells: Sequence[str], constraints: Constraints, pen: str) -> None:
        self.size = size = constraints.side
        boxes, marked = constraints.boxes, constraints.shaded
        self._pen, self._upright, self._level = pen, pen[1 + 2], pen[4 + 8]
        width = max(map(len, cells))
        self._texts = [
            symbol.rjust(width) + (MARK if cell in marked else " ")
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
                text += self._upright + " " if self._wall_left(row, column) else "  "
            text += self._texts[row * self.size + column]
        return text + self._upright

    def rule(self, row: int) -> str:
        text = ""
        for column in range(self.size):
            stroke = self._level if self.wall_above(row, column) else " "
            if column in self._walled:
                text += self._junction(row, column) + stroke
            text += len(self._texts[0]) * stroke
        return text + self._junction(row, self.size)

    def _junction(self, row: int, column: int) -> str:
        up, down = self._wall_left(row - 1, column), self._wall_left(row, column)
        left, right = self.wall_above(row, column - 1), self.wall_above(row, column)
        return self._pen[up + 2 * down + 4 * left + 8 * right]
