"""A step, read out of the grader's memory into plain values."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from gridpress.engine.grader import Grader
from gridpress.engine.graph import PLAIN, Graph
from gridpress.engine.step import NO_CELL
from gridpress.techniques import CHAINS, Technique


class Statement(NamedTuple):
    cell: int
    value: int
    holds: bool
    reason: int = PLAIN


@dataclass(frozen=True, slots=True)
class Move:
    technique: Technique
    tenths: int
    variant: int
    cells: tuple[int, ...]
    values: tuple[int, ...]
    set_values: tuple[int, ...]
    houses: tuple[int, ...]
    covers: tuple[int, ...]
    branches: tuple[tuple[Statement, ...], ...]
    placement: tuple[int, int] | None
    removals: tuple[tuple[int, int], ...]


def last_move(grader: Grader) -> Move:
    step = grader.step
    technique = Technique(step.technique)
    branches = _branches(grader.board.graph) if technique in CHAINS else ()
    in_branches = dict.fromkeys(statement.cell for branch in branches for statement in branch)
    victims = zip(step.victims[: step.victim_count], step.lost, strict=False)
    return Move(
        technique=technique,
        tenths=technique.lowest + step.extra,
        variant=step.variant,
        cells=(*step.cells[: step.cell_count], *in_branches),
        values=_members(step.digits << 1),
        set_values=_members(step.set_digits << 1),
        houses=_members(step.houses),
        covers=_members(step.covers),
        branches=branches,
        placement=(
            None if step.placed_cell == NO_CELL else (step.placed_cell, step.placed_digit + 1)
        ),
        removals=tuple(
            (cell, value) for cell, lost in sorted(victims) for value in _members(lost << 1)
        ),
    )


def _members(bits: int) -> tuple[int, ...]:
    return tuple(index for index in range(bits.bit_length()) if bits >> index & 1)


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
