"""Locked candidates, fish, sets, wings and exclusions, each worked again on given pencil marks."""

from dataclasses import replace
from itertools import combinations, product

from gridpress.engine.grade.moves import Move
from gridpress.grading.reasoning.position import Position
from gridpress.grading.techniques import Technique


def covered(move: Move, position: Position) -> Move | None:
    """Locked candidates and fish: a digit's places in some houses lie in as many others."""
    places, cover = position.places(move.houses, *move.values), position.cells_in(*move.covers)
    if not set(places) <= set(cover):
        return None
    move, victims = replace(move, cells=tuple(places)), set(cover) - set(places)
    if move.placement:
        left = set(position.places([move.placed_house], *move.values)) - victims
        return move if len(left) == 1 else None
    return position.striking(move, product(victims, move.values))


def naked_set(move: Move, position: Position) -> Move | None:
    if not position.digits(*move.cells) <= set(move.values):
        return None
    others = set(position.cells_in(*move.houses)) - set(move.cells)
    return position.striking(move, product(others, move.values))


def hidden_set(move: Move, position: Position) -> Move | None:
    if not set(position.places(move.houses, *move.values)) <= set(move.cells):
        return None
    if move.placement:
        left = set(position.places(move.houses, move.placement[1])) - set(move.cells)
        return move if len(left) == 1 else None
    others = position.digits(*move.cells) - set(move.values)
    return position.striking(move, product(move.cells, others))


def wing(move: Move, position: Position) -> Move | None:
    size = 2 if move.technique is Technique.XY_WING else 3
    if [len(position.candidates[cell]) for cell in move.cells] != [2, 2, size]:
        return None
    victims = position.seeing(move.cells[:size])
    return position.striking(move, product(victims, [move.removals[0][1]]))


def exclusion(move: Move, position: Position) -> Move | None:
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
