"""Aligned pair and triple exclusion.

List the ways to fill two or three cells. A way is out if it repeats a digit in cells that see each
other, or takes every candidate of an excluder: a cell that sees them all. A candidate that is in
no remaining way is removed.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.step import FoundStep, begin, mark, strike
from gridpress.engine.limits import CELL_WORDS, MAX_CELLS, MAX_DIGITS, MAX_PEERS
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, Lanes, load, load_from, merged, occupied, only
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct, wide_array
from gridpress.engine.tables import NO_HOUSE, sees
from gridpress.puzzle.ratings import Technique

_UNUSED = 1 << 20
"""The one candidate of the third cell of a pair, and the digit of no excluder."""


@struct
class Exclusion:
    technique: int
    words: int
    excluders: Rows = wide_array(MAX_CELLS, CELL_WORDS)
    """For each cell, its peers with few enough candidates, as a set of cells."""
    touching: Rows = wide_array(MAX_CELLS, CELL_WORDS)
    """Those of them that share a candidate with it."""
    touched: Rows = wide_array(MAX_CELLS, CELL_WORDS)
    """For each excluder, the cells that it is `touching`."""
    cells: Row = wide_array(CELL_WORDS)
    """The set of the empty cells with at least two excluders."""
    common_count: int
    common: Row = array(MAX_PEERS)
    """The candidates of the excluders that the chosen cells share, and could empty."""
    own_digits: Row = array(MAX_DIGITS)
    """For each digit, the set of just that digit."""


_new_search = local(Exclusion)


@kernel
def _list_excluders(board: Board, search: Exclusion, size: int) -> None:
    tables = board.tables
    search.words = (tables.cell_count + 63) >> 6
    for cell in range(tables.cell_count):
        for word in range(CELL_WORDS):
            search.excluders[cell][word] = search.touching[cell][word] = 0
    for cell in range(tables.cell_count):
        if board.candidates[cell] and count(board.candidates[cell]) <= size:
            for word in range(search.words):
                search.touched[cell][word] = 0
            for index in range(tables.cells[cell].peer_count):
                peer = tables.cells[cell].peers[index]
                touches = board.candidates[peer] & board.candidates[cell] != 0
                search.excluders[peer][cell >> 6] |= 1 << (cell & 63)
                search.touching[peer][cell >> 6] |= touches << (cell & 63)
            for first in range(0, tables.cell_count, WIDTH):
                alike = occupied(load_from(board.candidates, first) & board.candidates[cell])
                peers = tables.cells[cell].peer_set[first >> 6]
                search.touched[cell][first >> 6] |= alike << (first & 63) & peers
    for word in range(search.words):
        search.cells[word] = 0
    for cell in range(tables.cell_count):
        is_shared = (board.candidates[cell] != 0) & _share_two(search, cell, cell, cell)
        search.cells[cell >> 6] |= is_shared << (cell & 63)


@inline
def _shared(search: Exclusion, first: int, second: int, third: int, word: int) -> int:
    excluders = search.excluders
    return excluders[first][word] & excluders[second][word] & excluders[third][word]


@inline
def _share_two(search: Exclusion, first: int, second: int, third: int) -> bool:
    total = 0
    for word in range(search.words):
        total += count(_shared(search, first, second, third, word))
    return total >= 2


@inline
def _pair_may_lose(board: Board, search: Exclusion, first: int, second: int) -> bool:
    """Beside a digit of one cell, an excluder rules out at most one of the other's."""
    ruled_out = int(sees(board.tables, first, second))
    for word in range(search.words):
        ruled_out += count(search.touching[first][word] & search.touching[second][word])
    return ruled_out >= min(count(board.candidates[first]), count(board.candidates[second]))


