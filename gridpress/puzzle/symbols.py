"""What stands for each digit when a puzzle is written or printed."""

import re
import unicodedata
from collections.abc import Sequence

from gridpress.errors import RequestError

SYMBOLS = "123456789ABCDEFG"
"""The symbols of every stored puzzle."""

SHAPES = "●■▲★♥☾✚◆✿"
"""For children: a circle, square, triangle, star, heart, moon, cross, diamond and flower."""

Symbols = str | Sequence[str]
"""`letters`, `hex`, `shapes`, a range of numbers such as `1-16`, or the symbols themselves."""

_LONGEST = 2
_VALUES, _STANDARD = bytes(range(len(SYMBOLS) + 1)), f".{SYMBOLS}".encode()
_TO_TEXT, _TO_VALUES = bytes.maketrans(_VALUES, _STANDARD), bytes.maketrans(_STANDARD, _VALUES)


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
        if not shows or len(symbol) > _LONGEST:
            raise RequestError(
                f"{symbol!r} cannot be a symbol: it must be one or two characters that show, "
                "and a full stop is a blank"
            )
    return symbols


def are_wide(choice: Symbols) -> bool:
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
