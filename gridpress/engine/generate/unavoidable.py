"""What the failed removals on one classic grid have taught: sets of cells that need a clue.

When a clue cannot go, some cells are left open: those in which a second solution differs, or those
at which the deductions stall. Any clues that avoid all of them fail too, and need no search.
"""

from gridpress.engine.classic.backtracking import CellSets, load_bands
from gridpress.engine.classic.bands import Bands
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, merged, occupied
from gridpress.engine.runtime.structs import Row, Rows, array, struct

_KEPT = 8 * WIDTH


@struct
class Unavoidable:
    count: int
    """How many have been learnt. The newest take the place of the oldest."""
    cells: Rows = array(3, _KEPT)
    """For each band, every set's cells in it."""


@inline
def learn(sets: Unavoidable, open_cells: Bands) -> None:
    place = sets.count & _KEPT - 1
    sets.cells[0][place] = merged(open_cells[0])
    sets.cells[1][place] = merged(open_cells[1])
    sets.cells[2][place] = merged(open_cells[2])
    sets.count += 1


@kernel
def is_vital(sets: Unavoidable, clues: CellSets, group: Row, size: int) -> bool:
    """Whether some set has no clues but in these cells."""
    top, middle, bottom = load_bands(clues)
    upper, lower = merged(top) | merged(middle) << 27, merged(bottom)
    for index in range(size):
        cell = group[index]
        upper &= ~((cell < 54) << cell % 54)
        lower &= ~((cell >= 54) << cell % 54)
    avoided = 0
    for first in range(0, min(sets.count, _KEPT), WIDTH):
        hits = load_from(sets.cells[0], first) & upper | load_from(sets.cells[2], first) & lower
        hits |= load_from(sets.cells[1], first) & upper >> 27
        avoided |= ~occupied(hits) & (1 << min(sets.count - first, WIDTH)) - 1
    return avoided != 0
