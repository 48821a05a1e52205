"""The engine's generator, set up for one request and one random stream."""

from gridpress.engine import search
from gridpress.engine.generate import cages, patterns, steering
from gridpress.engine.generate.cages import Caging
from gridpress.engine.generate.dig import fill_grid
from gridpress.engine.generate.goal import ANY_TECHNIQUE, Goal, find_verdict
from gridpress.engine.generate.overlaps import cells_to_leave_blank
from gridpress.engine.generate.regions import draw_regions
from gridpress.engine.generate.scattering import set_scattering
from gridpress.engine.generate.screens import set_screen
from gridpress.engine.generate.small_singles import MOST_CELLS
from gridpress.engine.grade.ladder import Ladder
from gridpress.engine.lowering import brief, lower
from gridpress.engine.runtime.kernels import EntryPoint
from gridpress.engine.runtime.structs import Window, allocate
from gridpress.engine.solver import Grade, GradeReader
from gridpress.engine.tables import BOX, Tables
from gridpress.generating.request import Request
from gridpress.puzzle.cages import Cage
from gridpress.puzzle.constraints import Constraints, sample_of
from gridpress.puzzle.difficulty import technique_named, techniques_for
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import SYMBOLS, kind_named
from gridpress.puzzle.marks import marks_of
from gridpress.puzzle.patterns import groups, images, mask_of
from gridpress.puzzle.ratings import Technique, level_of

_MENDS = 8


# By level: the merges before a layout is first graded, and the most cells of a merged cage.
_CAGE_STYLES = {
    "beginner": (0, 4),
    "easy": (2, 4),
    "medium": (6, 5),
    "hard": (8, 6),
    "expert": (7, 7),
    "diabolical": (12, 7),
}


def main_kernel(request: Request) -> EntryPoint[..., bool]:
    """The one that makes an attempt. No other takes as long to compile."""
    if request.pattern:
        return patterns.try_pattern
    return cages.try_cages if kind_named(request.kind).brings == "cages" else steering.try_grid


