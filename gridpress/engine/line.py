"""A production line: a maker set up for one request and one random stream."""

from gridpress.engine import maker
from gridpress.engine.ladder import climb
from gridpress.engine.language.structs import allocate, read_bytes
from gridpress.engine.layout import layout_of
from gridpress.engine.workshop import Grade, grade_held_by
from gridpress.geometry import geometry_of
from gridpress.request import FEWEST_CLUES, Request
from gridpress.symmetry import groups
from gridpress.techniques import technique_named


class Line:
    def __init__(self, request: Request, stream: int) -> None:
        geometry = geometry_of(request.kind)
        self._cell_count = geometry.cell_count
        self._maker = allocate(maker.Maker)
        self._maker.solver.random.state = stream
        self._grader = self._maker.grader
        self._grader.board.layout = layout_of(geometry)
        for group in groups(request.symmetry, geometry.size):
            self._maker.group_sizes[self._maker.group_count] = len(group)
            self._maker.groups[self._maker.group_count][: len(group)] = group
            self._maker.group_count += 1
        self._aim(self._maker.goal, request)
        while climb(self._grader, self._maker.goal.ceiling):
            pass
        maker.attempt.load()

    @staticmethod
    def _aim(goal: maker.Goal, request: Request) -> None:
        goal.floor, goal.ceiling = request.tenths
        goal.technique = technique_named(request.needs) if request.needs else maker.ANY_TECHNIQUE
        goal.fewest_clues, goal.most_clues = request.clues
        # Quick puzzles are those with clues to spare, so a search by minutes must try them too.
        goal.spread = goal.fewest_clues > FEWEST_CLUES or request.minutes is not None

    def attempt(self) -> tuple[bytes, bytes, Grade] | None:
        """The clues, solution and grade of a puzzle, if the next grid yields one."""
        if not maker.attempt(self._maker):
            return None
        return (
            read_bytes(self._maker.clues, self._cell_count),
            read_bytes(self._maker.solution, self._cell_count),
            grade_held_by(self._grader),
        )

    def minimal(self) -> bytes:
        """Clues from which no group can go, ungraded."""
        maker.dig_minimal(self._maker)
        return read_bytes(self._maker.clues, self._cell_count)
