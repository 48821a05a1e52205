"""A simulated solver, who sweeps the grid and writes in every hidden single that is on offer.

When there is none they take the naked singles, and failing that they work out one cell with the
fewest candidates. A person is slow where there is much to look through and little to find, so a
sweep costs the empty cells divided by one more than the singles on offer in boxes.
"""

from gridpress.engine.classic.backtracking import CellSets, digits_at, load_bands, spread, write
from gridpress.engine.classic.bands import DIGITS, Bands, differ
from gridpress.engine.classic.singles import (
    fill_in,
    in_boxes,
    in_lines,
    naked,
    wrong_places,
)
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.runtime.lanes import merged
from gridpress.engine.runtime.structs import Row, array, local, struct

UNIT = 1000
"""Effort is counted in whole thousandths, so that it is the same on every processor."""

_new_sets = local(CellSets)


@struct
class Simulation:
    clues: Row = array(81)
    solution: Row = array(81)


@inline
def _bands_of(values: Row) -> Bands:
    cells = _new_sets()
    write(cells, values)
    return load_bands(cells)


@inline
def _cells_in(bands: Bands) -> int:
    return count(merged(bands[0])) + count(merged(bands[1])) + count(merged(bands[2]))


@inline
def _tightest(wrong: Bands) -> int:
    """The first blank with the fewest candidates. None of them may be a naked single."""
    fewest, tightest = 9, 0
    for cell in range(81):
        candidates = count(digits_at(wrong, cell))
        if 0 < candidates < fewest:
            fewest, tightest = candidates, cell
    return tightest


@entry
def simulate(simulation: Simulation) -> int:
    filled, solution = _bands_of(simulation.clues), _bands_of(simulation.solution)
    effort = 0
    while differ(filled, solution):
        before, wrong, known = filled, wrong_places(filled, solution), _cells_in(filled)
        filled = fill_in(filled, solution, in_boxes(wrong))
        effort += UNIT * (81 - known) // (_cells_in(filled) - known + 1)
        filled = fill_in(filled, solution, in_lines(wrong))
        if not differ(filled, before):
            filled = fill_in(filled, solution, naked(wrong))
        if not differ(filled, before):
            filled = fill_in(filled, solution, spread(_tightest(wrong), DIGITS))
    return effort
