"""The engine's generator, set up for one request and one random stream."""

import math
from random import Random

from gridpress.engine import search
from gridpress.engine.classic import effort
from gridpress.engine.generate import cages, patterns, steering
from gridpress.engine.generate.cages import Caging
from gridpress.engine.generate.diagonals import fill_x
from gridpress.engine.generate.dig import Dig, deduces, fill_any, fill_classic
from gridpress.engine.generate.goal import ANY_TECHNIQUE, Goal, find_verdict
from gridpress.engine.generate.overlaps import cells_to_leave_blank
from gridpress.engine.generate.regions import draw_regions
from gridpress.engine.generate.scattering import set_scattering
from gridpress.engine.generate.screens import set_screen
from gridpress.engine.generate.small_singles import set_small_grid
from gridpress.engine.grade.ladder import Ladder
from gridpress.engine.lowering import brief, lower
from gridpress.engine.runtime.kernels import EntryPoint
from gridpress.engine.runtime.structs import Window, allocate
from gridpress.engine.solver import Grade, GradeReader
from gridpress.engine.tables import BOX, Tables
from gridpress.generating.options import PLAIN
from gridpress.generating.request import Request
from gridpress.grading.grade import idle_rules
from gridpress.puzzle.constraints import Constraints, marks_for, sample_of
from gridpress.puzzle.difficulty import efforts_for, technique_named, techniques_for
from gridpress.puzzle.grid import Grid
from gridpress.puzzle.kinds import Kind, kind_named
from gridpress.puzzle.patterns import groups, images, mask_of
from gridpress.puzzle.ratings import Technique, level_of
from gridpress.puzzle.rules.rule import Cage
from gridpress.puzzle.shapes import SYMBOLS

_MENDS = 8
_ANY_EFFORT = 1 << 40
_IN_SAVED_GAMES = ("x", "hyper", "jigsaw", "killer", "odd-even", "greater-than", "kropki")
"""Readers' games hold only the seed of a plain one, so it stands even if it has an idle rule."""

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
    return cages.try_cages if kind_named(request.kind).has_cages else steering.try_grid


