"""Grids that are set out in rows and are not 9x9 in digits.

Lines that may be such rows are held until their run ends. Those that make no grid are handed back,
so the reader of 9x9 grids sees all that it would have seen.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from gridpress.formats.entries import Place, Refusal
from gridpress.formats.findings import Finding, sighting
from gridpress.formats.guessing.columns import likeliest
from gridpress.formats.guessing.rows import sheet_cells
from gridpress.formats.guessing.samurai import WIDTH, may_be_samurai, samurai_of_rows
from gridpress.formats.guessing.sizes import guessed_grid
from gridpress.formats.raw import SIDE, SYMBOLS, RawGrid
from gridpress.formats.stated import Stated, spellings

_LONGEST_RUN = 1000
_LONGEST_ROW = 200
_MOST_DAMAGE = 2
_TOO_LARGE = (25, 36)
_TOO_WIDE = re.compile(r"[\w.]{24}")
_SAMURAI_START = range(2 * SIDE - 1, WIDTH + _MOST_DAMAGE + 1)
"""The cells in its first row, with or without the gap."""
_FRAME = re.compile(r"[\s|+=#:*.'\u2500-\u257f-]*(?:---|===|[\u2500-\u257f]{3})[^\w]*|\s*")
_BETWEEN_CELLS = re.compile(r"""[\s|!¦:;,'"\[\]{}()\u2500-\u257f]+""")
_SHEET = re.compile(r"""(?:[ "]*[^\s,;"\[\]{}]{0,2}(?:\.0+)?[ "]*([,;\t])){3}""")


class HeldLine(NamedTuple):
    place: Place
    text: str
    cells: Sequence[str] = ()
    """Empty for a frame or a blank line."""
    in_sheet: bool = False

    @property
    def is_row(self) -> bool:
        return any(self.cells)


class Squares:
    def __init__(self, rules: Stated) -> None:
        self._rules = rules
        self._known = {cell for side in rules.sides for cell in spellings(rules.symbols, side)}
        self._widths = set(rules.sides) - ({SIDE} if rules.allow_classic_cells else set())
        self._samurais = may_be_samurai(rules)
        self._known |= {"#"} if self._samurais else set()
        self._run: list[HeldLine] = []

    def ignores(self, text: str) -> bool:
        """A quick test, which spares most lines of most files the full one."""
        if self._run:
            return False
        classic_row = len(text) == SIDE and SYMBOLS.issuperset(text) and SIDE not in self._widths
        return classic_row or _TOO_WIDE.search(text) is not None

    def add(self, place: Place, text: str) -> list[Finding | HeldLine]:
        sought = (self._widths or self._samurais) and len(text) <= _LONGEST_ROW
        line = self._line(place, text) if sought else None
        if line is None or not (self._run or line.cells):
            return [*self.end(), HeldLine(place, text)]
        self._run.append(line)
        if len(self._run) < _LONGEST_RUN:
            return []
        rows = sum(each.is_row for each in self._run)
        side = WIDTH if self._is_wide(self._run[:WIDTH]) else self._side(self._run)
        between_grids = not line.is_row and rows % (side or 1) == 0
        # A multiple of every size.
        return self.end() if between_grids or len(self._run) >= 144 * 14 else []

    def end(self) -> list[Finding | HeldLine]:
        run, self._run = self._run, []
        return list(self._read(run)) if run else []

    def _line(self, place: Place, text: str) -> HeldLine | None:
        if sheet := _SHEET.match(text):
            fields = sheet_cells(text, sheet[1])
            if self._known.issuperset(fields):
                return HeldLine(place, text, fields, in_sheet=True)
        words = _BETWEEN_CELLS.sub(" ", text).split()
        if len(words) in _TOO_LARGE and max(map(len, words)) <= 2:
            return HeldLine(place, text, words)
        for cells in (words, "".join(words)):
            fits = len(cells) in self._widths or self._is_damaged_row(len(cells))
            fits = fits or self._is_samurai_row(len(cells))
            if fits and self._known.issuperset(cells) and set(cells) != {"-"}:
                return HeldLine(place, text, cells)
        return HeldLine(place, text) if _FRAME.fullmatch(text) else None

    def _is_damaged_row(self, width: int) -> bool:
        """A row that has lost or gained a cell stays in its run, and spoils its grid."""
        return bool(self._run) and abs(width - len(self._run[0].cells)) <= _MOST_DAMAGE

    def _is_samurai_row(self, width: int) -> bool:
        begun = self._run and len(self._run[0].cells) in _SAMURAI_START
        least = SIDE - _MOST_DAMAGE if begun else _SAMURAI_START.start
        return self._samurais and least <= width < _SAMURAI_START.stop

    def _is_wide(self, lines: Sequence[HeldLine]) -> bool:
        """Whether the cells reach as far as a samurai's do."""
        used = [column for line in lines for column, cell in enumerate(line.cells) if cell]
        return (
            self._samurais and bool(used) and max(used) - min(used) in range(WIDTH - 2, WIDTH + 2)
        )

    def _side(self, lines: Sequence[HeldLine]) -> int | None:
        """The width of the rows or, as a sheet has no edge, the least size with all the symbols."""
        rows = [line for line in lines if line.is_row]
        if rows and not rows[0].in_sheet:
            side = len(rows[0].cells)
        else:
            used = {cell for row in rows for cell in row.cells}
            symbols, sides = self._rules.symbols, self._rules.sides
            side = next((each for each in sides if used <= spellings(symbols, each).keys()), 0)
        whole_grids = all(sum(map(bool, row.cells)) == side * side for row in rows)
        return side if side in self._widths and not whole_grids else None

    def _read(self, lines: Sequence[HeldLine]) -> Iterator[Finding | HeldLine]:
        """Take the lines as whole grids, or else part them at their widest gaps and try again."""
        side, rows = self._side(lines), [line for line in lines if line.is_row]
        if len(rows) in _TOO_LARGE and {len(row.cells) for row in rows} == {len(rows)}:
            yield Refusal(rows[0].place, f"a {len(rows)}x{len(rows)} grid, which is not supported")
        elif self._is_wide(rows) and (found := self._samurai_grids(lines)):
            yield from found
        elif side and len(rows) == side + 1 and _numbers_the_columns(rows[0], side):
            yield from self._read(lines[lines.index(rows[0]) + 1 :])
        elif side and (found := self._grids(lines, side)):
            yield from found
        elif self._is_wide(rows) and _numbers_the_columns(rows[0], WIDTH):
            yield from self._read(lines[lines.index(rows[0]) + 1 :])
        elif self._is_wide(rows) and abs(len(rows) - WIDTH) <= _MOST_DAMAGE:
            yield Refusal(rows[0].place, self._samurai(rows).flaw or "a samurai, unevenly spaced")
        elif len(parts := _parted(lines)) > 1 and (side or not lines[0].in_sheet):
            for part in parts:
                yield from self._read(part)
        elif side and self._is_meant_as_a_grid(rows, side):
            yield _damage(rows, side)
        else:
            yield from lines

    def _samurai_grids(self, lines: Sequence[HeldLine]) -> list[Finding] | None:
        found = [(rows[0].place, self._samurai(rows)) for rows in _layout(lines, WIDTH)]
        # Four grids on a sheet may lie as a samurai's do, but with nothing in between.
        only_four = sum(line.is_row for line in lines) <= 2 * SIDE
        if only_four or any(grid.flaw for _, grid in found):
            return None
        return [sighting(place, grid, drawn=True) for place, grid in found]

    def _samurai(self, rows: Sequence[HeldLine]) -> RawGrid:
        """An empty field of a sheet is a gap, or else a blank as well."""
        ways = [[[*filter(None, row.cells)] for row in rows]]
        if all(row.in_sheet for row in rows):
            ways += [
                [cells[start : start + WIDTH] for start in range(0, len(cells), WIDTH)]
                for cells in _cells(rows, WIDTH)
            ]
        grids = [grid for way in ways if (grid := samurai_of_rows(way, self._rules))]
        sound = list({grid for grid in grids if not grid.flaw})
        if sound:
            return likeliest(sound, self._rules)
        return grids[-1] if grids else RawGrid("", "these rows make no samurai")

    def _is_meant_as_a_grid(self, rows: Sequence[HeldLine], side: int) -> bool:
        known = spellings(self._rules.symbols, side)
        clues = {known.get(cell) for row in rows for cell in row.cells} - {"."}
        likely = None not in clues and len(clues) >= min(side - 1, SIDE + 1)
        if side == SIDE - 1 and sum(len(row.cells) == SIDE for row in rows) >= len(rows) / 2:
            likely = False  # A damaged 9x9, which its own reader describes better.
        return len(rows) > 1 and (likely or self._rules.side is not None)

    def _grids(self, lines: Sequence[HeldLine], side: int) -> list[Finding] | None:
        findings: list[Finding] = []
        for rows in _layout(lines, side):
            grids = [guessed_grid(each, self._rules, alone=True) for each in _cells(rows, side)]
            if not (readings := [grid for grid in grids if grid]):
                return None
            grid = likeliest(readings, self._rules)
            flaw = grid.flaw and grid.flaw.replace(f"{side**2} cells, 81 ", f"{side} rows, 9 ")
            findings.append(sighting(rows[0].place, grid._replace(flaw=flaw), drawn=True))
        return findings


def _numbers_the_columns(row: HeldLine, side: int) -> bool:
    return any([*filter(None, row.cells)] == [*map(str, range(n, n + side))] for n in (0, 1))


def _layout(lines: Sequence[HeldLine], side: int) -> list[list[HeldLine]]:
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


def _cells(rows: Sequence[HeldLine], side: int) -> list[list[str]]:
    """Every way to read the rows. There are several if an empty edge hides where a grid lies."""
    if not all(row.in_sheet for row in rows):
        even = all(len(row.cells) == side for row in rows)
        return [[cell for row in rows for cell in row.cells]] if even else []
    used = [column for row in rows for column, cell in enumerate(row.cells) if cell]
    width = max(side, *(len(row.cells) for row in rows))
    padded = [[*row.cells, *[""] * width] for row in rows]
    starts = range(max(0, max(used) - side + 1), min(*used, width - side) + 1)
    return [[cell or "." for row in padded for cell in row[at : at + side]] for at in starts]


def _parted(lines: Sequence[HeldLine]) -> list[list[HeldLine]]:
    stretches = [list(group) for _, group in groupby(lines, lambda line: line.is_row)]
    widest = max((len(each) for each in stretches[1:-1] if not each[0].is_row), default=0)
    parts: list[list[HeldLine]] = [[]]
    for number, stretch in enumerate(stretches, 1):
        parts[-1] += stretch
        if 1 < number < len(stretches) and not stretch[0].is_row and len(stretch) == widest:
            parts.append([])
    return parts


def _damage(rows: Sequence[HeldLine], side: int) -> Refusal:
    for row in rows:
        if not row.in_sheet and len(row.cells) != side:
            return Refusal(row.place, f"this row has {len(row.cells)} cells, {side} expected")
    if len(rows) != side:
        hint = "; is a row empty, or has it a field that is no cell?" if rows[0].in_sheet else ""
        return Refusal(rows[0].place, f"{len(rows)} rows, {side} expected{hint}")
    return Refusal(rows[0].place, f"these rows make no {side}x{side} puzzle")
