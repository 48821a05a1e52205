"""A solver for any houses, which learns where the trouble is.

Each contradiction adds weight to its house, and guesses go to heavy houses. So a sparse grid whose
flaw lies in one corner is refuted there, and not once for each way to fill the rest.
"""

from gridpress.engine.board import Board, lone_digits, place, remove, set_up, singles_among
from gridpress.engine.classic.backtracking import GAVE_UP
from gridpress.engine.random import Random, pick
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import caller, entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load, load_from, occupied, store, store_at
from gridpress.engine.runtime.structs import Row, Rows, array, struct
from gridpress.engine.tables import MAX_CELLS, MAX_DIGITS, MAX_HOUSES

FORGIVEN = 100
"""Dead ends that each solution takes off the tally, so that a long count can go on."""
CONTRADICTION, UNCHANGED, NARROWED = range(3)
"""What comes of applying the sums or the relations."""


@struct
class Guess:
    """A guess, and the board as it was before."""

    places: Rows = array(MAX_HOUSES + 1, MAX_DIGITS)
    candidates: Row = array(MAX_CELLS)
    open_slots: Row = array(MAX_HOUSES + 1)
    values: Row = array(MAX_CELLS)
    empty: int
    cell: int
    digit: int


@struct
class Search:
    guesses: list[Guess] = array(MAX_CELLS, of=Guess)
    values: Row = array(MAX_CELLS)
    solutions: Rows = array(2, MAX_CELLS)
    """The first two that are found."""
    weights: Row = array(MAX_HOUSES)
    random: Random


_narrow = caller(int, Board, Search)


@kernel
def blame(board: Board, search: Search, cell: int) -> None:
    about = board.tables.cells[cell]
    for index in range(about.house_count):
        search.weights[about.houses[index]] += 1


@kernel
def _deduce(board: Board, search: Search) -> bool:
    """Place singles, and apply any other rules, until they run out. False on a contradiction."""
    tables = board.tables
    while True:
        before = board.empty
        for start in range(0, tables.cell_count, WIDTH):
            while singles_among(board.candidates, start):
                cell = start + lowest(singles_among(board.candidates, start))
                place(board, cell, lowest(board.candidates[cell]))
        for house in range(tables.house_count):
            while lone_digits(board, house):
                digit = lowest(lone_digits(board, house))
                place(board, tables.house_cells[house][lowest(board.places[house][digit])], digit)
            digits, usable = occupied(load(board.places[house])), 0
            for digit in bits(digits):
                usable |= board.places[house][digit]
            if usable != board.open_slots[house] or count(digits) != count(usable):
                search.weights[house] += 1
                return False
        if board.empty == before:
            result = _narrow(tables.narrower, board, search) if tables.narrower else UNCHANGED
            if result != NARROWED:
                return result == UNCHANGED


@kernel
def _choose(board: Board, search: Search, guess: Guess) -> None:
    """Take the cell, or digit of a house, with the fewest choices for the weight of its house."""
    choices, weight = MAX_DIGITS + 1, 0
    for house in range(board.tables.house_count):
        cells, own = board.tables.house_cells[house], search.weights[house]
        for slot in bits(board.open_slots[house]):
            digits = board.candidates[cells[slot]]
            if (count(digits) - 1) * weight < (choices - 1) * own:
                choices, weight = count(digits), own
                guess.cell, guess.digit = cells[slot], pick(search.random, digits)
        for digit in bits(occupied(load(board.places[house]))):
            slots = board.places[house][digit]
            if (count(slots) - 1) * weight < (choices - 1) * own:
                choices, weight = count(slots), own
                guess.cell, guess.digit = cells[pick(search.random, slots)], digit


@inline
def _copy(target: Row, source: Row, length: int) -> None:
    for start in range(0, length, WIDTH):
        store_at(target, start, load_from(source, start))


@kernel
def _make(board: Board, guess: Guess) -> None:
    houses, cells = board.tables.house_count, board.tables.cell_count
    for house in range(houses):
        store(guess.places[house], load(board.places[house]))
    _copy(guess.open_slots, board.open_slots, houses)
    _copy(guess.candidates, board.candidates, cells)
    _copy(guess.values, board.values, cells)
    guess.empty = board.empty
    place(board, guess.cell, guess.digit)


@kernel
def _reverse(board: Board, guess: Guess) -> None:
    houses, cells = board.tables.house_count, board.tables.cell_count
    for house in range(houses):
        store(board.places[house], load(guess.places[house]))
    _copy(board.open_slots, guess.open_slots, houses)
    _copy(board.candidates, guess.candidates, cells)
    _copy(board.values, guess.values, cells)
    board.empty = guess.empty
    remove(board, guess.cell, 1 << guess.digit)


@kernel
def explore(board: Board, search: Search, limit: int, patience: int) -> int:
    """Count the solutions of the board. Gives up after `patience` dead ends."""
    for house in range(board.tables.house_count):
        search.weights[house] = 1
    depth = found = dead_ends = 0
    while True:
        if _deduce(board, search):
            if board.empty:
                _choose(board, search, search.guesses[depth])
                _make(board, search.guesses[depth])
                depth += 1
                continue
            if found < 2:
                search.solutions[found] = board.values
            found += 1
            dead_ends = max(0, dead_ends - FORGIVEN)
        if found == limit or depth == 0:
            return found
        dead_ends += 1
        if dead_ends > patience:
            return GAVE_UP
        depth -= 1
        _reverse(board, search.guesses[depth])


@entry
def solve(board: Board, search: Search, limit: int, patience: int) -> int:
    """Count the solutions of `search.values`."""
    set_up(board, search.values)
    search.random.state = 0
    return explore(board, search, limit, patience)
