"""Reads a list of cages or of marks, as a record has it: objects that each name some cells."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeGuard

from gridpress.errors import PuzzleError
from gridpress.puzzle.kinds import Kind

Items = Sequence[Mapping[str, Any]]
"""As in `[{"sum": 11, "cells": [0, 9]}]`. Cells count from 0, row by row."""


def is_whole(value: object) -> TypeGuard[int]:
    return isinstance(value, Integral) and not isinstance(value, bool)


def read_items(
    kind: Kind, given: object, what: str, key: str
) -> Iterator[tuple[str, Any, tuple[int, ...]]]:
    """For each item: its place, to begin a message with; its value for `key`; and its cells."""
    if not isinstance(given, list | tuple):
        raise PuzzleError(f"{what}s are a list, not {type(given).__name__}")
    for number, item in enumerate(given, 1):
        place = f"{what} {number}"
        if not isinstance(item, Mapping) or set(item) != {key, "cells"}:
            raise PuzzleError(f'{place} must have "{key}" and "cells", and nothing else')
        cells = item["cells"]
        if not isinstance(cells, list | tuple) or not cells:
            raise PuzzleError(f"{place} has no list of cells")
        for cell in cells:
            if not is_whole(cell) or not 0 <= cell < kind.cell_count:
                raise PuzzleError(
                    f"{place} has the cell {cell!r:.20}; "
                    f"cells are numbered from 0 to {kind.cell_count - 1}, row by row"
                )
        yield f"{place}, at {kind.cell_name(cells[0])},", item[key], tuple(map(int, cells))
