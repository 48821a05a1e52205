"""Unique loops and the bivalue universal grave, each worked again on given pencil marks.

The types are those of the engine's modules. The helpers are the other cells of a set.
"""

from dataclasses import replace
from itertools import product

from gridpress.engine.grade.moves import Move
from gridpress.engine.grade.step import LAST_PLACES, NAKED_SET, ONE_CELL, ONE_DIGIT
from gridpress.grading.reasoning.position import Position


def unique_loop(move: Move, position: Position) -> Move | None:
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


def grave(move: Move, position: Position) -> Move | None:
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
