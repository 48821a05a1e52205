"""Finds the grids in a run of rows, frames and blank lines.

The run is spelled as a string of `LineShape`s, and a grid is a pattern in it. A grid may never end
where its rows go on, so a lost row spoils one grid and does not shift all those after it.
"""

import re
from collections.abc import Iterator, Sequence

from gridpress.formats.entries import Choices, Refusal
from gridpress.formats.findings import CELLS, SIDE, Finding, Prose, grid_of, grid_of_rows, sighting
from gridpress.formats.guessing.in_rows.columns import BETWEEN_SPACERS, likeliest, readings
from gridpress.formats.guessing.in_rows.rows import LineShape, Row

_MORE_TO_COME = ">"
_LONGEST_RUN = 1000
_MARGIN = 100


def _grid_pattern(row: str, gap: str) -> re.Pattern[str]:
    # Grids may follow each other with nothing between them, if they come out even.
    solid = rf"{row}{{9}}(?=(?:{row}{{9}})*(?!R)|{row}*{_MORE_TO_COME})"
    banded = rf"{row}{{3}}({gap}+){row}{{3}}\1{row}{{3}}(?=(?:{row}{{3}})?(?!R))"
    ruled = rf"{row}({gap}+){row}(?:\2{row}){{7}}(?!R)"
    uneven = rf"{row}(?:[f_]*{row}){{8}}(?=[f_E]*(?:$|__|f_|_f))"
    return re.compile("|".join((solid, banded, ruled, uneven)))


_GRID = _grid_pattern("[R?]", "[Ef_]")
_GRID_WITH_EMPTY_ROWS = _grid_pattern("[R?E]", "[f_]")
_BANDS_WITH_EMPTY_ROWS = re.compile("(?:[R?E]{3}E){2}[R?E]{3}(?=(?:[R?E]{3})?(?!R))")
_NEXT_ROW = re.compile("[R?]")
_NEXT_START = re.compile("(?<!R)[R?]")


class Blocks:
    """Gathers rows, and gives up their grids when the run ends or grows long."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._rows: list[Row] = []

    def add(self, row: Row) -> list[Finding]:
        gap = row.shape not in (LineShape.ROW, LineShape.ODD)
        if gap and [each.shape for each in self._rows[-SIDE:]] == [row.shape] * SIDE:
            return []
        self._rows.append(row)
        if len(self._rows) < _LONGEST_RUN:
            return []
        run = _Run(self._rows, self._choices, _MORE_TO_COME)
        findings = list(run.read(until=_LONGEST_RUN - _MARGIN))
        self._rows = self._rows[run.position :]
        return findings

    def end(self) -> list[Finding]:
        rows, self._rows = self._rows, []
        return list(_Run(rows, self._choices).read(until=len(rows))) if rows else []


class _Run:
    def __init__(self, rows: Sequence[Row], choices: Choices, ending: str = "") -> None:
        self._rows = rows
        self._choices = choices
        # Nine dashes are a frame, unless the rows with clues use dashes for their blanks.
        used = {cell for row in rows if row.shape is LineShape.ROW for cell in row.cells} | {""}
        shapes = (LineShape.FRAME if _is_frame(row, used) else row.shape for row in rows)
        self._shapes = "".join(shapes) + ending
        self.position = 0

    def read(self, until: int) -> Iterator[Finding]:
        while (found := _NEXT_ROW.search(self._shapes, self.position, until)) is not None:
            start = found.start()
            if self._is_title(start):
                self.position = start + 1
                yield Prose(self._rows[start].place, self._rows[start].text)
            elif layouts := self._layouts(start):
                yield self._grid(layouts)
            else:
                yield from self._remains(start)
        self.position = max(self.position, until - SIDE)

    def _is_title(self, start: int) -> bool:
        following = _NEXT_ROW.search(self._shapes, start + 1)
        if self._shapes[start] != LineShape.ODD or following is None:
            return False

        def oddness(layouts: list[list[int]]) -> int:
            counts = (sum(self._shapes[i] == LineShape.ODD for i in layout) for layout in layouts)
            return min(counts, default=SIDE + 1)

        # If both readings give a grid, the one with fewer odd rows is right.
        return oddness(self._layouts(following.start())) <= min(oddness(self._layouts(start)), SIDE)

    def _layouts(self, start: int) -> list[list[int]]:
        """The ways to make a grid whose first clue is in row `start`, as lists of nine rows."""
        plain = _GRID.match(self._shapes, start)
        layouts = [self._indices(plain, "R?")] if plain else []
        earliest = self.position + len(self._shapes[self.position : start].rstrip("Ef"))
        if plain and LineShape.EMPTY not in self._shapes[earliest : plain.end()]:
            return layouts
        for first in range(earliest, start + 1):
            if grid := _GRID_WITH_EMPTY_ROWS.match(self._shapes, first):
                layouts.append(self._indices(grid, "R?E"))
            if _BANDS_WITH_EMPTY_ROWS.match(self._shapes, first):
                layouts.append([first + offset for offset in BETWEEN_SPACERS])
        # A few stray digits in an empty sheet are numbers, not a grid.
        return [
            each for each in layouts if sum(self._shapes[i] != LineShape.EMPTY for i in each) > 3
        ]

    def _indices(self, grid: re.Match[str], shapes: str) -> list[int]:
        return [index for index in range(*grid.span()) if self._shapes[index] in shapes]

    def _grid(self, layouts: list[list[int]]) -> Finding:
        ways = {
            grid: layout
            for layout in layouts
            for grid in readings([self._rows[index] for index in layout], self._choices)
        }
        grid = likeliest(list(ways), self._choices.rules)
        layout = ways.get(grid, layouts[0])
        self.position = layout[-1] + 1
        return sighting(self._rows[layout[0]].place, grid, drawn=True)

    def _remains(self, start: int) -> Iterator[Finding]:
        """Account for the rows from `start` up to the next grid."""
        later = _NEXT_START.finditer(self._shapes, start + 1)
        starts = (each.start() for each in later if self._recovers(start, each.start()))
        self.position = next(starts, len(self._rows))
        stretch = self._rows[start : self.position]
        rows = [row for row in stretch if row.shape in (LineShape.ROW, LineShape.ODD)]
        if any(len(row.cells) > CELLS // 2 and not row.in_sheet for row in rows):
            yield from (_line_alone(row) for row in rows)
        elif len(rows) > 2 or sum(row.shape is LineShape.ROW for row in rows) == 2:
            flaw = grid_of_rows(["".join(row.cells) for row in rows]).flaw
            yield Refusal(rows[0].place, flaw or "the rows of this grid are unevenly spaced")
        else:
            yield from (Prose(row.place, row.text) for row in rows)

    def _recovers(self, damaged: int, start: int) -> bool:
        """Whether a grid begins at `start`, and not just a later band of the damaged one."""
        if (grid := _GRID.match(self._shapes, start)) is None:
            return False
        before, band_gap = self._shapes[damaged:start], grid[1]
        same_gap = band_gap is not None and before.endswith((f"R{band_gap}", f"?{band_gap}"))
        return not (same_gap and 1 < before.count(LineShape.ROW) <= 2 * SIDE // 3)


def _is_frame(row: Row, blanks: set[str]) -> bool:
    return row.shape is LineShape.EMPTY and not row.in_sheet and not blanks.issuperset(row.cells)


def _line_alone(row: Row) -> Finding:
    flaw = grid_of("".join(row.cells)).flaw
    return Refusal(row.place, flaw or f"{CELLS} cells, but in uneven groups; remove the separators")
