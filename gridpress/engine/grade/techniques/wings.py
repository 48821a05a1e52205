"""XY-Wing and XYZ-Wing: a pivot with x and y sees one cell with x, z and another with y, z.

One of those two is z, so a cell that sees both is not. In an XYZ-Wing the pivot holds z as well,
and must be seen too.
"""

from gridpress.engine.board import Board, is_single
from gridpress.engine.grade.step import FoundStep, begin, mark, strike_where_all_seen
from gridpress.engine.limits import MAX_PEERS
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, Lanes, load_from, no_larger
from gridpress.engine.runtime.structs import array, local
from gridpress.engine.tables import NO_HOUSE
from gridpress.puzzle.ratings import Technique

_new_peer_list = local(array(MAX_PEERS))


@inline
def _of_size(sets: Lanes, size: int) -> int:
    return no_larger(sets, size) & ~no_larger(sets, size - 1)


@kernel
def _around(board: Board, step: FoundStep, technique: int, pivot: int) -> bool:
    digits, peers = board.candidates[pivot], board.tables.cells[pivot].peer_set
    wings, wing_count = _new_peer_list(), 0
    for word in range((board.tables.cell_count + 63) >> 6):
        fitting = 0
        for start in range(64 * word, min(64 * word + 64, board.tables.cell_count), WIDTH):
            own = load_from(board.candidates, start)
            fitting |= (_of_size(own, 2) & _of_size(own | digits, 3)) << (start & 63)
        for bit in bits(fitting & peers[word]):
            wings[wing_count] = 64 * word + bit
            wing_count += 1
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
    for start in range(0, board.tables.cell_count, WIDTH):
        for offset in bits(_of_size(load_from(board.candidates, start), size)):
            if _around(board, step, technique, start + offset):
                return True
    return False
