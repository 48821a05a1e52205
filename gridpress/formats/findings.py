"""What a reader meets in a file, before its neighbours show which grids are puzzles."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isqrt
from typing import NamedTuple, TypeAlias

from gridpress.formats.entries import (
    BLANKS,
    UNSAID,
    Cause,
    Place,
    Refusal,
    Skipped,
    Stated,
    Unread,
    advised,
    spellings,
)

SIDE = 9
CELLS = SIDE * SIDE
DIGITS = "123456789"
CLASSIC_CELLS = frozenset(DIGITS + BLANKS)
"""The ways to write a cell of a 9x9 in digits."""
_OTHER_BLANKS = set(BLANKS) - {"0"}
_PLAIN = str.maketrans(dict.fromkeys(BLANKS, "."))


class RawGrid(NamedTuple):
    cells: str
    """With `.` for a blank. Only a flawed grid can have the wrong length or other characters."""
    flaw: Cause | None = None
    rules: Stated | None = None
    """Those that it was read by. None for a 9x9 in digits, which takes the rules around it."""

    @property
    def side(self) -> int:
        return isqrt(len(self.cells))

    @property
    def rows(self) -> list[str]:
        """Of a square grid."""
        side = self.side if self.side**2 == len(self.cells) else 0
        return [self.cells[row * side : (row + 1) * side] for row in range(side)]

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


@dataclass(frozen=True, slots=True)
class Sighting:
    """A sound grid. Its neighbours decide whether it is a puzzle, an answer or a saved game."""

    place: Place
    grid: RawGrid
    answer: str | None = None
    drawn: bool = False
    """Whether it is set out in rows."""
    unread: tuple[Unread, ...] = ()


@dataclass(frozen=True, slots=True)
class LooseText:
    place: Place
    text: str
    expected: bool = False
    """True for a comment or a label, which nobody need be told about."""


@dataclass(frozen=True, slots=True)
class Annex:
    """Lines of regions, cages or marks that were not read. They belong to a grid nearby."""

    place: Place
    unread: Unread


Finding: TypeAlias = Sighting | LooseText | Refusal | Skipped | Annex


def sighting(place: Place, grid: RawGrid, *, drawn: bool = False) -> Sighting | Refusal:
    if grid.flaw is None:
        return Sighting(place, grid, drawn=drawn)
    digits = (int(cell) for cell in grid.cells if cell in DIGITS)
    return Refusal(place, grid.flaw, max(grid.side, *digits, 0))


def beside(left: Sequence[Unread], findings: list[Finding]) -> list[Finding]:
    """Note with each puzzle of a record what was not read there."""
    if not left:
        return findings
    return [
        replace(each, unread=(*each.unread, *left[:10]))
        if isinstance(each, Sighting | Refusal)
        else each
        for each in findings
    ]


def under(rules: Stated, findings: list[Finding]) -> list[Finding]:
    """Give the rules to each 9x9 in digits. Other grids were read by their rules."""
    if rules == UNSAID:
        return findings
    return [_under(rules, each) if isinstance(each, Sighting) else each for each in findings]


def _under(rules: Stated, seen: Sighting) -> Sighting | Refusal:
    if seen.grid.rules is not None:
        return seen
    if rules.symbols is not None:
        return Refusal(seen.place, rules.misspelled)
    return replace(seen, grid=seen.grid._replace(rules=rules))


def grid_of(symbols: str) -> RawGrid:
    """Read one character for each cell."""
    cells = symbols.translate(_PLAIN)
    if not CLASSIC_CELLS.issuperset(symbols):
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
    if not CLASSIC_CELLS.issuperset(symbols):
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
        doubt = f"{len(cells)} cells with 0 and another blank"
        return RawGrid(text, advised(doubt, "if 0 is a clue, give hex as {@symbols}"))
    return RawGrid(text, None, rules)


def _strange_symbol(symbols: Sequence[str]) -> str:
    index = next(i for i, symbol in enumerate(symbols) if symbol not in CLASSIC_CELLS)
    where = cell_name(index) if len(symbols) == CELLS else f"cell {index + 1} of {len(symbols)}"
    return f"{symbols[index][:40]!r} in {where} is neither a digit nor a blank"


def cell_name(index: int, side: int = SIDE) -> str:
    return f"r{index // side + 1}c{index % side + 1}"
