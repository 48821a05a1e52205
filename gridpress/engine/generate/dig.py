"""Digging: a full grid, the clues that are left of it, and the test for removing one.

A classic grid has the tuned solver for that test. On other kinds a clue must be deduced again by
the techniques that the puzzle may need, up to the hard ones: that is quick on any size, and never
leaves the puzzle too hard. Only a search for a puzzle beyond them asks the general solver.
"""

from gridpress.engine.board import Board, is_single, remove, set_up
from gridpress.engine.classic import backtracking
from gridpress.engine.classic.backtracking import NO_LIMIT, Backtracker, load_bands, spread
from gridpress.engine.classic.bands import DIGITS, Bands, deduce, differ
from gridpress.engine.classic.singles import fill_in, is_single_at_once, take_singles, wrong_places
from gridpress.engine.generate.singles import EVERY_CELL, Singles, fill_singles
from gridpress.engine.generate.small_singles import SmallGrid, fill_small
from gridpress.engine.generate.unavoidable import Unavoidable, learn
from gridpress.engine.grade.grader import Grader, reaches, start
from gridpress.engine.limits import MAX_CELLS, MAX_DIGITS, MAX_HOUSES
from gridpress.engine.random import Random, below, shuffle
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import caller, entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.engine.search import Exploration
from gridpress.engine.tables import BOX, Tables
from gridpress.puzzle.ratings import BOX_SINGLE, LINE_SINGLE, Technique

PATIENCE = 200
"""Dead ends, after which a grid is started afresh, or a clue stays."""
_HARDEST_TO_DIG_WITH = Technique.HIDDEN_TRIPLE.lowest

# These are called by address, so that a kind compiles them only if it needs them.
_explore = caller(int, Board, Exploration, int, int)
_draw_regions = caller(None, Tables, Random, int)


@struct
class Dig:
    grader: Grader
    backtracker: Backtracker
    search: Exploration
    is_classic: int
    singles: Singles
    small: SmallGrid
    has_only_singles: int
    """Whether the grader has no other rungs than those of full houses and hidden singles."""
    explorer: int
    filler: int
    deducer: int
    """The addresses of `search.explore`, a filler and `deduces`. A classic grid has none."""
    region_drawer: int
    region_width: int
    """The width of the rectangles that new regions start from, or 0 if the boxes stay."""
    solution: Row = array(MAX_CELLS)
    clues: Row = array(MAX_CELLS)
    clue_count: int
    clues_in: Row = array(MAX_HOUSES + 1)
    clues_of: Row = array(MAX_DIGITS + 1)
    """These count the clues by house and by value."""
    unavoidable: Unavoidable


_fill = caller(None, Dig)
_deduces = caller(bool, Dig, Row, int, int, int)


@inline
def explore(dig: Dig, limit: int, patience: int) -> int:
    """Count the solutions of the grader's board with the general solver."""
    return int(_explore(dig.explorer, dig.grader.board, dig.search, limit, patience))


@entry
def fill_any(dig: Dig) -> None:
    """Shuffle the first box, and complete the rest in random order."""
    board, random = dig.grader.board, dig.backtracker.random
    while True:
        if dig.region_width:
            _draw_regions(dig.region_drawer, board.tables, random, dig.region_width)
        for cell in range(board.tables.cell_count):
            dig.clues[cell] = 0
        shuffle(random, dig.solution, board.tables.digits)
        for slot in range(board.tables.digits):
            dig.clues[board.tables.house_cells[0][slot]] = dig.solution[slot] + 1
        set_up(board, dig.clues)
        dig.search.random.state = below(random, 1 << 31) << 31 | below(random, 1 << 31)
        if explore(dig, 1, PATIENCE) == 1:
            dig.solution = dig.search.solutions[0]
            return


@kernel
def fill(dig: Dig) -> None:
    """Make a new solution grid."""
    if dig.is_classic:
        backtracking.fill(dig.backtracker, dig.solution)
    else:
        _fill(dig.filler, dig)


@entry
def fill_classic(dig: Dig) -> None:
    """For kinds whose marks or cages are drawn on a classic grid."""
    backtracking.fill(dig.backtracker, dig.solution)


@kernel
def restore(dig: Dig) -> None:
    """Make every cell a clue."""
    tables = dig.grader.board.tables
    dig.backtracker.clues = dig.backtracker.guide
    dig.clues, dig.clue_count = dig.solution, tables.cell_count
    for house in range(tables.house_count):
        dig.clues_in[house] = tables.digits
    for digit in range(tables.digits):
        dig.clues_of[digit + 1] = tables.first_of[BOX + 1]


