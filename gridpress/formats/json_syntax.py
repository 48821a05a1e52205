"""Parses JSON without losing what a puzzle reader needs: repeated keys, digits and positions."""

import json
import re
from collections.abc import Iterator
from typing import Any

_NEXT_TOKEN = re.compile(r"[^\s,:]")


class Members(tuple[tuple[str, Any], ...]):
    """A JSON object, as its pairs of key and value."""

    def get(self, key: str, default: Any = None) -> Any:
        return next((value for name, value in self if name == key), default)


# Numbers stay text, as a puzzle written as one has more digits than a number keeps.
DECODER = json.JSONDecoder(
    object_pairs_hook=Members,
    parse_int=str,
    parse_float=lambda number: number.removesuffix(".0"),
    parse_constant=lambda name: None if name == "NaN" else name,
    strict=False,
)


def offsets_inside(text: str, offset: int) -> Iterator[int]:
    """Where each element begins, or each key and value, of the array or object at `offset`."""
    offset += 1
    while (found := _NEXT_TOKEN.search(text, offset)) and found[0] not in "]}":
        yield found.start()
        _, offset = DECODER.raw_decode(text, found.start())
