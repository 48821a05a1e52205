"""What all chain techniques share: building the graph, ranking chains, and drawing a conclusion."""

from gridpress.engine.board import Board
from gridpress.engine.grade.graph import OWN_CELL, Graph, Proof
from gridpress.engine.grade.step import FoundStep, strike
from gridpress.engine.limits import MAX_DIGITS, MAX_HOUSES
from gridpress.engine.runtime.bits import bits, count
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import load, occupied
from gridpress.engine.runtime.structs import array, local

NO_CHAIN = 1 << 40
"""A rank above all others."""

ONE = 1 << 20
"""A group's tally is `ONE` plus the number of each candidate still in it, so that the tally of a
group with one candidate left names it."""

_new_group_table = local(array(MAX_HOUSES, MAX_DIGITS))


@inline
def _new_group(graph: Graph, house: int) -> int:
    group = graph.group_count
    graph.group_count += 1
    graph.house_of[group], graph.sizes[group], graph.tallies[group] = house, 0, 0
    return group


@inline
def _join(graph: Graph, candidate: int, index: int, group: int) -> None:
    graph.groups_of[candidate][0] = index
    graph.groups_of[candidate][index] = group
    graph.members[group][graph.sizes[group]] = candidate
    graph.sizes[group] += 1
    graph.tallies[group] += ONE + candidate


@kernel
def _list_rivals(board: Board) -> None:
    graph = board.graph
    rivals = graph.rivals
    end = 0
    for candidate in range(graph.count):
        graph.listed_for[candidate] = -1
    for candidate in range(graph.count):
        rivals.start[candidate], graph.listed_for[candidate] = end, candidate
        groups = graph.groups_of[candidate]
        for index in range(1, groups[0] + 1):
            group = groups[index]
            for slot in range(graph.sizes[group]):
                rival = graph.members[group][slot]
                rivals.items[end] = rival
                end += graph.listed_for[rival] != candidate
                graph.listed_for[rival] = candidate
    rivals.start[graph.count] = end


@kernel
def build(board: Board) -> Graph:
    tables, graph = board.tables, board.graph
    graph.count = graph.group_count = 0
    group_of = _new_group_table()
    for house in range(tables.house_count):
        for digit in bits(occupied(load(board.places[house]))):
            group_of[house][digit] = _new_group(graph, house)
    for cell in range(tables.cell_count):
        if not board.candidates[cell]:
            continue
        about = tables.cells[cell]
        own = _new_group(graph, OWN_CELL)
        for digit in bits(board.candidates[cell]):
            candidate = graph.count
            graph.count += 1
            graph.cell_of[candidate], graph.digit_of[candidate] = cell, digit
            _join(graph, candidate, 1, own)
            for index in range(about.house_count):
                _join(graph, candidate, index + 2, group_of[about.houses[index]][digit])
    _list_rivals(board)
    return graph


@inline
def first_peer(graph: Graph, candidate: int) -> int:
    """Where, in the candidate's list of rivals, those in other cells start."""
    return graph.rivals.start[candidate] + graph.sizes[graph.groups_of[candidate][1]] - 1


@kernel
def extra_for(nodes: int) -> int:
    """A tenth for each of 4, 6, 8, 12, 16, 24, 32... that the nodes, less two, exceed."""
    extra, mark = 0, 4
    while nodes - 2 > mark:
        extra += 1
        mark = mark * 3 // 2 if count(mark) == 1 else mark * 4 // 3
    return extra


@kernel
def conclude(board: Board, step: FoundStep, node: int) -> None:
    cell, digit = board.graph.cell_of[node >> 1], board.graph.digit_of[node >> 1]
    if node & 1:
        step.placed_cell, step.placed_digit = cell, digit
    else:
        strike(board, step, cell, 1 << digit)


@kernel
def start_branch(proof: Proof) -> None:
    proof.branch_count += 1
    proof.ends[proof.branch_count] = proof.ends[proof.branch_count - 1]


@kernel
def cite(proof: Proof, node: int, reason: int) -> None:
    end = proof.ends[proof.branch_count]
    proof.nodes[end], proof.reasons[end] = node, reason
    proof.ends[proof.branch_count] = end + 1
