"""Nishio, cell and region forcing chains, and dynamic chains.

A node is proved if its opposite leads to a contradiction, or if it follows from every branch of a
choice: the candidates of a cell, the places of a digit in a house (a region), or one candidate
being true and being false (a double chain). The proof with the fewest nodes is taken.
"""

from gridpress.engine.board import Board
from gridpress.engine.grade.graph import MAX_NODES, Graph, pair, unpair
from gridpress.engine.grade.step import FoundStep, begin
from gridpress.engine.grade.techniques.chains import following, links
from gridpress.engine.grade.techniques.chains.trace import cost_of, rests_on
from gridpress.engine.runtime.kernels import entry, kernel
from gridpress.engine.runtime.structs import Row, array, local, struct
from gridpress.engine.tables import NO_HOUSE
from gridpress.puzzle.ratings import Technique

DOUBLE, CELL, REGION, CONTRADICTION = range(1, 5)
"""The forms of proof, in the order of preference among those with equally many nodes."""
_FORMS = CONTRADICTION + 1
"""A proof's rank is `nodes * _FORMS + form`, and the lowest wins."""
_STAMP_STEP = 32
"""More than a group has branches, so that no count is left from the group before."""


@struct
class ProofFinder:
    rules: int
    rank: int
    form: int
    source: int
    """What the best proof starts from: a group, a candidate to try both ways, or a node."""
    conclusion: int
    stamp: int
    branches: Row = array(MAX_NODES)
    """For each node, `stamp` plus the number of branches that have reached it."""
    costs: Row = array(MAX_NODES)


_new_search = local(ProofFinder)


@kernel
def _offer(search: ProofFinder, nodes: int, form: int, source: int, conclusion: int) -> None:
    rank = nodes * _FORMS + form
    # Of the equal conclusions of one choice, a placement is preferred.
    if rank < search.rank or (
        rank == search.rank and source == search.source and conclusion & 1 > search.conclusion & 1
    ):
        search.rank, search.form, search.source, search.conclusion = rank, form, source, conclusion


@kernel
def _assume(graph: Graph, search: ProofFinder, node: int) -> int:
    """Follow a node, and return how much of the trace is free of contradiction."""
    trace = graph.trace
    if following.follow(graph, node, search.rules):
        return trace.length
    if search.rules != following.STATIC:
        last = trace.nodes[trace.length - 1]
        _offer(
            search, cost_of(trace, last) + cost_of(trace, last ^ 1), CONTRADICTION, node, node ^ 1
        )
    return trace.length - 1


@kernel
def _try_candidate(graph: Graph, search: ProofFinder, candidate: int) -> None:
    """Assume it true, keeping the consequences as `pair(node, cost)`, and then assume it false."""
    trace, kept = graph.trace, graph.derived
    start = kept.start[candidate]
    length = _assume(graph, search, 2 * candidate + 1)
    kept.start[candidate + 1] = start + length
    for index in range(length):
        kept.items[start + index] = pair(trace.nodes[index], trace.costs[index])
    if search.rules == following.STATIC:
        return
    sound = _assume(graph, search, 2 * candidate)
    if search.rules != following.ONE_DIGIT and graph.sizes[graph.groups_of[candidate][1]] > 2:
        for index in range(start, start + length):
            node, cost = unpair(kept.items[index])
            if 0 < trace.position[node] <= sound:
                _offer(search, cost + cost_of(trace, node), DOUBLE, candidate, node)


@kernel
def _try_group(graph: Graph, search: ProofFinder, group: int) -> None:
    kept, size = graph.derived, graph.sizes[group]
    stamp = search.stamp = search.stamp + _STAMP_STEP
    for slot in range(size):
        member = graph.members[group][slot]
        for index in range(kept.start[member], kept.start[member + 1]):
            node, cost = unpair(kept.items[index])
            search.branches[node] = search.branches[node] + 1 if slot else stamp + 1
            search.costs[node] = search.costs[node] + cost if slot else cost
    first, form = graph.members[group][0], CELL if graph.house_of[group] < 0 else REGION
    for index in range(kept.start[first], kept.start[first + 1]):
        node = unpair(kept.items[index])[0]
        if search.branches[node] == stamp + size:
            _offer(search, search.costs[node], form, group, node)


@kernel
def _try_groups(graph: Graph, search: ProofFinder) -> None:
    """Every group, in the reading order of its first candidate."""
    for candidate in range(graph.count):
        groups = graph.groups_of[candidate]
        for index in range(1, groups[0] + 1):
            if graph.members[groups[index]][0] == candidate:
                _try_group(graph, search, groups[index])


@kernel
def _write_branch(graph: Graph, search: ProofFinder, assumption: int) -> None:
    trace = graph.trace
    following.follow(graph, assumption, search.rules)
    end = other_end = search.conclusion
    if search.form == CONTRADICTION:
        end = trace.nodes[trace.length - 1]
        other_end = end ^ 1
    links.start_branch(graph.proof)
    for index in range(trace.length):
        if rests_on(trace, end, index) or rests_on(trace, other_end, index):
            links.cite(graph.proof, trace.nodes[index], trace.reasons[index])


@kernel
def _write_proof(graph: Graph, search: ProofFinder) -> None:
    graph.proof.branch_count = 0
    if search.form == CONTRADICTION:
        _write_branch(graph, search, search.source)
    elif search.form == DOUBLE:
        _write_branch(graph, search, 2 * search.source + 1)
        _write_branch(graph, search, 2 * search.source)
    else:
        for slot in range(graph.sizes[search.source]):
            _write_branch(graph, search, 2 * graph.members[search.source][slot] + 1)


@kernel
def _rules_of(technique: int) -> int:
    if technique == Technique.NISHIO:
        return following.ONE_DIGIT
    if technique == Technique.CELL_FORCING_CHAINS:
        return following.STATIC
    return following.DYNAMIC if technique == Technique.DYNAMIC_CHAINS else following.WITH_PATTERNS


@entry
def find(board: Board, step: FoundStep, technique: int) -> bool:
    graph, search = links.build(board), _new_search()
    search.rules, search.rank, search.stamp = _rules_of(technique), links.NO_CHAIN, 0
    graph.derived.start[0] = 0
    for candidate in range(graph.count):
        _try_candidate(graph, search, candidate)
    if search.rules != following.ONE_DIGIT:
        _try_groups(graph, search)
    if search.rank == links.NO_CHAIN:
        return False
    is_region = search.form == REGION
    if is_region and search.rules == following.STATIC:
        technique = Technique.REGION_FORCING_CHAINS.value
    begin(step, technique, 0, graph.house_of[search.source] if is_region else NO_HOUSE)
    step.extra, step.variant = links.extra_for(search.rank // _FORMS), search.form
    links.conclude(board, step, search.conclusion)
    _write_proof(graph, search)
    return True
