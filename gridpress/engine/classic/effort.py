"""A simulated solver, who sweeps the grid and writes in every hidden single that is on offer.

When there is none they take the naked singles, and failing that they work out one cell with the
fewest candidates. A person is slow where there is much to look through and little to find, so a
sweep costs the empty cells divided by one more than the singles on offer in boxes.
"""

from gridpress.engine.board import Board, lone_digits, place, set_up
from gridpress.engine.runtime.bits import bits, count, lowest
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, array, struct
from gridpress.engine.tables import COLUMN, MAX_CELLS, MAX_DIGITS, MAX_HOUSES

UNIT = 1000
"""Effort is counted in whole thousandths, so that it is the same on every processor."""


@struct
class Simulation:
    clues: Row = array(MAX_CELLS)
    solution: Row = array(MAX_CELLS)
    found: int
    cells: Row = array(MAX_HOUSES * MAX_DIGITS)
    """The cells of the present sweep, some of them more than once."""


@kernel
def _find_hidden(board: Board, simulation: Simulation, start: int, stop: int) -> None:
    for house in range(start, stop):
        for digit in bits(lone_digits(board, house)):
            slot = lowest(board.places[house][digit])
            simulation.cells[simulation.found] = board.tables.house_cells[house][slot]
            simulation.found += 1


@kernel
def _find_tightest(board: Board, simulation: Simulation) -> None:
    fewest = MAX_DIGITS + 1
    for cell in range(board.tables.cell_count):
        candidates = count(board.candidates[cell])
        if 0 < candidates < fewest:
            fewest, simulation.found = candidates, 0
        if candidates == fewest and (fewest == 1 or not simulation.found):
            simulation.cells[simulation.found] = cell
            simulation.found += 1


@entry
def simulate(board: Board, simulation: Simulation) -> int:
    set_up(board, simulation.clues)
    effort, first_line = 0, board.tables.first_of[COLUMN]
    while board.empty:
        simulation.found = 0
        _find_hidden(board, simulation, 0, first_line)
        effort += UNIT * board.empty // (simulation.found + 1)
        _find_hidden(board, simulation, first_line, board.tables.house_count)
        if not simulation.found:
            _find_tightest(board, simulation)
        for index in range(simulation.found):
            cell = simulation.cells[index]
            if not board.values[cell]:
                place(board, cell, simulation.solution[cell] - 1)
    return effort
