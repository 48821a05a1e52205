"""Unique rectangles and longer loops, which rest on the puzzle having one solution.

Take cells that all allow the digits a and b, in two colours, so that every house that they touch
has one cell of each colour. If they held only a and b, swapping the two would give a second
solution. So one of the guardians, the loop's cells with further candidates, takes another digit.

    type 1  a single guardian loses a and b
    type 2  the guardians have one further digit, which cells that see them all lose
    type 3  two guardians act as one cell in a naked or hidden set of their house
    type 4  in the house of two guardians only they can be a, so neither is b
"""

from gridpress.engine.board import Board, is_single, new_row
from gridpress.engine.grade.step import (
    HIDDEN_SET,
    LAST_PLACES,
    NAKED_SET,
    ONE_CELL,
    ONE_DIGIT,
    FoundStep,
    begin,
    mark,
    strike,
    strike_slots,
    strike_where_all_seen,
)
from gridpress.engine.grade.techniques import locked_sets
from gridpress.engine.limits import MAX_DIGITS
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.lanes import load, occupied, store
from gridpress.engine.runtime.structs import Row, array, copy, local, struct, wide_array
from gridpress.engine.tables import NO_HOUSE, shared_houses, slot_bit
from gridpress.puzzle.ratings import Technique

_LONGEST = 2 * MAX_DIGITS
_NONE_YET = 1 << 30
_VARIANTS = LAST_PLACES + 1
_LOOP_EXTRA = Technique.UNIQUE_LOOP.lowest - Technique.UNIQUE_RECTANGLE.lowest


@struct
class Loop:
    pair: int
    length: int
    cells: Row = array(_LONGEST + 1)
    colours: Row = array(_LONGEST + 1)
    untried: Row = array(_LONGEST + 1)
    """For each position, the slots still to try for it in the house that it closes."""
    houses: Row = wide_array(2)
    """The houses that have a cell of each colour."""
    guardian_count: int
    guardians: Row = array(_LONGEST + 1)
    further: int
    """The guardians' other digits."""
    best: int
    """The rank of the easiest step so far: `tenths * _VARIANTS + variant`."""
    draft: FoundStep
    easiest: FoundStep


_new_loop = local(Loop)


@kernel
def _draft(loop: Loop) -> FoundStep:
    technique = Technique.UNIQUE_RECTANGLE if loop.length == 4 else Technique.UNIQUE_LOOP
    begin(loop.draft, technique, loop.pair, NO_HOUSE)
    return loop.draft


@kernel
def _offer(loop: Loop, variant: int, extra: int) -> None:
    """Keep the draft if it makes progress, and is easier than the best so far."""
    extra += 0 if loop.length <= 6 else 1 if loop.length == 8 else 4
    rank = (extra + (_LOOP_EXTRA if loop.length > 4 else 0)) * _VARIANTS + variant
    if loop.draft.victim_count and rank < loop.best:
        loop.best, loop.draft.variant, loop.draft.extra = rank, variant, extra
        for index in range(loop.length):
            mark(loop.draft, loop.cells[index])
        loop.easiest = loop.draft


@kernel
def _naked_sets(board: Board, loop: Loop, house: int, size: int) -> None:
    one = slot_bit(board.tables, loop.guardians[0], house)
    both = one | slot_bit(board.tables, loop.guardians[1], house)
    candidates = new_row()
    locked_sets.copy_candidates(board, house, candidates)
    in_both = loop.further & candidates[lowest(one)] & candidates[lowest(both ^ one)]
    candidates[lowest(one)] = loop.further
    eligible = locked_sets.small_sets(candidates, board.open_slots[house] & ~both | one, size)
    slots = locked_sets.next_locked_set(candidates, eligible, size, 0)
    while slots:
        digits = locked_sets.union(candidates, slots)
        if slots & one and locked_sets.union(candidates, slots ^ one) | in_both == digits:
            strike_slots(board, _draft(loop), house, ~(slots | both), digits)
            loop.draft.houses, loop.draft.set_digits = 1 << house, digits
            _offer(loop, NAKED_SET, size - 1)
        slots = locked_sets.next_locked_set(candidates, eligible, size, slots)


