"""Strikes at once every candidate that some forcing chain rules out.

It finds no chain and no rating, and so is many times quicker than `simple`. The generator uses it
to see that a puzzle needs nothing harder.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.graph import Graph, unpair
from gridpress.engine.grade.step import FoundStep, begin, strike
from gridpress.engine.grade.techniques.chains.hops import MIXED, list_hops
from gridpress.engine.grade.techniques.chains.links import build
from gridpress.engine.runtime.kernels import entry, inline
from gridpress.engine.runtime.lanes import WIDTH, load, occupied, only, store
from gridpress.engine.runtime.structs import Rows, array, local, struct
from gridpress.engine.tables import NO_HOUSE

_MOST_CANDIDATES = 32 * WIDTH
"""A set of candidates is one `Lanes`."""


@struct
class Reach:
    follows: Rows = array(_MOST_CANDIDATES, WIDTH)
    """For each candidate, those that are true if it is."""


_new_reach = local(Reach)


@inline
def _spread(graph: Graph, reach: Reach) -> bool:
    """Let each candidate inherit what its hops reach. False if none gained anything."""
    hops, gains = graph.derived, only(0, 0)
    for candidate in range(graph.count):
        before = follows = load(reach.follows[candidate])
        for index in range(hops.start[candidate], hops.start[candidate + 1]):
            follows |= load(reach.follows[unpair(hops.items[index])[1]])
        store(reach.follows[candidate], follows)
        gains |= follows ^ before
    return occupied(gains) != 0


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    graph, reach = build(board), _new_reach()
    if graph.count > _MOST_CANDIDATES:
        return False
    list_hops(graph, MIXED)
    for candidate in range(graph.count):
        store(reach.follows[candidate], only(1 << (candidate >> 5), 1 << (candidate & 31)))
    while _spread(graph, reach):
        pass
    begin(step, technique, 0, NO_HOUSE)
    for candidate in range(graph.count):
        follows, clashes = reach.follows[candidate], 0
        for index in range(graph.rivals.start[candidate], graph.rivals.start[candidate + 1]):
            rival = graph.rivals.items[index]
            clashes |= follows[rival >> 5] >> (rival & 31)
        if clashes & 1:
            strike(board, step, graph.cell_of[candidate], 1 << graph.digit_of[candidate])
    return step.victim_count > 0
