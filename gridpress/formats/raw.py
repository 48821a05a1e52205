"""A grid as a reader meets it, and the spellings of its cells."""

from collections.abc import Sequence
from math import isqrt
from typing import NamedTuple

from gridpress.formats.stated import BLANKS, Stated, spellings

SIDE = 9
CELLS = SIDE * SIDE
DIGITS = "123456789"
SYMBOLS = frozenset(DIGITS + BLANKS)

_OTHER_BLANKS = set(BLANKS) - {"0"}
_PLAIN = str.maketrans(dict.fromkeys(BLANKS, "."))


class RawGrid(NamedTuple):
    cells: str
    """With `.` for a blank. Only a flawed grid can have the wrong length or other characters."""
    flaw: str | None = None
    rules: Stated | None = None
    """Those that it was read by. None for a 9x9 in digits, which takes the rules around it."""

    @property
    def side(self) -> int:
        return isqrt(len(self.cells))

    @property
    def complete(self) -> bool:
        return self.flaw is None and "." not in self.cells

    @property
    def unfinished(self) -> bool:
        """Whether it is a puzzle or a saved game, or so nearly one that it was meant as one."""
        return "." in self.cells and (self.flaw is None or abs(len(self.cells) - CELLS) <= SIDE)

    def extends(self, other: "RawGrid") -> bool:
        """Whether this has every digit of the other grid, and more."""
        return (
            self.flaw is other.flaw is None
            and len(self.cells) == len(other.cells)
            and self.cells != other.cells
            and all(old in (".", new) for old, new in zip(other.cells, self.cells, strict=True))
        )


def grid_of(symbols: str) -> RawGrid:
    """Read one character for each cell."""
    cells = symbols.translate(_PLAIN)
    if not SYMBOLS.issuperset(symbols):
        return RawGrid(cells, _strange_symbol(symbols))
    if len(cells) != CELLS:
        flaw = f"{len(cells)} cells, {CELLS} expected"
        if symbols.isdigit() and symbols[0] != "0" and CELLS - 2 * SIDE <= len(cells) < CELLS:
            flaw += " (a spreadsheet may have dropped leading zeros)"
        return RawGrid(cells, flaw)
    return RawGrid(cells)


def grid_of_rows(rows: Sequence[Sequence[str]]) -> RawGrid:
    """Read rows of characters, or of fields."""
    symbols = [symbol for row in rows for symbol in row]
    cells = "".join(symbols).translate(_PLAIN)
    if len(rows) != SIDE:
        return RawGrid(cells, f"{len(rows)} rows, {SIDE} expected")
    for number, row in enumerate(rows, 1):
        if len(row) != SIDE:
            return RawGrid(cells, f"row {number} of the grid has {len(row)} cells, {SIDE} expected")
    if not SYMBOLS.issuperset(symbols):
        return RawGrid(cells, _strange_symbol(symbols))
    return RawGrid(cells)


def spelled_grid(cells: Sequence[str], rules: Stated) -> RawGrid:
    """Read cells on the word of whoever gave them. Their number tells the size."""
    side = min(rules.sides, key=lambda side: abs(side * side - len(cells)), default=None)
    if side is None:
        return RawGrid("", f"the symbols {rules.symbols!r} do not fit a {rules.kind} puzzle")
    known = spellings(rules.symbols, side)
    text = "".join([known.get(cell, "?") for cell in cells])
    if len(cells) != side * side:
        return RawGrid(text, f"{len(cells)} cells, {side * side} expected")
    if "?" in text:
        index = text.index("?")
        where = f"{cells[index][:40]!r} in {cell_name(index, side)}"
        return RawGrid(text, f"{where} is neither a symbol of a {side}x{side} puzzle nor a blank")
    if side > SIDE and known["0"] == "." and "0" in cells and _OTHER_BLANKS & set(cells):
        return RawGrid(
            text, f"{len(cells)} cells with 0 and another blank; if 0 is a clue, use `symbols hex`"
        )
    return RawGrid(text, None, rules)


def _strange_symbol(symbols: Sequence[str]) -> str:
    index = next(i for i, symbol in enumerate(symbols) if symbol not in SYMBOLS)
    where = cell_name(index) if len(symbols) == CELLS else f"cell {index + 1} of {len(symbols)}"
    return f"{symbols[index][:40]!r} in {where} is neither a digit nor a blank"


def cell_name(index: int, side: int = SIDE) -> str:
    return f"r{index // side + 1}c{index % side + 1}"