@kernel
def _hidden_sets(board: Board, loop: Loop, house: int, size: int) -> None:
    one = slot_bit(board.tables, loop.guardians[0], house)
    other = slot_bit(board.tables, loop.guardians[1], house)
    places = new_row()
    store(places, load(board.places[house]) & ~other)
    eligible = occupied(load(places)) & ~loop.further
    digits = locked_sets.next_locked_set(places, eligible, size, 0)
    while digits:
        if digits & loop.pair == loop.pair:
            strike_slots(
                board, _draft(loop), house, locked_sets.union(places, digits) & ~one, ~digits
            )
            loop.draft.houses, loop.draft.set_digits = 1 << house, digits
            # The guardians do not count among a hidden set's cells.
            _offer(loop, HIDDEN_SET, size - 2)
        digits = locked_sets.next_locked_set(places, eligible, size, digits)


@kernel
def _use_house(board: Board, loop: Loop, house: int) -> None:
    """Types 3 and 4, in a house that has both guardians."""
    empty = count(board.open_slots[house])
    if not is_single(loop.further):
        for size in range(count(loop.further), empty // 2 + 1):
            _naked_sets(board, loop, house, size)
            if 2 * size < empty:
                _hidden_sets(board, loop, house, size)
    for digit in bits(loop.pair):
        places = board.places[house][digit]
        if count(places) == 2:
            strike_slots(board, _draft(loop), house, places, loop.pair ^ 1 << digit)
            loop.draft.houses, loop.draft.set_digits = 1 << house, 1 << digit
            _offer(loop, LAST_PLACES, 0)


@kernel
def _use(board: Board, loop: Loop) -> None:
    if loop.guardian_count == 1:
        strike(board, _draft(loop), loop.guardians[0], loop.pair)
        _offer(loop, ONE_CELL, 0)
    elif is_single(loop.further):
        draft = _draft(loop)
        strike_where_all_seen(board, draft, loop.guardians, loop.guardian_count, loop.further)
        _offer(loop, ONE_DIGIT, 0)
    if loop.guardian_count == 2:
        for house in bits(shared_houses(board.tables, loop.guardians[0], loop.guardians[1])):
            _use_house(board, loop, house)


@kernel
def _push(board: Board, loop: Loop, cell: int, colour: int) -> None:
    loop.cells[loop.length], loop.colours[loop.length] = cell, colour
    loop.length += 1
    loop.houses[colour] ^= board.tables.cells[cell].house_set
    loop.guardian_count = loop.further = 0
    for index in range(loop.length):
        further = board.candidates[loop.cells[index]] ^ loop.pair
        loop.guardians[loop.guardian_count] = loop.cells[index]
        loop.guardian_count += further != 0
        loop.further |= further

    # The next cell must close the first house that has only one colour so far.
    loop.untried[loop.length] = 0
    unclosed = loop.houses[0] ^ loop.houses[1]
    if unclosed and (loop.guardian_count <= 2 or is_single(loop.further)):
        places = board.places[lowest(unclosed)]
        slots = places[lowest(loop.pair)] & places[lowest(loop.pair & loop.pair - 1)]
        loop.untried[loop.length] = slots


@kernel
def _pop(board: Board, loop: Loop) -> None:
    loop.length -= 1
    cell, colour = loop.cells[loop.length], loop.colours[loop.length]
    loop.houses[colour] ^= board.tables.cells[cell].house_set


@kernel
def _loops_from(board: Board, loop: Loop, start: int) -> None:
    """Try every loop whose first cell with just the two digits is `start`."""
    tables = board.tables
    loop.pair = board.candidates[start]
    loop.length = loop.houses[0] = loop.houses[1] = 0
    _push(board, loop, start, 0)
    while loop.length:
        untried = loop.untried[loop.length]
        if not untried:
            _pop(board, loop)
            continue
        loop.untried[loop.length] = untried & untried - 1
        house = lowest(loop.houses[0] ^ loop.houses[1])
        cell, colour = tables.house_cells[house][lowest(untried)], loop.houses[0] >> house & 1
        if tables.cells[cell].house_set & loop.houses[colour] or _has(loop, cell):
            continue
        if cell > start or board.candidates[cell] != loop.pair:
            _push(board, loop, cell, colour)
            if loop.houses[0] == loop.houses[1]:
                _use(board, loop)


@kernel
def _has(loop: Loop, cell: int) -> bool:
    index = 0
    while index < loop.length and loop.cells[index] != cell:
        index += 1
    return index < loop.length


@entry
def find(board: Board, step: FoundStep, _technique: int) -> bool:
    loop = _new_loop()
    loop.best = _NONE_YET
    for cell in range(board.tables.cell_count):
        if count(board.candidates[cell]) == 2:
            _loops_from(board, loop, cell)
    if loop.best == _NONE_YET:
        return False
    copy(step, loop.easiest)
    return True
