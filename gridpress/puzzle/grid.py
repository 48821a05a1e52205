"""A grid: the constraints, what stands in each cell, and the symbols that it is written in."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

from gridpress.errors import PuzzleError, RequestError
from gridpress.puzzle import shapes
from gridpress.puzzle.constraints import Constraints, constraints_of, sample_of
from gridpress.puzzle.kinds import Kind, kind_named, plain_kind
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.rules.rule import Items
from gridpress.puzzle.shapes import SYMBOLS

SHAPES = "●■▲★♥☾✚◆✿"
"""For children: a circle, square, triangle, star, heart, moon, cross, diamond and flower."""
Symbols = str | Sequence[str]
"""`letters`, `hex`, `shapes`, a range of numbers such as `1-16`, or the symbols themselves."""
_LONGEST_SYMBOL = 2
_VALUES, _STANDARD = bytes(range(len(SYMBOLS) + 1)), f".{SYMBOLS}".encode()
_TO_TEXT, _TO_VALUES = bytes.maketrans(_VALUES, _STANDARD), bytes.maketrans(_STANDARD, _VALUES)
_NO_VALUE = 255
_READERS = [
    bytes(
        _TO_VALUES[x] if x in _STANDARD[: 1 + digits] else _NO_VALUE * (x != ord("0"))
        for x in range(256)
    )
    for digits in _VALUES
]
"""For each number of digits, the value of each byte of a text."""


@dataclass(frozen=True, slots=True)
class Grid:
    constraints: Constraints
    values: bytes
    """One for each cell: a digit from 1, or 0 for a blank."""
    symbols: tuple[str, ...] | None = None
    """What stands for 1, 2, 3 and so on, if not the standard symbols."""
    has_word: bool = False
    """Whether a row or a diagonal of its solution spells a word."""
    prize: tuple[int, ...] = ()
    """The cells that are shaded for a competition."""

    @classmethod
    def read(
        cls,
        puzzle: str,
        kind: str | None = None,
        regions: str | None = None,
        symbols: Symbols | None = None,
        cages: Items | None = None,
        marks: Items | None = None,
    ) -> Self:
        """A puzzle as a user writes it. With no kind, its size and its own rules tell it."""
        is_bare = regions is None and symbols is None and cages is None and marks is None
        if is_bare and isinstance(puzzle, str):
            plain = _constraints_by_size(len(puzzle)) if kind is None else constraints_of(kind)
            if plain and (values := _standard_line(puzzle, plain.kind)):
                return cls(plain, values)
        shape = _shape_by_size(_checked(puzzle), symbols) if kind is None else None
        constraints = constraints_of(kind, regions, cages, marks, shape=shape)
        return cls(constraints, b"").in_symbols(symbols).reading(puzzle)

    @classmethod
    def of(cls, puzzle: Puzzle) -> Self:
        """The clues of a record."""
        return cls.read(
            puzzle.puzzle, puzzle.kind, puzzle.regions, None, puzzle.cages, puzzle.marks
        )

    @classmethod
    def blank(cls, kind: str) -> Self:
        """An empty grid that stands for its kind."""
        return cls(sample_of(kind_named(kind)), bytes(kind_named(kind).cell_count))

    def in_symbols(self, choice: Symbols | None) -> Self:
        symbols = None if choice is None else symbols_for(choice, self.constraints.digits)
        return replace(self, symbols=symbols)

    def holding(self, values: bytes | str) -> Self:
        """The same grid with other values, which may be given as trusted standard text."""
        values = to_values(values) if isinstance(values, str) else values
        return type(self)(self.constraints, values, self.symbols, self.has_word, self.prize)

    def reading(self, text: str) -> Self:
        """The same grid with the cells of a user's text: a character each or, if wide, a word.

        A blank is `.`, or `0` unless that is a symbol. White space between cells is ignored.
        """
        text, kind = _checked(text), self.constraints.kind
        if not self.symbols and (values := _standard_line(text, kind)):
            return self.holding(values)
        words, count = text.split(), kind.cell_count
        cells = words if self._separator else list("".join(words))
        if len(cells) != count:
            raise PuzzleError(f"found {len(cells)} cells, but a {self.kind} puzzle has {count}")
        exact = {symbol: value for value, symbol in enumerate(self.alphabet, 1)}
        known = {".": 0, "0": 0} | {symbol.swapcase(): exact[symbol] for symbol in exact} | exact
        try:
            return self.holding(bytes([known[symbol] for symbol in cells]))
        except KeyError as error:
            where = self.constraints.cell_name(cells.index(error.args[0]))
            raise PuzzleError(
                f"{where} holds {error.args[0][:9]!r}; "
                f"write one of {self._separator.join(self.alphabet)}, or . for a blank"
            ) from None

    @property
    def kind(self) -> str:
        return self.constraints.kind.name

    @property
    def alphabet(self) -> tuple[str, ...]:
        return self.symbols or symbols_for(None, self.constraints.digits)

    @property
    def standard(self) -> str:
        """The cells in the standard symbols, as they are stored."""
        return to_text(self.values)

    @property
    def text(self) -> str:
        """The cells in the grid's own symbols."""
        return self._separator.join(self.printed(".")) if self.symbols else self.standard

    def as_dict(self) -> dict[str, Any]:
        """All the fields that it takes to read the same puzzle again, ready for JSON."""
        symbols = {"symbols": self._separator.join(self.symbols)} if self.symbols else {}
        return {"puzzle": self.text, "kind": self.kind} | self.constraints.own_fields() | symbols

    def printed(self, blank: str = "") -> list[str]:
        shown = (blank, *self.alphabet)
        return [shown[value] for value in self.values]

    def symbol(self, value: int) -> str:
        return self.alphabet[value - 1]

    @property
    def _separator(self) -> str:
        return " " if self.symbols and max(map(len, self.symbols)) > 1 else ""

    def clash(self) -> str | None:
        """Names two cells that hold the same digit in one house, or else a rule that is broken."""
        name, values = self.constraints.cell_name, self.values
        for house in self.constraints.houses:
            seen: dict[int, int] = {}
            for cell in house.cells:
                if values[cell] and seen.setdefault(values[cell], cell) != cell:
                    return (
                        f"{name(seen[values[cell]])} and {name(cell)} clash: both are "
                        f"{self.symbol(values[cell])}, in {house.name}"
                    )
        return next(self.constraints.breaches(values), None)


