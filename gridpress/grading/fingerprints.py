"""Fingerprints, as docs/python-api.md defines them. They are stored, so they must never change.

A puzzle is written out in every disguise that keeps its rules, and the least of those is hashed.
A disguise is a turn of the grid, perhaps the mirror of the digits, and a relabelling.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import count
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.patterns import images
from gridpress.puzzle.rules.rule import Mark
from gridpress.puzzle.shapes import HouseType

T = TypeVar("T")
_LABELS = bytes(range(1, 256))


class _Turn(NamedTuple):
    of: Callable[[bytes], bytes]
    """Turns the `_table` of something that has a value for each cell."""
    takes: Sequence[int]
    """Where each cell goes."""
    picks: Callable[[Sequence[int]], Sequence[int]]
    """Turns numbers that may be too large for bytes."""


def fingerprint_of(grid: Grid) -> str:
    constraints = grid.constraints
    if constraints.kind.is_classic:
        form = to_text(solver_for(constraints).canonical_form(grid.values))
    elif constraints.kind.counts_digits or constraints.regions:
        form = _least_form(grid)
    else:
        form = to_text(_least_turned(grid))
    return hashlib.sha256(f"{constraints.kind.name}:{form}".encode()).hexdigest()[:32]


def _least_turned(grid: Grid) -> bytes:
    table = _table(grid.values)
    turned = [turn.of(table) for turn in _turns(grid.constraints.kind)]
    # A blank comes before any digit, so the least form is one whose first clue comes latest.
    least = min(turned)
    blanks = least[: len(least) - len(least.lstrip(b"\0"))]
    return min([_relabelled(each) for each in turned if each.startswith(blanks)])


def _with_least(keys: Sequence[Any], items: Sequence[T]) -> list[T]:
    least = min(keys)
    return [item for key, item in zip(keys, items, strict=True) if key == least]


def _least_form(grid: Grid) -> str:
    """`REGIONS:LAYOUT:SUMS:MARKS:GRID`, as far as the kind has them. Each part settles ties."""
    constraints, kind = grid.constraints, grid.constraints.kind
    parts, turns = [], _turns(kind)
    if constraints.regions:
        layouts = [_relabelled(turn.of(_table(constraints.regions.encode()))) for turn in turns]
        parts, turns = [to_text(min(layouts))], _with_least(layouts, turns)
    if kind.has_cages:
        cage_of = _cage_numbers(constraints)
        numbered = [_renumbered(turn.picks(cage_of)) for turn in turns]
        parts, turns = [*parts, _hex(kind, min(numbered))], _with_least(numbered, turns)
    ways = (False, True) if all(rule.mirrors for rule in kind.rules) else (False,)
    forms = (_rest_of_form(grid, turn, mirrored) for turn in turns for mirrored in ways)
    return ":".join([*parts, min(":".join(form) for form in forms)])


@lru_cache(maxsize=1)
def _cage_numbers(constraints: Constraints) -> list[int]:
    """Each cell's cage, counted from 1, or 0."""
    layout = [0] * constraints.kind.cell_count
    for number, cage in enumerate(constraints.cages, 1):
        for cell in cage.cells:
            layout[cell] = number
    return layout


def _renumbered(layout: Sequence[int]) -> list[int]:
    """In the order in which the numbers first appear. A 0 stays."""
    numbers = dict(zip(dict.fromkeys((0, *layout)), count()))
    return list(map(numbers.__getitem__, layout))