class PuzzleGenerator:
    def __init__(self, request: Request, stream: int) -> None:
        self._kind = kind = kind_named(request.kind)
        self._attempt = allocate(steering.Attempt)
        self._dig = dig = self._attempt.dig
        self._goal, self._tables = self._attempt.goal, dig.grader.board.tables
        self._clues, self._solution, self._cage_of = (
            Window(self._attempt, row, kind.cell_count)
            for row in (dig.clues, dig.solution, self._tables.sums.cage_of)
        )
        self._grades = GradeReader(dig.grader, request.tenths[1])
        _set_up(dig, kind, stream)
        self._chance = Random(stream)
        # Cages and marks are drawn on a full grid, which only has to keep the other rules.
        self._bare = kind.with_rules(x for x in kind.rules if x.brings in (None, "regions"))
        self._filler = dig
        if self._bare is not kind and not self._bare.is_classic:
            self._filler = _set_up(allocate(Dig), self._bare, ~stream)
        # Few grids keep a rule about the values of all neighbours, and each is slow to find.
        is_precious = kind.is_small or self._bare.counts_digits
        self._attempt.digs_per_grid = (6 if is_precious else 1) * request.more_digs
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
        dig.has_only_singles = is_easy and not kind.counts_digits
        set_screen(self._goal.screen, kind, *request.tenths)
        if not (kind.is_classic or kind.has_cages):
            dig.deducer = deduces.load()
        self._caging = _caging_for(request, self._tables) if kind.has_cages else None
        self._walk = _walk_on(mask_of(request.pattern)) if request.pattern else None
        self._edited: bool | None = None
        self._drawn = Constraints(kind)
        """With the regions and the marks of the attempt in hand."""
        self._is_only_dug = not self._walk and self._bare is kind and len(kind.grids) == 1
        if not kind.is_classic and (self._is_only_dug or self._walk):
            is_free_x = kind.name == "x" and request.style != PLAIN and not self._walk
            dig.filler = (fill_x if is_free_x else fill_any).load()
        is_seeded = request.style == PLAIN and kind.name in _IN_SAVED_GAMES
        self._needs_each_rule = bool(kind.rules) and not is_seeded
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
        goal.most_effort[:] = [_ANY_EFFORT] * len(goal.most_effort)
        if self._kind.is_classic and (minutes := request.minutes or request.effort_band):
            goal.simulator = effort.simulate.load()
            for tenths in range(goal.floor, goal.ceiling + 1):
                least, most = (effort.UNIT * x for x in efforts_for(tenths / 10, minutes))
                goal.least_effort[tenths] = math.floor(least)
                goal.most_effort[tenths] = math.ceil(most)

    def attempt(self, *, edited: bool = False) -> tuple[Grid, bytes, Grade] | None:
        """The clues, solution and grade of a puzzle, if the next grid yields one."""
        if edited is not self._edited:
            self._set_style(edited)
        if not (steering.try_grid(self._attempt, False) if self._is_only_dug else self._try()):
            return None
        clues = Grid(self._own_rules() if self._kind.brings else self._drawn, self._clues.read())
        if self._needs_each_rule and any(idle_rules(clues)):
            return None
        return clues, self._solution.read(), self._grades.read(self._goal.keeps_rules != 0)

    def _set_style(self, edited: bool) -> None:
        goal = self._goal
        goal.edited = self._edited = edited
        if self._kind.is_classic:
            goal.hasty = edited and goal.ceiling < Technique.POINTING.lowest
        else:
            goal.hasty = self._dig.has_only_singles and self._dig.small.side != 0
        self._attempt.mends = _MENDS * max(edited, goal.steps)

    def _try(self) -> bool:
        if self._walk:
            return patterns.try_pattern(self._dig, self._goal, self._walk)
        kind, solution = self._kind, self._new_grid()
        if kind.marks or kind.has_regions:
            marks = marks_for(kind, solution, self._chance)
            self._drawn = Constraints(kind, self._regions(), marks=marks)
            lower(self._drawn, self._tables)
        if self._caging:
            return cages.try_cages(self._attempt, self._caging)
        if len(kind.grids) > 1:
            blank = cells_to_leave_blank(kind, solution)
            barred = [not blank.isdisjoint(group) for group in self._groups]
            self._attempt.barred[: len(barred)] = barred
        return steering.try_grid(self._attempt, True)

    def _new_grid(self) -> bytes:
        (fill_classic if self._bare.is_classic else fill_any)(self._filler)
        if self._filler is not self._dig:
            self._dig.solution = self._filler.solution
        return self._solution.read()

    def minimal(self) -> bytes:
        """Clues from which no group can go, ungraded."""
        steering.dig_minimal(self._attempt)
        return self._clues.read()

    def _own_rules(self) -> Constraints:
        kind, clues, solution = self._kind, self._clues.read(), self._solution.read()
        return Constraints(
            kind,
            self._regions(),
            _cages_from(self._cage_of.read(), solution) if kind.has_cages else (),
            tuple(x for x in self._drawn.marks if kind.marks[x.mark].is_shown(x, clues)),
        )

    def _regions(self) -> str | None:
        if not self._kind.has_regions:
            return None
        cells = self._filler.grader.board.tables.cells[: self._kind.cell_count]
        return "".join([SYMBOLS[cell.houses[BOX]] for cell in cells])


def _set_up(dig: Dig, kind: Kind, stream: int) -> Dig:
    dig.backtracker.random.state, dig.is_classic = stream, kind.is_classic
    lower(sample_of(kind), dig.grader.board.tables)
    if not kind.is_classic:
        dig.explorer = search.explore.load()
    if kind.side <= 8 and not kind.rules:
        set_small_grid(dig.small, kind.side, kind.box_width)
    if kind.has_regions:
        dig.region_drawer, dig.region_width = draw_regions.load(), kind.box_width
    return dig


def _walk_on(mask: str) -> patterns.Walk:
    walk = allocate(patterns.Walk)
    walk.cells[: len(mask)] = sorted(range(len(mask)), key=lambda cell: mask[cell] == ".")
    walk.clue_count = mask.count("x")
    return walk


def _caging_for(request: Request, tables: Tables) -> Caging:
    caging, kind = allocate(Caging), kind_named(request.kind)
    ways = images(request.symmetry, kind)
    caging.side, caging.cell_count, caging.image_count = kind.side, kind.cell_count, len(ways)
    for row, image in zip(caging.images, ways, strict=False):
        row[: len(image)] = image
    merges, caging.largest = _CAGE_STYLES[level_of(request.rating[0]).name]
    caging.merges = merges * kind.cell_count // 81 // len(ways)
    caging.largest = min(caging.largest, kind.digits - 1)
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
