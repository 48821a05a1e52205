"""A step, read out of the grader's memory into plain values."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from gridpress.engine.grade.grader import Grader
from gridpress.engine.grade.graph import PLAIN, Graph
from gridpress.engine.grade.step import NO_CELL
from gridpress.puzzle.ratings import CHAINS, Technique


class Statement(NamedTuple):
    cell: int
    value: int
    holds: bool
    reason: int = PLAIN
    grounds: tuple[int, ...] = ()
    """The positions in its branch of those that it follows from. `rework` finds them."""


@dataclass(frozen=True, slots=True)
class Move:
    technique: Technique
    tenths: int
    variant: int = 0
    cells: tuple[int, ...] = ()
    values: tuple[int, ...] = ()
    set_values: tuple[int, ...] = ()
    surplus: tuple[tuple[int, int], ...] = ()
    houses: tuple[int, ...] = ()
    covers: tuple[int, ...] = ()
    total: int = 0
    sets: tuple[tuple[int, ...], ...] = ()
    """The sets of digits that the cells of a sum can hold. `rework` finds them."""
    placed_house: int = 0
    branches: tuple[tuple[Statement, ...], ...] = ()
    placement: tuple[int, int] | None = None
    removals: tuple[tuple[int, int], ...] = ()
    helpers: tuple[int, ...] = ()
    """Cells outside the pattern that it rests on. `rework` finds them."""


def last_move(grader: Grader) -> Move:
    step = grader.step
    technique = Technique(step.technique)
    branches = _branches(grader.board.graph) if technique in CHAINS else ()
    in_branches = dict.fromkeys(statement.cell for branch in branches for statement in branch)
    surplus = step.surplus[: step.cell_count] if technique is Technique.BUG else []
    return Move(
        technique=technique,
        tenths=technique.lowest + step.extra,
        variant=step.variant,
        cells=(*step.cells[: step.cell_count], *in_branches),
        values=_members(step.digits << 1),
        set_values=_members(step.set_digits << 1),
        surplus=_candidates(step.cells, surplus),
        houses=_members(step.houses << step.first_house),
        covers=_members(step.covers and step.covers << step.first_cover),
        total=step.total,
        placed_house=step.placed_house,
        branches=branches,
        placement=(
            None if step.placed_cell == NO_CELL else (step.placed_cell, step.placed_digit + 1)
        ),
        removals=_candidates(step.victims, step.lost[: step.victim_count]),
    )


def _members(bits: int) -> tuple[int, ...]:
    return tuple(index for index in range(bits.bit_length()) if bits >> index & 1)


def _candidates(cells: list[int], digits: list[int]) -> tuple[tuple[int, int], ...]:
    pairs = sorted(zip(cells, digits, strict=False))
    return tuple((cell, value) for cell, own in pairs for value in _members(own << 1))


def _branches(graph: Graph) -> tuple[tuple[Statement, ...], ...]:
    proof = graph.proof
    return tuple(
        tuple(
            Statement(
                graph.cell_of[node >> 1], graph.digit_of[node >> 1] + 1, node % 2 == 1, reason
            )
            for node, reason in zip(proof.nodes[start:stop], proof.reasons[start:stop], strict=True)
        )
        for start, stop in pairwise(proof.ends[: proof.branch_count + 1])
    )
