"""Solve a grid, count its solutions, grade it, or give its fingerprint."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from numbers import Integral
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from gridpress.engine.solver import Grade, solver_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.difficulty import estimate
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.marks import ON_A_CELL, mark_on
from gridpress.puzzle.patterns import images, symmetry_of
from gridpress.puzzle.ratings import level_of
from gridpress.puzzle.record import Puzzle

MOST_SOLUTIONS = 10_000_000
"""The highest limit of a count."""


T = TypeVar("T")
_LABELS = bytes(range(1, 256))
_TEN_MINUS = bytes.maketrans(bytes(range(1, 10)), bytes(range(9, 0, -1)))


def solution_count(grid: Grid, limit: int = 2) -> int:
    if not isinstance(limit, Integral) or not 1 <= limit <= MOST_SOLUTIONS:
        raise RequestError(f"the limit must be from 1 to {MOST_SOLUTIONS:,}, not {limit!r}")
    return 0 if grid.clash() else solver_for(grid.constraints).solve(grid.values, int(limit))[0]


def only_solution(grid: Grid) -> Grid:
    if reason := grid.clash():
        raise NoSolutionError(reason)
    found, solutions = solver_for(grid.constraints).solve(grid.values, 2)
    if found == 0:
        raise NoSolutionError("no solution: no clues clash, but no grid fits them all")
    if found > 1:
        one, other = solutions
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        choices = " or ".join(map(grid.symbol, sorted((one[cell], other[cell]))))
        raise MultipleSolutionsError(
            f"several solutions: {grid.constraints.cell_name(cell)} can be {choices}",
            tuple(grid.holding(each).text for each in solutions),
        )
    return grid.holding(solutions[0])


def grade_grid(clues: Grid) -> Puzzle:
    solution = only_solution(clues)
    graded = solver_for(clues.constraints).grade(clues.values)
    symmetry = symmetry_of(clues)
    return describe(clues, solution.values, graded, symmetry)


def describe(clues: Grid, solution: bytes, graded: Grade, symmetry: str) -> Puzzle:
    rating, minutes = graded.tenths / 10, None
    if clues.constraints.kind.is_classic:  # No human times are known for any other kind.
        minutes = estimate(rating, solver_for(clues.constraints).effort(clues.values, solution))
    return Puzzle(
        kind=clues.kind,
        puzzle=clues.standard,
        solution=to_text(solution),
        clues=len(solution) - clues.values.count(0),
        symmetry=symmetry,
        level=level_of(rating).name,
        rating=rating,
        rating_exact=graded.exact,
        minutes=minutes,
        techniques=graded.techniques,
        edited=graded.edited,
        fingerprint=fingerprint_of(clues),
        **clues.constraints.own_fields(),
    )


class _Turn(NamedTuple):
    of: Callable[[bytes], bytes]
    """Turns something that has a value for each cell."""
    takes: Sequence[int]
    """Where each cell goes."""


def fingerprint_of(grid: Grid) -> str:
    """As docs/python-api.md defines it. Fingerprints are stored, so they must never change."""
    constraints = grid.constraints
    if constraints.kind.is_classic:
        form = to_text(solver_for(constraints).canonical_form(grid.values))
    elif constraints.kind.brings == "cages":
        form = _caged_form(grid)
    elif constraints.kind.brings == "marks":
        form = min(each for turn in _turns(constraints.kind) for each in _marked_forms(grid, turn))
    elif constraints.regions:
        layers = constraints.regions.encode(), grid.values
        turns = _least_heads(layers[0], constraints.kind)
        form = ":".join(map(to_text, min([_relabelled(t.of(x)) for x in layers] for t in turns)))
    else:
        turned = [turn.of(grid.values) for turn in _turns(constraints.kind)]
        # A blank comes before any digit, so the least form is one whose first clue comes latest.
        rests = [len(each.lstrip(b"\0")) for each in turned]
        form = to_text(min(map(_relabelled, _with_least(rests, turned))))
    return hashlib.sha256(f"{grid.kind}:{form}".encode()).hexdigest()[:32]


def _with_least(keys: Sequence[Any], items: Sequence[T]) -> list[T]:
    least = min(keys)
    return [item for key, item in zip(keys, items, strict=True) if key == least]


def _least_heads(layout: bytes, kind: Kind) -> list[_Turn]:
    """The turns that begin best. The first cells nearly always decide, and are quick to relabel."""
    heads = [_relabelled(turn.of(layout)[:12]) for turn in _turns(kind)]
    return _with_least(heads, _turns(kind))


def _caged_form(grid: Grid) -> str:
    cages, numbers = grid.constraints.cages, bytearray(len(grid.values))
    for number, cage in enumerate(cages, 1):
        for cell in cage.cells:
            numbers[cell] = number
    layout = bytes(numbers)
    turned = [(turn, turn.of(layout)) for turn in _least_heads(layout, grid.constraints.kind)]
    layouts = [_relabelled(each) for _, each in turned]
    least, forms = min(layouts), []
    for (turn, each), layout in zip(turned, layouts, strict=True):
        if layout == least:
            in_order = [cages[number - 1] for number in dict.fromkeys(each) if number]
            clues = turn.of(grid.values)
            forms.append(([cage.sum for cage in in_order], clues))
            forms.append(
                ([10 * len(c.cells) - c.sum for c in in_order], clues.translate(_TEN_MINUS))
            )
    sums, clues = min(forms)
    return f"{least.hex()}:{bytes(sums).hex()}:{to_text(clues)}"


def _marked_forms(grid: Grid, turn: _Turn) -> Iterator[str]:
    clues, marks = turn.of(grid.values), grid.constraints.marks
    # A mark on a clue says nothing.
    marks = tuple(m for m in marks if m.mark not in ON_A_CELL or not grid.values[m.cells[0]])
    moved = [(name, [turn.takes[cell] for cell in cells]) for cells, name in marks]

    def form(values: bytes, direction: int = 1) -> str:
        placed = sorted(mark_on(name, *cells[::direction]) for name, cells in moved)
        return (
            "".join(f"{name}{bytes(cells).hex()}," for cells, name in placed)
            + f":{to_text(values)}"
        )

    yield form(_relabelled_by_parity(clues) if grid.kind == "odd-even" else clues)
    if grid.kind == "greater-than":
        yield form(clues.translate(_TEN_MINUS), -1)


def _relabelled(values: bytes) -> bytes:
    in_order = bytes(dict.fromkeys(values.translate(None, b"\0")))
    return values.translate(bytes.maketrans(in_order, _LABELS[: len(in_order)]))


def _relabelled_by_parity(values: bytes) -> bytes:
    free = [iter(range(2, 10, 2)), iter(range(1, 10, 2))]
    labels = {value: value and next(free[value % 2]) for value in dict.fromkeys(values)}
    return bytes(map(labels.__getitem__, values))


def _picker(cells: list[int]) -> Callable[[bytes], bytes]:
    if len(cells) > 256:
        pick = itemgetter(*cells)
        return lambda values: bytes(pick(values))
    # With the values for its table, `translate` picks many times more quickly.
    translate = bytes(cells).translate
    return lambda values: translate(values.ljust(256))


@cache
def _turns(kind: Kind) -> list[_Turn]:
    """The rotations and reflections that keep the kind's houses. A jigsaw's own turn with it."""
    houses = {frozenset(house.cells) for house in Constraints(kind).houses}
    return [
        _Turn(_picker(sorted(range(len(image)), key=image.__getitem__)), image)
        for image in images("dihedral", kind)
        if all(frozenset(image[cell] for cell in house) in houses for house in houses)
    ]
