"""Hints: the next digit for a grid that is partly filled, and all of a puzzle's for an app.

A hint is a single if there is one, or else the few steps that the next digit rests on.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.errors import PuzzleError
from gridpress.grading.grade import only_solution
from gridpress.grading.phrases import Catalogue, Phrases, catalogue_for
from gridpress.grading.position import GridState, is_single, singles
from gridpress.grading.reasons import where_to_look
from gridpress.grading.rework import rework
from gridpress.grading.steps import Step, as_json, step_of
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid, to_text, to_values
from gridpress.puzzle.record import Puzzle

_REVEAL = "reveal"
"""In place of a technique, where none reaches a digit and one is given away."""


@dataclass(frozen=True, slots=True)
class Hint:
    """The next digit to write, and the steps that lead to it."""

    cell: str
    digit: int
    steps: tuple[Step, ...]
    """Empty if no technique reaches a digit, which is then simply given away."""
    text: str
    look: str = ""
    """Where to look first. It names no digit, and needs no notation."""
    area: tuple[int, ...] = ()
    """The cells that `look` speaks of, counted from 0."""
    conclusion: str = ""
    """The last thing to show: the digit, for the framed cell."""

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return as_json(self)


def next_hint(clues: Grid, entries: bytes, language: str = "en") -> Hint | None:
    catalogue = catalogue_for(language, clues)
    solution, name = only_solution(clues).values, clues.constraints.cell_name
    for cell, entry in enumerate(entries):
        if entry not in (0, solution[cell]):
            raise PuzzleError(f"{name(cell)} is wrong: it is not {clues.symbol(entry)}")
    filled = bytes(map(max, clues.values, entries))
    if filled == solution:
        return None
    start = GridState.start(clues.constraints, filled)
    if not (turns := _simplest_way(start)):
        return _given_away(start, clues.holding(solution), catalogue)
    steps = tuple(step_of(move, before, clues, catalogue) for before, move in turns)
    words = Phrases(turns[0].move, start, clues.alphabet, catalogue.caption)
    look, area = where_to_look(words)
    if len(steps) > 1:
        look += f" {words.say('look_steps', len(steps) - 1)}"
    (placed,), text = steps[-1].placements, " ".join(step.text for step in steps)
    return Hint(placed.cell, placed.digit, steps, text, look, area, steps[-1].conclusion)


def _given_away(position: GridState, solution: Grid, catalogue: Catalogue) -> Hint:
    cell = position.values.index(0)
    name, digit = solution.constraints.cell_name(cell), solution.values[cell]
    text, conclusion = (
        messages.template("given_away").format(name=name, digit=solution.symbol(digit))
        for messages in (catalogue.text, catalogue.caption)
    )
    return Hint(
        name, digit, (), text, catalogue.caption.template("look_cells"), (cell,), conclusion
    )


class _Turn(NamedTuple):
    before: GridState
    move: Move


def _simplest_way(start: GridState) -> list[_Turn]:
    """The last turn places a digit. There are none if no technique reaches one."""
    if single := next(singles(start), None):
        return [_Turn(start, single)]
    turns, position, solver = list[_Turn](), start, solver_for(start.constraints)
    for found in solver.moves(start.values):
        move = rework(found, position) or found
        if move.placement:
            return _pruned([*turns, _Turn(position, move)], None)
        turns.append(_Turn(position, move))
        position = position.after(move)
        if goals := dict.fromkeys(single.placement for single in singles(position)):
            return min((_pruned(turns, goal) for goal in goals), key=_burden)
        for cell, value in set(move.removals) - set(found.removals):
            solver.strike(cell, value)
    return []


def _burden(turns: list[_Turn]) -> tuple[int, int]:
    return len(turns), sum(turn.move.tenths for turn in turns)


def _pruned(turns: list[_Turn], single: tuple[int, int] | None) -> list[_Turn]:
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
    return [*turns, _Turn(end, next(move for move in singles(end) if move.placement == single))]


def _played(
    position: GridState, moves: Sequence[Move], single: tuple[int, int] | None
) -> list[_Turn] | None:
    """The moves worked again from this position, if they still lead to the digit."""
    turns = []
    for move in moves:
        # Each was needed with more steps before it, so the digit cannot do without it now.
        if not (again := rework(move, position)):
            return None
        turns.append(_Turn(position, again))
        position = position.after(again)
    return turns if single is None or is_single(position, *single) else None


def compact_hints(puzzle: Puzzle) -> str:
    """A solve as one short line, for an app that gives hints with no solver of its own.

    docs/packs.md defines the form. Apps depend on it, so it may only gain fields at a step's end.
    """
    numbers: dict[str, int] = {}
    words = []
    for effect, technique, *pattern in _compact_steps(Grid.of(puzzle), to_values(puzzle.solution)):
        number = numbers.setdefault(technique, len(numbers))
        words.append("/".join((effect, str(number), *pattern)).rstrip("/"))
    return " ".join((",".join(numbers), *words))


def _compact_steps(clues: Grid, solution: bytes) -> Iterator[tuple[str, ...]]:
    values, houses = bytearray(clues.values), _house_codes(clues.constraints)
    struck: set[tuple[int, int]] = set()

    def place(cell: int, value: int) -> str:
        if value != solution[cell]:
            raise PuzzleError("the stored answer is not its solution")
        values[cell] = value
        return f"{cell}={_digits([value])}"

    while 0 in values:
        for move in solver_for(clues.constraints).moves(bytes(values)):
            # After a digit is given away the solve starts afresh, and finds old removals again.
            removals = [each for each in move.removals if each not in struck]
            struck.update(removals)
            effects = [
                f"{cell}-{_digits(value for _, value in lost)}"
                for cell, lost in groupby(removals, itemgetter(0))
            ]
            effects += [place(*move.placement)] if move.placement else []
            if effects:
                yield ",".join(effects), move.technique.label, *_pattern(move, houses)
        if (cell := values.find(0)) >= 0:
            yield place(cell, solution[cell]), _REVEAL


def _pattern(move: Move, houses: list[str]) -> tuple[str, ...]:
    named = ",".join(houses[house] for house in move.houses + move.covers)
    if move.placement and set(move.cells) <= {move.placement[0]}:
        return (named,)
    return named, ",".join(map(str, move.cells)), _digits(move.values)


def _digits(values: Iterable[int]) -> str:
    return to_text(bytes(values))


@lru_cache(maxsize=16)
def _house_codes(constraints: Constraints) -> list[str]:
    """As in `b3`: the first letter of each house's type, and its number among those."""
    counts, codes = Counter[str](), []
    for house in constraints.houses:
        letter = house.type.name[0].lower()
        counts[letter] += 1
        codes.append(f"{letter}{counts[letter]}")
    return codes
