"""Singles: digits that can be written at once, in the order in which a person sees them."""

from collections.abc import Iterator
from dataclasses import replace

from gridpress.engine.grade.moves import Move
from gridpress.grading.reasoning.position import Position
from gridpress.grading.techniques import Technique, techniques_for
from gridpress.puzzle.constraints import Shape


def singles(position: Position) -> Iterator[Move]:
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
            is_box = house.shape is Shape.BOX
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


def is_single(position: Position, cell: int, value: int) -> bool:
    """Whether the candidate is the last of its cell, or of its digit in a house."""
    return len(position.candidates[cell]) == 1 or any(
        len(position.places([house], value)) == 1 for house in position.houses_of[cell]
    )


def hidden_single(move: Move, position: Position) -> Move:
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


def naked_single(move: Move, position: Position) -> Move:
    """Its helpers are a peer for each other digit, if it sees them all."""
    peers = sorted(position.peers[move.cells[0]])
    seen = {position.values[peer]: peer for peer in peers if position.values[peer]}
    if len(seen) < position.constraints.digits - 1:
        return move
    return replace(move, helpers=tuple(sorted(seen.values())))