@kernel
def toggle(dig: Dig, cell: int) -> None:
    about, value = dig.grader.board.tables.cells[cell], dig.solution[cell]
    if dig.is_classic:
        backtracking.toggle_clue(dig.backtracker, cell, value)
    change = -1 if dig.clues[cell] else 1
    dig.clues[cell] ^= value
    dig.clue_count += change
    dig.clues_of[value] += change
    for index in range(about.house_count):
        dig.clues_in[about.houses[index]] += change


@kernel
def _is_single_in_box(dig: Dig, cell: int) -> bool:
    """Whether every other blank of the box sees the cell's value. It needs no pencil marks."""
    tables = dig.grader.board.tables
    box, places = tables.cells[cell].houses[BOX], 0
    for slot in range(tables.digits):
        places |= (dig.clues[tables.house_cells[box][slot]] == 0) << slot
    for first in range(0, tables.cell_count, WIDTH):
        unlike = occupied(load_from(dig.clues, first) ^ dig.solution[cell])
        for offset in bits(unlike ^ (1 << WIDTH) - 1):
            places &= ~tables.cells[first + offset].seen_slots[box]
    return is_single(places)


@entry
def deduces(dig: Dig, cells: Row, first: int, stop: int, ceiling: int) -> bool:
    """Whether the clues are seen to force `cells[first:stop]`, on any grid but the classic.

    One cell may take any technique. Several take singles on a small grid, and none stands for all.
    """
    tables, cell = dig.grader.board.tables, cells[first] if first < stop else EVERY_CELL
    is_alone = stop == first + 1
    if is_alone and ceiling >= BOX_SINGLE and _is_single_in_box(dig, cell):
        return True
    if is_alone and ceiling > _HARDEST_TO_DIG_WITH:
        set_up(dig.grader.board, dig.clues)
        remove(dig.grader.board, cell, 1 << dig.solution[cell] - 1)
        return explore(dig, 1, PATIENCE) == 0
    if dig.small.side:
        wanted = 0 if first < stop else -1
        for index in range(first, stop):
            wanted |= 1 << cells[index]
        if fill_small(dig.small, dig.singles.values, dig.clues, dig.solution, ceiling, wanted):
            return True
    elif fill_singles(dig.singles, tables, dig.clues, dig.solution, ceiling, cell):
        return True
    if dig.has_only_singles or not is_alone:
        return False
    start(dig.grader, dig.singles.values)
    return reaches(dig.grader, cell)


@inline
def _follow(dig: Dig, cells: Row, first: int, stop: int, ceiling: int) -> bool:
    return bool(_deduces(dig.deducer, dig, cells, first, stop, ceiling))


@inline
def _unlike(one: Bands, other: Bands) -> Bands:
    return one[0] ^ other[0], one[1] ^ other[1], one[2] ^ other[2]


@kernel
def is_implied(dig: Dig, cells: Row, index: int, ceiling: int) -> bool:
    """Whether the clues are seen to force the value of one of the cells, which is a blank."""
    if not dig.is_classic:
        return _follow(dig, cells, index, index + 1, ceiling)
    solver, cell = dig.backtracker, cells[index]
    if is_single_at_once(solver, cell):
        return True
    if not backtracking.can_differ(solver, cell, dig.solution[cell]):
        return True
    learn(dig.unavoidable, _unlike(load_bands(solver.solutions[0]), load_bands(solver.guide)))
    return False


@kernel
def come_back(dig: Dig, cells: Row, size: int, ceiling: int) -> bool:
    """Whether singles fill these blanks again. Above easy, a classic may use locked candidates."""
    if not dig.is_classic:
        return _follow(dig, cells, 0, size, ceiling)
    wanted = filled = load_bands(dig.backtracker.clues)
    solution = load_bands(dig.backtracker.guide)
    for index in range(size):
        wanted = fill_in(wanted, solution, spread(cells[index], DIGITS))
    while True:
        before, filled = filled, take_singles(filled, solution, ceiling)
        if not differ(fill_in(filled, solution, wanted), filled):
            return True
        if not differ(filled, before):
            break
    if ceiling > LINE_SINGLE:
        filled = deduce(fill_in(wrong_places(filled, solution), solution, solution))[1]
    if not differ(filled, solution):
        return True
    learn(dig.unavoidable, _unlike(filled, solution))
    return False


@kernel
def solves_simply(dig: Dig, ceiling: int) -> bool:
    """Whether the tuned solver needs no guess or, on other kinds, singles fill the whole grid."""
    if dig.is_classic:
        return backtracking.needs_no_guess(dig.backtracker)
    return _follow(dig, dig.clues, 0, 0, ceiling)


@kernel
def has_one_solution(dig: Dig) -> bool:
    """The last word on every puzzle, from its clues alone."""
    if dig.is_classic:
        return backtracking.count_solutions(dig.backtracker, dig.clues, 2, NO_LIMIT) == 1
    set_up(dig.grader.board, dig.clues)
    return explore(dig, 2, 10 * PATIENCE) == 1
