"""What makes a samurai a true one: no grid of it can be solved alone.

Take two digits of one grid, and some of their cells, such that each house of the grid has both or
neither. The two could swap there. If those cells are blank, the grid alone has a second solution,
and if one of them lies in another grid too, that grid can settle it.
"""

from collections.abc import Iterator
from functools import cache

from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.kinds import Kind


def cells_to_leave_blank(kind: Kind, solution: bytes) -> set[int]:
    grids = [set(kind.block(*corner, kind.digits, kind.digits)) for corner in kind.grids.values()]
    blank: set[int] = set()
    for number, grid in enumerate(grids):
        shared = grid & set().union(*grids[:number], *grids[number + 1 :])
        blank |= min(_swaps(_peers_within(kind, frozenset(grid)), shared, solution), key=len)
    return blank


@cache
def _peers_within(kind: Kind, grid: frozenset[int]) -> dict[int, set[int]]:
    houses = [house.cells for house in Constraints(kind).houses if grid.issuperset(house.cells)]
    return {cell: {peer for each in houses if cell in each for peer in each} for cell in grid}


def _swaps(peers: dict[int, set[int]], starts: set[int], solution: bytes) -> Iterator[set[int]]:
    cells_of: dict[int, set[int]] = {}
    for cell in sorted(peers):
        cells_of.setdefault(solution[cell], set()).add(cell)
    for start in sorted(starts)[:: len(starts) // 9]:
        for other in sorted(cells_of.keys() - {solution[start]}):
            left, reached = (cells_of[solution[start]] | cells_of[other]) - {start}, [start]
            for cell in reached:
                reached += left & peers[cell]
                left -= peers[cell]
            yield set(reached)
