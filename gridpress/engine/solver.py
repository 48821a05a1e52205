"""The engine as Python sees it: grids go in and out as bytes, one value per cell."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

from gridpress.engine import search
from gridpress.engine.classic import backtracking, canonical, effort
from gridpress.engine.grade import editing, grader
from gridpress.engine.grade.ladder import NO_CEILING, Ladder
from gridpress.engine.grade.moves import Move, last_move
from gridpress.engine.lowering import lower
from gridpress.engine.runtime.structs import allocate, read_bytes, write_bytes
from gridpress.errors import SearchLimitError
from gridpress.grading.techniques import Technique, techniques_for
from gridpress.puzzle.constraints import Constraints

_TUNED_PATIENCE = 20_000
PATIENCE = 500_000
_LABELS = tuple(each.label for each in Technique)


@dataclass(frozen=True, slots=True)
class Grade:
    tenths: int
    exact: bool
    techniques: dict[str, int]
    edited: bool


def grade_held_by(held: grader.Grader, edited: bool, at_least: int = 0) -> Grade:
    """A solve that is stuck needs `at_least` the first rung that it was not given."""
    uses = {label: times for label, times in zip(_LABELS, held.uses[:], strict=True) if times}
    return Grade(max(held.rating, at_least), not at_least, uses, edited)


class Solver:
    """The working memory for one kind. It serves one call at a time."""

    def __init__(self, constraints: Constraints) -> None:
        self._cell_count = len(constraints.cells)
        # On a large grid the last rung could take minutes.
        self._ceiling = NO_CEILING if self._cell_count <= 81 else Technique.DYNAMIC_CHAINS.lowest
        self._backtracker = allocate(backtracking.Backtracker)
        self._search = allocate(search.Search)
        self._canon = allocate(canonical.Canon)
        self._simulation = allocate(effort.Simulation)
        self._grader = allocate(grader.Grader)
        self._board = self._grader.board
        self._editor = allocate(editing.Editor)
        editing.brief(self._editor, constraints.kind)
        self._ladder = Ladder(self._grader, techniques_for(constraints.kind))
        self.lay_out(constraints)

    def lay_out(self, constraints: Constraints) -> None:
        self.constraints = constraints
        lower(constraints, self._board.tables)

    def solve(self, clues: bytes, limit: int) -> tuple[int, list[bytes]]:
        """The number of solutions, up to the limit, and the first two. Clues must not clash."""
        if not self.constraints.kind.is_classic:
            return self.solve_generally(clues, limit)
        write_bytes(self._backtracker.values, clues)
        found = backtracking.solve(self._backtracker, limit, _TUNED_PATIENCE)
        if found == backtracking.GAVE_UP:
            return self.solve_generally(clues, limit)
        solutions = []
        for which in range(min(found, 2)):
            backtracking.read_solution(self._backtracker, which)
            solutions.append(read_bytes(self._backtracker.values, self._cell_count))
        return found, solutions

    def solve_generally(self, clues: bytes, limit: int) -> tuple[int, list[bytes]]:
        write_bytes(self._search.values, clues)
        found = search.solve(self._board, self._search, limit, PATIENCE)
        if found == backtracking.GAVE_UP:
            raise SearchLimitError(
                f"no answer: the search stopped at its limit of {PATIENCE:,} dead ends"
            )
        rows = self._search.solutions[: min(found, 2)]
        return found, [read_bytes(row, self._cell_count) for row in rows]

    def canonical_form(self, clues: bytes) -> bytes:
        write_bytes(self._canon.values, clues)
        canonical.find_least(self._canon)
        return read_bytes(self._canon.least, self._cell_count)

    def effort(self, clues: bytes, solution: bytes) -> float:
        write_bytes(self._simulation.clues, clues)
        write_bytes(self._simulation.solution, solution)
        return effort.simulate(self._board, self._simulation) / effort.UNIT

    def grade(self, clues: bytes) -> Grade:
        """The clues must have exactly one solution."""
        self._begin(clues)
        while not grader.remaining_steps(self._grader, NO_CEILING):
            if not self._ladder.climb(self._ceiling):
                break
        if self._board.empty:
            return grade_held_by(self._grader, False, self._ladder.next_rating)
        edited = editing.is_edited(self._editor, self._grader)
        return grade_held_by(self._grader, edited)

    def moves(self, clues: bytes) -> Iterator[Move]:
        """The steps of the solve, which stop short if the puzzle is beyond the grader."""
        self._begin(clues)
        while self._board.empty:
            if grader.next_step(self._grader) != grader.STUCK:
                yield last_move(self._grader)
            elif not self._ladder.climb(self._ceiling):
                return

    def candidates(self, clues: bytes) -> list[int]:
        """For each cell, the set of digits with which a solve starts."""
        self._begin(clues)
        return self._board.candidates[: self._cell_count]

    def strike(self, cell: int, value: int) -> None:
        """Between two of the `moves`, take away a candidate that was ruled out elsewhere."""
        about = self._board.tables.cells[cell]
        self._board.candidates[cell] &= ~(1 << value - 1)
        for index in range(about.house_count):
            self._board.places[about.houses[index]][value - 1] &= ~about.slot_bits[index]

    def _begin(self, clues: bytes) -> None:
        write_bytes(self._grader.clues, clues)
        grader.begin_solve(self._grader)


_by_kind = threading.local()


def solver_for(constraints: Constraints) -> Solver:
    """This thread's own solver."""
    solver: Solver | None = getattr(_by_kind, constraints.kind.name, None)
    if solver is None:
        setattr(_by_kind, constraints.kind.name, solver := Solver(constraints))
    elif solver.constraints != constraints:
        solver.lay_out(constraints)
    return solver


def load_kernels() -> None:
    """Have ready what describing a puzzle needs, apart from the techniques."""
    for kernel in (canonical.find_least, effort.simulate, editing.is_edited):
        kernel.load()
