"""Parses JSON without losing what a puzzle reader needs: repeated keys, digits and positions."""

import json
import re
from collections.abc import Iterator
from itertools import islice, repeat
from operator import methodcaller
from typing import Any, NamedTuple

from gridpress.formats.entries import FormatError, Place

DOCUMENT_LENGTH = 32_000_000
"""Characters in one JSON document, which is read whole. JSON Lines has no such limit."""
DOCUMENT_VALUES = 8_000_000
"""Values in one JSON document: some 80,000 puzzles that are written cell by cell."""
DOCUMENT_CONTAINERS = 1_000_000
"""Arrays and objects among those values, which take ten times the memory of a cell."""
DOCUMENT_WORDS = 3_000_000
"""Names, texts and numbers of more than one character, which take as much."""
VALUES_WITHOUT_PUZZLE = 50_000
"""Values in a row with no puzzle among them. Each has to be searched for one."""

_NEXT_TOKEN = re.compile(r"[^\s,:]")
_SHAPES = bytes.maketrans(b"123456789.-+eE]}", b"0" * 14 + b",,")
"""Makes a `0` of each character that a number can have, and a comma of whatever ends one."""
_MOST_ITEMS = 4000
"""More than any sound list of cages, marks or cells has. Its fault shows within so many."""
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")


class Members(tuple[tuple[str, Any], ...]):
    """A JSON object, as its pairs of key and value."""

    def get(self, key: str, default: Any = None) -> Any:
        return next((value for name, value in self if name == key), default)


# Numbers stay text, as a puzzle written as one has more digits than a number keeps.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members,
    parse_int=str,
    parse_float=methodcaller("removesuffix", ".0"),
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)


def plain(value: Any, depth: int = 5) -> Any:
    """With dictionaries and whole numbers, as far down as a list of cages or marks goes."""
    if isinstance(value, str):
        return int(value) if _WHOLE_NUMBER.fullmatch(value) else value
    if isinstance(value, Members) and depth:
        return {name: plain(each, depth - 1) for name, each in value[:_MOST_ITEMS]}
    if isinstance(value, list) and depth:
        return [plain(each, depth - 1) for each in value[:_MOST_ITEMS]]
    return "..." if isinstance(value, Members | list) else value


def check_size(document: str, place: Place) -> None:
    """Values are counted by their punctuation, as parsing them is what takes the memory."""
    containers = document.count("[") + document.count("{")
    for count, limit, what in (
        (len(document), DOCUMENT_LENGTH, "characters"),
        (containers, DOCUMENT_CONTAINERS, "arrays and objects"),
        (containers + document.count(","), DOCUMENT_VALUES, "values"),
        (_count_words(document), DOCUMENT_WORDS, "names, texts and long numbers"),
    ):
        if count > limit:
            raise FormatError(place, f"JSON of more than {limit:,} {what}; use JSON Lines")


def _count_words(document: str) -> int:
    if len(document) < DOCUMENT_WORDS:
        return 0
    shapes = document.encode().translate(_SHAPES, b" \t\r\n")
    texts = shapes.count(b'"') // 2 - shapes.count(b'"0"') - shapes.count(b'""')
    return texts + shapes.count(b"00,")


class Patience:
    """Ends a search that has found nothing for too long."""

    def __init__(self) -> None:
        self._in_vain = 0

    def found(self) -> None:
        self._in_vain = 0

    def passed(self, node: "Node") -> None:
        """A value is counted with the array or object that holds it."""
        is_container = isinstance(node.value, Members | list)
        self._in_vain += len(node.value) if is_container else not node.depth
        if self._in_vain >= VALUES_WITHOUT_PUZZLE:
            many = f"{VALUES_WITHOUT_PUZZLE:,} JSON values in a row"
            raise FormatError(node.place, f"no puzzle in {many}")


class Node(NamedTuple):
    """A parsed value that knows its place."""

    place: Place
    value: Any
    patience: Patience
    document: str = ""
    """Empty for a line of JSON Lines, where everything has the same line number."""
    offset: int = 0
    depth: int = 0

    def inside(self) -> Iterator[tuple[str, "Node"]]:
        """The members of an object with their names, or the elements of an array."""
        place, named = self.place, isinstance(self.value, Members)
        offsets = islice(self._offsets(), 1, None, 2) if named else self._offsets()
        line, previous = place.line or 1, self.offset
        for index, (item, offset) in enumerate(zip(self.value, offsets, strict=False)):
            line, previous = line + self.document.count("\n", previous, offset), offset
            name, value = item if named else ("", item)
            path = place.path + (f".{name[:40]}" if named else f"[{index}]")
            inner = Place(place.file, line, place.sheet, path.removeprefix("."))
            yield name, Node(inner, value, self.patience, self.document, offset, self.depth + 1)

    def _offsets(self) -> Iterator[int]:
        """Where each element begins, or each key and each value."""
        offset = self.offset + 1
        while found := _NEXT_TOKEN.search(self.document, offset):
            yield found.start()
            _, offset = DECODER.raw_decode(self.document, found.start())
        yield from repeat(0)
