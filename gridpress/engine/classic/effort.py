"""A simulated solver, who sweeps the grid and writes in every hidden single that is on offer.

When there is none they take the naked singles, and failing that they work out one cell with the
fewest candidates. A person is slow where there is much to look through and little to find, so a
sweep costs the empty cells divided by one more than the singles on offer in boxes.
"""

from gridpress.engine.classic.backtracking import CellSets, digits_at, load_bands, spread, write
from gridpress.engine.classic.bands import DIGITS, Bands, differ, open_cells
from gridpress.engine.classic.singles import (
    cells_in,
    fill_in,
    in_boxes,
    in_lines,
    naked,
    wrong_places,
)
from gridpress.engine.runtime.bits import count, lowest
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.runtime.lanes import Lanes, merged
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
def _with_one(band: Lanes) -> int:
    return merged(band) & ~open_cells(band)[0]


@inline
def _tightest(wrong: Bands) -> int:
    """The first blank with the fewest candidates. None of them may be a naked single."""
    upper = _with_one(wrong[0]) | _with_one(wrong[1]) << 27
    lower = _with_one(wrong[2])
    if upper | lower:
        return lowest(upper) if upper else 54 + lowest(lower)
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
        before, wrong, known = filled, wrong_places(filled, solution), cells_in(filled)
        filled = fill_in(filled, solution, in_boxes(wrong))
        effort += UNIT * (81 - known) // (cells_in(filled) - known + 1)
        filled = fill_in(filled, solution, in_lines(wrong))
        if not differ(filled, before):
            filled = fill_in(filled, solution, naked(wrong))
        if not differ(filled, before):
            filled = fill_in(filled, solution, spread(_tightest(wrong), DIGITS))
    return effort
