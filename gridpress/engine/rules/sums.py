"""Sums: those that the rule of 45 adds to the cages, and the digits that can make one.

A house adds up to 45. Take away the cages that lie wholly inside, and the cells that are left, the
innies, have a known sum. So have the outies: the cells by which the other cages stick out.
"""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.tables import (
    INNIES,
    LARGEST_TOTAL,
    LONGEST_RUN,
    OUTIES,
    CellSet,
    Sum,
    Sums,
    SumWatch,
)
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied, store_at
from gridpress.engine.runtime.structs import Row, array, local, struct, wide_array
from gridpress.engine.search import CONTRADICTION, NARROWED, UNCHANGED, Exploration, blame
from gridpress.engine.tables import NO_CAGE, Tables, replace_mates, sees

_MOST_INNIES = 10
"""Larger innies and outies are of no use before the puzzle is as good as solved."""
_LARGEST_REACHED = 62
"""The largest total that a set of totals can hold."""
MOST_SEARCHED = 5
"""A search uses innies and outies with up to so many empty cells."""


@struct
class Remainder:
    """The empty cells of a sum, what they must add up to, and what that leaves them."""

    size: int
    total: int
    placed: int
    """The digits in its other cells."""
    cells: Row = array(LONGEST_RUN)
    digits: Row = array(LONGEST_RUN)
    kept: Row = array(LONGEST_RUN)
    trial: Row = array(LONGEST_RUN)
    ways: int
    """How many of the combinations for this size and total fit."""
    certain: int
    """The digits that all of those have."""


new_remainder = local(Remainder)
new_cell_set = local(CellSet)
_new_totals = local(wide_array(LONGEST_RUN + 1))


@inline
def in_common(sums: Sums, one: CellSet, other: CellSet) -> int:
    """How many cells two sets share. A single grid of 9x9 needs no loop."""
    shared = count(one.words[0] & other.words[0]) + count(one.words[1] & other.words[1])
    for word in range(2, sums.words):
        shared += count(one.words[word] & other.words[word])
    return shared


@kernel
def _add_sum(sums: Sums, area: int, origin: int, cells: CellSet, total: int) -> None:
    if 0 < in_common(sums, cells, cells) <= _MOST_INNIES:
        new = sums.all[sums.count]
        sums.count += 1
        new.cell_set, new.total, new.origin, new.area, new.size = cells, total, origin, area, 0
        for word in range(sums.words):
            for bit in bits(cells.words[word]):
                new.cells[new.size] = 64 * word + bit
                new.size += 1


@kernel
def _add_innies_and_outies(sums: Sums, number: int) -> None:
    area, innies, outies = sums.areas[number], new_cell_set(), new_cell_set()
    inner = outer = uncaged = 0
    for word in range(sums.words):
        innies.words[word], outies.words[word] = area.cell_set.words[word], 0
        uncaged |= area.cell_set.words[word] & ~sums.caged.words[word]
    for index in range(sums.cage_count):
        cage = sums.all[index]
        shared = in_common(sums, cage.cell_set, area.cell_set)
        # All bits or none: a branch here would be mispredicted for many cages.
        inside, touching = -int(shared == cage.size), -int(shared != 0)
        for word in range(sums.words):
            innies.words[word] ^= cage.cell_set.words[word] & inside
            outies.words[word] |= cage.cell_set.words[word] & touching & ~area.cell_set.words[word]
        inner, outer = inner + (cage.total & inside), outer + (cage.total & touching)
    _add_sum(sums, number, INNIES, innies, area.total - inner)
    if not uncaged:
        _add_sum(sums, number, OUTIES, outies, outer - area.total)


@kernel
def derive_sums(tables: Tables) -> None:
    """Work out everything else from the cells and the totals of the cages."""
    sums = tables.sums
    sums.words = max(2, tables.cell_count + 63 >> 6)
    for cell in range(tables.cell_count):
        sums.cage_of[cell] = NO_CAGE
    for word in range(sums.words):
        sums.caged.words[word] = 0
    for number in range(sums.cage_count):
        cage = sums.all[number]
        for word in range(sums.words):
            cage.cell_set.words[word] = 0
        for index in range(cage.size):
            cell = cage.cells[index]
            sums.cage_of[cell] = number
            cage.cell_set.words[cell >> 6] |= 1 << (cell & 63)
            sums.caged.words[cell >> 6] |= 1 << (cell & 63)
    sums.count = sums.cage_count
    for number in range(sums.area_count):
        _add_innies_and_outies(sums, number)
        if number < tables.house_count:
            sums.first_wide = sums.count
    replace_mates(tables)


@entry
def complete_sums(tables: Tables) -> None:
    derive_sums(tables)


@inline
def find_blanks(board: Board, blanks: CellSet) -> None:
    for word in range(board.tables.sums.words):
        cells = 0
        for start in range(0, 64, WIDTH):
            cells |= occupied(load_from(board.candidates, 64 * word + start)) << start
        blanks.words[word] = cells


@inline
def note_changes(board: Board, watch: SumWatch, only_filled: bool) -> None:
    """Add the cells that have changed since the last time, or only those that were filled."""
    for first in range(0, board.tables.cell_count, WIDTH):
        candidates = load_from(board.candidates, first)
        cells = candidates | load_from(board.values, first) << 16
        changed = occupied(cells ^ load_from(watch.cells, first))
        changed &= ~occupied(candidates) if only_filled else -1
        store_at(watch.cells, first, cells)
        watch.changed.words[first >> 6] |= changed << (first & 63)
    if watch.stamp != board.memo.stamp:
        watch.stamp = board.memo.stamp
        for word in range(board.tables.sums.words):
            watch.changed.words[word] = -1


