"""OpenSudoku's XML: `<game data="...">` elements, as published or as the app saves them."""

import re
from collections.abc import Iterable, Iterator
from typing import TextIO
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.saxutils import escape
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import create_parser

from gridpress.formats.decoding import LINE_LENGTH, NESTING, tidy
from gridpress.formats.entries import Cause, FormatError, Place
from gridpress.formats.findings import CELLS, Finding, RawGrid, grid_of, sighting
from gridpress.puzzle.record import Puzzle

_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE|!--|opensudoku|svg|html)", re.IGNORECASE)
_SAVED = re.compile(r"\s*version: ?\d+\s+(.*)", re.DOTALL)


def is_xml(head: str) -> bool:
    return _XML.match(head) is not None


def read_opensudoku(text: TextIO, file: str) -> Iterator[Finding]:
    games = _Games(file)
    line_before_xml = True
    cause: Cause
    try:
        while chunk := text.read(1 << 16):
            if line_before_xml:
                # XML allows nothing before its declaration, but editors leave blank lines there.
                stripped = chunk.lstrip()
                games.lines_above += chunk[: len(chunk) - len(stripped)].count("\n")
                chunk, line_before_xml = stripped, False
            games.feed(chunk)
            yield from games.take()
        games.parser.close()
    except SAXParseException as error:
        cause = f"broken XML: {error.getMessage()}"
    except DefusedXmlException:
        cause = "XML that declares entities is not read"
    except FormatError as error:
        cause = error.refusal.cause
    else:
        yield from games.take()
        return
    yield from games.take()
    raise FormatError(games.place, cause)


class _Games(ContentHandler):
    def __init__(self, file: str) -> None:
        super().__init__()
        self.parser = create_parser(forbid_external=False)  # A DTD may be named. It is not fetched.
        self.parser.setContentHandler(self)
        self.lines_above = 0
        self._file = file
        self._found: list[Finding] = []
        self._depth = 0
        self._since_element = 0

    @property
    def place(self) -> Place:
        return Place(self._file, self.lines_above + (self.parser.getLineNumber() or 1))

    def feed(self, chunk: str) -> None:
        self._since_element += len(chunk)
        self.parser.feed(chunk)
        if self._since_element > LINE_LENGTH:
            cause = f"an XML element of more than {LINE_LENGTH:,} characters"
            raise FormatError(self.place, cause)

    def take(self) -> list[Finding]:
        found, self._found = self._found, []
        return found

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        self._depth += 1
        self._since_element = 0
        if self._depth == 1 and name.lower() != "opensudoku":
            raise FormatError(self.place, f"<{name[:40]}> is not OpenSudoku XML")
        if self._depth > NESTING:
            raise FormatError(self.place, f"XML nested more than {NESTING} deep")
        if name.lower() == "game":
            data = next((value for key, value in attrs.items() if key.lower() == "data"), "")
            self._found.append(sighting(self.place, _clues(tidy(data))))

    def endElement(self, name: str) -> None:  # noqa: N802
        self._depth -= 1


def _clues(data: str) -> RawGrid:
    """A saved game gives `digit|notes|editable|` for each cell. Clues are not editable."""
    if (saved := _SAVED.fullmatch(data)) is None:
        return grid_of("".join(data.split()))
    values = saved[1].strip().removesuffix("|").split("|")
    step, extra = divmod(len(values), CELLS)
    digits, editable = values[:: step or 1], values[step - 1 :: step or 1]
    if extra or step < 3 or not {"0", "1"}.issuperset(editable) or set(map(len, digits)) != {1}:
        return RawGrid("", "a saved game that does not show which cells are clues")
    return grid_of("".join("." if e == "1" else d for d, e in zip(digits, editable, strict=True)))


def write_opensudoku(title: str, puzzles: Iterable[Puzzle], _symbols: str | None) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<opensudoku>\n'
    yield f"  <name>{escape(title)}</name>\n  <source>Gridpress</source>\n"
    yield from (f'  <game data="{each.puzzle.replace(".", "0")}"/>\n' for each in puzzles)
    yield "</opensudoku>\n"
