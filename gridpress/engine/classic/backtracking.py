"""The tuned solver for classic 9x9: randomized backtracking over the deductions of `bands`."""

from gridpress.engine.classic.bands import (
    CELLS,
    DIGITS,
    Bands,
    any_digit,
    deduce,
    open_cells,
    settle,
)
from gridpress.engine.random import Random, below, pick, shuffle
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, Lanes, load, occupied, only, store
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct

GAVE_UP = -1
NO_LIMIT = 1 << 62
_DEEPEST = 81 + 1  # Each guess settles a cell.

_new_order = local(array(9))


@struct
class CellSets:
    """For each band and digit, a set of cells."""

    bands: Rows = array(3, WIDTH)


@struct
class Backtracker:
    clues: CellSets
    guide: CellSets
    """A grid whose digits are guessed first: a second solution is usually close to the first."""
    untried: list[CellSets] = array(_DEEPEST, of=CellSets)
    solutions: list[CellSets] = array(2, of=CellSets)
    """The first two that a search finds."""
    marks: CellSets
    """The candidates of the blanks, where a solve without guesses has stalled."""
    values: Row = array(81)
    random: Random
    depth: int
    """How many sets were still untried when the last search ended."""


@inline
def load_bands(cells: CellSets) -> Bands:
    return load(cells.bands[0]), load(cells.bands[1]), load(cells.bands[2])


@inline
def store_bands(cells: CellSets, bands: Bands) -> None:
    store(cells.bands[0], bands[0])
    store(cells.bands[1], bands[1])
    store(cells.bands[2], bands[2])


@inline
def spread(cell: int, digits: int) -> Bands:
    """The given candidates of one cell, and nothing else."""
    band, bit = cell // 27, 1 << cell % 27
    return (
        only(digits, bit if band == 0 else 0),
        only(digits, bit if band == 1 else 0),
        only(digits, bit if band == 2 else 0),
    )


@inline
def _without(bands: Bands, cell: int, digits: int) -> Bands:
    top, middle, bottom = spread(cell, digits)
    return bands[0] & ~top, bands[1] & ~middle, bands[2] & ~bottom


@inline
def digits_at(bands: Bands, cell: int) -> int:
    top, middle, bottom = spread(cell, DIGITS)
    return occupied(bands[0] & top | bands[1] & middle | bands[2] & bottom)


@inline
def _open_band(clues: Lanes) -> Lanes:
    return settle(only(DIGITS, CELLS) & ~any_digit(clues) | clues, clues)


@inline
def _start(solver: Backtracker) -> Bands:
    top, middle, bottom = load_bands(solver.clues)
    return _open_band(top), _open_band(middle), _open_band(bottom)


@inline
def _cell_to_guess(random: Random, bands: Bands) -> int:
    """A cell with two candidates if there is one, else any open cell; -1 in a full grid."""
    top, middle, bottom = open_cells(bands[0]), open_cells(bands[1]), open_cells(bands[2])
    upper, lower = top[1] | middle[1] << 27, bottom[1]
    if not upper | lower:
        upper, lower = top[0] | middle[0] << 27, bottom[0]
    if not upper | lower:
        return -1
    start = below(random, 54)
    if upper >> start:
        return start + lowest(upper >> start)
    return 54 + lowest(lower) if lower else lowest(upper)


@kernel
def _search(solver: Backtracker, depth: int, limit: int, patience: int) -> int:
    """Count the solutions of `untried`, from `depth` down to 0.

    Gives up after `patience` dead ends in a row.
    """
    bands = load_bands(solver.untried[depth])
    found = dead_ends = 0
    while True:
        possible, bands = deduce(bands)
        if possible:
            cell = _cell_to_guess(solver.random, bands)
            if cell >= 0:
                digits = digits_at(bands, cell)
                guess = digits & digits_at(load_bands(solver.guide), cell)
                guess = guess or 1 << pick(solver.random, digits)
                store_bands(solver.untried[depth], _without(bands, cell, guess))
                bands = _without(bands, cell, ~guess)
                depth += 1
                continue
            if found < 2:
                store_bands(solver.solutions[found], bands)
            found += 1
            dead_ends = 0
        if found == limit or depth == 0:
            solver.depth = depth
            return found
        dead_ends += 1
        if dead_ends > patience:
            return GAVE_UP
        depth -= 1
        bands = load_bands(solver.untried[depth])


