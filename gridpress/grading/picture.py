"""What there is to draw for a step. Its captions speak of these parts, and need no notation."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from gridpress.engine.grade.moves import Move
from gridpress.grading.reasoning.arithmetic import reckoning_of
from gridpress.grading.reasoning.position import Pairs, Position
from gridpress.grading.reasoning.rework import (
    BY_45,
    EXCLUSIONS,
    HIDDEN_SETS,
    IN_A_CAGE,
    LOCKED,
)
from gridpress.grading.techniques import WITH_MARKS, WITH_SUMS, Technique

Cells = tuple[int, ...]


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
    """Cells count from 0, row by row. A candidate is a cell and a digit from 1."""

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


def picture_of(move: Move, position: Position) -> Picture:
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


def highlighted_by(move: Move) -> Cells:
    if move.branches:
        return tuple(dict.fromkeys(branch[0].cell for branch in move.branches))
    return move.cells[:1] if move.technique in WITH_MARKS else move.cells


def _circled(move: Move, position: Position) -> Pairs:
    technique, helpers = move.technique, move.helpers
    if move.branches:
        return tuple(each[:2] for branch in move.branches for each in branch)
    if technique in WITH_MARKS:
        return tuple((move.cells[1], value) for value in move.values)
    if technique in EXCLUSIONS:
        return position.among(helpers, position.digits(*helpers))
    if technique in WITH_SUMS:
        filled = reckoning_of(move, position).filled if technique in BY_45 else []
        kept = () if move.placement else move.values or position.digits(*move.cells)
        return (*position.among(move.cells, kept), *_placed(position, *filled))
    own = move.surplus if technique is Technique.BUG else position.among(move.cells, move.values)
    return (*own, *position.among(helpers, move.set_values), *_placed(position, *helpers))


def _placed(position: Position, *cells: int) -> Pairs:
    return tuple((cell, position.values[cell]) for cell in cells if position.values[cell])
