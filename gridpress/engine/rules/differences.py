"""The rule of 45 with innies and outies at once, for a search that has proved long.

Take from an area the cages that lie mostly inside it. The cells that are left of the area, less
those by which the cages stick out, have a known total. Among large cages these are far fewer than
the innies alone, or the outies alone.
"""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.sums import (
    MOST_SEARCHED,
    find_blanks,
    in_common,
    new_cell_set,
    note_changes,
)
from gridpress.engine.rules.tables import Difference
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.runtime.structs import local, wide_array
from gridpress.engine.search import CONTRADICTION, NARROWED, UNCHANGED, Exploration, blame

_new_row = local(wide_array(MOST_SEARCHED + 1))


@inline
def _apply(board: Board, difference: Difference) -> int:
    """A set of totals is one number. A blank that is subtracted counts down from the top digit."""
    cells, flips, reachable = _new_row(), _new_row(), _new_row()
    size, total, reachable[0] = 0, difference.total, 1
    for index in range(difference.size):
        cell, is_added = difference.cells[index], index < difference.added
        if board.values[cell]:
            total -= board.values[cell] if is_added else -board.values[cell]
            continue
        cells[size], flips[size] = cell, 0 if is_added else board.tables.digits - 1
        total += -1 if is_added else board.tables.digits
        reachable[size + 1] = 0
        for digit in bits(board.candidates[cell]):
            reachable[size + 1] |= reachable[size] << abs(flips[size] - digit)
        size += 1
    if not (0 <= total < 63 and reachable[size] >> total & 1):
        return CONTRADICTION
    wanted, result = 1 << total, UNCHANGED
    for index in range(size - 1, -1, -1):
        before = struck = 0
        for digit in bits(board.candidates[cells[index]]):
            met = wanted >> abs(flips[index] - digit) & reachable[index]
            struck |= (met == 0) << digit
            before |= met
        wanted = before
        if struck:
            remove(board, cells[index], struck)
            result = NARROWED
    return result


@entry
def narrow(board: Board, search: Exploration) -> int:
    """Apply those in which a cell has changed since they were last applied. Up to nine digits."""
    watch, sums, blanks, result = (
        board.memo.by_search[2],
        board.tables.sums,
        new_cell_set(),
        UNCHANGED,
    )
    note_changes(board, watch, False)
    find_blanks(board, blanks)
    for number in range(sums.difference_count):
        difference = sums.differences[number]
        is_small = in_common(sums, difference.cell_set, blanks) <= MOST_SEARCHED
        if is_small and in_common(sums, difference.cell_set, watch.changed):
            outcome = _apply(board, difference)
            if outcome == CONTRADICTION:
                blame(board, search, difference.cells[0])
                return CONTRADICTION
            result = max(result, outcome)
    for word in range(sums.words):
        watch.changed.words[word] = 0
    return result
