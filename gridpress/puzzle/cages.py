"""A killer's cages: cells with a sum, and no digit twice."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

from gridpress.errors import PuzzleError
from gridpress.puzzle.kinds import Kind, is_whole, read_items


class Cage(NamedTuple):
    cells: tuple[int, ...]
    """In reading order."""
    sum: int

    def as_dict(self) -> dict[str, Any]:
        return {"sum": self.sum, "cells": list(self.cells)}


@cache
def combinations_of(size: int, total: int) -> tuple[tuple[int, ...], ...]:
    """The sets of so many different digits that have this sum."""
    return tuple(each for each in combinations(range(1, 10), size) if sum(each) == total)


def read_cages(kind: Kind, given: object) -> tuple[Cage, ...]:
    """Checked, and in the order of their first cells. They need not cover the grid."""
    cages, taken = list[Cage](), dict[int, int]()
    for place, total, cells in read_items(kind, given, "cage", "sum"):
        for cell in cells:
            if cell in taken:
                other = "twice" if taken[cell] == len(cages) else f"as cage {taken[cell] + 1} does"
                raise PuzzleError(f"{place} has {kind.cell_name(cell)} {other}")
            taken[cell] = len(cages)
        size = len(cells)
        if size > kind.digits:
            raise PuzzleError(f"{place} has {size} cells, and there are only {kind.digits} digits")
        least, most = sum(range(1, size + 1)), sum(range(kind.digits, kind.digits - size, -1))
        if not is_whole(total) or not least <= total <= most:
            digits = "one digit is" if size == 1 else f"{size} different digits add up to"
            raise PuzzleError(
                f"{place} cannot have the sum {total!r:.20}: {digits} {least} to {most}"
            )
        cages.append(Cage(tuple(sorted(cells)), int(total)))
    return tuple(sorted(cages))


def broken_cages(kind: Kind, cages: Sequence[Cage], values: bytes) -> Iterator[str]:
    """Says how the values plainly break a cage, or that no values can fit the sums."""
    for number, cage in enumerate(cages, 1):
        filled = [values[cell] for cell in cage.cells if values[cell]]
        if len(set(filled)) < len(filled):
            yield f"the cage at {kind.cell_name(cage.cells[0])} has a digit twice"
        elif len(filled) == len(cage.cells) and sum(filled) != cage.sum:
            where = f"cage {number}, at {kind.cell_name(cage.cells[0])},"
            yield f"{where} has the sum {cage.sum}, but its digits add up to {sum(filled)}"
        elif filled and not any(
            set(filled) <= set(each) for each in combinations_of(len(cage.cells), cage.sum)
        ):
            yield f"the clues in the cage at {kind.cell_name(cage.cells[0])} cannot make {cage.sum}"
    total, right = sum(cage.sum for cage in cages), kind.cell_count * (kind.digits + 1) // 2
    if total != right and sum(len(cage.cells) for cage in cages) == kind.cell_count:
        yield f"the sums of the cages add up to {total}, not {right}"
