"""Chooses a hint: a single if there is one, or else the few steps that the next digit rests on."""

from collections.abc import Sequence
from typing import NamedTuple

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.grading.reasoning.position import Position
from gridpress.grading.reasoning.rework import rework
from gridpress.grading.reasoning.singles import is_single, singles


class Turn(NamedTuple):
    before: Position
    move: Move


def simplest_way(start: Position) -> list[Turn]:
    """The last turn places a digit. There are none if no technique reaches one."""
    if single := next(singles(start), None):
        return [Turn(start, single)]
    turns, position, solver = list[Turn](), start, solver_for(start.constraints)
    for found in solver.moves(start.values):
        move = rework(found, position) or found
        if move.placement:
            return _pruned([*turns, Turn(position, move)], None)
        turns.append(Turn(position, move))
        position = position.after(move)
        if goals := dict.fromkeys(single.placement for single in singles(position)):
            return min((_pruned(turns, goal) for goal in goals), key=_burden)
        for cell, value in set(move.removals) - set(found.removals):
            solver.strike(cell, value)
    return []


def _burden(turns: list[Turn]) -> tuple[int, int]:
    return len(turns), sum(turn.move.tenths for turn in turns)


def _pruned(turns: list[Turn], single: tuple[int, int] | None) -> list[Turn]:
    """Without each turn that the digit can do without, from the last, which is often the hardest.

    The digit is that of the last turn, or else the single that the turns leave, which is added.
    One pass is enough: a step that is needed stays so when others go.
    """
    for index in reversed(range(len(turns) - (single is None))):
        later = [turn.move for turn in turns[index + 1 :]]
        if (shorter := _played(turns[index].before, later, single)) is not None:
            turns = turns[:index] + shorter
    if single is None:
        return turns
    end = turns[-1].before.after(turns[-1].move)
    return [*turns, Turn(end, next(move for move in singles(end) if move.placement == single))]


def _played(
    position: Position, moves: Sequence[Move], single: tuple[int, int] | None
) -> list[Turn] | None:
    """The moves worked again from this position, if they still lead to the digit."""
    turns = []
    for move in moves:
        # Each was needed with more steps before it, so the digit cannot do without it now.
        if not (again := rework(move, position)):
            return None
        turns.append(Turn(position, again))
        position = position.after(again)
    return turns if single is None or is_single(position, *single) else None
