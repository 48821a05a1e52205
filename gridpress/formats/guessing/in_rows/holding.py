"""Picks out the lines that may be rows of a grid other than a 9x9 in digits.

They are held until their run ends. Those that make no grid are handed back, so the reader of 9x9
grids sees all that it would have seen.
"""

import re

from gridpress.formats.entries import Place, Stated, spellings
from gridpress.formats.findings import CLASSIC_CELLS, SIDE, Finding
from gridpress.formats.guessing.in_rows.held import HeldLine
from gridpress.formats.guessing.in_rows.rows import sheet_cells
from gridpress.formats.guessing.in_rows.squares import MOST_DAMAGE, TOO_LARGE, Squares
from gridpress.formats.guessing.lines import find_grids
from gridpress.formats.guessing.samurai import WIDTH

_LONGEST_RUN = 1000
_LONGEST_ROW = 200
_MOST_NOTES = 3
_TOO_WIDE = re.compile(r"[\w.]{24}")
_SAMURAI_START = range(2 * SIDE - 1, WIDTH + MOST_DAMAGE + 1)
"""The cells in its first row, with or without the gap."""
_FRAME = re.compile(r"[\s|+=#:*.'\u2500-\u257f-]*(?:---|===|[\u2500-\u257f]{3})[^\w]*|\s*")
_BETWEEN_CELLS = re.compile(r"""[\s|!¦:;,'"\[\]{}()\u2500-\u257f]+""")
_SHEET = re.compile(
    r"""(?:[^,;\t\[{]{3,40}[,;\t])??(?:[ "]*[^\s,;"\[\]{}]{0,2}(?:\.0+)?[ "]*([,;\t])){3}"""
)


class Holder:
    def __init__(self, rules: Stated) -> None:
        self._rules = rules
        self._known = {cell for side in rules.sides for cell in spellings(rules.symbols, side)}
        self._squares = Squares(rules)
        self._widths, self._samurais = self._squares.widths, self._squares.samurais
        self._known |= {"#"} if self._samurais else set()
        self._run: list[HeldLine] = []

    def ignores(self, text: str) -> bool:
        """A quick test, which spares most lines of most files the full one."""
        if self._run:
            return False
        classic_row = (
            len(text) == SIDE and CLASSIC_CELLS.issuperset(text) and SIDE not in self._widths
        )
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
        side = WIDTH if self._squares.is_wide(self._run[:WIDTH]) else self._squares.side(self._run)
        between_grids = not line.is_row and rows % (side or 1) == 0
        # A multiple of every size.
        return self.end() if between_grids or len(self._run) >= 144 * 14 else []

    def end(self) -> list[Finding | HeldLine]:
        run, self._run = self._run, []
        return list(self._squares.read(run)) if run else []

    def _line(self, place: Place, text: str) -> HeldLine | None:
        if (sheet := _SHEET.match(text)) and (line := self._row_of_sheet(place, text, sheet[1])):
            return line
        words = _BETWEEN_CELLS.sub(" ", text).split()
        if len(words) in TOO_LARGE and max(map(len, words)) <= 2:
            return HeldLine(place, text, words)
        for cells in (words, "".join(words)):
            fits = len(cells) in self._widths or self._is_damaged_row(len(cells))
            fits = fits or self._is_samurai_row(text, len(cells))
            if fits and self._known.issuperset(cells) and set(cells) != {"-"}:
                return HeldLine(place, text, cells)
        return HeldLine(place, text) if _FRAME.fullmatch(text) else None

    def _row_of_sheet(self, place: Place, text: str, delimiter: str) -> HeldLine | None:
        """A row with a title or a slip stays, or an empty row below could take its place."""
        fields = sheet_cells(text, delimiter)
        notes = tuple((at, field) for at, field in enumerate(fields) if field not in self._known)
        cells = [field if field in self._known else "" for field in fields]
        if notes and (len(notes) > _MOST_NOTES or not any(cells) or find_grids(text, self._rules)):
            return None
        return HeldLine(place, text, cells, in_sheet=True, notes=notes)

    def _is_damaged_row(self, width: int) -> bool:
        """A row that has lost or gained a cell stays in its run, and spoils its grid."""
        return bool(self._run) and abs(width - len(self._run[0].cells)) <= MOST_DAMAGE

    def _is_samurai_row(self, text: str, width: int) -> bool:
        begun = self._run and len(self._run[0].cells) in _SAMURAI_START
        least = SIDE - MOST_DAMAGE if begun else _SAMURAI_START.start
        fits = self._samurais and least <= width < _SAMURAI_START.stop
        # A 4x4 with its label is as wide.
        return fits and all(grid.flaw for grid in find_grids(text, self._rules))
