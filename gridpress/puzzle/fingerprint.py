"""Fingerprints, as docs/python-api.md defines them. They are stored, so they must never change."""

import hashlib
from collections.abc import Callable
from functools import cache
from operator import itemgetter

from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import Geometry, regular
from gridpress.puzzle.grid import Notation, to_text
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.symbols import Symbols


def fingerprint(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> str:
    """32 hexadecimal digits that two grids share when their kind takes them for the same."""
    notation = Notation.of(text, kind, regions, symbols)
    return fingerprint_of(notation.read(text), notation.geometry)


def fingerprint_of(clues: bytes, geometry: Geometry) -> str:
    if geometry.rules.is_classic:
        form = to_text(solver_for(geometry).canonical_form(clues))
    else:
        grids = (geometry.regions.encode(), clues) if geometry.regions else (clues,)
        turned = ([_relabelled(turn(grid)) for grid in grids] for turn in _turns(geometry.rules))
        form = ":".join(map(to_text, min(turned)))
    return hashlib.sha256(f"{geometry.kind}:{form}".encode()).hexdigest()[:32]


def _relabelled(values: tuple[int, ...]) -> bytes:
    in_order = bytes(dict.fromkeys((0, *values)))
    return bytes(values).translate(bytes.maketrans(in_order, bytes(range(len(in_order)))))


@cache
def _turns(kind: Kind) -> list[Callable[[bytes], tuple[int, ...]]]:
    """The rotations and reflections that keep the kind's rules."""
    forward, backward = range(kind.size), range(kind.size - 1, -1, -1)
    orders = [
        [row * down + column * across for row in rows for column in columns]
        for down, across in ((kind.size, 1), (1, kind.size))
        for rows in (forward, backward)
        for columns in (forward, backward)
    ]
    houses = set(map(frozenset, regular(kind).houses))
    return [
        itemgetter(*order)
        for order in orders
        if all(frozenset(order[cell] for cell in house) in houses for house in houses)
    ]