@kernel
def _clear(cells: CellSets) -> None:
    store_bands(cells, spread(0, 0))


@kernel
def toggle_clue(solver: Backtracker, cell: int, value: int) -> None:
    band = solver.clues.bands[cell // 27]
    store(band, load(band) ^ only(1 << value - 1, 1 << cell % 27))


@kernel
def _read(cells: CellSets, values: Row) -> None:
    for band in range(3):
        for digit in range(9):
            for cell in bits(cells.bands[band][digit]):
                values[27 * band + cell] = digit + 1


@kernel
def write(cells: CellSets, values: Row) -> None:
    _clear(cells)
    for cell in range(81):
        cells.bands[cell // 27][max(values[cell] - 1, 0)] |= (values[cell] != 0) << cell % 27


@kernel
def _take_clues(solver: Backtracker, values: Row) -> None:
    write(solver.clues, values)
    store_bands(solver.untried[0], _start(solver))


@kernel
def count_solutions(solver: Backtracker, values: Row, limit: int, patience: int) -> int:
    _take_clues(solver, values)
    return _search(solver, 0, limit, patience)


@kernel
def fill(solver: Backtracker, values: Row) -> None:
    """Make a random full grid, which becomes the solver's guide.

    The three boxes of the diagonal share no line, so they are shuffled freely.
    """
    order = _new_order()
    _clear(solver.guide)
    while True:
        _clear(solver.clues)
        for corner in range(0, 81, 30):
            shuffle(solver.random, order, 9)
            for slot in range(9):
                toggle_clue(solver, corner + slot // 3 * 9 + slot % 3, order[slot] + 1)
        store_bands(solver.untried[0], _start(solver))
        if _search(solver, 0, 1, NO_LIMIT):
            break
    solver.guide = solver.solutions[0]
    _read(solver.guide, values)


@inline
def complete(solver: Backtracker, values: Row, patience: int) -> bool:
    """Make `values` one of their solutions, at random if there is no guide."""
    if count_solutions(solver, values, 1, patience) != 1:
        return False
    _read(solver.solutions[0], values)
    return True


@kernel
def can_differ(solver: Backtracker, cell: int, value: int) -> bool:
    """Whether the clues have a solution with another value in this cell."""
    store_bands(solver.untried[0], _without(_start(solver), cell, 1 << value - 1))
    return _search(solver, 0, 1, NO_LIMIT) > 0


@kernel
def vary(solver: Backtracker, cell: int, values: Row) -> bool:
    """Make `values` a random solution that differs from them in this cell, if there is one."""
    _clear(solver.guide)
    if not can_differ(solver, cell, values[cell]):
        return False
    _read(solver.solutions[0], values)
    return True


@kernel
def candidates_left(solver: Backtracker) -> int:
    """Beyond one for each cell, after singles and locked candidates."""
    store_bands(solver.untried[0], deduce(_start(solver))[1])
    left = -81
    for band in range(3):
        for digit in range(9):
            left += count(solver.untried[0].bands[band][digit])
    return left


@kernel
def needs_no_guess(solver: Backtracker) -> bool:
    """Whether singles and locked candidates fill the grid. If not, it sets `marks`."""
    top, middle, bottom = deduce(_start(solver))[1]
    blanks = open_cells(top)[0], open_cells(middle)[0], open_cells(bottom)[0]
    store_bands(solver.marks, (top & blanks[0], middle & blanks[1], bottom & blanks[2]))
    return not blanks[0] | blanks[1] | blanks[2]


@entry
def solve(solver: Backtracker, limit: int, patience: int) -> int:
    """Count the solutions of `solver.values`, or go on with a count while `depth` is not 0."""
    if not solver.depth:
        solver.random.state, solver.depth = 0, 1
        _take_clues(solver, solver.values)
    return _search(solver, solver.depth - 1, limit, patience)


@entry
def read_solution(solver: Backtracker, which: int) -> None:
    _read(solver.solutions[which], solver.values)
