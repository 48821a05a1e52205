"""A grid as text, and as values: one byte per cell, 0 for a blank."""

import unicodedata
from dataclasses import dataclass
from typing import Self

from gridpress.errors import PuzzleError
from gridpress.puzzle.constraints import Geometry, geometry_of
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.symbols import SYMBOLS, Symbols, are_wide, symbols_for

_TO_TEXT = bytes.maketrans(bytes(range(len(SYMBOLS) + 1)), f".{SYMBOLS}".encode())


def to_text(values: bytes) -> str:
    """In the standard symbols."""
    return values.translate(_TO_TEXT).decode()


def to_values(text: str, geometry: Geometry) -> bytes:
    return Notation(geometry, symbols_for(None, geometry.size)).read(text)


def clash(values: bytes, geometry: Geometry) -> str | None:
    return Notation(geometry, symbols_for(None, geometry.size)).clash(values)


@dataclass(frozen=True, slots=True)
class Notation:
    """How one puzzle is written: a character per cell, or, if a symbol has two, a word per cell."""

    geometry: Geometry
    symbols: tuple[str, ...]

    @classmethod
    def of(cls, text: str, kind: str | None, regions: str | None, symbols: Symbols | None) -> Self:
        """With no kind or regions, the plain kind of the text's size."""
        if kind is None and regions is None:
            kind = _kind_by_size(_checked(text), symbols)
        geometry = geometry_of(kind, regions)
        return cls(geometry, symbols_for(symbols, geometry.size))

    @property
    def _separator(self) -> str:
        return " " if max(map(len, self.symbols)) > 1 else ""

    def read(self, text: str) -> bytes:
        """A blank is `.`, or `0` unless that is a symbol. White space between cells is ignored."""
        geometry, words = self.geometry, _checked(text).split()
        cells = words if self._separator else list("".join(words))
        if len(cells) != geometry.cell_count:
            raise PuzzleError(
                f"found {len(cells)} cells, but a {geometry.kind} puzzle has {geometry.cell_count}"
            )
        exact = {symbol: value for value, symbol in enumerate(self.symbols, 1)}
        known = {".": 0, "0": 0} | {symbol.swapcase(): exact[symbol] for symbol in exact} | exact
        try:
            return bytes([known[symbol] for symbol in cells])
        except KeyError as error:
            raise PuzzleError(
                f"{geometry.cell_name(cells.index(error.args[0]))} holds {error.args[0][:9]!r}; "
                f"write one of {self._separator.join(self.symbols)}, or . for a blank"
            ) from None

    def write(self, values: bytes) -> str:
        return self._separator.join([self.symbol(value) for value in values])

    def symbol(self, value: int) -> str:
        return self.symbols[value - 1] if value else "."

    def clash(self, values: bytes) -> str | None:
        """Names two cells that hold the same digit in one house, if there are any."""
        name = self.geometry.cell_name
        for number, house in enumerate(self.geometry.houses):
            seen: dict[int, int] = {}
            for cell in house:
                if values[cell] and seen.setdefault(values[cell], cell) != cell:
                    return (
                        f"{name(seen[values[cell]])} and {name(cell)} clash: both are "
                        f"{self.symbol(values[cell])}, in {self.geometry.house_name(number)}"
                    )
        return None


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise PuzzleError(f"a puzzle is text, not {type(text).__name__}")
    return unicodedata.normalize("NFC", text)


def _kind_by_size(text: str, symbols: Symbols | None) -> str | None:
    """A grid that is a few cells out is taken for its kind, whose reader then says so."""
    words = text.split()
    cells = len(words) if symbols is not None and are_wide(symbols) else sum(map(len, words))
    near = (kind.name for kind in KINDS.values() if abs(kind.cell_count - cells) <= kind.size)
    return next(near, None)
