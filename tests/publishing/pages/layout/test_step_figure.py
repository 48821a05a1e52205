import math
import re
from itertools import pairwise

import pytest

import gridpress
from gridpress.grading.steps import steps_of
from gridpress.puzzle.grid import Grid
from publishing.pages.layout.steps import Emphasis, other_marks, step_figure

PUZZLES = [
    ("classic", "diabolical"),
    ("classic", "extreme"),
    ("x", "hard"),
    ("jigsaw", "hard"),
    ("killer", "hard"),
    ("kropki", "medium"),
    ("samurai", "medium"),
]


@pytest.fixture(scope="module", params=PUZZLES, ids="-".join)
def solve(request):
    kind, level = request.param
    clues = Grid.of(*gridpress.generate(level, seed=5, kind=kind))
    rules = clues.constraints
    return rules, [(step, step_figure(rules, step)) for step in steps_of(clues)]


def test_a_step_is_drawn_on_the_candidates_that_it_argues_from(solve):
    constraints, steps = solve
    for step, figure in steps[::3]:
        picture, roles = step.picture, {mark[:2]: mark.role for mark in figure.marks}
        assert {each for each, role in roles.items() if role is Emphasis.STRUCK} == set(
            picture.struck
        )
        assert bool(figure.framed) == (roles.get(picture.placed) is Emphasis.PLACED)
        assert bool(figure.framed) == bool(step.placements)
        ringed = [
            each for each in picture.circled if roles.get(each, Emphasis.PLAIN) is Emphasis.PLAIN
        ]
        assert len(ringed) == len(figure.rings) and all(picture.values[c] for c, _ in ringed)
        every = [*figure.marks, *other_marks(constraints, step)]
        assert sorted(mark[:2] for mark in every) == [
            (cell, digit) for cell, digits in enumerate(picture.candidates) for digit in digits
        ]
        assert all((int(y), int(x)) == constraints.cells[cell] for cell, _, (x, y), _ in every)


def test_a_chains_arrows_run_in_order_between_its_candidates(solve):
    for step, figure in solve[1]:
        chains, at = step.picture.chains, {mark[:2]: mark.centre for mark in figure.marks}
        assert [arrow.number for arrow in figure.arrows] == [*range(1, len(figure.arrows) + 1)]
        assert bool(figure.arrows) == bool(chains)
        if step.technique in ("x-chain", "forcing-chain") and len(chains) == 1:
            links = [(one, other) for one, other in pairwise(chains[0]) if one.cell != other.cell]
            for arrow, (cause, effect) in zip(figure.arrows, links, strict=True):
                assert math.dist(arrow.shaft[0], at[cause.cell, cause.digit]) < 0.51 * figure.pitch
                assert math.dist(arrow.head[1], at[effect.cell, effect.digit]) < 0.51 * figure.pitch
                assert arrow.places == effect.holds


def test_the_houses_that_a_text_names_have_their_numbers(solve):
    constraints, steps = solve
    for step, figure in steps:
        boxes = set(map(int, re.findall(r"(?:box|region) (\d)", step.text)))
        assert boxes <= {label.number for label in figure.boxes}, step.text
        for each in step.placements + step.removals:
            row, column = map(int, re.findall(r"\d+", each.cell))
            assert {row - 1, constraints.side + column - 1} <= set(figure.lines)
