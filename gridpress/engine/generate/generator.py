"""The generator as Python sees it, set up for one request and one random stream."""

from gridpress.engine.generate import steering
from gridpress.engine.grade.ladder import climb
from gridpress.engine.lowering import tables_of
from gridpress.engine.runtime.structs import allocate, read_bytes
from gridpress.engine.solver import Grade, grade_held_by
from gridpress.engine.tables import BOX
from gridpress.generating.request import Request
from gridpress.grading.techniques import technique_named
from gridpress.puzzle.constraints import Constraints, sample_of
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.symbols import SYMBOLS
from gridpress.puzzle.symmetry import groups


class PuzzleGenerator:
    def __init__(self, request: Request, stream: int) -> None:
        self._kind = kind = kind_named(request.kind)
        self._attempt = allocate(steering.Attempt)
        self._dig = dig = self._attempt.dig
        dig.backtracker.random.state = stream
        dig.grader.board.tables = tables_of(sample_of(kind))
        dig.is_classic = kind.is_classic
        dig.region_width = kind.box_width if kind.has_regions else 0
        self._attempt.digs_per_grid = 6 if kind.is_small else 1
        for group in groups(request.symmetry, sample_of(kind).side):
            self._attempt.group_sizes[self._attempt.group_count] = len(group)
            self._attempt.groups[self._attempt.group_count][: len(group)] = group
            self._attempt.group_count += 1
        self._aim(self._attempt.goal, request)
        while climb(dig.grader, self._attempt.goal.ceiling):
            pass
        steering.try_grid.load()

    def _aim(self, goal: steering.Goal, request: Request) -> None:
        goal.floor, goal.ceiling = request.tenths
        goal.technique = technique_named(request.needs) if request.needs else steering.ANY_TECHNIQUE
        goal.fewest_clues, goal.most_clues = request.clues
        # Quick puzzles are those with clues to spare, so a search by minutes must try them too.
        goal.spread = goal.fewest_clues > self._kind.fewest_clues or request.minutes is not None

    def attempt(self) -> tuple[Grid, bytes, Grade] | None:
        """The clues, solution and grade of a puzzle, if the next grid yields one."""
        if not steering.try_grid(self._attempt):
            return None
        dig, cell_count = self._dig, self._kind.cell_count
        return (
            Grid(self._constraints(), read_bytes(dig.clues, cell_count)),
            read_bytes(dig.solution, cell_count),
            grade_held_by(dig.grader, exact=True),
        )

    def minimal(self) -> bytes:
        """Clues from which no group can go, ungraded."""
        steering.dig_minimal(self._attempt)
        return read_bytes(self._dig.clues, self._kind.cell_count)

    def _constraints(self) -> Constraints:
        if not self._kind.has_regions:
            return sample_of(self._kind)
        cells = self._dig.grader.board.tables.cells[: self._kind.cell_count]
        return Constraints(self._kind, "".join([SYMBOLS[cell.houses[BOX]] for cell in cells]))
