"""Marks: a cell that is odd or even, and a sign or a dot between two neighbours."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from gridpress.errors import PuzzleError
from gridpress.puzzle.kinds import Kind, read_items

NO_DOT = "no-dot"
"""Never written. As a kropki shows all its dots, it holds wherever there is none."""

ON_A_CELL: dict[str, Callable[[int], bool]] = {
    "odd": lambda digit: digit % 2 == 1,
    "even": lambda digit: digit % 2 == 0,
}
BETWEEN_CELLS: dict[str, Callable[[int, int], bool]] = {
    "greater": lambda one, other: one > other,
    "white": lambda one, other: abs(one - other) == 1,
    "black": lambda one, other: one == 2 * other or other == 2 * one,
    NO_DOT: lambda one, other: abs(one - other) != 1 and one != 2 * other and other != 2 * one,
}
_MEANINGS = {
    "odd": "{} is marked as odd",
    "even": "{} is marked as even",
    "greater": "{} is greater than {}",
    "white": "{} and {} have a white dot, so they are consecutive",
    "black": "{} and {} have a black dot, so one is double the other",
}


class Mark(NamedTuple):
    cells: tuple[int, ...]
    """For `greater` the first is the greater. Others are in reading order."""
    mark: str

    def as_dict(self) -> dict[str, Any]:
        return {"mark": self.mark, "cells": list(self.cells)}

    def holds(self, values: bytes) -> bool:
        rule: Callable[..., bool] = ON_A_CELL.get(self.mark) or BETWEEN_CELLS[self.mark]
        return rule(*(values[cell] for cell in self.cells))

    def breach(self, kind: Kind, values: bytes) -> str:
        """Says how the values break it."""
        names = [*map(kind.cell_name, self.cells)]
        if self.mark != NO_DOT:
            return f"the digits break a mark: {_MEANINGS[self.mark].format(*names)}"
        dot = "white" if self._replace(mark="white").holds(values) else "black"
        return (
            f"{' and '.join(names)} have no dot, but a kropki shows all its dots: "
            f"a {dot} one is missing between cells {list(self.cells)}"
        )


def mark_on(name: str, *cells: int) -> Mark:
    return Mark(cells if name == "greater" else tuple(sorted(cells)), name)


def read_marks(kind: Kind, given: object) -> tuple[Mark, ...]:
    """Checked, and in the order of their cells."""
    marks: dict[tuple[int, ...], Mark] = {}
    for place, name, cells in read_items(kind, given, "mark", "mark"):
        if name not in kind.marks:
            known = " and ".join(kind.marks)
            raise PuzzleError(f"{place} is {name!r:.20}, but {kind.name} has only {known}")
        size, where = 1 if name in ON_A_CELL else 2, tuple(sorted(cells))
        if len(cells) != size:
            raise PuzzleError(f"{place} has {len(cells)} cells, but {name} takes {size}")
        if size == 2 and where not in kind.neighbours:
            both = " and ".join(map(kind.cell_name, cells))
            raise PuzzleError(f"{place} stands between {both}, which are not neighbours")
        if where in marks:
            raise PuzzleError(f"{place} stands where an earlier mark does")
        marks[where] = mark_on(name, *cells)
    return tuple(sorted(marks.values()))


def with_missing_dots(kind: Kind, marks: Sequence[Mark]) -> tuple[Mark, ...]:
    marked = {mark.cells for mark in marks}
    bare = (pair for pair in kind.neighbours if pair not in marked and "white" in kind.marks)
    return (*marks, *(Mark(pair, NO_DOT) for pair in bare))


def marks_of(kind: Kind, solution: bytes) -> tuple[Mark, ...]:
    """Every mark that a puzzle of the kind shows for this solution."""
    return tuple(sorted(mark for each in _choices(kind) for mark in _first_true(each, solution)))


def _first_true(choices: Sequence[Mark], solution: bytes) -> list[Mark]:
    return [mark for mark in choices if mark.holds(solution)][:1]


def _choices(kind: Kind) -> Iterator[Sequence[Mark]]:
    """For each place that may have a mark, those that could stand there."""
    if kind.marks[0] in ON_A_CELL:
        yield from ([Mark((cell,), name) for name in kind.marks] for cell in range(kind.cell_count))
    elif "greater" in kind.marks:
        box = [(row // kind.box_height, column // kind.box_width) for row, column in kind.cells]
        pairs = (pair for pair in kind.neighbours if box[pair[0]] == box[pair[1]])
        yield from ([Mark(pair, "greater"), Mark(pair[::-1], "greater")] for pair in pairs)
    else:
        # 1 beside 2 may have either dot. It gets each about as often, so neither gives it away.
        for number, pair in enumerate(kind.neighbours):
            yield [Mark(pair, name) for name in kind.marks[:: 1 if number.bit_count() % 2 else -1]]