def _rest_of_form(grid: Grid, turn: _Turn, mirrored: bool) -> Iterator[str]:
    kind, clues, goes = grid.constraints.kind, turn.of(_table(grid.values)), turn.takes.__getitem__
    if mirrored:
        clues = clues.translate(_mirror(kind.digits))
    if kind.has_cages:
        numbers = dict.fromkeys(turn.picks(_cage_numbers(grid.constraints)))
        cages = [grid.constraints.cages[number - 1] for number in numbers if number]
        most = kind.digits + 1
        yield bytes(most * len(x.cells) - x.sum if mirrored else x.sum for x in cages).hex()
    if kind.marks:
        marks: set[Mark] = set()
        for cells, name, total in grid.constraints.marks:
            rule, mark = kind.marks[name], Mark(tuple(map(goes, cells)), name, total)
            marks.update(
                rule.essence(rule.mirrored(mark, kind.digits) if mirrored else mark, clues)
            )
        yield "".join(
            f"{name}{_hex(kind, cells)}{'' if total is None else f'={total}'},"
            for cells, name, total in sorted(marks)
        )
    order = bytes(dict.fromkeys(clues.translate(None, b"\0")))
    yield to_text(clues.translate(bytes.maketrans(order, _least_labels(kind, order))))


def _hex(kind: Kind, numbers: Sequence[int]) -> str:
    """Two figures each, or four on a shape that has more than 255 cells."""
    if kind.cell_count < 256:
        return bytes(numbers).hex()
    return "".join(f"{number:04x}" for number in numbers)


@cache
def _mirror(digits: int) -> bytes:
    return bytes.maketrans(_LABELS[:digits], _LABELS[:digits][::-1])


def _relabelled(values: bytes) -> bytes:
    in_order = bytes(dict.fromkeys(values.translate(None, b"\0")))
    return values.translate(bytes.maketrans(in_order, _LABELS[: len(in_order)]))


def _least_labels(kind: Kind, order: bytes) -> bytes:
    """The least new names for these digits, in a relabelling that keeps all the kind's rules."""
    if not kind.counts_digits:
        return _LABELS[: len(order)]
    told, alike = _told(kind)
    if all(len(each) == 1 for each in alike.values()):
        return order
    # The digits that are no clues come last, and only show that the relabelling can be completed.
    rest = sorted(alike.keys() - set(order), key=lambda digit: len(alike[digit]))
    digits = [*order, *rest]

    def completed(labels: list[int]) -> Iterator[list[int]]:
        if len(labels) == len(digits):
            yield labels
            return
        digit = digits[len(labels)]
        for label in alike[digit]:
            if label not in labels and all(
                told[digit, other] == told[label, its] and told[other, digit] == told[its, label]
                for other, its in zip(digits, labels, strict=False)
            ):
                yield from completed([*labels, label])

    return bytes(next(completed([]))[: len(order)])


@lru_cache(maxsize=64)
def _told(kind: Kind) -> tuple[dict[tuple[int, int], Hashable], dict[int, list[int]]]:
    """What the rules tell of every two digits, and for each digit those that look the same."""
    digits = range(1, kind.digits + 1)
    told: dict[tuple[int, int], Hashable] = {
        (one, other): tuple(rule.tells(one, other, kind.digits) for rule in kind.rules)
        for one in digits
        for other in digits
    }
    # Digits look the same if they stand in the same way to others that look the same. Without
    # this, a search on sixteen digits could try a wrong label with every order of the rest.
    alike = {digit: list(digits) for digit in digits}
    for _ in digits:
        looks = {
            one: sorted(repr((one == x, told[one, x], told[x, one], alike[x])) for x in digits)
            for one in digits
        }
        alike = {one: [x for x in digits if looks[x] == looks[one]] for one in digits}
    return told, alike


def _table(values: bytes) -> bytes:
    return values.ljust(256)


def _turn_to(image: Sequence[int]) -> _Turn:
    comes = sorted(range(len(image)), key=image.__getitem__)
    picks = itemgetter(*comes)
    if len(comes) > 256:
        return _Turn(lambda values: bytes(picks(values)), image, picks)
    # With the values for its table, `translate` picks many times more quickly.
    return _Turn(bytes(comes).translate, image, picks)


@cache
def _turns(kind: Kind) -> list[_Turn]:
    """The rotations and reflections that keep the kind's houses. A jigsaw's own turn with it."""
    houses = {
        frozenset(house.cells)
        for house in Constraints(kind).houses
        if not (kind.has_regions and house.type is HouseType.BOX)
    }
    return [
        _turn_to(image)
        for image in images("dihedral", kind)
        if all(frozenset(image[cell] for cell in house) in houses for house in houses)
    ]
