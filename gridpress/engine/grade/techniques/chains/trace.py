"""A trace: the nodes that follow from an assumption, and for each the nodes that it rests on.

A new node is drafted at the end of the trace, given its grounds, and then added.
"""

from gridpress.engine.grade.graph import PLAIN, Graph, Trace
from gridpress.engine.runtime.bits import count
from gridpress.engine.runtime.kernels import inline, kernel
from gridpress.engine.runtime.lanes import WIDTH, load_from, store_at


@kernel
def restart(graph: Graph) -> Trace:
    trace = graph.trace
    for index in range(trace.length):
        trace.position[trace.nodes[index]] = 0
    trace.length, trace.words = 0, graph.count // 64 + 1
    for group in range(0, graph.group_count, WIDTH):
        store_at(trace.tallies, group, load_from(graph.tallies, group))
    return trace


@inline
def draft(trace: Trace) -> None:
    for word in range(trace.words):
        trace.grounds[trace.length * trace.words + word] = 0


@inline
def rest_on(trace: Trace, node: int) -> None:
    own, index = trace.length * trace.words, trace.position[node] - 1
    for word in range(trace.words):
        trace.grounds[own + word] |= trace.grounds[trace.grounds_at[index] + word]
    trace.grounds[own + (index >> 6)] |= 1 << (index & 63)


@inline
def add(trace: Trace, node: int, reason: int) -> bool:
    """False if the opposite node is there already."""
    index, own = trace.length, trace.length * trace.words
    trace.grounds[own + (index >> 6)] |= 1 << (index & 63)
    cost = 0
    for word in range(trace.words):
        cost += count(trace.grounds[own + word])
    trace.nodes[index], trace.reasons[index], trace.costs[index] = node, reason, cost
    trace.grounds_at[index] = own
    trace.position[node] = trace.length = index + 1
    return not trace.position[node ^ 1]


@inline
def add_rival(trace: Trace, node: int, grounds_at: int, cost: int) -> bool:
    """The same for a rival of a true node, which needs no draft, and may be there already.

    That is as likely as not, so it is written in any case, and counted only if it is new.
    """
    index, position = trace.length, trace.position[node]
    trace.nodes[index], trace.reasons[index], trace.costs[index] = node, PLAIN, cost
    trace.grounds_at[index] = grounds_at
    trace.length = index + (position == 0)
    trace.position[node] = position + (index + 1) * (position == 0)
    return (position != 0) | (trace.position[node ^ 1] == 0)


@inline
def cost_of(trace: Trace, node: int) -> int:
    return trace.costs[trace.position[node] - 1]


@inline
def rests_on(trace: Trace, node: int, index: int) -> bool:
    own = trace.position[node] - 1
    word = trace.grounds[trace.grounds_at[own] + (index >> 6)]
    return index == own or word >> (index & 63) & 1 != 0
