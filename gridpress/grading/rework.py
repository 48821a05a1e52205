"""What each step rests on.

The engine finds a step. This plain Python works it again on pencil marks that may have more
candidates, to learn whether it still holds without the steps before it. `_FAMILIES`, at the end,
says which function serves each technique.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from gridpress.engine.grade.graph import BY_LOCKED, OWN_CELL
from gridpress.engine.grade.moves import Move, Statement
from gridpress.engine.grade.step import LAST_PLACES, NAKED_SET, ONE_CELL, ONE_DIGIT
from gridpress.engine.grade.techniques.chains.branching import CELL, REGION
from gridpress.engine.rules.tables import OUTIES
from gridpress.engine.solver import solver_for
from gridpress.grading.position import GridState, Pairs, digits_in, silent_meanings
from gridpress.puzzle.ratings import CHAINS, WITH_MARKS, WITH_RUNS, WITH_SUMS, Technique
from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.rules.killer import combinations_of
from gridpress.puzzle.rules.rule import Cage

_Candidates = tuple[frozenset[int], ...]
_Pair = tuple[int, int]
_Known = dict[_Pair, int]
"""The candidates that a branch has found true, or those found false, each with its position."""
_REMEMBERING = frozenset(
    {Technique.NISHIO, Technique.DYNAMIC_CHAINS, Technique.DYNAMIC_CHAINS_PLUS}
)
"""In the others, a statement follows from the one before it alone."""

_Rework = Callable[[Move, GridState], Move | None]


def _named(*labels: str) -> frozenset[Technique]:
    return frozenset(each for each in Technique if each.label.endswith(labels))


NAKED_SINGLES = _named("naked-single", "last-candidate")
HIDDEN_SINGLES = _named("single-box", "single-line")
LOCKED = _named("pointing", "claiming")
FISH = _named("x-wing", "fish")
NAKED_SETS = _named("naked-pair", "naked-triple", "naked-quad")
HIDDEN_SETS = _named("hidden-pair", "hidden-triple", "hidden-quad")
WINGS = _named("xy-wing", "xyz-wing")
LOOPS = _named("unique-rectangle", "unique-loop")
EXCLUSIONS = _named("exclusion")
BY_45 = _named("rule-of-45", "innies-and-outies", "split-cage")
CYCLES = frozenset({Technique.X_CYCLE, Technique.Y_CYCLE, Technique.MIXED_CYCLE})

IN_A_CAGE = WITH_SUMS - BY_45


def rework(move: Move, position: GridState) -> Move | None:
    """The same pattern with all that it achieves here, or None if it fails or achieves nothing.

    The position must have the same digits placed, and every candidate that the step was found with.
    A single is taken on trust: `is_single` is its test.
    """
    return _RULES[move.technique](move, position)


def rules_behind(move: Move, position: GridState) -> tuple[Meaning, ...]:
    """Those of the `silent_meanings` without which the step would not hold."""
    needed = silent_meanings(position.constraints.kind)
    for meaning in needed:
        fewer = tuple(each for each in needed if each is not meaning)
        is_its_subject = meaning.form is Form.CAGE and move.technique in WITH_SUMS
        if not is_its_subject and _holds(move, position.keeping_only(fewer)):
            needed = fewer
    return needed


def rivals_of_single(move: Move, position: GridState) -> Pairs:
    """The other candidates of a naked single's cell, or the other places of a hidden one."""
    if move.technique in HIDDEN_SINGLES:
        rivals = position.among(position.cells_in(*move.houses), move.values)
    else:
        cells = move.cells if move.technique in NAKED_SINGLES else ()
        rivals = position.among(cells, position.digits(*cells))
    return tuple(sorted(set(rivals) - {move.placement}))


def _holds(move: Move, position: GridState) -> bool:
    again = None if rivals_of_single(move, position) else rework(move, position)
    return again is not None and set(move.removals) <= set(again.removals)


def _hidden_single(move: Move, position: GridState) -> Move:
    """Its helpers are placed digits that keep it out of the other cells, if they do that alone."""
    values, peers = position.values, position.peers
    others = {cell for cell in position.cells_in(*move.houses) if not values[cell]} - {*move.cells}
    placed = [cell for cell, value in enumerate(values) if value == move.values[0]]
    helpers = []
    while others:
        best = max(placed, key=lambda cell: len(peers[cell] & others), default=None)
        if best is None or others.isdisjoint(peers[best]):
            return move
        helpers.append(best)
        others -= peers[best]
    return replace(move, helpers=tuple(sorted(helpers)))


