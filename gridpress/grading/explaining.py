"""A solve, step by step, and the next hint for a grid that is partly filled."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.errors import PuzzleError
from gridpress.grading.picture import Picture, picture_of
from gridpress.grading.reasoning.choice import simplest_way
from gridpress.grading.reasoning.position import Position
from gridpress.grading.reasoning.rework import rework
from gridpress.grading.wording.catalogue import Catalogue, catalogue_for
from gridpress.grading.wording.phrases import Phrases
from gridpress.grading.wording.reasons import effect, reason, where_to_look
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
    name: str = ""
    """The technique's name, for readers."""
    caption: str = ""
    """The reasoning as it reads beside the picture, with no notation."""
    conclusion: str = ""
    """The effect, in the same way."""
    picture: Picture = field(default=Picture(), repr=False)

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        return _as_dict(self)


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
        return _as_dict(self)


def _as_dict(record: Step | Hint) -> dict[str, Any]:
    return {each.name: _plain(getattr(record, each.name)) for each in fields(record)}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Step | Picture):
        return value.as_dict()
    return asdict(value) if isinstance(value, Candidate) else value


def steps_of(clues: Grid, language: str = "en") -> list[Step]:
    catalogue = catalogue_for(language)
    only_solution(clues)
    steps, position = [], Position.start(clues.constraints, clues.values)
    for move in solver_for(clues.constraints).moves(clues.values):
        steps.append(step_of(move, position, clues, catalogue))
        position = position.after(move)
    return steps


def next_hint(clues: Grid, entries: bytes, language: str = "en") -> Hint | None:
    catalogue = catalogue_for(language)
    solution, name = only_solution(clues).values, clues.constraints.cell_name
    for cell, entry in enumerate(entries):
        if entry not in (0, solution[cell]):
            raise PuzzleError(f"{name(cell)} is wrong: it is not {clues.symbol(entry)}")
    filled = bytes(map(max, clues.values, entries))
    if filled == solution:
        return None
    start = Position.start(clues.constraints, filled)
    if not (turns := simplest_way(start)):
        return _given_away(start, clues.holding(solution), catalogue)
    steps = tuple(step_of(move, before, clues, catalogue) for before, move in turns)
    words = Phrases(turns[0].move, start, clues.alphabet, catalogue.caption)
    look, area = where_to_look(words)
    if len(steps) > 1:
        look += f" {words.say('look_steps', len(steps) - 1)}"
    (placed,), text = steps[-1].placements, " ".join(step.text for step in steps)
    return Hint(placed.cell, placed.digit, steps, text, look, area, steps[-1].conclusion)


def _given_away(position: Position, solution: Grid, catalogue: Catalogue) -> Hint:
    cell = position.values.index(0)
    name, digit = solution.constraints.cell_name(cell), solution.values[cell]
    text, conclusion = (
        messages.template("given_away").format(name=name, digit=solution.symbol(digit))
        for messages in (catalogue.text, catalogue.caption)
    )
    return Hint(
        name, digit, (), text, catalogue.caption.template("look_cells"), (cell,), conclusion
    )


def step_of(move: Move, position: Position, grid: Grid, catalogue: Catalogue) -> Step:
    constraints = grid.constraints

    def candidates(*pairs: tuple[int, int]) -> tuple[Candidate, ...]:
        return tuple(Candidate(constraints.cell_name(cell), value) for cell, value in pairs)

    # Working it again finds what it rests on. Its effect stays the one that was taken.
    move = replace(rework(move, position) or move, removals=move.removals)
    text = Phrases(move, position, grid.alphabet, catalogue.text)
    caption = replace(text, messages=catalogue.caption)
    return Step(
        technique=move.technique.label,
        rating=move.tenths / 10,
        cells=tuple(map(constraints.cell_name, move.cells)),
        houses=tuple(constraints.houses[house].name for house in move.houses + move.covers),
        placements=candidates(move.placement) if move.placement else (),
        removals=candidates(*move.removals),
        text=f"{reason(text)} {effect(text)}",
        name=catalogue.names[move.technique.label],
        caption=reason(caption),
        conclusion=effect(caption),
        picture=picture_of(move, position),
    )
