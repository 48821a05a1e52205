"""The patterns that the hardest chains use when singles stall: locked candidates, pairs, X-Wing.

In terms of groups there are only two. All that is left of one group lies in another. Or two groups
have two candidates each, which pair up in two further groups. Either way, the other candidates of
the covering groups are false.
"""

from gridpress.engine.grade.graph import BY_HIDDEN_PAIR, BY_LOCKED, BY_NAKED_PAIR, BY_X_WING, Graph
from gridpress.engine.grade.techniques.chains.links import ONE
from gridpress.engine.grade.techniques.chains.trace import add, draft, rest_on
from gridpress.engine.runtime.kernels import kernel


@kernel
def _is_false(graph: Graph, candidate: int) -> bool:
    return graph.trace.position[2 * candidate] != 0


@kernel
def _has(graph: Graph, group: int, candidate: int) -> bool:
    groups = graph.groups_of[candidate]
    found = False
    for index in range(1, groups[0] + 1):
        found |= groups[index] == group
    return found


@kernel
def _first_left(graph: Graph, group: int) -> int:
    slot = 0
    while _is_false(graph, graph.members[group][slot]):
        slot += 1
    return graph.members[group][slot]


@kernel
def _rest_on_losses(graph: Graph, group: int, cover: int) -> None:
    for slot in range(graph.sizes[group]):
        member = graph.members[group][slot]
        if _is_false(graph, member) and not _has(graph, cover, member):
            rest_on(graph.trace, 2 * member)


@kernel
def _clear_cover(graph: Graph, cover: int, group: int, twin: int, pattern: int) -> None:
    """A pattern of one group gives it as its own twin."""
    for slot in range(graph.sizes[cover]):
        member = graph.members[cover][slot]
        if not (
            _is_false(graph, member) or _has(graph, group, member) or _has(graph, twin, member)
        ):
            draft(graph.trace)
            _rest_on_losses(graph, group, cover)
            _rest_on_losses(graph, twin, cover)
            add(graph.trace, 2 * member, pattern)


@kernel
def _locked(graph: Graph, group: int) -> None:
    groups = graph.groups_of[_first_left(graph, group)]
    for index in range(2, groups[0] + 1):
        cover = groups[index]
        inside = cover != group
        for slot in range(graph.sizes[group]):
            member = graph.members[group][slot]
            inside = inside and (_is_false(graph, member) or _has(graph, cover, member))
        if inside:
            _clear_cover(graph, cover, group, group, BY_LOCKED)


@kernel
def _pairs(graph: Graph, group: int, pattern: int) -> None:
    """Find twins of a group that has two candidates left."""
    tallies = graph.trace.tallies
    one = _first_left(graph, group)
    other = tallies[group] - 2 * ONE - one
    groups = graph.groups_of[one]
    own = 1
    while groups[own] != group:
        own += 1
    for index in range(1, groups[0] + 1):
        # A candidate's first group is its cell.
        formed = BY_NAKED_PAIR if own == 1 else BY_HIDDEN_PAIR if index == 1 else BY_X_WING
        if index == own or formed != pattern:
            continue
        cover = groups[index]
        for slot in range(graph.sizes[cover]):
            partner = graph.members[cover][slot]
            if own > graph.groups_of[partner][0] or _is_false(graph, partner):
                continue
            twin = graph.groups_of[partner][own]
            fourth = tallies[twin] - 2 * ONE - partner
            overlaps = _has(graph, twin, one) or _has(graph, twin, other)  # As diagonals can.
            if (
                twin > group
                and 0 <= fourth < ONE
                and index <= graph.groups_of[other][0]
                and not overlaps
            ):
                second_cover = graph.groups_of[other][index]
                if _has(graph, second_cover, fourth):
                    _clear_cover(graph, cover, group, twin, pattern)
                    _clear_cover(graph, second_cover, group, twin, pattern)


@kernel
def apply_patterns(graph: Graph) -> None:
    """Add what the easiest pattern that achieves anything rules out."""
    trace = graph.trace
    length = trace.length
    for group in range(graph.group_count):
        if graph.house_of[group] >= 0 and 2 * ONE <= trace.tallies[group] < graph.tallies[group]:
            _locked(graph, group)
    for pattern in (BY_HIDDEN_PAIR, BY_NAKED_PAIR, BY_X_WING):
        if trace.length == length:
            for group in range(graph.group_count):
                if trace.tallies[group] // ONE == 2:
                    _pairs(graph, group, pattern)