@inline
def gather(board: Board, whole: Sum, rest: Remainder) -> int:
    """Describe what is left of a sum, and return how many candidates that has."""
    size = placed = candidates = 0
    total = whole.total
    for index in range(whole.size):
        cell = whole.cells[index]
        rest.cells[size], rest.digits[size], rest.kept[size] = cell, board.candidates[cell], 0
        size += board.values[cell] == 0
        total -= board.values[cell]
        placed |= 1 << board.values[cell] >> 1
        candidates += count(board.candidates[cell])
    rest.size, rest.total, rest.placed = size, total, placed
    return candidates


@inline
def arrange(rest: Remainder, combination: int) -> bool:
    """Whether the cells can hold these digits, by singles alone. It narrows `trial` to where."""
    trial = rest.trial
    while True:
        once = twice = settled = 0
        for index in range(rest.size):
            digits = trial[index]
            if digits & digits - 1 == 0:
                if not digits & ~settled:
                    return False
                settled |= digits
            twice |= once & digits
            once |= digits
        if once != combination:
            return False
        changed = 0
        for index in range(rest.size):
            digits = trial[index]
            if digits & digits - 1:
                lone = digits & ~twice
                if lone & lone - 1:
                    return False
                trial[index] = lone or digits & ~settled
                changed |= trial[index] ^ digits
        if not changed:
            return True


@kernel
def fit_different(tables: Tables, rest: Remainder, required: int) -> bool:
    """Fill `kept` for cells that all differ, with the `required` digits. False if nothing fits."""
    rest.ways, rest.certain = 0, (1 << tables.digits) - 1
    if not 0 < rest.total <= LARGEST_TOTAL:
        return False
    available = 0
    for index in range(rest.size):
        available |= rest.digits[index]
    starts = tables.combinations.first[rest.size]
    for way in range(starts[rest.total], starts[rest.total + 1]):
        digits = tables.combinations.sets[way]
        if digits & ~available or required & ~digits:
            continue
        for index in range(rest.size):
            rest.trial[index] = rest.digits[index] & digits
        if arrange(rest, digits):
            rest.ways += 1
            rest.certain &= digits
            for index in range(rest.size):
                rest.kept[index] |= rest.trial[index]
    return rest.ways != 0


@kernel
def _fit_any(tables: Tables, rest: Remainder) -> bool:
    """The same where digits may repeat. A set of totals is one number, with a bit for each."""
    rest.ways = rest.certain = 0
    if not 0 < rest.total <= tables.digits * rest.size:
        return False
    if rest.total > _LARGEST_REACHED:
        rest.kept = rest.digits
        return True
    reachable = _new_totals()
    reachable[0] = 1
    for index in range(rest.size):
        reachable[index + 1] = 0
        for digit in bits(rest.digits[index]):
            reachable[index + 1] |= reachable[index] << digit + 1
    wanted = 1 << rest.total
    for index in range(rest.size - 1, -1, -1):
        before = 0
        for digit in bits(rest.digits[index]):
            met = wanted >> digit + 1 & reachable[index]
            rest.kept[index] |= (met != 0) << digit
            before |= met
        wanted = before
    return wanted != 0


@kernel
def fit(tables: Tables, rest: Remainder) -> bool:
    """Fill `kept` for innies or outies of up to six cells, which need not all see each other."""
    for later in range(rest.size):
        for earlier in range(later):
            if not sees(tables, rest.cells[earlier], rest.cells[later]):
                return _fit_any(tables, rest)
    return fit_different(tables, rest, 0)


@kernel
def _strike_around(board: Board, rest: Remainder) -> bool:
    """A digit that the cells must hold leaves every cell that sees all its places."""
    struck = False
    for digit in bits(rest.certain):
        for word in range(board.tables.sums.words):
            cells = -1
            for index in range(rest.size):
                if rest.kept[index] >> digit & 1:
                    cells &= board.tables.cells[rest.cells[index]].peer_set[word]
            for bit in bits(cells):
                if board.candidates[64 * word + bit] >> digit & 1:
                    remove(board, 64 * word + bit, 1 << digit)
                    struck = True
    return struck


@kernel
def _narrow_some(board: Board, search: Exploration, stage: int, start: int, stop: int) -> int:
    """Apply those of the sums in which a cell has changed since they were last applied."""
    watch, sums, rest = board.memo.by_search[stage], board.tables.sums, new_remainder()
    note_changes(board, watch, False)
    blanks, result = new_cell_set(), UNCHANGED
    find_blanks(board, blanks)
    for number in range(start, stop):
        whole = sums.all[number]
        is_large = stage and in_common(sums, whole.cell_set, blanks) > MOST_SEARCHED
        if is_large or not in_common(sums, whole.cell_set, watch.changed):
            continue
        gather(board, whole, rest)
        if rest.size == 0:
            possible = rest.total == 0
        elif stage:
            possible = rest.size <= MOST_SEARCHED and fit(board.tables, rest)
        else:
            possible = fit_different(board.tables, rest, 0)
        if not possible:
            blame(board, search, whole.cells[0])
            return CONTRADICTION
        for index in range(rest.size):
            if rest.digits[index] != rest.kept[index]:
                remove(board, rest.cells[index], rest.digits[index] & ~rest.kept[index])
                result = NARROWED
        if rest.size > 1 and _strike_around(board, rest):
            result = NARROWED
    for word in range(sums.words):  # After a contradiction they stay: some sums were not reached.
        watch.changed.words[word] = 0
    return result


@entry
def narrow(board: Board, search: Exploration) -> int:
    """For a search: the cages, and only when those give nothing, the innies and outies."""
    sums = board.tables.sums
    result = _narrow_some(board, search, 0, 0, sums.cage_count)
    if result == UNCHANGED and board.empty:
        return _narrow_some(board, search, 1, sums.cage_count, sums.count)
    return result
