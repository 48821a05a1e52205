"""The hops that simple chains are made of.

A hop goes from a true candidate to a rival, which is false, and on to the only other candidate in
one of that rival's groups, which is true. X-chains hop within one digit, and Y-chains only into
cells with two candidates.
"""

from gridpress.engine.grade.graph import MAX_CANDIDATES, Graph, pair
from gridpress.engine.grade.techniques.chains.links import ONE, first_peer
from gridpress.engine.limits import MAX_HOUSES_OF_CELL
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, store_at
from gridpress.engine.runtime.structs import Row, array, local, struct

X_LINKS, Y_LINKS, MIXED = 1, 2, 3


@struct
class Landings:
    """For each candidate the hops over it, laid end to end. One `Lanes` holds those of any."""

    start: Row = array(MAX_CANDIDATES + 1)
    items: Row = array(MAX_CANDIDATES * (1 + MAX_HOUSES_OF_CELL) + WIDTH)


_new_landings = local(Landings)


@inline
def _list_landings(graph: Graph, landings: Landings, links: int) -> None:
    end = 0
    for false in range(graph.count):
        landings.start[false], groups = end, graph.groups_of[false]
        for which in range(2 if links == X_LINKS else 1, 2 if links == Y_LINKS else groups[0] + 1):
            true = graph.tallies[groups[which]] - 2 * ONE - false
            landings.items[end] = pair(false, true)
            end += true < ONE
    landings.start[graph.count] = end


@kernel
def list_hops(graph: Graph, links: int) -> None:
    """For each candidate its hops, as `pair(false, true)`. Some land where they began."""
    hops, rivals, landings = graph.derived, graph.rivals, _new_landings()
    _list_landings(graph, landings, links)
    end = 0
    for candidate in range(graph.count):
        hops.start[candidate] = end
        if links == Y_LINKS and graph.sizes[graph.groups_of[candidate][1]] != 2:
            continue
        start = rivals.start[candidate] if links == MIXED else first_peer(graph, candidate)
        for index in range(start, rivals.start[candidate + 1]):
            false = rivals.items[index]
            store_at(hops.items, end, load_from(landings.items, landings.start[false]))
            end += landings.start[false + 1] - landings.start[false]
    hops.start[graph.count] = end
