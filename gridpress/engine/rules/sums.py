"""Sums: those that the rule of 45 adds to the cages, and the digits that can make one.

A house adds up to 45. Take away the cages that lie wholly inside, and the cells that are left, the
innies, have a known sum. So have the outies: the cells by which the other cages stick out.
"""

from gridpress.engine.board import Board, remove
from gridpress.engine.rules.tables import (
    INNIES,
    LARGEST_SUM,
    LARGEST_TOTAL,
    OUTIES,
    Area,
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

ALL_DIGITS = 0o777
_MOST_SEARCHED = 5
"""A search uses innies and outies with up to so many empty cells."""


@struct
class Remainder:
    """The empty cells of a sum, what they must add up to, and what that leaves them."""

    size: int
    total: int
    placed: int
    """The digits in its other cells."""
    cells: Row = array(LARGEST_SUM)
    digits: Row = array(LARGEST_SUM)
    kept: Row = array(LARGEST_SUM)
    trial: Row = array(LARGEST_SUM)
    ways: int
    """Which of the combinations for this size and total fit."""
    certain: int
    """The digits that all of those have."""


new_remainder = local(Remainder)
_new_totals = local(wide_array(LARGEST_SUM + 1))


@kernel
def _add_sum(sums: Sums, area: Area, origin: int, low: int, high: int, total: int) -> None:
    if 0 < count(low) + count(high) <= LARGEST_SUM:
        new = sums.all[sums.count]
        sums.count += 1
        new.low, new.high, new.total, new.origin, new.houses = low, high, total, origin, area.houses
        new.size = 0
        for cell in bits(low):
            new.cells[new.size] = cell
            new.size += 1
        for cell in bits(high):
            new.cells[new.size] = 64 + cell
            new.size += 1


@kernel
def _add_innies_and_outies(sums: Sums, area: Area) -> None:
    inner_low, inner_high, inner = area.low, area.high, LARGEST_TOTAL * count(area.houses)
    cover_low = cover_high = cover = 0
    for number in range(sums.cage_count):
        cage = sums.all[number]
        sticks_out = cage.low & ~area.low | cage.high & ~area.high != 0
        touches = cage.low & area.low | cage.high & area.high != 0
        # All bits or none: a branch here would be mispredicted for many cages.
        inside, across = -int(not sticks_out), -int(sticks_out & touches)
        inner_low, inner_high = inner_low ^ cage.low & inside, inner_high ^ cage.high & inside
        cover_low, cover_high = cover_low | cage.low & across, cover_high | cage.high & across
        inner, cover = inner - (cage.total & inside), cover + (cage.total & across)
    _add_sum(sums, area, INNIES, inner_low, inner_high, inner)
    if not (inner_low & ~cover_low or inner_high & ~cover_high):  # Else a cell has no cage.
        _add_sum(sums, area, OUTIES, cover_low & ~area.low, cover_high & ~area.high, cover - inner)


@kernel
def derive_sums(tables: Tables) -> None:
    """Work out everything else from the cells and the totals of the cages."""
    sums = tables.sums
    for cell in range(tables.cell_count):
        sums.cage_of[cell] = NO_CAGE
    sums.caged_low = sums.caged_high = 0
    for number in range(sums.cage_count):
        cage = sums.all[number]
        cage.low = cage.high = cage.origin = cage.houses = 0
        for index in range(cage.size):
            cell = cage.cells[index]
            sums.cage_of[cell] = number
            cage.low |= (cell < 64) << (cell & 63)
            cage.high |= (cell >= 64) << (cell & 63)
        sums.caged_low, sums.caged_high = sums.caged_low | cage.low, sums.caged_high | cage.high
    sums.count = sums.cage_count
    for number in range(sums.area_count):
        _add_innies_and_outies(sums, sums.areas[number])
        if number < tables.house_count:
            sums.first_wide = sums.count
    replace_mates(tables)


@entry
def complete_sums(tables: Tables) -> None:
    derive_sums(tables)


@inline
def empty_cells(board: Board) -> tuple[int, int]:
    low = 0
    for start in range(0, 64, WIDTH):
        low |= occupied(load_from(board.candidates, start)) << start
    high = occupied(load_from(board.candidates, 64)) | (board.candidates[80] != 0) << WIDTH
    return low, high


@inline
def note_changes(board: Board, watch: SumWatch) -> None:
    for first in range(0, 96, WIDTH):
        cells = load_from(board.candidates, first) | load_from(board.values, first) << 9
        changed = occupied(cells ^ load_from(watch.cells, first))
        store_at(watch.cells, first, cells)
        watch.low |= changed << first if first < 64 else 0
        watch.high |= changed << first - 64 if first >= 64 else 0
    if watch.stamp != board.memo.stamp:
        watch.stamp, watch.low, watch.high = board.memo.stamp, -1, (1 << 81 - 64) - 1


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
def _arrange(rest: Remainder, combination: int) -> bool:
    """Whether the cells can hold these digits, by singles alone. `trial` says where."""
    trial = rest.trial
    for index in range(rest.size):
        trial[index] = rest.digits[index] & combination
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
def fit_different(sums: Sums, rest: Remainder, required: int) -> bool:
    """Fill `kept` for cells that all differ, with the `required` digits. False if nothing fits."""
    rest.ways, rest.certain = 0, ALL_DIGITS
    if not 0 < rest.total <= LARGEST_TOTAL:
        return False
    available = 0
    for index in range(rest.size):
        available |= rest.digits[index]
    combinations = sums.combinations[rest.size][rest.total]
    for way in range(1, combinations[0] + 1):
        digits = combinations[way]
        if not (digits & ~available or required & ~digits) and _arrange(rest, digits):
            rest.ways |= 1 << way
            rest.certain &= digits
            for index in range(rest.size):
                rest.kept[index] |= rest.trial[index]
    return rest.ways != 0


@kernel
def _fit_any(rest: Remainder) -> bool:
    """The same where digits may repeat. A set of totals is one number, with a bit for each."""
    rest.ways = rest.certain = 0
    if not 0 < rest.total <= 9 * rest.size:
        return False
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
                return _fit_any(rest)
    return fit_different(tables.sums, rest, 0)


@kernel
def _strike_around(board: Board, rest: Remainder) -> bool:
    """A digit that the cells must hold leaves every cell that sees all its places."""
    struck = False
    for digit in bits(rest.certain):
        low = high = -1
        for index in range(rest.size):
            if rest.kept[index] >> digit & 1:
                peers = board.tables.cells[rest.cells[index]].peer_set
                low, high = low & peers[0], high & peers[1]
        for first, cells in ((0, low), (64, high)):
            for cell in bits(cells):
                if board.candidates[first + cell] >> digit & 1:
                    remove(board, first + cell, 1 << digit)
                    struck = True
    return struck


@kernel
def _narrow_some(board: Board, search: Exploration, stage: int, start: int, stop: int) -> int:
    """Apply those of the sums in which a cell has changed since they were last applied."""
    watch, sums, rest = board.memo.by_search[stage], board.tables.sums, new_remainder()
    note_changes(board, watch)
    low, high = watch.low, watch.high
    empty_low, empty_high = empty_cells(board)
    result = UNCHANGED
    for number in range(start, stop):
        whole = sums.all[number]
        is_large = (
            stage and count(whole.low & empty_low) + count(whole.high & empty_high) > _MOST_SEARCHED
        )
        if is_large or not (whole.low & low or whole.high & high):
            continue
        gather(board, whole, rest)
        if rest.size == 0:
            possible = rest.total == 0
        elif stage:
            possible = rest.size <= _MOST_SEARCHED and fit(board.tables, rest)
        else:
            possible = fit_different(sums, rest, 0)
        if not possible:
            blame(board, search, whole.cells[0])
            return CONTRADICTION
        for index in range(rest.size):
            if rest.digits[index] != rest.kept[index]:
                remove(board, rest.cells[index], rest.digits[index] & ~rest.kept[index])
                result = NARROWED
        if rest.size > 1 and _strike_around(board, rest):
            result = NARROWED
    watch.low = watch.high = 0  # After a contradiction they stay, as some sums were not reached.
    return result


@entry
def narrow(board: Board, search: Exploration) -> int:
    """For a search: the cages, and only when those give nothing, the innies and outies."""
    sums = board.tables.sums
    result = _narrow_some(board, search, 0, 0, sums.cage_count)
    if result == UNCHANGED and board.empty:
        return _narrow_some(board, search, 1, sums.cage_count, sums.count)
    return result
