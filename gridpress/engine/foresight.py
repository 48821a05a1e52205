"""A better and dearer choice of guess, for a search that has proved long.

A guess leaves a share of the work: none if it fails at once, and nearly all if it only fills its
cell. The shares are measured by trying every guess before the first is made, and each later
guess corrects its own. The choice is the cell, or digit of a house, whose guesses leave the
least in all, for the weight of their houses.
"""

from math import log2

from gridpress.engine.board import Board, new_row
from gridpress.engine.classic.backtracking import NO_LIMIT
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import load, occupied, only, store
from gridpress.engine.runtime.structs import local, wide_array
from gridpress.engine.search import Exploration, Foresight, Guess, deduce, make, take_back
from gridpress.engine.tables import EXTRA

_ALL = 10_000
"""The share of a guess that achieves nothing."""
_LOGARITHMS = (0, *(round(16 * log2(size)) for size in range(1, MAX_DIGITS + 1)))
_SCALE = 240
"""A guess that takes so much of the room leaves a quarter of the work."""
_MEMORY = 8
"""A share is a running mean over about so many guesses."""
_DEAREST = 4096
"""The most that a share is multiplied by, so that sums of them fit into `Lanes`."""

_new_cell_row = local(wide_array(MAX_CELLS))


@kernel
def _room(board: Board) -> int:
    """The logarithm of the number of ways to choose a candidate for each cell."""
    room = 0
    for cell in range(board.tables.cell_count):
        room += _LOGARITHMS[count(board.candidates[cell])]
    return room


@inline
def _share(taken: int) -> int:
    return _ALL * _SCALE * _SCALE // ((_SCALE + taken) * (_SCALE + taken))


@kernel
def _try_all(board: Board, search: Exploration, guess: Guess, room: int) -> None:
    for cell in range(board.tables.cell_count):
        for digit in bits(board.candidates[cell]):
            guess.cell, guess.digit = cell, digit
            make(board, guess)
            is_possible = deduce(board, search)
            search.foresight.shares[cell][digit] = is_possible * _share(room - _room(board))
            take_back(board, guess)


@kernel
def _work_out_costs(board: Board, search: Exploration) -> None:
    weights, total = _new_cell_row(), 0
    for cell in range(board.tables.cell_count):
        weights[cell] = 0
        for index in range(EXTRA):
            weights[cell] += search.weights[board.tables.cells[cell].houses[index]]
        total += weights[cell]
    for cell in range(board.tables.cell_count):
        costs = (load(search.foresight.shares[cell]) + 1) * min(_DEAREST, total // weights[cell])
        store(search.foresight.costs[cell], costs & only(board.candidates[cell], -1))


@inline
def _take_cheapest_cell(board: Board, own: Foresight, guess: Guess) -> int:
    """Its cheapest digit is the guess. Returns the cost of all its digits."""
    least, costs = NO_LIMIT, own.costs
    for cell in range(board.tables.cell_count):
        total, cheapest = 0, lowest(board.candidates[cell])
        for digit in bits(board.candidates[cell]):
            total += costs[cell][digit]
            cheapest = digit if costs[cell][digit] < costs[cell][cheapest] else cheapest
        if 0 < total < least:
            least, guess.cell, guess.digit = total, cell, cheapest
    return least


@inline
def _take_cheaper_place(board: Board, own: Foresight, guess: Guess, least: int) -> None:
    """Of the digit of a house whose places cost the least, if that is less than `least`."""
    totals, costs = new_row(), own.costs
    for house in range(board.tables.house_count):
        cells, by_digit = board.tables.house_cells[house], only(0, 0)
        for slot in range(board.tables.digits):
            by_digit = by_digit + load(costs[cells[slot]])
        store(totals, by_digit)
        for digit in bits(occupied(by_digit) & occupied(by_digit - least >> 31)):
            if totals[digit] < least:
                least, cheapest, guess.digit = totals[digit], least, digit
                for slot in bits(board.places[house][digit]):
                    if costs[cells[slot]][digit] < cheapest:
                        cheapest, guess.cell = costs[cells[slot]][digit], cells[slot]


@entry
def choose(board: Board, search: Exploration) -> None:
    own, guess, room = search.foresight, search.guesses[search.depth], _room(board)
    if search.depth == search.dead_ends == 0:
        _try_all(board, search, guess, room)
    elif search.depth > own.depth:  # The last guess has not failed at once.
        last = search.guesses[own.depth]
        own.shares[last.cell][last.digit] += _share(own.room - room) // _MEMORY
    _work_out_costs(board, search)
    _take_cheaper_place(board, own, guess, _take_cheapest_cell(board, own, guess))
    own.shares[guess.cell][guess.digit] -= own.shares[guess.cell][guess.digit] // _MEMORY
    own.depth, own.room = search.depth, room
