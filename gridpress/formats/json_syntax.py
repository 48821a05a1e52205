"""Parses JSON without losing what a puzzle reader needs: repeated keys, digits and positions."""

import json
import json.decoder
import json.scanner
from collections.abc import Callable, Sequence
from typing import Any


class Members(tuple[tuple[str, Any], ...]):
    """A JSON object, as its pairs of key and value."""

    def get(self, key: str, default: Any = None) -> Any:
        return next((value for name, value in self if name == key), default)


class Elements(list[Any]):
    """A JSON array that knows where each of its elements begins in the text."""

    offsets: Sequence[int] = ()


def decoder(*, with_offsets: bool) -> json.JSONDecoder:
    """Numbers stay text, as a puzzle written as one has more digits than a number keeps."""
    made: Any = json.JSONDecoder(
        object_pairs_hook=Members,
        parse_int=str,
        parse_float=lambda number: number.removesuffix(".0"),
        parse_constant=lambda name: None if name == "NaN" else name,
        strict=False,
    )
    if with_offsets:
        # Only the scanner that is written in Python calls `parse_array`.
        made.parse_array = _parse_array
        made.scan_once = json.scanner.py_make_scanner(made)  # type: ignore[attr-defined]
    return made  # type: ignore[no-any-return]


def _parse_array(start: tuple[str, int], scan: Callable[[str, int], Any]) -> tuple[Elements, int]:
    offsets = []

    def scan_and_note(text: str, offset: int) -> Any:
        offsets.append(offset)
        return scan(text, offset)

    values, end = json.decoder.JSONArray(start, scan_and_note)  # type: ignore[attr-defined]
    elements = Elements(values)
    elements.offsets = offsets
    return elements, end