def _naked_single(move: Move, position: GridState) -> Move:
    """Its helpers are a peer for each other digit, if it sees them all."""
    peers = sorted(position.peers[move.cells[0]])
    seen = {position.values[peer]: peer for peer in peers if position.values[peer]}
    if len(seen) < position.constraints.digits - 1:
        return move
    return replace(move, helpers=tuple(sorted(seen.values())))


def _covered(move: Move, position: GridState) -> Move | None:
    """Locked candidates and fish: a digit's places in some houses lie in as many others."""
    places, cover = position.places(move.houses, *move.values), position.cells_in(*move.covers)
    if not set(places) <= set(cover):
        return None
    move, victims = replace(move, cells=tuple(places)), set(cover) - set(places)
    if move.placement:
        left = set(position.places([move.placed_house], *move.values)) - victims
        return move if len(left) == 1 else None
    return position.striking(move, product(victims, move.values))


def _naked_set(move: Move, position: GridState) -> Move | None:
    if not position.digits(*move.cells) <= set(move.values):
        return None
    others = set(position.cells_in(*move.houses)) - set(move.cells)
    return position.striking(move, product(others, move.values))


def _hidden_set(move: Move, position: GridState) -> Move | None:
    if not set(position.places(move.houses, *move.values)) <= set(move.cells):
        return None
    if move.placement:
        left = set(position.places(move.houses, move.placement[1])) - set(move.cells)
        return move if len(left) == 1 else None
    others = position.digits(*move.cells) - set(move.values)
    return position.striking(move, product(move.cells, others))


def _wing(move: Move, position: GridState) -> Move | None:
    size = 2 if move.technique is Technique.XY_WING else 3
    if [len(position.candidates[cell]) for cell in move.cells] != [2, 2, size]:
        return None
    if move.cells[2] not in position.seeing(move.cells[:2]):
        return None
    victims = position.seeing(move.cells[:size])
    return position.striking(move, product(victims, [move.removals[0][1]]))


def _exclusion(move: Move, position: GridState) -> Move | None:
    """Its helpers are the cells that some way to fill the pattern would leave with no candidate."""
    cells, candidates = move.cells, position.candidates
    around = [cell for cell in sorted(position.seeing(cells)) if candidates[cell]]
    kept, emptied = set[tuple[int, int]](), []
    for values in product(*(candidates[cell] for cell in cells)):
        way = list(zip(cells, values, strict=True))
        if any(
            a == b and one in position.peers[other] for (one, a), (other, b) in combinations(way, 2)
        ):
            continue
        if victims := [cell for cell in around if candidates[cell].issubset(values)]:
            emptied.append((way, victims[0]))
        else:
            kept.update(way)
    helpers = sorted({cell for way, cell in emptied if not kept.issuperset(way)})
    removals = set(position.among(cells, position.digits(*cells))) - kept
    return position.striking(replace(move, helpers=tuple(helpers)), removals)


def _unique_loop(move: Move, position: GridState) -> Move | None:
    """Its variants are the engine's. Its helpers are the other cells of a set."""
    pair, wanted = set(move.values), set(move.set_values)
    guardians = [cell for cell in move.cells if position.candidates[cell] - pair]
    further = position.digits(*guardians) - pair
    if move.variant == ONE_CELL:
        return position.striking(move, product(guardians, pair)) if len(guardians) == 1 else None
    if move.variant == ONE_DIGIT:
        victims = position.seeing(guardians) if len(further) == 1 else ()
        return position.striking(move, product(victims, further))
    if len(guardians) != 2:
        return None
    holders = [cell for cell in position.places(move.houses, *wanted) if cell not in guardians]
    if move.variant == LAST_PLACES:
        return None if holders else position.striking(move, product(guardians, pair - wanted))
    if move.variant == NAKED_SET:
        helpers = [cell for cell in holders if position.candidates[cell] <= wanted]
        holds, removals = further <= wanted, product(set(holders) - set(helpers), wanted)
    else:
        helpers = holders
        holds, removals = not further & wanted, product(holders, position.digits(*holders) - wanted)
    if not holds or len(helpers) != len(wanted) - 1:
        return None
    return position.striking(replace(move, helpers=tuple(helpers)), removals)