class PuzzleGenerator:
    def __init__(self, request: Request, stream: int) -> None:
        self._kind = kind = kind_named(request.kind)
        self._attempt = allocate(steering.Attempt)
        self._dig = dig = self._attempt.dig
        dig.backtracker.random.state = stream
        self._goal, self._tables = self._attempt.goal, dig.grader.board.tables
        self._clues, self._solution, self._cage_of = (
            Window(self._attempt, row, min(kind.cell_count, len(row)))
            for row in (dig.clues, dig.solution, self._tables.sums.cage_of)
        )
        self._grades = GradeReader(dig.grader, request.tenths[1])
        lower(sample_of(kind), self._tables)
        dig.is_classic = kind.is_classic
        if not kind.is_classic:
            dig.explorer = search.explore.load()
        if kind.has_regions:
            dig.region_drawer, dig.region_width = draw_regions.load(), kind.box_width
        self._attempt.digs_per_grid = 6 if kind.is_small else 1
        self._groups = groups(request.symmetry, kind)
        for group in self._groups:
            self._attempt.group_sizes[self._attempt.group_count] = len(group)
            self._attempt.groups[self._attempt.group_count][: len(group)] = group
            self._attempt.group_count += 1
        self._aim(self._goal, request)
        if _scattering_pays(request):
            set_scattering(self._attempt.scattering, self._groups)
        ladder = Ladder(dig.grader, techniques_for(kind))
        while ladder.climb(self._goal.ceiling):
            pass
        is_easy = self._goal.ceiling < Technique.DIRECT_POINTING.lowest
        dig.has_only_singles = is_easy and not kind.marks
        set_screen(self._goal.screen, kind, *request.tenths)
        self._caging = _caging_for(request, self._tables) if kind.brings == "cages" else None
        self._walk = _walk_on(mask_of(request.pattern)) if request.pattern else None
        self._edited: bool | None = None
        self._shared_rules = None if kind.brings else sample_of(kind)
        self._is_only_dug = not (self._walk or self._caging or kind.marks or len(kind.grids) > 1)
        self._goal.judge = find_verdict.load()
        main_kernel(request).load()

    def _aim(self, goal: Goal, request: Request) -> None:
        goal.floor, goal.ceiling = request.tenths
        goal.needs = technique_named(request.needs) if request.needs else ANY_TECHNIQUE
        goal.hardest = technique_named(request.hardest) if request.hardest else ANY_TECHNIQUE
        banned = set(map(technique_named, request.without or ()))
        banned |= {each for each in Technique if request.hardest and each > goal.hardest}
        goal.banned = sum(1 << each for each in banned)
        goal.steps = request.steps or 0
        brief(goal.editor, self._kind)
        goal.fewest_clues, goal.most_clues = request.clues
        # Quick puzzles are those with clues to spare, so a search by minutes must try them too.
        goal.spread = goal.fewest_clues > self._kind.fewest_clues or request.minutes is not None

    def attempt(self, *, edited: bool = False) -> tuple[Grid, bytes, Grade] | None:
        """The clues, solution and grade of a puzzle, if the next grid yields one."""
        if edited is not self._edited:
            self._set_style(edited)
        if not (steering.try_grid(self._attempt, False) if self._is_only_dug else self._try()):
            return None
        grade = self._grades.read(self._goal.keeps_rules != 0)
        constraints = self._shared_rules or self._own_rules()
        return Grid(constraints, self._clues.read()), self._solution.read(), grade

    def _set_style(self, edited: bool) -> None:
        goal = self._goal
        goal.edited = self._edited = edited
        if self._kind.is_classic:
            goal.hasty = edited and goal.ceiling < Technique.POINTING.lowest
        else:
            goal.hasty = self._dig.has_only_singles and self._kind.cell_count <= MOST_CELLS
        self._attempt.mends = _MENDS * max(edited, goal.steps)

    def _try(self) -> bool:
        if self._walk:
            return patterns.try_pattern(self._dig, self._goal, self._walk)
        if self._caging:
            return cages.try_cages(self._attempt, self._caging)
        if self._kind.marks:
            self._marks = marks_of(self._kind, self._new_grid())
            lower(Constraints(self._kind, marks=self._marks), self._tables)
        else:
            blank = cells_to_leave_blank(self._kind, self._new_grid())
            barred = [not blank.isdisjoint(group) for group in self._groups]
            self._attempt.barred[: len(barred)] = barred
        return steering.try_grid(self._attempt, True)

    def _new_grid(self) -> bytes:
        fill_grid(self._dig, not self._kind.marks)
        return self._solution.read()

    def minimal(self) -> bytes:
        """Clues from which no group can go, ungraded."""
        steering.dig_minimal(self._attempt)
        return self._clues.read()

    def _own_rules(self) -> Constraints:
        kind, tables = self._kind, self._tables
        if kind.brings == "cages":
            return Constraints(kind, cages=_cages_from(self._cage_of.read(), self._solution.read()))
        if kind.brings == "marks":
            # A clue needs no mark to say that it is odd or even.
            shown = (m for m in self._marks if len(m.cells) > 1 or not self._dig.clues[m.cells[0]])
            return Constraints(kind, marks=tuple(shown))
        cells = tables.cells[: kind.cell_count]
        return Constraints(kind, "".join([SYMBOLS[cell.houses[BOX]] for cell in cells]))


def _walk_on(mask: str) -> patterns.Walk:
    walk = allocate(patterns.Walk)
    walk.cells[: len(mask)] = sorted(range(len(mask)), key=lambda cell: mask[cell] == ".")
    walk.clue_count = mask.count("x")
    return walk


def _caging_for(request: Request, tables: Tables) -> Caging:
    caging, ways = allocate(Caging), images(request.symmetry, kind_named(request.kind))
    caging.image_count = len(ways)
    for row, image in zip(caging.images, ways, strict=False):
        row[:] = image
    merges, caging.largest = _CAGE_STYLES[level_of(request.rating[0]).name]
    caging.merges = merges // len(ways)
    if request.tenths[1] < Technique.WIDE_RULE_OF_45.lowest:
        tables.sums.area_count = tables.house_count  # No solve could use the wider ones.
    return caging


def _cages_from(cage_of: bytes, solution: bytes) -> tuple[Cage, ...]:
    cells: list[list[int]] = [[] for _ in range(max(cage_of) + 1)]
    totals = [0] * len(cells)
    for cell, cage in enumerate(cage_of):
        cells[cage].append(cell)
        totals[cage] += solution[cell]
    return tuple(map(Cage, map(tuple, cells), totals))


def _scattering_pays(request: Request) -> bool:
    """With few clues it finds less. Without symmetry, grading outweighs the digs that it saves."""
    is_rare = request.kind == "classic" and request.level in ("expert", "extreme")
    return is_rare and request.has_usual_clues and request.symmetry != "none"
