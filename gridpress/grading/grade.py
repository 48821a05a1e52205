"""Solve a grid, count its solutions, or grade it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from numbers import Integral
from typing import Any

from gridpress.engine.solver import Grade, solver_for
from gridpress.errors import MultipleSolutionsError, NoSolutionError, RequestError, SearchLimitError
from gridpress.grading.fingerprints import fingerprint_of
from gridpress.puzzle.constraints import constraints_of
from gridpress.puzzle.difficulty import effort_of, estimate
from gridpress.puzzle.grid import Grid, to_text
from gridpress.puzzle.patterns import symmetry_of
from gridpress.puzzle.ratings import level_of
from gridpress.puzzle.record import Draft, Puzzle
from gridpress.puzzle.rules import RULES
from gridpress.puzzle.rules.rule import Mark, Rule
from gridpress.puzzle.shapes import SYMBOLS

MOST_SOLUTIONS = 10_000_000
"""The highest limit of a count."""
_FEWEST_MANY = 16
"""Fewer grids are not worth the loading of one more kernel."""
_LARGEST_MENDED = 81
"""In cells. On a larger grid it takes too long to try a mark on every edge."""


def solve_many(grids: Sequence[Grid]) -> list[bytes | None]:
    """The solution of each classic grid that is soon seen to have exactly one, or else None.

    The functions below take it as `known`, and work out for themselves what is not.
    """
    classic = constraints_of("classic")
    clues = [grid.values for grid in grids if grid.constraints is classic]
    solutions = iter(solver_for(classic).solve_many(clues) if len(clues) >= _FEWEST_MANY else ())
    return [next(solutions, None) if grid.constraints is classic else None for grid in grids]


def solution_count(grid: Grid, limit: int = 2, known: bytes | None = None) -> int:
    if not isinstance(limit, (int, Integral)) or not 1 <= limit <= MOST_SOLUTIONS:
        raise RequestError(f"the limit must be from 1 to {MOST_SOLUTIONS:,}, not {limit!r}")
    return 1 if known else _solve(grid, int(limit), 0)[0]


def _solve(grid: Grid, limit: int, kept: int) -> tuple[int, list[bytes]]:
    constraints = grid.constraints
    if constraints.kind.rules and any(constraints.breaches(grid.values)):
        return 0, []
    return solver_for(constraints).solve(grid.values, limit, kept)


def only_solution(grid: Grid, known: bytes | None = None) -> Grid:
    found, solutions = (1, [known]) if known else _solve(grid, 2, 2)
    if found == 0:
        raise NoSolutionError(grid.clash() or f"no solution: {_why_unsolvable(grid)}")
    if found > 1:
        one, other = solutions
        cell = next(cell for cell in range(len(one)) if one[cell] != other[cell])
        choices = " or ".join(map(grid.symbol, sorted((one[cell], other[cell]))))
        raise MultipleSolutionsError(
            f"several solutions: {grid.constraints.cell_name(cell)} can be {choices}",
            tuple(grid.holding(each).text for each in solutions),
        )
    return grid.holding(solutions[0])


def _why_unsolvable(grid: Grid) -> str:
    """Where all marks must be shown, the usual cause is that some are not."""
    constraints = grid.constraints
    with suppress(SearchLimitError):
        for rule in filter(lambda rule: rule.looser, constraints.kind.rules):
            for solution in _solutions_but_for_marks(grid, rule):
                return next(rule.breaches(constraints, solution))
    return "no clues clash, but no grid fits them all"


def _solutions_but_for_marks(grid: Grid, rule: Rule) -> Iterator[bytes]:
    """The likeliest first: those with one more of the rule's marks, and then with any number."""
    constraints = grid.constraints
    others = (each for each in constraints.kind.rules if each is not rule)
    looser = constraints.under(*others, RULES[str(rule.looser)])
    found, solutions = solver_for(looser).solve(grid.values, 2)
    if found > 1 and len(grid.values) <= _LARGEST_MENDED:
        bare = (each.cells for each in constraints.relations if each.meaning in rule.unmarked)
        for cells, name in product(bare, rule.marks):
            mended = replace(constraints, marks=(*constraints.marks, Mark(cells, name)))
            yield from solver_for(mended).solve(grid.values, 1)[1]
    yield from solutions


def idle_rules(clues: Grid) -> Iterator[Rule]:
    """Those without which a puzzle with one solution is not seen to have another."""
    constraints = clues.constraints
    kind = constraints.kind
    for rule in kind.rules:
        if rule.brings == "regions":  # Regions that are rows say nothing.
            without = replace(constraints, regions="".join(SYMBOLS[row] for row, _ in kind.cells))
        else:
            without = constraints.under(*(each for each in kind.rules if each is not rule))
        if not _has_several(Grid(without, clues.values)):
            yield rule


def _has_several(grid: Grid) -> bool:
    """For a grid that has a solution. An empty jigsaw can be too hard to search."""
    kind = grid.constraints.kind
    if not kind.counts_digits and len(set(grid.values) - {0}) < kind.digits - 1:
        return True  # Two digits that are no clues can change places.
    with suppress(SearchLimitError):
        return solver_for(grid.constraints).solve(grid.values, 2, kept=0)[0] > 1
    return False


def grade_grid(clues: Grid, known: bytes | None = None) -> Puzzle:
    solution = only_solution(clues, known)
    graded = solver_for(clues.constraints).grade(clues.values)
    symmetry = symmetry_of(clues)
    return describe(clues, solution.values, graded, symmetry)


def describe(clues: Grid, solution: bytes, graded: Grade, symmetry: str) -> Puzzle:
    constraints, values = clues.constraints, clues.values
    kind = constraints.kind
    own = constraints.own_fields() if kind.brings else {}
    draft: Any = Draft()
    draft.kind, draft.puzzle, draft.solution = kind.name, to_text(values), to_text(solution)
    draft.regions, draft.cages, draft.marks = own.get("regions"), own.get("cages"), own.get("marks")
    draft.clues, draft.symmetry = len(values) - values.count(0), symmetry
    tenths, draft.rating_exact, draft.techniques, draft.edited = graded
    draft.rating, draft.level, draft.minutes = tenths / 10, level_of(tenths / 10).name, None
    if kind.is_classic:  # No human times are known for any other kind.
        draft.minutes = estimate(draft.rating, solver_for(constraints).effort(values, solution))
    draft.effort = effort_of(kind.name, draft.techniques, draft.minutes, draft.cages)
    draft.fingerprint = fingerprint_of(clues)
    return Draft.frozen(draft)