def _grave(move: Move, position: GridState) -> Move | None:
    """It rests on every cell, so it holds only if no candidate has come back."""
    if sum(map(len, position.candidates)) != 2 * position.values.count(0) + len(move.surplus):
        return None
    if move.variant != NAKED_SET:
        return move
    others = (
        cell for cell in position.places(move.houses, *move.set_values) if cell not in move.cells
    )
    helpers = (cell for cell in others if position.candidates[cell].issubset(move.set_values))
    return replace(move, helpers=tuple(helpers))


def _single_combination(move: Move, position: GridState) -> Move | None:
    placed = {position.values[cell] for cell in position.constraints.cages[move.variant].cells}
    every = combinations_of(len(move.cells), move.total, position.constraints.digits)
    (digits,) = filter(placed.isdisjoint, every)
    others = position.digits(*move.cells) - set(digits)
    return position.striking(replace(move, sets=(digits,)), product(move.cells, others))


def _fitted_sum(move: Move, position: GridState) -> Move | None:
    """The empty cells of a cage, or innies or outies. A candidate stays if some filling has it."""
    cells, required = move.cells, 0
    candidates = tuple(position.candidates[cell] for cell in cells)
    if move.technique is Technique.DIGIT_LOCKED_IN_CAGE:
        (required,) = move.values
        if not set(position.places(move.houses, required)) <= set(cells):
            return None
    if all(one in position.peers[other] for one, other in combinations(cells, 2)):
        sets, kept = _fit_different(candidates, move.total, required, position.constraints.digits)
    else:
        sets, kept = (), _fit_any(candidates, move.total)
    move = replace(move, sets=sets)
    if move.technique is Technique.CAGE_MUST_HOLD:
        if not all(move.values[0] in digits for digits in sets):
            return None
        victims = position.seeing(cell for cell, _ in position.among(cells, move.values))
        return position.striking(move, product(victims, move.values))
    unfit = zip(cells, map(frozenset.difference, candidates, kept), strict=True)
    return position.striking(move, ((cell, value) for cell, lost in unfit for value in lost))


@lru_cache(maxsize=4096)
def _fit_different(
    candidates: _Candidates, total: int, required: int, greatest: int
) -> tuple[tuple[tuple[int, ...], ...], _Candidates]:
    """Which combinations the cells can hold, and the digits that each cell then takes."""
    sets, kept = [], [set[int]() for _ in candidates]
    available = frozenset().union(*candidates)
    for digits in combinations_of(len(candidates), total, greatest):
        if not available.issuperset(digits) or required not in (0, *digits):
            continue
        # As bits, the sets of digits that the first cells can use up; then back from the full set.
        choices, used = [own.intersection(digits) for own in candidates], [{0}]
        for own in choices:
            used.append(
                {bits | 1 << each for bits in used[-1] for each in own if not bits >> each & 1}
            )
        if not (wanted := used.pop()):
            continue
        sets.append(digits)
        for own, before, fitting in zip(choices[::-1], used[::-1], kept[::-1], strict=True):
            fits = [(bits, each) for bits in wanted for each in own if bits ^ 1 << each in before]
            fitting.update(each for _, each in fits)
            wanted = {bits ^ 1 << each for bits, each in fits}
    return tuple(sets), tuple(map(frozenset, kept))


@lru_cache(maxsize=4096)
def _fit_any(candidates: _Candidates, total: int) -> _Candidates:
    """The digits that each cell can take, where digits may repeat."""
    kept = []
    for index, own in enumerate(candidates):
        left = {total}
        for other in candidates[:index] + candidates[index + 1 :]:
            left = {rest - each for rest in left for each in other}
        kept.append(own & left)
    return tuple(kept)


class Reckoning(NamedTuple):
    """How the rule of 45 arrives at its total."""

    cages: list[Cage]
    """For innies those that lie wholly in the houses, and for outies all that reach into them."""
    filled: list[int]
    """The innies or outies that have their digit."""


def reckoning_of(move: Move, position: GridState) -> Reckoning:
    area, cages = set(position.cells_in(*move.houses)), position.constraints.cages
    if move.variant == OUTIES:
        counted = [cage for cage in cages if not area.isdisjoint(cage.cells)]
    else:
        counted = [cage for cage in cages if area.issuperset(cage.cells)]
    rest = area ^ {cell for cage in counted for cell in cage.cells}
    return Reckoning(counted, sorted(cell for cell in rest if position.values[cell]))