def _checked(text: object) -> str:
    if not isinstance(text, str):
        raise PuzzleError(f"a puzzle is text, not {type(text).__name__}")
    return unicodedata.normalize("NFC", text)


def _standard_line(text: str, kind: Kind) -> bytes | None:
    """The values, if the text has a standard symbol or a blank for each cell, and nothing else."""
    values = text.encode("ascii", "replace").translate(_READERS[kind.digits])
    return values if len(values) == kind.cell_count and _NO_VALUE not in values else None


@lru_cache(maxsize=64)
def _constraints_by_size(cells: int) -> Constraints | None:
    kind = plain_kind(cells)
    return constraints_of(kind.name) if kind else None


def _shape_by_size(text: str, symbols: Symbols | None) -> str | None:
    """A grid that is a few cells out is taken for its shape, whose reader then says so."""
    words = text.split()
    cells = len(words) if symbols is not None and _are_wide(symbols) else sum(map(len, words))
    nearest = min(shapes.SHAPES.values(), key=lambda shape: abs(shape.cell_count - cells))
    return nearest.name if abs(nearest.cell_count - cells) <= nearest.digits else None


def to_text(values: bytes) -> str:
    return values.translate(_TO_TEXT).decode()


def to_values(standard: str) -> bytes:
    return standard.encode().translate(_TO_VALUES)


def symbols_for(choice: Symbols | None, digits: int) -> tuple[str, ...]:
    """One symbol for each digit, in order."""
    if choice is None:
        return tuple(SYMBOLS[:digits])
    symbols = _listed(choice, digits)
    if len(symbols) != digits or len(set(symbols)) != digits:
        named = "letters, hex, shapes" if digits <= len(SHAPES) else "letters, hex"
        raise RequestError(
            f"symbols must be {named}, 1-{digits} or {digits} different characters, not {choice!r}"
        )
    for symbol in symbols:
        shows = symbol.isprintable() and symbol.split() == [symbol] and "." not in symbol
        if not shows or len(symbol) > _LONGEST_SYMBOL:
            raise RequestError(
                f"{symbol!r} cannot be a symbol: it must be one or two characters that show, "
                "and a full stop is a blank"
            )
    return symbols


def _are_wide(choice: Symbols) -> bool:
    """Whether any symbol has two characters, on the largest grid that the choice could be for."""
    is_range = isinstance(choice, str) and re.fullmatch(r"1-1\d", choice.strip())
    return bool(is_range) or any(len(symbol) > 1 for symbol in _listed(choice, len(SYMBOLS)))


def _listed(choice: Symbols, digits: int) -> tuple[str, ...]:
    if not isinstance(choice, Sequence):
        raise RequestError(f"symbols must be text or a list, not {type(choice).__name__}")
    if not isinstance(choice, str):
        return tuple(unicodedata.normalize("NFC", str(symbol)) for symbol in choice)
    named = {
        "letters": tuple("ABCDEFGHIJKLMNOP"[:digits]),
        "hex": tuple("0123456789ABCDEF"[:digits]),
        "shapes": tuple(SHAPES[:digits]),
        f"1-{digits}": tuple(str(digit) for digit in range(1, digits + 1)),
    }
    text = unicodedata.normalize("NFC", choice).strip()
    return named.get(text.lower()) or tuple(text.split() if " " in text else text)
