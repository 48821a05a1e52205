"""A solver for any houses, which learns where the trouble is.

Each contradiction adds weight to its house, and guesses go to heavy houses. So a sparse grid whose
flaw lies in one corner is refuted there, and not once for each way to fill the rest.
"""

from gridpress.engine.board import Board, lone_digits, place, remove, singles_among
from gridpress.engine.classic.backtracking import GAVE_UP
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES
from gridpress.engine.random import Random, pick
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import caller, entry, inline, kernel
from gridpress.engine.runtime.lanes import (
    WIDTH,
    load,
    load_from,
    merged,
    no_larger,
    occupied,
    store,
    store_at,
)
from gridpress.engine.runtime.structs import Row, Rows, array, struct, wide_array

FORGIVEN = 100
"""Dead ends that each solution takes off the tally, so that a long count can go on."""
PAUSED = GAVE_UP - 1
CONTRADICTION, UNCHANGED, NARROWED = range(3)
"""What comes of applying the relations, the sums or the runs."""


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
class Foresight:
    """What `foresight.py` keeps from one choice to the next."""

    shares: Rows = array(MAX_CELLS, MAX_DIGITS)
    costs: Rows = array(MAX_CELLS, MAX_DIGITS)
    depth: int
    room: int
    """These two are as they were at the last choice."""


@struct
class Exploration:
    guesses: list[Guess] = array(MAX_CELLS, of=Guess)
    solutions: Rows = array(2, MAX_CELLS)
    """The first two that are found."""
    weights: Row = wide_array(MAX_HOUSES)
    random: Random
    chooser: int
    """The address of `foresight.choose`, or 0 for the quick choice."""
    foresight: Foresight
    turn: int
    """The dead ends after which `explore` pauses, so that Ctrl-C is heard; 0 for never."""
    is_paused: int
    depth: int
    found: int
    dead_ends: int


_narrow = caller(int, Board, Exploration)
_choose_by = caller(None, Board, Exploration)


@kernel
def blame(board: Board, search: Exploration, cell: int) -> None:
    about = board.tables.cells[cell]
    for index in range(about.house_count):
        search.weights[about.houses[index]] += 1


@kernel
def deduce(board: Board, search: Exploration) -> bool:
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
            digits, usable = occupied(load(board.places[house])), merged(load(board.places[house]))
            if usable != board.open_slots[house] or count(digits) != count(usable):
                search.weights[house] += 1
                return False
        if board.empty == before:
            result, index = UNCHANGED, 0
            while result == UNCHANGED and index < tables.narrower_count:
                result, index = _narrow(tables.narrowers[index], board, search), index + 1
            if result != NARROWED:
                return result == UNCHANGED


@inline
def _fewest_candidates(board: Board) -> int:
    for size in range(2, MAX_DIGITS):
        for start in range(0, board.tables.cell_count, WIDTH):
            candidates = load_from(board.candidates, start)
            if occupied(candidates) & no_larger(candidates, size):
                return size
    return MAX_DIGITS


@kernel
def _choose(board: Board, search: Exploration, guess: Guess) -> None:
    """Take the cell, or digit of a house, with the fewest choices for the weight of its house."""
    choices, weight, fewest = MAX_DIGITS + 1, 0, _fewest_candidates(board)
    for house in range(board.tables.house_count):
        cells, own = board.tables.house_cells[house], search.weights[house]
        if (fewest - 1) * weight < (choices - 1) * own:
            for slot in bits(board.open_slots[house]):
                digits = board.candidates[cells[slot]]
                if (count(digits) - 1) * weight < (choices - 1) * own:
                    choices, weight = count(digits), own
                    guess.cell, guess.digit = cells[slot], pick(search.random, digits)
        places = load(board.places[house])
        most = choices - 1 if own <= weight else MAX_DIGITS
        for digit in bits(occupied(places) & no_larger(places, most)):
            slots = board.places[house][digit]
            if (count(slots) - 1) * weight < (choices - 1) * own:
                choices, weight = count(slots), own
                guess.cell, guess.digit = cells[pick(search.random, slots)], digit


@inline
def _copy(target: Row, source: Row, length: int) -> None:
    for start in range(0, length, WIDTH):
        store_at(target, start, load_from(source, start))


@kernel
def make(board: Board, guess: Guess) -> None:
    houses, cells = board.tables.house_count, board.tables.cell_count
    for house in range(houses):
        store(guess.places[house], load(board.places[house]))
    _copy(guess.open_slots, board.open_slots, houses)
    _copy(guess.candidates, board.candidates, cells)
    _copy(guess.values, board.values, cells)
    guess.empty = board.empty
    place(board, guess.cell, guess.digit)


@kernel
def take_back(board: Board, guess: Guess) -> None:
    houses, cells = board.tables.house_count, board.tables.cell_count
    for house in range(houses):
        store(board.places[house], load(guess.places[house]))
    _copy(board.open_slots, guess.open_slots, houses)
    _copy(board.candidates, guess.candidates, cells)
    _copy(board.values, guess.values, cells)
    board.empty = guess.empty


@entry
def has_clash(board: Board) -> bool:
    """Whether a house has a digit twice, which a search takes for granted that none has."""
    for house in range(board.tables.house_count):
        placed = 0
        for slot in range(board.tables.digits):
            placed |= 1 << board.values[board.tables.house_cells[house][slot]] >> 1
        if count(placed) + count(board.open_slots[house]) < board.tables.digits:
            return True
    return False


@entry
def explore(board: Board, search: Exploration, limit: int, patience: int) -> int:
    """Count the solutions of the board. Gives up after `patience` dead ends.

    After `PAUSED`, the next call goes on where this one stopped.
    """
    if not search.is_paused:
        search.depth = search.found = search.dead_ends = 0
        for house in range(board.tables.house_count):
            search.weights[house] = 1
    search.is_paused, this_turn = False, 0
    while not search.is_paused:
        if deduce(board, search):
            if board.empty:
                if search.chooser:
                    _choose_by(search.chooser, board, search)
                else:
                    _choose(board, search, search.guesses[search.depth])
                make(board, search.guesses[search.depth])
                search.depth += 1
                continue
            if search.found < 2:
                search.solutions[search.found] = board.values
            search.found += 1
            search.dead_ends = max(0, search.dead_ends - FORGIVEN)
        if search.found == limit or search.depth == 0:
            return search.found
        search.dead_ends += 1
        if search.dead_ends > patience:
            return GAVE_UP
        search.depth -= 1
        guess = search.guesses[search.depth]
        take_back(board, guess)
        remove(board, guess.cell, 1 << guess.digit)
        this_turn += 1
        search.is_paused = this_turn == search.turn
    return PAUSED
