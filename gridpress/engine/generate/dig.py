"""Digging: a full grid, the clues that are left of it, and the test for removing one.

A classic grid has the tuned solver for that test. On other kinds a clue must be deduced again by
the techniques that the puzzle may need, up to the hard ones: that is quick on any size, and never
leaves the puzzle too hard. Only a search for a puzzle beyond them asks the general solver.
"""

from gridpress.engine.board import Board, is_single, remove, set_up
from gridpress.engine.classic import backtracking
from gridpress.engine.classic.backtracking import NO_LIMIT, Backtracker
from gridpress.engine.classic.singles import is_single_at_once
from gridpress.engine.generate.singles import EVERY_CELL, Singles, fill_singles
from gridpress.engine.grade.grader import Grader, reaches, start
from gridpress.engine.limits import MAX_CELLS
from gridpress.engine.random import Random, below, shuffle
from gridpress.engine.runtime.bits import bits
from gridpress.engine.runtime.kernels import caller, entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, occupied
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.engine.search import Exploration
from gridpress.engine.tables import BOX, Tables
from gridpress.puzzle.ratings import BOX_SINGLE, Technique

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
    has_only_singles: int
    """Whether the grader has no other rungs than those of full houses and hidden singles."""
    explorer: int
    """The address of `search.explore`. A classic grid has none."""
    region_drawer: int
    region_width: int
    """The width of the rectangles that new regions start from, or 0 if the boxes stay."""
    solution: Row = array(MAX_CELLS)
    clues: Row = array(MAX_CELLS)
    clue_count: int


@inline
def explore(dig: Dig, limit: int, patience: int) -> int:
    """Count the solutions of the grader's board with the general solver."""
    return int(_explore(dig.explorer, dig.grader.board, dig.search, limit, patience))


@kernel
def _fill_any(dig: Dig) -> None:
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
        _fill_any(dig)


@entry
def fill_grid(dig: Dig, by_tables: bool) -> None:
    """For kinds whose rules depend on the grid. Without `by_tables` it is a classic one."""
    if by_tables:
        _fill_any(dig)
    else:
        backtracking.fill(dig.backtracker, dig.solution)


@kernel
def restore(dig: Dig) -> None:
    """Make every cell a clue."""
    dig.backtracker.clues = dig.backtracker.guide
    dig.clues, dig.clue_count = dig.solution, dig.grader.board.tables.cell_count


@kernel
def toggle(dig: Dig, cell: int) -> None:
    if dig.is_classic:
        backtracking.toggle_clue(dig.backtracker, cell, dig.solution[cell])
    dig.clues[cell] ^= dig.solution[cell]
    dig.clue_count += 1 if dig.clues[cell] else -1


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


@kernel
def is_implied(dig: Dig, cell: int, ceiling: int) -> bool:
    """Whether the clues are seen to force the value of a cell that is not one."""
    if dig.is_classic:
        solver, value = dig.backtracker, dig.solution[cell]
        return is_single_at_once(solver, cell) or not backtracking.can_differ(solver, cell, value)
    if ceiling >= BOX_SINGLE and _is_single_in_box(dig, cell):
        return True
    if ceiling > _HARDEST_TO_DIG_WITH:
        set_up(dig.grader.board, dig.clues)
        remove(dig.grader.board, cell, 1 << dig.solution[cell] - 1)
        return explore(dig, 1, PATIENCE) == 0
    if fill_singles(dig.singles, dig.grader.board.tables, dig.clues, dig.solution, ceiling, cell):
        return True
    if dig.has_only_singles:
        return False
    start(dig.grader, dig.singles.values)
    return reaches(dig.grader, cell)


@kernel
def solves_simply(dig: Dig, ceiling: int) -> bool:
    """Whether the tuned solver needs no guess or, on other kinds, singles fill the whole grid."""
    if dig.is_classic:
        return backtracking.needs_no_guess(dig.backtracker)
    tables = dig.grader.board.tables
    return fill_singles(dig.singles, tables, dig.clues, dig.solution, ceiling, EVERY_CELL)


@kernel
def has_one_solution(dig: Dig) -> bool:
    """The last word on every puzzle, from its clues alone."""
    if dig.is_classic:
        return backtracking.count_solutions(dig.backtracker, dig.clues, 2, NO_LIMIT) == 1
    set_up(dig.grader.board, dig.clues)
    return explore(dig, 2, 10 * PATIENCE) == 1
