"""Fills a 9x9 X several times more quickly than the general solver does.

The diagonals ask nothing of other cells. So once they are filled, the tuned solver can do the rest.
"""

from gridpress.engine.classic.backtracking import complete
from gridpress.engine.generate.dig import PATIENCE, Dig
from gridpress.engine.random import pick
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.tables import EXTRA


@inline
def _draw_diagonals(dig: Dig) -> bool:
    """False at a dead end."""
    tables, values = dig.grader.board.tables, dig.solution
    for cell in range(81):
        values[cell] = 0
    for house in range(tables.first_of[EXTRA], tables.house_count):
        for slot in range(9):
            cell, free = tables.house_cells[house][slot], 0o777 << 1
            for index in range(tables.cells[cell].peer_count):
                free &= ~(1 << values[tables.cells[cell].peers[index]])
            if not free:
                return False
            values[cell] = values[cell] or pick(dig.backtracker.random, free)
    return True


@entry
def fill_x(dig: Dig) -> None:
    while not (_draw_diagonals(dig) and complete(dig.backtracker, dig.solution, PATIENCE)):
        pass
