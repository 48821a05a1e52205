"""JSON Lines: each puzzle's whole record, so it carries every kind."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from gridpress.formats.codecs.codec import Codec
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import KINDS
from gridpress.puzzle.record import Puzzle


def record_of(puzzle: Puzzle, symbols: str | None) -> dict[str, Any]:
    if symbols is None:
        return puzzle.as_dict()
    grid = Grid.of(puzzle).in_symbols(symbols)
    spelled = {"puzzle": grid.text, "solution": grid.holding(puzzle.solution).text}
    return puzzle.as_dict() | spelled | {"symbols": symbols}


def _write(puzzles: Iterable[Puzzle], symbols: str | None) -> Iterator[str]:
    return (json.dumps(record_of(puzzle, symbols)) + "\n" for puzzle in puzzles)


JSONL = Codec("jsonl", _write, KINDS)
