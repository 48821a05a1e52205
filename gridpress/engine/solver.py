"""The engine as Python sees it: grids go in and out as bytes, one value per cell."""

import threading
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from gridpress.engine import foresight, search
from gridpress.engine.classic import backtracking, canonical, effort, many
from gridpress.engine.grade import editing, grader
from gridpress.engine.grade.ladder import NO_CEILING, Ladder
from gridpress.engine.grade.moves import Move, last_move
from gridpress.engine.grade.techniques import runs
from gridpress.engine.lowering import brief, lower, with_differences
from gridpress.engine.rules.sums import Remainder
from gridpress.engine.runtime.structs import Window, allocate, numbers_in
from gridpress.errors import SearchLimitError
from gridpress.puzzle.constraints import Constraints
from gridpress.puzzle.difficulty import techniques_for
from gridpress.puzzle.kinds import Kind
from gridpress.puzzle.ratings import Technique
from gridpress.puzzle.rules.conditions import Form

_TUNED_PATIENCE = 20_000
PATIENCE = 500_000
_HASTY_PATIENCE = 1000
"""Dead ends, after which a search among sums, lines or marks starts again with `foresight`."""
_TUNED_TURN, _TURN = 10_000, 500
"""Solutions and dead ends: after so many a count returns to Python, which can then hear Ctrl-C."""
_KINDS_KEPT = 48
_LABELS = tuple(each.label for each in Technique)


class Grade(NamedTuple):
    tenths: int
    exact: bool
    techniques: dict[str, int]
    edited: bool


class GradeReader:
    def __init__(self, held: grader.Grader, ceiling: int = NO_CEILING) -> None:
        usable = sum(each.lowest <= ceiling for each in Technique)
        self._grader, self._uses = held, numbers_in(held.uses)[:usable]

    def read(self, edited: bool, at_least: int = 0) -> Grade:
        """A solve that is stuck needs `at_least` the first rung that it was not given."""
        uses = {_LABELS[number]: times for number, times in enumerate(self._uses) if times}
        return Grade(max(self._grader.rating, at_least), not at_least, uses, edited)


