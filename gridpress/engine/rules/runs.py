"""Runs: cells in order, on which a rule holds as a whole. A digit stays if some filling has it.

line      each cell is tied to the next, as on a thermometer
arrow     the first cell is the sum of the others
sandwich  the cells of a house between its least and its greatest digit have a sum
"""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.relations import digits_of, going_with
from gridpress.engine.rules.sums import Remainder, arrange, new_remainder
from gridpress.engine.rules.tables import ARROW, LINE, LONGEST_RUN, LoweredRun
from gridpress.engine.runtime.bits import bits, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.structs import array, local
from gridpress.engine.search import CONTRADICTION, NARROWED, UNCHANGED, Exploration, blame
from gridpress.engine.tables import Tables

BY_DIGITS, BY_CANDIDATES = range(2)
"""Which of a run's `fits` to use."""

_new_row = local(array(LONGEST_RUN + 1))


@inline
def ends_of(tables: Tables) -> int:
    """The least digit and the greatest, as a set."""
    return 1 | 1 << tables.digits - 1


@kernel
def _fit_line(tables: Tables, run: LoweredRun, rest: Remainder) -> None:
    """What can follow from the first cell on, and then from the last one back."""
    kept = rest.kept
    kept[0] = rest.digits[0]
    for index in range(1, run.size):
        after = going_with(tables.relations, run.tie + 1, kept[index - 1])
        kept[index] = rest.digits[index] & after
    for index in range(run.size - 2, -1, -1):
        kept[index] &= going_with(tables.relations, run.tie, kept[index + 1])


@kernel
def _fit_arrow(tables: Tables, run: LoweredRun, rest: Remainder) -> None:
    """Try every filling of the shaft. They are few, as its sum is a single digit."""
    untried, totals, chosen = _new_row(), _new_row(), rest.trial
    index, untried[1], totals[0], chosen[0] = 1, rest.digits[1], 0, 0
    while index:
        total = totals[index - 1] + lowest(untried[index]) + 1
        if total + run.size - 1 - index > tables.digits:  # Also when none is left to try.
            index -= 1
            continue
        chosen[index], totals[index] = untried[index] & -untried[index], total
        untried[index] ^= chosen[index]
        if index < run.size - 1:
            index += 1
            untried[index] = rest.digits[index]
            for earlier in bits(run.differs[index]):
                untried[index] &= ~chosen[earlier]
        elif rest.digits[0] >> total - 1 & 1:
            rest.kept[0] |= 1 << total - 1
            for each in range(1, run.size):
                rest.kept[each] |= chosen[each]


@inline
def _try_filling(tables: Tables, rest: Remainder, first: int, last: int, filling: int) -> None:
    """With the ends at these positions, and these digits between them."""
    ends, every = ends_of(tables), (1 << tables.digits) - 1
    for index in range(rest.size):
        allowed = filling if first < index < last else every ^ ends ^ filling
        is_end = (index == first) | (index == last)
        rest.trial[index] = rest.digits[index] & (ends if is_end else allowed)
    if arrange(rest, every):
        for index in range(rest.size):
            rest.kept[index] |= rest.trial[index]


@kernel
def _fit_sandwich(tables: Tables, run: LoweredRun, rest: Remainder) -> None:
    ends, combinations = ends_of(tables), tables.combinations
    for first in range(run.size):
        between = 0
        for last in range(first + 1, run.size if rest.digits[first] & ends else 0):
            if rest.digits[last] & ends:
                starts = combinations.first[last - first - 1]
                for way in range(starts[run.total], starts[run.total + 1]):
                    if not combinations.sets[way] & (ends | ~between):
                        _try_filling(tables, rest, first, last, combinations.sets[way])
            between |= rest.digits[last]


@kernel
def fit_run(tables: Tables, run: LoweredRun, rest: Remainder, which: int) -> bool:
    """Fill `kept` from the `digits` of all the run's cells. False if nothing fits."""
    known, rest.size = run.fits[which], run.size
    changes = 1 - known.is_known
    for index in range(run.size):
        changes |= known.digits[index] ^ rest.digits[index]
    if changes:
        for index in range(run.size):
            rest.kept[index] = 0
        if run.sort == LINE:
            _fit_line(tables, run, rest)
        elif run.sort == ARROW:
            _fit_arrow(tables, run, rest)
        else:
            _fit_sandwich(tables, run, rest)
        known.is_known, known.is_possible = True, rest.kept[0] != 0
        known.digits, known.kept = rest.digits, rest.kept
    rest.kept = known.kept
    return known.is_possible != 0


@entry
def narrow(board: Board, search: Exploration) -> int:
    """For a search: apply every run once."""
    runs, rest, result = board.tables.runs, new_remainder(), UNCHANGED
    for number in range(runs.count):
        run = runs.all[number]
        for index in range(run.size):
            rest.digits[index] = digits_of(board, run.cells[index])
        if not fit_run(board.tables, run, rest, BY_CANDIDATES):
            for index in range(run.size):
                blame(board, search, run.cells[index])
            return CONTRADICTION
        for index in range(run.size):
            if rest.digits[index] != rest.kept[index]:
                remove(board, run.cells[index], ~rest.kept[index] & rest.digits[index])
                result = NARROWED
    return result
