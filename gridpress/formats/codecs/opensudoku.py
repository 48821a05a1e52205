"""OpenSudoku's XML: `<game data="...">` elements, as published or as the app saves them."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from xml.parsers import expat
from xml.sax.saxutils import escape

from gridpress.formats.decoding import tidy
from gridpress.formats.entries import LINE_LENGTH, NESTING, FormatError, Place, Stated
from gridpress.formats.findings import CELLS, Finding, RawGrid, grid_of, sighting
from gridpress.puzzle.record import Puzzle

XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|opensudoku|svg|html)", re.IGNORECASE)
_SAVED = re.compile(r"\s*version: ?\d+\s+(.*)", re.DOTALL)


def read_opensudoku(chunks: Iterator[str], file: str, rules: Stated) -> Iterator[Finding]:
    parser = expat.ParserCreate()  # It fetches no DTD that a file names.
    # XML allows nothing before its declaration, but editors leave blank lines there.
    above, _, first = next(chunks).partition("<")
    open_elements, games, since_element = list[str](), list[Finding](), 0

    def place() -> Place:
        return Place(file, above.count("\n") + parser.CurrentLineNumber)

    def begin(name: str, attributes: dict[str, str]) -> None:
        nonlocal since_element
        since_element = 0
        open_elements.append(name.lower())
        if open_elements[0] != "opensudoku":
            raise FormatError(place(), f"<{name[:40]}> is not OpenSudoku XML")
        if len(open_elements) > NESTING:
            raise FormatError(place(), f"XML nested more than {NESTING} deep")
        if name.lower() == "game":
            data = next((value for key, value in attributes.items() if key.lower() == "data"), "")
            games.append(sighting(place(), _clues(tidy(data), rules)))

    def refuse_entity(*_: object) -> None:
        raise FormatError(place(), "XML that declares entities is not read")

    parser.StartElementHandler, parser.EntityDeclHandler = begin, refuse_entity
    parser.EndElementHandler = lambda _: open_elements.pop()
    for chunk in chain(["<" + first], chunks, [""]):
        since_element += len(chunk)
        try:
            parser.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            raise FormatError(place(), f"broken XML: {expat.ErrorString(error.code)}") from None
        finally:
            yield from games
            games.clear()
        if since_element > LINE_LENGTH:
            raise FormatError(place(), f"an XML element of more than {LINE_LENGTH:,} characters")


def _clues(data: str, rules: Stated) -> RawGrid:
    """A saved game gives `digit|notes|editable|` for each cell. Clues are not editable."""
    if (saved := _SAVED.fullmatch(data)) is None:
        return grid_of("".join(data.split()), rules)
    values = saved[1].strip().removesuffix("|").split("|")
    step, extra = divmod(len(values), CELLS)
    digits, editable = values[:: step or 1], values[step - 1 :: step or 1]
    if extra or step < 3 or not {"0", "1"}.issuperset(editable) or set(map(len, digits)) != {1}:
        return RawGrid("", "a saved game that does not show which cells are clues")
    return grid_of(["." if e == "1" else d for d, e in zip(digits, editable, strict=True)], rules)


def write_opensudoku(title: str, puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<opensudoku>\n'
    yield f"  <name>{escape(title)}</name>\n  <source>Gridpress</source>\n"
    yield from (f'  <game data="{each.puzzle.replace(".", "0")}"/>\n' for each in puzzles)
    yield "</opensudoku>\n"
