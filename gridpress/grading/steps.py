"""A solve, step by step: each step in words, and what there is to draw for it."""

from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache
from typing import Any

from gridpress.engine.grade.moves import Move
from gridpress.engine.solver import solver_for
from gridpress.grading.grade import only_solution
from gridpress.grading.phrases import Catalogue, Phrases, catalogue_for, highlighted_by
from gridpress.grading.position import GridState, Pairs
from gridpress.grading.reasons import effect, reason
from gridpress.grading.rework import (
    BY_45,
    EXCLUSIONS,
    HIDDEN_SETS,
    IN_A_CAGE,
    LOCKED,
    reckoning_of,
    rework,
    rules_behind,
)
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.ratings import WITH_MARKS, WITH_RUNS, WITH_SUMS, Technique
from gridpress.puzzle.shapes import Cells


@dataclass(frozen=True, slots=True)
class Candidate:
    cell: str
    """Row and column, such as `r4c7`."""
    digit: int
    """From 1 to the size of the grid, whatever the symbols."""


@dataclass(frozen=True, slots=True)
class Link:
    """A statement of a chain: that a candidate is true, or that it is false."""

    cell: int
    digit: int
    holds: bool
    """An arrow to it is solid if so, and else dashed."""
    grounds: tuple[int, ...]
    """The positions in its chain of the links that it follows from. An arrow comes from each."""


@dataclass(frozen=True, slots=True)
class Picture:
    """What there is to draw for a step. Its captions speak of these parts, and need no notation.

    Cells count from 0, row by row. A candidate is a cell and a digit from 1.
    """

    values: tuple[int, ...] = ()
    """Before the step, the digit in each cell, or 0."""
    candidates: tuple[tuple[int, ...], ...] = ()
    """Before the step, the candidates of each cell."""
    houses: tuple[Cells, ...] = ()
    """The cells of each house in which the pattern lies: "this box"."""
    covers: tuple[Cells, ...] = ()
    """The same for the houses that it acts on, where they are not its own."""
    cages: tuple[Cells, ...] = ()
    """The same for "this cage", or for the cages that the rule of 45 adds up."""
    highlighted: Cells = ()
    """The cells of the pattern, or those at which chains start."""
    circled: Pairs = ()
    """The candidates of the pattern. In a filled cell, it is the digit that stands there."""
    struck: Pairs = ()
    """The candidates that are crossed out."""
    chains: tuple[tuple[Link, ...], ...] = ()
    """For each case that is tried its links in order, from the one that is assumed."""
    placed: tuple[int, int] | None = None
    """The framed cell, and the digit that goes in it."""

    def as_dict(self) -> dict[str, Any]:
        """The fields, ready for JSON."""
        nested = ("candidates", "houses", "covers", "cages", "circled", "struck")
        return {name: list(map(list, getattr(self, name))) for name in nested} | {
            "values": list(self.values),
            "highlighted": list(self.highlighted),
            "chains": [list(map(_link_as_dict, links)) for links in self.chains],
            "placed": self.placed and list(self.placed),
        }


def _link_as_dict(link: Link) -> dict[str, Any]:
    return {"cell": link.cell, "digit": link.digit, "holds": link.holds, "grounds": [*link.grounds]}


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
        return as_json(self)


def as_json(record: Any) -> dict[str, Any]:
    """The fields of a step or a hint."""
    return {each.name: _plain(getattr(record, each.name)) for each in fields(record)}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    if isinstance(value, Step | Picture):
        return value.as_dict()
    return asdict(value) if isinstance(value, Candidate) else value


def steps_of(clues: Grid, language: str = "en") -> list[Step]:
    catalogue = catalogue_for(language, clues)
    only_solution(clues)
    steps, position = [], GridState.start(clues.constraints, clues.values)
    for move in solver_for(clues.constraints).moves(clues.values):
        steps.append(step_of(move, position, clues, catalogue))
        position = position.after(move)
    return steps


def step_of(move: Move, position: GridState, grid: Grid, catalogue: Catalogue) -> Step:
    constraints = grid.constraints

    def candidates(*pairs: tuple[int, int]) -> tuple[Candidate, ...]:
        return tuple(Candidate(constraints.cell_name(cell), value) for cell, value in pairs)

    behind = rules_behind(move, position)
    # Working it again finds what it rests on. Its effect stays the one that was taken.
    position = position.seeing_by(behind)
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
        text=f"{reason(text, behind)} {effect(text)}",
        name=catalogue.names[move.technique.label],
        caption=reason(caption, behind),
        conclusion=effect(caption),
        picture=_picture_of(move, position),
    )


def _picture_of(move: Move, position: GridState) -> Picture:
    constraints, technique = position.constraints, move.technique
    houses, struck = move.houses, move.removals
    if move.placement and technique in LOCKED | HIDDEN_SETS:
        houses += (move.placed_house,) if technique in LOCKED else ()
        rivals = position.among(position.cells_in(houses[-1]), move.placement[1:])
        struck = tuple(each for each in rivals if each != move.placement)
    picture = Picture(
        values=tuple(position.values),
        candidates=tuple(map(_in_order, position.candidates)),
        houses=tuple(constraints.houses[house].cells for house in houses),
        covers=tuple(constraints.houses[house].cells for house in move.covers),
        highlighted=highlighted_by(move),
        circled=tuple(sorted(set(_circled(move, position)) - {*struck, move.placement})),
        struck=struck,
        chains=tuple(
            tuple(Link(each.cell, each.value, each.holds, each.grounds) for each in branch)
            for branch in move.branches
        ),
        placed=move.placement,
    )
    if technique in IN_A_CAGE:
        return replace(picture, cages=(constraints.cages[move.variant].cells,))
    if technique in BY_45:
        return replace(
            picture, cages=tuple(cage.cells for cage in reckoning_of(move, position).cages)
        )
    return picture


@lru_cache(maxsize=4096)
def _in_order(digits: frozenset[int]) -> tuple[int, ...]:
    return tuple(sorted(digits))


def _circled(move: Move, position: GridState) -> Pairs:
    technique, helpers = move.technique, move.helpers
    if move.branches:
        return tuple(each[:2] for branch in move.branches for each in branch)
    if technique in WITH_MARKS:
        return tuple((move.cells[1], value) for value in move.values)
    if technique in WITH_RUNS:
        return (*position.left_by(move), *_placed(position, *move.cells))
    if technique in EXCLUSIONS:
        return position.among(helpers, position.digits(*helpers))
    if technique in WITH_SUMS:
        filled = reckoning_of(move, position).filled if technique in BY_45 else []
        kept = () if move.placement else move.values or position.digits(*move.cells)
        return (*position.among(move.cells, kept), *_placed(position, *filled))
    own = move.surplus if technique is Technique.BUG else position.among(move.cells, move.values)
    return (*own, *position.among(helpers, move.set_values), *_placed(position, *helpers))


def _placed(position: GridState, *cells: int) -> Pairs:
    return tuple((cell, position.values[cell]) for cell in cells if position.values[cell])
