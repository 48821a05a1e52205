"""Finds, in a run of held lines, the grids that are not 9x9 in digits."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from gridpress.formats.entries import Refusal, Stated, spellings
from gridpress.formats.findings import SIDE, Finding, RawGrid, sighting
from gridpress.formats.guessing.in_rows.columns import likeliest
from gridpress.formats.guessing.in_rows.held import (
    HeldLine,
    layout,
    numbers_the_columns,
    parted,
    span,
    ways_to_read,
)
from gridpress.formats.guessing.lines import guessed_grid
from gridpress.formats.guessing.samurai import WIDTH, may_be_samurai, samurai_of_rows

MOST_DAMAGE = 2
TOO_LARGE = (25, 36)


class Squares:
    def __init__(self, rules: Stated) -> None:
        self._rules = rules
        self.widths = set(rules.sides) - ({SIDE} if rules.allow_classic_cells else set())
        self.samurais = may_be_samurai(rules)

    def is_wide(self, lines: Sequence[HeldLine]) -> bool:
        """Whether the cells reach as far as a samurai's do."""
        return self.samurais and span(lines) in range(WIDTH - 1, WIDTH + 3)

    def side(self, lines: Sequence[HeldLine]) -> int | None:
        """The width of the rows or, as a sheet has no edge, the least size with all the symbols."""
        rows = [line for line in lines if line.is_row]
        if rows and not rows[0].in_sheet:
            side = len(rows[0].cells)
        else:
            used = {cell for row in rows for cell in row.cells}
            symbols, sides = self._rules.symbols, self._rules.sides
            side = next((each for each in sides if used <= spellings(symbols, each).keys()), 0)
            if side == SIDE - 1 and SIDE in sides and span(rows) >= SIDE:
                side = SIDE  # A 9x9 need not have a 9 among its clues.
        whole_grids = all(sum(map(bool, row.cells)) == side * side for row in rows)
        return side if side in self.widths and not whole_grids else None

    def read(self, lines: Sequence[HeldLine]) -> Iterator[Finding | HeldLine]:
        """Take the lines as whole grids, or else part them at their widest gaps and try again."""
        side, rows = self.side(lines), [line for line in lines if line.is_row]
        if len(rows) in TOO_LARGE and {len(row.cells) for row in rows} == {len(rows)}:
            yield Refusal(rows[0].place, f"a {len(rows)}x{len(rows)} grid, which is not supported")
        elif self.is_wide(rows) and (found := self._samurai_grids(lines)):
            yield from found
        elif len(pieces := self._between_titles(lines)) > 1:
            for piece in pieces:
                yield from piece if _is_title(piece[0]) else self.read(piece)
        elif side and len(rows) == side + 1 and numbers_the_columns(rows[0], side):
            yield from self.read(lines[lines.index(rows[0]) + 1 :])
        elif side and (found := self._grids(lines, side)):
            yield from found
        elif self.is_wide(rows) and numbers_the_columns(rows[0], WIDTH):
            yield from self.read(lines[lines.index(rows[0]) + 1 :])
        elif self.is_wide(rows) and abs(len(rows) - WIDTH) <= MOST_DAMAGE:
            yield Refusal(rows[0].place, self._samurai(rows).flaw or "a samurai, unevenly spaced")
        elif len(parts := parted(lines)) > 1 and (side or not lines[0].in_sheet):
            for part in parts:
                yield from self.read(part)
        elif side and self._is_meant_as_a_grid(rows, side):
            yield _damage(rows, side)
        else:
            yield from lines

    def _between_titles(self, lines: Sequence[HeldLine]) -> list[list[HeldLine]]:
        """Lines such as `Week,3,,,` and the stretches between, if each of those is whole grids."""
        pieces = [list(group) for _, group in groupby(lines, _is_title)]
        for piece in pieces:
            rows = [line for line in piece if line.is_row and not _is_title(line)]
            side = WIDTH if self.is_wide(rows) else self.side(rows) or SIDE
            if len(rows) % side:
                return []
        return pieces

    def _samurai_grids(self, lines: Sequence[HeldLine]) -> list[Finding] | None:
        found = [(rows[0].place, self._samurai(rows)) for rows in layout(lines, WIDTH)]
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
                for cells in ways_to_read(rows, WIDTH)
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
        nine_wide = sum(len(row.cells) == SIDE for row in rows) >= len(rows) / 2
        if side == SIDE - 1 and (nine_wide or len(rows) == SIDE):
            likely = False  # A damaged 9x9, which its own reader describes better.
        return len(rows) > 1 and (likely or self._rules.side is not None)

    def _grids(self, lines: Sequence[HeldLine], side: int) -> list[Finding] | None:
        findings: list[Finding] = []
        for rows in layout(lines, side):
            grids = [
                guessed_grid(each, self._rules, alone=True) for each in ways_to_read(rows, side)
            ]
            if not (readings := [grid for grid in grids if grid]):
                return None
            grid = likeliest(readings, self._rules)
            flaw = grid.flaw and str(grid.flaw).replace(f"{side**2} cells, 81 ", f"{side} rows, 9 ")
            findings.append(sighting(rows[0].place, grid._replace(flaw=flaw), drawn=True))
        return findings


def _is_title(line: HeldLine) -> bool:
    return bool(line.notes) and sum(map(bool, line.cells)) <= 2


def _damage(rows: Sequence[HeldLine], side: int) -> Refusal:
    for row in rows:
        if not row.in_sheet and len(row.cells) != side:
            return Refusal(row.place, f"this row has {len(row.cells)} cells, {side} expected")
    for row in rows if len(rows) == side else ():
        for _, note in row.notes:
            return Refusal(row.place, f"{note[:40]!r} is no cell of a {side}x{side} puzzle")
    if len(rows) != side:
        hint = "; is a row empty, or has it a field that is no cell?" if rows[0].in_sheet else ""
        return Refusal(rows[0].place, f"{len(rows)} rows, {side} expected{hint}")
    return Refusal(rows[0].place, f"these rows make no {side}x{side} puzzle")
