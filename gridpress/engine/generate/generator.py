"""A production line: a maker set up for one request and one random stream."""

from gridpress.engine.generate import steering as maker
from gridpress.engine.grade.ladder import climb
from gridpress.engine.runtime.structs import allocate, read_bytes
from gridpress.engine.solver import Grade, grade_held_by
from gridpress.engine.tables import layout_of
from gridpress.generating.request import Request
from gridpress.grading.techniques import technique_named
from gridpress.puzzle.constraints import Geometry, regular
from gridpress.puzzle.kinds import kind_named
from gridpress.puzzle.symmetry import groups


class Line:
    def __init__(self, request: Request, stream: int) -> None:
        self._kind = kind = kind_named(request.kind)
        self._maker = allocate(maker.Maker)
        self._site = site = self._maker.site
        site.solver.random.state = stream
        site.grader.board.layout = layout_of(regular(kind))
        site.is_classic = kind.is_classic
        site.region_width = kind.box_width if kind.has_regions else 0
        self._maker.digs_per_grid = 6 if kind.is_small else 1
        for group in groups(request.symmetry, kind.size):
            self._maker.group_sizes[self._maker.group_count] = len(group)
            self._maker.groups[self._maker.group_count][: len(group)] = group
            self._maker.group_count += 1
        self._aim(self._maker.goal, request)
        while climb(site.grader, self._maker.goal.ceiling):
            pass
        maker.attempt.load()

    def _aim(self, goal: maker.Goal, request: Request) -> None:
        goal.floor, goal.ceiling = request.tenths
        goal.technique = technique_named(request.needs) if request.needs else maker.ANY_TECHNIQUE
        goal.fewest_clues, goal.most_clues = request.clues
        # Quick puzzles are those with clues to spare, so a search by minutes must try them too.
        goal.spread = goal.fewest_clues > self._kind.fewest_clues or request.minutes is not None

    def attempt(self) -> tuple[Geometry, bytes, bytes, Grade] | None:
        """The geometry, clues, solution and grade of a puzzle, if the next grid yields one."""
        if not maker.attempt(self._maker):
            return None
        site, cell_count = self._site, self._kind.cell_count
        return (
            self._geometry(),
            read_bytes(site.clues, cell_count),
            read_bytes(site.solution, cell_count),
            grade_held_by(site.grader, exact=True),
        )

    def minimal(self) -> bytes:
        """Clues from which no group can go, ungraded."""
        maker.dig_minimal(self._maker)
        return read_bytes(self._site.clues, self._kind.cell_count)

    def _geometry(self) -> Geometry:
        if not self._kind.has_regions:
            return regular(self._kind)
        size, houses = self._kind.size, self._site.grader.board.layout.house_cells
        return Geometry(self._kind, tuple(tuple(box[:size]) for box in houses[:size]))
