"""Grids and pages in characters: for a terminal, and for systems that set their own type."""

from collections.abc import Sequence

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.rules.rule import Mark
from gridpress.puzzle.shapes import Cells
from publishing.pages.layout.copy import Answer, Copy
from publishing.pages.layout.figure import shown
from publishing.pages.layout.text import stars_for

# A pen has a character for each set of arms that meet: 1 up, 2 down, 4 left, 8 right.
# Its last two are the white dot and the black.
BOX_DRAWING = " ╵╷│╴┘┐┤╶└┌├─┴┬┼○●"
ASCII = " |||-+++-+++-+++o*"
MARK = "*"
_BRACKETS = {"odd": "()", "even": "[]"}
_LETTERS = {"bar": "=", "x": "X", "v": "V"}
_SIGNS = {(0, 1): ">", (0, -1): "<", (1, 0): "v", (-1, 0): "^"}


def outline(
    cells: Sequence[str], constraints: Constraints, pen: str, prize: Cells = ()
) -> list[str]:
    """The lines of a framed grid with boxes of any shape. A mark follows each shaded cell.

    Signs, dots and letters stand between their cells. Round brackets are odd, and square ones even.
    """
    grid = _Outline(cells, constraints, pen, prize)
    lines = []
    for row in range(grid.size):
        if grid.between or any(grid.wall_above(row, column) for column in range(grid.size)):
            lines.append(grid.rule(row))
        lines.append(grid.line(row))
    return [line.rstrip() for line in (*lines, grid.rule(grid.size))]


def listed_rules(constraints: Constraints) -> list[str]:
    """What the outline cannot show, as in `11 = r1c1 + r2c1` and `thermo: r1c1 r1c2 r2c3`."""
    name, drawn = constraints.cell_name, set(_drawn(constraints).values())
    lines = [f"{cage.sum:2} = {' + '.join(map(name, cage.cells))}" for cage in constraints.cages]
    for cells, mark, total in (mark for mark in constraints.marks if mark not in drawn):
        if total is None:
            lines.append(f"{mark}: {' '.join(map(name, cells))}")
        else:
            lines.append(f"{mark} {total}: {name(cells[0])}-{name(cells[-1])}")
    return lines


def _drawn(constraints: Constraints) -> dict[frozenset[int], Mark]:
    """The marks that have a character, by their cells. A place has room for one."""
    known = {*_BRACKETS, *_LETTERS, "white", "black", "greater"}
    return {frozenset(mark.cells): mark for mark in constraints.marks if mark.mark in known}


class _Outline:
    """Walls get a row or a column of their own only where some box ends, or marks need one."""

    def __init__(
        self, cells: Sequence[str], constraints: Constraints, pen: str, prize: Cells
    ) -> None:
        self.size = size = constraints.side
        places, shaded = constraints.cells, constraints.shaded.union(prize)
        self._pen, self._upright, self._level = pen, pen[1 + 2], pen[4 + 8]
        self.between: dict[tuple[float, float], str] = {}
        """By the row and column halfway between two cells."""
        brackets = {}
        for mark in _drawn(constraints).values():
            if mark.mark in _BRACKETS:
                brackets[mark.cells[0]] = _BRACKETS[mark.mark]
                continue
            (row, column), (to_row, to_column) = (places[cell] for cell in mark.cells)
            sign = _SIGNS[to_row - row, to_column - column]
            dots = _LETTERS | {"white": pen[-2], "black": pen[-1]}
            self.between[(row + to_row) / 2, (column + to_column) / 2] = dots.get(mark.mark, sign)
        width = max(map(len, cells))
        self._texts = {
            places[cell]: symbol.rjust(width).join(
                brackets.get(cell, "  ") if brackets else ("", "")
            )
            + (MARK if cell in shaded else " ")
            for cell, symbol in enumerate(cells)
        }
        self._width = len(self._texts[0, 0])
        self._box_at = {places[cell]: n for n, box in enumerate(constraints.boxes) for cell in box}
        self._walled = {
            column
            for column in range(size + 1)
            if self.between or any(self._wall_left(row, column) for row in range(size))
        }

    def wall_above(self, row: int, column: int) -> bool:
        return self._box_at.get((row - 1, column)) != self._box_at.get((row, column))

    def _wall_left(self, row: int, column: int) -> bool:
        return self._box_at.get((row, column - 1)) != self._box_at.get((row, column))

    def line(self, row: int) -> str:
        text = ""
        for column in range(self.size + 1):
            if column in self._walled:
                wall = self._upright if self._wall_left(row, column) else " "
                text += self.between.get((row, column - 0.5), wall) + " "
            text += self._texts.get((row, column), " " * self._width)
        return text

    def rule(self, row: int) -> str:
        text = ""
        for column in range(self.size):
            stroke = self._level if self.wall_above(row, column) else " "
            if column in self._walled:
                text += self._junction(row, column) + stroke
            text += self.between.get((row - 0.5, column), stroke).ljust(self._width, stroke)
        return text + self._junction(row, self.size)

    def _junction(self, row: int, column: int) -> str:
        up, down = self._wall_left(row - 1, column), self._wall_left(row, column)
        left, right = self.wall_above(row, column - 1), self.wall_above(row, column)
        return self._pen[up + 2 * down + 4 * left + 8 * right]


def plain_text(puzzles: Sequence[Copy], answers: Sequence[Answer]) -> str:
    """The paper's name heads the first puzzle, and its credit ends the page."""
    parts = []
    for place, copy in enumerate(puzzles):
        stars = "*" * stars_for(copy.level) if copy.level else ""
        heading = [
            "" if place else copy.name,
            f"{copy.title} {copy.number}",
            copy.byline,
            *(() if place else copy.dates[:1]),
            f"{copy.level_name} {stars}",
        ]
        parts += [
            "\n".join(filter(None, map(str.strip, heading))),
            plain_grid(copy.grid) if copy.grid else "",
            copy.shading_key if copy.grid and _is_shaded(copy.grid) else "",
            copy.rules,
        ]
    parts += [f"{answer.caption}\n{plain_grid(answer.grid)}" for answer in answers]
    parts += [copy.credit for copy in puzzles[:1]]
    return "\n\n".join(filter(None, parts)) + "\n"


def _is_shaded(grid: Grid) -> bool:
    return bool(grid.constraints.shaded or grid.prize)


def plain_grid(grid: Grid) -> str:
    """Boxes of any shape are parted by lines, and a shaded cell is followed by an asterisk."""
    width, constraints = max(map(len, grid.alphabet)), shown(grid)
    cells = [symbol.rjust(width) for symbol in grid.printed(".")]
    lines = outline(cells, constraints, ASCII, grid.prize)
    # A samurai needs its frame, to show where it has gaps.
    if len(constraints.kind.grids) == 1:
        lines = [line[2:-1].removesuffix("-").rstrip() for line in lines[1:-1]]
    return "\n\n".join("\n".join(part) for part in (lines, listed_rules(constraints)) if part)
