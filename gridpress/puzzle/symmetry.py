"""The symmetries of a clue pattern, and the groups of cells that each keeps together."""

from collections.abc import Callable
from functools import cache

from gridpress.errors import RequestError
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import Kind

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
def images(symmetry: str, kind: Kind) -> tuple[tuple[int, ...], ...]:
    """Each way to move the grid that the symmetry has, as where every cell goes. One is to stay."""
    found = [tuple(range(kind.cell_count))]
    for image in found:
        for motion in SYMMETRIES[symmetry]:
            moved = tuple(kind.cell_at[motion(*kind.cells[cell], kind.side - 1)] for cell in image)
            if moved not in found:
                found.append(moved)
    return tuple(found)


@cache
def groups(symmetry: str, kind: Kind) -> tuple[tuple[int, ...], ...]:
    """The sets of cells that are all clues or all blank."""
    return tuple(
        sorted({tuple(sorted({*each})) for each in zip(*images(symmetry, kind), strict=True)})
    )


@cache
def clue_counts(symmetry: str, kind: Kind) -> frozenset[int]:
    """Every number of clues that a pattern with this symmetry can have."""
    counts = {0}
    for group in groups(symmetry, kind):
        counts |= {count + len(group) for count in counts}
    return frozenset(counts)


def symmetry_of(grid: Grid) -> str:
    """The strongest symmetry of the clues and, in a killer, of the cages too."""
    given = [value > 0 for value in grid.values]
    cages = {frozenset(cage.cells) for cage in grid.constraints.cages}

    def keeps(image: tuple[int, ...]) -> bool:
        return all(given[to] == given[cell] for cell, to in enumerate(image)) and all(
            frozenset(image[cell] for cell in cage) in cages for cage in cages
        )

    kind = grid.constraints.kind
    return next(name for name in SYMMETRIES if all(map(keeps, images(name, kind)[1:])))
