"""Sums, signs and dots, each worked again on given pencil marks."""

from dataclasses import replace
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from gridpress.engine.grade.moves import Move
from gridpress.engine.rules.tables import OUTIES
from gridpress.grading.reasoning.position import Position
from gridpress.grading.techniques import Technique
from gridpress.puzzle.cages import Cage, combinations_of
from gridpress.puzzle.marks import BETWEEN_CELLS

Candidates = tuple[frozenset[int], ...]


def single_combination(move: Move, position: Position) -> Move | None:
    (digits,) = sets_of(move)
    others = position.digits(*move.cells) - set(digits)
    return position.striking(move, product(move.cells, others))


def sets_of(move: Move) -> list[tuple[int, ...]]:
    """The sets of digits that the cells of a sum can hold."""
    return [combinations_of(len(move.cells), move.total)[way] for way in move.ways]


def fitted_sum(move: Move, position: Position) -> Move | None:
    """The empty cells of a cage, or innies or outies. A candidate stays if some filling has it."""
    cells, required = move.cells, 0
    candidates = tuple(position.candidates[cell] for cell in cells)
    if move.technique is Technique.DIGIT_LOCKED_IN_CAGE:
        (required,) = move.values
        if not set(position.places(move.houses, required)) <= set(cells):
            return None
    if all(one in position.peers[other] for one, other in combinations(cells, 2)):
        ways, kept = _fit_different(candidates, move.total, required)
    else:
        ways, kept = (), _fit_any(candidates, move.total)
    move = replace(move, ways=ways)
    if move.technique is Technique.CAGE_MUST_HOLD:
        if not all(move.values[0] in digits for digits in sets_of(move)):
            return None
        victims = position.seeing(cell for cell, _ in position.among(cells, move.values))
        return position.striking(move, product(victims, move.values))
    unfit = zip(cells, map(frozenset.difference, candidates, kept), strict=True)
    return position.striking(move, ((cell, value) for cell, lost in unfit for value in lost))


@lru_cache(maxsize=4096)
def _fit_different(
    candidates: Candidates, total: int, required: int
) -> tuple[tuple[int, ...], Candidates]:
    """Which combinations the cells can hold, and the digits that each cell then takes."""
    ways, kept = [], [set[int]() for _ in candidates]
    available = frozenset().union(*candidates)
    for way, digits in enumerate(combinations_of(len(candidates), total)):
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
        ways.append(way)
        for own, before, fitting in zip(choices[::-1], used[::-1], kept[::-1], strict=True):
            fits = [(bits, each) for bits in wanted for each in own if bits ^ 1 << each in before]
            fitting.update(each for _, each in fits)
            wanted = {bits ^ 1 << each for bits, each in fits}
    return tuple(ways), tuple(map(frozenset, kept))


@lru_cache(maxsize=4096)
def _fit_any(candidates: Candidates, total: int) -> Candidates:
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


def reckoning_of(move: Move, position: Position) -> Reckoning:
    area, cages = set(position.cells_in(*move.houses)), position.constraints.cages
    if move.variant == OUTIES:
        counted = [cage for cage in cages if not area.isdisjoint(cage.cells)]
    else:
        counted = [cage for cage in cages if area.issuperset(cage.cells)]
    rest = area ^ {cell for cage in counted for cell in cage.cells}
    return Reckoning(counted, sorted(cell for cell in rest if position.values[cell]))


def mark(move: Move, position: Position) -> Move | None:
    cell, other = move.cells
    known = position.candidates[other] or {position.values[other]}
    move = replace(move, values=tuple(sorted(known)))
    unfit = position.candidates[cell].difference(allowed_by_mark(move, position))
    return position.striking(move, product([cell], unfit))


def allowed_by_mark(move: Move, position: Position) -> list[int]:
    """The digits that the first cell could have beside one of the second cell's."""
    cells, name = position.constraints.relations[move.variant]
    rule, way = BETWEEN_CELLS[name], 1 if cells == move.cells else -1
    return [
        digit
        for digit in range(1, position.constraints.digits + 1)
        if any(digit != other and rule(*(digit, other)[::way]) for other in move.values)
    ]
