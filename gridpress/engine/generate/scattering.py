"""An order of digging that leaves hard puzzles, on the classic grid.

Two clues side by side in a box leave the other digits few places there, and so give away singles.
The groups that are tried last mostly stay. So they are chosen to have no two cells in one triad,
the three cells that a line shares with a box.
"""

from collections.abc import Sequence

from gridpress.engine.runtime.kernels import kernel
from gridpress.engine.runtime.structs import Row, struct, wide_array

_CLASHES = 1 << 54
"""Beside the 54 triads, marks a group that has two cells in one."""


@struct
class Scattering:
    group_count: int
    """0 leaves the order as it is."""
    triads: Row = wide_array(81)
    """For each group, the set of those that it has a cell in."""


def set_scattering(scattering: Scattering, groups: Sequence[Sequence[int]]) -> None:
    scattering.group_count = len(groups)
    for number, cells in enumerate(groups):
        across, down = {c // 3 for c in cells}, {27 + c // 27 * 9 + c % 9 for c in cells}
        clashes = len(across | down) < 2 * len(cells)
        scattering.triads[number] = _CLASHES if clashes else sum(1 << t for t in across | down)


@kernel
def scatter(scattering: Scattering, order: Row) -> None:
    """Move groups to the end of the order, for as long as any shares no triad with those there."""
    end, taken = scattering.group_count, _CLASHES
    for place in range(end - 1, -1, -1):
        group = order[place]
        if not scattering.triads[group] & taken:
            end, taken = end - 1, taken | scattering.triads[group]
            order[place], order[end] = order[end], group