@inline
def _ways_with(search: Exclusion, one: int, seconds: int, thirds: int) -> Lanes:
    """For each digit of the second cell, those of the third that empty no excluder beside `one`."""
    ways = only(seconds, thirds)
    for index in range(search.common_count):
        left = search.common[index] & ~(1 << one)
        low, high = left & -left, left & left - 1
        if_one, if_two = low * (high == 0), high * (high & high - 1 == 0)
        ways &= ~(only(if_one, -1) | if_one | only(low, if_two) | only(if_two, low))
    return ways


@kernel
def _exclude(
    board: Board, step: FoundStep, search: Exclusion, first: int, second: int, third: int
) -> bool:
    """For a pair, `third` repeats `second`."""
    tables, is_pair = board.tables, third == second
    firsts, seconds = board.candidates[first], board.candidates[second]
    thirds = _UNUSED if is_pair else board.candidates[third]
    search.common_count = 0
    for word in range(search.words):
        for bit in bits(_shared(search, first, second, third, word)):
            digits = search.common[search.common_count] = board.candidates[64 * word + bit]
            search.common_count += digits & ~(firsts | seconds | thirds) == 0
    if not (search.common_count or sees(tables, first, second)):
        return False  # Without an excluder, only cells that all see each other lose anything.
    repeats = load(search.own_digits) & -int(sees(tables, second, third))
    first_kept, all_ways = 0, only(0, 0)
    for one in bits(firsts):
        others = seconds & ~(sees(tables, first, second) << one)
        ways = _ways_with(search, one, others, thirds & ~(sees(tables, first, third) << one))
        first_kept |= (occupied(ways & ~repeats) != 0) << one
        all_ways |= ways & ~repeats
    if (first_kept, occupied(all_ways), merged(all_ways)) == (firsts, seconds, thirds):
        return False
    begin(step, search.technique, 0, NO_HOUSE)
    mark(step, first)
    mark(step, second)
    strike(board, step, first, ~first_kept)
    strike(board, step, second, ~occupied(all_ways))
    if not is_pair:
        mark(step, third)
        strike(board, step, third, ~merged(all_ways))
    return step.victim_count > 0


@kernel
def _with_third(board: Board, step: FoundStep, search: Exclusion, first: int, second: int) -> bool:
    """The third cell is an excluder of one of the first two."""
    for word in range(search.words):
        for bit in bits(search.excluders[first][word] | search.excluders[second][word]):
            third = 64 * word + bit
            if (
                third != first
                and third != second
                and _share_two(search, first, second, third)
                and _exclude(board, step, search, first, second, third)
            ):
                return True
    return False


@inline
def _partners(board: Board, search: Exclusion, cell: int, word: int) -> int:
    """One word of the cells beside which it has two ways ruled out, as any pair needs."""
    once, twice = board.tables.cells[cell].peer_set[word], 0
    for own_word in range(search.words):
        for bit in bits(search.touching[cell][own_word]):
            touched = search.touched[64 * own_word + bit][word]
            once, twice = once | touched, twice | once & touched
    return twice


@inline
def _try_with(board: Board, step: FoundStep, search: Exclusion, first: int, second: int) -> bool:
    if not _share_two(search, first, second, second):
        return False
    if search.technique != Technique.ALIGNED_PAIR_EXCLUSION:
        return _with_third(board, step, search, first, second)
    may_lose = _pair_may_lose(board, search, first, second)
    return may_lose and _exclude(board, step, search, first, second, second)


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    search = _new_search()
    search.technique = technique
    for digit in range(MAX_DIGITS):
        search.own_digits[digit] = 1 << digit
    is_pair = technique == Technique.ALIGNED_PAIR_EXCLUSION
    _list_excluders(board, search, 2 if is_pair else 3)
    for own_word in range(search.words):
        for own_bit in bits(search.cells[own_word]):
            second = 64 * own_word + own_bit
            for word in range(own_word + 1):
                earlier = search.cells[word] & ((1 << own_bit) - 1 if word == own_word else -1)
                if is_pair:
                    earlier &= _partners(board, search, second, word)
                for bit in bits(earlier):
                    if _try_with(board, step, search, 64 * word + bit, second):
                        return True
    return False
