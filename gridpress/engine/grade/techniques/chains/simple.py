"""Cycles and forcing chains: one line of implications that alternate between true and false.

A chain that ends on a rival of its start forces the start to be false. One that hops back to its
start is a cycle, in which either all the true nodes hold or all the false ones are the true ones:
a candidate elsewhere that sees its digit in both roles is removed.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.graph import MAX_CANDIDATES, PLAIN, pair, unpair
from gridpress.engine.grade.step import FoundStep, begin, strike
from gridpress.engine.grade.techniques.chains.hops import MIXED, X_LINKS, list_hops
from gridpress.engine.grade.techniques.chains.links import (
    NO_CHAIN,
    build,
    cite,
    conclude,
    extra_for,
    first_peer,
    start_branch,
)
from gridpress.engine.limits import CELL_WORDS, MAX_CELLS, MAX_DIGITS
from gridpress.engine.runtime.kernels import entry, inline, kernel
from gridpress.engine.runtime.structs import Row, Rows, array, local, struct, wide_array
from gridpress.engine.tables import NO_HOUSE
from gridpress.puzzle.ratings import LOWEST, Technique

_NEVER = -1
_CYCLES = (_NEVER, int(Technique.X_CYCLE), int(Technique.Y_CYCLE), int(Technique.MIXED_CYCLE))
_CHAINS = (_NEVER, int(Technique.X_CHAIN), _NEVER, int(Technique.FORCING_CHAIN))


@struct
class ChainFinder:
    best: int
    """The rank of the step found so far."""
    stamp: int
    """Marks the table entries that belong to the present start."""
    reached: Row = array(MAX_CANDIDATES)
    rival: Row = array(MAX_CANDIDATES)
    hop_into: Row = array(MAX_CANDIDATES)
    """The false candidate and the true one before it, as `pair(false, true)`."""
    queue: Row = array(MAX_CANDIDATES)
    length: int
    path: Row = array(2 * MAX_CANDIDATES)
    """Candidates from the end back to the start, false and true in turn."""
    in_path: Row = array(MAX_CELLS)
    false_peers: Rows = wide_array(MAX_DIGITS, CELL_WORDS)
    """For each digit, the set of cells that see it where the path has it false."""


_new_search = local(ChainFinder)


@inline
def _rank(technique: int, nodes: int) -> int:
    if technique == _NEVER:
        return NO_CHAIN
    return pair(LOWEST[technique] + extra_for(nodes), nodes)


@kernel
def _walk_back(search: ChainFinder, start: int, last_true: int, last_false: int) -> None:
    search.path[0], search.path[1], search.length = last_false, last_true, 2
    while last_true != start:
        false, last_true = unpair(search.hop_into[last_true])
        search.path[search.length], search.path[search.length + 1] = false, last_true
        search.length += 2


@kernel
def _cycle_victims(board: Board, step: FoundStep, search: ChainFinder, record: bool) -> bool:
    """Whether the path, as a cycle, removes anything. With `record`, note what in the step."""
    graph, cells = board.graph, board.tables.cells
    words = (board.tables.cell_count + 63) >> 6
    for index in range(search.length):
        for word in range(words):
            search.false_peers[graph.digit_of[search.path[index]]][word] = 0
        search.in_path[graph.cell_of[search.path[index]]] = True
    for index in range(0, search.length, 2):
        false = search.path[index]
        peers = search.false_peers[graph.digit_of[false]]
        for word in range(words):
            peers[word] |= cells[graph.cell_of[false]].peer_set[word]
    found = False
    for index in range(1, search.length, 2):
        true = search.path[index]
        digit = graph.digit_of[true]
        for place in range(first_peer(graph, true), graph.rivals.start[true + 1]):
            cell = graph.cell_of[graph.rivals.items[place]]
            if search.false_peers[digit][cell >> 6] >> (cell & 63) & 1 and not search.in_path[cell]:
                found = True
                if record:
                    strike(board, step, cell, 1 << digit)
    for index in range(search.length):
        search.in_path[graph.cell_of[search.path[index]]] = False
    return found


@kernel
def _keep(board: Board, step: FoundStep, search: ChainFinder, technique: int) -> None:
    search.best = _rank(technique, search.length)
    begin(step, technique, 0, NO_HOUSE)
    step.extra = extra_for(search.length)
    proof = board.graph.proof
    proof.branch_count = 0
    start_branch(proof)
    for index in range(search.length - 1, -1, -1):
        cite(proof, 2 * search.path[index] + (index & 1), PLAIN)


@kernel
def _try_cycle(board: Board, step: FoundStep, search: ChainFinder, technique: int) -> None:
    for index in range(2, search.length, 2):
        if search.path[index] == search.path[0]:
            return
    if _cycle_victims(board, step, search, False):
        _keep(board, step, search, technique)
        _cycle_victims(board, step, search, True)


@kernel
def _search_from(
    board: Board, step: FoundStep, search: ChainFinder, start: int, links: int
) -> None:
    graph = board.graph
    hops = graph.derived
    stamp = search.stamp = search.stamp + 1
    first = first_peer(graph, start) if links == X_LINKS else graph.rivals.start[start]
    for index in range(first, graph.rivals.start[start + 1]):
        search.rival[graph.rivals.items[index]] = stamp
    search.queue[0], search.reached[start] = start, stamp
    head, tail, nodes = 0, 1, 2
    while head < tail:
        # The paths to this generation have `nodes` nodes, once a last false one is added.
        cycle_rank, chain_rank = _rank(_CYCLES[links], nodes), _rank(_CHAINS[links], nodes)
        if cycle_rank >= search.best:
            return
        generation = range(head, tail)
        for place in generation:
            here = search.queue[place]
            for index in range(hops.start[here], hops.start[here + 1]):
                false, true = unpair(hops.items[index])
                if search.reached[true] != stamp:
                    search.reached[true], search.hop_into[true] = stamp, pair(false, here)
                    search.queue[tail] = true
                    tail += 1
                elif true == start and here != start and cycle_rank < search.best:
                    _walk_back(search, start, here, false)
                    _try_cycle(board, step, search, _CYCLES[links])
        for place in generation:
            if search.rival[search.queue[place]] == stamp and chain_rank < search.best:
                _walk_back(search, start, search.queue[place], start)
                _keep(board, step, search, _CHAINS[links])
                conclude(board, step, 2 * start)
        head, nodes = generation.stop, nodes + 2


@entry
def find(board: Board, step: FoundStep, _technique: int) -> bool:
    graph = build(board)
    search: ChainFinder = _new_search()
    search.best, search.stamp = NO_CHAIN, 0
    for candidate in range(graph.count):
        search.reached[candidate] = search.rival[candidate] = 0
        search.in_path[graph.cell_of[candidate]] = False
    for links in range(X_LINKS, MIXED + 1):
        if _rank(_CYCLES[links], 4) < search.best:
            list_hops(graph, links)
            for start in range(graph.count):
                if graph.derived.start[start] < graph.derived.start[start + 1]:
                    _search_from(board, step, search, start, links)
    return search.best != NO_CHAIN
