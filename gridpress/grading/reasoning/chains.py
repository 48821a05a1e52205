"""Chains, worked again on given pencil marks. Each statement is given its grounds on the way.

A group is the candidates of a cell, or those of a digit in a house: exactly one of them is true.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

from gridpress.engine.grade.graph import BY_LOCKED, OWN_CELL
from gridpress.engine.grade.moves import Move, Statement
from gridpress.engine.grade.techniques.chains.branching import CELL, REGION
from gridpress.grading.reasoning.position import Position
from gridpress.grading.techniques import Technique

CYCLES = frozenset({Technique.X_CYCLE, Technique.Y_CYCLE, Technique.MIXED_CYCLE})
_REMEMBERING = frozenset(
    {Technique.NISHIO, Technique.DYNAMIC_CHAINS, Technique.DYNAMIC_CHAINS_PLUS}
)
"""In the others, a statement follows from the one before it alone."""

Pair = tuple[int, int]
Known = dict[Pair, int]
"""The candidates that a branch has found true, or those found false, each with its position."""


def chain(move: Move, position: Position) -> Move | None:
    start = move.branches[0][0]
    if move.variant == CELL and len(position.candidates[start.cell]) > len(move.branches):
        return None
    if move.variant == REGION:
        # The cases may be the last places in a second house too, which then serves as well.
        cases = {branch[0].cell for branch in move.branches}
        houses = (*move.houses, *position.houses_of[start.cell])
        fitting = [each for each in houses if set(position.places([each], start.value)) == cases]
        if not fitting:
            return None
        move = replace(move, houses=(fitting[0],))
    if move.technique in CYCLES:
        return _cycle(move, position)
    branches = []
    for branch in move.branches:
        if not (linked := _linked(branch, position, move.technique in _REMEMBERING)):
            return None
        branches.append(linked)
    move = replace(move, branches=tuple(branches))
    return move if move.placement else position.striking(move, move.removals)


def _cycle(move: Move, position: Position) -> Move | None:
    (loop,) = move.branches
    if not (linked := _linked((*loop, loop[0]), position, remembers=False)):
        return None
    removals = [
        (cell, true.value)
        for true, false in product(loop[::2], loop[1::2])
        if true.value == false.value
        for cell in position.seeing((true.cell, false.cell)).difference(move.cells)
    ]
    return position.striking(replace(move, branches=((linked[-1], *linked[1:-1]),)), removals)


def _linked(
    branch: tuple[Statement, ...], position: Position, remembers: bool
) -> tuple[Statement, ...] | None:
    linked = [branch[0]]
    true: Known = {}
    false: Known = {}
    for index, statement in enumerate(branch[1:]):
        if not remembers:
            true, false = {}, {}
        (true if linked[-1].holds else false)[linked[-1][:2]] = index
        if statement.holds:
            found = _as_last(statement, position, false)
        elif statement.reason <= BY_LOCKED:
            found = _by_pattern(statement, position, false)
        else:
            rival = next(each for each in true if _are_rivals(position, each, statement[:2]))
            found = statement._replace(grounds=(true[rival],))
        if found is None:
            return None
        linked.append(found)
    return tuple(linked)


def _groups(position: Position, cell: int, value: int) -> Iterator[tuple[int, list[Pair]]]:
    """Each group of the candidate, with the reason that its being the last one would have."""
    yield OWN_CELL, [(cell, each) for each in position.candidates[cell]]
    for house in position.houses_of[cell]:
        yield house, [(each, value) for each in position.places([house], value)]


def _are_rivals(position: Position, one: Pair, other: Pair) -> bool:
    if one[0] == other[0]:
        return one[1] != other[1]
    return one[1] == other[1] and other[0] in position.peers[one[0]]


def _as_last(statement: Statement, position: Position, false: Known) -> Statement | None:
    """True, as the rest of a group is false. The group that the engine named is preferred."""
    own, found = statement[:2], None
    for reason, members in _groups(position, *own):
        others = [each for each in members if each != own]
        if all(each in false for each in others) and (not found or reason == statement.reason):
            grounds = tuple(sorted(false[each] for each in others))
            found = statement._replace(reason=reason, grounds=grounds)
    return found


def _by_pattern(statement: Statement, position: Position, false: Known) -> Statement | None:
    """False, as it would leave a group empty, or two groups with only two rivals to turn to."""
    own = statement[:2]
    rivals = {each for _, members in _groups(position, *own) for each in members} - {own}
    groups = {
        frozenset(members) - rivals
        for rival in rivals
        for _, members in _groups(position, *rival)
        if own not in members
    }
    left = {group: [each for each in group if each not in false] for group in groups}
    if statement.reason == BY_LOCKED:
        patterns = [group for group in groups if not left[group]]
    else:
        nearly = [group for group in groups if len(left[group]) == 1]
        patterns = [
            one | other
            for one, other in combinations(nearly, 2)
            if _are_rivals(position, left[one][0], left[other][0])
        ]
    grounds = [
        tuple(sorted(false[each] for each in pattern & false.keys())) for pattern in patterns
    ]
    return statement._replace(grounds=min(grounds)) if grounds else None
