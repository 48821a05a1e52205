"""A grid as a reader meets it, and the spellings of its cells."""

from typing import NamedTuple

SIDE = 9
CELLS = SIDE * SIDE
DIGITS = "123456789"
BLANKS = ".0_-*xX·•"
SYMBOLS = frozenset(DIGITS + BLANKS)
ONLY_CLASSIC = "only classic 9x9 Sudoku can be read"

_PLAIN = str.maketrans(dict.fromkeys(BLANKS, "."))


class Grid(NamedTuple):
    cells: str
    """With `.` for a blank. Only a flawed grid can have the wrong length or other characters."""
    flaw: str | None = None

    @property
    def complete(self) -> bool:
        return self.flaw is None and "." not in self.cells

    @property
    def unfinished(self) -> bool:
        """Whether it is a puzzle or a saved game, or so nearly one that it was meant as one."""
        return "." in self.cells and abs(len(self.cells) - CELLS) <= SIDE

    def extends(self, other: "Grid") -> bool:
        """Whether this has every digit of the other grid, and more."""
        return (
            self.flaw is other.flaw is None
            and self != other
            and all(old in (".", new) for old, new in zip(other.cells, self.cells, strict=True))
        )


def grid_of(symbols: str) -> Grid:
    """Read one character for each cell."""
    cells = symbols.translate(_PLAIN)
    if not SYMBOLS.issuperset(symbols):
        index = next(i for i, symbol in enumerate(symbols) if symbol not in SYMBOLS)
        where = cell_name(index) if len(cells) == CELLS else f"cell {index + 1} of {len(cells)}"
        return Grid(cells, f"{symbols[index]!r} in {where} is neither a digit nor a blank")
    if len(cells) != CELLS:
        flaw = f"{len(cells)} cells, {CELLS} expected"
        if symbols.isdigit() and symbols[0] != "0" and CELLS - 2 * SIDE <= len(cells) < CELLS:
            flaw += " (a spreadsheet may have dropped leading zeros)"
        return Grid(cells, flaw)
    return Grid(cells)


def grid_of_rows(rows: list[str]) -> Grid:
    cells = "".join(rows).translate(_PLAIN)
    if len(rows) != SIDE:
        return Grid(cells, f"{len(rows)} rows, {SIDE} expected")
    for number, row in enumerate(rows, 1):
        if len(row) != SIDE:
            return Grid(cells, f"row {number} of the grid has {len(row)} cells, {SIDE} expected")
    return grid_of(cells)


def cell_name(index: int) -> str:
    return f"r{index // SIDE + 1}c{index % SIDE + 1}"
