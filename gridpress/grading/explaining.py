"""A solve, step by step, and the next hint for a grid that is partly filled."""

from dataclasses import asdict, dataclass
from typing import Any

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.errors import PuzzleError
from gridpress.grading.wording import Wording
from gridpress.puzzle.grid import Notation
from gridpress.puzzle.symbols import Symbols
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


def explain(
    text: str,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> list[Step]:
    """The steps that `grade` takes. They stop short if the rating is only a lower bound."""
    notation = Notation.of(text, kind, regions, symbols)
    geometry, clues = notation.geometry, notation.read(text)
    only_solution(clues, notation)
    return [_step(move, notation) for move in solver_for(geometry).moves(clues)]


def hint(
    text: str,
    grid: str | None = None,
    *,
    kind: str | None = None,
    regions: str | None = None,
    symbols: Symbols | None = None,
) -> Hint | None:
    """The next move in `grid`, which holds a solver's entries; None once it is full.

    A wrong entry raises `PuzzleError`, naming the cell.
    """
    notation = Notation.of(text, kind, regions, symbols)
    geometry, clues = notation.geometry, notation.read(text)
    solution = only_solution(clues, notation)
    entries = clues if grid is None else notation.read(grid)
    for cell, entry in enumerate(entries):
        if entry not in (0, solution[cell]):
            raise PuzzleError(
                f"{geometry.cell_name(cell)} is wrong: it is not {notation.symbol(entry)}"
            )
    filled = bytes(map(max, clues, entries))
    if filled == solution:
        return None
    steps = []
    for move in solver_for(geometry).moves(filled):
        steps.append(_step(move, notation))
        if move.placement:
            cell, digit = move.placement
            reasons = " ".join(step.text for step in steps)
            return Hint(geometry.cell_name(cell), digit, tuple(steps), reasons)
    name, digit = geometry.cell_name(filled.index(0)), solution[filled.index(0)]
    given_away = (
        f"No known technique helps here. The solution has {notation.symbol(digit)} in {name}."
    )
    return Hint(name, digit, (), given_away)


def _step(move: Move, notation: Notation) -> Step:
    geometry = notation.geometry

    def candidates(*pairs: tuple[int, int]) -> tuple[Candidate, ...]:
        return tuple(Candidate(geometry.cell_name(cell), value) for cell, value in pairs)

    return Step(
        technique=move.technique.label,
        rating=move.tenths / 10,
        cells=tuple(map(geometry.cell_name, move.cells)),
        houses=tuple(map(geometry.house_name, move.houses + move.covers)),
        placements=candidates(move.placement) if move.placement else (),
        removals=candidates(*move.removals),
        text=Wording(move, notation).text(),
    )
