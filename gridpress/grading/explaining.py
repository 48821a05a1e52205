"""A solve, step by step, and the next hint for a grid that is partly filled."""

from dataclasses import asdict, dataclass
from typing import Any

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.errors import PuzzleError
from gridpress.grading.wording import Wording
from gridpress.puzzle.grid import Grid
from gridpress.solving import only_solution


@dataclass(frozen=True, slots=True)
class Candidate:
    cell: str
    """Row and column, such as `r4c7`."""
    digit: int
    """From 1 to the size of the grid, whatever the symbols."""


@dataclass(frozen=True, slots=True)
class Step:
    technique: str
    rating: float
    cells: tuple[str, ...]
    """The cells of the pattern."""
    houses: tuple[str, ...]
    placements: tuple[Candidate, ...]
    removals: tuple[Candidate, ...]
    text: str
    """The reasoning and its effect, in plain words."""

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return asdict(self, dict_factory=_with_lists)


@dataclass(frozen=True, slots=True)
class Hint:
    """The next digit to write, and the steps that lead to it."""

    cell: str
    digit: int
    steps: tuple[Step, ...]
    """Empty if no technique reaches a digit, which is then simply given away."""
    text: str

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return asdict(self, dict_factory=_with_lists)


def _with_lists(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in fields}


def steps_of(clues: Grid) -> list[Step]:
    only_solution(clues)
    return [_step(move, clues) for move in solver_for(clues.constraints).moves(clues.values)]


def next_hint(clues: Grid, entries: bytes) -> Hint | None:
    solution, name = only_solution(clues).values, clues.constraints.cell_name
    for cell, entry in enumerate(entries):
        if entry not in (0, solution[cell]):
            raise PuzzleError(f"{name(cell)} is wrong: it is not {clues.symbol(entry)}")
    filled = bytes(map(max, clues.values, entries))
    if filled == solution:
        return None
    steps = []
    for move in solver_for(clues.constraints).moves(filled):
        steps.append(_step(move, clues))
        if move.placement:
            cell, digit = move.placement
            return Hint(name(cell), digit, tuple(steps), " ".join(step.text for step in steps))
    where, digit = name(filled.index(0)), solution[filled.index(0)]
    text = f"No known technique helps here. The solution has {clues.symbol(digit)} in {where}."
    return Hint(where, digit, (), text)


def _step(move: Move, grid: Grid) -> Step:
    constraints = grid.constraints

    def candidates(*pairs: tuple[int, int]) -> tuple[Candidate, ...]:
        return tuple(Candidate(constraints.cell_name(cell), value) for cell, value in pairs)

    return Step(
        technique=move.technique.label,
        rating=move.tenths / 10,
        cells=tuple(map(constraints.cell_name, move.cells)),
        houses=tuple(constraints.houses[house].name for house in move.houses + move.covers),
        placements=candidates(move.placement) if move.placement else (),
        removals=candidates(*move.removals),
        text=Wording(move, grid).text(),
    )
