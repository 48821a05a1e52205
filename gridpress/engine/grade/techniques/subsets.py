"""Pairs, triples and quads within one house.

Naked: N cells have only N digits between them, which the other cells lose. Hidden: N digits have
only N places, which lose their other digits. Direct hidden: that leaves another digit one place.
"""

from gridpress.engine.board import Board, is_single, new_row
from gridpress.engine.grade.step import FoundStep, begin, mark_slots, strike_slots
from gridpress.engine.grade.techniques import locked_sets
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.lanes import load, occupied
from gridpress.puzzle.ratings import Technique

_NAKED = tuple(each.name.startswith("NAKED") for each in Technique)
_SIZES = tuple({"PAIR": 2, "TRIPLE": 3}.get(each.name.split("_")[-1], 4) for each in Technique)


@kernel
def _naked(board: Board, step: FoundStep, technique: int, house: int, size: int) -> bool:
    candidates = new_row()
    locked_sets.copy_candidates(board, house, candidates)
    eligible = locked_sets.small_sets(candidates, board.open_slots[house], size)
    slots = locked_sets.next_locked_set(candidates, eligible, size, 0)
    while slots:
        begin(step, technique, locked_sets.union(candidates, slots), house)
        strike_slots(board, step, house, ~slots, step.digits)
        if step.victim_count:
            mark_slots(board, step, house, slots)
            return True
        slots = locked_sets.next_locked_set(candidates, eligible, size, slots)
    return False


@kernel
def _place_directly(board: Board, step: FoundStep, house: int, slots: int) -> bool:
    places = board.places[house]
    for digit in bits(occupied(load(places) & slots) & ~step.digits):
        if is_single(places[digit] & ~slots):
            step.placed_cell = board.tables.house_cells[house][lowest(places[digit] & ~slots)]
            step.placed_digit = digit
            return True
    return False


@kernel
def _hidden(board: Board, step: FoundStep, technique: int, house: int, size: int) -> bool:
    places = board.places[house]
    eligible = locked_sets.small_sets(places, occupied(load(places)), size)
    digits = locked_sets.next_locked_set(places, eligible, size, 0)
    while digits:
        slots = locked_sets.union(places, digits)
        begin(step, technique, digits, house)
        mark_slots(board, step, house, slots)
        if technique <= Technique.DIRECT_HIDDEN_TRIPLE:
            if _place_directly(board, step, house, slots):
                return True
        else:
            strike_slots(board, step, house, slots, ~digits)
            if step.victim_count:
                return True
        digits = locked_sets.next_locked_set(places, eligible, size, digits)
    return False


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    size = _SIZES[technique]
    direct = technique <= Technique.DIRECT_HIDDEN_TRIPLE
    for house in range(board.tables.house_count):
        # The other empty cells form a set of the opposite sort, with the same effect. Where that
        # one is smaller it has been tried already.
        others = count(board.open_slots[house]) - size
        if _NAKED[technique]:
            if others >= size and _naked(board, step, technique, house, size):
                return True
        elif others > (0 if direct else size) and _hidden(board, step, technique, house, size):
            return True
    return False
