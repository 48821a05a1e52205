"""Solves a pile of classic grids in one call, as a call costs as much as an easy grid does."""

from gridpress.engine.classic.backtracking import Backtracker
from gridpress.engine.runtime.kernels import caller, entry
from gridpress.engine.runtime.structs import Rows, array, struct

MOST_GRIDS = 128
_PATIENCE = 2000
"""Dead ends for one grid. The hardest puzzles take a few hundred."""

_solve = caller(int, Backtracker, int, int)
_read_solution = caller(None, Backtracker, int)


@struct
class Pile:
    grids: Rows = array(MOST_GRIDS, 81)
    solve: int
    read_solution: int
    """The addresses of those entries of `backtracking`, which are thus compiled only once."""


@entry
def solve_all(pile: Pile, solver: Backtracker, size: int) -> None:
    """Put its solution in the place of each grid that has one. The others begin with a blank."""
    for index in range(size):
        solver.values, solver.depth = pile.grids[index], 0
        if _solve(pile.solve, solver, 2, _PATIENCE) == 1:
            _read_solution(pile.read_solution, solver, 0)
            pile.grids[index] = solver.values
        else:
            pile.grids[index][0] = 0
