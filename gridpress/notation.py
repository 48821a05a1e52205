"""A grid as text, and as values: one byte per cell, 0 for a blank."""

from gridpress.errors import PuzzleError
from gridpress.geometry import Geometry

SYMBOLS = "123456789ABCDEFG"
_TO_TEXT = bytes.maketrans(bytes(range(len(SYMBOLS) + 1)), f".{SYMBOLS}".encode())


def to_text(values: bytes) -> str:
    return values.translate(_TO_TEXT).decode()


def to_values(text: str, geometry: Geometry) -> bytes:
    """Read one character per cell, with `.` or `0` for a blank. White space is ignored."""
    if not isinstance(text, str):
        raise PuzzleError(f"a puzzle is text, not {type(text).__name__}")
    cells = "".join(text.split())
    if len(cells) != geometry.cell_count:
        raise PuzzleError(
            f"found {len(cells)} cells, but a {geometry.kind} puzzle has {geometry.cell_count}"
        )
    symbols = SYMBOLS[: geometry.size]
    known = {".": 0, "0": 0} | {symbol: value for value, symbol in enumerate(symbols, 1)}
    try:
        return bytes([known[symbol] for symbol in cells])
    except KeyError as error:
        symbol = error.args[0]
        raise PuzzleError(
            f"{geometry.cell_name(cells.index(symbol))} holds {symbol!r}; "
            f"write one of {symbols}, or . for a blank"
        ) from None


def clash(values: bytes, geometry: Geometry) -> str | None:
    """Names two cells that hold the same digit in one house, if there are any."""
    for number, house in enumerate(geometry.houses):
        seen: dict[int, int] = {}
        for cell in house:
            if values[cell] and seen.setdefault(values[cell], cell) != cell:
                return (
                    f"{geometry.cell_name(seen[values[cell]])} and {geometry.cell_name(cell)} "
                    f"clash: both are {SYMBOLS[values[cell] - 1]}, in {geometry.house_name(number)}"
                )
    return None
