"""What a reader meets in a file, before its neighbours show which grids are puzzles."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

from gridpress.formats.entries import (
    UNSAID,
    Cause,
    Details,
    Place,
    Refusal,
    Stated,
    Unread,
    advised,
)
from gridpress.puzzle.grid import symbols_for
from gridpress.puzzle.kinds import KINDS, Kind
from gridpress.puzzle.shapes import SYMBOLS

CLASSIC = KINDS["classic"]
SIDE, CELLS = 9, 81
DIGITS, BLANKS = "123456789", ".0_-*xX·•"
CLASSIC_CELLS = frozenset(DIGITS + BLANKS)
"""The ways to write a cell of a 9x9 in digits."""


class RawGrid(NamedTuple):
    cells: str
    """With `.` for a blank. Only a flawed grid can have the wrong length, or `?` for no cell."""
    flaw: Cause | None = None
    rules: Stated = UNSAID
    """Those that it was read by."""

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


class Sighting(NamedTuple):
    """A sound grid. Its neighbours decide whether it is a puzzle, an answer or a saved game."""

    place: Place
    grid: RawGrid
    answer: str | None = None
    drawn: bool = False
    """Whether it is set out in rows."""
    unread: tuple[Unread, ...] = ()
    details: Details = Details()


class LooseText(NamedTuple):
    place: Place
    text: str
    expected: bool = False
    """True for a comment or a label, which nobody need be told about."""


class Skipped(NamedTuple):
    """Something that is rightly no puzzle, such as prose or a saved game."""

    place: Place
    what: str
    advice: str = ""


class Annex(NamedTuple):
    """Lines of regions, cages or marks that were not read. They belong to a grid nearby."""

    place: Place
    unread: Unread


Finding = Sighting | LooseText | Refusal | Skipped | Annex


def sighting(place: Place, grid: RawGrid, answer: RawGrid | None = None) -> Sighting | Refusal:
    """A puzzle with the answer that its file gives, unless either is damaged."""
    if grid.flaw:
        digits = (int(cell) for cell in grid.cells if cell in DIGITS)
        return Refusal(place, grid.flaw, max(grid.side, *digits, 0))
    if answer and (answer.flaw or len(answer.cells) != len(grid.cells)):
        flaw = answer.flaw or f"{len(answer.cells)} cells, {len(grid.cells)} expected"
        return Refusal(place, f"the given answer is damaged: {flaw}")
    return Sighting(place, grid, answer.cells if answer else None)


def beside(left: Sequence[Unread], findings: list[Finding]) -> list[Finding]:
    """Note with each puzzle of a record what was not read there."""
    for index, each in enumerate(findings if left else ()):
        if isinstance(each, Sighting | Refusal):
            findings[index] = each._replace(unread=(*each.unread, *left[:10]))
    return findings


def described(fields: Iterable[tuple[str, object]], findings: list[Finding]) -> list[Finding]:
    """Note with each puzzle of a record its author, title, date and number."""
    if not any(details := Details.of(fields)):
        return findings
    return [x._replace(details=details) if isinstance(x, Sighting) else x for x in findings]


@lru_cache(maxsize=64)
def spellings(symbols: str | None, side: int) -> dict[str, str]:
    """The standard symbol, or `.`, for each way to write a cell."""
    # Files are normalised as they are read, so their symbols must be too.
    own = [unicodedata.normalize("NFKC", symbol) for symbol in symbols_for(symbols, side)]
    exact = dict(zip(own, SYMBOLS, strict=False))
    if symbols is None and side > 9:
        exact |= {f"{number:02}": SYMBOLS[number - 1] for number in range(1, side + 1)}
    blanks = dict.fromkeys([*BLANKS, "", "00", "..", "--", "__"], ".")
    return blanks | {symbol.swapcase(): exact[symbol] for symbol in exact} | exact


def grid_of(cells: Sequence[str], rules: Stated, shape: Kind = CLASSIC) -> RawGrid:
    """Read characters or fields, one for each cell."""
    symbols, digits = rules.symbols, shape.digits
    fits = symbols is None or digits in Stated(symbols=symbols).sides
    known = spellings(symbols if fits else None, digits)
    text = "".join([known.get(cell, "?") for cell in cells])
    flaw: Cause | None = None
    if not fits or (symbols and "?" in text and CLASSIC_CELLS.issuperset(cells)):
        flaw = f"this puzzle is not written in the symbols {symbols!r}"
    elif (index := text.find("?")) >= 0:
        is_whole = len(text) == shape.cell_count
        where = shape.cell_name(index) if is_whole else f"cell {index + 1} of {len(text)}"
        what = f"symbol of a {digits}x{digits} puzzle" if symbols or digits != SIDE else "digit"
        flaw = f"{cells[index][:40]!r} in {where} is neither a {what} nor a blank"
    elif lost := shape.cell_count - len(text):
        flaw = f"{len(text)} cells, {shape.cell_count} expected"
        if 0 < lost <= 2 * SIDE and text[:1] != "." and "".join(cells).isdigit():
            flaw += " (a spreadsheet may have dropped leading zeros)"
    elif digits > SIDE and known["0"] == "." and {"0"} < set(BLANKS).intersection(cells):
        doubt = f"{len(cells)} cells with 0 and another blank"
        flaw = advised(doubt, "if 0 is a clue, give hex as {@symbols}")
    return RawGrid(text, flaw, rules)


def grid_of_rows(rows: Sequence[Sequence[str]], rules: Stated, shape: Kind = CLASSIC) -> RawGrid:
    """Read rows of characters, or of fields. A samurai's come without their gaps."""
    grid = grid_of([cell for row in rows for cell in row], rules, shape)
    if len(rows) != shape.side:
        return grid._replace(flaw=f"{len(rows)} rows, {shape.side} expected")
    for number, (row, columns) in enumerate(zip(rows, columns_of(shape), strict=True), 1):
        if len(row) != len(columns):
            flaw = f"row {number} of the grid has {len(row)} cells, {len(columns)} expected"
            return grid._replace(flaw=flaw)
    return grid


@lru_cache
def columns_of(shape: Kind) -> list[list[int]]:
    """For each row, the columns in which it has a cell."""
    return [[column for at, column in shape.cells if at == row] for row in range(shape.side)]
