"""Fingerprints, as docs/python-api.md defines them. They are stored, so they must never change."""

import hashlib
from collections.abc import Callable
from functools import cache
from operator import itemgetter

from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.symbols import to_text


def fingerprint_of(grid: Grid) -> str:
    constraints, clues = grid.constraints, grid.values
    if constraints.kind.is_classic:
        form = to_text(solver_for(constraints).canonical_form(clues))
    else:
        layers = (constraints.regions.encode(), clues) if constraints.regions else (clues,)
        turned = ([_relabelled(turn(each)) for each in layers] for turn in _turns(constraints.kind))
        form = ":".join(map(to_text, min(turned)))
    return hashlib.sha256(f"{grid.kind}:{form}".encode()).hexdigest()[:32]


def _relabelled(values: tuple[int, ...]) -> bytes:
    in_order = bytes(dict.fromkeys((0, *values)))
    return bytes(values).translate(bytes.maketrans(in_order, bytes(range(len(in_order)))))


@cache
def _turns(kind: Kind) -> list[Callable[[bytes], tuple[int, ...]]]:
    """The rotations and reflections that keep the kind's rules."""
    regular = Constraints(kind)  # A jigsaw's own boxes turn with it.
    forward, backward = range(regular.side), range(regular.side - 1, -1, -1)
    orders = [
        [row * down + column * across for row in rows for column in columns]
        for down, across in ((regular.side, 1), (1, regular.side))
        for rows in (forward, backward)
        for columns in (forward, backward)
    ]
    houses = {frozenset(house.cells) for house in regular.houses}
    return [
        itemgetter(*order)
        for order in orders
        if all(frozenset(order[cell] for cell in house) in houses for house in houses)
    ]
