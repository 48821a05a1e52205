"""The search that subsets and fish share: N sets whose members are only N between them."""

from gridpress.engine.board import Board
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import load, no_larger, only, store
from gridpress.engine.runtime.structs import Row


@inline
def union(sets: Row, chosen: int) -> int:
    members = 0
    for index in bits(chosen):
        members |= sets[index]
    return members


@inline
def small_sets(sets: Row, among: int, size: int) -> int:
    """Which of the sets could be in a locked set, not counting those with a single member.

    Each needs `size - 1` partners, and has at most `size` members together with any of them.
    """
    every, found = load(sets), 0
    small = among & no_larger(every, size) & ~no_larger(every, 1)
    if count(small) >= size:
        for index in bits(small):
            found |= (count(small & no_larger(every | sets[index], size)) >= size) << index
    return found


@kernel
def next_locked_set(sets: Row, eligible: int, size: int, chosen: int) -> int:
    """The choice after `chosen` of `size` eligible sets with `size` members in all.

    Start with 0; the end is 0 as well. Choices are counted upward as binary numbers:

        eligible  1 1 0 1 1 1 1
        chosen    0 0 0 1 1 1 0     the lowest run carries, through bits that are not eligible
        carried   0 1 0 0 0 0 0
        next      0 1 0 0 0 1 1     the bits that it lost start again from the bottom
    """
    if count(eligible) < size:
        return 0
    while True:
        if chosen:
            chosen = (chosen | ~eligible) + (chosen & -chosen) & eligible
            if not chosen:
                return 0
        spare = eligible
        for _ in range(size - count(chosen)):
            chosen |= spare & -spare
            spare &= spare - 1
        if count(union(sets, chosen)) == size:
            return chosen


@kernel
def copy_candidates(board: Board, house: int, candidates: Row) -> None:
    """The candidates of a house's cells, by slot."""
    by_slot = only(0, 0)  # A wide load would have to wait for narrow stores.
    for slot in range(board.tables.digits):
        by_slot |= only(1 << slot, board.candidates[board.tables.house_cells[house][slot]])
    store(candidates, by_slot)