class Solver:
    """The working memory for one kind. It serves one call at a time."""

    def __init__(self, constraints: Constraints) -> None:
        self._cell_count, self._is_classic = len(constraints.cells), constraints.kind.is_classic
        # On a large grid the last rung could take minutes.
        self._ceiling = NO_CEILING if self._cell_count <= 81 else Technique.DYNAMIC_CHAINS.lowest
        self._backtracker = allocate(backtracking.Backtracker)
        self._search = allocate(search.Exploration)
        self._search.turn = _TURN
        # On a larger grid, to try every guess takes too long.
        self._has_foresight = self._cell_count <= 81 and bool(constraints.kind.meanings)
        self._canon = allocate(canonical.Canon)
        self._simulation = allocate(effort.Simulation)
        self._grader = allocate(grader.Grader)
        self._board = self._grader.board
        self._editor = allocate(editing.Editor)
        brief(self._editor, constraints.kind)
        self._ladder = Ladder(self._grader, techniques_for(constraints.kind))
        self._grades = GradeReader(self._grader)
        window = partial(Window, length=self._cell_count)
        self._clues = window(self._grader, self._grader.clues)
        self._solutions = [window(self._search, row) for row in self._search.solutions]
        if self._is_classic:
            self._pile = allocate(many.Pile)
            self._tuned_values = window(self._backtracker, self._backtracker.values)
            self._canon_values = window(self._canon, self._canon.values)
            self._canon_least = window(self._canon, self._canon.least)
            self._simulated_clues = window(self._simulation, self._simulation.clues)
            self._simulated_solution = window(self._simulation, self._simulation.solution)
        self._scratch = allocate(Remainder)
        self.constraints = constraints
        lower(constraints, self._board.tables)

    def lay_out(self, constraints: Constraints) -> None:
        """Take up another puzzle of the same kind."""
        if constraints != self.constraints:
            lower(constraints, self._board.tables)
        self.constraints = constraints

    def solve(self, clues: bytes, limit: int, kept: int = 2) -> tuple[int, list[bytes]]:
        """The number of solutions, up to the limit, and the first two, or as many as are `kept`.

        Clues may clash in a house, but must not break any other rule.
        """
        if not self._is_classic:
            return self.solve_generally(clues, limit, kept)
        solutions: list[bytes] = []
        tuned, found = self._backtracker, 0
        self._tuned_values.write(clues)
        tuned.depth = 0
        while True:
            more = backtracking.solve(tuned, min(limit - found, _TUNED_TURN), _TUNED_PATIENCE)
            if more == backtracking.GAVE_UP:
                return self.solve_generally(clues, limit, kept)
            while len(solutions) < kept and len(solutions) < more and not found:
                backtracking.read_solution(tuned, len(solutions))
                solutions.append(self._tuned_values.read())
            found += more
            if found == limit or not tuned.depth:
                return found, solutions

    def solve_many(self, grids: Sequence[bytes]) -> list[bytes | None]:
        """For classic grids: the solution of each that is soon seen to have exactly one."""
        pile, solved = self._pile, b""
        pile.solve, pile.read_solution = (
            backtracking.solve.load(),
            backtracking.read_solution.load(),
        )
        for start in range(0, len(grids), many.MOST_GRIDS):
            some = grids[start : start + many.MOST_GRIDS]
            window = Window(pile, pile.grids[0], 81 * len(some))
            window.write(b"".join(some))
            many.solve_all(pile, self._backtracker, len(some))
            solved += window.read()
        return [solved[at : at + 81] if solved[at] else None for at in range(0, len(solved), 81)]

    def solve_generally(self, clues: bytes, limit: int, kept: int = 2) -> tuple[int, list[bytes]]:
        patience = _patience_for(self.constraints.kind)
        if not self._has_foresight:
            found = self._explore(clues, limit, patience)
        elif (found := self._explore(clues, limit, _HASTY_PATIENCE)) == backtracking.GAVE_UP:
            with with_differences(self.constraints, self._board.tables):
                found = self._explore(clues, limit, patience, foresight.choose.load())
        if found == backtracking.GAVE_UP:
            raise SearchLimitError(
                f"no answer: the search stopped at its limit of {patience:,} dead ends"
            )
        return found, [each.read() for each in self._solutions[: min(found, kept)]]

    def _explore(self, clues: bytes, limit: int, patience: int, chooser: int = 0) -> int:
        self._begin(clues)
        self._search.random.state = self._search.is_paused = 0
        self._search.chooser = chooser
        found = 0 if search.has_clash(self._board) else search.PAUSED
        while found == search.PAUSED:
            found = search.explore(self._board, self._search, limit, patience)
        return found

    def canonical_form(self, clues: bytes) -> bytes:
        self._canon_values.write(clues)
        canonical.find_least(self._canon)
        return self._canon_least.read()

    def effort(self, clues: bytes, solution: bytes) -> float:
        self._simulated_clues.write(clues)
        self._simulated_solution.write(solution)
        return effort.simulate(self._simulation) / effort.UNIT

    def grade(self, clues: bytes) -> Grade:
        """The clues must have exactly one solution."""
        self._begin(clues)
        while self._board.empty:
            if not (grader.next_steps(self._grader) or self._ladder.climb(self._ceiling)):
                break
        if self._board.empty:
            return self._grades.read(False, self._ladder.next_rating)
        edited = editing.is_edited(self._editor, self._grader)
        return self._grades.read(edited)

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

    def kept_by_run(self, move: Move, digits: Sequence[int], blanks: int) -> list[int]:
        """What a step on a run would leave of other sets of digits, one for each of its cells.

        `blanks` is the set of positions that are empty. It does not disturb the `moves`.
        """
        self._scratch.digits[: len(digits)] = digits
        tables, technique = self._board.tables, int(move.technique)
        applies = runs.work_again(tables, move.variant, technique, self._scratch, blanks)
        return self._scratch.kept[: len(digits)] if applies else list(digits)

    def _begin(self, clues: bytes) -> None:
        self._clues.write(clues)
        grader.begin_solve(self._grader)


def _patience_for(kind: Kind) -> int:
    """Dead ends differ in their cost, and a search should end within seconds."""
    is_dear = kind.digits > 9 and any(meaning.form is Form.SANDWICH for meaning in kind.meanings)
    return PATIENCE // 50 if is_dear else PATIENCE


class _Solvers(threading.local):
    def __init__(self) -> None:
        # Rules combine into more kinds than there is memory for.
        self.of_kind = lru_cache(maxsize=_KINDS_KEPT)(lambda kind: Solver(Constraints(kind)))


_solvers = _Solvers()


def solver_for(constraints: Constraints) -> Solver:
    """This thread's own solver."""
    solver = _solvers.of_kind(constraints.kind)
    if solver.constraints is not constraints:
        solver.lay_out(constraints)
    return solver


def load_kernels() -> None:
    """Have ready what describing a puzzle needs, apart from the techniques."""
    for kernel in (canonical.find_least, effort.simulate):
        kernel.load()
