"""A solve as one short line of text, for an app that gives hints with no solver of its own.

docs/packs.md defines the form. Apps depend on it, so it may only gain fields at the end of a step.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.errors import PuzzleError
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.record import Puzzle
from gridpress.puzzle.symbols import to_text, to_values

REVEAL = "reveal"
"""In place of a technique, where none reaches a digit and one is given away."""


def compact_hints(puzzle: Puzzle) -> str:
    """The names of the techniques, and then each step, with spaces between."""
    numbers: dict[str, int] = {}
    words = []
    for effect, technique, *pattern in _steps(Grid.of(puzzle), to_values(puzzle.solution)):
        number = numbers.setdefault(technique, len(numbers))
        words.append("/".join((effect, str(number), *pattern)).rstrip("/"))
    return " ".join((",".join(numbers), *words))


def _steps(clues: Grid, solution: bytes) -> Iterator[tuple[str, ...]]:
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
            yield place(cell, solution[cell]), REVEAL


def _pattern(move: Move, houses: list[str]) -> tuple[str, ...]:
    named = ",".join(houses[house] for house in move.houses + move.covers)
    if move.placement and set(move.cells) <= {move.placement[0]}:
        return (named,)
    return named, ",".join(map(str, move.cells)), _digits(move.values)


def _digits(values: Iterable[int]) -> str:
    return to_text(bytes(values))


@lru_cache(maxsize=16)
def _house_codes(constraints: Constraints) -> list[str]:
    """As in `b3`: the first letter of each house's shape, and its number among those."""
    counts, codes = Counter[str](), []
    for house in constraints.houses:
        letter = house.shape.name[0].lower()
        counts[letter] += 1
        codes.append(f"{letter}{counts[letter]}")
    return codes