def _mark(move: Move, position: GridState) -> Move | None:
    cell, other = move.cells
    known = position.candidates[other] or {position.values[other]}
    move = replace(move, values=tuple(sorted(known)))
    unfit = position.candidates[cell].difference(allowed_by_mark(move, position))
    return position.striking(move, product([cell], unfit))


def allowed_by_mark(move: Move, position: GridState) -> list[int]:
    """The digits that the first cell could have beside one of the second cell's."""
    cells, meaning, _ = position.constraints.relations[move.variant]
    rule, way = meaning.test, 1 if cells == move.cells else -1
    return [
        digit
        for digit in range(1, position.constraints.digits + 1)
        if any(digit != other and rule(*(digit, other)[::way]) for other in move.values)
    ]


def _run(move: Move, position: GridState) -> Move | None:
    """The engine works it again itself, as that needs no board. A sandwich is given its house."""
    cells, values, constraints = move.cells, position.values, position.constraints
    digits = [sum(1 << x - 1 for x in position.candidates[at] or [values[at]]) for at in cells]
    blanks = sum(1 << index for index, cell in enumerate(cells) if not values[cell])
    kept = solver_for(constraints).kept_by_run(move, digits, blanks)
    lost = (digits_in(own & ~left) for own, left in zip(digits, kept, strict=True))
    if constraints.runs[move.variant].meaning.form is Form.SANDWICH:
        move = replace(move, houses=([house.cells for house in constraints.houses].index(cells),))
    return position.striking(
        move, ((at, x) for at, own in zip(cells, lost, strict=True) for x in own)
    )


def _chain(move: Move, position: GridState) -> Move | None:
    """Each statement is given its grounds on the way."""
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


def _cycle(move: Move, position: GridState) -> Move | None:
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
    branch: tuple[Statement, ...], position: GridState, remembers: bool
) -> tuple[Statement, ...] | None:
    linked = [branch[0]]
    true: _Known = {}
    false: _Known = {}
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


def _groups(position: GridState, cell: int, value: int) -> Iterator[tuple[int, list[_Pair]]]:
    """Each group of the candidate, with the reason that its being the last one would have.

    A group is the candidates of a cell, or those of a digit in a house: exactly one is true.
    """
    yield OWN_CELL, [(cell, each) for each in position.candidates[cell]]
    for house in position.houses_of[cell]:
        yield house, [(each, value) for each in position.places([house], value)]


def _are_rivals(position: GridState, one: _Pair, other: _Pair) -> bool:
    if one[0] == other[0]:
        return one[1] != other[1]
    return one[1] == other[1] and other[0] in position.peers[one[0]]


def _as_last(statement: Statement, position: GridState, false: _Known) -> Statement | None:
    """True, as the rest of a group is false. The group that the engine named is preferred."""
    own, found = statement[:2], None
    for reason, members in _groups(position, *own):
        others = [each for each in members if each != own]
        if all(each in false for each in others) and (not found or reason == statement.reason):
            grounds = tuple(sorted(false[each] for each in others))
            found = statement._replace(reason=reason, grounds=grounds)
    return found


def _by_pattern(statement: Statement, position: GridState, false: _Known) -> Statement | None:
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


def _always(move: Move, _position: GridState) -> Move:
    return move


_FAMILIES: list[tuple[frozenset[Technique], _Rework]] = [
    (NAKED_SINGLES, _naked_single),
    (HIDDEN_SINGLES, _hidden_single),
    (LOCKED | FISH, _covered),
    (NAKED_SETS, _naked_set),
    (HIDDEN_SETS, _hidden_set),
    (WINGS, _wing),
    (EXCLUSIONS, _exclusion),
    (LOOPS, _unique_loop),
    (_named("bug"), _grave),
    (CHAINS, _chain),
    (WITH_MARKS, _mark),
    (WITH_RUNS, _run),
    (WITH_SUMS, _fitted_sum),
    # These need no pencil marks. A later line replaces an earlier one.
    (_named("single-combination"), _single_combination),
    (_named("full-house", "cage-remainder", "rule-of-45"), _always),
]
_RULES = {technique: rule for family, rule in _FAMILIES for technique in family}
