"""XY-Wing and XYZ-Wing: a pivot with x and y sees one cell with x, z and another with y, z.

One of those two is z, so a cell that sees both is not. In an XYZ-Wing the pivot holds z as well,
and must be seen too.
"""

from gridpress.engine.board import Board, is_single
from gridpress.engine.grade.step import FoundStep, begin, mark, strike_where_all_seen
from gridpress.engine.limits import MAX_PEERS
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import array, local
from gridpress.engine.tables import NO_HOUSE
from gridpress.puzzle.ratings import Technique

_new_peer_list = local(array(MAX_PEERS))


@kernel
def _around(board: Board, step: FoundStep, technique: int, pivot: int) -> bool:
    digits = board.candidates[pivot]
    about = board.tables.cells[pivot]
    wings = _new_peer_list()
    wing_count = 0
    for index in range(about.peer_count):
        own = board.candidates[about.peers[index]]
        wings[wing_count] = about.peers[index]
        wing_count += (count(own) == 2) & (count(own | digits) == 3)
    for first in range(wing_count):
        for second in range(first + 1, wing_count):
            one, other = board.candidates[wings[first]], board.candidates[wings[second]]
            shared = one & other
            if not is_single(shared) or digits | shared != one | other:
                continue
            begin(step, technique, one | other, NO_HOUSE)
            mark(step, wings[first])
            mark(step, wings[second])
            mark(step, pivot)
            strike_where_all_seen(board, step, step.cells, count(digits), shared)
            if step.victim_count:
                return True
    return False


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    size = 2 if technique == Technique.XY_WING else 3
    for pivot in range(board.tables.cell_count):
        if count(board.candidates[pivot]) == size and _around(board, step, technique, pivot):
            return True
    return False
