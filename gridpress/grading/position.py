"""A grid in the middle of a solve, with its pencil marks, and the singles that stand in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Self

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.ratings import Technique
from gridpress.puzzle.rules.conditions import Form, Meaning
from gridpress.puzzle.shapes import HouseType

Pairs = tuple[tuple[int, int], ...]
"""Candidates, each as a cell and a digit from 1."""


@dataclass(frozen=True, slots=True)
class GridState:
    constraints: Constraints
    houses_of: tuple[tuple[int, ...], ...]
    """For each cell the numbers of its houses, a box first."""
    peers: tuple[frozenset[int], ...]
    """For each cell those that it sees: the others of its houses, and of its cage and the like."""
    values: bytes
    candidates: tuple[frozenset[int], ...]
    struck: Pairs = ()
    """The candidates that steps have removed."""

    @classmethod
    def start(cls, constraints: Constraints, values: bytes) -> Self:
        """With every candidate that no placed digit rules out."""
        candidates = tuple(map(digits_in, solver_for(constraints).candidates(values)))
        around = _surroundings(constraints, silent_meanings(constraints.kind))
        return cls(constraints, *around, values, candidates)

    def seeing_by(self, meanings: tuple[Meaning, ...]) -> Self:
        """With the same candidates, but peers only by houses and these `silent_meanings`."""
        if meanings == silent_meanings(self.constraints.kind):
            return self
        return replace(self, peers=_surroundings(self.constraints, meanings)[1])

    def keeping_only(self, meanings: tuple[Meaning, ...]) -> Self:
        """As it would be if only these of the `silent_meanings` had taken candidates away."""
        _, peers = _surroundings(self.constraints, meanings)
        every, values = frozenset(range(1, self.constraints.digits + 1)), self.values
        candidates = [
            frozenset() if value else every.difference(map(values.__getitem__, seen))
            for value, seen in zip(values, peers, strict=True)
        ]
        for (cell,), meaning, _ in self.constraints.conditions_of(Form.CELL):
            if meaning in meanings:
                candidates[cell] = frozenset(filter(meaning.test, candidates[cell]))
        for cell, value in self.struck:
            candidates[cell] -= {value}
        return replace(self, peers=peers, candidates=tuple(candidates))

    def after(self, move: Move) -> Self:
        values, candidates = bytearray(self.values), list(self.candidates)
        for cell, value in move.removals:
            candidates[cell] -= {value}
        if move.placement:
            cell, value = move.placement
            values[cell], candidates[cell] = value, frozenset()
            for peer in self.peers[cell]:
                candidates[peer] -= {value}
        around, struck = (self.houses_of, self.peers), self.struck + move.removals
        return type(self)(self.constraints, *around, bytes(values), tuple(candidates), struck)

    def cells_in(self, *houses: int) -> list[int]:
        return [cell for house in houses for cell in self.constraints.houses[house].cells]

    def places(self, houses: Iterable[int], *values: int) -> list[int]:
        """The cells of the houses that have any of these candidates."""
        cells = self.cells_in(*houses)
        return [cell for cell in cells if not self.candidates[cell].isdisjoint(values)]

    def digits(self, *cells: int) -> frozenset[int]:
        """The candidates that the cells have between them."""
        return frozenset().union(*(self.candidates[cell] for cell in cells))

    def seeing(self, cells: Iterable[int]) -> frozenset[int]:
        """The cells that see all of these."""
        return frozenset.intersection(*(self.peers[cell] for cell in cells))

    def among(self, cells: Iterable[int], values: Iterable[int]) -> Pairs:
        """Those of the digits that are candidates in the cells."""
        wanted = set(values)
        return tuple((cell, value) for cell in cells for value in self.candidates[cell] & wanted)

    def left_by(self, move: Move) -> Pairs:
        """The candidates that stay in the cells from which the move removes some."""
        cells = {cell for cell, _ in move.removals}
        return tuple(sorted(set(self.among(cells, self.digits(*cells))) - set(move.removals)))

    def striking(self, move: Move, removals: Iterable[tuple[int, int]]) -> Move | None:
        """The move with those of the removals that are still to be made, if there are any."""
        left = sorted({(cell, value) for cell, value in removals if value in self.candidates[cell]})
        return replace(move, removals=tuple(left)) if left else None


@cache
def digits_in(bits: int) -> frozenset[int]:
    return frozenset(digit + 1 for digit in range(bits.bit_length()) if bits >> digit & 1)


def silent_meanings(kind: Kind) -> tuple[Meaning, ...]:
    """Those that take candidates away with no step of their own, as a house does."""
    return tuple(x for x in kind.meanings if x.form in (Form.CELL, Form.APART, Form.CAGE))


@lru_cache(maxsize=64)
def _surroundings(
    constraints: Constraints, meanings: tuple[Meaning, ...]
) -> tuple[tuple[tuple[int, ...], ...], tuple[frozenset[int], ...]]:
    houses_of: list[list[int]] = [[] for _ in constraints.cells]
    seen: list[set[int]] = [set() for _ in constraints.cells]
    for number, house in enumerate(constraints.houses):
        for cell in house.cells:
            houses_of[cell].append(number)
            seen[cell].update(house.cells)
    for cells, meaning, _ in constraints.conditions:
        for cell in cells if meaning in meanings else ():
            seen[cell].update(cells)
    peers = (frozenset(others - {cell}) for cell, others in enumerate(seen))
    return tuple(map(tuple, houses_of)), tuple(peers)


def singles(position: GridState) -> Iterator[Move]:
    """The last cell of a house or of a cage, then hidden singles, then naked ones."""
    constraints, values, candidates = position.constraints, position.values, position.candidates
    for number, house in enumerate(constraints.houses):
        empty = [cell for cell in house.cells if not values[cell]]
        if len(empty) == 1:
            yield _single(Technique.FULL_HOUSE, empty[0], min(candidates[empty[0]]), number)
    for number, cage in enumerate(constraints.cages):
        empty = [cell for cell in cage.cells if not values[cell]]
        if len(empty) == 1:
            left = cage.sum - sum(values[cell] for cell in cage.cells)
            move = _single(Technique.CAGE_REMAINDER, empty[0], left)
            yield replace(move, variant=number, total=left, values=())
    for number, house in enumerate(constraints.houses):
        once, twice = set[int](), set[int]()
        for cell in house.cells:
            twice |= once & candidates[cell]
            once |= candidates[cell]
        for value in sorted(once - twice):
            is_box = house.type is HouseType.BOX
            technique = Technique.HIDDEN_SINGLE_BOX if is_box else Technique.HIDDEN_SINGLE_LINE
            yield _single(technique, position.places([number], value)[0], value, number)
    is_naked = Technique.NAKED_SINGLE in techniques_for(constraints.kind)
    for cell, own in enumerate(candidates):
        if len(own) == 1:
            yield _single(
                Technique.NAKED_SINGLE if is_naked else Technique.LAST_CANDIDATE, cell, *own
            )


def _single(technique: Technique, cell: int, value: int, *houses: int) -> Move:
    placement = (cell, value)
    return Move(
        technique,
        technique.lowest,
        cells=(cell,),
        values=(value,),
        houses=houses,
        placement=placement,
    )


def is_single(position: GridState, cell: int, value: int) -> bool:
    """Whether the candidate is the last of its cell, or of its digit in a house."""
    return len(position.candidates[cell]) == 1 or any(
        len(position.places([house], value)) == 1 for house in position.houses_of[cell]
    )
