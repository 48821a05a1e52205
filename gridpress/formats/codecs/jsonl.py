"""JSON Lines, and one JSON array: each puzzle's whole record, so they carry every kind."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

from gridpress.formats.codecs.codec import Codec
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle

FIELDS = ("id", *(field.name for field in fields(Puzzle) if field.name != "edited"))
"""Those of a record that are published."""
COMPACT = (",", ":")


def record_of(puzzle: Puzzle, symbols: str | None) -> dict[str, Any]:
    if symbols is None:
        return puzzle.as_dict()
    grid = Grid.of(puzzle).in_symbols(symbols)
    spelled = {"puzzle": grid.text, "solution": grid.holding(puzzle.solution).text}
    return puzzle.as_dict() | spelled | {"symbols": symbols}


def _lines(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    return (json.dumps(record_of(puzzle, symbols)) + "\n" for puzzle in puzzles)


def _array(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    before = "["
    for puzzle in puzzles:
        yield f"{before}\n{json.dumps(record_of(puzzle, symbols), separators=COMPACT)}"
        before = ","
    yield "[]\n" if before == "[" else "\n]\n"


JSONL = Codec("jsonl", _lines, KINDS, has_hints=True)
JSON = Codec("json", _array, KINDS, has_hints=True)
