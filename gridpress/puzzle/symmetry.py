"""The symmetries of a clue pattern, and the groups of cells that each keeps together."""

from collections.abc import Callable
from functools import cache

from gridpress.errors import RequestError

Motion = Callable[[int, int, int], tuple[int, int]]
"""Where the cell at (row, column) goes, given the number of the last row."""

# From the strongest down, so that the first one that fits a pattern says the most about it.
SYMMETRIES: dict[str, tuple[Motion, ...]] = {
    "dihedral": (
        lambda row, column, last: (column, row),
        lambda row, column, last: (row, last - column),
    ),
    "rot90": (lambda row, column, last: (column, last - row),),
    "rot180": (lambda row, column, last: (last - row, last - column),),
    "mirror": (lambda row, column, last: (row, last - column),),
    "flip": (lambda row, column, last: (last - row, column),),
    "diagonal": (lambda row, column, last: (column, row),),
    "none": (),
}


def symmetry_named(name: str) -> str:
    wanted = str(name).strip().lower()
    if wanted not in SYMMETRIES:
        raise RequestError.unknown("symmetry", name, SYMMETRIES)
    return wanted


@cache
def groups(symmetry: str, side: int) -> tuple[tuple[int, ...], ...]:
    """The sets of cells that are all clues or all blank."""
    found = set()
    for start in range(side * side):
        group = [start]
        for cell in group:
            for motion in SYMMETRIES[symmetry]:
                row, column = motion(*divmod(cell, side), side - 1)
                if row * side + column not in group:
                    group.append(row * side + column)
        found.add(tuple(sorted(group)))
    return tuple(sorted(found))


@cache
def clue_counts(symmetry: str, side: int) -> frozenset[int]:
    """Every number of clues that a pattern with this symmetry can have."""
    counts = {0}
    for group in groups(symmetry, side):
        counts |= {count + len(group) for count in counts}
    return frozenset(counts)


def symmetry_of(values: bytes, side: int) -> str:
    """The strongest symmetry of the cells that are not zero."""
    return next(
        symmetry
        for symmetry in SYMMETRIES
        if all(
            bool(values[cell]) == bool(values[group[0]])
            for group in groups(symmetry, side)
            for cell in group
        )
    )
