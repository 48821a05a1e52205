"""Follows one assumption as far as it goes.

A true candidate makes its rivals false, and the last candidate of a group is true. A static chain
sees each group as it was at the start; a dynamic one remembers what it has ruled out.
"""

from gridpress.engine.grade.graph import PLAIN, Graph
from gridpress.engine.grade.techniques.chains.links import ONE, first_peer
from gridpress.engine.grade.techniques.chains.patterns import apply_patterns
from gridpress.engine.grade.techniques.chains.trace import add, add_rival, draft, rest_on, restart
from gridpress.engine.runtime.kernels import inline, kernel

ONE_DIGIT, STATIC, DYNAMIC, WITH_PATTERNS = range(4)
"""The rules of a chain. All but `STATIC` remember."""


@inline
def _from_true(graph: Graph, true: int, rules: int) -> bool:
    trace, rivals = graph.trace, graph.rivals
    start = first_peer(graph, true) if rules == ONE_DIGIT else rivals.start[true]
    own = trace.position[2 * true + 1] - 1
    grounds_at, cost = trace.grounds_at[own], trace.costs[own] + 1
    for index in range(start, rivals.start[true + 1]):
        if not add_rival(trace, 2 * rivals.items[index], grounds_at, cost):
            return False
    return True


@inline
def _from_false(graph: Graph, false: int, rules: int) -> bool:
    trace, groups = graph.trace, graph.groups_of[false]
    first_new = trace.length
    for index in range(2 if rules == ONE_DIGIT else 1, groups[0] + 1):
        group = groups[index]
        tally = trace.tallies[group] - ONE - false
        if rules != STATIC:
            trace.tallies[group] = tally
        last = tally - ONE
        if 0 <= last < ONE and not trace.position[2 * last + 1]:
            draft(trace)
            for slot in range(graph.sizes[group]):
                if graph.members[group][slot] != last:
                    rest_on(trace, 2 * graph.members[group][slot])
            if not add(trace, 2 * last + 1, graph.house_of[group]):
                return False
    for index in range(first_new, trace.length):
        if not _from_true(graph, trace.nodes[index] >> 1, rules):
            return False
    return True


@kernel
def follow(graph: Graph, assumption: int, rules: int) -> bool:
    """Fill the trace. False if it meets a contradiction, which is then its last node."""
    trace = restart(graph)
    draft(trace)
    add(trace, assumption, PLAIN)
    if assumption & 1:
        _from_true(graph, assumption >> 1, rules)
    head = 0
    while head < trace.length:
        node = trace.nodes[head]
        head += 1
        if not node & 1 and not _from_false(graph, node >> 1, rules):
            return False
        if head == trace.length and rules == WITH_PATTERNS:
            apply_patterns(graph)
    return True
